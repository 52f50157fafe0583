"""Why an arm has no shot: the condition that none met, and what the nearest shots were."""

import numpy as np

from curling_env.experiments.method.arms import Arm, Condition, scattered
from curling_env.game.batch import GameBatch
from curling_env.game.shot_kinds import KINDS, NAMES, THROW_AWAY, foresee

_SHOTS = 60_000
"""How many are tried, over all the positions."""
_POSITIONS = 20


def _classed(kinds: np.ndarray) -> str:
    """The three commonest kinds or names among some shots, with their counts."""
    counts = np.bincount(kinds, minlength=len(NAMES))
    common = [kind for kind in np.argsort(-counts, kind="stable")[:3] if counts[kind]]
    return ", ".join(f"{NAMES[kind]} ({counts[kind]:,})" for kind in common)


def _reached(condition: Condition, near: np.ndarray) -> str:
    """A clause on the numbers that the `near` shots had, if the condition is a range."""
    if condition.values is None:
        return ""
    values = condition.values[near]
    values = values[~np.isnan(values)]
    if not len(values):
        return ", and left no such stone"
    ends = dict.fromkeys(f"{end.round(2):z.4g}" for end in (values.min(), values.max()))
    return f", and reached {' to '.join(ends)}"


def _why_no_guard(arm: Arm, kinds: np.ndarray) -> str:
    if arm.kind == ("guard",) and (kinds == THROW_AWAY).all():
        return (
            " A stone that is in the way of no throw into the house is not a guard, so leave out "
            "“kind” to ask about that place."
        )
    return ""


def why_no_shot(arm: Arm, games: GameBatch) -> str:
    """A sentence on the positions in which a search found no shot of an arm."""
    games = games.take(np.arange(len(games))[:_POSITIONS])
    shots = games.rules.physics.shot_space.clamp(scattered(games, _SHOTS // len(games)))
    outcomes = foresee(games, shots)
    by_name = any(kind not in KINDS for kind in arm.kind or ())
    kinds = outcomes["name" if by_name else "kind"]
    conditions = arm.conditions(shots, outcomes)
    tried = f"{kinds.size:,} shots tried"
    if found := int(arm.allows(games, shots).sum()):
        return f"Only {found:,} of {tried} belong to it, so it needs a larger budget."
    if arm.forbid:
        return f"It forbids all {tried}, which were classed as {_classed(kinds.ravel())}."
    met = np.array([condition.met for condition in conditions])
    missed = (~met).sum(axis=0)
    nearest = missed == missed.min()
    never = [condition for condition in conditions if not condition.met.any()]
    if never or missed.min() > 1:
        if never:
            blamed = never
            names = " or ".join(f"“{condition.name}”" for condition in blamed)
        else:
            blamed = [condition for condition in conditions if not condition.met[nearest].all()]
            names = " and ".join(f"“{condition.name}”" for condition in blamed) + " together"
        reached = _reached(blamed[0], nearest) if len(blamed) == 1 else ""
        return (
            f"None of {tried} met {names}. The nearest were classed as "
            f"{_classed(kinds[nearest])}{reached}."
        )
    clauses = []
    for condition in conditions:
        near = nearest & ~condition.met
        if near.any():
            clauses.append(
                f"Those that missed only “{condition.name}” were classed as "
                f"{_classed(kinds[near])}{_reached(condition, near)}."
                + _why_no_guard(arm, kinds[near])
            )
    return " ".join([f"None of {tried} met every condition.", *clauses])
