"""Answering a user's own question, by the guard study's method."""

from dataclasses import replace

from matplotlib.figure import Figure

from curling_env.agents.loading.players import Player
from curling_env.experiments.blocks import Block, DataTable, Plot, Section
from curling_env.experiments.guards.recipe import Thresholds
from curling_env.experiments.method.drawing import dot_plot, draw_shot
from curling_env.experiments.method.fixtures import AdvisedFixture, classify
from curling_env.experiments.method.positions import set_out
from curling_env.experiments.method.trials import Measure, Trial, TrialResult, run_trials
from curling_env.experiments.method.verdicts import RULE, hand_name, judge, weigh
from curling_env.experiments.question import OwnQuestion
from curling_env.experiments.runner import TaskRunner
from curling_env.game.shots import Hand


def _trial(recipe: OwnQuestion, runner: TaskRunner, hand: Hand) -> Trial:
    names = recipe.player, recipe.opponent
    fixture = AdvisedFixture.of(names, hand, recipe.rules, 1, recipe.seed)
    if recipe.real_play is None:
        positions = set_out([recipe.start], recipe.games)
    else:
        real = replace(fixture, games=recipe.games, describe=classify)
        match = runner.matches("Real play", {hand: real})[hand]
        positions = recipe.real_play.pick(real, match, recipe.games)
    fixture = replace(fixture, purpose="own question", one_end=recipe.measure == "points")
    return Trial(
        fixture, positions, recipe.arms, Player.of(recipe.searcher, hand), recipe.play_outs
    )


def _draw_shots(figure: Figure, answer: TrialResult) -> None:
    names = list(answer.trial.arms)
    for axes, name in zip(figure.subplots(1, len(names)), names, strict=True):
        angle, weight = shot = answer.shots_of(name)[0]
        draw_shot(axes, answer.batch.state(0), shot, f"{name}\n{angle:z.3f} rad, {weight:.0%}")


def run(recipe: OwnQuestion, runner: TaskRunner) -> Section:
    """Compare the first arm with each of the others, for each hand."""
    match, (first, *others) = recipe.measure == "match", recipe.arms
    measure: Measure = "score" if match else "points"
    unit = "match score" if match else "points"
    margin = recipe.matters or (Thresholds().match_score if match else Thresholds().points)
    trials = [_trial(recipe, runner, hand) for hand in recipe.hands]
    answers = dict(zip(recipe.hands, run_trials(runner, "The question", trials), strict=True))
    play = f"{recipe.player} against {recipe.opponent}"
    count = len(answers) * (2 * len(others) + 1)
    rows = {
        (hand, arm): {
            "Hand": hand_name(hand),
            "Arm": arm,
            "Positions": len(answer.rows),
            unit.capitalize(): answer.mean(arm, count, measure),
            "First arm's gain": None if arm == first else answer.gain(first, arm, count, measure),
        }
        for hand, answer in answers.items()
        for arm in recipe.arms
    }
    dots = [{**row, "Play": play} for row in rows.values() if row["Arm"] != first]
    found = [
        judge(
            f"“{first}” beats “{arm}”",
            play,
            {
                (hand, ""): weigh(answer.gain(first, arm, count, measure), margin)
                for hand, answer in answers.items()
            },
        )
        for arm in others
    ]
    blocks: list[Block] = [
        f"Each arm's best shot is found by {recipe.searcher}, and played out "
        f"{recipe.play_outs} times in each position with the same draws as the other arms'. The "
        "thrower is shown as Coral, and a position counts only if every arm has a shot in it. The "
        "intervals resample source games, and hold together with a chance of 95%. The smallest "
        f"difference that matters is {margin:g} in {unit}. {RULE}"
    ]
    if shown := next((answer for answer in answers.values() if len(answer.rows)), None):
        blocks += [
            Plot(
                "gains",
                f"The gain of “{first}” over each other arm. What is too small to matter is grey.",
                lambda f: dot_plot(f, dots, "Arm", "First arm's gain", f"Gain ({unit})", margin),
                (7.0, 1.5 + 0.7 * len(others)),
            ),
            Plot(
                "shots",
                "Each arm's shot in the first position, for the "
                f"{hand_name(shown.trial.fixture.hand)} hand.",
                lambda figure: _draw_shots(figure, shown),
                (2.1 * len(recipe.arms), 3.2),
            ),
        ]
    else:
        hint = "no position had a shot for every arm; widen the conditions, or add games"
        found = [replace(verdict, conditions=hint) for verdict in found]
    blocks.append(DataTable("arms", f"Each arm's {unit}", list(rows.values())))
    return Section(recipe.title, blocks, found)
