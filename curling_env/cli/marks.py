"""What `curling evaluate` does for a class, or for a student who checks an entry."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from curling_env.agents.names.players import unused_name
from curling_env.cli import options
from curling_env.evaluation.classroom.marking import mark_class
from curling_env.evaluation.classroom.marks import SHEET_HEADINGS, Marks
from curling_env.evaluation.classroom.reviews import review_pages
from curling_env.evaluation.outputs import (
    check_file,
    check_folder,
    check_page,
    check_replaceable,
    file_stem,
    headings_of,
)
from curling_env.evaluation.review.api import check_minutes
from curling_env.parallel.workers import Workers
from curling_env.support.files import write_text


def _holds_marks(file: Path) -> bool:
    """Whether a file has the headings that --csv writes, with none added after them."""
    headings = headings_of(file)
    return tuple(headings[: len(SHEET_HEADINGS)]) == SHEET_HEADINGS and headings[-1] == "note"


@dataclass(frozen=True)
class MarkFiles:
    """Where marks go. `review_minutes` is None unless each entry is to have a review."""

    html: Path | None
    csv: Path | None
    review_minutes: float | None

    @property
    def reviews(self) -> Path:
        """The folder of the reviews, beside the page that links to them."""
        return self.html.with_name(f"{self.html.stem}-reviews") if self.html else Path("reviews")

    def check(self) -> None:
        """Refuse what could not be written, before any game is played."""
        if self.csv is not None:
            check_file(self.csv, ".csv")
            check_replaceable(self.csv, "a class's marks", _holds_marks)
        if self.html is not None:
            check_page(self.html)
        if self.review_minutes is not None:
            check_minutes(self.review_minutes)
            for page in check_folder(self.reviews).glob("*.html"):
                check_page(page)


def _write_page(marks: Marks, files: MarkFiles, links: dict[str, str]) -> None:
    if files.html is not None:
        write_text(files.html, marks.html(links))


def _write_reviews(marks: Marks, files: MarkFiles, minutes: float, pool: Workers) -> None:
    """Write each review as it is made, and link to it, so that a stop loses none."""
    links: dict[str, str] = {}
    stems: set[str] = set()
    for mark, page in review_pages(marks, minutes, pool, progress=True):
        stem = unused_name(file_stem(mark.name), "{}_{}", stems)
        stems.add(stem)
        write_text(files.reviews / f"{stem}.html", page)
        links[mark.name] = quote(f"{files.reviews.name}/{stem}.html")
        _write_page(marks, files, links)
    if links:
        options.say(f"Wrote each rated entry's review in {files.reviews}")


def mark(
    path: str, files: MarkFiles, as_json: bool, *, workers: int, ray: str | None, **settings: Any
) -> None:
    """Mark entries, print the marks and write their files. `settings` are `mark_class`'s."""
    files.check()
    outputs = [one for one in (files.html, files.csv, files.reviews, settings["record"]) if one]
    with Workers(workers, ray) as pool:
        with options.only_results_on_stdout():
            marks = mark_class(path, outputs=outputs, workers=pool, progress=True, **settings)
        if as_json:
            options.print_json(marks.to_dict(times=True))
        else:
            print(marks.text())
        if files.csv is not None:
            marks.sheet().write_csv(files.csv)
        _write_page(marks, files, {})
        for file in filter(None, (files.csv, files.html)):
            options.say(f"Wrote {file}")
        if files.review_minutes is not None:
            with options.only_results_on_stdout():
                _write_reviews(marks, files, files.review_minutes, pool)
