"""Reading a config, with changes to it, as the `TrainConfig` of the algorithm that it names."""

import difflib
from collections.abc import Iterable, Mapping
from typing import Any

from curling_env.game.rules import Rules, defaults_of
from curling_env.migrations.configs import CONFIG_FORMAT
from curling_env.support.configs import assign
from curling_env.support.errors import InputError, show
from curling_env.support.files import PathLike
from curling_env.support.settings import Settings, check_format
from curling_env.support.yaml_files import read_yaml
from curling_env.training.algorithms import ALGORITHMS, algorithm_name, config_class
from curling_env.training.references import split_reference
from curling_env.training.settings import TrainConfig

Changes = Iterable[tuple[str, Any]]
"""Dotted keys and their values, in the order in which they apply."""

_CHANGES = "In the settings given"
BUDGETS = ("steps", "cpu_minutes")
"""The keys that give a run's length. A later one replaces an earlier one, in either unit."""


def _algo(data: Mapping[str, Any], source: object) -> str:
    try:
        return algorithm_name(data.get("algo", "ppo"))
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def _sections(*algos: str) -> dict[str, type[Settings]]:
    """The types of some algorithms' sections by name. The first to have a name gives its type."""
    sections: dict[str, type[Settings]] = {}
    for algo in algos:
        for name, field in config_class(algo).model_fields.items():
            if isinstance(field.default, Settings):
                sections.setdefault(name, type(field.default))
    return sections


def _check_foreign_key(key: str, value: Any, algo: str, source: object) -> bool:
    """Whether a key that `algo` lacks is another algorithm's section, which must then be valid.

    A key that belongs inside a section is refused with the place where it goes.
    """
    model = config_class(algo)
    if algo not in ALGORITHMS and not difflib.get_close_matches(str(key), model.model_fields):
        own = model.own_section()
        raise InputError(f"{source}: {algo} does not read {show(key)}; its keys go in {own}.")
    sections = _sections(algo, *ALGORITHMS)
    if key in sections:
        sections[key].parse(value, f"{source}, in {key}")
        return True
    homes = [name for name, section in sections.items() if key in section.model_fields]
    if homes:
        home = algo if algo in homes else homes[0]
        raise InputError(f"{source}: unknown key {key!r}; did you mean '{home}.{key}'?")
    return False


def parse_config(data: Any, source: object = "The config") -> TrainConfig:
    """Validate a mapping. It may hold other algorithms' sections, for `--algo` to choose among."""
    check_format(data, CONFIG_FORMAT, source)
    data = dict(data)
    if "game" in data:  # It is not kept, as the rules say which game they are for.
        defaults = defaults_of(data.pop("game"))
        data["rules"] = Rules.over(defaults, data.get("rules"), f"{source}, in rules")
    algo = _algo(data, source)
    model = config_class(algo)
    own = {}
    for key, value in data.items():
        if value is None and key in _sections(algo, *ALGORITHMS):
            continue  # A section whose keys are all commented out reads as null.
        if key in model.model_fields or not _check_foreign_key(key, value, algo, source):
            own[key] = value
    return model.parse({**own, "algo": algo}, source)


def _spelt_out(data: Mapping[str, Any], algo: str, section: str, key: str) -> Any:
    """The value of a section's key in full, where the config has a shorthand or leaves it out."""
    given = {"algo": algo, section: data.get(section) or {}}
    if "format" in data:
        given["format"] = data["format"]
    filled = config_class(algo).with_defaults(given)[section]
    return _sections(algo)[section].parse(filled, _CHANGES).model_dump(mode="json")[key]


def _with_changes(data: Mapping[str, Any], changes: Changes) -> TrainConfig:
    changes = list(changes)
    if any(key in BUDGETS and value is not None for key, value in changes):
        data = {key: value for key, value in data.items() if key not in BUDGETS}
    algo = _algo({**data, **dict(changes)}, _CHANGES)
    sections = _sections(algo)
    for key, value in changes:
        name, *inner = key.split(".")
        if name not in sections and name in _sections(*ALGORITHMS):
            own = config_class(algo).own_section()
            raise InputError(f"{algo} does not read {key}; its own keys begin {own}.")
        # `env.reward.win` must leave `points` as it was. The rules have no shorthands, and cannot
        # be read until their game is known.
        is_deep = len(inner) > 1 and name in sections and name != "rules"
        if is_deep and inner[0] in sections[name].model_fields:
            data = assign(data, f"{name}.{inner[0]}", _spelt_out(data, algo, name, inner[0]))
        data = assign(data, key, value)
    return parse_config(data, _CHANGES)


def change_config(data: Any, changes: Changes, source: object) -> TrainConfig:
    """Validate a mapping and change some keys. Only its own mistakes are blamed on `source`."""
    changes = list(changes)
    given = dict(changes)
    check_format(data, CONFIG_FORMAT, source)
    # A file may leave its class to `--algo` and hold the arguments, and likewise with `--game`.
    completed = dict(data)
    if "arguments" in data and split_reference(given.get("algo")):
        completed["algo"] = given["algo"]
    if "game" in given:
        completed.setdefault("game", given["game"])
    parse_config(completed, source)
    return _with_changes(data, changes)


def load_config(path: PathLike | None, changes: Changes = ()) -> TrainConfig:
    """Read a YAML config, or with None take the algorithm's default run, and change some keys."""
    if path is None:
        changes = list(changes)
        given = dict(changes)
        game = defaults_of(given.get("game") or given.get("rules.game")).get("game")
        recipe = config_class(_algo(given, _CHANGES)).RECIPES.get(game, {})
        return _with_changes({"format": CONFIG_FORMAT, **recipe}, changes)
    data = read_yaml(path)
    if data is None:
        raise InputError(f"{path} is empty; leave it out to train with the defaults.")
    return change_config(data, changes, path)
