"""Sections to files: one self-contained page, a CSV for each table, a PNG for each plot, JSON."""

import base64
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from curling_env.experiments.blocks import DataTable, Plot, Section, Verdict
from curling_env.reporting import pages, plots
from curling_env.reporting.tables import Table
from curling_env.support.files import write_json, write_text
from curling_env.support.version import __version__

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


def results_of(
    title: str, sections: Mapping[str, Section], recipe: dict[str, Any], agents: dict[str, str]
) -> dict[str, Any]:
    """What results.json holds."""
    parts = sections.items()
    return {
        "format": RESULTS_FORMAT,
        "title": title,
        "version": __version__,
        "recipe": recipe,
        "agents": agents,
        "verdicts": [{"experiment": name, **vars(v)} for name, s in parts for v in s.verdicts],
        "tables": {
            block.name: block.plain_rows()
            for _, section in parts
            for block in section.blocks
            if isinstance(block, DataTable)
        },
    }


def write_report(
    folder: Path,
    results: dict[str, Any],
    sections: Mapping[str, Section],
    preface: Sequence[str] = (),
) -> None:
    """Write report.html and the files beside it."""
    write_json(folder / "results.json", results)
    verdicts = {"verdicts": results["verdicts"]} if results["verdicts"] else {}
    for name, rows in (results["tables"] | verdicts).items():
        Table.of(rows).write_csv(folder / f"{name}.csv")
    blocks = [block for section in sections.values() for block in section.blocks]
    page = pages.render(
        "report.html",
        title=results["title"],
        version=results["version"],
        preface=preface,
        sections=sections,
        verdict_grid=verdict_grid,
        images={b.name: _write_plot(b, folder) for b in blocks if isinstance(b, Plot)},
        recipe=yaml.safe_dump(results["recipe"], sort_keys=False, default_flow_style=None),
    )
    write_text(folder / "report.html", page)
