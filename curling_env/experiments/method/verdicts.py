"""From intervals to verdicts, by one rule."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from curling_env.experiments.blocks import FINDINGS, Case, Finding, Verdict
from curling_env.experiments.words import hand_title
from curling_env.game.shots import Hand
from curling_env.reporting.intervals import Estimate

RULE = (
    "A case is a “yes” when its interval lies above zero and its estimate reaches the smallest "
    "difference that matters. It is a “no” when the whole interval lies below that difference. "
    "Otherwise it is unclear."
)


class Weighed(NamedTuple):
    """A finding, and the figure that it rests on."""

    finding: Finding
    size: Estimate


def weigh(gain: Estimate, margin: float) -> Finding:
    """Apply `RULE` to the gain that a claim promises."""
    if gain.low > 0 and gain.value >= margin:
        return True
    return False if gain.high < margin else None


def weighed(gain: Estimate, margin: float) -> Weighed:
    """A gain with its finding."""
    return Weighed(weigh(gain, margin), gain)


def reaches(share: Estimate, level: float) -> Finding:
    """True if all of an interval reaches a level, False if none of it does, and else None."""
    if share.low >= level:
        return True
    return False if share.high < level else None


def outcome_of(findings: Iterable[Finding]) -> tuple[str, str]:
    """The outcome of a verdict on some findings, and if they differ, how many there are of each."""
    found = list(findings)
    seen = set(found)
    if len(seen) == 1:
        return {True: "holds", False: "does not hold", None: "not settled"}[seen.pop()], ""
    first, *rest = (
        f"{word} in {found.count(one)}" for one, word in FINDINGS.items() if one in seen
    )
    counts = ", ".join([f"{first} of {len(found)} cases", *rest])
    outcome = "holds only when" if {True, False} <= seen else "not settled"
    return outcome, counts


def verdict_on(claim: str, play: str, findings: Mapping[tuple[Hand, str], Weighed]) -> Verdict:
    """The verdict on a claim for one kind of play, from its finding for each hand and case."""
    cases = [Case(hand_title(hand), case, *found) for (hand, case), found in findings.items()]
    return Verdict(claim, play, *outcome_of(case.finding for case in cases), cases)
