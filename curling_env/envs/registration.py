"""The environments' names, and the makers of the forms that Gymnasium does not know."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec

from curling_env.support.errors import InputError, require_extra, show, suggest

if TYPE_CHECKING:
    from pettingzoo import AECEnv
    from stable_baselines3.common.vec_env import VecEnv

_VECTOR = "curling_env.envs.vector:TableCurlingVectorEnv"
_AIMED_VECTOR = "curling_env.envs.aimed:make_vector"
_BENCHMARK = {"opponent": ["easy", "normal", "hard"], "opening": "mixed", "hand": "hard"}
_ICE = {"default_rules": {"game": "ice"}, "hand": "hard"}
_SHORT_ICE = {**_ICE, "default_rules": {"game": "ice", "ends": 2, "extra_ends": False}}
PRESETS: dict[str, dict[str, Any]] = {
    "TableCurling-v0": {},
    "TableCurlingBenchmark-v0": _BENCHMARK,
    "TableCurlingShot-v0": {"task": "draw", "opening": "mixed"},
    "TableCurlingSelfPlay-v0": {"self_play": True},
    "IceCurling-v0": _ICE,
    "IceCurlingBenchmark-v0": _SHORT_ICE | _BENCHMARK,
    "IceCurlingSelfPlay-v0": {**_SHORT_ICE, "self_play": True},
}
_AIMED = {
    "TableCurlingAimed-v0": "TableCurlingBenchmark-v0",
    "IceCurlingAimed-v0": "IceCurlingBenchmark-v0",
}
# The aimed environment's `action_masks` must not be hidden behind Gymnasium's own wrappers.
_BARE: dict[str, Any] = {"order_enforce": False, "disable_env_checker": True}


def register() -> None:
    """Tell Gymnasium of each environment."""
    for env_id, defaults in PRESETS.items():
        if env_id not in gym.registry:
            gym.register(
                env_id,
                entry_point="curling_env.envs.single:TableCurlingEnv",
                vector_entry_point=_VECTOR,
                kwargs=defaults,
            )
    for env_id, plain in _AIMED.items():
        if env_id not in gym.registry:
            gym.register(
                env_id,
                entry_point="curling_env.envs.aimed:make_single",
                vector_entry_point=_AIMED_VECTOR,
                kwargs=PRESETS[plain],
                **_BARE,
            )


def make_sb3_env(
    num_envs: int = 1, env_id: str = "TableCurling-v0", *, seed: int | None = None, **options: Any
) -> "VecEnv":
    """Make `num_envs` games as one Stable-Baselines3 `VecEnv`, stepped in compiled code.

    Args:
        env_id: whose defaults to use.
        seed: for the first `reset`. A model made with a seed replaces it.
        options: `threads`, `render_mode` and the environment's own.
    """
    require_extra("train", "make_sb3_env")
    from curling_env.envs.sb3_vec_env import TableCurlingVecEnv

    spec = _spec_of(env_id)
    venv = _in_form(spec, partial(TableCurlingVecEnv, num_envs), spec.kwargs | options)
    if seed is not None:
        venv.seed(seed)
    return venv


def make_aec_env(env_id: str = "TableCurlingSelfPlay-v0", **options: Any) -> "AECEnv":
    """Make the game for both seats, as a PettingZoo AEC environment.

    Args:
        env_id: whose defaults and wrappers to use, apart from its opponent.
        options: those of `TableCurlingSelfPlay-v0`, and `flat` for an aimed id.
    """
    require_extra("multiagent", "make_aec_env")
    from curling_env.envs.aec import TableCurlingAECEnv

    defaults = dict((spec := _spec_of(env_id)).kwargs)
    if "task" in defaults:
        raise InputError(f"{spec.id} is one throw by one player, so it has no PettingZoo form.")
    defaults.pop("opponent", None)
    defaults.pop("self_play", None)
    return _in_form(spec, TableCurlingAECEnv, defaults | options)


def _spec_of(env_id: str) -> EnvSpec:
    ours = (_VECTOR, _AIMED_VECTOR)
    known = [name for name, spec in gym.registry.items() if spec.vector_entry_point in ours]
    name = str(env_id).removeprefix("curling_env:")
    if name not in known:
        raise InputError(f"Unknown environment {show(env_id)}; {suggest(env_id, known)}")
    return gym.registry[name]


def _in_form(spec: EnvSpec, form: Callable[..., Any], options: dict[str, Any]) -> Any:
    """A form of the game, under the wrappers of an id."""
    from curling_env.envs.aimed import make_aimed

    is_aimed = spec.vector_entry_point == _AIMED_VECTOR
    return make_aimed(form, **options) if is_aimed else form(**options)
