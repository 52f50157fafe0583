"""The house rules, which can remove a thrown stone. Every way of throwing asks them here.

A rule is switched on by a field of `Rules`. It has an entry in `HOUSE_RULES`, a test in
`rule_broken`, and a line in `may_break`, which lets fast paths pass over throws that are safe.
"""

import math
from typing import NamedTuple

from curling_env.physics.games import is_in_front
from curling_env.support.jit import Struct, inline, inner


class HouseRule(NamedTuple):
    """A rule's field in `Rules`, and the caption of a throw that broke it."""

    name: str
    caption: str


FAIR, HOGGED, GUARD_ZONE_BROKEN, TICKED = range(4)
HOUSE_RULES = {
    HOGGED: HouseRule("hog_rule", "Short of the hog line"),
    GUARD_ZONE_BROKEN: HouseRule("free_guard_zone", "Free guard zone broken"),
    TICKED: HouseRule("no_tick", "No-tick rule broken"),
}


@inline
def may_break(rules: Struct, game: Struct, hit: bool, hogged: bool) -> bool:
    """Whether a game's next throw could break a rule, given whether it hits and is hogged.

    A throw for which this is false is never shown to `rule_broken`. A rule that turns on anything
    else, such as where the stone rests, answers true whenever it is switched on.
    """
    in_guard_zone = hit & (game.thrown < rules.free_guard_zone)  # This covers no-tick too.
    return in_guard_zone | (hogged & (rules.hog_rule != 0))


@inline
def any_in_force(rules: Struct, game: Struct) -> bool:
    """Whether any throw at all could break a rule at a game's next throw."""
    with_a_hit = may_break(rules, game, True, True) | may_break(rules, game, True, False)
    without = may_break(rules, game, False, True) | may_break(rules, game, False, False)
    return with_a_hit | without


@inner
def _guard_rule_broken(rules: Struct, game: Struct, thrower: int, rest_x: Struct) -> int:
    """The rule that a throw in the free guard zone broke by moving an opposing guard, or FAIR."""
    radius = rules.sheet.counting_radius
    stone_radius = 0.5 * rules.sheet.stone_diameter
    broken = FAIR
    for i in range(game.count):
        x, y = game.x[i], game.y[i]
        is_guard = is_in_front(rules.sheet, x, y) and x * x + y * y > radius * radius
        if not is_guard or game.team[i] == thrower:
            continue
        if math.isnan(rest_x[i]):
            return GUARD_ZONE_BROKEN
        if rules.no_tick and abs(x) <= stone_radius < abs(rest_x[i]):
            broken = TICKED
    return broken


@inline
def rule_broken(
    rules: Struct,
    game: Struct,
    thrower: int,
    rest: tuple[Struct, Struct],
    hit: bool,
    hogged: bool,
) -> int:
    """The rule that a throw broke, or FAIR. If it broke one, the thrown stone is removed.

    Args:
        game: as it was before the throw.
        thrower: the thrown stone's team.
        rest: the x and the y of each stone afterwards, or NaN if it is out of play. The thrown
            stone's are at `game.count`.
        hit: whether the thrown stone touched another.
        hogged: whether it stopped short of the hog line, as its game's physics counts that.
    """
    if not may_break(rules, game, hit, hogged):
        return FAIR
    if hit and game.thrown < rules.free_guard_zone:
        broken = _guard_rule_broken(rules, game, thrower, rest[0])
        if broken != FAIR:
            return broken
    if hogged and rules.hog_rule:
        return HOGGED
    return FAIR


@inline
def puts_stones_back(broken: int) -> bool:
    """Whether the other stones return to their places after a throw that broke some rule."""
    return (broken == GUARD_ZONE_BROKEN) | (broken == TICKED)
