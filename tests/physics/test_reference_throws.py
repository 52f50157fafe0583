from pathlib import Path

import numpy as np
import pytest

from curling_env import simulate_throws, trace_throw
from tests.physics.stepper import step_throw

SAMPLE = Path(__file__).parents[1] / "samples" / "reference-throws.txt"


def read_line(line):
    given, rest = line.replace("out", "nan nan").split("->")
    return [float(word) for word in given.split()[1:]], [float(word) for word in rest.split()]


def read_throws():
    for block in SAMPLE.read_text(encoding="utf-8").split("\n\n")[1:]:
        title, shot, *stones = block.splitlines()
        given, rest = zip(*map(read_line, [*stones, shot]), strict=True)
        *lying, (angle, weight, contacts) = given
        yield pytest.param(lying, (angle, weight), contacts, rest, id=title)


THROWS = list(read_throws())


def test_the_sample_is_whole():
    assert len(THROWS) == 33


@pytest.mark.parametrize(("stones", "shot", "contacts", "rest"), THROWS)
def test_a_reference_throw(stones, shot, contacts, rest):
    np.testing.assert_allclose(simulate_throws(stones, [shot])[0], rest, atol=0.001, rtol=0)
    assert len(trace_throw(stones, *shot).contacts) == contacts
    np.testing.assert_allclose(step_throw(stones, *shot), rest, atol=0.001, rtol=0)
