"""Filling the kernels' cache, by playing a little of everything."""

import contextlib
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from curling_env import dice
from curling_env.agents.names.players import make_agent
from curling_env.agents.names.registry import SHIPPED
from curling_env.agents.names.values import forecast
from curling_env.agents.search.inputs import inputs_of
from curling_env.compiling.helpers import Job, side_by_side
from curling_env.compiling.parts import compile_jobs
from curling_env.envs.aimed import make_vector
from curling_env.envs.single import TableCurlingEnv
from curling_env.envs.stepping import advance
from curling_env.envs.wrappers.image import ImageObservation
from curling_env.features import fine_anchors
from curling_env.game.actions import actions_to_shots
from curling_env.game.batch import GameBatch
from curling_env.game.cover import hidden_by
from curling_env.game.games import GAMES, game_of
from curling_env.game.lone_game import LoneGame
from curling_env.game.randomize import Randomization
from curling_env.game.rules import Rules, defaults_of
from curling_env.game.shot_kinds import foresee, survey
from curling_env.game.shots import HANDS
from curling_env.parallel.child import Child, pack_call, unpack_reply
from curling_env.physics.throws import simulate_throws
from curling_env.support import jit
from curling_env.support.errors import InputError


def _step(rules: Rules) -> None:
    aimed = make_vector(num_envs=1, rules=rules)
    aimed.reset(seed=0)
    aimed.step(aimed.action_space.sample())
    ImageObservation(TableCurlingEnv(rules=rules)).reset(seed=0)


def _choose(rules: Rules) -> None:
    games = GameBatch.start(1, rules)
    for name in ("hard", *SHIPPED):
        player = make_agent(name)
        with contextlib.suppress(InputError):  # A shipped player refuses the other game.
            player.choose(games.state(0), np.random.default_rng(0))
    inputs_of(games, HANDS["hard"])
    forecast(games)


def _throw(rules: Rules) -> None:
    games = GameBatch.start(1, rules, opening="random")
    games.observations()
    games.rng(0)
    LoneGame(games, 0, []).turn()
    Randomization.parse({"hand": "hard"}).draw(rules, HANDS["hard"], games.keys)
    shots = actions_to_shots(rules, np.zeros((1, rules.physics.shot_space.size)))
    simulate_throws([], shots, rules.physics)
    throw = games.state(0).follow(game_of(rules).shot(*shots[0]))
    assert throw.trajectory
    throw.trajectory.at(0.0)
    rules.physics.aim_at(0, 0)
    foresee(games, shots[None])
    survey(games)
    hidden_by(rules.physics, (0.0, 0.0), [])
    if not game_of(rules).curls:
        fine_anchors.find_targets(rules, games.observations())


def _roll() -> None:
    dice.simulate(games=1)


def _do_without_compiling(jobs: list[Job]) -> None:
    """In a new process: do some jobs, but raise `LookupError` at a kernel that is not cached."""

    def refuse(function: Callable[..., Any]) -> None:
        raise LookupError(function.__name__)

    jit.on_compile.append(refuse)
    for job in jobs:
        job()


def _are_cached(jobs: list[Job]) -> bool:
    """Whether a later run would compile nothing for some jobs. The cache hides failed writes."""
    child = Child(quiet=True)
    try:
        unpack_reply(child.call(pack_call(_do_without_compiling, jobs)))
    except LookupError:
        return False
    finally:
        child.kill()
    return True


def fill_cache(games: Iterable[str] = GAMES) -> None:
    """Compile every kernel of some games, on every core."""
    jit.require_compiler()
    folder = advance.stats.cache_path  # type: ignore[attr-defined]
    if folder is None:
        raise InputError("There is nowhere to keep compiled code: set NUMBA_CACHE_DIR to a folder.")
    not_kept = InputError(f"The compiled code could not be kept in {folder}; is its disk full?")
    games = list(games)
    if parts := [job for game in games for job in compile_jobs(game)]:
        side_by_side(parts.pop(0), parts)
    if any(compile_jobs(game) for game in games):
        raise not_kept
    rules = [Rules.parse(defaults_of(game)) for game in games]
    jobs: list[Job] = [partial(job, each) for job in (_choose, _step, _throw) for each in rules]
    side_by_side(_roll, jobs)
    if not _are_cached([_roll, *jobs]):
        raise not_kept
