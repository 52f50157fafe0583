"""Play-outs for players with a memory, which are first led through their game from its start."""

from collections.abc import Sequence

import numpy as np

from curling_env.agents.driver import play_alone, play_out
from curling_env.agents.sides import Side, SideWrapper, side_of
from curling_env.evaluation.match import Fixture, match_score
from curling_env.evaluation.play_outs import first_alike
from curling_env.evaluation.review.plies import AGENT_SEAT, positions_of
from curling_env.game.shots import Hand
from curling_env.support.draws import child_keys


class _Begun(SideWrapper):
    """A side whose games are in play already."""

    def start(self, *_: object) -> None:
        """Leave its memory as it is."""


def _replay_and_finish(
    fixture: Fixture,
    sides: Sequence[Side],
    past: np.ndarray,
    shots: np.ndarray,
    hand: Hand,
    keys: np.ndarray,
) -> np.ndarray:
    """(n,) match scores of copies of a game, in each of which a shot replaces the past's last."""
    rows = np.arange(len(shots))
    before = [positions_of(fixture.rules, past[[step] * len(rows)]) for step in range(len(past))]
    games = before[-1].with_keys(keys)
    delivered = [np.tile(shot, (len(rows), 1)) for shot in past["delivered"][:-1]]
    delivered.append(games.throw(rows, shots, hand))
    after = [*before[1:], games.copy()]
    remembering = {team: side for team, side in enumerate(sides) if side.remembers}
    try:
        for team, side in remembering.items():
            side.start(rows, before[0], np.full(len(rows), team))
        for step, seat in enumerate(past["seat"].tolist()):
            if seat in remembering:  # Choosing is what moves a policy's memory on.
                remembering[seat].choose(rows, before[step])
            for side in remembering.values():
                side.inform(rows, before[step], delivered[step], after[step])
        begun = [_Begun(side) for side in sides]
        hands = fixture.player.hand, fixture.opponent.hand
        if len(rows) == 1:
            play_alone(games, 0, begun, hands, watch=lambda _: None)
        else:
            play_out(games, begun, hands)
    finally:
        for side in remembering.values():
            side.end(rows)
    return match_score(games.lead)


def play_on_remembering(
    fixture: Fixture,
    pasts: Sequence[np.ndarray],
    keys: np.ndarray,
    shots: np.ndarray,
    count: int,
    hand: Hand,
) -> np.ndarray:
    """(k, m, count): the match score after (k, m, size) shots, or NaN after a NaN shot.

    Args:
        pasts: for each of k decisions, the throws of its game up to and including itself.
        keys: (k,) from which its play-outs draw. Those of one number meet the same draws.
        hand: throws the given shots.
    """
    sides = [side_of(player.make()) for player in (fixture.player, fixture.opponent)]
    one_by_one = any(side.remembers and side.one_game_at_a_time for side in sides)
    scores = np.full((*shots.shape[:2], count), np.nan)
    originals = first_alike(shots)
    for row, past in enumerate(pasts):
        assert past["seat"][-1] == AGENT_SEAT
        is_new = (originals[row] == np.arange(shots.shape[1])) & ~np.isnan(shots[row, :, 0])
        columns, numbers = np.nonzero(np.repeat(is_new[:, None], count, axis=1))
        for some in np.array_split(np.arange(len(columns)), len(columns) if one_by_one else 1):
            own_keys = child_keys(keys[row], numbers[some])
            scores[row, columns[some], numbers[some]] = _replay_and_finish(
                fixture, sides, past, shots[row, columns[some]], hand, own_keys
            )
    return np.take_along_axis(scores, originals[..., None], axis=1)
