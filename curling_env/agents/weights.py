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
from curling_env.support.files import PathLike, atomic, decode, parse_json, read_bytes
from curling_env.support.settings import Settings, check_format

WEIGHTS_FORMAT = 1
MAX_WEIGHTS_BYTES = 200_000_000
"""Both on disk and unpacked."""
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
    game_version: Whole = Field(default_factory=lambda fields: fields["rules"].version)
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
        fits = (want in (None, have) for want, have in zip(shape, array.shape, strict=False))
        if array.ndim != len(shape) or not all(fits):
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
        """`load`, for a file that has been read already."""
        try:
            arrays = _unpack(data, path)
        except InputError:
            raise
        except Exception:  # zipfile, zlib and numpy raise a dozen kinds between them.
            raise InputError(f"{path} is damaged, or is not a .npz file of weights.") from None
        stored = arrays.pop("header", None)
        if stored is None or stored.nbytes > MAX_HEADER_BYTES:
            raise InputError(f"{path} was not exported by curling-env: it lacks our header.")
        fields = parse_json(decode(stored.tobytes(), f"The header of {path}"), path)
        check_format(fields, WEIGHTS_FORMAT, path)
        header = Header.parse(fields, path)
        rules = header.rules.in_version(header.game_version, path)
        return cls(header.replace(rules=rules), arrays, str(path))


def _unpack(data: bytes, path: PathLike) -> dict[str, np.ndarray]:
    arrays = {}
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
        if len(members) > MAX_ARRAYS or sum(m.file_size for m in members) > MAX_WEIGHTS_BYTES:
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
