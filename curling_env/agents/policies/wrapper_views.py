"""One wrapper's part in a choice for k games, with no environment stepped or changed."""

import contextlib
import copy
import functools
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from types import FrameType
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector.utils import concatenate, create_empty_array

from curling_env.agents.policies.stand_in import StandIn, inner_of, set_attributes
from curling_env.agents.policies.wrapper_kinds import WrapperKind, kind_of, steps_its_own_way
from curling_env.game.batch import GameBatch
from curling_env.game.state import GameState

_LIVE = ("state", "games", "scene", "render", "action_masks")
"""What an environment of ours tells of the game that it is in the middle of."""


def rows_of(batch: Any) -> list[Any]:
    """Each row of an array, or of a dict of arrays."""
    if isinstance(batch, Mapping):
        return [dict(zip(batch, row, strict=True)) for row in zip(*batch.values(), strict=True)]
    return list(batch)


def stack(rows: list[Any]) -> Any:
    """The reverse of `rows_of`."""
    if isinstance(rows[0], Mapping):
        return {key: np.array([row[key] for row in rows]) for key in rows[0]}
    return np.array(rows)


@dataclass(frozen=True)
class Layer:
    """A wrapper that stands between the game and a policy. It follows the wrapper's changes.

    Attributes:
        wrapper: for one of ours its transform, and for `CAST` a space.
    """

    kind: WrapperKind
    wrapper: Any

    def snapshot(self) -> "Layer":
        """A layer with its own copy of whatever the wrapper keeps, such as running statistics."""
        if self.kind in (WrapperKind.CURLING, WrapperKind.CAST):
            return self
        shared, env = {}, self.wrapper
        while env is not None:
            shared[id(env)], env = env, inner_of(env)
        clone = _clone(self.wrapper)
        for name, value in vars(self.wrapper).items():
            with contextlib.suppress(TypeError, copy.Error):  # An open file, say, stays shared.
                vars(clone)[name] = copy.deepcopy(value, dict(shared))
        return replace(self, wrapper=clone)

    def __deepcopy__(self, memo: Any) -> "Layer":
        return self.snapshot()


def _clone(wrapper: Any, **changes: Any) -> Any:
    """A shallow copy. `copy.copy` would lose parts of a wrapper that has a `__getstate__`."""
    clone = object.__new__(type(wrapper))
    set_attributes(clone, vars(wrapper) | changes)
    if hasattr(type(clone), "update_running_mean"):
        clone.update_running_mean = False
    return clone


def views_of(layers: Iterable[Layer], games: GameBatch) -> list[Any]:
    """For each layer, something with `show` and `act`, and `action_masks` if it has any.

    The views share their copies of the wrappers, so that one finds what those inside it have noted
    of these games.
    """
    views: list[Any] = []
    latest: dict[WrapperKind, Any] = {}
    for layer in layers:
        if layer.kind == WrapperKind.CURLING:
            views.append(layer.wrapper.for_play(len(games)))
        else:
            views.append(_VIEWS[layer.kind](layer.wrapper, games, latest.get(layer.kind)))
        latest[layer.kind] = views[-1]
    return views


class _OneGame(StandIn):
    """Gives a wrapper the game being scored as an environment would: the thrower is Coral."""

    @functools.cached_property
    def state(self) -> GameState:
        game = self.batch.take([self.row])
        return game.swapped(game.to_throw == 1).state(0)

    @functools.cached_property
    def np_random(self) -> np.random.Generator:
        return self.batch.rng(self.row)


def _around(wrapper: Any, inside: Any, base: type[StandIn], **attributes: Any) -> Any:
    """A copy of a wrapper and of those inside it, around a stand-in for the environment.

    Args:
        inside: the view of the nearest wrapper of the same kind within, whose copy is used.
    """
    inner = inner_of(wrapper)
    if inner is None:
        return base.of(wrapper, **attributes)
    # A step count or a running return would be the live environment's, so it must not be found.
    while isinstance(inner, gym.Wrapper) and is_harmless(inner):
        inner = inner.env
    if _VIEWS.get(kind_of(inner)) is type(inside):
        return _clone(wrapper, env=inside.wrapper)
    return _clone(wrapper, env=_around(inner, inside, base, **attributes))


def _for_row(wrapper: Any, inside: Any, row: int) -> Any:
    """A copy of what `_around` made, for one of its games."""
    if inside is not None and wrapper is inside.wrapper:
        return inside.copies[row]
    if (inner := inner_of(wrapper)) is None:
        return _clone(wrapper, row=row)
    return _clone(wrapper, env=_for_row(inner, inside, row))


def is_harmless(wrapper: Any) -> bool:
    """Whether a wrapper is a library's own, and changes nothing that a policy sees or does."""
    library = type(wrapper).__module__.startswith(("gymnasium.", "stable_baselines3."))
    return library and kind_of(wrapper) == WrapperKind.HARMLESS and not steps_its_own_way(wrapper)


class _View:
    def __init__(self, wrapper: Any, games: GameBatch, inside: Any) -> None:
        self.wrapper = wrapper

    def show(self, observations: Any) -> Any:
        return observations

    def act(self, actions: Any) -> Any:
        return actions


class SingleView(_View):
    """Each game has its own copy of the wrapper, as it may note something for its `action`."""

    def __init__(self, wrapper: Any, games: GameBatch, inside: Any) -> None:
        self.wrapper = _around(wrapper, inside, _OneGame, batch=games)
        self.copies = [_for_row(self.wrapper, inside, row) for row in range(len(games))]
        step = type(wrapper).step  # Of a class that derives from both, only one `step` runs.
        self.shows = isinstance(wrapper, gym.ObservationWrapper)
        self.shows &= step is not gym.ActionWrapper.step
        self.acts = isinstance(wrapper, gym.ActionWrapper)
        self.acts &= step is not gym.ObservationWrapper.step
        if hasattr(type(wrapper), "action_masks"):
            self.action_masks = lambda: np.array([each.action_masks() for each in self.copies])

    def _each(self, method: str, batch: Any) -> Any:
        pairs = zip(self.copies, rows_of(batch), strict=True)
        # A wrapper may return the same buffer each time.
        return stack([copy.deepcopy(getattr(wrapper, method)(row)) for wrapper, row in pairs])

    def show(self, observations: Any) -> Any:
        """The k observations that come out of the wrapper."""
        return self._each("observation", observations) if self.shows else observations

    def act(self, actions: Any) -> Any:
        """The k actions that it passes inwards."""
        return self._each("action", actions) if self.acts else actions


class _VectorView(_View):
    def __init__(self, wrapper: Any, games: GameBatch, inside: Any) -> None:
        self.wrapper = _around(wrapper, inside, StandIn)

    def show(self, observations: Any) -> Any:
        shows = isinstance(self.wrapper, gym.vector.VectorObservationWrapper)
        return self.wrapper.observations(observations) if shows else observations

    def act(self, actions: Any) -> Any:
        acts = isinstance(self.wrapper, gym.vector.VectorActionWrapper)
        return np.asarray(self.wrapper.actions(actions)) if acts else actions


class _ResetView(_View):
    def show(self, observations: Any) -> Any:
        if "venv" in vars(self.wrapper):
            inner = StandIn(None, reset=lambda: observations)
            return _clone(self.wrapper, venv=inner, training=False).reset()
        inner = StandIn(None, reset=lambda **_: (observations, {}))
        return _clone(self.wrapper, env=inner).reset()[0]


class _CastView(_View):
    def show(self, observations: Any) -> Any:
        rows = rows_of(observations)
        empty: Any = create_empty_array(self.wrapper, len(rows))
        return concatenate(self.wrapper, rows, empty)


_VIEWS = {
    WrapperKind.SINGLE: SingleView,
    WrapperKind.VECTOR: _VectorView,
    WrapperKind.RESET: _ResetView,
    WrapperKind.CAST: _CastView,
}


@contextlib.contextmanager
def live_reads() -> Iterator[list[str]]:
    """Collect what the code inside asks a live environment about its game.

    A function can reach one through any variable, so calls are watched as a profiler does.
    """
    reads: list[str] = []

    def watch(frame: FrameType, event: str, _: Any) -> None:
        module, name = str(frame.f_globals.get("__name__")), frame.f_code.co_name
        if event == "call" and name in _LIVE and module.startswith("curling_env.envs."):
            reads.append(name)

    with contextlib.ExitStack() as undo:
        if sys.getprofile() is None:
            undo.callback(sys.setprofile, None)
            sys.setprofile(watch)
        yield reads
