"""The recorded games that hold version 0 of the ice game in place.

Until it is released, `python -m tests.ice.golden` records them anew. After that, a change that
they catch belongs in a new version.
"""

import numpy as np

from tests.envs.golden import record
from tests.ice.server import SAMPLES

PATH = SAMPLES / "golden-ice-v0.jsonl"
CASES = [
    ("IceCurlingBenchmark-v0", {"opponent": level, "opening": opening, "rules": {"ends": 1}})
    for level, opening in (("easy", "random"), ("normal", "empty"), ("hard", "random"))
]


def draws(count, seed):
    """Actions that mostly stop in or in front of the house, with either turn."""
    rng = np.random.default_rng(seed)
    turns = rng.choice([-1.0, 1.0], count)
    angles = -0.457 * turns + rng.uniform(-0.2, 0.2, count)
    return np.column_stack([angles, rng.uniform(-0.68, -0.55, count), turns])


if __name__ == "__main__":
    record(PATH, CASES, draws)
