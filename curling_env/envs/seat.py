"""A seat: what stands where the environment stood, while a policy plays under its own wrappers."""

import copy
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from curling_env.agents.policies.turns import Played, Positions, Turn
from curling_env.envs.screen import Scene, Screen
from curling_env.game.batch import GameBatch
from curling_env.game.encoding import observe_records
from curling_env.game.rules import Rules
from curling_env.game.shots import shot_from
from curling_env.game.state import GameState
from curling_env.support.errors import InputError

MAX_RESETS_A_THROW = 1000
_SHOTS = ("intended_shot", "delivered_shot", "opponent_shot", "opponent_second_shot")


class SeatOptions(NamedTuple):
    """What an environment's options do to that which it tells its wrappers.

    Attributes:
        one_throw: it has a task, so that each throw is an episode.
        drawn: the keys of its `randomize`.
        opponent: the name in its pictures and infos.
    """

    reward: str = "points"
    self_play: bool = False
    one_throw: bool = False
    info: str = "sparse"
    drawn: tuple[str, ...] = ()
    opponent: str = "opponent"


class Seat(gym.Env):
    """One team's place in a game that someone else runs. That team is shown as Coral.

    Its `step` hands the action over, and returns at the game's next turn with what the environment
    would have. Its `reset` gives the position as it stands. The last step never returns, as nothing
    that follows it could change a throw.
    """

    def __init__(self, rules: Rules, options: SeatOptions, attributes: dict[str, Any]) -> None:
        """`attributes` are the environment's public ones, such as its spaces."""
        vars(self).update(attributes)
        self.rules = rules
        self.options = options

    _turn: Turn | None = None
    _resets = 0
    _stepped = False

    def __reduce__(self) -> Any:
        if self._turn is not None:
            raise InputError(
                "A wrapper copies its environment during a game, and a match cannot be copied; "
                "to look ahead, use self.unwrapped.state.play(shot)."
            )
        return object.__new__, (Seat,), vars(self)

    def new_seat(self) -> "Seat":
        """Itself, as it is never played in but only copied."""
        return self

    def sit(self, turn: Turn, hand_over: Callable[[np.ndarray], Turn]) -> None:
        """Join a game at its first turn. `hand_over` takes an action, and gives the next turn."""
        self._turn = turn
        self._hand_over = hand_over

    def configure(self, **options: Any) -> None:
        """Do nothing, as whoever runs the match sets its games up."""

    @property
    def turn(self) -> Turn:
        """The present turn."""
        if self._turn is None:
            raise InputError(
                "A policy that was saved or sent to a worker has no environment to read or step; "
                "use the observation, or a wrapper's own self.env."
            )
        return self._turn

    @property
    def games(self) -> GameBatch:
        """The present position, as a batch of one."""
        return self._as_shown(self.turn.positions, self.turn.row)

    @property
    def state(self) -> GameState:
        """The present position."""
        return self.games.state(0)

    def observation_for(self, team: int) -> np.ndarray:
        """The game from the side of Coral, which is 0, or Mint."""
        return observe_records(self.rules, self.games.records, team)[0]

    def _as_shown(self, positions: Positions, row: int) -> GameBatch:
        """Physics that differ from the environment's are shown only if it drew its own."""
        game = positions.games.take([row]).swapped(np.array([self.turn.team == 1]))
        return game if self.options.drawn else GameBatch(self.rules, game.records, game.drawn)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        """Start an episode at the present position, whatever position `options` ask for."""
        super().reset(seed=seed)
        self._resets += 1
        if self._resets > MAX_RESETS_A_THROW:
            raise InputError(
                "A wrapper resets again and again for a start that it likes, and a match has only "
                "the position that it has reached."
            )
        self._stepped = False
        replies = [throw for throw in self.turn.throws if not (throw.own or throw.opening)]
        info = {"opponent_shot": _numbers(replies[-1].delivered)} if replies else {}
        return self._observation(), self._complete(info, 0.0)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Throw, and wait for the next turn."""
        sign = 1 if self.turn.own else -1
        turn = self._turn = self._hand_over(copy.copy(action))
        self._resets = 0
        self._stepped = True
        info: dict[str, Any] = {}
        if turn.throws:
            delivered = turn.throws[0].delivered
            info["intended_shot"] = _numbers(delivered if turn.intended is None else turn.intended)
            info["delivered_shot"] = _numbers(delivered)
        replies = [throw.delivered for throw in turn.throws[1:] if not throw.opening]
        info |= zip(_SHOTS[2:], map(_numbers, replies), strict=False)
        points = [sign * throw.points for throw in turn.throws if throw.points is not None]
        if points:
            info["end_points"] = points[-1]
        reward = float(sum(points)) if self.options.reward == "points" else 0.0
        info = self._complete(info, sign * reward)
        return self._observation(), reward, self.options.one_throw, False, info

    def _observation(self) -> Any:
        return copy.copy(self.turn.positions.observations[self.turn.row])  # type: ignore[index]

    def _complete(self, info: dict[str, Any], corals_reward: float) -> dict[str, Any]:
        """Add to the usual `info` what the options ask for."""
        options = self.options
        if options.info == "fixed":
            size = self.rules.physics.shot_space.size
            told = {
                "opponent_throws": len(info.keys() & _SHOTS[2:]),
                "end_scored": "end_points" in info,
                "score": self.games.scores[0],
                "is_success": False,
                "opponent": options.opponent,
            }
            info = {key: np.zeros(size) for key in _SHOTS} | {"end_points": 0} | info | told
        if options.self_play:
            info = {key: value for key, value in info.items() if "opponent" not in key}
            info["team"] = int(not self.turn.own)
            info["rewards"] = np.array([corals_reward, 0.0 - corals_reward])
        games, row = self.turn.positions.games, self.turn.row
        for key in options.drawn:
            if key != "hand":
                info[key] = getattr(games.rules_of(row).physics, key)
            elif games.drawn is not None:
                info[key] = games.drawn["hand"][row].copy()
        return info

    def scene(self) -> Scene:
        """What there is to draw."""
        throws = [self._followed(throw) for throw in self.turn.throws if self._stepped]
        names = ("Coral", "Mint") if self.options.self_play else ("agent", self.options.opponent)
        return Scene(self.state, [throw for throw in throws if throw], names)

    def _followed(self, throw: Played) -> Any:
        if math.isnan(throw.delivered[0]):
            return None
        return self._as_shown(throw.before, throw.row).state(0).follow(shot_from(throw.delivered))

    def render(self) -> Any:
        """A frame or text, by the `render_mode`. It opens no window."""
        if self.render_mode in (None, "human"):
            return None
        screen = Screen(self.render_mode)
        screen.follow(self.scene)
        return screen.render(self.scene)


def _numbers(shot: np.ndarray) -> np.ndarray:
    """A new array of a shot, with zeros for one that was skipped."""
    return np.zeros_like(shot) if math.isnan(shot[0]) else shot.copy()
