"""Reading a config, with changes to it, as the `TrainConfig` of the algorithm that it names."""

import difflib
from collections.abc import Iterable, Mapping
from typing import Any

from curling_env.game.rules import Rules, defaults_of
from curling_env.support.configs import assign
from curling_env.support.errors import InputError, show
from curling_env.support.files import PathLike
from curling_env.support.settings import Settings, check_format
from curling_env.support.yaml_files import read_yaml
from curling_env.training.algorithms import ALGORITHMS, algorithm_name, config_class
from curling_env.training.references import split_reference
from curling_env.training.settings import CONFIG_FORMAT, TrainConfig

Changes = Iterable[tuple[str, Any]]
"""Dotted keys and their values, in the order in which they apply."""

_CHANGES = "In the settings given"
_BUDGETS = ("steps", "cpu_minutes")


def _algo(data: Mapping[str, Any], source: object) -> str:
    try:
        return algorithm_name(data.get("algo", "ppo"))
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def _sections(*algos: str) -> dict[str, type[Settings]]:
    """The types of some algorithms' sections by name. The first to have a name gives its type."""
    fields = [field for algo in algos for field in config_class(algo).model_fields.items()]
    sections = [(name, type(f.default)) for name, f in fields if isinstance(f.default, Settings)]
    return {name: next(kind for other, kind in sections if other == name) for name, _ in sections}


def parse_config(data: Any, source: object = "The config") -> TrainConfig:
    """Validate a mapping. It may hold other algorithms' sections, for `--algo` to choose among."""
    check_format(data, CONFIG_FORMAT, source)
    if "game" in data:  # It is not kept, as the rules say which game they are for.
        rules = Rules.over(defaults_of(data["game"]), data.get("rules"), f"{source}, in rules")
        data = {key: value for key, value in data.items() if key != "game"} | {"rules": rules}
    algo = _algo(data, source)
    model = config_class(algo)
    foreign = [key for key in data if key not in model.model_fields]
    sections = _sections(algo, *(ALGORITHMS if foreign else ()))
    # A section whose keys are all commented out reads as null.
    given = {key: value for key, value in data.items() if value is not None or key not in sections}
    for key in (key for key in foreign if key in given):
        if algo not in ALGORITHMS and not difflib.get_close_matches(str(key), model.model_fields):
            own = model.own_section()
            raise InputError(f"{source}: {algo} does not read {show(key)}; its keys go in {own}.")
        if key in sections:
            sections[key].parse(given.pop(key), f"{source}, in {key}")
        elif homes := [name for name in sections if key in sections[name].model_fields]:
            home = algo if algo in homes else homes[0]
            raise InputError(f"{source}: unknown key {key!r}; did you mean '{home}.{key}'?")
    return model.parse({**given, "algo": algo}, source)


def _with_changes(data: Mapping[str, Any], changes: Changes) -> TrainConfig:
    changes = list(changes)
    if any(key in _BUDGETS and value is not None for key, value in changes):
        data = {key: value for key, value in data.items() if key not in _BUDGETS}
    algo = _algo({**data, **dict(changes)}, _CHANGES)
    sections = _sections(algo)
    for key, value in changes:
        name, *inner = key.split(".")
        if name not in sections and name in _sections(*ALGORITHMS):
            own = config_class(algo).own_section()
            raise InputError(f"{algo} does not read {key}; its own keys begin {own}.")
        if len(inner) > 1 and name in sections and inner[0] in sections[name].model_fields:
            # `env.reward.win` leaves `points` as it was, be that a default or a shorthand.
            section = sections[name].parse(data.get(name) or {}, _CHANGES).model_dump(mode="json")
            data = assign(data, f"{name}.{inner[0]}", section[inner[0]])
        data = assign(data, key, value)
    return parse_config(data, _CHANGES)


def change_config(data: Any, changes: Changes, source: object) -> TrainConfig:
    """Validate a mapping and change some keys. Only its own mistakes are blamed on `source`."""
    changes = list(changes)
    algo = dict(changes).get("algo")
    # A file may hold a class's `arguments` and leave the class itself to `--algo`.
    takes_algo = split_reference(algo) and isinstance(data, Mapping) and "arguments" in data
    parse_config({**data, "algo": algo} if takes_algo else data, source)
    return _with_changes(data, changes)


def load_config(path: PathLike | None, changes: Changes = ()) -> TrainConfig:
    """Read a YAML config, or with None take the algorithm's default run, and change some keys."""
    if path is None:
        changes = list(changes)
        model, game = config_class(_algo(dict(changes), _CHANGES)), dict(changes).get("game")
        on_ice = defaults_of(game or dict(changes).get("rules.game")).get("game") == "ice"
        return _with_changes(model.DEFAULT_RUN | (model.ICE_RUN if on_ice else {}), changes)
    data = read_yaml(path)
    if data is None:
        raise InputError(f"{path} is empty; leave it out to train with the defaults.")
    return change_config(data, changes, path)
