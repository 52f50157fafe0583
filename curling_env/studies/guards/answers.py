"""The words of a claim's short answer, which follow from its numbers."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from curling_env.experiments.blocks import Finding
from curling_env.experiments.method.verdicts import Weighed, outcome_of, weigh
from curling_env.experiments.words import hand_in_words, in_a_list
from curling_env.game.shots import Hand
from curling_env.reporting.intervals import Estimate
from curling_env.studies.guards.design import PLAYS, StudyCell

_RIGHT = {"holds": "yes", "does not hold": "no"}
_EITHER = "either shot will do"
UNCLEAR = "this run cannot tell"
_NO_CHANGE = "shows no clear gain or loss"


class Gain(NamedTuple):
    """What following the guide gains in one cell. `when` is a clause, or empty for always."""

    cell: StudyCell
    when: str
    size: Estimate


def opposite(size: Estimate) -> Estimate:
    """From one shot's gain over another, the second's gain over the first."""
    return Estimate(-size.value, -size.high, -size.low, size.style)


def by_play(lead: str, clauses: Mapping[str, str], joint: str = ": ") -> str:
    """A sentence for each kind of play, from its clause, or one sentence if the clauses agree.

    Each begins with any words that `lead` in, and then the kind of play and the `joint`.
    """
    if len(set(clauses.values())) == 1:
        clauses = {"": next(iter(clauses.values()))}
    lines = []
    for play, clause in clauses.items():
        head = f"{lead} {play.lower()}".strip()
        line = f"{head}{joint}{clause}" if head else clause
        lines.append(f"{line[0].upper()}{line[1:]}.")
    return "\n".join(lines)


def is_right(findings: Mapping[tuple[StudyCell, str], Weighed], lead: str = "") -> str:
    """In words, whether a claim is right, from its finding in each cell and case."""

    def words(play: str) -> str:
        by_hand: dict[Hand, list[Finding]] = {}
        for (cell, _), found in findings.items():
            if cell.play == play:
                by_hand.setdefault(cell.hand, []).append(found.finding)
        outcome, counts = outcome_of(itertools.chain(*by_hand.values()))
        hand_decides = all(set(own) in ({True}, {False}) for own in by_hand.values())
        if outcome == "holds only when" and hand_decides:
            hands = [f"a {hand_in_words(hand)}" for hand, own in by_hand.items() if all(own)]
            return f"only with {in_a_list(hands)}"
        return _RIGHT.get(outcome, counts or outcome)

    return by_play(lead, {play: words(play) for play in PLAYS})


def _grouped(gains: Iterable[Gain], play: str) -> dict[str, list[Estimate]]:
    """The gains of one kind of play, by their `when`."""
    groups: dict[str, list[Estimate]] = {}
    for gain in gains:
        if gain.cell.play == play:
            groups.setdefault(gain.when, []).append(gain.size)
    return groups


def advice(gains: Sequence[Gain], margin: float, follow: str, instead: str, lead: str = "") -> str:
    """What to do: the shot that is clearly better somewhere, if the other never is."""

    def action(sizes: Sequence[Estimate]) -> str:
        ahead = [weigh(size, margin) for size in sizes]
        behind = [weigh(opposite(size), margin) for size in sizes]
        if True in ahead and True in behind:
            usual = follow if ahead.count(True) >= behind.count(True) else instead
            return f"{usual}, unless the table says otherwise"
        if True in ahead + behind:
            return follow if True in ahead else instead
        return UNCLEAR if None in ahead + behind else _EITHER

    def clause(play: str) -> str:
        actions: dict[str, list[str]] = {}
        for when, sizes in _grouped(gains, play).items():
            actions.setdefault(action(sizes), []).append(when)
        if len(actions) == 1:
            return next(iter(actions))
        if actions.keys() == {_EITHER, UNCLEAR}:
            return UNCLEAR
        return "; ".join(f"{in_a_list(whens)}, {what}" for what, whens in actions.items())

    return by_play(lead, {play: clause(play) for play in PLAYS})


def _span(sizes: Sequence[Estimate]) -> str:
    """The least and the most of some gains or losses, without signs."""
    spec = ".0%" if "share" in sizes[0].style else ".2f"
    values = [abs(size.value) for size in sizes]
    return " to ".join(dict.fromkeys(format(end, spec) for end in (min(values), max(values))))


def _gains_or_loses(sizes: Sequence[Estimate], unit: str) -> str:
    """The clear gains and the clear losses among some cases, each with how many cases it is in."""
    if all(math.isnan(size.value) for size in sizes):
        return "was not measured"
    clear = {
        "gains": [size for size in sizes if size.low > 0],
        "loses": [size for size in sizes if size.high < 0],
    }
    parts = []
    for verb, own in clear.items():
        if own:
            count = "" if len(own) == len(sizes) else f" in {len(own)} of {len(sizes)} cases"
            parts.append(f"{verb} {_span(own)} {unit}{count}")
    return " but ".join(parts) or _NO_CHANGE


def amounts(gains: Sequence[Gain], shot: str, unit: str) -> str:
    """What a shot gains, over all the hands."""

    def clause(play: str) -> str:
        found = {when: _gains_or_loses(own, unit) for when, own in _grouped(gains, play).items()}
        if set(found.values()) == {_NO_CHANGE}:
            return f"{shot} {_NO_CHANGE}"
        parts = (f"{words} {when}".strip() for when, words in found.items())
        return f"{shot} {', and '.join(parts)}"

    return by_play("", {play: clause(play) for play in PLAYS}, ", ")
