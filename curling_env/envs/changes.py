"""A live environment changes through `configure`. Every other way is refused, never ignored."""

import dataclasses
import difflib
import inspect
from collections.abc import Mapping
from typing import Any

from curling_env.envs.batch import EnvBatch
from curling_env.envs.options import CONFIGURABLE, EnvOptions
from curling_env.envs.specs import plain_spec
from curling_env.game.games import GAMES
from curling_env.game.rules import Rules
from curling_env.support.errors import InputError, show

_MODELS = (EnvOptions, Rules, *(game.physics for game in GAMES.values()))
_SETTINGS = frozenset().union(*(model.model_fields for model in _MODELS))
_SET_ONCE = frozenset({"render_mode", "autoreset_mode", "num_envs"})
_FORM_OPTIONS = _SET_ONCE | {"threads"}
_POSITION_NAMES = frozenset({"state", "states", "games", "game_state", "position"})
_NOT_SETTABLE = _SETTINGS | _FORM_OPTIONS | _POSITION_NAMES
_RESET_OPTIONS = ("position", "reset_mask")

_LIBRARIES = ("gymnasium.", "pettingzoo.", "stable_baselines3.")
_RESETS = ("reset", "env_reset_passive_checker")


class SettingError(InputError, AttributeError):
    """Someone tried to change a setting in a way that would have had no effect."""


def refusal(name: str, way: str) -> SettingError:
    """The error for a setting given in some way, such as "as an attribute"."""
    if name in _POSITION_NAMES:
        advice = 'pass options={"position": ...} to reset'
    elif name in CONFIGURABLE:
        advice = f"call env.unwrapped.configure({name}=...), which acts from the next game"
    else:
        advice = "make a new environment, as configure() cannot change it either"
    return SettingError(f"{name!r} cannot be changed {way}: {advice}.")


def read_reset_options(options: Any) -> Mapping[str, Any]:
    """Refuse a setting, or a misspelling of ours. Other keys may be meant for a wrapper."""
    if options is None:
        return {}
    if not isinstance(options, Mapping):
        raise InputError(f"The options of reset must be a dict, not {show(options)}.")
    for key in options.keys() - _RESET_OPTIONS:
        known = (*_RESET_OPTIONS, *_SETTINGS - {"positions"}, *_FORM_OPTIONS, "state")
        near = difflib.get_close_matches(str(key)[:100].lower(), known, n=1, cutoff=0.85)
        if not near:
            continue
        if near[0] in _RESET_OPTIONS:
            raise InputError(f"Unknown reset option {show(key)}; did you mean {near[0]!r}?")
        raise refusal(near[0], "by reset's options")
    return options


def refuse_settings_on_wrappers() -> None:
    """From a single environment's `reset`: refuse a setting assigned to a library's wrapper.

    Stable-Baselines3's `DummyVecEnv.set_attr` assigns to the outermost wrapper, usually a
    `Monitor`, and tells nobody. An environment has no link to its wrappers, so they are found as
    the callers of its `reset`.
    """
    frame = inspect.currentframe().f_back  # type: ignore[union-attr]
    while frame is not None and frame.f_code.co_name in _RESETS:
        caller = frame.f_locals.get("self")
        if type(caller).__module__.startswith(_LIBRARIES):
            assigned = _SETTINGS.intersection(vars(caller))
            if assigned:
                raise refusal(min(assigned), f"as an attribute of {type(caller).__name__}")
        frame = frame.f_back


class RefusesSettings:
    """An environment or wrapper on which a setting cannot be assigned, which would do nothing."""

    def __setattr__(self, name: str, value: Any) -> None:
        # A constructor sets these once, and a base class may set the same value again.
        # A user's subclass may have a meaning of its own for any name.
        if name in _NOT_SETTABLE and type(self).__module__.startswith("curling_env."):
            is_own = name in _SET_ONCE and vars(self).get(name, value) == value
            if not is_own:
                self.refuse_setting(name)
        super().__setattr__(name, value)

    @staticmethod
    def refuse_setting(name: str) -> None:
        """Refuse an attribute's name if it is that of a setting."""
        if name in _NOT_SETTABLE:
            raise refusal(name, "as an attribute")

    def set_wrapper_attr(self, name: str, value: Any, *, force: bool = True) -> bool:
        """Set an attribute, as Gymnasium does, unless it is a setting."""
        self.refuse_setting(name)
        return super().set_wrapper_attr(name, value, force=force)  # type: ignore[misc]


class ConfiguresInside(RefusesSettings):
    """A Gymnasium wrapper that passes `configure` on."""

    def configure(self, **options: Any) -> None:
        """Change options from each environment's next game."""
        inside = self.unwrapped  # type: ignore[attr-defined]
        if isinstance(inside, Configurable):
            inside.configure(**options)
        else:  # Gymnasium's own vector of single environments.
            inside.call("configure", **options)


class Configurable(RefusesSettings):
    """What the single, vector and Stable-Baselines3 forms share."""

    _batch: EnvBatch
    _spec: Any = None

    @property
    def rules(self) -> Rules:
        """The rules of every game here, apart from what `randomize` draws."""
        return self._batch.rules

    @property
    def spec(self) -> Any:
        """How Gymnasium made this environment, with whatever `configure` has changed since."""
        return self._spec

    @spec.setter
    def spec(self, spec: Any) -> None:
        self._spec = spec and plain_spec(spec, self._batch.options)
        self._spec_kwargs = spec and dict(self._spec.kwargs)

    def configure(self, **options: Any) -> None:
        """Change options from each environment's next game. Games in progress go on as they were.

        Args:
            options: any of `opponent`, `hand`, `opponent_hand`, `opening`, `first`, `positions`,
                `position_share` and `randomize`. If one is refused, none changes.
        """
        self._batch.configure(options)
        if self._spec is not None:
            self.spec = dataclasses.replace(self._spec, kwargs=self._spec_kwargs | options)

    def _refuse_changed_spec(self) -> None:
        """Refuse a setting that was written into `spec.kwargs`, which is only a description."""
        if self._spec is None or self._spec.kwargs == self._spec_kwargs:
            return
        now = self._spec.kwargs
        made = self._spec_kwargs
        for name in made | now:
            if name not in now or name not in made or now[name] is not made[name]:
                raise refusal(name, "in env.spec.kwargs")
