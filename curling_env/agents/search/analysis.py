"""A search player's view of one position: the best throws, their chances, and a map of value."""

from dataclasses import asdict, astuple, dataclass
from typing import Any

import numpy as np

from curling_env.agents.base import batch_of_one
from curling_env.agents.search.maps import value_map
from curling_env.agents.search.player import SearchPlayer
from curling_env.agents.search.rounds import Found, wide_shots
from curling_env.agents.search.valuing import POINTS
from curling_env.game.batch import GameBatch
from curling_env.game.games import game_of
from curling_env.game.shots import AnyShot, Hand, shot_from
from curling_env.game.state import GameState

_ERRORS_A_SIDE = 9


@dataclass(frozen=True)
class Option:
    """A throw, and what the thrower can expect of it with the hand's error allowed for.

    The chances are those of the search playing on against the opponents that it was trained on,
    which for `master` is itself.

    Attributes:
        value: what the search plays for: the expected match score, or the end's points.
        spread: the chance of each score of this end, as the thrower sees it.
    """

    shot: AnyShot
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
    (best, field) = player.search(games)
    apart = np.array(game_of(state.rules).other_idea)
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


def analyze(state: GameState, player: SearchPlayer, count: int = 5, seed: int = 0) -> Analysis:
    """Search a position with a search player."""
    options = best_options(state, player, count=count, seed=seed)
    player = player.forecaster()
    return Analysis(state, player.hand, player.objective, options, *value_map(state, player))
