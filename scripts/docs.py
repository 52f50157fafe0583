"""Fill in the pages that have a template in docs/templates."""

import argparse
import sys

from manual import pages


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", help="only these, such as README or performance")
    parser.add_argument("--check", action="store_true", help="write nothing; fail on a stale page")
    options = parser.parse_args(words)
    known = sorted({page.stem for page in pages.templates()})
    for name in set(options.pages) - set(known):
        sys.exit(f"Error: No template is called {name!r}; the choices are {', '.join(known)}.")
    stale = ", ".join(pages.fill(options.pages, options.check))
    if stale and options.check:
        sys.exit(
            f"Error: These pages differ from their templates and data: {stale}. Make any edit in "
            "docs/templates, and run python scripts/docs.py."
        )
    print(f"Filled in {stale}." if stale else "The pages match their templates and data.")


if __name__ == "__main__":
    main()
