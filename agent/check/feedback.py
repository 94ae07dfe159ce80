"""What a student should do next."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from agent.check.exam import Exam
from agent.check.marking import Marks, Row, Scheme
from agent.check.report import Lesson, Report, TooSlow
from agent.check.submissions import Submission
from agent.engine.loader import builtin_rules
from agent.game.firing import Move
from agent.game.position import Position
from agent.views.colours import NUMBERS
from rules.kit.facts import FLAGGED_MINE, UNKNOWN
from rules.kit.words import count, joined, listing

_SLOW = 0.1  # of the points for performance, lost on earned fields


class Step(NamedTuple):
    title: str
    detail: str
    lesson: Lesson | None = None


def steps_of(row: Row, scheme: Scheme) -> list[Step]:
    """The first is the next step. There is always one."""
    if row.marks:
        return steps(row.marks, scheme)
    return [Step(row.submission.remedy, "Then it can be marked.")]


def steps(marks: Marks, scheme: Scheme) -> list[Step]:
    """What is wrong comes first; then what is lacking, by the points that it costs."""
    if isinstance(marks.error, TooSlow):
        detail = "A rule loops without end, or its patterns match far too many sets of squares."
        return [Step("Make the rules finish in time", detail)]
    if not marks.report:
        detail = "`minesweeper check` on your file shows whether it runs."
        return [Step("Mend the error that stops the file", detail)]
    lacking = sorted(_lacking(marks, marks.report, scheme), key=lambda each: -each[0])
    found = [*_wrong(marks.report), *(step for _, step in lacking)]
    return found or [Step("Nothing is left to mend", "Every check passes.")]


def _wrong(report: Report) -> Iterator[Step]:
    if wrong := [helper for helper in report.helpers if helper.verdict == "wrong"]:
        detail = " ".join(f"{helper.name}: {helper.why}." for helper in wrong)
        yield Step(f"Get {joined([helper.name for helper in wrong])} right", detail)
    if rules := [found.move.rule for found in report.counterexamples]:
        detail = "It makes a move that is not certain: the counterexample shows a field it loses."
        yield Step(f"Mend the unsound {listing([f'rule {rule}' for rule in rules])}", detail)


def _lacking(marks: Marks, report: Report, scheme: Scheme) -> Iterator[tuple[float, Step]]:
    most = scheme.most
    fields = [share for share in marks.shares if not share.question.waived]
    earned = [share for share in fields if not share.withheld]
    unearned = (len(fields) - len(earned)) / (len(fields) or 1)
    if step := _learn(marks, report, scheme):
        if not unearned:
            step = step._replace(detail=f"{step.detail} That cost no points on these fields.")
        yield unearned * (most.tests + most.performance), step
    supplied = [helper.name for helper in report.helpers if helper.verdict == "supplied"]
    if supplied and most.helpers:
        detail = "Go through the list of ids, and make the move on each square."
        cost = most.helpers * len(supplied) / len(report.helpers)
        yield cost, Step(f"Write your own {joined(supplied)}", detail)
    slow = sum(1 - share.speed for share in earned) / (len(earned) or 1)
    if slow > _SLOW and most.performance:
        worst = max(earned, key=lambda share: share.slowness or 0)
        detail = (
            f"On {worst.question.name} they take {worst.slowness:.0f} times as long as the "
            "shipped rules. `minesweeper solve --profile` shows where the time goes."
        )
        yield slow * (1 - unearned) * most.performance, Step("Make the rules faster", detail)


def _learn(marks: Marks, report: Report, scheme: Scheme) -> Step | None:
    """The lowest rung that it has not climbed by itself."""
    borrowed = scheme.forbidden(report.borrows) or sorted(
        {n for s in marks.shares for n in scheme.forbidden(s.answer.borrows, s.question.needs)}
    )
    for technique, rung in report.ladder.items():
        lent = technique in scheme.allow
        if (done := rung.solved if lent else rung.own) == rung.total:
            continue
        score = f"Your own rules solve {done} of its {count(rung.total, 'puzzle')}."
        if borrowed and rung.solved > done:
            detail = f"{score} Fields won by borrowing {listing(borrowed)} earn no points."
            return Step(f"Stop borrowing, and learn {technique}", detail, rung.lesson)
        leave = " You may borrow the built-in one." if lent else ""
        return Step(f"{'Finish' if done else 'Learn'} {technique}", score + leave, rung.lesson)
    if borrowed:
        return Step("Stop borrowing", f"Fields won with {listing(borrowed)} earn no points.")
    if report.missed:
        return Step("Find the moves that are left", "The rules stop too soon.", report.missed)
    return None


def record(
    marks: Marks, report: Report, scheme: Scheme, saved: Sequence[str | None]
) -> dict[str, object]:
    """`saved` says where each counterexample was written."""
    return {
        "file": marks.file.label,
        "sound": not report.counterexamples,
        "solved": report.solved,
        "total": len(report.answers),
        "counterexamples": [
            {
                "rule": found.move.rule,
                "row": found.move.row,
                "col": found.move.col,
                "file": file,
                "action": found.move.action,
                "minefield": found.to_mine().decode(),
            }
            for found, file in zip(report.counterexamples, saved)
        ],
        "audited": report.audited,
        "seconds": round(report.seconds, 6),
        "firings": dict(report.firings.most_common()),
        "never_fired": report.never_fired,
        "missed": report.missed and _lesson(report.missed),
        "fields": [
            {
                "file": share.question.name,
                "outcome": share.answer.outcome,
                "seconds": round(share.answer.seconds, 6),
                "borrows": sorted(share.answer.borrows),
                "earned": not share.withheld,
            }
            for share in marks.shares
        ],
        "techniques": {name: [rung.solved, rung.total] for name, rung in report.ladder.items()},
        "own_techniques": {name: [rung.own, rung.total] for name, rung in report.ladder.items()},
        "borrows": sorted(report.borrows),
        "helpers": {helper.key: helper.verdict for helper in report.helpers},
        "warnings": report.warnings,
        "points": marks.points.to_json(),
        "next": steps(marks, scheme)[0].title,
    }


def _lesson(lesson: Lesson) -> dict[str, object]:
    position, move = lesson
    return {
        "board": position.to_rows(),
        "mines": position.mines,
        "row": move.row,
        "col": move.col,
        "mine": move.action == "flag",
        "rule": move.rule,
        "why": move.why,
    }


_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_FORMULA = re.compile(r"\s*[-=+@\uff0d\uff1d\uff0b\uff20]")  # also in their full-width forms
_LONGEST = 2_000  # characters in a cell


def spreadsheet(rows: Sequence[Row], exam: Exam, scheme: Scheme) -> bytes:
    records = [_record(row, exam, scheme) for row in rows]
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    text.write(",".join(records[0]) + "\r\n")
    writer.writerows(map(_cell, record.values()) for record in records)
    return text.getvalue().encode("utf-8-sig", "backslashreplace")  # Excel needs the mark


def _record(row: Row, exam: Exam, scheme: Scheme) -> dict[str, str | float]:
    report = row.report
    return {
        "file": row.label,
        "student": row.submission.student,
        "sound": str(not report.counterexamples).lower() if report else "",
        "solved": report.solved if report else 0,
        "total": len(exam.questions),
        **row.points._asdict(),
        "points": row.points.total,
        "write-up": "",
        "borrows": " ".join(sorted(report.borrows)) if report else "",
        "next": steps_of(row, scheme)[0].title,
        "problem": row.problem,
    }


def _cell(value: str | float) -> str | float:
    """Text stays text: a spreadsheet would run what begins like a formula."""
    if not isinstance(value, str):
        return value
    text = _CONTROL.sub(" ", value[:_LONGEST])
    return f"'{text}" if _FORMULA.match(text) else text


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
