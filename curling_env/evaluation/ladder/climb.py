"""Playing the ladder from the bottom, until the next rung could not change the rating."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from curling_env.agents.computer import Computer
from curling_env.agents.names.players import Player
from curling_env.evaluation.benchmark import OPENINGS, RECORD_GAMES, play_cells, recording, sum_up
from curling_env.evaluation.ladder.protocol import HAND, LADDER, LADDERS, Ladder, Rung
from curling_env.evaluation.ladder.rating import Scale
from curling_env.evaluation.ladder.results import LadderEvaluation
from curling_env.evaluation.match import Fixture, Match
from curling_env.game.rules import Rules, defaults_of
from curling_env.game.shots import Hand
from curling_env.parallel.workers import Workers, using
from curling_env.support.files import PathLike

Play = Callable[[str, list[Fixture]], list[Match]]
"""Plays some fixtures, under a label for its progress bar."""


def climb(
    ladder: Ladder, player: Player, play: Play, games: int, seed: int, record: int = 0
) -> LadderEvaluation:
    """Rate a player. Each cell has the same games as the benchmark's first against that rung."""
    scale = Scale(ladder)
    fixtures: list[Fixture] = []
    matches: list[Match] = []

    def meet(rungs: Sequence[Rung]) -> np.ndarray:
        """Play more rungs, and return the (rungs, openings, games) scores so far."""
        cells = [
            Fixture(player, rung.player(), ladder.rules, opening, games, seed, record)
            for rung in rungs
            for opening in OPENINGS
        ]
        fixtures.extend(cells)
        matches.extend(play(f"Against {', '.join(rung.name for rung in rungs)}", cells))
        return np.reshape([match.scores for match in matches], (-1, len(OPENINGS), cells[0].games))

    scores = meet(ladder.rungs[: ladder.always])
    while scale.needs_more(scores):
        scores = meet([ladder.rungs[len(scores)]])
    return LadderEvaluation.of(sum_up(fixtures, matches), ladder, _departures(ladder, fixtures[0]))


def _departures(ladder: Ladder, fixture: Fixture) -> tuple[str, ...]:
    """How a fixture departs from the protocol, in words. A computer level's own hand does not."""
    player = fixture.player
    found = []
    if fixture.games != ladder.games:
        found.append(f"games a cell were {fixture.games:,} in place of {ladder.games:,}")
    if player.hand != Hand.parse(HAND) and type(player.make()) is not Computer:
        found.append(f"the agent threw with a hand of its own, {player.hand}")
    return tuple(found)


def evaluate_ladder(
    agent: Any,
    *,
    game: str | None = None,
    games: int = LADDER.games,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    record: PathLike | None = None,
    record_games: int = RECORD_GAMES,
    workers: int | Workers = 1,
    ray: str | None = None,
    progress: bool = False,
) -> LadderEvaluation:
    """Rate an agent on the ladder, as in `curling evaluate --ladder`.

    The arguments are those of `evaluate`, less the ones that the protocol fixes. Another number of
    `games` a cell measures the same rating more or less closely, and the result is marked.
    Each `game` has a ladder of its own.
    """
    ladder = LADDERS[Rules.parse(defaults_of(game)).game]
    folder, recorded = recording(record, record_games)
    player = Player.of(agent, HAND, settings)
    with using(workers, ray) as pool:

        def play(label: str, fixtures: list[Fixture]) -> list[Match]:
            return play_cells(label, fixtures, pool, folder, progress)

        return climb(ladder, player, play, games, seed, recorded)
