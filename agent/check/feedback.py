"""What `check` hands back: advice for the student, JSON, a spreadsheet and HTML pages."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from agent.check.exam import Exam
from agent.check.marking import Marks, Scheme, StudentMarks
from agent.check.report import ExampleMove, Report, TooSlow
from agent.check.submissions import Submission
from agent.engine.loader import builtin_rules
from agent.game.firing import Move
from agent.game.position import Position
from agent.views import NUMBERS
from rules.kit.facts import FLAGGED_MINE, UNKNOWN
from rules.kit.words import count, joined, listing

_SLOW = 0.1  # Advise on speed if the earned fields lose more than this part of their points.


class Advice(NamedTuple):
    title: str
    detail: str
    lesson: ExampleMove | None = None


def advice_for_student(row: StudentMarks, scheme: Scheme) -> list[Advice]:
    """Return at least one piece of advice. The first is the student's next step."""
    if row.marks:
        return advice_for_file(row.marks, scheme)
    return [Advice(row.submission.advice, "Then your work can be marked.")]


def advice_for_file(marks: Marks, scheme: Scheme) -> list[Advice]:
    """Return advice on mistakes first, and then on gaps, with the most costly gap first."""
    if isinstance(marks.error, TooSlow):
        detail = "A rule never stops, or its patterns match far too many combinations of squares."
        return [Advice("Make the rules finish in time", detail)]
    if not marks.report:
        detail = "To see whether your file runs, give it to `minesweeper check`."
        return [Advice("Fix the error that stops the file", detail)]
    lacking = sorted(_advice_on_gaps(marks, marks.report, scheme), key=lambda each: -each[0])
    found = [*_advice_on_mistakes(marks.report), *(step for _, step in lacking)]
    return found or [Advice("Nothing is left to fix", "Every check passes.")]


def _advice_on_mistakes(report: Report) -> Iterator[Advice]:
    if wrong := [helper for helper in report.helpers if helper.verdict == "wrong"]:
        detail = " ".join(f"{helper.name}: {helper.why}." for helper in wrong)
        yield Advice(f"Get {joined([helper.name for helper in wrong])} right", detail)
    if rules := [found.move.rule for found in report.counterexamples]:
        detail = "It makes a move that is not certain. The counterexample is a field that it loses."
        yield Advice(f"Fix the unsound {listing([f'rule {rule}' for rule in rules])}", detail)


def _advice_on_gaps(marks: Marks, report: Report, scheme: Scheme) -> Iterator[tuple[float, Advice]]:
    """Yield each piece of advice with the points that following it would gain."""
    most = scheme.most
    fields = [score for score in marks.scores if not score.question.waived]
    earned = [score for score in fields if not score.withheld]
    unearned = (len(fields) - len(earned)) / (len(fields) or 1)
    if step := _next_technique(marks, report, scheme):
        if not unearned:
            step = step._replace(detail=f"{step.detail} You lost no points for this.")
        yield unearned * (most.tests + most.performance), step
    supplied = [helper.name for helper in report.helpers if helper.verdict == "supplied"]
    if supplied and most.helpers:
        detail = "Go through the list of ids, and make the move on each square."
        cost = most.helpers * len(supplied) / len(report.helpers)
        yield cost, Advice(f"Write your own {joined(supplied)}", detail)
    slow = sum(1 - score.speed for score in earned) / (len(earned) or 1)
    if slow > _SLOW and most.performance:
        worst = max(earned, key=lambda score: score.slowness or 0)
        detail = (
            f"On {worst.question.name} your rules take {worst.slowness:.0f} times as long as the "
            "shipped rules. `minesweeper solve --profile` shows where the time goes."
        )
        yield slow * (1 - unearned) * most.performance, Advice("Make the rules faster", detail)


def _next_technique(marks: Marks, report: Report, scheme: Scheme) -> Advice | None:
    """Return advice on the easiest technique whose puzzles the file does not all solve."""
    borrowed = scheme.forbidden(report.borrows) or sorted(
        {n for s in marks.scores for n in scheme.forbidden(s.answer.borrows, s.question.needs)}
    )
    for technique, rung in report.ladder.items():
        lent = technique in scheme.allow
        if (done := rung.solved if lent else rung.own) == rung.total:
            continue
        score = f"Your own rules solve {done} of the {count(rung.total, 'puzzle')} for {technique}."
        if borrowed and rung.solved > done:
            detail = f"{score} Fields won by borrowing {listing(borrowed)} earn no points."
            return Advice(f"Stop borrowing, and learn {technique}", detail, rung.lesson)
        leave = " You may borrow the built-in one." if lent else ""
        return Advice(f"{'Finish' if done else 'Learn'} {technique}", score + leave, rung.lesson)
    if borrowed:
        return Advice(
            "Stop borrowing", f"Fields won by borrowing {listing(borrowed)} earn no points."
        )
    if report.missed:
        return Advice(
            "Find the moves that are left",
            "Your rules stop while a certain move is left.",
            report.missed,
        )
    return None


def marks_json(
    marks: Marks, report: Report, scheme: Scheme, saved: Sequence[str | None]
) -> dict[str, object]:
    """Return one file's marks as JSON. `saved` says where each counterexample was written."""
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
        "missed": report.missed and _move_json(report.missed),
        "fields": [
            {
                "file": score.question.name,
                "outcome": score.answer.outcome,
                "seconds": round(score.answer.seconds, 6),
                "borrows": sorted(score.answer.borrows),
                "earned": not score.withheld,
            }
            for score in marks.scores
        ],
        "techniques": {name: [rung.solved, rung.total] for name, rung in report.ladder.items()},
        "own_techniques": {name: [rung.own, rung.total] for name, rung in report.ladder.items()},
        "borrows": sorted(report.borrows),
        "helpers": {helper.key: helper.verdict for helper in report.helpers},
        "warnings": report.warnings,
        "points": marks.points.to_json(),
        "next": advice_for_file(marks, scheme)[0].title,
    }


def _move_json(lesson: ExampleMove) -> dict[str, object]:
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


def spreadsheet(rows: Sequence[StudentMarks], exam: Exam, scheme: Scheme) -> bytes:
    """Return the marks of a class as a CSV file that Excel opens correctly."""
    records = [_csv_row(row, exam, scheme) for row in rows]
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    text.write(",".join(records[0]) + "\r\n")
    writer.writerows(map(_csv_cell, record.values()) for record in records)
    return text.getvalue().encode("utf-8-sig", "backslashreplace")  # Excel needs the BOM.


def _csv_row(row: StudentMarks, exam: Exam, scheme: Scheme) -> dict[str, str | float]:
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
        "next": advice_for_student(row, scheme)[0].title,
        "problem": row.problem,
    }


def _csv_cell(value: str | float) -> str | float:
    """Return the value, with a quote before any text that a spreadsheet would run as a formula."""
    if not isinstance(value, str):
        return value
    text = _CONTROL.sub(" ", value[:_LONGEST])
    return f"'{text}" if _FORMULA.match(text) else text


INDEX = "index.html"
_HIDDEN: Mapping[int, tuple[str, str]] = {UNKNOWN: ("", "hidden"), FLAGGED_MINE: ("F", "flag")}


class BoardCell(NamedTuple):
    text: str
    kind: str
    moved: bool


def page_names(submissions: Sequence[Submission]) -> list[str]:
    """Return a safe file name for each student. The names differ even if case is ignored."""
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
    rows: Sequence[StudentMarks], skipped: Sequence[str], exam: Exam, scheme: Scheme
) -> Iterator[tuple[str, bytes]]:
    """Yield the name and content of each student's page, and then of the teacher's index."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["points"] = "{:g}".format
    templates.globals.update(
        exam=exam, scheme=scheme, cells=_cells, advice_for_student=advice_for_student
    )
    templates.globals.update(colours=NUMBERS, count=count, listing=listing)
    templates.globals.update(describe=builtin_rules().descriptions)

    def render(template: str, **values: object) -> bytes:
        return templates.get_template(template).render(values).encode("utf-8", "backslashreplace")

    named = list(zip(page_names([row.submission for row in rows]), rows))
    for name, row in named:
        yield name, render("student.html", row=row)
    ranked = sorted(named, key=lambda each: (-each[1].points.total, not each[1].report))
    yield INDEX, render(INDEX, ranked=ranked, skipped=skipped)


def _cells(position: Position, move: Move, marks: Mapping[int, str]) -> list[list[BoardCell]]:
    def cell(row: int, col: int) -> BoardCell:
        shown = position.status[square := position.grid.id(row, col)]
        text, kind = _HIDDEN.get(shown) or (str(shown or ""), f"n{shown}")
        return BoardCell(marks.get(square, text), kind, (row, col) == (move.row, move.col))

    return [[cell(row, col) for col in range(position.cols)] for row in range(position.rows)]
