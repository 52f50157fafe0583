"""Columns of stones that do not bounce, which press on each other through very many contacts."""

import numpy as np
import pytest

import curling_env as ce


def test_on_ice_a_dead_column_comes_to_rest_in_a_few_thousand_contacts():
    ice = ce.IcePhysics(restitution=0, least_parting_speed=0.0001)
    column = [(0, 1.9 - 0.281 * i) for i in range(15)]
    throw = ce.trace_throw(column, 0.00943, 4.0, ice, turn=-1)
    assert 4000 < len(throw.contacts) < 10_000
    resting = throw.rest[~np.isnan(throw.rest[:, 0])]
    gaps = np.linalg.norm(resting[:, None] - resting, axis=-1) + np.eye(len(resting))
    assert gaps.min() > 0.28


def test_on_the_table_a_dead_column_of_sixty_is_refused():
    sheet = {"stone_diameter": 5, "sheet_length": 5000, "top_edge": 4000}
    table = ce.Physics(restitution=0, least_parting_speed=0.01, **sheet)
    column = [(0, 5 * i - 300) for i in range(60)]
    with pytest.raises(ce.InputError, match="too many contacts"):
        ce.simulate_throws(column, [(0, 1)], table)
    with pytest.raises(ce.InputError, match="too many contacts"):
        ce.trace_throw(column, 0, 1, table)
