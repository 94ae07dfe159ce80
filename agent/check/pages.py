"""Feedback: a self-contained HTML page for each student, and an index for the teacher."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from agent.check.advice import steps_of
from agent.check.exam import Exam
from agent.check.marking import Row
from agent.check.points import Scheme
from agent.check.submissions import Submission
from agent.engine.loader import builtin_rules
from agent.game.firing import Move
from agent.game.position import Position
from agent.views import NUMBERS
from rules.kit.facts import FLAGGED_MINE, UNKNOWN
from rules.kit.words import count, listing

INDEX = "index.html"
_HIDDEN: Mapping[int, tuple[str, str]] = {UNKNOWN: ("", "hidden"), FLAGGED_MINE: ("F", "flag")}


class Cell(NamedTuple):
    text: str
    kind: str
    moved: bool


def page_names(submissions: Sequence[Submission]) -> list[str]:
    """Safe as file names, and distinct even where case counts for nothing."""
    taken, names = {INDEX}, []
    for submission in submissions:
        student = unicodedata.normalize("NFC", submission.student)
        stem = re.sub(r"[^\w-]+", "-", student).strip("-")[:60] or "student"
        name, copy = f"{stem}.html", 1
        while name.casefold() in taken:
            name = f"{stem}-{(copy := copy + 1)}.html"
        taken.add(name.casefold())
        names.append(name)
    return names


def pages(
    rows: Sequence[Row], skipped: Sequence[str], exam: Exam, scheme: Scheme
) -> Iterator[tuple[str, bytes]]:
    """Each file's name and content."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["points"] = "{:g}".format
    templates.globals.update(exam=exam, scheme=scheme, cells=_cells, steps_of=steps_of)
    templates.globals.update(colours=NUMBERS, count=count, listing=listing)
    templates.globals.update(describe=builtin_rules().descriptions)

    def render(template: str, **values: object) -> bytes:
        return templates.get_template(template).render(values).encode("utf-8", "backslashreplace")

    named = list(zip(page_names([row.submission for row in rows]), rows))
    for name, row in named:
        yield name, render("student.html", row=row)
    ranked = sorted(named, key=lambda each: (-each[1].points.total, not each[1].report))
    yield INDEX, render(INDEX, ranked=ranked, skipped=skipped)


def _cells(position: Position, move: Move, marks: Mapping[int, str]) -> list[list[Cell]]:
    def cell(row: int, col: int) -> Cell:
        shown = position.status[square := position.grid.id(row, col)]
        text, kind = _HIDDEN.get(shown) or (str(shown or ""), f"n{shown}")
        return Cell(marks.get(square, text), kind, (row, col) == (move.row, move.col))

    return [[cell(row, col) for col in range(position.cols)] for row in range(position.rows)]
