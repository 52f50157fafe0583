"""The `.npz` file of a learned player: plain arrays and a JSON header, with no pickle."""

import io
import json
import math
import zipfile
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import Field

from curling_env.game.rules import Rules
from curling_env.support.errors import InputError, show
from curling_env.support.fields import Whole
from curling_env.support.files import PathLike, atomic, parse_json, read_bytes
from curling_env.support.settings import Settings, check_format

WEIGHTS_FORMAT = 1
MAX_WEIGHTS_BYTES = 200_000_000
"""The limit of a file of weights, both on disk and unpacked."""
MAX_ARRAYS = 500
MAX_HEADER_BYTES = 1_000_000


class Header(Settings):
    """What a weights file says about itself.

    Attributes:
        kind: which player reads it.
        rules: those it was trained for.
        model: whatever that kind of player needs beside the arrays.
        about: how it was made, for people.
    """

    format: Whole = WEIGHTS_FORMAT
    kind: str
    rules: Rules
    # pydantic 2.12 asks for this default even when it has refused the rules.
    game_version: Whole = Field(default_factory=lambda fields: fields.get("rules", Rules()).version)
    model: dict[str, Any] = Field(default_factory=dict)
    about: dict[str, Any] = Field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Weights:
    """A header and named arrays of finite numbers. `source` names the file in messages."""

    header: Header
    arrays: dict[str, np.ndarray]
    source: str = "The weights"

    def array(self, name: str, *shape: int | None) -> np.ndarray:
        """A float32 copy of an array that must have a shape, in which None is any length."""
        array = self.arrays.get(name)
        if array is None:
            raise InputError(f"{self.source} is damaged: it has no array {name!r}.")
        if not _fits(array.shape, shape):
            raise InputError(f"{self.source} is damaged: {name!r} has shape {array.shape}.")
        return np.array(array, np.float32, order="C")

    def save(self, path: PathLike) -> None:
        """Write the file atomically."""
        header = {**self.header.model_dump(mode="json"), "rules": self.header.rules.to_dict()}
        arrays: dict[str, Any] = {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)}
        arrays.update(self.arrays)
        with atomic(path) as partial, partial.open("wb") as stream:
            np.savez_compressed(stream, **arrays)

    @classmethod
    def load(cls, path: PathLike) -> "Weights":
        """Read a file, or refuse one that is damaged, foreign, too large or for another game."""
        return cls.from_bytes(read_bytes(path, MAX_WEIGHTS_BYTES), path)

    @classmethod
    def from_bytes(cls, data: bytes, path: PathLike) -> "Weights":
        """The weights in a file's bytes, which are checked. `path` names the file in messages."""
        try:
            arrays = _unpack(data, path)
        except InputError:
            raise
        except Exception:  # zipfile, zlib and numpy raise a dozen kinds between them.
            raise InputError(f"{path} is damaged, or is not a .npz file of weights.") from None
        stored = arrays.pop("header", None)
        if stored is None or stored.nbytes > MAX_HEADER_BYTES:
            raise InputError(f"{path} was not exported by curling-env: it lacks our header.")
        fields = parse_json(stored.tobytes(), path)
        check_format(fields, WEIGHTS_FORMAT, path)
        header = Header.parse(fields, path)
        rules = header.rules.in_version(header.game_version, path)
        return cls(header.replace(rules=rules), arrays, str(path))


def _fits(shape: tuple[int, ...], wanted: tuple[int | None, ...]) -> bool:
    if len(shape) != len(wanted):
        return False
    return all(want in (None, length) for length, want in zip(shape, wanted, strict=True))


def _unpack(data: bytes, path: PathLike) -> dict[str, np.ndarray]:
    """The arrays of an `.npz` file by name, refused unless all are finite numbers."""
    arrays = {}
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
        size = sum(member.file_size for member in members)
        if len(members) > MAX_ARRAYS or size > MAX_WEIGHTS_BYTES:
            raise InputError(
                f"{path} unpacks past the limit of {MAX_ARRAYS} arrays or "
                f"{MAX_WEIGHTS_BYTES:,} bytes."
            )
        for member in members:
            with archive.open(member) as stream:
                # np.load would allocate whatever shape a damaged header claims.
                np.lib.format.read_magic(stream)
                shape, by_column, dtype = np.lib.format.read_array_header_1_0(stream)
                name = member.filename.removesuffix(".npy")
                if dtype.kind not in "fiub" or math.prod(shape) > member.file_size:
                    raise InputError(f"{path} is damaged: {show(name)} is not an array of numbers.")
                array = np.frombuffer(stream.read(member.file_size), dtype)
            if not (np.abs(array.astype(float)) < 1e30).all():
                raise InputError(f"{path} is damaged: {show(name)} holds NaN or infinity.")
            arrays[name] = array.reshape(shape, order="F" if by_column else "C")
    return arrays
