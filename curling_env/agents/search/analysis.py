"""A search player's view of one position: the best throws, their chances, and a map of value."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from curling_env.agents.base import batch_of_one
from curling_env.agents.search.player import SearchPlayer
from curling_env.agents.search.rounds import Found, wide_shots
from curling_env.agents.search.valuing import POINTS
from curling_env.game.batch import GameBatch
from curling_env.game.shots import Hand, Shot
from curling_env.game.state import GameState

_ERRORS_A_SIDE = 9
_APART = np.array([0.025, 0.06])
"""Listed throws differ by this much in angle or in weight, so that each is another idea."""
_MAP_STEPS = (0.004, 0.006)


@dataclass(frozen=True)
class Option:
    """A throw, and what the thrower can expect of it with the hand's error allowed for.

    The chances are those of the search playing on against the opponents that it was trained on,
    which for `master` is itself.

    Attributes:
        value: what the search plays for: the expected match score, or the end's points.
        spread: the chance of each score of this end, as the thrower sees it.
    """

    shot: Shot
    value: float
    win: float
    draw: float
    loss: float
    spread: dict[int, float]

    @property
    def points(self) -> float:
        """The expected score of this end."""
        return sum(points * chance for points, chance in self.spread.items())

    def to_dict(self) -> dict[str, Any]:
        """The option, ready for JSON."""
        numbers = {name: getattr(self, name) for name in ("value", "win", "draw", "loss", "points")}
        spread = {str(points): chance for points, chance in self.spread.items()}
        return {"angle": self.shot.angle, "weight": self.shot.weight, **numbers, "spread": spread}


@dataclass(frozen=True, eq=False)
class Analysis:
    """What `analyze` found.

    Attributes:
        objective: "match" or "points", which is what values measure.
        options: the best throws, best first.
        angles: (a,) and weights: (w,), the axes of the map.
        values: (w, a) the value of intending each throw, with the hand's error allowed for.
    """

    state: GameState
    hand: Hand
    objective: str
    options: tuple[Option, ...]
    angles: np.ndarray
    weights: np.ndarray
    values: np.ndarray


def _options(player: SearchPlayer, games: GameBatch, shots: np.ndarray) -> list[Option]:
    """Judge (m, 2) shots in a batch of one game."""
    spreads = player.forecast(games, shots[None], _ERRORS_A_SIDE)[0].astype(float)
    spreads /= spreads.sum(axis=1, keepdims=True)
    chances = spreads @ player.game_chances(games)[0]
    values = chances @ (1.0, 0.5, 0.0) if player.objective == "match" else spreads @ POINTS
    options = []
    for shot, value, (win, draw, loss), spread in zip(
        shots, values.tolist(), chances.tolist(), spreads.tolist(), strict=True
    ):
        possible = {p: c for p, c in zip(POINTS.tolist(), spread, strict=True) if c > 0}
        options.append(Option(Shot(*shot), value, win, draw, loss, possible))
    return options


def _blur(values: np.ndarray, bound: float, step: float) -> np.ndarray:
    """Average each row over a uniform error. Past the edge a shot is clamped to it."""
    reach = int(np.ceil(bound / step))
    cells = np.clip(bound / step + 0.5 - np.abs(np.arange(-reach, reach + 1)), 0, 1)
    padded = np.pad(values, ((0, 0), (reach, reach)), mode="edge")
    return np.lib.stride_tricks.sliding_window_view(padded, len(cells), 1) @ (cells / cells.sum())


def judge(state: GameState, shot: Shot, player: SearchPlayer) -> Option:
    """What a search player expects of one intended shot."""
    state.rules.physics.check_shot((shot.angle, shot.weight))
    games = batch_of_one(state, np.random.default_rng(0))
    return _options(player, games, np.array([[shot.angle, shot.weight]]))[0]


def best_options(
    state: GameState, player: SearchPlayer, count: int = 5, seed: int = 0
) -> tuple[Option, ...]:
    """Up to `count` distinct throws, best first."""
    games = batch_of_one(state, np.random.default_rng(seed))
    best, field = player.search(games)
    # The search narrows to one idea, so the other ideas come from a scatter of their own.
    wide = wide_shots(games, player.budget, player.design.plan)
    others = Found(wide, player.values(games, wide)).best(4 * count, _APART)
    shots = np.concatenate([best.shots, field.shots, others.shots], axis=1)
    options = _options(player, games, shots[0, ~np.isnan(shots[0, :, 0])])
    shots = np.array([[(option.shot.angle, option.shot.weight) for option in options]])
    values = np.array([[option.value + player.point_bonus * option.points for option in options]])
    kept = Found(shots, values).best(count, _APART).shots[0]
    by_shot = {option.shot: option for option in options}
    return tuple(by_shot[Shot(*shot)] for shot in kept if not np.isnan(shot[0]))


def analyze(state: GameState, player: SearchPlayer, count: int = 5, seed: int = 0) -> Analysis:
    """Search a position with a search player."""
    sheet = state.rules.physics
    options = best_options(state, player, count=count, seed=seed)
    angles, weights = (
        np.linspace(low, high, max(2, round((high - low) / step)) // 2 * 2 + 1)
        for (low, high), step in zip(
            ((-sheet.max_angle, sheet.max_angle), (sheet.min_weight, 1.0)), _MAP_STEPS, strict=True
        )
    )
    grid = np.stack(np.meshgrid(angles, weights), axis=-1).reshape(1, -1, 2)
    exact = player.values(GameBatch.of([state]), grid, tie_break=False).reshape(len(weights), -1)
    values = _blur(exact, player.hand.angle, angles[1] - angles[0])
    values = _blur(values.T, player.hand.weight, weights[1] - weights[0]).T
    return Analysis(state, player.hand, player.objective, options, angles, weights, values)
