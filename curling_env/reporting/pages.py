"""Web pages that need no other file and run no script, from the Jinja2 files in templates/."""

from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from curling_env.support.errors import printable

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("curling_env.reporting"),
    autoescape=True,
    finalize=lambda value: value if isinstance(value, Markup) else printable(str(value)),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)


def is_our_page(file: Path) -> bool:
    """Whether a file begins as our pages do, with their ban on loading anything."""
    with file.open("rb") as stream:
        return b"content=\"default-src 'none'; style-src 'unsafe-inline'" in stream.read(1000)


def render(template: str, **values: Any) -> str:
    """Fill in a template. Every value is shown as text, with markup and control codes escaped."""
    return _TEMPLATES.get_template(template).render(values)
