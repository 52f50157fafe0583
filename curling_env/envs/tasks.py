"""The single-throw tasks: how each sets out its stones, and how its throw is judged."""

import math

import numba

from curling_env.compiling.parts import part
from curling_env.game import engine
from curling_env.game.rules import RULES, Rules, Team
from curling_env.game.state import GameState
from curling_env.physics.table.sheet import Physics, launch_speed, slide_length
from curling_env.support.draws import TASK_STONE
from curling_env.support.errors import InputError
from curling_env.support.jit import Struct, inline

TASKS = ("draw", "guard", "takeout", "raise", "hammer")
DRAW, GUARD, TAKEOUT, RAISE, HAMMER, WHOLE_GAME = range(6)

_RESULT = numba.types.Tuple((numba.float64, numba.boolean))
_GUARDED = 0.6
"""A guard needs room in front of its stone, so that stone lies this much nearer the button."""


@inline
def _target_radius(sheet: Struct) -> float:
    """How far from the button a take-out's stone may be set."""
    return min(sheet.house_radius, 0.9 * min(sheet.side_limit, sheet.top_limit))


@inline
def _raise_area(sheet: Struct) -> tuple[float, float, float]:
    """The half width of the area where a stone to raise is set, its front, and its depth."""
    front = max(-sheet.counting_radius - sheet.stone_diameter, sheet.hog_line)
    return 0.4 * sheet.house_radius, front, front - sheet.hog_line


def check_task_rules(task: str, rules: Rules) -> None:
    """Refuse rules under which a task's stone has no legal place, or no throw could be paid."""
    sheet = rules.physics
    if not isinstance(sheet, Physics):
        raise InputError("The single-throw tasks are the table's; on ice, give positions instead.")
    if task in ("guard", "raise") and rules.stones_per_team == 1:
        raise InputError(f"The {task} task needs at least two stones a team.")
    edge = -sheet.counting_radius
    clear = sheet.delivery_y + sheet.stone_diameter
    shortest, longest = (
        sheet.delivery_y + slide_length(sheet, launch_speed(sheet, weight))
        for weight in (sheet.min_weight, 1.0)
    )
    nearest = -_target_radius(sheet) * (_GUARDED if task == "guard" else 1.0)
    half_width, front, depth = _raise_area(sheet)
    needs = {
        "a throw that can stop in the house": (
            ("draw",),
            longest >= edge and shortest < min(-edge, sheet.top_limit),
        ),
        "room between the hog line and the house": (("guard", "raise"), sheet.hog_line < edge),
        "a throw that can stop between the hog line and the house": (
            ("guard",),
            longest >= sheet.hog_line and shortest < edge,
        ),
        "a house that is clear of the delivery point": (("guard", "takeout"), nearest >= clear),
        "a throw that reaches the house": (("takeout",), longest + sheet.stone_diameter > nearest),
        "room for its stone, on the sheet and clear of the delivery point": (
            ("raise",),
            half_width < sheet.side_limit and front - 0.5 * depth >= clear,
        ),
        "a throw that can raise a stone to the house": (
            ("raise",),
            longest + sheet.stone_diameter > edge,
        ),
    }
    for need, (tasks, met) in needs.items():
        if task in tasks and not met:
            raise InputError(f"The {task} task needs {need}, and this physics has none.")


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


@part({game: (RULES[game], engine.GAME, numba.int64) for game in RULES})
def set_task(rules: Struct, game: Struct, task: int) -> None:
    """Turn a new game into a task's position. The hammer's is then reached by play."""
    sheet = rules.sheet
    game.first = task in (TAKEOUT, HAMMER)
    if task in (DRAW, HAMMER):
        return
    u, v = engine.set_up_draw(game.key, TASK_STONE), engine.set_up_draw(game.key, TASK_STONE + 1)
    if task == RAISE:
        half_width, front, depth = _raise_area(sheet)
        x, y = half_width * (2 * u - 1), front - 0.5 * v * depth
    else:
        distance = _target_radius(sheet) * math.sqrt(u) * (_GUARDED if task == GUARD else 1.0)
        x, y = distance * math.cos(2 * math.pi * v), distance * math.sin(2 * math.pi * v)
    game.x[0], game.y[0] = x, y
    game.team[0] = task == TAKEOUT
    game.count = 1
    game.thrown = 1 if task == TAKEOUT else 2


@part({game: (RULES[game], engine.HOUSE, numba.int64) for game in RULES}, _RESULT)
def task_result(rules: Struct, house: Struct, task: int) -> tuple[float, bool]:
    """The reward of a task's throw and whether it succeeded, from the house that it left."""
    sheet = rules.sheet
    if task == HAMMER:
        points = engine.house_points(rules, house)
        return float(points), points > 0
    # Stone 0 is the one set out, or in a draw the thrown one. NaN fails every comparison.
    thrown = house.count - 1
    radius = sheet.counting_radius
    distance = math.sqrt(house.square[0])
    counts = distance <= radius
    thrown_counts = house.square[thrown] <= radius * radius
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
