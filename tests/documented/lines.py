"""Finding the `curling` command lines that the manual, the configs and the example agents show."""

import json
import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parents[2]
_PAGES = ("README.md", "docs/**/*.md", "docs/**/*.ipynb", "agents/*.py", "configs/**/*.yaml")
_FENCED = re.compile(r"^```.*?^```", re.DOTALL | re.MULTILINE)
_OWN_LINE = re.compile(r"^#? *(curling .+)$", re.MULTILINE)
_IN_A_SENTENCE = re.compile(r"`(curling [^`]+)`")
_ADVICE = re.compile(r": (curling .+)$", re.MULTILINE)
_PLACEHOLDER = re.compile(r"\b(NAME|FILE|DIR|COMMAND|AGENT|RUN|N)\b")
_ELSEWHERE = re.compile(r"--ray |--join |--host (?!127\.0\.0\.1)")
_NEED_NO_ARGUMENT = ("train", "play", "dice", "compile")


def _text_of(file):
    text = file.read_text("utf-8")
    if file.suffix == ".ipynb":
        cells = json.loads(text)["cells"]
        return "\n".join("".join(c["source"]) for c in cells if c["cell_type"] == "markdown")
    return text.replace("\\\n", " ")


def _words(line):
    return tuple(shlex.split(line, comments=True)[1:])


def _shown_in(file):
    """Each command in order, and whether it stands on a line of its own."""
    text = _text_of(file)
    code = [found.span() for found in _FENCED.finditer(text)]
    if file.suffix in (".py", ".yaml"):
        code = [(0, len(text))]
    alone = [found for span in code for found in _OWN_LINE.finditer(text, *span)]
    for found in sorted([*alone, *_IN_A_SENTENCE.finditer(text)], key=re.Match.start):
        yield _words(found[1]), found in alone


def _can_be_run(words, alone):
    """Not if it needs another machine, or is a sentence's way of naming a command or a flag."""
    line = shlex.join(words)
    if _PLACEHOLDER.search(line) or _ELSEWHERE.search(line):
        return False
    command = command_of(words)
    rest = words[len(command) :]
    return alone or (bool(rest) and (words[0] in _NEED_NO_ARGUMENT or rest[0][0] != "-"))


def command_of(words):
    """The words that name the command."""
    return words[:2] if words[0] == "dice" else words[:1]


def value_of(flag, words):
    return words[words.index(flag) + 1] if flag in words else None


def _without_repeats(pages):
    """Drop a line that differs from an earlier one only in `--out`, unless its page needs that."""
    seen, kept = set(), {}
    for page, lines in pages.items():
        for at, words in enumerate(lines):
            out = value_of("--out", words)
            job = tuple(word for word in words if word not in ("--out", out))
            needed = out and any(out in w for later in lines[at + 1 :] for w in _inputs(later))
            if needed or job not in seen:
                kept.setdefault(page, []).append(words)
            seen.add(job)
    return kept


def _inputs(words):
    out = None if "--resume" in words else value_of("--out", words)
    return [word for word in words if word != out]


def documented():
    """By page, the lines to run in order; and the set of those that can only be read."""
    pages, others = {}, set()
    for file in (file for pattern in _PAGES for file in sorted(ROOT.glob(pattern))):
        page = file.relative_to(ROOT).as_posix()
        shown = list(_shown_in(file))
        pages[page] = [words for words, alone in shown if _can_be_run(words, alone)]
        others.update(words for words, alone in shown if not _can_be_run(words, alone))
        if file.suffix == ".yaml" and not any(page in w for each in pages.values() for w in each):
            pages[page].append(("experiment" if "experiments" in file.parts else "train", page))
    return _without_repeats(pages), others


def advice_in(output):
    """The commands that some output tells its reader to run."""
    return [_words(line) for line in _ADVICE.findall(output)]
