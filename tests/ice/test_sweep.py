"""A sweep on ice gives the bits of the solver's own loop."""

import numba
import numpy as np
import pytest

import curling_env as ce
from curling_env.compiling.parts import link
from curling_env.physics.ice.sheet import pack_sheet
from curling_env.physics.ice.solver import lay, new_slide
from curling_env.physics.ice.sweep import (
    SWEEP,
    add_mirror_images,
    add_shot,
    begin_sweep,
    finish_sweep,
)
from tests.ice.test_physics import DIAMETER, SHEETS, shots_at
from tests.physics import houses

OTHERS = {
    "narrow": ce.IcePhysics(sheet_width=3.0, back_line=1.3),
    "smooth stones that soon stop spinning": ce.IcePhysics(stone_friction=0.0, spin=0.3),
    "no spin": ce.IcePhysics(spin=0.0, restitution=0.5),
}


@numba.njit(error_model="numpy")
def _sweep(sheets, xs, ys, shots, mirrored, sweeps):
    slide = new_slide()
    lay(sheets[0], slide, xs, ys, len(xs))
    begin_sweep(sheets[0], sweeps[0])
    for k in range(len(shots)):
        add_shot(sheets[0], slide, sweeps[0], (shots[k, 0], shots[k, 1], shots[k, 2]))
    if mirrored:
        add_mirror_images(sweeps[0])
    finish_sweep(sheets[0], slide, sweeps[0])


def swept(physics, stones, shots, mirrored):
    sweeps = np.zeros(1, SWEEP)
    link("ice", finish_sweep)
    _sweep(pack_sheet(physics), stones[:, 0].copy(), stones[:, 1].copy(), shots, mirrored, sweeps)
    (sweep,) = sweeps
    return np.stack([sweep["x"].T, sweep["y"].T], axis=-1)[: sweep["count"], : len(stones) + 1]


@pytest.mark.parametrize("name", SHEETS | OTHERS)
def test_a_sweep_rests_where_single_throws_do(name):
    physics = (SHEETS | OTHERS)[name]
    rng = np.random.default_rng(0)
    packs = [houses.crowded(rng, count) for count in (1, 2, 3, 5, 8, 15)] + [houses.square_pack()]
    for pack in packs:
        stones = pack * DIAMETER / 26
        stones = stones[(abs(stones[:, 0]) < physics.side_limit) & (stones[:, 1] < 1.3)]
        aimed = shots_at(rng, stones, 100, physics) if len(stones) else np.empty((0, 3))
        speeds = physics.aim_at(0, 0)[1] + rng.uniform(-0.25, 0.2, 233)
        wild = np.column_stack([rng.uniform(-0.12, 0.12, 233), speeds, rng.choice((-1, 1), 233)])
        shots = np.concatenate([aimed, wild])
        both = np.concatenate([shots, shots * (-1, 1, -1)])
        expected = ce.simulate_throws(stones, both, physics)
        assert np.array_equal(swept(physics, stones, both, False), expected, True)
        assert np.array_equal(swept(physics, stones, shots, True), expected, True)
