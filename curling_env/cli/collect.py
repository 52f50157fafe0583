"""`curling collect`: an agent's games as a data set."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from curling_env.cli import options
from curling_env.envs.inputs import refuse_unknown
from curling_env.envs.options import EnvOptions
from curling_env.envs.registration import PRESETS
from curling_env.evaluation.benchmark import split_names
from curling_env.evaluation.datasets import collection
from curling_env.evaluation.datasets.minari_export import check_minari_id
from curling_env.evaluation.outputs import check_file
from curling_env.support.assignments import apply_assignments
from curling_env.support.errors import InputError, printable
from curling_env.support.files import new_file, numbered, user_path

app = typer.Typer(add_completion=False)


def _text(metavar: str, help: str, *flags: str) -> Any:
    return typer.Option(*flags, metavar=metavar, help=help, show_default=False)


@app.command()
def collect(
    agent: Annotated[
        str,
        typer.Argument(help="Any agent that `evaluate` takes. A file may run its author's code."),
    ],
    games: Annotated[int, options.whole("How many games to play.")] = collection.DEFAULT_GAMES,
    out: Annotated[Path | None, _text("FILE.npz", "The file to write, which must be new.")] = None,
    minari: Annotated[
        str | None, _text("ID", "Write a Minari data set, such as curling/hard-v0.")
    ] = None,
    env: Annotated[
        str | None, _text("ID", "The environment whose defaults to use, if not the benchmark's.")
    ] = None,
    game: options.GameOption = None,
    against: Annotated[
        list[str] | None, _text("AGENTS", "Opponents to draw from each game, with commas.")
    ] = None,
    opening: Annotated[str | None, _text("NAME", "empty, random or mixed.")] = None,
    hand: Annotated[
        str | None, _text("HAND", "The throws' error, in place of the environment's or a level's.")
    ] = None,
    opponent_hand: Annotated[
        str | None, _text("HAND", "For opponents other than the three levels.")
    ] = None,
    rules: options.RulesOption = None,
    randomize: options.RandomizeOption = None,
    hidden: options.HiddenOption = False,
    others: Annotated[
        list[str] | None,
        _text(
            "KEY=VALUE", "Any option of the environment, as in reward=win. Repeatable.", "--option"
        ),
    ] = None,
    settings: options.SettingsOption = None,
    seed: options.SeedOption = 0,
    workers: options.WorkersOption = 1,
    ray: options.RayOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Play an agent, and keep its observations, actions and rewards."""
    if out is None and minari is None:
        raise InputError("Say where the data set goes, with --out FILE.npz or --minari ID.")
    if out is not None:
        check_file(out, ".npz")
        if os.path.lexists(user_path(out)):
            raise InputError(f"{out} already exists; remove it, or choose another --out.")
    if minari is not None:
        check_minari_id(minari)
    env_id = collection.environment_for(env, game)
    defaults = PRESETS[env_id].get("default_rules", {})
    flags = {
        "opponent": against and split_names(against),
        "opening": opening,
        "hand": hand,
        "opponent_hand": opponent_hand,
        "rules": rules and options.parse_rules(rules, defaults=defaults),
        "randomize": randomize and options.parse_randomize(randomize),
        "hidden": hidden or None,
    }
    chosen = {key: value for key, value in flags.items() if value is not None}
    more = apply_assignments(others or (), fold=True)
    if twice := sorted(chosen.keys() & more.keys()):
        raise InputError(f"--option sets {twice[0]}, and so does a flag of its own; keep one.")
    refuse_unknown(more, [*EnvOptions.model_fields])  # `seed=1` must not reach `collect`'s own.
    given: dict[str, Any] = chosen | more
    with options.only_results_on_stdout():
        data = collection.collect(
            agent,
            games,
            env_id=env_id,
            seed=seed,
            settings=apply_assignments(settings or (), fold=True),
            workers=workers,
            ray=ray,
            progress=True,
            **given,
        )
    if out is not None:
        # Another command may have taken the name while the games were played.
        with new_file(numbered(out)) as file:
            data.save(file)
        options.say(f"Wrote {file}")
    if minari is not None:
        data.to_minari(minari)
        options.say(f"Wrote the Minari data set {minari}")
    if as_json:
        sizes = {"games": games, "steps": len(data), "mean_return": float(data.returns.mean())}
        options.print_json(data.header.model_dump(mode="json") | sizes)
    else:
        print(printable(f"{data}. The mean return is {data.returns.mean():+.3f}."))
