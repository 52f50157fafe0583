"""Seeded houses and shots for the physics tests."""

import numpy as np


def crowded(rng, count=11):
    """Stones scattered close together in front of the button, none touching."""
    stones = []
    while len(stones) < count:
        place = rng.uniform((-65, -130), (65, 40))
        if all(np.hypot(*(place - other)) > 26 for other in stones):
            stones.append(place)
    return np.array(stones)


def square_pack():
    """Nine touching stones in three rows."""
    return np.array([(x, y) for y in (-52.0, -26.0, 0.0) for x in (-26.0, 0.0, 26.0)])


def triangle_pack():
    """Fifteen touching stones, racked with a point towards the thrower."""
    rows = range(5)
    return np.array([(26 * k - 13 * r, -90 + 13 * 3**0.5 * r) for r in rows for k in range(r + 1)])


def hard_shots(rng, count):
    """Shots that reach those houses with speed to spare."""
    return rng.uniform((-0.15, 0.7), (0.15, 1.0), (count, 2))


def least_gap(positions):
    """The least distance between centres in (..., n, 2) positions, where NaN is out of play."""
    i, j = np.triu_indices(positions.shape[-2], 1)
    distances = np.linalg.norm(positions[..., i, :] - positions[..., j, :], axis=-1)
    return np.nanmin(distances, initial=np.inf)
