"""Sections to files: one self-contained page, a CSV for each table, a PNG for each plot, JSON."""

import base64
import html
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from curling_env import __version__
from curling_env.experiments.blocks import DataTable, Measured, Plot, Section, Value, Verdict
from curling_env.experiments.folder import Manifest
from curling_env.reporting import plots, tables
from curling_env.reporting.intervals import Estimate
from curling_env.support.errors import printable
from curling_env.support.files import write_json, write_text

RESULTS_FORMAT = 1

_STYLE = """<style>
h2 { font-size: 1.5rem; margin-top: 3rem; padding-top: 1rem; border-top: 2px solid var(--rule); }
p, figcaption, .caption { max-width: 50rem; } figure { margin: 1.5rem 0; }
figure img { border-radius: 6px; background: #fff; } table { font-size: 0.9rem; }
figcaption, .caption, summary { font-size: 0.9rem; opacity: 0.8; } .caption { margin: 1.5rem 0 0; }
details { margin: 1rem 0; } summary { cursor: pointer; } a { color: #3b78c2; }
nav ul { columns: 18rem; padding-left: 1.2rem; } pre { overflow-x: auto; font-size: 0.8rem; }
.verdicts td { vertical-align: top; } .verdicts { width: 100%; table-layout: fixed; }
.tag { padding: 0.05rem 0.5rem; border-radius: 1rem; font-weight: 600; white-space: nowrap; }
.holds { background: #2eb89255; } .holds-only-when { background: #ffc21a66; }
.does-not-hold { background: #f0604d55; } .not-settled { background: #8793a044; }
</style>"""


def _text(text: object) -> str:
    return html.escape(printable(str(text)))


def _plain_rows(table: DataTable) -> list[dict[str, Any]]:
    """The rows for CSV and JSON: an interval as three columns, and None for what is not finite."""
    spread = (Measured, Estimate)
    wide = {key for row in table.rows for key, cell in row.items() if isinstance(cell, spread)}

    def columns(key: str, cell: Value) -> dict[str, Any]:
        if key not in wide:
            return {key: _finite(cell)}
        parts = (
            (cell.value, cell.low, cell.high) if isinstance(cell, spread) else (cell, None, None)
        )
        return {
            key + end: _finite(part) for end, part in zip(("", " low", " high"), parts, strict=True)
        }

    return [
        {name: part for key, cell in row.items() for name, part in columns(key, cell).items()}
        for row in table.rows
    ]


def _finite(value: Any) -> Any:
    value = value.item() if hasattr(value, "item") else value
    return None if isinstance(value, float) and not math.isfinite(value) else value


def shown(table: DataTable) -> tables.Table:
    """A table as people read it."""
    first = table.rows[0] if table.rows else {}
    words = next(
        (i for i, cell in enumerate(first.values()) if not isinstance(cell, str)), len(first)
    )
    rows = [[row[key] for key in first] for row in table.rows]
    return tables.Table(list(first), rows, text_columns=max(words, 1))


def verdict_grid(sections: Mapping[str, Section]) -> dict[tuple[str, str], dict[str, Verdict]]:
    """For each section's name and claim, its verdict for each kind of play."""
    grid: dict[tuple[str, str], dict[str, Verdict]] = {}
    for name, section in sections.items():
        for verdict in section.verdicts:
            grid.setdefault((name, verdict.claim), {})[verdict.play] = verdict
    return grid


def _badge(verdict: Verdict | None) -> str:
    if verdict is None:
        return ""
    tag = f'<span class="tag {verdict.outcome.replace(" ", "-")}">{verdict.outcome}</span>'
    return f"{tag} {_text(verdict.conditions)}"


def _verdicts_html(sections: Mapping[str, Section]) -> str:
    grid = verdict_grid(sections)
    plays = list(dict.fromkeys(play for row in grid.values() for play in row))
    head = "".join(f'<th class="text">{_text(title)}</th>' for title in ("Claim", *plays))
    rows = [
        f'<tr><td class="text"><a href="#{name}">{_text(claim)}</a></td>'
        + "".join(f'<td class="text">{_badge(row.get(play))}</td>' for play in plays)
        + "</tr>\n"
        for (name, claim), row in grid.items()
    ]
    table = f'<table class="verdicts"><thead><tr>{head}</tr></thead>\n{"".join(rows)}</table>'
    return f'<div class="scroll">{table}</div>' if grid else ""


def _write_block(block: str | DataTable | Plot, folder: Path) -> str:
    """Write a block's own file, if it has one, and return its HTML."""
    if isinstance(block, str):
        return tables.html_paragraph(block)
    caption = _text(block.caption)
    if isinstance(block, Plot):
        with plots.figure(path := folder / f"{block.name}.png", *block.inches) as figure:
            block.draw(figure)
        source = f"data:image/png;base64,{base64.b64encode(path.read_bytes()).decode()}"
        image = f'<img alt="{caption}" src="{source}">'
        return f"<figure>{image}<figcaption>{caption}</figcaption></figure>"
    rows = _plain_rows(block)
    columns = list(rows[0]) if rows else []
    plain = tables.Table(columns, [[row[key] for key in columns] for row in rows])
    plain.write_csv(folder / f"{block.name}.csv")
    caption += f" ({block.name}.csv)"
    if block.folded:
        return f"<details><summary>{caption}</summary>{shown(block).html()}</details>"
    return f'<p class="caption">{caption}</p>{shown(block).html()}'


def _results(title: str, manifest: Manifest, sections: Mapping[str, Section]) -> dict[str, Any]:
    return {
        "format": RESULTS_FORMAT,
        "title": title,
        "version": __version__,
        "recipe": manifest.recipe,
        "agents": manifest.agents,
        "verdicts": [
            {"experiment": name, **vars(verdict)}
            for name, section in sections.items()
            for verdict in section.verdicts
        ],
        "tables": {
            block.name: _plain_rows(block)
            for section in sections.values()
            for block in section.blocks
            if isinstance(block, DataTable)
        },
    }


def write_report(
    folder: Path,
    title: str,
    preface: list[str],
    manifest: Manifest,
    sections: Mapping[str, Section],
) -> dict[str, Any]:
    """Write report.html and the files beside it, and return what results.json holds."""
    several = len(sections) > 1
    parts = [_STYLE]
    if several:
        links = (f'<li><a href="#{name}">{_text(s.title)}</a></li>' for name, s in sections.items())
        parts += [*map(tables.html_paragraph, preface[:1]), _verdicts_html(sections)]
        parts += [*map(tables.html_paragraph, preface[1:]), f"<nav><ul>{''.join(links)}</ul></nav>"]
    else:
        parts += map(tables.html_paragraph, preface)
    for name, section in sections.items():
        if several or section.title != title:
            parts.append(f'<h2 id="{name}">{_text(section.title)}</h2>')
        parts.append(_verdicts_html({name: section}))
        parts += [_write_block(block, folder) for block in section.blocks]
    recipe = yaml.safe_dump(manifest.recipe, sort_keys=False, default_flow_style=None)
    summary = f"The recipe, as run by curling-env {__version__}"
    parts.append(f"<details><summary>{summary}</summary><pre>{html.escape(recipe)}</pre></details>")

    results = _results(title, manifest, sections)
    if verdicts := results["verdicts"]:
        rows = [list(verdict.values()) for verdict in verdicts]
        tables.Table(list(verdicts[0]), rows).write_csv(folder / "verdicts.csv")
    write_json(folder / "results.json", results)
    write_text(folder / "report.html", tables.html_page(title, *parts))
    return results
