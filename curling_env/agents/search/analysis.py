"""A search player's view of one position: the best throws, their chances, and a map of value."""

from dataclasses import asdict, astuple, dataclass
from typing import Any

import numpy as np

from curling_env.agents.base import batch_of_one
from curling_env.agents.search.player import SearchPlayer
from curling_env.agents.search.rounds import Found, wide_shots
from curling_env.agents.search.valuing import POINTS
from curling_env.game.batch import GameBatch
from curling_env.game.shots import AnyShot, Hand, shot_from
from curling_env.game.state import GameState
from curling_env.physics.ice.sheet import IcePhysics
from curling_env.physics.throws import trace_shot

_ERRORS_A_SIDE = 9
_APART = {"table": np.array([0.025, 0.06]), "ice": np.array([0.004, 0.1])}
"""Listed throws differ by this much in angle or in weight, so that each is another idea."""
_MAP_STEPS = (0.004, 0.006)
_ICE_MAP = (81, 61)
"""Aims and speeds."""
_FINER = 4


@dataclass(frozen=True)
class Option:
    """A throw, and what the thrower can expect of it with the hand's error allowed for.

    The chances are those of the search playing on against the opponents that it was trained on,
    which for `master` is itself.

    Attributes:
        value: what the search plays for: the expected match score, or the end's points.
        spread: the chance of each score of this end, as the thrower sees it.
    """

    shot: Any  # A `Shot`, or an `IceShot`.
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
        return {**asdict(self.shot), **numbers, "spread": spread}


@dataclass(frozen=True, eq=False)
class Analysis:
    """What `analyze` found.

    Attributes:
        objective: "match" or "points", which is what values measure.
        options: the best throws, best first.
        angles: (a,) and weights: (w,), the axes of the map.
        values: (w, a) the value of intending each throw, with the hand's error allowed for.
            On ice it is (2, w, a), for turns -1 and +1. The weights are then speeds, and the angles
            are aims: the x at which a free throw stops, or else crosses the button's line.
    """

    state: GameState
    hand: Hand
    objective: str
    options: tuple[Option, ...]
    angles: np.ndarray
    weights: np.ndarray
    values: np.ndarray


def _options(player: SearchPlayer, games: GameBatch, shots: np.ndarray) -> list[Option]:
    """Judge (m, size) shots in a batch of one game."""
    player = player.forecaster()
    spreads = player.forecast(games, shots[None], _ERRORS_A_SIDE)[0].astype(float)
    spreads /= spreads.sum(axis=1, keepdims=True)
    chances = spreads @ player.game_chances(games)[0]
    values = chances @ (1.0, 0.5, 0.0) if player.objective == "match" else spreads @ POINTS
    options = []
    for shot, value, (win, draw, loss), spread in zip(
        shots, values.tolist(), chances.tolist(), spreads.tolist(), strict=True
    ):
        possible = {p: c for p, c in zip(POINTS.tolist(), spread, strict=True) if c > 0}
        options.append(Option(shot_from(shot), value, win, draw, loss, possible))
    return options


def _blur(values: np.ndarray, bound: float, step: float) -> np.ndarray:
    """Average each row over a uniform error. Past the edge a shot is clamped to it."""
    reach = int(np.ceil(bound / step))
    cells = np.clip(bound / step + 0.5 - np.abs(np.arange(-reach, reach + 1)), 0, 1)
    padded = np.pad(values, ((0, 0), (reach, reach)), mode="edge")
    return np.lib.stride_tricks.sliding_window_view(padded, len(cells), 1) @ (cells / cells.sum())


def judge(state: GameState, shot: AnyShot, player: SearchPlayer) -> Option:
    """What a search player expects of one intended shot."""
    state.rules.physics.check_shot(astuple(shot))
    games = batch_of_one(state, np.random.default_rng(0))
    return _options(player, games, np.array([astuple(shot)], float))[0]


def best_options(
    state: GameState, player: SearchPlayer, count: int = 5, seed: int = 0
) -> tuple[Option, ...]:
    """Up to `count` distinct throws, best first."""
    games = batch_of_one(state, np.random.default_rng(seed))
    (best, field), apart = player.search(games), _APART[state.rules.game]
    # The search narrows to one idea, so the other ideas come from a scatter of their own.
    wide = wide_shots(games, player.budget, player.design.plan)
    others = Found(wide, player.values(games, wide)).best(4 * count, apart)
    shots = np.concatenate([best.shots, field.shots, others.shots], axis=1)
    options = _options(player, games, shots[0, ~np.isnan(shots[0, :, 0])])
    shots = np.array([[astuple(option.shot) for option in options]], float)
    values = np.array([[option.value + player.point_bonus * option.points for option in options]])
    kept = Found(shots, values).best(count, apart).shots[0]
    by_shot = {option.shot: option for option in options}
    return tuple(by_shot[shot_from(shot)] for shot in kept if not np.isnan(shot[0]))


def aim_line(sheet: IcePhysics, speed: float) -> tuple[float, float]:
    """The angle that puts a throw with turn +1 on aim 0, and how far ahead that aim lies."""
    path = trace_shot([], (0.0, speed, 1), sheet.replace(sheet_width=20))
    x, y = path.at(np.linspace(0, path.duration, 200), before=True)[:, 0].T
    ahead = min(y[-1], 0.0) - sheet.delivery_y
    return -np.arctan2(np.interp(0.0, y, x), ahead), ahead


def _normal_blur(places: np.ndarray, deviation: float) -> np.ndarray:
    """The matrix that averages values at these places over a normal error."""
    gaps = (places[:, None] - places) / max(deviation, 1e-9)
    shares = np.exp(-(gaps**2) / 2) * np.gradient(places)
    return shares / shares.sum(axis=1, keepdims=True)


def _ice_map(state: GameState, player: SearchPlayer, sheet: IcePhysics) -> tuple[np.ndarray, ...]:
    """Exact throws on a finer grid, averaged over the hand. Speeds are closest among the draws."""
    aims, hand = np.linspace(-1, 1, _ICE_MAP[0]) * sheet.house_radius, player.hand.in_game("ice")
    least = max(sheet.aim_at(0, sheet.hog_line)[1], sheet.min_speed)
    steps = np.linspace(0, 1, (_ICE_MAP[1] - 1) * _FINER + 1)
    speeds = least + (sheet.max_speed - least) * steps**2.5
    straight, ahead = np.array([aim_line(sheet, speed) for speed in speeds[::_FINER]]).T[..., None]
    values = []
    for turn in (-1.0, 1.0):
        shown, margin = aims / ahead + turn * straight, 3 * hand.angle
        angles = np.linspace(shown.min() - margin, shown.max() + margin, _FINER * len(aims))
        shots = np.stack(np.broadcast_arrays(angles, speeds[:, None], turn), axis=-1)
        exact = player.values(GameBatch.of([state]), shots.reshape(1, -1, 3), tie_break=False)
        rows = _normal_blur(speeds, hand.weight)[::_FINER] @ exact.reshape(shots.shape[:2])
        rows = rows @ _normal_blur(angles, hand.angle).T
        values.append([np.interp(at, angles, row) for at, row in zip(shown, rows, strict=True)])
    return aims, speeds[::_FINER], np.array(values)


def analyze(state: GameState, player: SearchPlayer, count: int = 5, seed: int = 0) -> Analysis:
    """Search a position with a search player."""
    sheet = state.rules.physics
    options = best_options(state, player, count=count, seed=seed)
    player = player.forecaster()
    if isinstance(sheet, IcePhysics):
        return Analysis(
            state, player.hand, player.objective, options, *_ice_map(state, player, sheet)
        )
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
