"""A policy's wrapped environment: whether it can be played under, and by which path."""

import functools
import itertools
from typing import Any

import gymnasium as gym

from curling_env.agents.policies.copying import is_onlooker, is_transform
from curling_env.agents.policies.layers import (
    fetch_rows,
    in_subprocesses,
    inner_of,
    is_game,
    is_vector,
    layers_of,
    rows_in,
)
from curling_env.agents.policies.libraries import is_stock
from curling_env.agents.policies.views import SHOWS_BY
from curling_env.game.rules import Rules
from curling_env.support.errors import InputError, show

_BOOKKEEPERS = ("Monitor", "OrderEnforcing", "RecordEpisodeStatistics", "VecMonitor")
"""What `gym.make` and the learners put around any environment, unasked. None changes play."""
_STEPPING = ("reset", "step", "step_async", "step_wait")
_PETTINGZOO_CHECKERS = ("AssertOutOfBoundsWrapper", "OrderEnforcingWrapper")


class Chain:
    """The wrappers that stand between the game and a policy. It follows them as they learn.

    Attributes:
        env: the outermost, or the bare environment.
        layers: from that to the game.
        is_direct: no wrapper has a memory, so that a `View` serves many games in one call.
        direct: the innermost layers, if they have no memory and no user's code lies outside to
            look at them. Those are then not stepped, and the seat gives what they would.
    """

    def __init__(self, env: Any) -> None:
        self.env = _without_pettingzoo(env)
        for layer in layers_of(self.env):
            if in_subprocesses(layer):
                fetch_rows(layer)
        self.layers = layers_of(self.env)
        _check(self.layers)
        self.direct = list(itertools.takewhile(_is_direct, reversed(self.layers)))[::-1]
        self.is_direct = len(self.direct) == len(self.layers)
        if any(map(_runs_users_code, self.layers[: -len(self.direct)])):
            self.direct = []

    @property
    def rules(self) -> Rules:
        """The rules of the environment inside the wrappers."""
        return self.layers[-1].rules

    @functools.cached_property
    def self_play(self) -> bool:
        """Whether the environment asks for both teams' throws."""
        return self.layers[-1].new_seat().options.self_play

    @property
    def transforms(self) -> list[Any]:
        """What our own wrappers do, from the inside out."""
        held = (vars(layer).get("transform") for layer in reversed(self.layers))
        return list(filter(is_transform, held))


@functools.lru_cache(maxsize=8)
def bare_chain(rules: Rules) -> Chain:
    """The chain of a policy that came with no environment."""
    return Chain(bare_env(rules))


def bare_env(rules: Rules, **options: Any) -> gym.Env:
    """One environment with no wrapper, to put a policy's wrappers around."""
    return gym.make("TableCurling-v0", rules=rules, **options).unwrapped


def _without_pettingzoo(env: Any) -> Any:
    """For a PettingZoo environment, what one of its seats sees, as a Gymnasium environment."""
    while type(env).__name__ in _PETTINGZOO_CHECKERS and is_stock(type(env)):
        env = env.env
    return env.for_one_seat() if hasattr(type(env), "for_one_seat") else env


def _check(layers: list[Any]) -> None:
    for layer in layers:
        if not (isinstance(layer, gym.Env) or is_vector(layer)) and inner_of(layer) is not None:
            raise InputError(
                f"{type(layer).__name__} is no wrapper of Gymnasium or Stable-Baselines3, so it "
                "cannot be stepped; pass as env= a Gymnasium environment that does the same."
            )
        is_replaced = inner_of(layer) is None and (is_game(layer) or is_vector(layer))
        if is_replaced and _steps_its_own_way(layer):
            raise InputError(
                f"{type(layer).__name__} changes the step or reset of an environment, which a "
                "match replaces with its own game; make that change in a wrapper."
            )
        if len({_names(row) for row in rows_in(layer)}) > 1:
            raise InputError("The rows of this batch have different wrappers; pass one as env=.")
    if not is_game(layers[-1]):
        raise InputError(f"The policy's env must be a curling environment, not {show(layers[-1])}.")


def _names(row: Any) -> tuple[str, ...]:
    """The wrappers of one row that bear on a policy. Often only the first row records videos."""
    return tuple(type(layer).__name__ for layer in layers_of(row)[:-1] if not _is_idle(layer))


def _steps_its_own_way(layer: Any) -> bool:
    methods = [getattr(type(layer), name) for name in _STEPPING if hasattr(type(layer), name)]
    return not all(map(is_stock, methods)) or not vars(layer).keys().isdisjoint(_STEPPING)


def _runs_users_code(layer: Any) -> bool:
    functions = filter(callable, vars(layer).values())
    return not all(map(is_stock, (type(layer), *functions)))


def _is_idle(layer: Any) -> bool:
    is_bookkeeper = is_stock(type(layer)) and type(layer).__name__ in _BOOKKEEPERS
    return (is_bookkeeper or is_onlooker(layer)) and not _steps_its_own_way(layer)


def _is_direct(layer: Any) -> bool:
    if inner_of(layer) is None or _is_idle(layer):
        return True
    has_no_memory = is_transform(vars(layer).get("transform")) or type(layer).__name__ in SHOWS_BY
    return has_no_memory and is_stock(type(layer)) and not _steps_its_own_way(layer)
