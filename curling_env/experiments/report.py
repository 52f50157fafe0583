"""Sections to files: one self-contained page, a CSV for each table, a PNG for each plot, JSON."""

import base64
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from curling_env import __version__
from curling_env.experiments.blocks import DataTable, Plot, Section, Verdict
from curling_env.reporting import pages, plots
from curling_env.reporting.tables import Table
from curling_env.support.files import write_json, write_text

RESULTS_FORMAT = 1


def verdict_grid(sections: Mapping[str, Section]) -> dict[tuple[str, str], dict[str, Verdict]]:
    """For each section's name and claim, its verdict for each kind of play."""
    grid: dict[tuple[str, str], dict[str, Verdict]] = {}
    for name, section in sections.items():
        for verdict in section.verdicts:
            grid.setdefault((name, verdict.claim), {})[verdict.play] = verdict
    return grid


def _write_plot(plot: Plot, folder: Path) -> str:
    """Write a plot's PNG, and return it in base 64."""
    with plots.figure(path := folder / f"{plot.name}.png", *plot.inches) as figure:
        plot.draw(figure)
    return base64.b64encode(path.read_bytes()).decode()


def write_report(
    folder: Path,
    title: str,
    preface: list[str],
    sections: Mapping[str, Section],
    recipe: dict[str, Any],
    agents: dict[str, str],
) -> dict[str, Any]:
    """Write report.html and the files beside it, and return what results.json holds."""
    blocks = [block for section in sections.values() for block in section.blocks]
    tables = {block.name: block.plain_rows() for block in blocks if isinstance(block, DataTable)}
    verdicts = [
        {"experiment": name, **vars(verdict)}
        for name, section in sections.items()
        for verdict in section.verdicts
    ]
    for name, rows in (tables | ({"verdicts": verdicts} if verdicts else {})).items():
        Table.of(rows).write_csv(folder / f"{name}.csv")
    about = {"format": RESULTS_FORMAT, "title": title, "version": __version__}
    results = about | {"recipe": recipe, "agents": agents, "verdicts": verdicts, "tables": tables}
    write_json(folder / "results.json", results)
    page = pages.render(
        "report.html",
        **about,
        preface=preface,
        sections=sections,
        verdict_grid=verdict_grid,
        images={b.name: _write_plot(b, folder) for b in blocks if isinstance(b, Plot)},
        recipe=yaml.safe_dump(recipe, sort_keys=False, default_flow_style=None),
    )
    write_text(folder / "report.html", page)
    return results
