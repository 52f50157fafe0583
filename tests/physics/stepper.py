"""A plain time-stepper that shares no code or method with the solver.

It predicts nothing. It takes small steps, and halves any step that ends in an overlap until the
stones just touch. Stones are complex numbers, x + iy.
"""

import numba
import numpy as np

STEP, SMALLEST_STEP = 2e-4, 1e-12


@numba.njit
def _move(places, velocities, seconds, deceleration, new_places, new_velocities):
    for i in range(len(places)):
        speed = abs(velocities[i])
        new_places[i], new_velocities[i] = places[i], 0
        if speed > 0:
            slower = max(speed - deceleration * seconds, 0.0)
            heading = velocities[i] / speed
            new_places[i] += heading * (speed * speed - slower * slower) / (2 * deceleration)
            new_velocities[i] = heading * slower


@numba.njit
def _pressing_pair(places, velocities):
    for i in range(len(places)):
        for j in range(len(places) if velocities[i] != 0 else 0):
            apart = places[j] - places[i]
            if i != j and apart.real * apart.real + apart.imag * apart.imag < 26 * 26:
                closing = ((velocities[i] - velocities[j]) * apart.conjugate()).real / abs(apart)
                if closing > 0:
                    return i, j, apart / abs(apart), closing
    return -1, -1, 0j, 0.0


@numba.njit
def _run(places, velocities, ahead, slower, deceleration, restitution):
    seconds, moving = STEP, True
    while moving:
        _move(places, velocities, seconds, deceleration, ahead, slower)
        i, j, normal, closing = _pressing_pair(ahead, slower)
        if i >= 0 and seconds > SMALLEST_STEP:
            seconds /= 2
            continue
        if i >= 0:
            passed = (closing + max(restitution * closing, 0.1)) / 2 * normal
            slower[i] -= passed
            slower[j] += passed
        seconds, moving = min(2 * seconds, STEP), False
        for k in range(len(places)):
            places[k], velocities[k] = ahead[k], slower[k]
            if abs(places[k].real) >= 167 or places[k].imag >= 147 or places[k].imag <= -487:
                places[k], velocities[k] = complex(np.nan, np.nan), 0
            moving |= velocities[k] != 0


def step_throw(stones, angle, weight, deceleration=190.0, restitution=0.88):
    """The rest positions of the stones and then the thrown one, NaN when out of play."""
    places = np.array([complex(x, y) for x, y in [*stones, (0, -420)]])
    velocities = np.zeros_like(places)
    velocities[-1] = (120 + 420 * weight) * complex(np.sin(angle), np.cos(angle))
    _run(places, velocities, places.copy(), velocities.copy(), deceleration, restitution)
    return np.column_stack([places.real, places.imag])
