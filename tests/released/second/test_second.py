"""A program written against the second release, and its files, still give what they gave then."""

import json
import sys
from pathlib import Path

import pytest

from tests.released.forms import differences
from tests.released.second.program import PARTS
from tests.released.tools import in_empty_folder

_LINES = (Path(__file__).parent / "expected.jsonl").read_text("utf-8").splitlines()
EXPECTED = {name: results for line in _LINES for name, results in json.loads(line).items()}

# A comparison of one cell gave its `Mean` a second interval. It now has the cell's own, which the
# release also printed, under `Worst cell`.
_SECOND_LOW, _CELLS_LOW = "0.25793694261070577", "0.5407418735600995"
EXPECTED["comparing"] = json.loads(
    json.dumps(EXPECTED["comparing"]).replace(_SECOND_LOW, _CELLS_LOW)
)


@pytest.mark.parametrize("part", EXPECTED)
def test_same_as_in_the_second_release(part):
    if sys.version_info[:2] != (3, 11) and part.startswith(("agent ", "run outside", "recorded")):
        pytest.skip("stored code opens only under the Python that stored it, 3.11")
    assert list(differences(in_empty_folder(PARTS[part]), EXPECTED[part], part)) == []
