"""Write marks for other programs: as JSON, as a spreadsheet, and as Gradescope's results."""

import csv
import io
import json
import re
from collections.abc import Iterator, Sequence

from agent.check.advice import advice_for_file, advice_for_student
from agent.check.exam import Exam
from agent.check.marking import Marks, Scheme, StudentMarks
from agent.check.report import ExampleMove, Extension, Report


def student_json(row: StudentMarks) -> dict[str, object]:
    """Return the keys that every line about this student has."""
    similar = [{"to": each.to, "share": round(each.share, 2)} for each in row.similar]
    return {"student": row.submission.student, "id": row.submission.id, "similar": similar}


def marks_json(
    row: StudentMarks, marks: Marks, report: Report, scheme: Scheme, saved: Sequence[str | None]
) -> dict[str, object]:
    """Return one file's marks as JSON. `saved` says where each counterexample was written."""
    return {
        "file": marks.file.label,
        **student_json(row),
        "sound": not report.counterexamples,
        "solved": report.solved,
        "total": len(report.answers),
        "counterexamples": [
            {
                "rule": found.blame.rule,
                "derived_by": list(found.blame.derived_by),
                "moved_by": found.move.rule,
                "suspects": sorted(found.blame.suspects),
                "facts": list(found.blame.facts),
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
        "problem": row.submission.problem or None,
        "extension": report.extension and _extension_json(report.extension),
    }


def _extension_json(extension: Extension) -> dict[str, object]:
    ended = [
        {
            "file": name,
            "board": minefield.position.to_rows(),
            "mines": minefield.position.mines,
            "rules": rules,
        }
        for name, minefield, rules in extension.ended
    ]
    return {"added": extension.added, "stalls": len(extension.stalls), "ended": ended}


def _move_json(lesson: ExampleMove) -> dict[str, object]:
    position, move, _ = lesson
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
        "id": row.submission.id or "",
        "similar": "; ".join(map(str, row.similar)),
        "notes": "; ".join(row.submission.notes),
    }


def _csv_cell(value: str | float) -> str | float:
    """Return the value, with a quote before any text that a spreadsheet would run as a formula."""
    if not isinstance(value, str):
        return value
    text = _CONTROL.sub(" ", value[:_LONGEST])
    return f"'{text}" if _FORMULA.match(text) else text


def gradescope_results(row: StudentMarks, scheme: Scheme) -> bytes:
    """Return the `results.json` of one student. They see all of it except `extra_data`."""
    step = advice_for_student(row, scheme)[0]
    problem = f"This could not be marked: {row.problem}\n\n" if row.problem else ""
    tests = [
        {
            "name": part,
            "score": points,
            "max_score": most,
            "output": "\n".join([scheme.in_words()[part], "", *_details(row, part)]).strip(),
            "output_format": "text",
        }
        for part, points, most in zip(row.points._fields, row.points, scheme.most)
    ]
    results = {
        "score": row.points.total,
        "output": f"{problem}Next step: {step.title}. {step.detail}",
        "output_format": "text",
        "tests": tests,
        "extra_data": {"similar": student_json(row)["similar"]},
    }
    return json.dumps(results, indent=1).encode() + b"\n"


def _details(row: StudentMarks, part: str) -> Iterator[str]:
    """Yield the lines that explain one part of the points."""
    if not (row.marks and row.report):
        return
    if part == "helpers":
        yield from (f"{each.name} ({each.verdict}): {each.why}" for each in row.report.helpers)
    elif part == "performance":
        for score in row.marks.scores:
            if score.slowness:
                yield f"{score.question.name}: {score.slowness:.1f} times the shipped rules' time"
    else:
        yield from (f"{s.question.name}: {s.withheld or 'earned'}" for s in row.marks.scores)
        for found in row.report.counterexamples:
            yield from ("", f"{found.verdict}.", *found.explanation)
            yield from ("To replay it, save this as lost.mine:", found.to_mine().decode())
