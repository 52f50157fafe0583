"""The colours and style that our plots share, and saving them. Drawing needs the [plot] extra."""

import contextlib
import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from curling_env.reporting.intervals import Estimate
from curling_env.reporting.palette import choose_palette
from curling_env.reporting.plot_text import FONT, make_drawable
from curling_env.support.errors import InputError, require_extra
from curling_env.support.files import PathLike, atomic

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

CORAL = "#f0604d"
GOLD = "#ffc21a"
INK = "#14233a"
MINT = "#2eb892"  # The stones' own is too pale for a thin line on white.
BLUE = "#3b78c2"
PURPLE = "#8d62c4"
GREY = "#8793a0"
PALE = "#dde3e9"
SERIES = (BLUE, CORAL, MINT, GOLD, PURPLE, GREY, INK)
"""The order in which lines take their colours."""
LEVEL_COLOURS = {"easy": MINT, "normal": BLUE, "hard": CORAL}
OPENING_LINES = {"empty": "-", "random": "--", "mixed": ":"}

_DPI = 130
_STYLE: dict[Any, Any] = {
    "font.family": FONT,
    "font.size": 9.5,
    "text.parse_math": False,  # A dollar sign in a name is a dollar sign.
    "text.usetex": False,
    "axes.titlesize": 10.5,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": PALE,
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "lines.linewidth": 1.8,
    "svg.hashsalt": "curling",
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.color", "ytick.color"), INK),
}


def check_plot(path: PathLike) -> None:
    """Refuse a plot that could not be made. Call it before the long work that the plot shows."""
    if Path(path).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"Cannot write {path}: its name must end in .png, .svg or .pdf.")
    require_extra("plot", "Plotting")


@contextlib.contextmanager
def figure(path: PathLike, width: float = 7.5, height: float = 4.2) -> Iterator["Figure"]:
    """Yield an empty figure of a size in inches, in our style, and then save it atomically.

    It opens no window and leaves matplotlib's settings as they were. A PNG has 256 colours. Log
    axes need a plain formatter, as mathtext is off.
    """
    check_plot(path)
    import matplotlib
    from matplotlib.figure import Figure
    from matplotlib.rcsetup import cycler

    settings = {**_STYLE, "axes.prop_cycle": cycler("color", SERIES)}
    with matplotlib.rc_context(settings):
        drawing = Figure(figsize=(width, height), layout="constrained")
        yield drawing
        make_drawable(drawing)
        with atomic(path) as partial:
            _save(drawing, partial)


def band(axes: "Axes", along: Any, estimates: Sequence[Estimate], **style: Any) -> None:
    """Draw a curve in a band of its intervals. `style` is for matplotlib's `plot`."""
    values, lows, highs = np.transpose(estimates)
    (line,) = axes.plot(along, values, **{"marker": ".", **style})
    axes.fill_between(along, lows, highs, color=line.get_color(), alpha=0.15, linewidth=0)


def error_bars(estimates: Sequence[Estimate]) -> tuple[np.ndarray, np.ndarray]:
    """The values and their errors, as matplotlib's `errorbar` takes them."""
    values, lows, highs = np.transpose(estimates)
    return values, np.nan_to_num([values - lows, highs - values], posinf=0)


def _save(drawing: "Figure", path: Path) -> None:
    if path.suffix.lower() != ".png":
        drawing.savefig(path, dpi=_DPI)
        return
    buffer = io.BytesIO()
    drawing.savefig(buffer, format="png", dpi=_DPI)
    pixels = np.asarray(Image.open(buffer).convert("RGB"))
    palette, indices = choose_palette(pixels.reshape(-1, 3), 256)
    picture = Image.fromarray(indices.reshape(pixels.shape[:2]))
    picture.putpalette(palette.tobytes())
    picture.save(path, optimize=True)
