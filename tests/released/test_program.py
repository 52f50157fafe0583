"""A program written against the first release still gives what it gave then."""

import json
from pathlib import Path

import pytest

from tests.released.forms import at_least, differences, near
from tests.released.program import PARTS
from tests.released.tools import in_empty_folder

EXPECTED = Path(__file__).parent / "expected"

CORRECTED = (
    # One fixed position was counted as eight.
    "experiment/tables/arms/0/Positions ",
    "experiment/tables/arms/1/Positions ",
    # The draw was chosen for another opponent than the question's.
    "experiment/tables/arms/1/Points",
    "experiment/tables/arms/1/First arm's gain",
)
"""Results that were wrong in the first release. They must still be there, with any value."""


@pytest.mark.parametrize("part", PARTS)
def test_same_as_at_first(part):
    expected = json.loads((EXPECTED / f"{part}.json").read_text("utf-8"))
    found = differences(in_empty_folder(PARTS[part]), expected, part)
    assert [one for one in found if not one.startswith(CORRECTED) or "missing" in one] == []


@pytest.mark.parametrize(
    ("found", "expected", "passes"),
    [
        ({"a": 1, "new": 2}, {"a": 1}, True),
        ({"new": 1}, {"a": 1}, False),
        ([0.1 + 0.2], [0.3], False),
        ([1, 2], [1], False),
        (near([0.300001]), near([0.3]), True),
        (near([0.301], tolerance=1), near([0.3]), False),
        (near(float("nan")), near(0.3), False),
        (at_least("abc"), at_least("ac"), True),
        (at_least("ca"), at_least("ac"), False),
    ],
)
def test_the_comparison_allows_additions_and_nothing_else(found, expected, passes):
    assert (not list(differences(found, expected))) == passes
