"""The printable page: a house, the dice chart, the rules and score sheets.

The page is laid out in millimetres from its top left corner, within what A4 and Letter share.
"""

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

from curling_env.dice import wording
from curling_env.dice.rules import BUTTON, RINGS, WAYS, DiceRules
from curling_env.reporting import plots
from curling_env.reporting.plots import INK
from curling_env.support.errors import InputError, choice

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PAPERS = {"a4": (210.0, 297.0), "letter": (215.9, 279.4)}

_WIDTH = 186.0
_HEIGHT = 258.0
_RING_FILLS = "#cfe2f6", "#e8f1fb", "#cfe2f6", "white", "#f1f1f1", "#f9d3d0", "#fdebea", "white"
_BUTTON_RADIUS = 11.0
_RING_WIDTH = 9.0
_TEAM_WIDTH = 30.0
_TOTAL_WIDTH = 12.0
_MM_PER_INCH = 25.4


def _write(page: "Axes", x: float, y: float, text: str, size: float = 8, **style: str) -> None:
    page.text(x, y, text, {"size": size, "va": "center", **style})


def _row(
    page: "Axes", y: float, height: float, cells: list[tuple[float, str]], heading: bool = False
) -> None:
    """A row of ruled boxes, each given by its width and its text."""
    from matplotlib.patches import Rectangle

    x = 0.0
    fill = "#edf2f7" if heading else "white"
    for width, text in cells:
        page.add_patch(Rectangle((x, y), width, height, fc=fill, ec=INK, lw=0.5, clip_on=False))
        weight = "bold" if heading else "normal"
        _write(page, x + width / 2, y + height / 2, text, 7, ha="center", weight=weight)
        x += width


def _house(page: "Axes", rules: DiceRules, y: float) -> None:
    from matplotlib.patches import Circle

    x = _WIDTH / 2
    for ring, fill in zip(RINGS, _RING_FILLS, strict=True):
        radius = _BUTTON_RADIUS + _RING_WIDTH * (BUTTON - ring)
        page.add_patch(Circle((x, y), radius, fc=fill, ec=INK, lw=0.7))
        middle = 0 if ring == BUTTON else radius - _RING_WIDTH / 2
        for offset in sorted({-middle, middle}):
            _write(page, x, y + offset + 0.3, str(ring), 12, ha="center", weight="bold")
            if ring in rules.placed:
                page.add_patch(Circle((x + offset, y), 3.8, fc="white", ec=INK, lw=0.7, ls="--"))
                _write(page, x + offset, y, "start", 6, ha="center")


def _chart(page: "Axes", rules: DiceRules, y: float) -> None:
    width = _WIDTH / (len(WAYS) + 1)
    effects = [textwrap.fill(wording.effect(roll, rules), 9) for roll in WAYS]
    _row(page, y, 5, [(width, str(text)) for text in ("Roll", *WAYS)], heading=True)
    _row(page, y + 5, 14, [(width, text) for text in ("Effect", *effects)])
    _row(page, y + 19, 5, [(width, "Chance")] + [(width, f"{n}/36") for n in WAYS.values()])


def _rules(page: "Axes", rules: DiceRules, y: float) -> float:
    """Write the rules, and return the height on the page at which they stop."""
    lines = [
        f"Toss a coin for the hammer. The other team throws first; take turns until each has "
        f"thrown {rules.throws} stones.",
        "A take-out removes the other team's closest stone. Score one for each stone closer than "
        "the other team's best.",
        "Tied best stones, or an empty house, blank the end. Scoring gives the hammer away, and a "
        "blank end leaves it.",
        *(f"{name}: {rule}" for name, rule in wording.variations(rules)),
    ]
    for i, line in enumerate(lines):
        _write(page, 0, y + 4 * i, line)
    return y + 4 * len(lines)


def _score_sheets(page: "Axes", rules: DiceRules, y: float) -> None:
    """As many score sheets as fit under `y`."""
    extra_ends = 3 if rules.until_decided else 1
    ends = [str(end) for end in range(1, rules.ends + 1)] + ["X"] * extra_ends
    end_width = (_WIDTH - _TEAM_WIDTH - _TOTAL_WIDTH) / len(ends)
    columns = [
        (_TEAM_WIDTH, "Team"),
        *((end_width, end) for end in ends),
        (_TOTAL_WIDTH, "Prizes" if rules.skins else "Total"),
    ]
    labels = ["At stake", "", ""] if rules.skins else ["", ""]
    _write(page, 0, y + 1, "Put a dot in the box of the team with the hammer. X is an extra end.")
    y += 4
    while y + 5 + 7 * len(labels) <= _HEIGHT:
        _row(page, y, 5, columns, heading=True)
        for i, label in enumerate(labels):
            blanks = [(width, "") for width, _ in columns[1:]]
            _row(page, y + 5 + 7 * i, 7, [(_TEAM_WIDTH, label), *blanks])
        y += 8 + 7 * len(labels)


def write_sheet(rules: DiceRules, path: Path, paper: str = "a4") -> None:
    """Write the page for these rules as a PDF."""
    width, height = PAPERS[choice("paper", paper, PAPERS)]
    if path.suffix.lower() != ".pdf":
        raise InputError(f"Cannot write {path}: its name must end in .pdf.")
    with plots.figure(path, width / _MM_PER_INCH, height / _MM_PER_INCH) as figure:
        figure.set_layout_engine("none")
        page = figure.add_axes((0, 0, 1, 1))
        left = (_WIDTH - width) / 2
        top = (_HEIGHT - height) / 2
        page.set(xlim=(left, left + width), ylim=(top + height, top))
        page.set_axis_off()
        _write(page, 0, 3, "Dice Curling", 18, weight="bold")
        _write(page, 0, 10, wording.describe(rules), 9)
        _house(page, rules, 89)
        _chart(page, rules, 166)
        below_rules = _rules(page, rules, 195)
        _score_sheets(page, rules, below_rules)
