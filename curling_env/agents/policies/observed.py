"""What a stored model's spaces and last observations tell of the environment that it saw."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from curling_env.game.encoding import GAME_FEATURES, STONE_FEATURES, observation_bounds
from curling_env.game.games import DEFAULT_GAME, GAMES
from curling_env.game.rules import Rules
from curling_env.support.errors import InputError

_PER_STONE, _PER_GAME = len(STONE_FEATURES), len(GAME_FEATURES)
_DESCRIBED_STONE = 20
_DESCRIBED_GAME = 24
"""The numbers that `StoneFeatures` has for each stone, and for the game."""
_CLOSE = 1e-4


def rules_of_spaces(seen: Any, action: spaces.Space) -> Rules | None:
    """The game, stones and ends of plain spaces, if their bounds are those of some sheet."""
    if not _is_plain(seen):
        return None
    lead, stones = seen.high[-2:].tolist()
    fitting = (name for name in GAMES if action.shape == (_shot_size(name),))
    game = next(fitting, DEFAULT_GAME.name)
    try:
        rules = Rules.parse({"game": game, "stones_per_team": stones, "ends": lead / stones})
    except InputError:
        return None
    low, high = (bounds.copy() for bounds in observation_bounds(rules))
    side, top, far = seen.high[1:4]
    bottom = seen.low[2]
    if not np.isclose(far, np.hypot(side, max(top, -bottom))):
        return None
    low[:-_PER_GAME].reshape(-1, _PER_STONE)[:, 1:3] = -side, bottom
    high[:-_PER_GAME].reshape(-1, _PER_STONE)[:, 1:4] = side, top, far
    return rules if np.allclose([seen.low, seen.high], [low, high]) else None


def _shot_size(game: str) -> int:
    return Rules.parse({"game": game}).physics.shot_space.size


def _is_plain(space: spaces.Space) -> bool:
    """Whether a space has the length of the plain observation for the count that it ends in."""
    if not (isinstance(space, spaces.Box) and len(space.shape) == 1 and space.is_bounded()):
        return False
    return bool(
        space.high[-1] >= 1 and space.shape[0] == 2 * _PER_STONE * space.high[-1] + _PER_GAME
    )


def could_be_ours(observations: Any, space: spaces.Space) -> bool | None:
    """Whether (k, ...) observations are as the game gives them, or None if they cannot show it.

    Each stone is then there or not, and one that is there lies at its true distance.
    """
    if observations is None:
        return None
    if isinstance(observations, Mapping):
        stones = observations.get("own_stones")
        return None if stones is None else _are_stones(stones)
    if _is_plain(space):
        lead, each = space.high[-2:]  # type: ignore[attr-defined]
        counts = observations[:, -_PER_GAME:] * (each, each, 1, lead / each, 1, 1)
        return _are_whole(counts) and _are_stones(observations[:, :-_PER_GAME])
    if (stones := _described_stones(observations)) is not None:
        present, team = stones[..., 0], stones[..., 1]
        one_hot = observations[:, -_DESCRIBED_GAME + 6 :]
        is_a_team = np.allclose(np.abs(team), present, rtol=0, atol=_CLOSE)
        return _are_whole(present) and _are_whole(one_hot) and is_a_team
    return None


def could_be_mirrored(observations: Any) -> bool:
    """Whether no row of `StoneFeatures` has its best stone on the left, as under `Mirror`."""
    stones = None if observations is None else _described_stones(observations)
    if stones is None:
        return True
    in_house = stones[..., 5] > 0.5
    best = np.where(in_house, stones[..., 4], np.inf).argmin(axis=1)
    across = stones[np.arange(len(stones)), best, 2]
    return bool((across[in_house.any(axis=1)] > -_CLOSE).all())


def _described_stones(observations: np.ndarray) -> np.ndarray | None:
    """(k, stones, 20), if the observations have the length of `StoneFeatures`."""
    size = observations.shape[-1] - _DESCRIBED_GAME
    if observations.ndim != 2 or size <= 0 or size % (2 * _DESCRIBED_STONE):
        return None
    return observations[:, :size].reshape(len(observations), -1, _DESCRIBED_STONE)


def _are_stones(numbers: np.ndarray) -> bool:
    present, x, y, distance, *_ = numbers.reshape(-1, _PER_STONE).T
    is_there_or_not = np.allclose(present * (1 - present), 0, rtol=0, atol=_CLOSE)
    return bool(is_there_or_not and np.allclose(np.hypot(x, y), distance * present, atol=_CLOSE))


def _are_whole(numbers: np.ndarray) -> bool:
    return bool(np.allclose(numbers, numbers.round(), rtol=0, atol=_CLOSE))
