"""A review's findings: the few plain sentences with which it opens."""

import numpy as np

from curling_env.evaluation.review.costs import HAMMERS, STANDINGS, Costs
from curling_env.game.numbering import ThrowNumber
from curling_env.reporting.intervals import Estimate

_MOST_OF = 0.7
"""One end is named alone if it has this share of what a throw loses in all the ends."""
_PLACES = {1: "last", 2: "second-last"}


def change_words(thrown: str, better: str) -> str:
    """Such as "playing a take-out where a draw was better"."""
    article = "another" if thrown == better else "a"
    return f"playing a {thrown} where {article} {better} was better"


def _amount(lost: Estimate, total: Estimate) -> str:
    words = f"{lost} a game"
    if total.low > 0 and 0 < lost.value < total.value:
        words += f", or {lost.value / total.value:.0%} of the total"
    return words


def _dearest_throw(costs: Costs) -> tuple[str, np.ndarray]:
    """Words for the place in an end, or the one throw, that loses most, and its rows."""
    by_place = costs.by("throw", "left")
    throw, left = max(by_place, key=lambda place: by_place[place].value)
    rows = (costs.rows["throw"] == throw) & (costs.rows["left"] == left)
    by_end = costs.by("end", among=rows)
    (end,) = max(by_end, key=lambda one: by_end[one].value)
    if by_end[end,].value >= _MOST_OF * by_place[throw, left].value:
        words = str(ThrowNumber(end, throw))
        if left in _PLACES:
            words += f" (its {_PLACES[left]} stone)"
        return words, rows & (costs.rows["end"] == end)
    if left in _PLACES:
        return f"an end's {_PLACES[left]} stone (throw {throw})", rows
    return f"throw {throw} of an end", rows


def _of_throws_and_kinds(costs: Costs, total: Estimate) -> list[str]:
    """The dearest throw and the dearest change of kind, with the dearer of the two first."""
    where, rows = _dearest_throw(costs)
    there = costs.lost(rows)
    how = change_words(*next(iter(costs.by_change(among=rows))))
    change, changed = next(iter(costs.by_change().items()))
    on_throw = f"on {where}: {_amount(there, total)}. There it is lost above all by {how}."
    by_change = f"by {change_words(*change)}: {_amount(changed, total)}."
    if there.value >= changed.value:
        return [f"Most is lost {on_throw}", f"Of the kinds of shot, most is lost {by_change}"]
    return [f"Most is lost {by_change}", f"Of the throws, most is lost {on_throw}"]


def _of_situations(costs: Costs, total: Estimate) -> str:
    situations = costs.by("hammer", "standing")
    hammer, standing = max(situations, key=lambda one: situations[one].value)
    rows = (costs.rows["hammer"] == hammer) & (costs.rows["standing"] == standing)
    return (
        f"The dearest situation is to be {STANDINGS[standing]}, {HAMMERS[hammer]}, as in "
        f"{rows.mean():.0%} of the throws: {_amount(situations[hammer, standing], total)}."
    )


def findings(costs: Costs) -> list[str]:
    """Where most is lost, by what kind of shot, in what situation, and whether by choice."""
    total = costs.lost()
    hand = costs.lost(cause="hand")
    causes = f"In all, the choices cost {total} a game, and the hand's errors {hand}."
    if not costs.rows["hand"].any():
        causes = f"In all, the choices cost {total} a game. Nothing was lost to the hand's errors."
    if not costs.rows["choice"].any():
        return ["No other shot did better than the ones that were chosen.", causes]
    groups = [total, *costs.by("throw").values(), *costs.by_change().values()]
    if all(lost.low <= 0 for lost in groups):
        return ["No loss is clearly above zero. A larger review may find one.", causes]
    return [*_of_throws_and_kinds(costs, total), _of_situations(costs, total), causes]
