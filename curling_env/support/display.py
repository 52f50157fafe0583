"""How a position or a record gets its picture in a notebook.

`game` may not import `rendering`, which draws it. So the package names its painter here as it is
imported, and the painter is loaded when a notebook first asks for a picture.
"""

import importlib
from typing import Any, Protocol

_painter_module = ""


class Painter(Protocol):
    """A module that draws for notebooks."""

    def png(self, shown: Any) -> bytes:
        """A position or a throw, as a picture."""
        ...

    def film(self, record: Any) -> str:
        """A game record, as HTML that plays it."""
        ...


def register_painter(module: str) -> None:
    """Name the module that draws for notebooks, without importing it."""
    global _painter_module
    _painter_module = module


def painter() -> Painter:
    """The module that draws for notebooks, which the first call imports."""
    return importlib.import_module(_painter_module)
