"""`curling tournament`: a round robin with ratings."""

from pathlib import Path
from typing import Annotated

import typer

from curling_env.cli import options
from curling_env.evaluation.benchmark import RECORD_GAMES
from curling_env.evaluation.outputs import check_file, check_page, check_replaceable, headings_of
from curling_env.evaluation.tournament.refereeing import TIME_LIMIT
from curling_env.evaluation.tournament.round_robin import DEFAULT_GAMES, run_tournament
from curling_env.support.files import write_text

app = typer.Typer(add_completion=False)


def _holds_standings(file: Path) -> bool:
    """Whether a file has the headings that --csv writes, with none added after them."""
    headings = headings_of(file)
    return headings[:3] == ["rank", "entry", "rating"] and headings[-1].startswith("vs ")


@app.command()
def tournament(
    agents: Annotated[
        list[str],
        typer.Argument(
            metavar="AGENT...",
            help="Agents' names, or folders of entries. A name may carry settings, as in "
            "champion@budget=2000.",
        ),
    ],
    games: Annotated[int, options.whole("For each pair, half from each seat.")] = DEFAULT_GAMES,
    opening: Annotated[str, typer.Option(metavar="NAME", help="empty, random or mixed.")] = "mixed",
    hand: options.HandOption = "hard",
    seed: options.SeedOption = 0,
    game: options.GameOption = None,
    rules: options.RulesOption = None,
    time_limit: Annotated[
        float, typer.Option(metavar="SECONDS", help="For one shot by an entry from a file.")
    ] = TIME_LIMIT,
    csv: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the standings for a spreadsheet.")
    ] = None,
    html: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write a page to publish, without error messages."),
    ] = None,
    title: Annotated[
        str | None,
        typer.Option(help="The page's heading.", show_default="Table Curling tournament"),
    ] = None,
    record: options.RecordOption = None,
    record_games: Annotated[
        int, options.whole("How many of each pair's games --record saves.")
    ] = RECORD_GAMES,
    workers: options.WorkersOption = 1,
    ray: options.RayOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Play a round robin and rate the entries. Normal always takes part, fixed at 1500.

    An entry that raises, hangs, exits or returns a bad shot forfeits that game, and is named.
    One that cannot play at all is unrated.

    A .py, .zip or .agent entry runs its author's code with your rights: enter only files you trust.
    """
    if csv is not None:
        check_file(csv, ".csv")
        check_replaceable(csv, "a tournament's standings", _holds_standings)
    if html is not None:
        check_page(html)
    standings = run_tournament(
        agents,
        games=games,
        opening=opening,
        hand=hand,
        seed=seed,
        rules=options.parse_rules(rules, game),
        time_limit=time_limit,
        record=record,
        record_games=record_games,
        outputs=[path for path in (csv, html, record) if path],
        workers=workers,
        ray=ray,
        progress=True,
    )
    if as_json:
        options.print_json(standings.to_dict(times=True))
    else:
        print(standings.text())
    if record is not None:
        options.say(f"Wrote the game records in {record}")
    if html is not None:
        usual = f"{standings.rules.game.title()} Curling tournament"
        write_text(html, standings.html(usual if title is None else title))
        options.say(f"Wrote {html}")
    if csv is not None:
        standings.sheet().write_csv(csv)
        options.say(f"Wrote {csv}")
