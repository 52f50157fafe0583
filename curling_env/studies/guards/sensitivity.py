"""The headline comparisons again, with each chosen or derived value moved across its range."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from curling_env.experiments.blocks import Block, DataTable, Finding, Plot, Section
from curling_env.experiments.method.control import Compared, Control
from curling_env.experiments.method.drawing import distinct
from curling_env.experiments.method.trials import Measure, TrialResult
from curling_env.experiments.method.verdicts import weigh
from curling_env.experiments.runner import TaskRunner
from curling_env.experiments.words import hand_in_words
from curling_env.game.cover import straight_sheet
from curling_env.game.rules import Rules
from curling_env.reporting import plots
from curling_env.reporting.intervals import Estimate
from curling_env.studies.guards import (
    cover,
    hammer,
    last_stones,
    lone_stone,
    moving,
    second_stone,
    weight,
)
from curling_env.studies.guards.design import COMPUTER, PLAYS, StudyCell, StudyDesign
from curling_env.studies.guards.recipe import GuardStudy

_USUAL = "The usual values"
_PHYSICS_CHANGES = {
    "Slowing 187.8": {"deceleration": 187.8},
    "Slowing 191.8": {"deceleration": 191.8},
    "Top edge at 150": {"top_edge": 150},
    "Top edge at 165": {"top_edge": 165},
    "Widest angle 0.637": {"max_angle": 0.637},
    "Restitution 0.87": {"restitution": 0.87},
    "Restitution 0.89": {"restitution": 0.89},
    "Parting speed 0.01": {"least_parting_speed": 0.01},
    "Parting speed 1": {"least_parting_speed": 1},
}
_COMPUTERS = {
    "Computer's angles to 0.288": "max_angle=0.288",
    "Computer's angles to 0.305": "max_angle=0.305",
    "Grid of 21 × 12": "angles=21@weights=12",
    "Grid of 61 × 23": "angles=61",
    "Closeness bonus 1": "closeness_bonus=1",
    "Closeness bonus 4": "closeness_bonus=4",
    "Guard bonus 0.5": "guard_bonus=0.5",
    "Guard bonus 4": "guard_bonus=4",
    "Small guard strip": "guard_half_width=26@guard_front=-170@guard_back=-130",
    "Large guard strip": "guard_half_width=60@guard_front=-280@guard_back=-100",
}
_WORDS = {True: "holds", False: "does not hold", None: "not settled"}


class _Difference(NamedTuple):
    """One arm's gain over another, with the hammer or without it if that is given."""

    compare: Callable[[StudyDesign], dict[StudyCell, TrialResult]]
    arms: tuple[str, str]
    measure: Measure = "points"
    hammer: bool | None = None

    def where(self, result: TrialResult) -> np.ndarray | None:
        """Which of a result's positions count, or None for all."""
        if self.hammer is None:
            return None
        has_hammer = result.throws % 2 == 0
        return has_hammer == self.hammer


class _Headline(NamedTuple):
    """A claim's main comparison. `matters` is the key of its threshold in the recipe."""

    title: str
    measure: _Difference | Callable[[StudyDesign, int], dict[StudyCell, Estimate]]
    matters: str = "points"


_GUARD = _Difference(
    partial(second_stone.in_set_positions, objective="points"), ("guard", "second")
)
_HEADLINES = (
    _Headline("2. Removal lost\nto a guard", moving.headline, "chance"),
    _Headline("3. Guard's gain\nwithout hammer", _GUARD._replace(hammer=False)),
    _Headline("3. Guard's gain\nwith hammer", _GUARD._replace(hammer=True)),
    _Headline(
        "4. Cover over\nthe front",
        _Difference(last_stones.by_every_route, ("behind", "front"), "score"),
        "match_score",
    ),
    _Headline(
        "5. Middle's cost\nagainst no stone",
        _Difference(lone_stone.into_an_empty_house, ("none", "middle")),
    ),
    _Headline(
        "5. Middle's cost\nagainst the side",
        _Difference(lone_stone.into_an_empty_house, ("side", "middle")),
    ),
    _Headline(
        "6. Cost of\nextra weight", _Difference(weight.in_real_play, (weight.ADVISED, weight.EXTRA))
    ),
    _Headline("7. The hammer's\nworth", hammer.headline),
)


def _gains(
    design: StudyDesign, change: str, comparisons: int
) -> tuple[dict[_Headline, dict[StudyCell, Estimate]], list[Compared]]:
    """Each headline's gain in each cell, and the comparisons of arms behind them."""
    gains, played = {}, {}
    compared: dict[tuple[TrialResult, bool | None], Compared] = {}
    for headline in _HEADLINES:
        asked = headline.measure
        if not isinstance(asked, _Difference):
            gains[headline] = asked(design, comparisons)
            continue
        if asked.compare not in played:
            played[asked.compare] = asked.compare(design)
        gains[headline] = {}
        for cell, result in played[asked.compare].items():
            where = asked.where(result)
            gains[headline][cell] = result.gain(*asked.arms, comparisons, asked.measure, where)
            columns = {"Change": change, "Comparison": _name(headline), "Play": cell.play}
            compared.setdefault(
                (result, asked.hammer), Compared(columns, result, asked.measure, where)
            )
    return gains, list(compared.values())


def _designs(recipe: GuardStudy, runner: TaskRunner) -> dict[str, StudyDesign]:
    hand = recipe.sensitivity.hand
    plays = PLAYS if recipe.sensitivity.between_searches else PLAYS[:1]
    usual = StudyDesign(
        recipe, runner, only=[StudyCell(p, hand) for p in plays], share=recipe.sensitivity.share
    )
    computer = replace(usual, only=[StudyCell(COMPUTER, hand)])
    changed_rules = {
        name: Rules.parse({"physics": change}) for name, change in _PHYSICS_CHANGES.items()
    }
    return {
        _USUAL: usual,
        **{name: replace(usual, rules=rules) for name, rules in changed_rules.items()},
        "Errors bell-shaped": replace(usual, bell=True),
        **{name: replace(computer, computer=f"hard@{text}") for name, text in _COMPUTERS.items()},
        "A search plays on": replace(computer, search_plays_on=True),
        "Choosing four times as long": replace(usual, effort=4),
    }


def _draw(figure: Figure, rows: list[dict[str, Any]], recipe: GuardStudy) -> None:
    changes, plays = distinct(rows, "Change"), distinct(rows, "Play")
    shifts = (-0.17, 0.17) if len(plays) > 1 else (0,)
    panels = figure.subplots(2, len(_HEADLINES) // 2, sharey=True).ravel()
    for axes, headline in zip(panels, _HEADLINES, strict=True):
        for play, colour, shift in zip(plays, (plots.BLUE, plots.PURPLE), shifts, strict=False):
            own = [r for r in rows if r["Play"] == play and r["Comparison"] == _name(headline)]
            heights = [changes.index(row["Change"]) + shift for row in own]
            values, low, high = zip(*(row["Gain"] for row in own), strict=True)
            axes.hlines(heights, low, high, color=colour, linewidth=1.1)
            axes.plot(values, heights, "o", color=colour, markersize=3, label=play)
            for row, height in zip(own, heights, strict=True):
                if row["Flag"] == "flips":
                    axes.plot(row["Gain"].value, height, "*", color=plots.CORAL, markersize=11)
        axes.axvline(0, color=plots.INK, linewidth=0.8)
        axes.axvline(
            getattr(recipe.matters, headline.matters), color=plots.GREY, linestyle="--", linewidth=1
        )
        axes.set_title(headline.title, fontsize="medium")
        axes.set(yticks=range(len(changes)), yticklabels=changes, ylim=(len(changes) - 0.5, -0.5))
        axes.locator_params("x", nbins=3)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper right", ncols=2)


def _name(headline: _Headline) -> str:
    return headline.title.replace("\n", " ")


def flag(usual: str, changed: str) -> str:
    """Whether a finding flips, or only gains or loses its certainty."""
    if usual == changed:
        return ""
    return "certainty changes" if _WORDS[None] in (usual, changed) else "flips"


def run(recipe: GuardStudy, runner: TaskRunner) -> Section:
    """Every headline under every change, with one hand."""
    designs = _designs(recipe, runner)
    rows: list[dict[str, Any]] = []
    count = sum(len(design.cells) for design in designs.values())
    usual: dict[tuple[str, str], str] = {}
    compared = []
    for change, design in designs.items():
        hits = cover.direct_hits(straight_sheet(design.rules), design.computer_settings)
        found: list[tuple[str, StudyCell, Estimate, Finding]] = []
        for cell in design.cells:
            past, tried = hits[cell.play]
            share = Estimate.exact(past / tried, "share")
            found.append(("1. Throws past the guard", cell, share, past == 0))
        gains, behind = _gains(design, change, count)
        compared += behind
        for headline, by_cell in gains.items():
            margin = getattr(recipe.matters, headline.matters)
            found += [
                (_name(headline), c, gain, weigh(gain, margin)) for c, gain in by_cell.items()
            ]
        for name, cell, gain, finding in found:
            before = usual.setdefault((name, cell.play), _WORDS[finding])
            rows.append(
                {
                    "Change": change,
                    "Comparison": name,
                    "Play": cell.play,
                    "Finding": _WORDS[finding],
                    "Flag": flag(before, _WORDS[finding]),
                    "Gain": gain,
                }
            )
    reruns = [row for row in rows if row["Change"] != _USUAL]
    flips = [row for row in reruns if row["Flag"] == "flips"]
    unsure = sum(row["Finding"] == _WORDS[None] for row in reruns)
    control = Control.of("sensitivity-control", compared)
    flipped = [DataTable("sensitivity-flips", "The findings that flip", flips)] if flips else []
    left_out = []
    if not recipe.sensitivity.between_searches:
        left_out.append("Play between search players was not rerun.")
    blocks: list[Block] = [
        Plot(
            "sensitivity",
            "Each main comparison under each change. The intervals hold together within a panel. "
            "The dashed line is the smallest difference that matters, and a star marks a flip.",
            lambda figure: _draw(figure, rows, recipe),
            (9.5, 10.5),
        ),
        f"A finding flips, from holding to not holding or back, in {len(flips)} of {len(reruns)} "
        f"reruns. It is not settled in {unsure} at this size, so a flip could hide among those.",
        *flipped,
        "The guide does not publish every number, so some of ours are derived or chosen. Each is "
        "moved here across the range that the guide's figures allow, or one that seems plausible. "
        f"Each claim's main comparison is rerun with a {hand_in_words(recipe.sensitivity.hand)} "
        f"at {recipe.sensitivity.share:.0%} of its size, with shots chosen afresh, and judged by "
        "the same rule. It is a mean, where the verdict goes case by case. For claim 3 it is the "
        "gain in points in set positions, and for claim 6 it covers only real positions. Those "
        "still come from the usual game. No learned player was retrained: a search simulates the "
        "changed physics, but keeps its values. The last two changes are to the method: a search "
        "throws for the advised team against the computer, and four times the play-outs choose "
        "each shot. The model has no setting for friction between stones, for the blank on an "
        "exact tie or for the order of equal ratings, so they are not varied.",
        *left_out,
        DataTable("sensitivity", "Every rerun", rows, folded=True),
        *control.blocks,
    ]
    return Section("Sensitivity", blocks, flags=control.flags)
