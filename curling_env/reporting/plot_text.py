"""Users' names in plots: short enough to fit, told apart, and in letters that can be drawn."""

import contextlib
import functools
import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING

from anyascii import anyascii

from curling_env.support.errors import printable, show

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FONT = "DejaVu Sans"
"""The plots' font. It comes with matplotlib, so plots look alike everywhere."""

_DRAWS_ONLY_BOXES = "Last Resort"
_REGULAR_WEIGHT = 400


@functools.cache
def _characters_in(font_file: str) -> frozenset[str]:
    from matplotlib.ft2font import FT2Font

    with contextlib.suppress(OSError, RuntimeError):  # The font was removed, or is only pictures.
        return frozenset(map(chr, FT2Font(font_file).get_charmap()))
    return frozenset()


def _font_for(character: str) -> str | None:
    """The name of an installed font that has a character: our own if it does, and None if none."""
    from matplotlib import font_manager

    if character.isascii() or character in _characters_in(font_manager.findfont(FONT)):
        return FONT
    for font in sorted(font_manager.fontManager.ttflist, key=lambda font: font.name):
        is_regular = font.style == "normal" and font.weight == _REGULAR_WEIGHT
        if not is_regular or font.name.startswith(_DRAWS_ONLY_BOXES):
            continue
        if character in _characters_in(font.fname):
            return font.name
    return None


@functools.cache
def _spellings(characters: str) -> dict[int, str]:
    """Latin letters for some characters, for `str.translate`. It warns the first time."""
    spellings = {ord(one): anyascii(one) or f"U+{ord(one):04X}" for one in characters}
    warnings.warn(
        f"No installed font can draw {show(characters)}, so plots use Latin letters instead.",
        stacklevel=1,
    )
    return spellings


def _drawable(text: str) -> str:
    """Text with Latin letters in place of the characters that no installed font has."""
    missing = "".join(character for character in text if _font_for(character) is None)
    return text.translate(_spellings(missing)) if missing else text


def make_drawable(figure: "Figure") -> None:
    """Give each text of a finished figure the fonts that it needs, or else Latin letters."""
    from matplotlib.text import Text

    for axes in figure.axes:
        for axis in (axes.xaxis, axes.yaxis):
            # A tick's own text is overwritten as it is drawn, so it is changed through the axis.
            labels = [label.get_text() for label in axis.get_ticklabels()]
            spelt = [_drawable(label) for label in labels]
            if spelt != labels:
                axis.set_ticks(axis.get_ticklocs(), spelt)
    for text in figure.findobj(Text):
        text.set_text(_drawable(text.get_text()))
        others = {_font_for(character) for character in text.get_text()} - {FONT}
        if others:
            text.set_fontfamily([FONT, *sorted(filter(None, others))])


def _cut(text: str, width: int, head: int) -> str:
    """At most `width` characters: the first `head` of them, an ellipsis, and the last ones."""
    if len(text) <= width:
        return text
    tail = width - head - 1
    return f"{text[:head]}…{text[len(text) - tail :]}"


def short_names(names: Iterable[str], width: int) -> dict[str, str]:
    """A different label for each of a plot's names, of about `width` characters at most.

    Long names lose their middle, their start or their end, whichever first keeps them apart. If
    none does, they are numbered in order.
    """
    whole = {name: _drawable(printable(name)) for name in names}
    for head in (width // 3, 0, width - 1):
        labels = {name: _cut(text, width, head) for name, text in whole.items()}
        if len(set(labels.values())) == len(labels):
            return labels
    return {name: f"{number}. {label}" for number, (name, label) in enumerate(labels.items(), 1)}
