"""From a wrapped environment to the layers that stand between the game and its policy."""

import copy
import functools
import re
import warnings
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.utils.env_checker import data_equivalence

from curling_env.agents.computer import RandomAgent
from curling_env.agents.driver import play_out
from curling_env.agents.policies.stand_in import inner_of
from curling_env.agents.policies.wrapper_kinds import (
    KINDS,
    WrapperKind,
    is_a,
    kind_of,
    steps_its_own_way,
)
from curling_env.agents.policies.wrapper_views import (
    Layer,
    SingleView,
    live_reads,
    rows_of,
    stack,
    views_of,
)
from curling_env.game.batch import GameBatch
from curling_env.game.rules import Rules
from curling_env.support.errors import InputError, printable, show

_TRIAL_POSITIONS = 24
_TRIED = (WrapperKind.SINGLE, WrapperKind.VECTOR)

_Trial = tuple[Layer, Any, Any]
"""A layer, with the observations and the actions that reach it in the trial positions."""


def layers_of(env: Any) -> tuple[list[Layer], Rules]:
    """An environment's wrappers from the inside out, and its rules.

    Each wrapper is replayed, left out as harmless, refused, or named in a warning.
    """
    layers, rules = _walk(env)
    if any(layer.kind in _TRIED for layer in layers):
        games = trial_positions(rules)
        observations = games.observations()
        trials: list[_Trial] = []
        for layer in layers:
            if layer.kind in _TRIED:
                trials.append((layer, observations, _trial_actions(layer)))
                observations = _try_out(trials, games)
            else:
                observations = views_of([layer], games)[0].show(observations)
    return layers, rules


def _walk(env: Any) -> tuple[list[Layer], Rules]:
    own = getattr(env, "__dict__", {})
    if (inner := inner_of(env)) is not None:
        layers, rules = _walk(inner)
        return layers + _layers(env, inner), rules
    if own.get("envs"):  # SyncVectorEnv or DummyVecEnv.
        layers, rules = _walk(own["envs"][0])
        if len({_chain(row) for row in own["envs"]}) > 1:
            raise InputError("The rows of this batch have different wrappers; pass one as env=.")
        if any(layer.kind == WrapperKind.SINGLE for layer in layers):
            layers.append(Layer(WrapperKind.CAST, spaces_of(env)[0]))
    elif is_a(env, "stable_baselines3:SubprocVecEnv"):
        layers, rules = [], _rules_in_subprocesses(env, env.env_method("__str__"))
    elif isinstance(env, gym.vector.AsyncVectorEnv):
        layers, rules = [], _rules_in_subprocesses(env, env.call("__str__"))
    elif isinstance(getattr(env, "rules", None), Rules):
        layers, rules = [], env.rules
    else:
        raise InputError(f"The policy's env must be a curling environment, not {show(env)}.")
    _warn_if_unknown(env)
    return layers, rules


def _chain(env: Any) -> tuple[str, ...]:
    """The wrappers of one row that bear on a policy. Often only the first row records videos."""
    if inner_of(env) is None:
        return ()
    counts = kind_of(env) != WrapperKind.HARMLESS or steps_its_own_way(env)
    return (type(env).__name__,) * counts + _chain(inner_of(env))


def _rules_in_subprocesses(env: Any, descriptions: Any) -> Rules:
    """Wrappers cannot be fetched from another process, so there must be none that matter."""
    for description in descriptions:
        *wrappers, base = re.findall(r"<(\w+)", re.sub(r"<[\w:/]+-v\d+>", "", description))
        for name in wrappers:
            kinds = {kind for key, kind in KINDS.items() if key.endswith(f":{name}")}
            if kinds != {WrapperKind.HARMLESS}:
                raise InputError(
                    f"The wrapper {name} is in a subprocess; call agent_from_policy with env= one "
                    "environment in this process that is wrapped in the same way."
                )
        if "Curling" not in base:
            raise InputError(f"The policy's env must be a curling environment, not {base}.")
    return env.get_attr("rules")[0]


def spaces_of(env: Any) -> tuple[Any, Any]:
    """One game's observation space and action space, in any form of environment.

    A wrapper that a vector wrapper holds has only the one that it changes, and None for the other.
    """
    start = "single_" * isinstance(env, gym.vector.VectorEnv)
    seen, action = (getattr(env, f"{start}{n}_space", None) for n in ("observation", "action"))
    return seen, action


def _layers(wrapper: Any, inner: Any) -> list[Layer]:
    kind = kind_of(wrapper)
    if kind == WrapperKind.REFUSED:
        raise _refusal(wrapper, "it needs earlier steps or the live environment")
    if kind == WrapperKind.HARMLESS and spaces_of(wrapper) != spaces_of(inner):
        raise _refusal(wrapper, "it changes the spaces in a way that is not known here")
    _warn_if_unknown(wrapper)
    if kind == WrapperKind.CURLING:
        return [Layer(kind, wrapper.transform)] * _changes_play(wrapper.transform)
    if kind == WrapperKind.VECTORIZED:
        held = _layers(wrapper.wrapper, wrapper.wrapper.env)
        return [*held, Layer(WrapperKind.CAST, wrapper.single_observation_space)]
    return [] if kind == WrapperKind.HARMLESS else [Layer(kind, wrapper)]


def _changes_play(transform: Any) -> bool:
    """False for one of our transforms that overrides only what concerns rewards."""
    *subclasses, _base, _object = type(transform).__mro__
    return any({"show", "act", "action_masks"} & vars(each).keys() for each in subclasses)


def _refusal(wrapper: Any, reason: str) -> InputError:
    return InputError(
        f"The wrapper {type(wrapper).__name__} cannot be applied to a lone position, as {reason}; "
        "leave it out of env= and do its work inside the policy."
    )


def _warn_if_unknown(env: Any) -> None:
    if steps_its_own_way(env):
        warnings.warn(
            f"{type(env).__name__} has its own step or reset, which scoring does not run; the "
            "score is right only if they leave observations and actions as they are.",
            stacklevel=2,
        )


@functools.lru_cache(maxsize=8)
def trial_positions(rules: Rules) -> GameBatch:
    """Positions from every stage of a few games of random throws."""
    seen: list[GameBatch] = []
    games = GameBatch.new(rules, 0, range(4), np.arange(4) % 2)
    play_out(games, (RandomAgent(), RandomAgent()), watch=lambda ply: seen.append(ply.before))
    every = GameBatch.concatenate(seen)
    return every.take(np.linspace(0, len(every) - 1, _TRIAL_POSITIONS).astype(int))


def _trial_actions(layer: Layer) -> Any:
    space = copy.deepcopy(spaces_of(layer.wrapper)[1] or gym.spaces.Discrete(1))
    space.seed(0)
    return stack([space.sample() for _ in range(_TRIAL_POSITIONS)])


def _try_out(trials: list[_Trial], games: GameBatch) -> Any:
    """Check that the last wrapper needs nothing but the position, and return what it shows."""
    layer, rows = trials[-1][0], list(range(len(games)))
    wrapper, alone = layer.wrapper, [[row] for row in rows]
    try:
        with live_reads() as reads:
            forwards = _in_turn(trials, games, alone)
            backwards = _in_turn(trials, games, alone[::-1])
            is_single = layer.kind == WrapperKind.SINGLE
            together = _in_turn(trials, games, [rows]) if is_single else forwards
    except Exception as error:
        cause = printable(f"{type(error).__name__}: {error}")[:200].rstrip(".")
        raise _refusal(wrapper, f"it fails on one ({cause})") from error
    if reads:
        raise _refusal(wrapper, f"it reads the {reads[0]} of a live environment")
    if not data_equivalence(forwards, backwards):
        warnings.warn(
            f"{type(wrapper).__name__} gives different results for one position; the score is "
            "right if it only adds noise, and wrong if it remembers earlier steps.",
            stacklevel=2,
        )
    elif not data_equivalence(forwards, together):
        raise _refusal(wrapper, "it reads notes from an array or object that every game shares")
    return forwards[0]


def _in_turn(trials: list[_Trial], games: GameBatch, turns: list[list[int]]) -> tuple[Any, Any]:
    """The last wrapper's observations and actions, as one copy of each meets some games a turn."""
    layers = [layer.snapshot() for layer, *_ in trials]
    inputs = [(rows_of(observations), rows_of(actions)) for _, observations, actions in trials]
    kept: list[dict[str, Any]] = [{} for _ in trials]
    results: dict[int, tuple[Any, Any]] = {}
    for rows in turns:
        views = views_of(layers, games.take(rows))
        notes = [vars(v.copies[0] if isinstance(v, SingleView) else v.wrapper) for v in views]
        for view, now, before, (seen, _) in zip(views, notes, kept, inputs, strict=True):
            now.update(before)
            shown = view.show(stack([seen[row] for row in rows]))
        if hasattr(views[-1], "action_masks"):
            views[-1].action_masks()
        thrown = [
            view.act(stack([actions[row] for row in rows]))
            for view, (_, actions) in zip(views[::-1], inputs[::-1], strict=True)
        ]
        results.update(zip(rows, zip(rows_of(shown), rows_of(thrown[0]), strict=True), strict=True))
        kept = [{name: value for name, value in now.items() if name != "env"} for now in notes]
    observations, actions = zip(*(results[row] for row in sorted(results)), strict=True)
    return stack(list(observations)), stack(list(actions))
