"""Why an arm has no shot: the condition that none met, and what the nearest shots were."""

import numpy as np

from curling_env.agents.search.rounds import wide_shots
from curling_env.experiments.method.arms import Arm, Condition
from curling_env.game.batch import GameBatch
from curling_env.game.shot_kinds import KINDS, THROW_AWAY, foresee

_SHOTS, _POSITIONS = 60_000, 20


def _classed(kinds: np.ndarray) -> str:
    counts = np.bincount(kinds, minlength=len(KINDS))
    common = [kind for kind in np.argsort(-counts, kind="stable")[:3] if counts[kind]]
    return ", ".join(f"{KINDS[kind]} ({counts[kind]:,})" for kind in common)


def _reached(condition: Condition, near: np.ndarray) -> str:
    if condition.values is None:
        return ""
    values = condition.values[near]
    if not len(values := values[~np.isnan(values)]):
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
    shots = games.rules.physics.shot_space.clamp(wide_shots(games, _SHOTS // len(games)))
    outcomes, tried = foresee(games, shots), f"{shots[..., 0].size:,} shots tried"
    conditions, kinds = arm.conditions(shots, outcomes), outcomes["kind"]
    if found := int(arm.allows(games, shots).sum()):
        return f"Only {found:,} of {tried} belong to it, so it needs a larger budget."
    if arm.forbid:
        return f"It forbids all {tried}, which were classed as {_classed(kinds.ravel())}."
    met = np.array([condition.met for condition in conditions])
    missed = (~met).sum(axis=0)
    nearest = missed == missed.min()
    never = [condition for condition in conditions if not condition.met.any()]
    if never or missed.min() > 1:
        blamed = never or [c for c in conditions if not c.met[nearest].all()]
        names = (" or " if never else " and ").join(f"“{c.name}”" for c in blamed)
        return (
            f"None of {tried} met {names}{'' if never else ' together'}. The nearest were classed "
            f"as {_classed(kinds[nearest])}{_reached(blamed[0], nearest) * (len(blamed) == 1)}."
        )
    clauses = [
        f"Those that missed only “{condition.name}” were classed as "
        f"{_classed(kinds[near])}{_reached(condition, near)}.{_why_no_guard(arm, kinds[near])}"
        for condition in conditions
        if (near := nearest & ~condition.met).any()
    ]
    return " ".join([f"None of {tried} met every condition.", *clauses])
