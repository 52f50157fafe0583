"""Do learned players find guards by themselves? Their throws, over hands and over training."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from curling_env.agents.names.players import Player
from curling_env.agents.search.player import SearchPlayer
from curling_env.evaluation.advised import AdvisedFixture, classify
from curling_env.evaluation.match import Match
from curling_env.experiments.blocks import Block, DataTable, Plot, Section
from curling_env.experiments.method.drawing import distinct, stacked_bars
from curling_env.experiments.method.throws import KIND_COLOURS, MAPPED, draw_maps, shares_of_kinds
from curling_env.experiments.runner import TaskRunner
from curling_env.experiments.words import hand_in_words, hand_name, hand_title
from curling_env.game.rules import Rules
from curling_env.game.shots import Hand
from curling_env.reporting import plots
from curling_env.studies.guards.design import COMPUTER, SEARCH, StudyCell, StudyDesign
from curling_env.studies.guards.recipe import GuardStudy
from curling_env.support.errors import MissingExtraError, require_extra
from curling_env.support.files import user_path
from curling_env.training.config import parse_config
from curling_env.training.folder import RunFolder

_OWN_RUN = "Self-play from nothing"


def _watched(name: str, hand: Hand, games: int, seed: int) -> AdvisedFixture:
    """A search against itself, and any other agent against Hard, which gives it stones to hit."""
    opponent = name if isinstance(Player.of(name).make(), SearchPlayer) else "hard"
    return AdvisedFixture.of((name, opponent), hand, Rules(), games, seed, describe=classify)


def _own_throws(fixture: AdvisedFixture, match: Match) -> np.ndarray:
    return match.throws if fixture.is_even else match.throws[match.throws["team"] == 0]


def _over_hands(design: StudyDesign) -> dict[tuple[str, str, str], np.ndarray]:
    """The throws of each player, opponent and hand."""
    recipe = design.recipe
    throws = {}
    points, match = design.real_play("points"), design.real_play("match")
    for hand in recipe.hands:
        both = match[StudyCell(COMPUTER, hand)].throws
        throws["The computer", "Hard", hand_name(hand)] = both[both["team"] == 0]
    for name, games in ((recipe.players.points, points), (recipe.players.match, match)):
        for hand in recipe.hands:
            throws[name, "itself", hand_name(hand)] = games[StudyCell(SEARCH, hand)].throws
    others = {
        (name, hand): _watched(name, hand, recipe.real_games, recipe.seed)
        for name in recipe.players.others
        for hand in recipe.hands
    }
    for (name, hand), played in design.runner.matches("Other learned players", others).items():
        fixture = others[name, hand]
        opponent = "itself" if fixture.opponent.name == fixture.player.name else "Hard"
        throws[name, opponent, hand_name(hand)] = _own_throws(fixture, played)
    return throws


def _train(recipe: GuardStudy, runner: TaskRunner) -> Path:
    """Train or resume the study's own self-play run, and return its folder."""
    from curling_env.training.run import train

    training = recipe.training
    config = parse_config(
        {
            "algo": "self_play",
            "steps": training.games,
            "seed": recipe.seed,
            "hand": training.hand,
            # The evaluations only mark the checkpoints.
            "evaluation": {
                "times": training.checkpoints,
                "games": 2,
                "against": "normal",
                "opening": "empty",
                "agent": {"budget": 100},
            },
            "self_play": {
                "objective": "points",
                "opening": "empty",
                "other_hands": {},
                "budget": 200,
                "games_per_task": 48,
                "tasks_per_slice": 4,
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
    """A row for each checkpoint of each run, with the shares of its kinds of throw."""
    training = recipe.training
    fixtures = {}
    for name, path in runs.items():
        for point in RunFolder(path).progress().points:
            agent = str(RunFolder(path).agent_at(point.steps))
            if isinstance(Player.of(agent).make(), SearchPlayer):
                agent += f"@budget={recipe.players.budget}"
            fixture = _watched(agent, training.hand, training.ends, recipe.seed)
            fixtures[name, point.steps] = replace(fixture, one_end=True)
    return [
        {"Run": name, "Steps": steps}
        | shares_of_kinds(_own_throws(fixtures[name, steps], ends), len(fixtures))
        for (name, steps), ends in runner.matches("Checkpoints", fixtures).items()
    ]


def _draw_training(figure: Figure, rows: list[dict[str, Any]]) -> None:
    runs = distinct(rows, "Run")
    for axes, name in zip(figure.subplots(1, len(runs), squeeze=False)[0], runs, strict=True):
        own = [row for row in rows if row["Run"] == name]
        steps = [row["Steps"] for row in own]
        for kind, colour in KIND_COLOURS.items():
            plots.band(axes, steps, [row[kind] for row in own], color=colour, label=kind)
        axes.set(title=name, xlabel="Steps (games, in self-play)", ylabel="Share of throws")
        axes.yaxis.set_major_formatter("{x:.0%}")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right upper")


def _training_blocks(recipe: GuardStudy, runner: TaskRunner) -> list[Block]:
    training = recipe.training
    blocks: list[Block] = []
    runs = {name: user_path(name) for name in training.runs}
    try:
        if training.games:
            require_extra("train", "Watching a new player learn")
            runs = {_OWN_RUN: _train(recipe, runner), **runs}
    except MissingExtraError as error:
        blocks.append(f"The study's own training run is left out. {error}")
    rows = _over_training(recipe, runner, runs)
    if not rows:
        return blocks
    if own := [row for row in rows if row["Run"] == _OWN_RUN]:
        blocks.append(
            f"One new search player was trained by self-play for points, with a "
            f"{hand_in_words(training.hand)} and no reward for guards. Guards were "
            f"{own[0]['Guard']} of its throws before training, and {own[-1]['Guard']} after "
            f"{own[-1]['Steps']:,} games. It is one run, and the intervals do not cover "
            "what another seed would learn."
        )
    caption = f"The throws of each checkpoint, in {training.ends} first ends"
    return [
        *blocks,
        Plot("learned-training", f"{caption}.", lambda f: _draw_training(f, rows), (8.0, 3.2)),
        DataTable("learned-training", caption, rows, folded=True),
    ]


def run(recipe: GuardStudy, runner: TaskRunner) -> Section:
    """Classify and map the throws of the shipped players, and of one as it learns."""
    throws = _over_hands(StudyDesign(recipe, runner))
    rows: list[dict[str, Any]] = [
        {"Player": name, "Opponent": opponent, "Hand": hand, "Throws": len(own)}
        | shares_of_kinds(own, len(throws))
        for (name, opponent, hand), own in throws.items()
    ]
    bars = [{**row, "Player": f"{row['Player']}, against {row['Opponent']}"} for row in rows]
    maps = {
        f"{name}, against {rival}\n{hand_title(h)}": own for (name, rival, h), own in throws.items()
    }
    players = len(rows) // len(recipe.hands)

    def draw_mix(figure: Figure) -> None:
        stacked_bars(figure, bars, "Player", KIND_COLOURS, "Share of throws (%)")

    blocks: list[Block] = [
        Plot("learned-throws", "What each player throws.", draw_mix, (8.0, 0.9 + 1.05 * players)),
        Plot(
            "learned-maps",
            f"Where thrown stones came to rest, for each player's first {MAPPED:,} throws.",
            lambda figure: draw_maps(figure, maps, len(recipe.hands)),
            (max(6.5, 1.9 * players), 0.4 + 2.6 * len(recipe.hands)),
        ),
        "Guards are among the shots that a learned player tries, but none of ours is rewarded for "
        "one. A search plays itself from the empty opening, and any other player meets Hard. What "
        "an agent throws depends on its opponent: “curling guards AGENT” watches any agent against "
        "any opponent, from any opening.",
        DataTable("learned-throws", "The kinds of throw, by player and hand", rows, folded=True),
        *_training_blocks(recipe, runner),
    ]
    return Section("Do learned players find guards?", blocks)
