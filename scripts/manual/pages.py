"""Filling in the templates in docs/templates."""

from pathlib import Path

import jinja2

from manual import figures

ROOT = Path(__file__).resolve().parents[2]
SUFFIX = ".jinja"


def templates(root: Path = ROOT) -> dict[Path, str]:
    """Each filled-in page, with the name of its template. The README's page is at the root."""
    folder = root / "docs" / "templates"
    names = sorted(path.relative_to(folder).as_posix() for path in folder.rglob(f"*.md{SUFFIX}"))
    pages = {name.removesuffix(SUFFIX): name for name in names}
    return {root / ("" if page == "README.md" else "docs") / page: pages[page] for page in pages}


def filled(name: str, root: Path = ROOT, results: Path | None = None) -> str:
    """A template's page. A figure that the data lacks is an error, and never a blank."""
    folder = results or root / "docs" / "results"
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(root / "docs" / "templates"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(figures.FILTERS)
    page = environment.get_template(name).render(data=lambda file: figures.read(folder / file))
    return f"{page.strip()}\n\n<!-- Filled in from docs/templates/{name} by scripts/docs.py. -->\n"


def write(page: Path, text: str) -> None:
    page.parent.mkdir(parents=True, exist_ok=True)
    page.write_text(text, "utf-8", newline="\n")
