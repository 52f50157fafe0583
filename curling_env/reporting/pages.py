"""Web pages that need no other file and run no script, from the Jinja2 files in templates/."""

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


def render(template: str, **values: Any) -> str:
    """Fill in a template. Every value is shown as text, with markup and control codes escaped."""
    return _TEMPLATES.get_template(template).render(values)
