"""`curling evaluate`: measure an agent by the benchmark protocol, or on the ladder."""

from pathlib import Path
from typing import Annotated, Any

import typer

from curling_env.cli import options
from curling_env.evaluation import benchmark
from curling_env.evaluation.figures import plot_evaluation
from curling_env.evaluation.ladder.climb import evaluate_ladder
from curling_env.evaluation.ladder.protocol import HAND, LADDER
from curling_env.evaluation.outputs import check_file
from curling_env.evaluation.results import Evaluation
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
        "or as many of those as matter.",
    ),
]


def _refuse_on_ladder(**given: object) -> None:
    """Refuse any of these options that was given, by its parameter's name."""
    flags = [f"--{name.replace('_', '-')}" for name, value in given.items() if value]
    if flags:
        raise InputError(
            f"{flags[0]} cannot go with --ladder, whose opponents, openings, hands and rules are "
            "fixed so that its ratings can be compared; leave one of the two out."
        )


@app.command()
def evaluate(
    agent: Annotated[
        str,
        typer.Argument(
            help="random, easy, normal, hard, a shipped player, a run folder, .npz weights, an "
            ".onnx network, a saved .agent, a Stable-Baselines3 .zip, or FILE.py:Name. The last "
            "three run their author's code."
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
    """Measure an agent against Easy, Normal and Hard from both openings, or on the ladder."""
    if plot is not None:
        check_plot(plot)
        check_file(plot)
    shared: dict[str, Any] = {
        "seed": seed,
        "settings": apply_assignments(settings, fold=True),
        "record": record,
        "record_games": record_games,
        "workers": workers,
        "ray": ray,
    }
    if games is not None:
        shared["games"] = games
    results: Evaluation
    with options.only_results_on_stdout():
        if ladder:
            _refuse_on_ladder(
                against=against,
                opening=opening,
                hand=Hand.parse(hand) != Hand.parse(HAND),
                opponent_hand=Hand.parse(opponent_hand) != Hand.parse(HAND),
                game=options.parse_rules(None, game).game != LADDER.rules.game,
                rules=rules,
                randomize=randomize,
                hidden=hidden,
                positions=positions,
            )
            results = evaluate_ladder(agent, progress=True, **shared)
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
        options.print_json(results.to_dict())
    else:
        print(results)
    if record is not None:
        count = sum(min(cell.games, record_games) for cell in results)
        options.say(f"Wrote {count:,} game records in {record}")
    if plot is not None:
        plot_evaluation(results, plot)
        options.say(f"Wrote {plot}")
