"""The policies inside `.agent` files of format 1.

Those stored a list of layers, each a kind and a wrapper that was tied to no environment. Today's
hold the wrapped environment itself, so the layers are put around a new one, from the inside out.
"""

import pkgutil
from typing import Any

import gymnasium as gym

POLICY_FORMAT = 2

_POLICIES = "curling_env.agents.policies"
_SET_ANEW = ("act", "batched", "layers", "_takes_masks", "_checked")


class Layer:
    """A stored `kind`, and a `wrapper`: a library's, the transform of one of ours, or a space."""

    def __init__(self, kind: str, wrapper: Any) -> None:
        self.kind = kind
        self.wrapper = wrapper


class StandIn(gym.Env):
    """What a stored wrapper or function had in place of an environment: only its spaces."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if isinstance(state.get("rules"), dict):
            self.rules = _find("curling_env:Rules").parse(state["rules"])

    def __getattr__(self, name: str) -> Any:
        if "env" in vars(self) and not name.startswith("__"):
            return getattr(self.env, name)
        raise AttributeError(name)

    @property
    def unwrapped(self) -> Any:
        """The innermost of the stored wrappers, or the environment that they hold."""
        return self.env.unwrapped if "env" in vars(self) else self


class _Ours:
    """Stands for the transform of one of our wrappers, which a header only names."""

    def __init__(self, wrapper: str, settings: dict[str, Any]) -> None:
        self.wrapper = wrapper
        self.settings = settings


def released_policy(header: dict[str, Any], pickled: tuple[Any, list[Any]]) -> Any:
    """The agent of a file of the kind `model` or `function`."""
    act, others = pickled
    if header["kind"] == "model":
        act = _find(f"{_POLICIES}.sb3_policy:ModelPolicy").from_parts(act, "The model")
    rules = None
    if header.get("rules"):
        note = {"rules": header["rules"], "game_version": header.get("game_version", 0)}
        rules = _find(f"{_POLICIES}.stamps:stamped_rules")(note, "The agent")
    foreign = (wrapper for wrapper, _spaces in others)
    layers = []
    for saved in header.get("wrappers", ()):
        ours = saved.get("name") and _Ours(saved["name"], saved.get("settings", {}))
        layers.append(Layer(saved["kind"], ours or next(foreign)))
    state = {"act": act, "batched": header.get("batched", True), "layers": layers, "rules": rules}
    if header.get("name"):
        state["name"] = header["name"]
    name = "registered:ModelAgent" if header.get("any_house_rules") else "policy_agent:PolicyAgent"
    agent: Any = object.__new__(_find(f"{_POLICIES}.{name}"))
    agent.__setstate__(state)
    return agent


def current_policy(state: dict[str, Any]) -> dict[str, Any]:
    """A `PolicyAgent`'s pickled state in today's format."""
    if "format" in state:
        return state
    return {
        "format": POLICY_FORMAT,
        "act": state["act"],
        "batched": state["batched"],
        "memory": None,
        "env": _wrapped(state["layers"], state["rules"]) if state["layers"] else None,
        "attributes": {key: value for key, value in state.items() if key not in _SET_ANEW},
    }


def current_model(parts: dict[str, Any]) -> dict[str, Any]:
    """A `ModelPolicy`'s pickled state in today's format, which has its recipe at the top."""
    return {**parts.get("recipe", {}), **parts}


def _wrapped(layers: list[Layer], rules: Any) -> Any:
    env: Any = gym.make("TableCurling-v0", rules=rules).unwrapped
    wrappers = [layer.wrapper for layer in layers]
    for_sb3 = any("venv" in vars(each) for each in wrappers)
    for layer in layers:
        wrapper = layer.wrapper
        if layer.kind == "curling":
            env = _find(f"curling_env.wrappers:{wrapper.wrapper}")(env, **wrapper.settings)
        elif layer.kind == "cast":  # The rows of a batch ended here.
            env = _as_batch(env, wrappers, for_sb3)
        elif not isinstance(wrapper, gym.Wrapper):
            env = _around_batch(wrapper, _as_batch(env, wrappers, for_sb3))
        elif isinstance(env, gym.Env):
            wrapper.env, env = env, wrapper
        elif isinstance(wrapper, gym.ActionWrapper):  # A vector wrapper held it.
            env = gym.wrappers.vector.VectorizeTransformAction(env, _Held(wrapper))  # type: ignore[arg-type]
        else:
            env = gym.wrappers.vector.VectorizeTransformObservation(env, _Held(wrapper))  # type: ignore[arg-type]
    return env


class _Held:
    """Gives a vector wrapper the stored wrapper that it held, in place of making a new one."""

    def __init__(self, wrapper: gym.Wrapper) -> None:
        self.wrapper = wrapper

    def __call__(self, env: gym.Env) -> gym.Wrapper:
        self.wrapper.env = env
        return self.wrapper


def _as_batch(env: Any, wrappers: list[Any], for_sb3: bool) -> Any:
    """An environment as a batch with as many rows as the stored vector wrappers had."""
    if not isinstance(env, gym.Env):
        return env
    vector = [each for each in wrappers if isinstance(each, gym.vector.VectorWrapper)]
    sizes = [vars(each).get("num_envs") for each in wrappers] + [each.num_envs for each in vector]
    count = next(filter(None, sizes), 1)
    seen, action = env.observation_space, env.action_space
    if for_sb3:
        spaces = {"observation_space": seen, "action_space": action}
        return _find(f"{_POLICIES}.sb3_rows:VecEnvRows")(env, count, spaces)
    mode = gym.vector.AutoresetMode.NEXT_STEP
    like = {
        "single_observation_space": seen,
        "single_action_space": action,
        "observation_space": gym.vector.utils.batch_space(seen, count),
        "action_space": gym.vector.utils.batch_space(action, count),
        "metadata": {"autoreset_mode": mode},
        "autoreset_mode": mode,
    }
    return _find(f"{_POLICIES}.rows:VectorRows")(env, count, like)


def _around_batch(wrapper: Any, batch: Any) -> Any:
    if "venv" not in vars(wrapper):
        wrapper.env = batch
    elif hasattr(type(wrapper), "set_venv"):
        wrapper.venv = None
        wrapper.set_venv(batch)
    else:
        wrapper.venv = batch
    return wrapper


def _find(name: str) -> Any:
    return pkgutil.resolve_name(name)
