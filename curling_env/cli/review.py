"""`curling review`: why an agent loses, or what each throw of recorded games cost."""

from pathlib import Path
from typing import Annotated

import typer

from curling_env.cli import options
from curling_env.evaluation.review.api import USUAL_MINUTES, review
from curling_env.evaluation.review.effort import USUAL_GAMES, USUAL_PLAY_OUTS
from curling_env.evaluation.review.results import POSITIONS, REPORT, RESULTS, check_free
from curling_env.support.assignments import apply_assignments
from curling_env.support.files import numbered

app = typer.Typer(add_completion=False)

_USUAL_FOLDER = Path("runs/review")


def _unused_folder() -> Path:
    return next(folder for folder in numbered(_USUAL_FOLDER) if not folder.exists())


@app.command(name="review")
def command(
    agent: Annotated[
        str,
        typer.Argument(
            help="Any agent that `curling evaluate` takes. Or a game record, a .dcl2 log, or a "
            "folder of those."
        ),
    ],
    against: Annotated[str, typer.Option(metavar="AGENT", help="The opponent.")] = "hard",
    opening: Annotated[
        str, typer.Option(metavar="NAME", help="empty, random or mixed.")
    ] = "random",
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help=f"For {REPORT}, {RESULTS} and {POSITIONS}.",
            show_default=f"a new folder, such as {_USUAL_FOLDER.as_posix()}",
        ),
    ] = None,
    games: Annotated[
        int | None,
        options.whole(
            "Half from each seat. Of recorded games, the first so many.",
            show_default=f"{USUAL_GAMES}, or fewer if slow",
        ),
    ] = None,
    play_outs: Annotated[
        int | None,
        options.whole(
            "About how many in all.", show_default=f"{USUAL_PLAY_OUTS}, or fewer if slow"
        ),
    ] = None,
    minutes: Annotated[
        float,
        typer.Option(metavar="X", help="The time to which --games and --play-outs are cut down."),
    ] = USUAL_MINUTES,
    judge: Annotated[
        str | None,
        typer.Option(
            metavar="AGENT",
            help="Who proposes other shots.",
            show_default="the game's strongest search",
        ),
    ] = None,
    player: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="In recorded games, whose throws to add up: a name, coral or mint.",
            show_default="both teams'",
        ),
    ] = None,
    hand: options.RecordedHandOption = None,
    opponent_hand: Annotated[
        str, typer.Option(metavar="HAND", help="For opponents other than the three levels.")
    ] = "hard",
    seed: options.SeedOption = 0,
    settings: options.SettingsOption = None,
    game: options.GameOption = None,
    rules: options.RulesOption = None,
    workers: options.WorkersOption = 1,
    ray: options.RayOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Find out why an agent loses: what each decision cost, and its worst positions as pictures."""
    check_free(out or _unused_folder())
    with options.only_results_on_stdout():
        found = review(
            agent,
            against,
            opening,
            games=games,
            seed=seed,
            hand=hand,
            rules=options.parse_rules(rules, game) if rules or game else None,
            settings=apply_assignments(settings, fold=True),
            opponent_hand=opponent_hand,
            judge=judge,
            play_outs=play_outs,
            minutes=minutes,
            player=player,
            workers=workers,
            ray=ray,
            progress=True,
        )
    if as_json:
        options.print_json(found.to_dict())
    else:
        print(found)
    folder = out or _unused_folder()
    found.save(folder)
    count = "1 position" if len(found.positions) == 1 else f"{len(found.positions):,} positions"
    options.say(f"Wrote {folder / REPORT}, with {RESULTS} and {count} in {POSITIONS}")
