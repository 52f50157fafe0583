"""What a guard does on one ice. The stone is on the button, and its guard on the centre line."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from curling_env.agents.driver import play_out
from curling_env.agents.names.players import Player
from curling_env.game.batch import GameBatch
from curling_env.game.rules import Rules
from curling_env.game.shots import Hand
from curling_env.game.state import GameState
from curling_env.physics.ice.sheet import IcePhysics
from curling_env.physics.throws import simulate_throws
from curling_env.support.draws import game_keys

WEIGHTS = {"tap": 1.0, "take-out": 15.0}
"""How far past the button a free throw would slide."""

_ROUNDS = ((96, 30), (1000, 1))
"""The errors with which each shot is tried, and how many of the best go on."""

Test = Callable[[np.ndarray], np.ndarray]
"""From (k, n + 1, 2) rest positions to whether each throw succeeded."""


def _speed(ice: IcePhysics, past: float) -> float:
    """The speed of a free throw that stops so far past the button."""
    return ice.aim_at(0, past)[1]


def _shots(ice: IcePhysics, aims: np.ndarray, depth: float, speeds: np.ndarray) -> np.ndarray:
    """Throws with turn +1 through each x at a depth. The other turn is their mirror image."""
    lines = [(ice.aim_at(0, depth, 1, speed)[0], speed) for speed in speeds]
    ahead = depth - ice.delivery_y
    return np.array([(angle + aim / ahead, speed, 1) for angle, speed in lines for aim in aims])


def _stayed(rest: np.ndarray, i: int, place: tuple[float, float]) -> np.ndarray:
    """For each throw, whether stone i is still at its place."""
    return (rest[:, i] == place).all(axis=1)


def blocked_share(ice: IcePhysics, guard: float, past: float) -> float:
    """Of the exact throws of one weight that would move the stone, the share that meet the guard.

    The guard is `guard` metres in front, and a free throw would stop `past` metres behind.
    """
    shots = _shots(ice, np.linspace(-0.5, 0.5, 2001), 0.0, np.array([_speed(ice, past)]))
    would = ~_stayed(simulate_throws([(0, 0)], shots, ice), 0, (0, 0))
    meets = ~_stayed(simulate_throws([(0, -guard)], shots, ice), 0, (0, -guard))
    return float(meets[would].mean())


@dataclass(frozen=True)
class ShotTrial:
    """A hand's tries at each kind of shot on one ice, with the guard this far in front."""

    ice: IcePhysics
    guard: float
    hand: Hand
    tries: int
    seed: int

    def _successes(
        self, stones: list, shots: np.ndarray, test: Test, count: int, stream: int
    ) -> np.ndarray:
        """(shots, count): whether each try succeeds. All meet the same standard errors."""
        errors = np.random.default_rng([self.seed, stream]).normal(size=(count, 3))
        thrown = shots[:, None] + errors * (*self.hand.in_game(self.ice.game), 0)
        thrown = self.ice.delivered_space.clamp(thrown.reshape(-1, 3))
        return test(simulate_throws(stones, thrown, self.ice)).reshape(len(shots), count)

    def best(self, stones: list, shots: np.ndarray, test: Test) -> np.ndarray:
        """Whether each try at the best of some shots succeeds, on errors that did not choose it."""
        for stream, (count, kept) in enumerate(_ROUNDS, 1):
            chances = self._successes(stones, shots, test, count, stream).mean(axis=1)
            shots = shots[np.argsort(-chances, kind="stable")[:kept]]
        return self._successes(stones, shots, test, self.tries, 0)[0]


def try_shots(task: ShotTrial) -> dict[str, np.ndarray]:
    """The tries at removing the stone from the house, and at drawing behind the guard."""
    ice = task.ice
    guard = (0.0, -task.guard)
    radius = ice.counting_radius
    least = _speed(ice, 1.0)
    speeds = least + (ice.max_speed - least) * np.linspace(0, 1, 14) ** 2.5
    hits = _shots(ice, np.linspace(-0.5, 0.5, 41), 0.0, speeds)
    depths = np.linspace(-1.4, 1.8, 17)
    draws = np.array([ice.aim_at(x, y) for y in depths for x in np.linspace(-0.4, 0.4, 21)])

    def removed(rest: np.ndarray) -> np.ndarray:
        return ~(np.hypot(*rest[:, 0].T) <= radius)

    def removed_cleanly(rest: np.ndarray) -> np.ndarray:
        return removed(rest) & _stayed(rest, 1, guard)

    def hidden(rest: np.ndarray) -> np.ndarray:
        x, y = rest[:, 1].T
        behind = (np.abs(x) <= ice.stone_diameter / 2) & (np.hypot(x, y) <= radius)
        return behind & _stayed(rest, 0, guard)

    return {
        "exposed": task.best([(0, 0)], hits, removed),
        "any": task.best([(0, 0), guard], hits, removed),
        "clean": task.best([(0, 0), guard], hits, removed_cleanly),
        "hidden": task.best([guard], draws, hidden),
    }


@dataclass(frozen=True)
class PlayOut:
    """The last stones of a level last end, in which Coral lies one and Mint has the hammer.

    Attributes:
        guard: how far in front Coral's other stone lies, or None if it was thrown away.
        games: their numbers, which key the errors and the choices in both arms.
    """

    ice: IcePhysics
    guard: float | None
    player: Player
    stones_left: int
    games: range
    seed: int


def play_on(task: PlayOut) -> np.ndarray:
    """Coral's points in each play-out."""
    places = [0.0] if task.guard is None else [0.0, -task.guard]
    position = {
        "rules": Rules.ice(ends=2, extra_ends=False, physics=task.ice),
        "end": 2,
        "thrown": 16 - task.stones_left,
        "stones": [{"team": "coral", "x": 0.0, "y": y} for y in places],
    }
    states = [GameState.from_dict(position)] * len(task.games)
    games = GameBatch.of(states, game_keys(task.seed, task.games))
    agent = task.player.make()
    play_out(games, (agent, agent), (task.player.hand, task.player.hand))
    return games.lead
