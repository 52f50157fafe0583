"""Where a search's chances are known to come true, so that nothing promises them elsewhere.

`curling experiment calibration` checked them for one player of each game, against itself, under
that game's own rules and with one hand. Anywhere else they can be far off: with other rules, a
position that the search rates as a sure win can be a sure draw.
"""

from collections.abc import Iterable

from curling_env.agents.names.players import Player
from curling_env.game.rules import Rules
from curling_env.game.shots import HANDS, Hand

_CHECKED_RULES = {"master": Rules(), "ice-master": Rules.ice()}
_CHECKED_HAND = HANDS["hard"]


def unchecked(search: Player, rules: Rules, hands: Iterable[Hand]) -> str:
    """What was never checked about a search's chances, as in "under these rules", or else ""."""
    if not isinstance(search.source, str) or search.source not in _CHECKED_RULES or search.settings:
        return "for this player"
    reasons = []
    if rules != _CHECKED_RULES[search.source]:
        reasons.append("under these rules")
    others = [str(hand) for hand in dict.fromkeys(hands) if hand != _CHECKED_HAND]
    if others:
        reasons.append(f"with the {' or '.join(others)} hand")
    return " or ".join(reasons)
