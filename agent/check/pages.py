"""Write the feedback pages: one for each student, and an index for the teacher."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from agent.check.advice import about_extension, advice_for_student
from agent.check.audit import Counterexample
from agent.check.exam import Exam
from agent.check.marking import Scheme, StudentMarks
from agent.check.submissions import Submission
from agent.engine.loader import builtin_rules
from agent.views.svg import board_svg, proof_svg
from rules.kit.words import count, listing

if TYPE_CHECKING:
    from jinja2 import Environment

INDEX = "index.html"
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)\.", re.IGNORECASE)


def page_names(submissions: Sequence[Submission]) -> list[str]:
    """Return a safe file name for each student. The names differ even if case is ignored."""
    taken, names = {INDEX}, []
    for submission in submissions:
        student = unicodedata.normalize("NFC", submission.student)
        stem = re.sub(r"[^\w-]+", "-", student).strip("-")[:60] or "student"
        name, copy = f"{stem}.html", 1
        while name.casefold() in taken or _WINDOWS_DEVICE.match(name):
            name = f"{stem}-{(copy := copy + 1)}.html"
        taken.add(name.casefold())
        names.append(name)
    return names


def write_up_names(page: str, submission: Submission) -> list[str]:
    """Return the paths at which the write-ups are saved, for the student who has this page."""
    stem = page.removesuffix(".html")
    return [f"write-ups/{stem}.{n}{each.suffix}" for n, each in enumerate(submission.write_ups, 1)]


def file_names(submissions: Sequence[Submission]) -> Iterator[str]:
    """Yield the path of every file that `pages` will give."""
    yield INDEX
    for page, submission in zip(page_names(submissions), submissions):
        yield from (page, *write_up_names(page, submission))


def pages(
    rows: Sequence[StudentMarks], notes: Sequence[str], exam: Exam, scheme: Scheme
) -> Iterator[tuple[str, bytes]]:
    """Yield the path and content of each student's page and write-ups, and then of the index."""
    named = list(zip(page_names([row.submission for row in rows]), rows))
    for name, row in named:
        yield name, student_page(row, exam, scheme).encode("utf-8", "backslashreplace")
        write_ups = (each.data for each in row.submission.write_ups)
        yield from zip(write_up_names(name, row.submission), write_ups)
    ranked = sorted(named, key=lambda each: (-each[1].points.total, not each[1].report))
    index = _render(INDEX, ranked=ranked, notes=notes, exam=exam, scheme=scheme)
    yield INDEX, index.encode("utf-8", "backslashreplace")


def student_page(row: StudentMarks, exam: Exam, scheme: Scheme) -> str:
    return _render("student.html", row=row, exam=exam, scheme=scheme)


def _render(template: str, **values: object) -> str:
    return _templates().get_template(template).render(values)


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined  # Most checks need no page.

    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(points="{:g}".format, percent="{:.0%}".format)
    templates.globals.update(
        about_extension=about_extension,
        advice_for_student=advice_for_student,
        counterexample_svg=_counterexample_svg,
        count=count,
        describe=builtin_rules().descriptions,
        listing=listing,
        proof_svg=proof_svg,
        write_up_names=write_up_names,
        zip=zip,
    )
    return templates


def _counterexample_svg(found: Counterexample) -> str:
    move = found.position.grid.id(found.move.row, found.move.col)
    return board_svg(found.position, {**dict.fromkeys(found.hidden_mines, "M"), move: "!"})
