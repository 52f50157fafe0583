"""A plain time-stepper for ice that shares no code or method with the solver.

It applies the published rates in small midpoint steps, and halves any step that ends in an overlap
until the stones just touch. Stones are complex numbers, x + iy, and spin is anticlockwise.
"""

import cmath

import numba
import numpy as np

STEP, SMALLEST_STEP, RADIUS = 2e-3, 1e-9, 0.145


@numba.njit
def _slowing(speed, friction):
    return 9.80665 * (0.00200985 / (speed + 0.06385782) + friction)


@numba.njit
def _move(now, seconds, curl, friction, then):
    """Rows are the places, the velocities and the spins."""
    for i in range(now.shape[1]):
        speed, spin, step = abs(now[1, i]), now[2, i].real, 0j
        then[1, i], half = 0, speed - 0.5 * seconds * _slowing(speed, friction)
        if half > 0:
            heading = now[1, i] / speed
            turn = cmath.rect(1.0, 0.5 * np.sign(spin) * curl * half**-0.8 * seconds)
            step = heading * turn * half * seconds
            then[1, i] = heading * turn * turn * max(speed - seconds * _slowing(half, friction), 0)
        then[0, i] = now[0, i] + step
        then[2, i] = np.sign(spin) * max(abs(spin) - seconds * 0.025 / max(half, 0.001), 0)


@numba.njit
def _pressing_pair(now):
    for i in range(now.shape[1]):
        for j in range(now.shape[1] if now[1, i] != 0 else 0):
            apart = now[0, j] - now[0, i]
            near = i != j and apart.real**2 + apart.imag**2 < 4 * RADIUS**2
            if near and ((now[1, i] - now[1, j]) * apart.conjugate()).real > 0:
                return i, j
    return -1, -1


@numba.njit
def _run(now, then, curl, friction, restitution):
    seconds, moving = STEP, True
    while moving:
        _move(now, seconds, curl, friction, then)
        i, j = _pressing_pair(then)
        if i >= 0 and seconds > SMALLEST_STEP:
            seconds /= 2
            continue
        if i >= 0:
            n = (then[0, j] - then[0, i]) / abs(then[0, j] - then[0, i])
            relative = (then[1, i] - then[1, j]) * n.conjugate()
            passed = (relative.real + max(restitution * relative.real, 0.001)) / 2
            slip = relative.imag + RADIUS * (then[2, i] + then[2, j]).real
            rub = min(max(slip / 6, -0.2 * passed), 0.2 * passed)
            then[1, i] -= complex(passed, rub) * n
            then[1, j] += complex(passed, rub) * n
            then[2, i] -= 2 * rub / RADIUS
            then[2, j] -= 2 * rub / RADIUS
        seconds, moving = min(2 * seconds, STEP), False
        for k in range(now.shape[1]):
            now[0, k], now[1, k], now[2, k] = then[0, k], then[1, k], then[2, k]
            if abs(now[0, k].real) >= 2.375 - RADIUS or now[0, k].imag >= 1.829 + RADIUS:
                now[0, k], now[1, k] = complex(np.nan, np.nan), 0
            speed, spin = abs(now[1, k]), abs(now[2, k])
            if speed > 0:  # Steps shrink towards a stop, and towards the last of the spin.
                moving, soon = True, min(0.05 * speed, 20 * spin * speed if spin else 1.0)
                seconds = min(seconds, max(soon, 1e-5))


def step_throw(stones, angle, speed, turn, curl=0.0082, friction=0.00626286, restitution=1.0):
    """The rest positions of the stones and then the thrown one, NaN when out of play."""
    now = np.zeros((3, len(stones) + 1), complex)
    now[0] = [complex(x, y) for x, y in [*stones, (0, -38.405)]]
    now[1:, -1] = speed * complex(np.sin(angle), np.cos(angle)), -turn * np.pi / 2
    _run(now, now.copy(), curl, friction, restitution)
    rest = np.column_stack([now[0].real, now[0].imag])
    return np.where(rest[:, 1:] > -6.401 + RADIUS, rest, np.nan)
