"""The scoring and hammer rules that the table game and the dice game share.

Teams are 0 and 1. A stone's `distance` is any measure that is smaller nearer the button.

`end_points` scores one house at a time, so it cannot run in vector lanes. The three loops that
score many houses at once keep their own form of it, and say so: `encoding._compare`,
`agents/rating.py`, and `_look` in `agents/search/features.py`. Change them with it.
"""

from typing import Any

from curling_env.support.jit import inline


@inline
def end_points(distances: Any, teams: Any, count: int, limit: float) -> int:
    """The points that the first `count` stones lie: positive for team 0, negative for team 1.

    A stone counts when its distance is at most `limit`, which NaN never is. The closest team
    scores each counting stone strictly closer than the other's best, so a tie is a blank end.
    """
    best_0 = best_1 = 1e300
    for i in range(count):
        if distances[i] <= limit:
            if teams[i] == 0:
                best_0 = min(best_0, distances[i])
            else:
                best_1 = min(best_1, distances[i])
    # Nothing is strictly closer than the leader's best, so only the leader's stones pass.
    bar = max(best_0, best_1)
    points = 0
    for i in range(count):
        points += (distances[i] <= limit) & (distances[i] < bar)
    return points if best_0 < best_1 else -points


@inline
def next_first(first: int, points: int) -> int:
    """Who throws first next end: the team that scored, or the same team after a blank."""
    if points == 0:
        return first
    return 0 if points > 0 else 1
