"""The words that the terminal, the plot and the printed sheet share."""

from fractions import Fraction

from curling_env.dice.rules import BUTTON, GUARD_RING, OUTER_RING, TAKEOUT_ROLL, DiceRules

VARIATIONS = {
    "guard": ("Guard", "A stone on ring 5 is a guard: a take-out removes one guard and no more."),
    "double_takeout": ("Double take-out", "A 12 removes the other team's two closest stones."),
    "mixed_doubles": (
        "Mixed doubles",
        "Five throws a team, and each starts with a stone on ring 6.",
    ),
    "skins": ("Skins", "An end is worth one prize, a blank carries it on, and most prizes wins."),
}
"""For each field of `DiceRules`, the variation's name and its rule."""

GAME_RESULTS = {
    "level": "Level after the regular ends",
    "drawn": "Drawn",
    "first_hammer_wins": "The first hammer wins",
    "first_hammer_loses": "The first hammer loses",
}
"""The label of each field that `Odds` and `Sample` share."""


def counted(number: int, noun: str) -> str:
    """A number with its noun, such as "1 end" or "6 ends"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percent(chance: Fraction | float, places: int = 2) -> str:
    """A percentage that reads 0 or 100 only when it is exactly so."""
    step = 10.0**-places
    if 0 < 100 * chance < step / 2:
        return f"<{step:.{places}f}%"
    if 100 - step / 2 < 100 * chance < 100:
        return f">{100 - step:.{places}f}%"
    return f"{float(chance):.{places}%}"


def variations(rules: DiceRules) -> list[tuple[str, str]]:
    """The name and rule of each variation in play."""
    return [words for field, words in VARIATIONS.items() if getattr(rules, field)]


def describe(rules: DiceRules) -> str:
    """The rules in one line."""
    names = ", ".join(name for name, _ in variations(rules)) or "Plain game"
    extra = "extra ends until decided" if rules.until_decided else "one extra end if level"
    return f"{names}: {counted(rules.ends, 'end')}, {extra}"


def effect(roll: int, rules: DiceRules) -> str:
    """What a roll does, for the dice chart."""
    if roll < OUTER_RING:
        return "Out of play"
    if roll >= TAKEOUT_ROLL:
        kind = "Double take-out" if rules.double_takeout and roll == BUTTON else "Take-out"
        return f"{kind}, then ring {roll}"
    return f"Guard on ring {roll}" if rules.guard and roll == GUARD_RING else f"Ring {roll}"


def end_result(points: int) -> str:
    """An end's result, given in points as the hammer team sees them."""
    if points == 0:
        return "Blank end"
    return f"Hammer scores {points}" if points > 0 else f"Steal of {-points}"
