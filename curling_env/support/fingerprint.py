"""A digest of this package's own files, which tells apart two commits of one version."""

import functools
import hashlib
import importlib.metadata
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_LIBRARIES = ("numpy", "numba", "scipy", "gymnasium", "torch", "stable-baselines3", "sb3-contrib")


def _file_digest(path: Path) -> str:
    data = path.read_bytes()
    if path.suffix != ".npz":
        data = data.replace(b"\r\n", b"\n")  # As git may check text out on Windows.
    return hashlib.sha256(data).hexdigest()


@functools.cache
def package_digest() -> str:
    """The SHA-256 of our source, weights and configs. It is the same on every system."""
    lines = []
    for path in _PACKAGE.rglob("*"):
        name = path.relative_to(_PACKAGE)
        hidden = any(part.startswith(".") for part in name.parts)  # Editors keep copies there.
        if path.suffix in (".py", ".npz", ".yaml") and not hidden:
            lines.append(f"{name.as_posix()} {_file_digest(path)}")
    return hashlib.sha256("\n".join(sorted(lines)).encode()).hexdigest()


@functools.cache
def code_fingerprint() -> str:
    """A digest of `package_digest` and of the versions of the numerical libraries."""
    lines = [package_digest()]
    for name in _LIBRARIES:
        lines += [
            f"{name} {found.version}" for found in importlib.metadata.distributions(name=name)
        ]
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()
