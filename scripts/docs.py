"""Fill in the pages that have a template in docs/templates."""

import argparse
import sys
from pathlib import Path

from manual import pages


def fill(wanted: list[str], check: bool, root: Path = pages.ROOT) -> list[str]:
    """Bring pages up to date, or with `check` leave them. Returns those that were stale."""
    templates = pages.templates(root)
    if unknown := set(wanted) - {page.stem for page in templates}:
        known = ", ".join(sorted({page.stem for page in templates}))
        sys.exit(f"Error: No template is called {min(unknown)!r}; the choices are {known}.")
    stale = []
    for page, name in templates.items():
        if wanted and page.stem not in wanted:
            continue
        text = pages.filled(name, root)
        if not page.exists() or page.read_text("utf-8") != text:
            stale.append(page.relative_to(root).as_posix())
            if not check:
                pages.write(page, text)
    return stale


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", help="only these, such as README or performance")
    parser.add_argument("--check", action="store_true", help="write nothing; fail on a stale page")
    options = parser.parse_args(words)
    stale = ", ".join(fill(options.pages, options.check))
    if stale and options.check:
        sys.exit(
            f"Error: These pages differ from their templates and data: {stale}. Make any edit in "
            "docs/templates, and run python scripts/docs.py."
        )
    print(f"Filled in {stale}." if stale else "The pages match their templates and data.")


if __name__ == "__main__":
    main()
