"""The rules of play as compiled functions over one record. Every form of the game calls these."""

import math

from curling_env.game.rules import MAX_ENDS_PLAYED, MAX_STONES_PER_TEAM
from curling_env.game.scoring import end_points, next_first
from curling_env.game.shots import OPENING_THROWS
from curling_env.physics.games import (
    finish_sweep,
    is_in_front,
    lay,
    new_slide,
    put_back,
    throw,
    was_hogged,
)
from curling_env.support.draws import SET_UP, Key, derive, uniform
from curling_env.support.jit import Record, inline, inner, macro, record, scratch

SLOTS = 2 * MAX_STONES_PER_TEAM

GAME = record(
    x=("f8", SLOTS),  # The first `count` stones are in play, in the order thrown.
    y=("f8", SLOTS),
    team=("i1", SLOTS),  # 0 for Coral, 1 for Mint.
    count="i8",
    end="i8",  # From 1. One past the last when the game is over.
    first="i8",  # Who throws first in this end.
    thrown="i8",  # In this end.
    score=("i8", 2),
    key="u8",  # Every draw of this game derives from it.
    random_opening="?",
    over="?",
)

HOUSE = record(
    x=("f8", SLOTS),  # NaN when out of play.
    y=("f8", SLOTS),
    square=("f8", SLOTS),  # Of the distance from the button.
    team=("i1", SLOTS),
    count="i8",
)
"""The stones as a throw leaves them, the thrown one last, before the game moves on."""
new_house = scratch(HOUSE)

FAIR, HOGGED, GUARD_ZONE_BROKEN = range(3)
EMPTY, RANDOM, MIXED = range(3)
"""The openings, in the order of `OPENINGS`."""


@inline
def thrower(first: int, thrown: int) -> int:
    """Whose throw it is. Arrays work from Python."""
    return (first + thrown) & 1


@inline
def stones_left(rules: Record, first: int, thrown: int, team: int) -> int:
    """How many stones a team has still to throw in this end. Arrays work from Python."""
    return rules.stones_per_team - (thrown + (team == first)) // 2


@inline
def is_finished(rules: Record, end: int, lead: int) -> bool:
    """Whether the game is over when `end` would be next, and one team leads by `lead`."""
    return end > rules.ends and (lead != 0 or not rules.extra_ends or end > MAX_ENDS_PLAYED)


@inline
def throw_key(key: Key, end: int, thrown: int, purpose: int) -> Key:
    """The key of the draws for one purpose at one throw of a game. Arrays work from Python."""
    return derive(key, (end * SLOTS + thrown) * 4 + purpose)


@inline
def draw_key(game: Record, purpose: int) -> Key:
    """The key of the draws for one purpose at a game's next throw."""
    return throw_key(game.key, game.end, game.thrown, purpose)


@inline
def set_up_draw(key: Key, index: int) -> float:
    """A draw made once a game: 0 picks the opening, 1 who throws first, 2 the opponent."""
    return uniform(derive(key, SET_UP), index)


@inline
def has_random_opening(key: Key, opening: int) -> bool:
    """Whether a game under one of the three openings gets the random one. Arrays work."""
    return (opening == RANDOM) | ((opening == MIXED) & (set_up_draw(key, 0) < 0.5))


@inline
def opening_due(random_opening: bool, thrown: int) -> bool:
    """Whether the next throw of an unfinished game is made for the player. Arrays work."""
    return random_opening & (thrown < OPENING_THROWS)


@inline
def start_game(game: Record, key: Key, first: int, opening: int) -> None:
    """Make a record a new game, before any opening throw."""
    game.count = game.thrown = game.score[0] = game.score[1] = 0
    game.end, game.first, game.key, game.over = 1, first, key, False
    game.random_opening = has_random_opening(key, opening)


@inline
def set_stone(house: Record, i: int, x: float, y: float) -> None:
    """Put a stone in a house, or take it out of play with NaN."""
    house.x[i], house.y[i], house.square[i] = x, y, x * x + y * y


@inline
def view_house(game: Record, house: Record) -> None:
    """Fill a house with the stones as they lie."""
    house.count = game.count
    for i in range(game.count):
        set_stone(house, i, game.x[i], game.y[i])
        house.team[i] = game.team[i]


@inline
def house_points(rules: Record, house: Record) -> int:
    """The points that a house lies: positive for Coral, negative for Mint."""
    radius = rules.sheet.counting_radius
    return end_points(house.square, house.team, house.count, radius * radius)


@inner
def _removed_a_guard(rules: Record, game: Record, rest_x: Record) -> bool:
    radius = rules.sheet.counting_radius
    for i in range(game.count):
        x, y = game.x[i], game.y[i]
        in_zone = is_in_front(rules.sheet, x, y) and x * x + y * y > radius * radius
        opposing = game.team[i] != thrower(game.first, game.thrown)
        if math.isnan(rest_x[i]) and opposing and in_zone:
            return True
    return False


@inline
def set_out(rules: Record, game: Record, slide: Record, house: Record) -> None:
    """Prepare a slide and a house for `try_throw`, as often as it is then called."""
    lay(rules.sheet, slide, game.x, game.y, game.count)
    house.count = game.count + 1
    house.team[game.count] = thrower(game.first, game.thrown)
    for i in range(game.count):
        set_stone(house, i, slide.x[i], slide.y[i])
        house.team[i] = game.team[i]


@inline
def try_throw(
    rules: Record, game: Record, slide: Record, house: Record, shot: tuple[float, ...]
) -> int:
    """Throw without moving the game on. Fill the house, and return FAIR or the rule broken.

    The slide is left ready for the next `try_throw`, with `struck` telling which stones
    were in a contact.
    """
    thrown, disturbed, call = game.count, slide.struck, FAIR
    throw(rules.sheet, slide, shot)
    x, y = slide.x[thrown], slide.y[thrown]
    if slide.struck | disturbed:
        if game.thrown < rules.free_guard_zone and _removed_a_guard(rules, game, slide.x):
            call = GUARD_ZONE_BROKEN
            put_back(rules.sheet, slide, game.x, game.y)
        for i in range(thrown):
            set_stone(house, i, slide.x[i], slide.y[i])
        put_back(rules.sheet, slide, game.x, game.y)
    if rules.hog_rule and call == FAIR and was_hogged(rules.sheet, slide):
        call = HOGGED
    if call != FAIR:
        x = y = math.nan
    set_stone(house, thrown, x, y)
    return call


@macro
def try_sweep(rules: Record, game: Record, slide: Record, sweep: Record) -> None:
    """Like `try_throw`, for all the throws that were added to a sweep, which takes their houses."""
    finish_sweep(rules.sheet, slide, sweep)
    thrown, in_zone = game.count, game.thrown < rules.free_guard_zone
    for k in range(sweep.count if rules.hog_rule or in_zone else 0):
        removed = rules.hog_rule and not sweep.hit[k] and sweep.y[thrown, k] < rules.sheet.hog_line
        if in_zone and sweep.hit[k] and _removed_a_guard(rules, game, sweep.x[:, k]):
            removed = True
            for i in range(thrown):
                sweep.x[i, k], sweep.y[i, k] = slide.x[i], slide.y[i]
        if removed:
            sweep.x[thrown, k] = sweep.y[thrown, k] = math.nan


@inline
def move_on(rules: Record, game: Record, house: Record) -> None:
    """Take a throw's house into the game. After the last stone, score the end and clear it."""
    game.count = 0
    game.thrown += 1
    if game.thrown < 2 * rules.stones_per_team:
        for i in range(house.count):
            kept = game.count
            game.x[kept], game.y[kept], game.team[kept] = house.x[i], house.y[i], house.team[i]
            game.count += not math.isnan(house.x[i])
        return
    points = house_points(rules, house)
    game.score[0 if points > 0 else 1] += abs(points)
    game.first, game.thrown = next_first(game.first, points), 0
    game.end += 1
    game.over = is_finished(rules, game.end, game.score[0] - game.score[1])


@inner
def play_into(rules: Record, game: Record, house: Record, shot: tuple[float, ...]) -> int:
    """Play a legal shot exactly, or skip the throw if it is NaN.

    Fills the house and returns FAIR or the rule broken.
    """
    call = FAIR
    if math.isnan(shot[0]):
        view_house(game, house)
    else:
        slide = new_slide(rules)
        set_out(rules, game, slide, house)
        call = try_throw(rules, game, slide, house, shot)
    move_on(rules, game, house)
    return call


@inline
def play(rules: Record, game: Record, shot: tuple[float, ...]) -> None:
    """`play_into`, for callers with no use for the house."""
    play_into(rules, game, new_house(), shot)
