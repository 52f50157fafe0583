"""The computer's grid on ice: aims across the house, by speeds, by both turns.

An aim is where a free throw stops or, if it is a hit, where it crosses the button's line. So the
grid covers the same spots whatever the curl.
"""

import numpy as np

from curling_env.agents.rating import rate_sweep
from curling_env.game import engine
from curling_env.physics.games import new_slide, new_sweep
from curling_env.physics.ice.aiming import curl_by, draw_to
from curling_env.physics.ice.sheet import clamp_shot
from curling_env.physics.ice.sweep import add_mirror_images, add_shot, begin_sweep
from curling_env.physics.interface import MAX_THROWS
from curling_env.support.jit import Struct, inline, inner, scratch, struct

_PAIRS = MAX_THROWS // 2
_new_swept = scratch(struct(index=("u8", MAX_THROWS), ratings=("f8", MAX_THROWS)))
"""For each throw of a sweep, its place in the grid and its rating."""

Line = tuple[float, float, float]
"""What a speed's throws share: the speed, how far ahead they are aimed, and the angle curled."""


@inner
def _line_of(sheet: Struct, computer: Struct, row: int) -> Line:
    """The draws, from the shortest, and then hits whose extra speed grows as a square."""
    if row < computer.draws:
        step = (computer.longest - computer.shortest) / (computer.draws - 1)
        ahead = computer.shortest + step * row - sheet.delivery_y
        curled, speed = draw_to(sheet, ahead)
        return speed, ahead, curled
    share = (row + 1 - computer.draws) / computer.hits
    speed = sheet.button_speed + (sheet.max_speed - sheet.button_speed) * share * share
    return speed, -sheet.delivery_y, curl_by(sheet, -sheet.delivery_y, speed)


@inline
def _shot_on(sheet: Struct, computer: Struct, line: Line, place: int) -> tuple[float, ...]:
    """One of a line's throws: each aim from the left, with turn -1 and then +1."""
    (speed, ahead, curled) = line
    turn = 2.0 * (place % 2) - 1.0
    # Counting from the middle makes the grid exactly symmetric.
    aim = computer.max_aim * (2 * (place // 2) - (computer.aims - 1)) / (computer.aims - 1)
    return clamp_shot(sheet, (aim / ahead - turn * curled, speed, turn))


@inline
def grid_shot(sheet: Struct, computer: Struct, index: int) -> tuple[float, ...]:
    """A throw of the grid, which runs line by line."""
    each = 2 * computer.aims
    return _shot_on(sheet, computer, _line_of(sheet, computer, index // each), index % each)


@inner
def rate_grid(rules: Struct, game: Struct, computer: Struct, ratings: np.ndarray) -> None:
    """Rate every throw of the grid for the thrower, line by line.

    The second half of a line mirrors the first, backwards, so only the first is released.
    """
    sheet = rules.sheet
    slide = new_slide(rules)
    sweep = new_sweep(rules)
    swept = _new_swept()
    engine.set_out(rules, game, slide, engine.new_house())
    half = computer.aims
    line = (0.0, 0.0, 0.0)
    row = -1
    place = half
    for start in range(0, computer.size // 2, _PAIRS):
        begin_sweep(sheet, sweep)
        count = min(computer.size // 2 - start, _PAIRS)
        for k in range(count):
            if place == half:
                row += 1
                line = _line_of(sheet, computer, row)
                place = 0
            add_shot(sheet, slide, sweep, _shot_on(sheet, computer, line, place))
            swept.index[k] = 2 * half * row + place
            swept.index[count + k] = 2 * half * (row + 1) - 1 - place
            place += 1
        add_mirror_images(sweep)
        engine.try_sweep(rules, game, slide, sweep)
        rate_sweep(rules, game, computer, sweep, swept.ratings[:])
        for k in range(sweep.count):
            ratings[swept.index[k]] = swept.ratings[k]
