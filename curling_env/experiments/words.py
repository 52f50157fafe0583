"""How reports name hands, lists and ranges of figures."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

from curling_env.agents.names.players import Player
from curling_env.experiments.blocks import briefly
from curling_env.game.shots import HANDS, Hand
from curling_env.reporting.intervals import Estimate

_STEADINESS = {"Hard": "steady", "Normal": "middling", "Easy": "shaky"}


def in_a_list(words: Sequence[str]) -> str:
    """Words with commas between them, and "and" before the last."""
    *rest, last = words
    return f"{', '.join(rest)} and {last}" if rest else last


def range_of(sizes: Iterable[Estimate]) -> str:
    """The least and the most of some estimates, without their intervals."""
    known = sorted((size for size in sizes if not math.isnan(size.value)), key=lambda s: s.value)
    ends = dict.fromkeys(briefly(size) for size in known[:1] + known[-1:])
    return " to ".join(ends) or "no data"


def hand_name(hand: Hand) -> str:
    """A hand as the tables of numbers call it."""
    return str(hand).title()


def hand_in_words(hand: Hand | str) -> str:
    """A hand, or its `hand_name`, as in "shaky hand (Easy's)"."""
    name = str(hand).title()
    if name in _STEADINESS:
        return f"{_STEADINESS[name]} hand ({name}'s)"
    return "hand with no error" if name == "Exact" else f"hand of ±({hand})"


def hand_title(hand: Hand | str) -> str:
    """A hand for a heading or a legend, as in "Shaky hand (Easy's)"."""
    words = hand_in_words(hand)
    return words[0].upper() + words[1:]


def _whose(hand: Hand) -> str:
    return (
        f"{hand_name(hand)}'s hand"
        if hand_name(hand) in _STEADINESS
        else f"a {hand_in_words(hand)}"
    )


def hands_of(players: Iterable[Player]) -> str:
    """What some players throw with, as in "Hard's hand (but Easy's hand for easy)"."""
    hands = {player.name: player.hand for player in players}
    counts = Counter(hands.values())
    usual = HANDS["hard"] if HANDS["hard"] in counts else counts.most_common(1)[0][0]
    others = [f"{_whose(hand)} for {name}" for name, hand in hands.items() if hand != usual]
    return f"{_whose(usual)} (but {in_a_list(others)})" if others else _whose(usual)
