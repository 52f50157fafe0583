"""What each reviewed throw cost, and the match score lost a game over any group of them."""

import math
from dataclasses import dataclass

import numpy as np

from curling_env.game.batch import GameBatch
from curling_env.game.shot_kinds import KINDS, NAMES, foresee
from curling_env.reporting.intervals import Estimate, student_margin

HAMMERS = ("with hammer", "without hammer")
STANDINGS = ("behind", "level", "ahead")

_COST = np.dtype(
    [
        *((name, "i8") for name in ("game", "end", "throw", "left", "hammer", "standing")),
        *((name, "i8") for name in ("thrown", "better", "better_kind")),
        ("choice", "f8"),
        ("hand", "f8"),
    ]
)


def cost_rows(
    games: np.ndarray, positions: GameBatch, shots: np.ndarray, costs: np.ndarray
) -> np.ndarray:
    """A row for each of k throws, as `Costs` holds them.

    Args:
        games: (k,) the number of each one's game.
        shots: (k, 2, size) the shot that was chosen, and the better one.
        costs: (k, 2) of the choice, and of the hand.
    """
    rows = np.zeros(len(positions), _COST)
    rows["game"] = games
    rows["end"] = positions.end
    rows["throw"] = positions.thrown + 1
    rows["left"] = positions.throws_left
    rows["hammer"] = positions.to_throw == positions.first
    rows["standing"] = 1 + np.sign(positions.lead * (1 - 2 * positions.to_throw))
    outcomes = foresee(positions, shots)
    rows["thrown"], rows["better"] = outcomes["name"].T
    rows["better_kind"] = outcomes["kind"][:, 1]
    rows["choice"], rows["hand"] = costs.T
    return rows


@dataclass(frozen=True, eq=False)
class Costs:
    """The throws of some games, each with its cost.

    Attributes:
        rows: from `cost_rows`. `hammer` is an index in `HAMMERS`, `standing` in `STANDINGS`,
            `thrown` and `better` in `NAMES`, and `better_kind` in `KINDS`. `left` counts the end's
            throws still to come.
        weight: how many throws each row stands for.
        unseen: for the choice and the hand, the most that the play-outs may have missed by luck, in
            all the games together. It keeps a run of equal results from passing for certainty.
    """

    rows: np.ndarray
    games: int
    weight: float = 1.0
    unseen: tuple[float, float] = (0.0, 0.0)

    def lost(self, which: np.ndarray | slice = slice(None), cause: str = "choice") -> Estimate:
        """The match score lost a game at some rows. Games are independent, and throws are not."""
        rows = self.rows[which]
        by_game = np.bincount(rows["game"], self.weight * rows[cause], self.games)
        unseen = self.unseen[cause == "hand"] / self.games
        margin = math.hypot(student_margin(by_game), unseen)
        mean = float(by_game.mean())
        return Estimate(mean, mean - margin, mean + margin)

    def by(self, *fields: str, among: np.ndarray | None = None) -> dict[tuple[int, ...], Estimate]:
        """What the choices lost for each set of values that some fields take, in order."""
        values = np.column_stack([self.rows[field] for field in fields])
        among = np.ones(len(values), bool) if among is None else among
        groups = np.unique(values[among], axis=0).tolist()
        return {tuple(one): self.lost(among & (values == one).all(axis=1)) for one in groups}

    def by_situation(self) -> dict[tuple[str, str], Estimate]:
        """By the hammer and the score."""
        return {
            (HAMMERS[hammer], STANDINGS[standing]): lost
            for (hammer, standing), lost in self.by("hammer", "standing").items()
        }

    def by_kind(self) -> dict[str, Estimate]:
        """By the kind of the better shot."""
        better = self.rows["better_kind"]
        return {kind: self.lost(better == index) for index, kind in enumerate(KINDS)}

    def by_change(self, among: np.ndarray | None = None) -> dict[tuple[str, str], Estimate]:
        """By curlers' names for the shot that was thrown and the better one, dearest first."""
        changes = self.by("thrown", "better", among=among).items()
        ranked = sorted(changes, key=lambda change: -change[1].value)
        return {(NAMES[thrown], NAMES[better]): lost for (thrown, better), lost in ranked}
