"""`curling evaluate`: measure an agent by the benchmark protocol."""

from pathlib import Path
from typing import Annotated

import typer

from curling_env.cli import options
from curling_env.evaluation import benchmark
from curling_env.evaluation.figures import plot_evaluation
from curling_env.evaluation.outputs import check_file
from curling_env.reporting.plots import check_plot
from curling_env.support.assignments import apply_assignments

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


@app.command()
def evaluate(
    agent: Annotated[
        str,
        typer.Argument(
            help="random, easy, normal, hard, a shipped player, a run folder, .npz weights, a "
            "Stable-Baselines3 .zip, or FILE.py:Name. The last two run their author's code."
        ),
    ],
    against: AgainstOption = None,
    opening: OpeningsOption = None,
    hand: options.HandOption = "hard",
    games: Annotated[int, options.whole("In each cell, half from each seat.")] = benchmark.GAMES,
    seed: options.SeedOption = 0,
    settings: options.SettingsOption = None,
    rules: options.RulesOption = None,
    randomize: options.RandomizeOption = None,
    opponent_hand: Annotated[
        str, typer.Option(metavar="HAND", help="For opponents other than the three levels.")
    ] = "hard",
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the cells in a PNG, SVG or PDF.")
    ] = None,
    record: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save games here, for `curling replay`.")
    ] = None,
    record_games: Annotated[
        int, options.whole("How many of each cell's games --record saves.")
    ] = benchmark.RECORD_GAMES,
    workers: options.WorkersOption = 1,
    ray: options.RayOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Measure an agent against Easy, Normal and Hard, from the empty and the random opening."""
    if plot is not None:
        check_plot(plot)
        check_file(plot)
    with options.only_results_on_stdout():
        results = benchmark.evaluate(
            agent,
            against or benchmark.OPPONENTS,
            opening or benchmark.OPENINGS,
            hand=hand,
            games=games,
            seed=seed,
            rules=options.parse_rules(rules),
            randomize=options.parse_randomize(randomize),
            settings=apply_assignments(settings, fold=True),
            opponent_hand=opponent_hand,
            record=record,
            record_games=record_games,
            workers=workers,
            ray=ray,
            progress=True,
        )
    if as_json:
        options.print_json(results.to_dict())
    else:
        print(results)
    if record is not None:
        options.say(f"Wrote {min(games, record_games) * len(results):,} game records in {record}")
    if plot is not None:
        plot_evaluation(results, plot)
        options.say(f"Wrote {plot}")
