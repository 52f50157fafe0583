"""Do learned players find guards by themselves? Their throws, over hands and over training."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from curling_env.agents.loading.players import Player
from curling_env.agents.search.player import SearchPlayer
from curling_env.experiments.blocks import Block, DataTable, Plot, Section
from curling_env.experiments.guards.design import COMPUTER, SEARCH, StudyCell, StudyDesign
from curling_env.experiments.guards.recipe import GuardStudy
from curling_env.experiments.method.drawing import distinct, stacked_bars
from curling_env.experiments.method.fixtures import AdvisedFixture, classify
from curling_env.experiments.method.outcomes import KINDS
from curling_env.experiments.method.statistics import mean_of
from curling_env.experiments.method.verdicts import hand_name
from curling_env.experiments.runner import TaskRunner
from curling_env.game.rules import Rules
from curling_env.game.shots import Hand
from curling_env.rendering.plots import draw_sheet
from curling_env.reporting import plots
from curling_env.reporting.intervals import Estimate
from curling_env.support.errors import MissingExtraError, require_extra
from curling_env.support.files import user_path
from curling_env.training.config import parse_config
from curling_env.training.folder import RunFolder

_KIND_COLOURS = (plots.BLUE, plots.GOLD, plots.CORAL, plots.PURPLE, plots.MINT, plots.GREY)
_COLOURS = {kind.capitalize(): colour for kind, colour in zip(KINDS, _KIND_COLOURS, strict=True)}
_GAMES_A_TASK, _TASKS_A_SLICE = 48, 4
_OWN_RUN = "Self-play from nothing"


def _mix(throws: np.ndarray, rows: int) -> dict[str, Estimate]:
    return {
        name: mean_of(throws["kind"] == kind, rows * len(KINDS), "share", throws["game"])
        for kind, name in enumerate(_COLOURS)
    }


def _against_itself(name: str, hand: Hand, games: int, seed: int) -> AdvisedFixture:
    return AdvisedFixture.of((name, name), hand, Rules(), games, seed, describe=classify)


def _over_hands(design: StudyDesign) -> dict[tuple[str, str], np.ndarray]:
    """Each player's throws with each hand."""
    recipe, throws = design.recipe, {}
    points, match = design.real_play("points"), design.real_play("match")
    for hand in recipe.hands:
        both = match[StudyCell(COMPUTER, hand)].throws
        throws["The computer", hand_name(hand)] = both[both["team"] == 0]
        throws[recipe.players.points, hand_name(hand)] = points[StudyCell(SEARCH, hand)].throws
        throws[recipe.players.match, hand_name(hand)] = match[StudyCell(SEARCH, hand)].throws
    others = {
        (name, hand_name(hand)): _against_itself(name, hand, recipe.real_games, recipe.seed)
        for name in recipe.players.others
        for hand in recipe.hands
    }
    played = design.runner.matches("Other learned players", others)
    return throws | {key: games.throws for key, games in played.items()}


def _train(recipe: GuardStudy, runner: TaskRunner) -> Path:
    from curling_env.training.run import train

    training = recipe.training
    config = parse_config(
        {
            "algo": "self_play",
            "steps": training.games,
            "seed": recipe.seed,
            "hand": training.hand,
            # The evaluations only mark the checkpoints.
            "evaluation": {"times": training.checkpoints, "games": 2, "against": "normal"}
            | {"opening": "empty", "agent": {"budget": 100}},
            "self_play": {
                "objective": "points",
                "opening": "empty",
                "other_hands": {},
                "budget": 200,
            }
            | {
                "games_per_task": _GAMES_A_TASK,
                "tasks_per_slice": _TASKS_A_SLICE,
                "batch_size": 256,
            },
        }
    )
    folder = runner.run_folder("self-play", config)
    started = RunFolder(folder).holds_run
    if not started or RunFolder(folder).progress().steps < training.games:
        train(config, folder, resume=started, workers=runner.workers, show=runner.progress)
    return folder


def _over_training(
    recipe: GuardStudy, runner: TaskRunner, runs: dict[str, Path]
) -> list[dict[str, Any]]:
    training, several = recipe.training, {}
    for name, path in runs.items():
        for point in RunFolder(path).progress().points:
            file = str(RunFolder(path).agent_at(point.steps))
            searches = isinstance(Player.of(file).make(), SearchPlayer)
            agent = file + f"@budget={recipe.players.budget}" * searches
            fixture = _against_itself(agent, training.hand, training.ends, recipe.seed)
            several[name, point.steps] = replace(fixture, one_end=True)
    return [
        {"Run": name, "Steps": steps, **_mix(ends.throws, len(several))}
        for (name, steps), ends in runner.matches("Checkpoints", several).items()
    ]


def _draw_maps(figure: Figure, throws: dict[tuple[str, str], np.ndarray]) -> None:
    names, hands = (list(dict.fromkeys(part)) for part in zip(*throws, strict=True))
    panels = figure.subplots(len(hands), len(names), squeeze=False)
    for (name, hand), own in throws.items():
        axes, shown = (
            panels[hands.index(hand), names.index(name)],
            own[np.argsort(own["game"])[:1200]],
        )
        draw_sheet(axes)
        colours = np.array(_KIND_COLOURS)[shown["kind"]]
        axes.scatter(shown["rest"]["x"], shown["rest"]["y"], s=3, c=colours, linewidths=0, zorder=3)
        axes.set_title(f"{name}, {hand} hand", fontsize="small")
    for kind, colour in _COLOURS.items():
        axes.scatter([], [], s=20, color=colour, label=kind)
    figure.legend(loc="outside upper center", ncols=len(KINDS), columnspacing=1, handletextpad=0)


def _draw_training(figure: Figure, rows: list[dict[str, Any]]) -> None:
    runs = distinct(rows, "Run")
    for axes, name in zip(figure.subplots(1, len(runs), squeeze=False)[0], runs, strict=True):
        own = [row for row in rows if row["Run"] == name]
        steps = [row["Steps"] for row in own]
        for kind, colour in _COLOURS.items():
            plots.band(axes, steps, [row[kind] for row in own], color=colour, label=kind)
        axes.set(title=name, xlabel="Steps (games, in self-play)", ylabel="Share of throws")
        axes.yaxis.set_major_formatter("{x:.0%}")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right upper")


def _training_blocks(recipe: GuardStudy, runner: TaskRunner) -> list[Block]:
    training, blocks = recipe.training, list[Block]()
    runs = {name: user_path(name) for name in training.runs}
    try:
        if training.games:
            require_extra("train", "Watching a new player learn")
            runs = {_OWN_RUN: _train(recipe, runner), **runs}
    except MissingExtraError as error:
        blocks.append(f"The study's own training run is left out. {error}")
    if not (rows := _over_training(recipe, runner, runs)):
        return blocks
    if own := [row for row in rows if row["Run"] == _OWN_RUN]:
        blocks.append(
            f"One new search player was trained by self-play for points, with the "
            f"{hand_name(training.hand)} hand and no reward for guards. Guards were "
            f"{own[0]['Guard']} of its throws before training, and {own[-1]['Guard']} after "
            f"{own[-1]['Steps']:,} games. It is one run, and the intervals do not cover "
            "what another seed would learn."
        )
    caption = f"The throws of each checkpoint, in {training.ends} first ends against itself"
    return [
        *blocks,
        Plot("learned-training", f"{caption}.", lambda f: _draw_training(f, rows), (8.0, 3.2)),
        DataTable("learned-training", caption, rows, folded=True),
    ]


def run(recipe: GuardStudy, runner: TaskRunner) -> Section:
    """Classify and map the throws of the shipped players, and of one as it learns."""
    throws = _over_hands(StudyDesign(recipe, runner))
    names = list(dict.fromkeys(name for name, _ in throws))
    rows: list[dict[str, Any]] = [
        {"Player": name, "Hand": hand, "Throws": len(own), **_mix(own, len(throws))}
        for (name, hand), own in sorted(throws.items(), key=lambda item: names.index(item[0][0]))
    ]

    def draw_mix(figure: Figure) -> None:
        stacked_bars(figure, rows, "Player", _COLOURS, "Share of throws (%)")

    blocks: list[Block] = [
        "Guards are among the shots that a learned player tries, but none is rewarded for one. "
        "Each plays itself from the empty opening (the computer plays Hard), and each shot is "
        "classed by what it would do if thrown exactly. A take-out shifts an opposing stone by "
        "more than its width, and a raise an own one. A freeze stops in the house just short of "
        "another stone. A throw-away is neither a guard nor in the house.",
        Plot(
            "learned-throws", "What each player throws.", draw_mix, (8.0, 0.9 + 1.05 * len(names))
        ),
        DataTable("learned-throws", "The kinds of throw, by player and hand", rows, folded=True),
        Plot(
            "learned-maps",
            "Where thrown stones came to rest, for each player's first 1,200 throws.",
            lambda figure: _draw_maps(figure, throws),
            (max(6.5, 1.8 * len(names)), 0.4 + 2.4 * len(recipe.hands)),
        ),
        *_training_blocks(recipe, runner),
    ]
    return Section("Do learned players find guards?", blocks)
