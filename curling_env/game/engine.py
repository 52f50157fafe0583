"""The rules of play as compiled functions over one struct. Every form of the game calls these."""

import math

import numba

from curling_env.compiling.parts import part
from curling_env.game.house_rules import FAIR, any_in_force, puts_stones_back, rule_broken
from curling_env.game.rules import MAX_ENDS_PLAYED, MAX_STONES_PER_TEAM, RULES, SHOT_TYPES
from curling_env.game.scoring import end_points, next_first
from curling_env.game.shots import OPENING_THROWS
from curling_env.physics.games import (
    THROW_PARTS,
    finish_sweep,
    lay,
    new_slide,
    put_back,
    throw,
    was_hogged,
    was_hogged_in_sweep,
)
from curling_env.support.draws import KIND_OF_OPENING, SET_UP, Key, derive, uniform
from curling_env.support.jit import Struct, inline, inner, macro, scratch, struct

SLOTS = 2 * MAX_STONES_PER_TEAM

GAME = struct(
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

HOUSE = struct(
    x=("f8", SLOTS),  # NaN when out of play.
    y=("f8", SLOTS),
    square=("f8", SLOTS),  # Of the distance from the button.
    team=("i1", SLOTS),
    count="i8",
)
"""The stones as a throw leaves them, the thrown one last, before the game moves on."""
new_house = scratch(HOUSE)

EMPTY, RANDOM, MIXED = range(3)
"""The openings, in the order of `OPENINGS`."""


@inline
def thrower(first: int, thrown: int) -> int:
    """Whose throw it is. Arrays work from Python."""
    return (first + thrown) & 1


@inline
def stones_left(rules: Struct, first: int, thrown: int, team: int) -> int:
    """How many stones a team has still to throw in this end. Arrays work from Python."""
    return rules.stones_per_team - (thrown + (team == first)) // 2


@inline
def is_finished(rules: Struct, end: int, lead: int) -> bool:
    """Whether the game is over when `end` would be next, and one team leads by `lead`."""
    return end > rules.ends and (lead != 0 or not rules.extra_ends or end > MAX_ENDS_PLAYED)


@inline
def throw_key(key: Key, end: int, thrown: int, purpose: int) -> Key:
    """The key of the draws for one purpose at one throw of a game. Arrays work from Python."""
    return derive(key, (end * SLOTS + thrown) * 4 + purpose)


@inline
def draw_key(game: Struct, purpose: int) -> Key:
    """The key of the draws for one purpose at a game's next throw."""
    return throw_key(game.key, game.end, game.thrown, purpose)


@inline
def set_up_draw(key: Key, index: int) -> float:
    """A draw from 0 to 1 that is made once a game. `support/draws.py` says what each is for."""
    return uniform(derive(key, SET_UP), index)


@inline
def has_random_opening(key: Key, opening: int) -> bool:
    """Whether a game under one of the three openings gets the random one. Arrays work."""
    return (opening == RANDOM) | ((opening == MIXED) & (set_up_draw(key, KIND_OF_OPENING) < 0.5))


@inline
def opening_due(random_opening: bool, thrown: int) -> bool:
    """Whether the next throw of an unfinished game is made for the player. Arrays work."""
    return random_opening & (thrown < OPENING_THROWS)


@inline
def start_game(game: Struct, key: Key, first: int, opening: int) -> None:
    """Make a struct a new game, before any opening throw."""
    game.count = game.thrown = game.score[0] = game.score[1] = 0
    game.end = 1
    game.first = first
    game.key = key
    game.over = False
    game.random_opening = has_random_opening(key, opening)


@inline
def set_stone(house: Struct, i: int, x: float, y: float) -> None:
    """Put a stone in a house, or take it out of play with NaN."""
    house.x[i], house.y[i] = x, y
    house.square[i] = x * x + y * y


@inline
def view_house(game: Struct, house: Struct) -> None:
    """Fill a house with the stones as they lie."""
    house.count = game.count
    for i in range(game.count):
        set_stone(house, i, game.x[i], game.y[i])
        house.team[i] = game.team[i]


@inline
def house_points(rules: Struct, house: Struct) -> int:
    """The points that a house lies: positive for Coral, negative for Mint."""
    radius = rules.sheet.counting_radius
    return end_points(house.square, house.team, house.count, radius * radius)


@inline
def set_out(rules: Struct, game: Struct, slide: Struct, house: Struct) -> None:
    """Prepare a slide and a house for `try_throw`, as often as it is then called."""
    lay(rules.sheet, slide, game.x, game.y, game.count)
    house.count = game.count + 1
    house.team[game.count] = thrower(game.first, game.thrown)
    for i in range(game.count):
        set_stone(house, i, slide.x[i], slide.y[i])
        house.team[i] = game.team[i]


@inline
def try_throw(
    rules: Struct, game: Struct, slide: Struct, house: Struct, shot: tuple[float, ...]
) -> int:
    """Throw without moving the game on. Fill the house, and return FAIR or the rule broken.

    The slide is left ready for the next `try_throw`, with `struck` telling which stones
    were in a contact.
    """
    sheet = rules.sheet
    thrown = game.count
    disturbed = slide.struck  # By the throw before, which left its stones in the house.
    throw(sheet, slide, shot)
    x, y = slide.x[thrown], slide.y[thrown]
    team = thrower(game.first, game.thrown)
    hit = slide.struck != 0
    broken = rule_broken(rules, game, team, (slide.x, slide.y), hit, was_hogged(sheet, slide))
    if slide.struck | disturbed:
        if puts_stones_back(broken):
            put_back(sheet, slide, game.x, game.y)
        for i in range(thrown):
            set_stone(house, i, slide.x[i], slide.y[i])
        put_back(sheet, slide, game.x, game.y)
    if broken != FAIR:
        x = y = math.nan
    set_stone(house, thrown, x, y)
    return broken


@inner
def _apply_house_rules(rules: Struct, game: Struct, slide: Struct, sweep: Struct) -> None:
    thrown = game.count
    team = thrower(game.first, game.thrown)
    for k in range(sweep.count):
        hogged = was_hogged_in_sweep(rules.sheet, sweep, thrown, k)
        rest = sweep.x[:, k], sweep.y[:, k]
        broken = rule_broken(rules, game, team, rest, sweep.hit[k] != 0, hogged)
        if puts_stones_back(broken):
            for i in range(thrown):
                sweep.x[i, k], sweep.y[i, k] = slide.x[i], slide.y[i]
        if broken != FAIR:
            sweep.x[thrown, k] = sweep.y[thrown, k] = math.nan


@macro
def try_sweep(rules: Struct, game: Struct, slide: Struct, sweep: Struct) -> None:
    """Make each throw that was added to a sweep, under the house rules, without moving the game on.

    The sweep is left holding the house after each.
    """
    finish_sweep(rules.sheet, slide, sweep)
    if any_in_force(rules, game):
        _apply_house_rules(rules, game, slide, sweep)


@inline
def move_on(rules: Struct, game: Struct, house: Struct) -> None:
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
    game.first = next_first(game.first, points)
    game.thrown = 0
    game.end += 1
    game.over = is_finished(rules, game.end, game.score[0] - game.score[1])


@part(
    {game: (RULES[game], GAME, HOUSE, SHOT_TYPES[game]) for game in RULES}, numba.int64, THROW_PARTS
)
def play_into(rules: Struct, game: Struct, house: Struct, shot: tuple[float, ...]) -> int:
    """Play a legal shot exactly, or skip the throw if it is NaN.

    Fills the house and returns FAIR or the rule broken.
    """
    broken = FAIR
    if math.isnan(shot[0]):
        view_house(game, house)
    else:
        slide = new_slide(rules)
        set_out(rules, game, slide, house)
        broken = try_throw(rules, game, slide, house, shot)
    move_on(rules, game, house)
    return broken


@inline
def play(rules: Struct, game: Struct, shot: tuple[float, ...]) -> None:
    """Play a legal shot exactly, or skip the throw if it is NaN."""
    play_into(rules, game, new_house(), shot)
