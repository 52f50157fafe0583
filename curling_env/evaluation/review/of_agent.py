"""The review of an agent, which plays on from each of its decisions as itself."""

from dataclasses import replace
from typing import Any

import numpy as np

from curling_env.agents.base import check_rules
from curling_env.agents.names.players import Player
from curling_env.evaluation.advised import AdvisedFixture, stream
from curling_env.evaluation.match import Fixture, Match, play_chunk, play_fixtures
from curling_env.evaluation.results import settings_phrases
from curling_env.evaluation.review import measuring
from curling_env.evaluation.review.costs import Costs, cost_rows
from curling_env.evaluation.review.effort import (
    CONFIRMING,
    Effort,
    effort_in,
    games_in,
    seconds_each,
)
from curling_env.evaluation.review.plies import Decisions, keeping_throws
from curling_env.evaluation.review.proposals import propose
from curling_env.evaluation.review.results import WORTH_PRACTISING, Review
from curling_env.evaluation.review.trials import Trials
from curling_env.parallel.workers import Workers
from curling_env.support.progress import progress_bar

_UNSEEN_PLAY_OUTS = 3
_PROPOSALS_TIMED = 6
_PLAY_OUT_OF_A_GAME = 0.5
"""On average it starts halfway, but for players with a memory it goes through the whole game."""


def _advised(fixture: Fixture) -> AdvisedFixture:
    return AdvisedFixture(**vars(fixture), hand=fixture.player.hand)


def _affordable(
    fixture: Fixture, judge: Player, decisions: Decisions, seconds: float, a_game: float
) -> Effort:
    def ask(count: int) -> None:
        propose(judge, decisions.take(range(count)), Workers())

    a_proposal = seconds_each(ask, min(_PROPOSALS_TIMED, len(decisions)), seconds)
    a_play_out = a_game if _advised(fixture).has_memory else a_game * _PLAY_OUT_OF_A_GAME
    return effort_in(seconds, len(decisions), a_play_out, a_proposal)


def _sample(decisions: Decisions, count: int, seed: int) -> Decisions:
    """Some of the decisions, each as likely as any other."""
    order = stream(seed, "sampling", decisions.rows).argsort()
    return decisions.take(np.sort(order[:count]))


def _title(player: Player) -> str:
    """A built-in player's name as it is typed, and any other's without its path."""
    return player.name if isinstance(player.source, str) else player.short_name


def _method(fixture: Fixture, judge: Player, effort: Effort, made: int) -> list[str]:
    """Paragraphs on what was played and measured."""
    conditions = [
        f"{fixture.opening} opening",
        f"{fixture.hand_name} hand",
        f"seed {fixture.seed}",
        *settings_phrases(fixture.player.settings),
        *settings_phrases(fixture.rules.changed()),
    ]
    measured = f"Each of the {made:,} decisions"
    if effort.decisions < made:
        measured = f"Each of {effort.decisions:,} decisions, drawn at random from {made:,},"
    picked = "on that judge's word"
    if effort.choosing:
        picked = f"by {effort.choosing} play-outs of each"
    return [
        "A throw's cost is the match score that the agent would gain by changing that one throw, "
        "and then playing on as itself against the same opponent. Brackets hold 95% intervals.",
        f"{judge.short_name} proposed the other shots, and the best was picked {picked}. "
        f"{measured} was then measured by {effort.measuring} fresh play-outs a shot, and each "
        f"listed position by {CONFIRMING * max(effort.checking, 1):,} more. A shot that nobody "
        "proposed may be better still, and a cost is below zero where the pick proved worse than "
        "the agent's shot. Costs overlap, as a game can be won only once.",
        f"The conditions were: {', '.join(conditions)}. To repeat this review, add "
        f"--games {fixture.games} --play-outs {effort.play_outs}.",
    ]


def _about(fixture: Fixture, judge: Player, effort: Effort, made: int) -> dict[str, Any]:
    return {
        "values": "play-outs",
        "agent": fixture.player.to_dict(),
        "opponent": fixture.opponent.to_dict(),
        "judge": judge.to_dict(),
        "opening": fixture.opening,
        "seed": fixture.seed,
        "play_outs": effort.play_outs,
        "decisions": made,
        "decisions_measured": effort.decisions,
    }


def _measure(
    fixture: Fixture, judge: Player, match: Match, every: Decisions, effort: Effort, trials: Trials
) -> Review:
    decisions = _sample(every, effort.decisions, fixture.seed)
    proposals = propose(judge, decisions, trials.workers)
    found = measuring.measure(trials, decisions, proposals, effort)
    positions = decisions.positions
    both = np.column_stack([found.choice, found.hand])
    weight = len(every) / len(decisions)
    unseen = _UNSEEN_PLAY_OUTS * weight / effort.measuring
    disagrees = (proposals.shots != decisions.intended[:, None]).any()
    costs = Costs(
        cost_rows(decisions.games, positions, found.shots, both),
        fixture.games,
        weight,
        (unseen if disagrees else 0.0, unseen if any(fixture.player.hand) else 0.0),
    )
    to_practise = measuring.dearest(decisions, found.likely, WORTH_PRACTISING)
    return Review(
        title=f"{_title(fixture.player)} against {_title(fixture.opponent)}",
        rules=fixture.rules,
        about=_about(fixture, judge, effort, len(every)),
        method=_method(fixture, judge, effort, len(every)),
        score=match.score,
        worst=measuring.worst_choices(trials, decisions, proposals, found.likely, effort),
        slips=measuring.worst_slips(trials, decisions, found.hand, effort),
        positions=tuple(positions.state(row) for row in to_practise),
        _costs=costs,
    )


def review_agent(
    fixture: Fixture,
    judge: Player,
    workers: Workers,
    *,
    seconds: float,
    fit_games: bool,
    play_outs: int | None,
    progress: bool,
) -> Review:
    """Play a fixture's games, and measure what its player's decisions cost.

    Args:
        seconds: how long one core should take, which decides whatever size is left open.
        fit_games: play fewer games than the fixture has, if they would take too long.
    """
    fixture.check_players()
    check_rules(judge.make(), fixture.rules)
    a_game = 0.0
    if fit_games or play_outs is None:
        a_game = seconds_each(lambda n: play_chunk((fixture, range(n))), 200, seconds)
    if fit_games:
        fixture = replace(fixture, games=games_in(seconds, a_game))
    with progress_bar("Playing", fixture.games, show=progress) as advance:
        (match,) = play_fixtures([keeping_throws(fixture)], workers, advance)
    decisions = Decisions.of(fixture.rules, match)
    if play_outs is None:
        effort = _affordable(fixture, judge, decisions, seconds, a_game)
    else:
        effort = Effort.of(play_outs, len(decisions))
    with progress_bar("Reviewing", effort.play_outs, show=progress) as advance:
        trials = Trials(_advised(fixture), workers, effort.batch, advance)
        return _measure(fixture, judge, match, decisions, effort, trials)
