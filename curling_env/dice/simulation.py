"""Seeded games, compiled."""

import dataclasses

import numpy as np

from curling_env.dice.rolls import fall, toss
from curling_env.dice.rules import (
    MAX_STONES,
    DiceRules,
    count_house,
    is_over,
    land,
    pack_stones,
    settle,
    take_out,
)
from curling_env.support.counts import check_count
from curling_env.support.draws import check_seed, game_keys
from curling_env.support.jit import Struct, inner, kernel, pack, struct
from curling_env.support.progress import progress_bar

MAX_GAMES = 1_000_000_000
_BATCH = 100_000
_MOST_POINTS = MAX_STONES // 2

_RUN = struct(
    guard=np.bool_,
    double_takeout=np.bool_,
    skins=np.bool_,
    until_decided=np.bool_,
    ends=np.int64,
    throws=np.int64,
    placed=np.int64,
    distances=(np.float64, MAX_STONES),
    teams=(np.int64, MAX_STONES),
    end=(np.int64, 2 * _MOST_POINTS + 1),
    level=np.int64,
    wins=np.int64,
    losses=np.int64,
)


@dataclasses.dataclass(frozen=True)
class Sample:
    """Counts from `games` games, named as in `Odds`. `end` counts their regular ends."""

    games: int
    end: dict[int, int]
    level: int
    drawn: int
    first_hammer_wins: int
    first_hammer_loses: int


@inner
def _play_end(run: Struct, key: np.uint64, first_throw: int) -> int:
    """The points of one end, as the hammer team sees them."""
    throwing = waiting = run.placed
    for throw in range(first_throw, first_throw + 2 * run.throws):
        one, other = fall(key, throw)
        throwing, waiting = (
            take_out(waiting, one + other, run.guard, run.double_takeout),
            land(throwing, one + other),
        )
    return count_house(waiting, throwing, run.distances, run.teams)


@kernel
def _play_games(runs: np.ndarray, keys: np.ndarray) -> None:
    run = runs[0]
    for key in keys:
        first_hammer = hammer = toss(key)
        played = lead = carried = 0
        while not is_over(played, lead, run.ends, run.until_decided):
            points = _play_end(run, key, 2 * run.throws * played)
            if played < run.ends:
                run.end[points + _MOST_POINTS] += 1
            gain, hammer, carried = settle(
                -points if hammer else points, hammer, carried, run.skins
            )
            lead += gain
            played += 1
        margin = -lead if first_hammer else lead
        run.level += played > run.ends
        run.wins += margin > 0
        run.losses += margin < 0


def simulate(
    rules: DiceRules | None = None, *, games: int, seed: int = 0, progress: bool = False
) -> Sample:
    """Play seeded games and count their results."""
    rules = DiceRules.or_default(rules)
    games = check_count("The number of games", games, MAX_GAMES)
    seed = check_seed(seed)
    runs = pack(
        _RUN,
        **rules.model_dump(exclude={"mixed_doubles"}),
        throws=rules.throws,
        placed=pack_stones(rules.placed),
    )
    with progress_bar("Rolling", games, show=progress) as advance:
        for start in range(0, games, _BATCH):
            keys = game_keys(seed, np.arange(start, min(start + _BATCH, games)))
            _play_games(runs, keys)
            advance(len(keys))
    run = runs[0]
    most = rules.throws + len(rules.placed)
    return Sample(
        games=games,
        end={points: int(run["end"][points + _MOST_POINTS]) for points in range(-most, most + 1)},
        level=int(run["level"]),
        drawn=games - int(run["wins"] + run["losses"]),
        first_hammer_wins=int(run["wins"]),
        first_hammer_loses=int(run["losses"]),
    )
