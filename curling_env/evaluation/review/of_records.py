"""The review of recorded games. There is no agent to play on, so a search's values must serve."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from curling_env.agents.names.players import Player, as_search
from curling_env.agents.search.player import SearchPlayer
from curling_env.evaluation.chances import unchecked
from curling_env.evaluation.review.blunders import Blunder
from curling_env.evaluation.review.costs import Costs, cost_rows
from curling_env.evaluation.review.effort import MOST_LISTED
from curling_env.evaluation.review.recorded import LEAST_COST, JudgedThrow, review_record
from curling_env.evaluation.review.results import WORTH_PRACTISING, Review
from curling_env.evaluation.review.reviewed_game import ReviewedGame
from curling_env.game.batch import GameBatch
from curling_env.game.games import game_of
from curling_env.game.records import GameRecord
from curling_env.game.rules import TEAMS, Team
from curling_env.game.shots import Hand
from curling_env.game.state import GameState
from curling_env.parallel.workers import Workers
from curling_env.reporting.intervals import Estimate
from curling_env.support.errors import InputError, show, suggest
from curling_env.support.progress import progress_bar

_SLIPS_LISTED = 2

_Named = Sequence[tuple[str, GameRecord]]


def _teams_of(record: GameRecord, player: str | None) -> tuple[Team, ...]:
    """The teams that a player had in a game. It is named, or is "coral" or "mint"."""
    if player is None:
        return TEAMS
    names = dict(zip(TEAMS, (record.coral, record.mint), strict=True))
    wanted = player.strip().casefold()
    return tuple(team for team in TEAMS if wanted in (team.value, names[team].strip().casefold()))


def _played_by(records: _Named, player: str | None) -> _Named:
    """The games in which the player made a throw. They must all be of one game."""
    names = {name for _, record in records for name in (record.coral, record.mint)}
    theirs = [(name, record) for name, record in records if _teams_of(record, player)]
    if not theirs:
        choices = [*sorted(names), *TEAMS]
        raise InputError(f"No game has the player {show(player)}; {suggest(player, choices)}")
    if len({record.start.rules.game for _, record in theirs}) > 1:
        raise InputError("Some of these games are on the table and some on ice; review them apart.")
    return [(name, record) for name, record in theirs if record.throws]


def _judged(task: tuple[Player, GameRecord, Hand | None]) -> list[JudgedThrow]:
    judge, record, hand = task

    @functools.cache
    def search_for(hand: Hand) -> SearchPlayer:
        return as_search(replace(judge, hand=hand, made_for=None).make())

    return review_record(record, search_for, [hand, hand] if hand else None)


def _rows(number: int, game: ReviewedGame) -> np.ndarray:
    throws = game.choices
    shots = np.array([[tuple(throw.intended or ()), tuple(throw.better)] for throw in throws])
    costs = np.array([[throw.avoidable, throw.hand_cost] for throw in throws]) / len(game.teams)
    positions = GameBatch.of([throw.state for throw in throws])
    return cost_rows(np.full(len(throws), number), positions, shots, costs)


def _blunders(games: Sequence[ReviewedGame]) -> list[Blunder]:
    """Every bad choice and slip of the hand, dearest first."""
    found = []
    for number, game in enumerate(games):
        for throw in game.choices:
            assert throw.shot is not None and throw.intended is not None
            if throw.avoidable >= LEAST_COST:
                cost = Estimate.exact(throw.avoidable)
                shots = throw.intended, throw.better
                found.append(Blunder(throw.state, *shots, cost, "choice", number))
            if min(throw.hand_cost, throw.cost) >= LEAST_COST:
                cost = Estimate.exact(throw.hand_cost)
                found.append(Blunder(throw.state, throw.shot, throw.intended, cost, "hand", number))
    return sorted(found, key=lambda blunder: -blunder.cost.value)


def _as_coral(state: GameState) -> GameState:
    """A position with the teams exchanged if need be, so that Coral is to throw."""
    game = GameBatch.of([state])
    return game.swapped(game.to_throw == Team.MINT.number).state(0)


def _method(judge: Player, games: Sequence[ReviewedGame], player: str | None) -> list[str]:
    name = judge.short_name
    doubts = [
        unchecked(judge, game.record.start.rules, [throw.hand for throw in game.throws])
        for game in games
    ]
    trust = f"They hold if both teams play on like {name}."
    if doubt := next(filter(None, doubts), ""):
        trust = f"They may be far off, as they were never checked {doubt}."
    whose = "Totals are for one team: the mean of the two." if player is None else ""
    return [
        f"Recorded games have no agent to play on, so these are {name}'s own values, and were not "
        f"measured by play-outs. {trust} A search tends to overstate what a throw costs weaker "
        "players, so trust the order of the worst throws more than the size of any cost.",
        "A throw's cost is the fall in its team's expected match score. The hand's part is how "
        "much worse the delivered shot was than the intended one usually is, where the record has "
        "both. The rest is charged to the choice, as far as the search knew of a better shot "
        f"beforehand. Brackets hold 95% intervals over games. {whose}",
    ]


def review_records(
    records: _Named,
    judge: Any,
    workers: Workers,
    *,
    player: str | None,
    hand: Hand | None,
    progress: bool,
) -> Review:
    """Judge every throw of some named games, and add up one player's, or else both teams'."""
    records = _played_by(records, player)
    if not records:
        raise InputError("These games have no throws to review.")
    rules = records[0][1].start.rules
    analyst = Player.of(judge or game_of(rules).analyst)
    search = as_search(judge or analyst.make())
    for one in {record.start.rules for _, record in records}:
        search.check_rules(one)
    games = []
    judged = workers.imap(_judged, ((analyst, record, hand) for _, record in records))
    with progress_bar("Reviewing", len(records), show=progress) as advance:
        for (name, record), throws in zip(records, judged, strict=True):
            games.append(ReviewedGame(name, record, _teams_of(record, player), throws))
            advance(1)
    rows = [_rows(number, game) for number, game in enumerate(games) if game.choices]
    if not rows:
        raise InputError("These games have no throws to review.")
    blunders = _blunders(games)
    choices = [one for one in blunders if one.cause == "choice"]
    dear = (one.position for one in choices if one.cost.value >= WORTH_PRACTISING)
    what = games[0].name if len(games) == 1 else "recorded games"
    return Review(
        title=f"{player} in {what}" if player else what,
        rules=rules,
        about={"values": "search", "judge": analyst.to_dict(), "player": player},
        method=_method(analyst, games, player),
        score=None,
        worst=tuple(choices[:MOST_LISTED]),
        slips=tuple(one for one in blunders if one.cause == "hand")[:_SLIPS_LISTED],
        positions=tuple(dict.fromkeys(map(_as_coral, dear))),
        _costs=Costs(np.concatenate(rows), len(games)),
        recorded=tuple(games),
    )
