"""Options that several commands share. Annotate a parameter with one, and give its default."""

import contextlib
import json
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from curling_env.game.randomize import Randomization
from curling_env.game.rules import Rules, defaults_of
from curling_env.support.assignments import apply_assignments
from curling_env.support.configs import merge
from curling_env.support.counts import parse_whole
from curling_env.support.errors import InputError, printable
from curling_env.support.files import read_json
from curling_env.support.yaml_files import read_yaml


def _option(flag: str, metavar: str, help: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=help)


def _parse_whole(value: object) -> int:
    try:
        return parse_whole(str(value))
    except InputError as error:
        raise typer.BadParameter(str(error)) from None


def whole(help: str, flag: str | None = None, **more: Any) -> Any:
    """The option for every `int`, which reads 1000, 1_000 and 1e3 alike."""
    flags = [flag] if flag else []
    return typer.Option(*flags, parser=_parse_whole, metavar="N", help=help, **more)


WorkersOption = Annotated[
    int, whole("Processes to use, or 0 for one a core. Results stay the same.", "--workers")
]
RayOption = Annotated[
    str | None, _option("--ray", "ADDRESS", "Use a Ray cluster instead: HOST:PORT, or auto.")
]
SeedOption = Annotated[int, whole("Fixes every random draw.", "--seed")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print only JSON.")]
_HAND = "The throws' error: exact, hard, normal, easy, or ANGLE,WEIGHT."
HandOption = Annotated[str, _option("--hand", "HAND", _HAND)]
RecordedHandOption = Annotated[
    str | None,
    typer.Option("--hand", metavar="HAND", help=_HAND, show_default="hard, or a game's own"),
]
GameOption = Annotated[
    str | None,
    _option("--game", "NAME", "table, the default, or ice: two ends, with draws allowed."),
]
RulesOption = Annotated[
    list[str] | None,
    _option(
        "--rules",
        "KEY=VALUE",
        "Change a rule, as in stones_per_team=6 or physics.restitution=0.9, or name a YAML file "
        "of rules. Repeatable.",
    ),
]
RandomizeOption = Annotated[
    list[str] | None,
    _option(
        "--randomize",
        "KEY=LOW,HIGH",
        "Draw a number of the physics anew for each game, as in deceleration=170,210, or the "
        "agent's hand, as in hand=hard,easy. Repeatable.",
    ),
]
HiddenOption = Annotated[
    bool, typer.Option("--hidden", help="Do not show the agent what --randomize drew.")
]
RecordOption = Annotated[
    Path | None, _option("--record", "DIR", "Save games here, for `curling replay`.")
]
SettingsOption = Annotated[
    list[str] | None,
    _option("--set", "KEY=VALUE", "A setting of the agent, as in budget=2000. Repeatable."),
]


def parse_rules(
    given: Iterable[str] | None, game: str | None = None, defaults: Mapping[str, Any] | None = None
) -> Rules:
    """The rules that `--game` and `--rules` give, each a file or `KEY=VALUE` pairs with commas."""
    defaults = defaults or defaults_of(game)
    fields: dict[str, Any] = {}
    for item in given or ():
        if item.lower().endswith((".yaml", ".yml", ".json")):
            data = (read_json(item) if item.lower().endswith(".json") else read_yaml(item)) or {}
            Rules.over(defaults, data, item)
            for key, value in data.items():
                fields[key] = {**fields.get(key, {}), **value} if key == "physics" else value
        else:
            fields = apply_assignments(item.split(","), fields, fold=True)
    return Rules.over(defaults, merge(defaults, fields), "--rules")


def parse_randomize(given: Iterable[str] | None) -> dict[str, Any]:
    """What `--randomize` options give. A key may begin with `physics.`, as in `--rules`."""
    texts = [text.strip().removeprefix("physics.") for text in given or ()]
    return Randomization.parse(apply_assignments(texts, fold=True)).to_dict()


@contextlib.contextmanager
def only_results_on_stdout() -> Iterator[None]:
    """Send what an agent prints to standard error, so that it cannot spoil a table or JSON."""
    with contextlib.redirect_stdout(sys.stderr):
        yield


def print_json(data: Any) -> None:
    """Print a command's result for `--json`."""
    print(json.dumps(data, indent=1, allow_nan=False))


def say(text: str) -> None:
    """Print a remark, such as where a file went, on standard error."""
    print(printable(text), file=sys.stderr)
