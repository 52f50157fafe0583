"""From intervals to verdicts, by one rule."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from curling_env.experiments.blocks import Verdict
from curling_env.game.shots import Hand
from curling_env.reporting.intervals import Estimate

Finding = bool | None
"""Whether the numbers bear a claim out, rule it out, or do neither."""

Case = TypeVar("Case", bound=str | tuple[str, str])
"""A clause, as in "you have the hammer", or a clause and the words that narrow it."""

RULE = (
    "A difference bears a claim out when its interval lies above zero and its estimate reaches "
    "the smallest difference that matters. It rules the claim out when the whole interval lies "
    "below that difference. Otherwise it is not settled."
)


def weigh(gain: Estimate, margin: float) -> Finding:
    """Apply `RULE` to the gain that a claim promises."""
    if gain.low > 0 and gain.value >= margin:
        return True
    return False if gain.high < margin else None


def reaches(share: Estimate, level: float) -> Finding:
    """Whether the whole of an interval lies on one side of a level."""
    return True if share.low >= level else False if share.high < level else None


def hand_name(hand: Hand) -> str:
    """A hand as the report calls it."""
    return str(hand).title()


def either(words: Sequence[str]) -> str:
    """Words with commas between them, and "or" before the last."""
    return " or ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _in_words(chosen: Sequence[Case], cases: Sequence[Case]) -> list[list[str]]:
    """The clauses that stand alone, being chosen however they are narrowed, and then the others."""
    partial = {case[0] for case in cases if isinstance(case, tuple) and case not in chosen}
    parts = [case if isinstance(case, tuple) else (str(case),) for case in chosen]
    alone = list(dict.fromkeys(part[0] for part in parts if part[0] not in partial))
    narrowed = [" ".join(part) for part in parts if part[0] in partial]
    return [words for words in (alone, narrowed) if words]


def _when(findings: Mapping[tuple[Hand, Case], Finding], wanted: Finding) -> str:
    """The cases with one finding, as a clause that says no more than it must."""
    hands = list(dict.fromkeys(hand for hand, _ in findings))
    cases = list(dict.fromkeys(case for _, case in findings))
    groups: dict[tuple[Hand, ...], list[Case]] = {}
    for case in cases:
        if chosen := tuple(hand for hand in hands if findings[hand, case] is wanted):
            groups.setdefault(chosen, []).append(case)
    clauses = []
    for chosen, alike in sorted(groups.items(), key=lambda group: -len(group[0])):
        hand = f"the hand is {either([hand_name(hand) for hand in chosen])}"
        if len(alike) == len(cases):
            clauses.append(hand)
            continue
        for words in _in_words(alike, cases):
            joint = "and either" if len(words) > 1 else "and"
            every_hand = len(chosen) == len(hands)
            clauses.append(either(words) if every_hand else f"{hand}, {joint} {either(words)}")
    return "; or when ".join(clauses)


def judge(claim: str, play: str, findings: Mapping[tuple[Hand, Case], Finding]) -> Verdict:
    """The verdict over every hand and case."""
    seen = set(findings.values())
    if len(seen) == 1:
        outcomes = {True: "holds", False: "does not hold", None: "not settled"}
        return Verdict(claim, play, outcomes[seen.pop()])
    if {True, False} <= seen:
        unsure = sum(finding is None for finding in findings.values())
        rest = f" ({unsure} of the {len(findings)} cases not settled)" if unsure else ""
        return Verdict(claim, play, "holds only when", _when(findings, True) + rest)
    known = True in seen
    settled = f"it {'holds' if known else 'does not hold'} when {_when(findings, known)}"
    return Verdict(claim, play, "not settled", settled)
