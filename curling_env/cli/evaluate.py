"""`curling evaluate`: measure an agent on the benchmark or on the ladder, or mark a class."""

from pathlib import Path
from typing import Annotated, Any

import typer

from curling_env.agents.spending import in_ms
from curling_env.cli import options
from curling_env.cli.marks import MarkFiles, mark
from curling_env.evaluation import benchmark
from curling_env.evaluation.figures import plot_evaluation
from curling_env.evaluation.ladder.climb import evaluate_ladder
from curling_env.evaluation.ladder.protocol import HAND, LADDER
from curling_env.evaluation.outputs import check_file
from curling_env.evaluation.results import Evaluation
from curling_env.evaluation.review.api import USUAL_MINUTES
from curling_env.evaluation.tournament.entries import holds_entries
from curling_env.evaluation.tournament.refereeing import TIME_LIMIT
from curling_env.game.shots import Hand
from curling_env.reporting.plots import check_plot
from curling_env.support.assignments import apply_assignments
from curling_env.support.errors import InputError

app = typer.Typer(add_completion=False)

AgainstOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="AGENTS",
        help="Opponents, with commas. One may carry settings, as in hard@angles=41.",
        show_default=",".join(benchmark.OPPONENTS),
    ),
]
OpeningsOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAMES",
        help="empty, random or mixed, with commas.",
        show_default=",".join(benchmark.OPENINGS),
    ),
]
GamesOption = Annotated[
    int | None,
    options.whole(
        "In each cell, half from each seat.",
        show_default=f"{benchmark.DEFAULT_GAMES}, or {LADDER.games} on the ladder",
    ),
]
LadderOption = Annotated[
    bool,
    typer.Option(
        "--ladder",
        help=f"Give one rating, from games against {', '.join(r.name for r in LADDER.rungs)}, "
        "or as many of those as matter. The ice has a ladder of its own.",
    ),
]
TimeLimitOption = Annotated[
    float | None,
    typer.Option(
        metavar="SECONDS", help="For one shot by an entry.", show_default=f"{TIME_LIMIT:g}"
    ),
]
ReviewMinutesOption = Annotated[
    float | None,
    typer.Option(metavar="N", help="For each entry's review.", show_default=f"{USUAL_MINUTES:g}"),
]

_ON_THE_LADDER = (
    "--ladder, whose opponents, openings, hands and rules are fixed so that its ratings can be "
    "compared; leave one of the two out"
)
_IN_MARKING = "marking entries; leave it out, or evaluate one agent without the options for marking"


def _refuse(occasion: str, **given: object) -> None:
    """Refuse any of these options that was given, by its parameter's name."""
    flags = [f"--{name.replace('_', '-')}" for name, value in given.items() if value]
    if flags:
        raise InputError(f"{flags[0]} cannot go with {occasion}.")


def _review_minutes(review: bool, minutes: float | None) -> float | None:
    """The time for each entry's review, or None if there are to be none."""
    if minutes is None:
        return USUAL_MINUTES if review else None
    if not review:
        raise InputError("--review-minutes is the time for each review, so give --review too.")
    return minutes


@app.command()
def evaluate(
    agent: Annotated[
        str,
        typer.Argument(
            help="random, easy, normal, hard, a shipped player, a run folder, .npz weights, an "
            ".onnx network, a saved .agent, a Stable-Baselines3 .zip, or FILE.py:Name. The last "
            "three run their author's code. Or a folder of a class's entries, to mark them all."
        ),
    ],
    ladder: LadderOption = False,
    against: AgainstOption = None,
    opening: OpeningsOption = None,
    hand: options.HandOption = "hard",
    games: GamesOption = None,
    seed: options.SeedOption = 0,
    settings: options.SettingsOption = None,
    game: options.GameOption = None,
    rules: options.RulesOption = None,
    randomize: options.RandomizeOption = None,
    hidden: options.HiddenOption = False,
    positions: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Go on from these positions, such as a review's."),
    ] = None,
    opponent_hand: Annotated[
        str, typer.Option(metavar="HAND", help="For opponents other than the three levels.")
    ] = "hard",
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the cells in a PNG, SVG or PDF.")
    ] = None,
    record: options.RecordOption = None,
    record_games: Annotated[
        int, options.whole("How many of each cell's games --record saves.")
    ] = benchmark.RECORD_GAMES,
    time_limit: TimeLimitOption = None,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the entries' marks as a page.")
    ] = None,
    csv: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the marks for a spreadsheet.")
    ] = None,
    review: Annotated[
        bool, typer.Option("--review", help="Write a page for each entry on why it loses.")
    ] = False,
    review_minutes: ReviewMinutesOption = None,
    workers: options.WorkersOption = 1,
    ray: options.RayOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Measure an agent against Easy, Normal and Hard from both openings, or on the ladder.

    A folder of entries is marked, each in its own process and against the clock. So is one file,
    with --time-limit, --html, --csv or --review.
    """
    shared: dict[str, Any] = {
        "seed": seed,
        "record": record,
        "record_games": record_games,
        "workers": workers,
        "ray": ray,
    }
    if games is not None:
        shared["games"] = games
    files = MarkFiles(html, csv, _review_minutes(review, review_minutes))
    if time_limit is not None or html or csv or review or holds_entries(agent):
        _refuse(
            _IN_MARKING,
            ladder=ladder,
            set=settings,
            randomize=randomize,
            hidden=hidden,
            positions=positions,
            plot=plot,
        )
        mark(
            agent,
            files,
            as_json,
            against=against or benchmark.OPPONENTS,
            opening=opening or benchmark.OPENINGS,
            hand=hand,
            rules=options.parse_rules(rules, game),
            opponent_hand=opponent_hand,
            time_limit=TIME_LIMIT if time_limit is None else time_limit,
            **shared,
        )
        return
    if plot is not None:
        check_plot(plot)
        check_file(plot)
    shared["settings"] = apply_assignments(settings, fold=True)
    results: Evaluation
    with options.only_results_on_stdout():
        if ladder:
            _refuse(
                _ON_THE_LADDER,
                against=against,
                opening=opening,
                hand=Hand.parse(hand) != Hand.parse(HAND),
                opponent_hand=Hand.parse(opponent_hand) != Hand.parse(HAND),
                rules=rules,
                randomize=randomize,
                hidden=hidden,
                positions=positions,
            )
            results = evaluate_ladder(agent, game=game, progress=True, **shared)
        else:
            results = benchmark.evaluate(
                agent,
                against or benchmark.OPPONENTS,
                opening or benchmark.OPENINGS,
                hand=hand,
                rules=options.parse_rules(rules, game) if rules or game else None,
                positions=positions,
                randomize=options.parse_randomize(randomize),
                hidden=hidden,
                opponent_hand=opponent_hand,
                progress=True,
                **shared,
            )
    if as_json:
        options.print_json(results.to_dict(times=True))
    else:
        print(results)
        if results.cpu_seconds:  # It differs from run to run, and the printed results do not.
            mean, most = map(in_ms, results.cpu_seconds)
            options.say(f"CPU time a decision: mean {mean} ms, most {most} ms")
    if record is not None:
        count = sum(min(cell.games, record_games) for cell in results)
        options.say(f"Wrote {count:,} game records in {record}")
    if plot is not None:
        plot_evaluation(results, plot)
        options.say(f"Wrote {plot}")
