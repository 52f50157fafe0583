"""Answering a user's own question, by the guard study's method."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from curling_env.agents.names.players import Player
from curling_env.evaluation.advised import AdvisedFixture, classify
from curling_env.experiments.blocks import Block, DataTable, Plot, Remark, Section, Verdict
from curling_env.experiments.method.control import GAIN, Compared, Control
from curling_env.experiments.method.drawing import dot_plot
from curling_env.experiments.method.no_shot import why_no_shot
from curling_env.experiments.method.positions import set_out
from curling_env.experiments.method.settings import Thresholds
from curling_env.experiments.method.shown_shots import chosen_shots, diagram, panels_of
from curling_env.experiments.method.trials import Measure, Trial, TrialResult, run_trials
from curling_env.experiments.method.verdicts import RULE, verdict_on, weighed
from curling_env.experiments.question import OwnQuestion
from curling_env.experiments.runner import TaskRunner
from curling_env.experiments.words import hand_in_words, hand_name
from curling_env.game.shots import Hand

_FIRST_GAIN = "First arm's gain"


class _Scale(NamedTuple):
    """What a question measures, its unit in words, and the smallest difference that matters."""

    measure: Measure
    unit: str
    margin: float


def _scale(recipe: OwnQuestion) -> _Scale:
    if recipe.measure == "match":
        return _Scale("score", "match score", recipe.matters or Thresholds().match_score)
    return _Scale("points", "points", recipe.matters or Thresholds().points)


def _play(recipe: OwnQuestion) -> str:
    return f"{recipe.player} against {recipe.opponent}"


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


def _left_out(answer: TrialResult) -> list[str]:
    """Why positions are missing, for each arm that had no shot in some."""
    trial = answer.trial
    games = trial.keyed("search")
    hand = hand_in_words(trial.fixture.hand)
    if not len(games):
        return [f"With a {hand}, no position fits real_play; widen the conditions, or add games."]
    return [
        f"With a {hand}, “{name}” had no shot in {len(rows):,} of {len(games):,} positions, which "
        f"are left out for every arm. {why_no_shot(trial.arms[name], games.take(rows))}"
        for name, rows in answer.without.items()
    ]


def _sampled(recipe: OwnQuestion) -> str:
    """A paragraph on what the intervals cover."""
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


def _method(recipe: OwnQuestion, scale: _Scale) -> str:
    return (
        f"Method: {recipe.searcher} offers candidates for each arm that is a kind of shot, and "
        f"play-outs by {recipe.player} and {recipe.opponent} choose among them. The shots are then "
        "scored on fresh draws, the same for every arm. The thrower is shown as Coral. A table's "
        "intervals hold together with a chance of 95%. The smallest difference that matters is "
        f"{scale.margin:g} in {scale.unit}. {RULE}"
    )


def _rows(
    recipe: OwnQuestion, answers: Mapping[Hand, TrialResult], scale: _Scale, control: Control
) -> list[dict[str, Any]]:
    """A row for each hand and arm."""
    first = next(iter(recipe.arms))
    count = len(answers) * (2 * len(recipe.arms) - 1)
    over_free = {(columns["Hand"], arm): gain for columns, arm, gain in control.checks}
    return [
        {
            "Hand": hand_name(hand),
            "Arm": arm,
            "Positions": len(answer.rows) if recipe.real_play else min(len(answer.rows), 1),
            "Play-outs": answer.results(arm).size,
            scale.unit.capitalize(): answer.mean(arm, count, scale.measure),
            _FIRST_GAIN: None if arm == first else answer.gain(first, arm, count, scale.measure),
            GAIN: over_free.get((hand_name(hand), arm)),
        }
        for hand, answer in answers.items()
        for arm in recipe.arms
    ]


def _verdicts(recipe: OwnQuestion, rows: list[dict[str, Any]], scale: _Scale) -> list[Verdict]:
    """Whether the first arm beats each of the others."""
    first, *others = recipe.arms
    verdicts = []
    for arm in others:
        gains = [row[_FIRST_GAIN] for row in rows if row["Arm"] == arm]
        findings = {
            (hand, f"Gain in {scale.unit}"): weighed(gain, scale.margin)
            for hand, gain in zip(recipe.hands, gains, strict=True)
        }
        claim = f"The claim that “{first}” beats “{arm}”"
        verdicts.append(verdict_on(claim, _play(recipe), findings))
    return verdicts


def _gains_plot(recipe: OwnQuestion, rows: list[dict[str, Any]], scale: _Scale) -> Plot:
    first, *others = recipe.arms
    dots = [
        {**row, "Play": _play(recipe), "Arm": f"over {row['Arm']}"}
        for row in rows
        if row["Arm"] != first
    ]
    title = f"The gain of “{first}” ({scale.unit})"
    return Plot(
        "gains",
        f"The gain of “{first}” over each other arm. What is too small to matter is grey.",
        lambda figure: dot_plot(figure, dots, "Arm", _FIRST_GAIN, title, scale.margin),
        (7.5, 1.5 + 0.7 * len(others)),
    )


def _diagram(recipe: OwnQuestion, shown: TrialResult) -> Plot | None:
    """Every arm's shot in the first position."""
    where = " in the first position" if recipe.real_play else ""
    return diagram(
        "shots",
        f"Each arm's shot{where}. Faint stones show where they lay.",
        panels_of(shown, {name: name for name in shown.trial.every_arm}, numbers=True),
        f"Chosen for a {hand_in_words(shown.trial.fixture.hand)}",
    )


def run(recipe: OwnQuestion, runner: TaskRunner) -> Section:
    """Compare the first arm with each of the others and with a free choice, for each hand."""
    scale = _scale(recipe)
    trials = [_trial(recipe, runner, hand) for hand in recipe.hands]
    answers = dict(zip(recipe.hands, run_trials(runner, "The question", trials), strict=True))
    compared = [
        Compared({"Hand": hand_name(hand)}, answer, scale.measure)
        for hand, answer in answers.items()
    ]
    control = Control.of("control", compared)
    rows = _rows(recipe, answers, scale, control)
    verdicts = _verdicts(recipe, rows, scale)
    blocks: list[Block] = []
    picture = None
    if played := [answer for answer in answers.values() if len(answer.rows)]:
        picture = _diagram(recipe, played[0])
        blocks.append(_gains_plot(recipe, rows, scale))
    else:
        fitted = any(len(trial.positions.batch) for trial in trials)
        why = "had a shot for every arm" if fitted else "fits real_play"
        hint = f"no position {why}; widen the conditions, or add games"
        verdicts = [replace(verdict, conditions=hint) for verdict in verdicts]
    blocks += [
        DataTable("arms", f"Each arm's {scale.unit}", rows),
        Remark(_sampled(recipe)),
        *(Remark(words) for answer in answers.values() for words in _left_out(answer)),
        chosen_shots("shots", [(one.columns, one.result) for one in compared]),
        *control.blocks,
        _method(recipe, scale),
    ]
    flags = [f"{flag} Raise choosing.play_outs or choosing.candidates." for flag in control.flags]
    return Section(recipe.title, blocks, verdicts, flags=flags, diagram=picture)
