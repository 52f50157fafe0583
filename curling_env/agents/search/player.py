"""The search player: the shipped ones, such as `master`, and whatever self-play trains."""

import copy
import warnings
from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from curling_env.agents.base import BatchAgent
from curling_env.agents.search.designs import DESIGNS
from curling_env.agents.search.features import CONTEXTS, STAGE_INPUTS, STAGES
from curling_env.agents.search.hands import as_input, even_bounds, nearest_hand, normal_errors
from curling_env.agents.search.match_odds import MatchOdds
from curling_env.agents.search.network import OUTCOMES, Layers
from curling_env.agents.search.rounds import (
    MIN_BUDGET,
    Found,
    Proposer,
    ShotFunction,
    ShotSearch,
    by_row,
    lattices,
    shifted,
)
from curling_env.agents.search.valuing import POINTS, SPREAD, value_throws
from curling_env.agents.search.variety import varied
from curling_env.agents.weights import Weights
from curling_env.game.batch import GameBatch
from curling_env.game.games import game_of
from curling_env.game.rules import Rules, pack_rules
from curling_env.game.shots import HANDS, AnyShot, Hand
from curling_env.game.state import GameState, read_state
from curling_env.support.errors import InputError
from curling_env.support.fields import Whole, one_of
from curling_env.support.settings import Settings

DEFAULT_BUDGET = 1500
FORECAST = "forecast_"
"""Begins the name of an array that takes another's place in the chances that a player reports."""

_THROWS_AT_ONCE = 200_000
_POINT_BONUS = 0.002
"""Beside the match score. It settles ties, so a game that is won or lost is still played out."""


class SearchSettings(Settings):
    """`budget` is the most throws that one decision simulates, apart from any replies to them.

    For `ice-master` it is the average over an end, whose last stones get the most.
    """

    budget: Whole = Field(DEFAULT_BUDGET, ge=MIN_BUDGET, le=1_000_000)


class SearchModel(Settings):
    """What a search's weights say of it.

    Attributes:
        objective: what it plays for: the match score, or the points of the present end.
        design: one of `DESIGNS`.
    """

    objective: Literal["match", "points"]
    design: Annotated[str, one_of("design", DESIGNS)] = "champion"


def _with_every_stage(weights: Weights, inputs: int) -> Weights:
    """Let more throws left than training ever had count as the most it had with that hammer."""
    first = weights.array("first", inputs + 1, None)
    heads = weights.array("heads", STAGES, None, OUTCOMES)
    for stage in range(max(2, 2 * weights.header.rules.stones_per_team - 1), STAGES):
        row = 1 + STAGE_INPUTS + stage
        heads[stage], first[row] = heads[stage - 2], first[row - 2]
    return replace(weights, arrays={**weights.arrays, "first": first, "heads": heads})


def _calibrated(weights: Weights, hand: Hand) -> Weights | None:
    """The weights with their forecast arrays in place, if they have any. Each hand has heads."""
    fitted = [name for name in weights.arrays if name.startswith(FORECAST)]
    if not fitted:
        return None
    arrays = {name: array for name, array in weights.arrays.items() if name not in fitted}
    arrays |= {name.replace(FORECAST, ""): weights.arrays[name] for name in fitted}
    heads = weights.array(FORECAST + "heads", len(HANDS), STAGES, None, OUTCOMES)
    arrays["heads"] = heads[nearest_hand(hand, weights.header.rules.game)]
    return replace(weights, arrays=arrays)


def _read_ends(weights: Weights, name: str, hand: Hand) -> np.ndarray:
    ends = weights.array(name, len(HANDS), CONTEXTS, 2, OUTCOMES)
    ends = ends[nearest_hand(hand, weights.header.rules.game)]
    if (ends < 0).any() or (ends.sum(axis=-1) <= 0).any():
        raise InputError(f"{weights.source} is damaged: {name!r} does not hold chances.")
    return ends.astype(float) / ends.sum(axis=-1, keepdims=True, dtype=float)


class SearchPlayer(BatchAgent):
    """Looks one throw ahead with the real physics, and judges the result with a network.

    Attributes:
        hand: the one that it allows for.
        objective: "match" or "points".
        speaks_for: in a `forecaster`, the player whose throws it foresees.
    """

    def __init__(self, weights: Weights, hand: Hand, /, **settings: Any) -> None:
        chosen = SearchSettings.parse(settings, "The settings of a search")
        self.budget = chosen.budget
        self.weights = weights
        self.hand = hand
        self.allow: ShotFunction | None = None
        self.propose: Proposer | None = None
        self.speaks_for: SearchPlayer | None = None
        model = SearchModel.parse(weights.header.model, weights.source)
        self.objective = model.objective
        self.design = DESIGNS[model.design]
        if self.design.game != weights.header.rules.game:
            raise InputError(f"{weights.source} is damaged: its design is for another game.")
        self.point_bonus = _POINT_BONUS if self.objective == "match" else 0.0
        inputs = self.design.inputs
        self._layers = tuple(Layers.read(_with_every_stage(weights, inputs), inputs))
        self._ends = [_read_ends(weights, name, hand) for name in self.design.tallies]
        self._odds: dict[Rules, list[MatchOdds]] = {}
        calibrated = _calibrated(weights, hand)
        self._forecaster = type(self)(calibrated, hand) if calibrated else None

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_odds": {}}

    def limited_to(self, allow: ShotFunction, propose: Proposer | None = None) -> "SearchPlayer":
        """A copy that keeps to the shots that `allow` passes.

        For a rare kind of shot, `propose` can take the place of the search's first scatter.
        """
        limited = copy.copy(self)
        limited.allow, limited.propose = allow, propose
        return limited

    def using(self, hand: Hand, budget: int) -> "SearchPlayer":
        """An unlimited copy that allows for another hand, with another budget.

        It still expects later ends to go as they do with its own hand.
        """
        other = copy.copy(self)
        other.hand = hand
        other.budget = budget
        other.allow = None
        other.propose = None
        return other

    def forecaster(self) -> "SearchPlayer":
        """The player to ask for chances: a calibrated copy, or itself if it was not calibrated."""
        if self._forecaster is None:
            return self
        forecaster = self._forecaster.using(self.hand, self.budget)
        forecaster.speaks_for = self
        return forecaster

    @property
    def settings(self) -> dict[str, Any]:
        """Those of its settings that differ from the defaults."""
        return {} if self.budget == DEFAULT_BUDGET else {"budget": self.budget}

    @property
    def bounds(self) -> Hand:
        """The bounds of the even errors that stand for its hand's."""
        return even_bounds(self.hand, self.design.game)

    @property
    def widths(self) -> list[int]:
        """The widths of the network's hidden layers."""
        return [self.weights.arrays[name].shape[1] for name in ("first", "second")]

    def trained_for(self, rules: Rules) -> Rules:
        """The rules of its training that are most like these."""
        return self.weights.header.rules

    def check_rules(self, rules: Rules) -> None:
        """Warn of rules that the network was not trained for. The search plays them anyway."""
        trained_for = self.trained_for(rules)
        if rules == trained_for:
            return
        if rules.game != (own := self.design.game):
            raise InputError(
                f"This search plays only the {own} game (--game {own}), not the {rules.game} game."
            )
        differences = "; ".join(rules.differences(trained_for))
        warnings.warn(
            f"This search was trained for other rules ({differences}), "
            "so it may play below its strength.",
            stacklevel=2,
        )

    def choose(self, state: GameState, rng: np.random.Generator) -> AnyShot:
        """The shot that the thrower intends. Whoever runs batches checks the rules beforehand."""
        self.check_rules(read_state(state).rules)
        return super().choose(state, rng)

    def game_chances(self, games: GameBatch) -> np.ndarray:
        """(k, SPREAD, 3): the thrower's chances to win, draw and lose, by this end's score."""
        odds = self._odds.get(games.rules) or [MatchOdds(games.rules, e) for e in self._ends]
        self._odds = {games.rules: odds}
        chances = odds[0].chances(games)
        rows = np.flatnonzero(games.random_opening)
        if len(odds) > 1 and len(rows):
            chances[rows] = odds[1].chances(games.take(rows))
        return chances

    def payoffs(self, games: GameBatch, tie_break: bool = True) -> np.ndarray:
        """(k, SPREAD): what each score of this end is worth to the thrower."""
        if self.objective == "points":
            return np.tile(POINTS.astype(float), (len(games), 1))
        score = self.game_chances(games) @ np.array([1.0, 0.5, 0.0])
        return score + self.point_bonus * POINTS if tie_break else score

    def situations(self, games: GameBatch) -> np.ndarray:
        """(k, n): the network's inputs that a kernel cannot work out. Most designs have none."""
        return np.empty((len(games), 0), np.float32)

    def _throw(
        self, games: GameBatch, shots: np.ndarray, payoffs: np.ndarray, spreads: np.ndarray
    ) -> np.ndarray:
        shots = np.require(shots, np.float64, ["C", "W"])
        count = len(games)
        size = games.rules.physics.shot_space.size
        if shots.ndim != 3 or len(shots) != count or shots.shape[-1] != size:
            raise InputError(f"Expected shots of shape ({count}, m, {size}), not {shots.shape}.")
        values = np.empty(shots.shape[:2])
        hand = as_input(self.hand, self.design.game)[:2]
        rules = pack_rules(games.rules)
        given = (games.records, shots, self._layers, hand, self.situations(games), payoffs)
        value_throws(games.rules.game, rules, *given, values, spreads)
        games.count_throws(np.isfinite(values).sum(axis=1))
        return values

    def values(self, games: GameBatch, shots: np.ndarray, tie_break: bool = True) -> np.ndarray:
        """(k, m): the thrower's expected match score, or points, after (k, m, size) exact shots.

        With `tie_break`, a match score includes `point_bonus` for each point of the end.
        """
        return self._throw(
            games, shots, self.payoffs(games, tie_break), np.zeros((0, 0, 0), np.float32)
        )

    def spreads(self, games: GameBatch, shots: np.ndarray, side: int = 1) -> np.ndarray:
        """(k, m, SPREAD): the chance of each score of the end, from -8 to 8, after each shot.

        It is averaged over a lattice of `side` by `side` errors of the hand, so 1 is exact.
        """
        steps = lattices(np.zeros((1, 1, 2)), side, np.ones(2))[0]
        return self.mean_spreads(games, shots, steps * 2 * np.array(self.bounds) / side)

    def mean_spreads(self, games: GameBatch, shots: np.ndarray, errors: np.ndarray) -> np.ndarray:
        """(k, m, SPREAD): each shot's spread, averaged over (n, 2) or (k, 1, n, 2) errors."""
        throws = by_row(shifted(shots[:, :, None], errors))
        spreads = np.zeros((*throws.shape[:2], SPREAD), np.float32)
        self._throw(games, throws, np.zeros((len(games), SPREAD)), spreads)
        return spreads.reshape(*shots.shape[:2], -1, SPREAD).mean(axis=2)

    def forecast(self, games: GameBatch, shots: np.ndarray, side: int = 1) -> np.ndarray:
        """The spread of the end's score after a few shots, as well as this player can tell it.

        On ice, even errors serve to choose a shot, but only normal ones give its true chances.
        """
        if side > 1 and game_of(self.design).normal_errors:
            deviations = self.hand.in_game(self.design.game)[:2]
            return self.mean_spreads(games, shots, normal_errors() * deviations)
        return self.spreads(games, shots, side)

    def search(self, games: GameBatch, variety: float = 0.0) -> tuple[Found, Found]:
        """The best shot of each game, and the wider field that it was chosen from.

        With `variety`, values are moved by up to that much, differently at each decision.
        """
        effort = np.take(self.design.effort, games.throws_left - 1, mode="clip")
        budgets = np.maximum(effort * self.budget, MIN_BUDGET).astype(int)
        if (budgets == budgets[0]).all():
            return self._search(games, int(budgets[0]), variety)
        rows = [np.flatnonzero(budgets == budget) for budget in np.unique(budgets)]
        found = [self._search(games.take(some), int(budgets[some[0]]), variety) for some in rows]
        best, field = zip(*found, strict=True)
        return Found.gathered(rows, best), Found.gathered(rows, field)

    def _search(self, games: GameBatch, budget: int, variety: float) -> tuple[Found, Found]:
        payoffs = self.payoffs(games)
        none = np.zeros((0, 0, 0), np.float32)

        def value(batch: GameBatch, shots: np.ndarray) -> np.ndarray:
            values = self._throw(batch, shots, payoffs, none)
            return varied(batch, shots, values, variety) if variety else values

        search = ShotSearch(games, value, self.bounds, budget, self.design.plan, self.allow)
        return search.narrow(search.explore(self.propose))

    def decide(self, games: GameBatch, best: Found, field: Found) -> np.ndarray:
        """The (k, size) shots to throw, given what `search` found."""
        return best.shots[:, 0]

    def choose_batch(self, games: GameBatch) -> np.ndarray:
        """The (k, size) intended shots. Where `allow` passes none, the stone is thrown away."""
        space = games.rules.physics.shot_space
        shots = np.empty((len(games), space.size))
        rows = np.arange(len(games))
        if games.rules.game != self.design.game:
            self.check_rules(games.rules)
        if games.drawn is not None:  # Each game is searched under its own physics.
            for row in range(len(games)):
                alone = replace(games.take([row]), rules=games.rules_of(row), drawn=None)
                shots[row] = self.choose_batch(alone)[0]
            return shots
        step = max(1, _THROWS_AT_ONCE // self.budget)
        variety = self.design.variety if self.objective == "match" else 0.0
        for start in range(0, len(games), step):
            some = rows[start : start + step]
            batch = games.take(some)
            shots[some] = self.decide(batch, *self.search(batch, variety))
        shots[np.isnan(shots[:, 0])] = space.high
        return shots
