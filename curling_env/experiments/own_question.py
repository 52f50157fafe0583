"""Answering a user's own question, by the guard study's method."""

from dataclasses import replace
from typing import TYPE_CHECKING

from curling_env.agents.loading.players import Player
from curling_env.experiments.blocks import Block, DataTable, Plot, Section
from curling_env.experiments.guards.recipe import Thresholds
from curling_env.experiments.method.drawing import dot_plot, draw_shot
from curling_env.experiments.method.plays import Play, Series, play_series
from curling_env.experiments.method.positions import Positions, set_out
from curling_env.experiments.method.trials import Measure, Trial, TrialResult, run_trials
from curling_env.experiments.method.verdicts import RULE, hand_name, judge, weigh
from curling_env.experiments.question import OwnQuestion
from curling_env.experiments.runner import TaskRunner

if TYPE_CHECKING:
    from matplotlib.figure import Figure

RECIPE = OwnQuestion


def _positions(question: OwnQuestion, runner: TaskRunner, plays: list[Play]) -> list[Positions]:
    if question.real_play is None:
        return [set_out([question.start], question.games)] * len(plays)
    played = play_series(
        runner, "Real play", [Series(p, question.games, question.seed) for p in plays]
    )
    pairs = zip(plays, played, strict=True)
    return [question.real_play.pick(play, games, question.games) for play, games in pairs]


def _draw_shots(figure: "Figure", answer: TrialResult) -> None:
    names = list(answer.trial.arms)
    for axes, name in zip(figure.subplots(1, len(names)), names, strict=True):
        angle, weight = shot = answer.shots_of(name)[0]
        draw_shot(axes, answer.batch.state(0), shot, f"{name}\n{angle:z.3f} rad, {weight:.0%}")


def run(question: OwnQuestion, runner: TaskRunner) -> Section:
    """Compare the first arm with each of the others, for each hand."""
    match, (first, *others) = question.measure == "match", question.arms
    measure: Measure = "score" if match else "points"
    unit = "match score" if match else "points"
    margin = question.matters or (Thresholds().match_score if match else Thresholds().points)
    plays = [Play.of(question.player, question.opponent, h, question.rules) for h in question.hands]
    trials = [
        Trial(
            "own question",
            question.seed,
            positions,
            question.arms,
            Player.of(question.searcher, play.hand),
            play,
            question.play_outs,
            whole_game=match,
        )
        for play, positions in zip(plays, _positions(question, runner, plays), strict=True)
    ]
    answers = dict(zip(question.hands, run_trials(runner, "The question", trials), strict=True))
    play, count = (
        f"{question.player} against {question.opponent}",
        len(answers) * (2 * len(others) + 1),
    )
    rows = {
        (hand, arm): {
            "Hand": hand_name(hand),
            "Arm": arm,
            "Positions": len(answer.rows),
            unit.capitalize(): answer.mean(arm, count, measure),
            "First arm's gain": None if arm == first else answer.gain(first, arm, count, measure),
        }
        for hand, answer in answers.items()
        for arm in question.arms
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
        f"Each arm's best shot is found by {question.searcher}, and played out "
        f"{question.play_outs} times in each position with the same draws as the other arms'. The "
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
                f"{hand_name(shown.trial.play.hand)} hand.",
                lambda figure: _draw_shots(figure, shown),
                (2.1 * len(question.arms), 3.2),
            ),
        ]
    else:
        hint = "no position had a shot for every arm; widen the conditions, or add games"
        found = [replace(verdict, conditions=hint) for verdict in found]
    blocks.append(DataTable("arms", f"Each arm's {unit}", list(rows.values())))
    return Section(question.title, blocks, found)
