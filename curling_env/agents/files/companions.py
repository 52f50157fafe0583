"""The files that belong with a model: a `.zip`'s statistics, and an `.onnx` file's weights."""

import os
import re
from pathlib import Path

from curling_env.agents.files.neighbours import Neighbour
from curling_env.support.errors import InputError
from curling_env.support.files import read_bytes

STATISTICS = ("vecnormalize.pkl", "vec_normalize.pkl")
MAX_WEIGHTS_BYTES = 1_000_000_000

_ZOO_ID = "*Curling*-v[0-9]*"
"""The RL Zoo names a run's model, and the folder of its statistics, by the environment's id."""
_WEIGHTS_FILE = re.compile(rb"\n\x08location\x12[\x01-\x7f]([^\x00-\x1f/\\:]{0,120}?[._]data)")
"""How an ONNX model names a file in its own folder that holds a tensor."""


def find_statistics(path: Path) -> Path | None:
    """A model's `VecNormalize` file, where people, `CheckpointCallback` or the Zoo put it."""
    checkpoint = re.sub(r"_(\d+_steps)$", r"_vecnormalize_\1", path.stem)
    found = [path.with_name(f"{path.stem}_{name}") for name in STATISTICS]
    found += [path.with_name(f"{checkpoint}.pkl"), path.parent / path.stem / STATISTICS[0]]
    found += [path.with_name(name) for name in STATISTICS]
    found += sorted(path.parent.glob(f"{_ZOO_ID}/{STATISTICS[0]}"))
    return next(filter(os.path.isfile, found), None)  # Path's own raises for an overlong name.


def zoo_model(folder: Path) -> Path | None:
    """The final model in a folder of the RL Zoo, or the best so far if the run has not finished."""
    if not any(folder.glob(f"{_ZOO_ID}/args.yml")):
        return None
    found = [*sorted(folder.glob(f"{_ZOO_ID}.zip")), folder / "best_model.zip"]
    return next(filter(os.path.isfile, found), None)


def weights_beside(path: Path, model: bytes) -> tuple[Neighbour, ...]:
    """The file in which an `.onnx` file keeps its weights, as PyTorch's exporter leaves them."""
    names = {name.decode(errors="replace") for name in _WEIGHTS_FILE.findall(model)}
    if len(names) > 1:
        raise InputError(f"{path} keeps its weights in several files; export it as one.")
    present = [name for name in names if path.with_name(name).is_file()]
    return tuple(
        (name, name, read_bytes(path.with_name(name), MAX_WEIGHTS_BYTES)) for name in present
    )
