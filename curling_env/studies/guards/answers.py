"""The words of a claim's short answer, which follow from its numbers."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from curling_env.experiments.blocks import briefly
from curling_env.experiments.method.verdicts import Weighed, hand_in_words, outcome_of, weigh
from curling_env.reporting.intervals import Estimate
from curling_env.studies.guards.design import PLAYS, StudyCell

_RIGHT = {"holds": "yes", "does not hold": "no"}
_EITHER, _UNCLEAR = "either shot will do", "neither shot is clearly better"


class Gain(NamedTuple):
    """What following the guide gains in one cell. `when` is a clause, or empty for always."""

    cell: StudyCell
    when: str
    size: Estimate


def opposite(size: Estimate) -> Estimate:
    """The other shot's gain."""
    return Estimate(-size.value, -size.high, -size.low, size.style)


def listed(words: Sequence[str]) -> str:
    """Words with commas between them, and "and" before the last."""
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def by_play(lead: str, clauses: Mapping[str, str], joint: str = ": ") -> str:
    """After any words that lead in, one line if the kinds of play agree, and else one for each."""
    if len(set(clauses.values())) == 1:
        clauses = {"": next(iter(clauses.values()))}
    heads = (" ".join(filter(None, [lead, play.lower()])) for play in clauses)
    lines = (joint.join(filter(None, line)) for line in zip(heads, clauses.values(), strict=True))
    return "\n".join(f"{line[0].upper()}{line[1:]}." for line in lines)


def is_right(findings: Mapping[tuple[StudyCell, str], Weighed], lead: str = "") -> str:
    """Whether a claim is right."""

    def words(play: str) -> str:
        found = [(c.hand, f.finding) for (c, _), f in findings.items() if c.play == play]
        outcome, counts = outcome_of(finding for _, finding in found)
        by_hand = dict(found)
        if outcome == "holds only when" and all(by_hand[h] is f is not None for h, f in found):
            return "only with " + listed([f"a {hand_in_words(h)}" for h in by_hand if by_hand[h]])
        return _RIGHT.get(outcome, counts or outcome)

    return by_play(lead, {play: words(play) for play in PLAYS})


def _grouped(gains: Iterable[Gain], play: str) -> dict[str, list[Estimate]]:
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
            return f"{usual}, unless the grid says otherwise"
        if True in ahead + behind:
            return follow if True in ahead else instead
        return _UNCLEAR if None in ahead + behind else _EITHER

    def clause(play: str) -> str:
        actions: dict[str, list[str]] = {}
        for when, sizes in _grouped(gains, play).items():
            actions.setdefault(action(sizes), []).append(when)
        if len(actions) == 1:
            return next(iter(actions))
        if actions.keys() == {_EITHER, _UNCLEAR}:
            return _UNCLEAR
        return "; ".join(f"{listed(whens)}, {what}" for what, whens in actions.items())

    return by_play(lead, {play: clause(play) for play in PLAYS})


def span(sizes: Iterable[Estimate]) -> str:
    """The least and the most of some estimates, without their intervals."""
    known = sorted((size for size in sizes if not math.isnan(size.value)), key=lambda s: s.value)
    ends = dict.fromkeys(briefly(size) for size in known[:1] + known[-1:])
    return " to ".join(ends) or "no data"


def _gains_or_loses(sizes: Sequence[Estimate], unit: str) -> str:
    """The range of some gains, with words in place of signs."""
    values = [size.value for size in sizes if not math.isnan(size.value)]
    if not values:
        return "was not measured"
    spec = ".0%" if "share" in sizes[0].style else ".2f"
    least, most = round(min(values), 2), round(max(values), 2)
    if least < 0 < most:
        return f"goes from losing {-least:{spec}} to gaining {most:{spec}} {unit}"
    ends = dict.fromkeys(format(end, spec) for end in sorted([abs(least), abs(most)]))
    return f"{'loses' if least < 0 else 'gains'} {' to '.join(ends)} {unit}"


def amounts(gains: Sequence[Gain], shot: str, unit: str) -> str:
    """What a shot gains, over all the hands."""

    def clause(play: str) -> str:
        groups = _grouped(gains, play).items()
        parts = (f"{_gains_or_loses(sizes, unit)} {when}".strip() for when, sizes in groups)
        return f"{shot} {', and '.join(parts)}"

    return by_play("", {play: clause(play) for play in PLAYS}, ", ")
