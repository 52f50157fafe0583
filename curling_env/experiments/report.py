"""Sections to files: one self-contained page, a CSV for each table, a PNG for each plot, JSON."""

import base64
import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import yaml

from curling_env.experiments.blocks import FINDINGS, DataTable, Plot, Section, Verdict
from curling_env.reporting import pages, plots
from curling_env.reporting.tables import Table
from curling_env.support.files import write_json, write_text
from curling_env.support.locks import locked
from curling_env.support.stops import cleanup_before_exit
from curling_env.support.version import __version__

RESULTS_FORMAT = 1

_VERDICT_KEYS = ("claim", "play", "outcome", "conditions")


def by_claim(section: Section) -> dict[str, list[Verdict]]:
    """For each of a section's claims, its verdict for each kind of play."""
    claims: dict[str, list[Verdict]] = {}
    for verdict in section.verdicts:
        claims.setdefault(verdict.claim, []).append(verdict)
    return claims


def _write_plot(plot: Plot, folder: Path) -> str:
    """Write a plot's PNG, and return it in base 64."""
    path = folder / f"{plot.name}.png"
    with plots.figure(path, *plot.inches) as figure:
        plot.draw(figure)
    return base64.b64encode(path.read_bytes()).decode()


def _finding_rows(verdict: Verdict) -> list[dict[str, Any]]:
    return [
        {
            "Claim": verdict.claim,
            "Play": verdict.play,
            "Hand": case.hand,
            "Case": case.name,
            "Finding": FINDINGS[case.finding],
            "Size": case.size,
        }
        for case in verdict.cases
    ]


def results_of(
    title: str, sections: Mapping[str, Section], recipe: dict[str, Any], agents: dict[str, str]
) -> dict[str, Any]:
    """What results.json holds."""
    answers, flags, verdicts = [], [], []
    findings: list[dict[str, Any]] = []
    tables = []
    for name, section in sections.items():
        part = {"experiment": name}
        if section.answer:
            answers.append(part | asdict(section.answer))
        flags += [part | {"flag": flag} for flag in section.flags]
        tables += [block for block in section.blocks if isinstance(block, DataTable)]
        for verdict in section.verdicts:
            verdicts.append(part | {key: getattr(verdict, key) for key in _VERDICT_KEYS})
            findings += _finding_rows(verdict)
    if findings:
        tables.append(DataTable("findings", "", findings))
    return {
        "format": RESULTS_FORMAT,
        "title": title,
        "version": __version__,
        "recipe": recipe,
        "agents": agents,
        "answers": answers,
        "flags": flags,
        "verdicts": verdicts,
        "tables": {table.name: table.plain_rows() for table in tables},
    }


@contextlib.contextmanager
def held_for_a_report(folder: Path) -> Iterator[None]:
    """Keep a second command out of a report's folder, so that their files are never mixed."""
    with cleanup_before_exit(), locked(folder, "making a report"):
        yield


def write_report(
    folder: Path,
    results: dict[str, Any],
    sections: Mapping[str, Section],
    preface: Sequence[str] = (),
    method: Sequence[str] = (),
    quick: bool = False,
) -> None:
    """Write report.html and the files beside it.

    Give it the folder that `atomic_files` yields, so that a failure leaves an earlier report whole.
    """
    for section in sections.values():
        if section.write_files:
            section.write_files(folder)
    write_json(folder / "results.json", results)
    for name, rows in results["tables"].items():
        Table.of(rows).write_csv(folder / f"{name}.csv")
    if results["verdicts"]:
        Table.of(results["verdicts"]).write_csv(folder / "verdicts.csv")
    blocks = [
        block for section in sections.values() for block in (section.diagram, *section.blocks)
    ]
    page = pages.render(
        "report.html",
        title=results["title"],
        version=results["version"],
        preface=preface,
        method=method,
        sections=sections,
        quick=quick,
        by_claim=by_claim,
        images={b.name: _write_plot(b, folder) for b in blocks if isinstance(b, Plot)},
        recipe=yaml.safe_dump(results["recipe"], sort_keys=False, default_flow_style=None),
    )
    write_text(folder / "report.html", page)
