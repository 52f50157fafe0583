"""A hook for MkDocs, so that a link that works in the repository works on the site too.

A page may link to a notebook, a folder, or a file outside docs/. Each of those becomes a page. A
link to something that is not there is left as it is, and so fails the strict build.
"""

import json
import os
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel

ROOT = Path(__file__).resolve().parents[2]
DOCS = ROOT / "docs"

_CODE_OR_LINK = re.compile(
    r'```.*?```|(?P<before>\]\(|<img src=")(?P<path>[^)"#:\s]+)(?=[)"#])', re.S
)
_LANGUAGES = {".py": "python", ".yaml": "yaml", ".yml": "yaml", ".cff": "yaml", ".toml": "toml"}


def address(path: Path) -> str:
    """Where a file or folder of the repository lies on the site."""
    inside = path.is_relative_to(DOCS)
    name = (path.relative_to(DOCS) if inside else "repository" / path.relative_to(ROOT)).as_posix()
    if path.is_dir():
        return f"{name}/contents.md"
    as_it_is = path.suffix == ".md" or (inside and not _is_hidden(path) and path.suffix != ".ipynb")
    return name if as_it_is else re.sub(r"/\.", "/dot-", f"{name}.md")


def _is_hidden(path: Path) -> bool:
    return path.is_relative_to(DOCS / "templates")


def _markdown(path: Path) -> str:
    """A file or folder as a page."""
    title = f"# `{path.relative_to(ROOT).as_posix()}`\n\n"
    if path.is_dir():
        names = sorted(each.name for each in path.iterdir() if each.name[0] not in "._")
        return title + "\n".join(f"- [{name}]({name})" for name in names)
    text = path.read_text("utf-8")
    if path.suffix == ".ipynb":
        cells = [(each["cell_type"], "".join(each["source"])) for each in json.loads(text)["cells"]]
        return "\n\n".join(f"```python\n{s}\n```" if kind == "code" else s for kind, s in cells)
    if path.suffix == ".md":
        return text
    return f"{title}````{_LANGUAGES.get(path.suffix, 'text')}\n{text}````"


def _relinked(path: Path, linked: list[Path]) -> str:
    """A page with its links pointing into the site. Their targets are added to `linked`."""

    def relink(match: re.Match[str]) -> str:
        if not match["path"]:
            return match[0]
        target = ((path if path.is_dir() else path.parent) / match["path"]).resolve()
        if not (target.exists() and target.is_relative_to(ROOT)):
            return match[0]
        linked.append(target)
        relative = os.path.relpath(address(target), Path(address(path)).parent)
        return match["before"] + Path(relative).as_posix()

    return _CODE_OR_LINK.sub(relink, _markdown(path))


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """Relink every page, and add a page for whatever they link to."""
    waiting = [DOCS / file.src_uri for file in files.documentation_pages()]
    done = set()
    while waiting:
        path = waiting.pop()
        if path in done or not (name := address(path)).endswith(".md"):
            continue
        done.add(path)
        text = _relinked(path, waiting)
        if file := files.get_file_from_path(name):
            file.content_string = text
        else:
            files.append(
                File.generated(config, name, content=text, inclusion=InclusionLevel.NOT_IN_NAV)
            )
    return files
