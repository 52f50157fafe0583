"""The rules written out plainly on lists, sharing no code with the package."""

import itertools
from collections import Counter
from fractions import Fraction

from curling_env.dice import DiceRules

SUMS = Counter(a + b for a in range(1, 7) for b in range(1, 7))
SWITCHES = "guard", "double_takeout", "mixed_doubles", "skins", "until_decided"
COMBINATIONS = [
    DiceRules(**dict(zip(SWITCHES, values, strict=True)))
    for values in itertools.product((False, True), repeat=len(SWITCHES))
]


def label(rules):
    return "+".join(rules.changed()) or "plain"


def throw(rules, mine, theirs, roll):
    theirs = sorted(theirs)
    if roll >= 11 and rules.guard and 5 in theirs:
        theirs.remove(5)
    elif roll >= 11:
        del theirs[-2 if roll == 12 and rules.double_takeout else -1 :]
    return [*mine, roll] if roll >= 5 else list(mine), theirs


def points(mine, theirs):
    def counting(side, other):
        return sum(ring > max(other, default=0) for ring in side)

    return counting(mine, theirs) - counting(theirs, mine)


def spread(rules, mine, theirs, throws):
    """The chance of each result for the next thrower, by trying every sequence of rolls."""
    ways = Counter()
    for rolls in itertools.product(SUMS, repeat=throws):
        sides, weight = [mine, theirs], 1
        for i, roll in enumerate(rolls):
            sides[i % 2], sides[1 - i % 2] = throw(rules, sides[i % 2], sides[1 - i % 2], roll)
            weight *= SUMS[roll]
        ways[points(*sides)] += weight
    return {result: Fraction(count, 36**throws) for result, count in ways.items()}


def two_end_game(rules, end):
    """Level, won and lost for the first hammer, by trying every pair of results."""
    scores = sum(chance for result, chance in end.items() if result > 0)
    steals = sum(chance for result, chance in end.items() if result < 0)
    scale = scores + steals if rules.until_decided else 1
    level = won = lost = 0
    for results in itertools.product(end, repeat=2):
        lead, hammer, prize, chance = 0, 1, 1, end[results[0]] * end[results[1]]
        for result in results:
            sign = (result > 0) - (result < 0)
            lead += hammer * (sign * prize if rules.skins else result)
            prize = 1 if result else prize + 1
            hammer = -hammer if result > 0 else hammer
        won, lost = won + chance * (lead > 0), lost + chance * (lead < 0)
        if lead == 0:
            level += chance
            won += chance * (scores if hammer == 1 else steals) / scale
            lost += chance * (steals if hammer == 1 else scores) / scale
    return level, won, lost
