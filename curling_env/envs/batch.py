"""The core that every form of the environment shares: k lanes, stepped by one kernel."""

import itertools
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from curling_env.agents.base import choose_shots
from curling_env.envs import stepping
from curling_env.envs.inputs import check_count, random_roots, read_seeds
from curling_env.envs.options import Conditions, Options
from curling_env.envs.screen import Scene
from curling_env.envs.stepping import ANSWERED, GIVEN, LANE, NEW, REPORT, WAITING
from curling_env.envs.threads import MAX_THREADS, sum_over
from curling_env.game import engine
from curling_env.game.batch import GameBatch
from curling_env.game.encoding import observation_bounds, observation_size
from curling_env.game.rules import Rules
from curling_env.game.shots import Shot
from curling_env.game.state import GameState, from_record, to_records
from curling_env.support.errors import InputError

MAX_ENVS = 2**22
NO_ACTIONS = np.empty((0, 2), np.float32)


def make_spaces(rules: Rules) -> tuple[spaces.Box, spaces.Box]:
    """One environment's observation space and action space."""
    low, high = observation_bounds(rules)
    return spaces.Box(low, high, dtype=np.float32), spaces.Box(-1.0, 1.0, (2,), np.float32)


class Outputs(NamedTuple):
    """What a step or reset fills in.

    Attributes:
        reports: (k,) of `REPORT`.
        observations: (k, size) float32.
        finals: the same, but set only in rows that finished and began again in this step.
    """

    reports: np.ndarray
    observations: np.ndarray
    finals: np.ndarray


class Batch:
    """k environments under the same options."""

    def __init__(
        self, count: int, options: Options, same_step: bool = False, threads: int = 1
    ) -> None:
        count = check_count("The number of environments", count, MAX_ENVS)
        threads = min(check_count("threads", threads, MAX_THREADS), count)
        self.conditions = conditions = Conditions(options, same_step)
        self.rules = conditions.rules
        self.lanes = np.zeros(count, LANE)
        self.started = False
        self._same_step = same_step
        self._asks_python = not conditions.opponents["compiled"].all()
        self._fixed = (conditions.setup, conditions.opponents, conditions.positions)
        self._shape = (count, observation_size(self.rules))
        # A grid's replies are slow and uneven, so small chunks keep every thread busy to the end.
        uneven = threads > 1 and conditions.opponents["computer"]["picks"].any()
        parts = min(16 * threads, max(threads, count // 8)) if uneven else threads
        edges = [count * part // parts for part in range(parts + 1)]
        self._threads = threads
        self._chunks = [slice(*pair) for pair in itertools.pairwise(edges)]
        self._before: np.ndarray | None = None

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Unpickled arrays may be read-only, and numba is slow to recognise a copy of a dtype.
        self.__dict__.update(state)
        dtypes = (stepping.SETUP, stepping.OPPONENT, engine.GAME, LANE)
        arrays = zip((*self._fixed, self.lanes), dtypes, strict=True)
        setup, opponents, positions, self.lanes = (np.array(a).view(d) for a, d in arrays)
        self._fixed = (setup, opponents, positions)

    def new_outputs(self) -> Outputs:
        """Fresh arrays for one step or reset."""
        observations = np.empty(self._shape, np.float32)
        finals = np.empty_like(observations) if self._same_step else observations
        return Outputs(np.zeros(len(self.lanes), REPORT), observations, finals)

    def reset(
        self, seed: Any = None, position: Any = None, mask: np.ndarray | None = None
    ) -> Outputs:
        """Start a new game in every lane, or in those of a mask.

        `seed` and `position` are each one for all lanes, or a list in which None leaves one out.
        """
        lanes, count = self.lanes, len(self.lanes)
        if mask is not None and not self.started and not mask.all():
            raise InputError("The first reset must be of every environment, with no reset_mask.")
        chosen = np.ones(count, bool) if mask is None else mask
        seeded, roots = read_seeds(seed, count)
        given, games = self._read_positions(position)
        saved = self.save()
        if not self.started:
            lanes["root"] = random_roots(count)
        seeded &= chosen
        lanes["root"][seeded], lanes["begun"][seeded] = roots[seeded], 0
        lanes["stage"][chosen] = NEW
        if games is not None:
            given &= chosen
            lanes["game"][given], lanes["stage"][given] = games[given], GIVEN
        outputs = self.new_outputs()
        self.advance(NO_ACTIONS, outputs, saved)
        self.started = True
        return outputs

    def step(self, actions: np.ndarray) -> Outputs:
        """Throw (k, 2) actions from `read_actions`. A finished lane starts anew instead."""
        outputs = self.new_outputs()
        self.advance(np.require(actions, requirements=["C", "A", "W"]), outputs)
        return outputs

    def advance(self, actions: np.ndarray, outputs: Outputs, saved: bytes | None = None) -> None:
        """Run the kernel into zeroed reports. If an opponent raises, no game has moved."""
        if not self._asks_python:
            self._run(actions, outputs)
            return
        saved = saved or self.lanes.tobytes()
        try:
            while self._run(actions, outputs):
                self._ask_opponents()
                actions = NO_ACTIONS
        except BaseException:
            self.lanes.view(np.uint8)[:] = np.frombuffer(saved, np.uint8)
            raise

    def state(self, row: int) -> GameState:
        """One lane's position."""
        if not self.started:
            raise InputError("There is no game until reset() has been called.")
        return from_record(self.rules, self.lanes["game"][row])

    def remember(self) -> None:
        """Keep the positions as they are before a step, so that `scene` can replay it."""
        self._before = self.lanes["game"].copy()

    def scene(self, row: int = 0) -> Scene:
        """A lane's position, with its last step's throws if that step was remembered."""
        now, lane, throws = self.state(row), self.lanes[row], []
        if self._before is not None:
            state = from_record(self.rules, self._before[row])
            for angle, weight in lane["log"][: lane["logged"]].tolist():
                throws.append(state.follow(Shot(angle, weight)))
                state = throws[-1].after
        return Scene(now, throws, ("agent", PurePath(self.conditions.names[lane["opponent"]]).name))

    def save(self) -> bytes | None:
        """What `advance` needs to undo later changes, if an opponent could raise."""
        return self.lanes.tobytes() if self._asks_python else None

    def _run(self, actions: np.ndarray, outputs: Outputs) -> int:
        if len(self._chunks) == 1:
            return stepping.advance(*self._fixed, self.lanes, actions, *outputs)
        arrays = (self.lanes, actions, *outputs)
        return sum_over(
            lambda rows: stepping.advance(*self._fixed, *[array[rows] for array in arrays]),
            self._chunks,
            self._threads,
        )

    def _ask_opponents(self) -> None:
        lanes = self.lanes
        waiting = np.flatnonzero(lanes["stage"] == WAITING)
        facing = lanes["opponent"][waiting]
        for number in np.unique(facing):
            rows = waiting[facing == number]
            games = GameBatch(self.rules, lanes.take(rows)["game"].copy())
            lanes["answer"][rows] = choose_shots(self.conditions.agents[number], games)
        lanes["stage"][waiting] = ANSWERED

    def _read_positions(self, position: Any) -> tuple[np.ndarray, np.ndarray | None]:
        count, read = len(self.lanes), self.conditions.read_position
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
