"""The single-throw tasks: how each sets out its stones, and how its throw is judged."""

import math

from curling_env.game import engine
from curling_env.game.rules import Team
from curling_env.game.state import GameState
from curling_env.support.errors import InputError
from curling_env.support.jit import Record, inner

TASKS = ("draw", "guard", "takeout", "raise", "hammer")
DRAW, GUARD, TAKEOUT, RAISE, HAMMER, WHOLE_GAME = range(6)

_PLACING = 5
"""The first of two set-up draws."""


def check_task_position(task: str, state: GameState) -> None:
    """Refuse a position in which a task cannot be played."""
    if state.to_throw is not Team.CORAL:
        raise InputError("A task is Coral's throw, but Mint is to throw in this position.")
    if task == "hammer" and state.stones_left(Team.MINT):
        raise InputError("The hammer task needs a position with one stone left to throw.")
    if task == "draw" and state.stones:
        raise InputError("The draw task needs a position with no stones.")
    team = Team.MINT if task == "takeout" else Team.CORAL
    if task not in ("hammer", "draw") and not (state.stones and state.stones[0].team is team):
        raise InputError(
            f"The {task} task plays at the position's first stone, which must be {team.title()}'s."
        )


@inner
def set_task(rules: Record, game: Record, task: int) -> None:
    """Turn a new game into a task's position. The hammer's is then reached by play."""
    sheet = rules.sheet
    game.first = task in (TAKEOUT, HAMMER)
    if task in (DRAW, HAMMER):
        return
    u, v = engine.set_up_draw(game.key, _PLACING), engine.set_up_draw(game.key, _PLACING + 1)
    if task == RAISE:
        front = max(-sheet.counting_radius - sheet.stone_diameter, sheet.hog_line)
        x, y = 0.4 * sheet.house_radius * (2 * u - 1), front + 0.5 * v * (sheet.hog_line - front)
    else:
        # A guard needs room in front of its stone, so that stone lies nearer the button.
        reach = min(sheet.house_radius, 0.9 * min(sheet.side_limit, sheet.top_limit))
        distance = reach * math.sqrt(u) * (0.6 if task == GUARD else 1.0)
        x, y = distance * math.cos(2 * math.pi * v), distance * math.sin(2 * math.pi * v)
    game.x[0], game.y[0], game.team[0], game.count = x, y, task == TAKEOUT, 1
    game.thrown = 1 if task == TAKEOUT else 2


@inner
def judge(rules: Record, house: Record, task: int) -> tuple[float, bool]:
    """The reward of a task's throw and whether it succeeded, from the house that it left."""
    sheet = rules.sheet
    if task == HAMMER:
        points = engine.house_points(rules, house)
        return float(points), points > 0
    # Stone 0 is the one set out, or in a draw the thrown one. NaN fails every comparison.
    thrown, radius = house.count - 1, sheet.counting_radius
    distance = math.sqrt(house.square[0])
    counts, thrown_counts = distance <= radius, house.square[thrown] <= radius * radius
    if task == TAKEOUT:
        return (0.0 if counts else 1.0 if thrown_counts else 0.5), not counts
    if task == GUARD:
        x, y = house.x[thrown], house.y[thrown]
        if not (counts and sheet.hog_line <= y < min(house.y[0], 0.0)) or thrown_counts:
            return 0.0, False
        ahead = house.y[0] - sheet.delivery_y
        aside = abs(x * ahead - (y - sheet.delivery_y) * house.x[0]) / math.hypot(house.x[0], ahead)
        return max(1.0 - aside / radius, 0.0), aside <= 0.5 * sheet.stone_diameter
    return (1.0 - distance / radius if counts else 0.0), distance <= sheet.house_radius / 3
