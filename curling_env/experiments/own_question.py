"""Answering a user's own question, by the guard study's method."""

from dataclasses import replace
from typing import Any

from matplotlib.figure import Figure

from curling_env.agents.names.players import Player
from curling_env.evaluation.advised import AdvisedFixture, classify
from curling_env.experiments.blocks import Block, DataTable, Plot, Remark, Section
from curling_env.experiments.method.control import GAIN, Compared, Control
from curling_env.experiments.method.drawing import dot_plot, draw_shot
from curling_env.experiments.method.no_shot import why_no_shot
from curling_env.experiments.method.positions import set_out
from curling_env.experiments.method.settings import Thresholds
from curling_env.experiments.method.trials import Measure, Trial, TrialResult, run_trials
from curling_env.experiments.method.verdicts import RULE, hand_in_words, hand_name, judge, weighed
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
    search = Player.of(recipe.searcher, hand)
    return Trial(fixture, positions, recipe.arms, search, recipe.play_outs, recipe.choosing)


def _draw_shots(figure: Figure, answer: TrialResult) -> None:
    names = list(answer.trial.every_arm)
    for axes, name in zip(figure.subplots(1, len(names)), names, strict=True):
        angle, weight = shot = answer.shots_of(name)[0]
        draw_shot(axes, answer.batch.state(0), shot, f"{name}\n{angle:z.3f} rad, {weight:.0%}")


def _left_out(answer: TrialResult) -> list[str]:
    """Why positions are missing, for each arm that had no shot in some."""
    trial = answer.trial
    games, hand = trial.keyed("search"), hand_in_words(trial.fixture.hand)
    if not len(games):
        return [f"With a {hand}, no position fits real_play; widen the conditions, or add games."]
    return [
        f"With a {hand}, “{name}” had no shot in {len(rows):,} of {len(games):,} positions, which "
        f"are left out for every arm. {why_no_shot(trial.arms[name], games.take(rows))}"
        for name, rows in answer.without.items()
    ]


def _sampled(recipe: OwnQuestion) -> str:
    if recipe.real_play:
        return (
            f"For each hand, up to {recipe.games:,} positions were drawn from {recipe.games:,} "
            f"games between the players, and each arm was played out {recipe.play_outs} times in "
            "each. The intervals resample those games, so they cover the choice of positions too."
        )
    return (
        f"There is one position. Each arm was played out {recipe.games * recipe.play_outs:,} times "
        "from it for each hand, so what is sampled is the luck of play: the hands' errors and the "
        "players' random choices. The intervals are for the shots that were chosen, and another "
        "seed may choose better ones. They say nothing about other positions."
    )


def _method(recipe: OwnQuestion, margin: float, unit: str) -> str:
    chosen = (
        f"Each arm's shot is the best that {recipe.searcher} finds for an opponent like itself."
        if recipe.choosing.candidates == 1
        else f"{recipe.searcher} offers candidates for each arm that is a kind of shot, and "
        f"play-outs by {recipe.player} and {recipe.opponent} choose among them."
    )
    return (
        f"Method: {chosen} The shots are then scored on fresh draws, the same for every arm. The "
        "thrower is shown as Coral. A table's intervals hold together with a chance of 95%. The "
        f"smallest difference that matters is {margin:g} in {unit}. {RULE}"
    )


def run(recipe: OwnQuestion, runner: TaskRunner) -> Section:
    """Compare the first arm with each of the others and with a free choice, for each hand."""
    match, (first, *others) = recipe.measure == "match", recipe.arms
    measure: Measure = "score" if match else "points"
    unit = "match score" if match else "points"
    margin = recipe.matters or (Thresholds().match_score if match else Thresholds().points)
    trials = [_trial(recipe, runner, hand) for hand in recipe.hands]
    answers = dict(zip(recipe.hands, run_trials(runner, "The question", trials), strict=True))
    play = f"{recipe.player} against {recipe.opponent}"
    count = len(answers) * (2 * len(others) + 1)
    compared = [Compared({"Hand": hand_name(h)}, answer, measure) for h, answer in answers.items()]
    control = Control.of("control", compared)
    behind = {(columns["Hand"], arm): gain for columns, arm, gain in control.checks}
    rows: list[dict[str, Any]] = [
        {
            "Hand": hand_name(hand),
            "Arm": arm,
            "Positions": len(answer.rows) if recipe.real_play else min(len(answer.rows), 1),
            "Play-outs": answer.results(arm).size,
            unit.capitalize(): answer.mean(arm, count, measure),
            "First arm's gain": None if arm == first else answer.gain(first, arm, count, measure),
            GAIN: behind.get((hand_name(hand), arm)),
        }
        for hand, answer in answers.items()
        for arm in recipe.arms
    ]
    dots = [{**r, "Play": play, "Arm": f"over {r['Arm']}"} for r in rows if r["Arm"] != first]
    title = f"The gain of “{first}” ({unit})"
    found = [
        judge(
            f"The claim that “{first}” beats “{arm}”",
            play,
            {
                (hand, f"Gain in {unit}"): weighed(answer.gain(first, arm, count, measure), margin)
                for hand, answer in answers.items()
            },
        )
        for arm in others
    ]
    blocks: list[Block] = []
    if shown := next((answer for answer in answers.values() if len(answer.rows)), None):
        blocks += [
            Plot(
                "gains",
                f"The gain of “{first}” over each other arm. What is too small to matter is grey.",
                lambda f: dot_plot(f, dots, "Arm", "First arm's gain", title, margin),
                (7.5, 1.5 + 0.7 * len(others)),
            ),
            Plot(
                "shots",
                f"Each arm's shot{' in the first position' * bool(recipe.real_play)}, for a "
                f"{hand_in_words(shown.trial.fixture.hand)}.",
                lambda figure: _draw_shots(figure, shown),
                (2.1 * len(shown.trial.every_arm), 3.5),
            ),
        ]
    else:
        fitted = any(len(trial.keyed("search")) for trial in trials)
        why = "had a shot for every arm" if fitted else "fits real_play"
        hint = f"no position {why}; widen the conditions, or add games"
        found = [replace(verdict, conditions=hint) for verdict in found]
    blocks += [
        DataTable("arms", f"Each arm's {unit}", rows),
        Remark(_sampled(recipe)),
        *(Remark(words) for answer in answers.values() for words in _left_out(answer)),
        *control.blocks,
        _method(recipe, margin, unit),
    ]
    advice = " Raise choosing.play_outs or choosing.candidates."
    return Section(recipe.title, blocks, found, flags=[flag + advice for flag in control.flags])
