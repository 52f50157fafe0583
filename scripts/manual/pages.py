"""Filling in the templates in docs/templates, from the data in docs/results and from the code."""

import importlib
from collections.abc import Collection
from pathlib import Path
from typing import Any

import jinja2

from curling_env.support.files import write_text
from manual import figures

ROOT = Path(__file__).resolve().parents[2]


def templates(root: Path = ROOT) -> dict[Path, str]:
    """Each filled-in page, with the name of its template. The README's page is at the root."""
    folder = root / "docs" / "templates"
    names = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.md.jinja"))
    pages = {name.removesuffix(".jinja"): name for name in names}
    return {root / ("" if page == "README.md" else "docs") / page: pages[page] for page in pages}


def _template(name: str, root: Path) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(root / "docs" / "templates"),
        undefined=jinja2.StrictUndefined,  # A figure that the data lacks is never a blank.
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(figures.FILTERS)
    environment.globals["data"] = lambda file: figures.read(root / "docs" / "results" / file)
    if name.startswith("reference/"):  # It imports every command, which is slow.
        environment.globals["reference"] = importlib.import_module("manual.reference")
    return environment.get_template(name)


def part(name: str, macro: str, *arguments: Any) -> str:
    """What one macro of a template gives, for a script that prints what the manual shows."""
    return getattr(_template(name, ROOT).module, macro)(*arguments).strip() + "\n"


def fill(only: Collection[str] = (), check: bool = False, root: Path = ROOT) -> list[str]:
    """Bring all pages or the named ones up to date, or with `check` leave them.

    Returns those that were stale.
    """
    stale = []
    for page, name in templates(root).items():
        if only and page.stem not in only:
            continue
        text = _template(name, root).render().strip()
        text += f"\n\n<!-- Filled in from docs/templates/{name} by scripts/docs.py. -->\n"
        if not page.exists() or page.read_text("utf-8") != text:
            stale.append(page.relative_to(root).as_posix())
            if not check:
                write_text(page, text)
    return stale
