"""The core that every form of the environment shares: k environments, stepped by one kernel."""

import functools
from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from curling_env.agents.computer import choose_from_grid
from curling_env.agents.policies.live import check_read, note_reset
from curling_env.agents.policies.stamps import stamp
from curling_env.agents.sides import Side, choose_by_team
from curling_env.compiling.parts import Function, link
from curling_env.envs import stepping
from curling_env.envs.following import Follower
from curling_env.envs.inputs import GameOver, random_roots, read_seeds
from curling_env.envs.layout import ANSWERED, GIVEN, INTENDED, LAYOUTS, NEW, OPPONENT, WAITING
from curling_env.envs.opponents import Opponents
from curling_env.envs.options import EnvOptions
from curling_env.envs.screen import Scene
from curling_env.envs.threads import Threads
from curling_env.game import engine
from curling_env.game.batch import GameBatch
from curling_env.game.encoding import observation_bounds, observation_size, observe_records
from curling_env.game.randomize import DRAWN, undrawn
from curling_env.game.rules import Rules
from curling_env.game.shots import shot_from
from curling_env.game.state import GameState, from_record, to_records
from curling_env.support.counts import check_count
from curling_env.support.errors import InputError
from curling_env.support.jit import compile_for

MAX_ENVS = 2**22
NO_ACTIONS = np.empty((0, 0), np.float32)


def make_spaces(rules: Rules) -> tuple[spaces.Box, spaces.Box]:
    """One environment's observation space and action space."""
    low, high = observation_bounds(rules)
    actions = spaces.Box(-1.0, 1.0, (rules.physics.shot_space.size,), np.float32)
    return stamp(spaces.Box(low, high, dtype=np.float32), rules), actions


class Outputs(NamedTuple):
    """What a step or reset fills in.

    Attributes:
        reports: (k,) of the layout's `report`.
        observations: (k, size) float32.
        final_reports, final_observations: under `same_step`, those of the games that finished in
            this step, in whose rows the other two are of the new games.
    """

    reports: np.ndarray
    observations: np.ndarray
    final_reports: np.ndarray
    final_observations: np.ndarray


class EnvBatch:
    """k environments under the same options. `envs` holds the layout's `env` for each."""

    def __init__(
        self, count: int, options: EnvOptions, same_step: bool = False, threads: int | None = None
    ) -> None:
        count = check_count("The number of environments", count, MAX_ENVS)
        self._threads = Threads(count, threads)
        self._same_step = same_step
        self.rules = options.rules
        self.started = False
        self.action_shape = (count, self.rules.physics.shot_space.size)
        self._observations_shape = (count, observation_size(self.rules))
        self.envs = np.zeros(count, LAYOUTS[self.rules.game].env)
        self._games = np.zeros(count, engine.GAME)
        self._drawn = undrawn(self.rules, count if options.randomize else 0)
        self._before: np.ndarray | None = None
        self._follower: Follower | None = None
        self._parts: tuple[Function, ...] = ()
        self._linked = False
        self._adopt(options, Opponents.load(options))

    def _adopt(self, options: EnvOptions, opponents: Opponents) -> None:
        """Take some options, or refuse them and change nothing."""
        positions = to_records([options.read_position(each) for each in options.positions])
        options.check_start()
        self._positions = positions
        vars(self).pop("_shared", None)
        self.options, self.opponents = options, opponents
        self._asks_python = not opponents.packed["compiled"].all()
        if opponents.remembers.any():
            self._follow()
        parts = stepping.parts_for(options, len(self.envs), opponents.packed)
        self._linked &= set(parts) <= set(self._parts)
        self._parts = parts

    @functools.cached_property
    def _shared(self) -> tuple[np.ndarray, ...]:
        """What the kernel reads for every row. Packing a sheet may compile, so it is left late."""
        return self.options.packed(self._same_step), self.opponents.packed, self._positions

    def _follow(self) -> Follower:
        """What tells agents with a memory of the games. It is made when first needed."""
        if self._follower is None:
            opponents_teams = (0, 1) if self.options.task == "hammer" else (1,)
            self._follower = Follower(self.games, opponents_teams)
        return self._follower

    def tell_learners(self, sides: Mapping[int, Side]) -> None:
        """Tell the sides that choose the actions, by team, of every game from the first."""
        self._follow().learners = dict(sides)
        self.opponents.packed["compiled"] = False  # The kernel must stop at each of their throws.
        self._adopt(self.options, self.opponents)

    def close(self) -> None:
        """End the games for every agent that remembers them."""
        if self._follower:
            self._follower.drop_all(self.opponents)

    def configure(self, changes: Mapping[str, Any]) -> None:
        """Change some options for the games that begin from now on."""
        options = self.options.reconfigured(changes)
        if changes.keys().isdisjoint(("opponent", "opponent_hand")):
            self._adopt(options, self.opponents)
            return
        new = Opponents.load(options)
        playing, places = np.unique(self.envs["opponent"], return_inverse=True)
        self._adopt(options, new.followed_by(self.opponents, playing))
        self.envs["opponent"] = len(new.names) + places

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_shared": self._shared}

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Unpickled arrays may be read-only, and numba is slow to recognise a copy of a dtype.
        self.__dict__.update(state, _linked=False)
        layout, drawn = LAYOUTS[self.rules.game], DRAWN[self.rules.game]
        dtypes = (layout.env, engine.GAME, drawn, layout.setup, OPPONENT, engine.GAME)
        arrays = zip((*self._by_row, *self._shared), dtypes, strict=True)
        self.envs, self._games, self._drawn, *shared = (np.array(a).view(d) for a, d in arrays)
        self._shared = tuple(shared)

    @property
    def _by_row(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self.envs, self._games, self._drawn

    def new_outputs(self) -> Outputs:
        """Fresh arrays for one step or reset."""
        shape, report = self._observations_shape, LAYOUTS[self.rules.game].report
        pair = finals = np.zeros(shape[0], report), np.empty(shape, np.float32)
        if self._same_step:
            finals = np.zeros(shape[0], report), np.empty(shape, np.float32)
        return Outputs(*pair, *finals)

    def reset(
        self, seed: Any = None, position: Any = None, mask: np.ndarray | None = None
    ) -> Outputs:
        """Start a new game in every environment, or in those of a mask.

        `seed` and `position` are each one for all, or a list in which None leaves one out.
        """
        envs = self.envs
        count = len(envs)
        if mask is not None and not self.started and not mask.all():
            raise InputError("The first reset must be of every environment, with no reset_mask.")
        chosen = np.ones(count, bool) if mask is None else mask
        seeded, keys = read_seeds(seed, count)
        given, games = self._read_positions(position)
        saved = self.save()
        if not self.started:
            envs["seed_key"] = random_roots(count)
        seeded &= chosen
        envs["seed_key"][seeded], envs["games_begun"][seeded] = keys[seeded], 0
        envs["stage"][chosen] = NEW
        if games is not None:
            given &= chosen
            self._games[given] = games[given]
            envs["stage"][given] = GIVEN
        outputs = self.new_outputs()
        self.advance(NO_ACTIONS, outputs, saved)
        self.started = True
        note_reset(self)
        return outputs

    def step(self, actions: np.ndarray) -> Outputs:
        """Throw the actions from `read_actions`. A finished environment starts anew instead."""
        outputs = self.new_outputs()
        self.advance(actions if actions.flags.carray else actions.copy(), outputs)
        return outputs

    def advance(self, actions: np.ndarray, outputs: Outputs, saved: Sequence[bytes] = ()) -> None:
        """Run the kernel into zeroed reports. If an opponent raises, no game has moved.

        Opponents with a memory then take their games up anew, as games that start where they stand.
        """
        if not self._asks_python:
            self._run(actions, outputs)
            return
        saved = saved or self.save()
        try:
            if self._follower and self.started:
                self._follower.resume(self.envs, self.games, self.opponents)
            while self._run_and_tell(actions, outputs):
                self._ask_opponents()
                actions = NO_ACTIONS
        except BaseException:
            for array, before in zip(self._by_row, saved, strict=True):
                array.view(np.uint8)[:] = np.frombuffer(before, np.uint8)
            self.close()
            raise

    def bind(self, actions: np.ndarray, outputs: Outputs) -> Callable[[], object]:
        """`advance` for arrays that are reused, until the next `configure`.

        It skips numba's look at the arguments' types, which takes longer than one game's step.
        """
        if self._asks_python:
            return functools.partial(self.advance, actions, outputs)
        arrays = (*self._by_row, actions, *outputs)
        self._link(arrays)
        arguments = (*self._shared, *arrays)
        return functools.partial(compile_for(stepping.advance, arguments), *arguments)

    def _link(self, arrays: Sequence[np.ndarray]) -> None:
        """Make the parts ready that the kernel will call under these options."""

        def compile_kernel() -> None:
            compile_for(stepping.advance, (*self._shared, *arrays))

        link(self.rules.game, *self._parts, meanwhile=compile_kernel)
        compile_kernel()  # So that compiling is never timed as a step.
        self._linked = True

    @property
    def games(self) -> GameBatch:
        """The environments' games themselves, not a copy."""
        return GameBatch(self.rules, self._games, self._drawn if len(self._drawn) else None)

    @property
    def shown_games(self) -> GameBatch:
        """The environments' games as the learner may see them, without any hidden draws."""
        return GameBatch(self.rules, self._games) if self.options.hidden else self.games

    def drawn_views(self) -> dict[str, np.ndarray]:
        """The draws that each environment shows, as views that change with its games."""
        return {} if self.options.hidden else self.options.randomize.values(self._drawn)

    def drawn_values(self) -> dict[str, np.ndarray]:
        """A copy of the draws that the environments show for their present games."""
        if not len(self._drawn):
            return {}
        return {key: view.copy() for key, view in self.drawn_views().items()}

    def state(self, row: int) -> GameState:
        """One environment's position, with its drawn physics unless they are hidden."""
        self.require_own_game()
        return self.shown_games.state(row)

    def observation(self, row: int, team: int) -> np.ndarray:
        """One environment's game from either team's side."""
        self.require_own_game()
        return observe_records(self.rules, self._games[row : row + 1], team)[0]

    def require_start(self) -> None:
        """Refuse whatever needs a game before the first reset."""
        if not self.started:
            raise GameOver("No game has started: call reset() first.")

    def require_own_game(self) -> None:
        """Refuse to tell of a game before the first reset, or to a policy that plays another."""
        check_read(self, "position")
        self.require_start()

    def remember(self) -> None:
        """Keep the positions as they are before a step, so that `scene` can replay it."""
        self._before = self._games.copy()

    def scene(self, row: int = 0) -> Scene:
        """A position, with its last step's throws if that step was remembered."""
        self.require_own_game()
        now = self.games.state(row)
        env = self.envs[row]
        throws = []
        if self._before is not None:
            state = from_record(now.rules, self._before[row])
            for shot in env["log"][: env["logged"]].tolist():
                throws.append(state.follow(shot_from(shot)))
                state = throws[-1].after
        names = ("agent", PurePath(self.opponents.names[env["opponent"]]).name)
        return Scene(now, throws, ("Coral", "Mint") if self.options.self_play else names)

    def save(self) -> list[bytes]:
        """What `advance` needs to undo later changes, if an opponent could raise."""
        return [array.tobytes() for array in self._by_row] if self._asks_python else []

    def _run(self, actions: np.ndarray, outputs: Outputs) -> int:
        arrays = (self.envs, self._games, self._drawn, actions, *outputs)
        if not self._linked:
            self._link(arrays)
        uneven = choose_from_grid in self._parts  # A grid's replies are slow, and vary.
        return self._threads.run(stepping.advance, self._shared, arrays, uneven)

    def _run_and_tell(self, actions: np.ndarray, outputs: Outputs) -> int:
        if self._follower is None:
            return self._run(actions, outputs)
        before = self.envs.copy()
        waiting = self._run(actions, outputs)
        intended = None
        if len(actions):
            reports, _, finals, _ = outputs
            shots = np.where(finals["finished"][:, None, None], finals["shots"], reports["shots"])
            intended = shots[:, INTENDED]
        self._follower.after_run(before, self.envs, self.games, self.opponents, intended)
        return waiting

    def _ask_opponents(self) -> None:
        envs = self.envs
        waiting = np.flatnonzero(envs["stage"] == WAITING)
        facing = envs["opponent"][waiting]
        for number in np.unique(facing):
            rows = waiting[facing == number]
            sides = self.opponents.sides[number]
            envs["answer"][rows] = choose_by_team(sides, rows, self.games.take(rows))
        envs["stage"][waiting] = ANSWERED

    def _read_positions(self, position: Any) -> tuple[np.ndarray, np.ndarray | None]:
        count = len(self.envs)
        read = self.options.read_position
        if position is None:
            return np.zeros(count, bool), None
        if not isinstance(position, Sequence) or isinstance(position, str):
            return np.ones(count, bool), np.repeat(to_records([read(position)]), count)
        if len(position) != count:
            raise InputError(
                f"Expected one position, or one for each of {count} environments, "
                f"but got {len(position)}."
            )
        blank = GameState.new(self.rules)
        games = to_records([blank if each is None else read(each) for each in position])
        return np.array([each is not None for each in position]), games
