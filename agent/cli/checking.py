"""Run `check`: read what it is given, show what it finds, and save the marks."""

import atexit
import gc
import os
import re
from argparse import Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path

from agent.check.advice import about_extension, advice_for_file
from agent.check.audit import Counterexample
from agent.check.exam import Exam, NamedField
from agent.check.feedback import gradescope_results, marks_json, spreadsheet, student_json
from agent.check.gradebook import Gradebook
from agent.check.marking import Marks, Scheme, StudentMarks, mark
from agent.check.pages import INDEX, file_names, pages
from agent.check.report import ExampleMove, Report
from agent.check.submissions import Submissions, gather, is_class, one_student, single_file
from agent.cli import inputs
from agent.cli.output import (
    BAD_INPUT,
    DONE,
    NEGATIVE,
    complain,
    error_record,
    progress,
    remark,
    show,
    show_json,
)
from agent.errors import BadInput
from agent.files import STANDARD_STREAM, make_directory, refuse_overwrite, write_bytes
from agent.game.minefield import playable
from agent.installing import command_line
from agent.play.solving import refuse_wrong_flags
from agent.views.terminal import draw, draw_proof
from rules.kit.words import count, joined, listing


def check(args: Namespace) -> int:
    atexit.register(gc.freeze)  # No rule runs in this process, so none needs a last collection.
    _refuse_odd_flags(args)
    many = is_class(args.rules) and not args.gradescope
    found = _submissions(args)
    scheme = Scheme.read(args.scheme, args.allow)
    gradebook = args.gradebook and Gradebook(args.gradebook, args.column, found.submissions)
    exam = Exam.of(_own_fields(args), args.timeout, args.course)
    _prepare_to_save(found, args)
    notes = [
        f"{name} was skipped, because it is not a rule file, a folder or a .zip"
        for name in found.skipped
    ]
    notes += gradebook.notes(scheme.most.total) if gradebook else ()
    for note in notes:
        complain(note)
    for question in exam.questions:
        if question.waived and args.fields:
            complain(f"{question.name} carries no points: {question.waived}")

    labels = [file.label for each in found.submissions for file in each.files]
    labels += [each.label for each in found.submissions]
    lines = _Printer(args, scheme, many, max(map(len, labels)))
    rows = []
    with progress("Checking", len(found.submissions)) as advance:
        for row in mark(found.submissions, exam, scheme, args.jobs):
            rows.append(row)
            lines.show(row)
            advance(1)

    if gradebook:
        write_bytes(args.csv, gradebook.filled([row.points.total for row in rows]), args.force)
        if unmarked := [row.submission.student for row in rows if row.problem]:
            complain(f"these could not be marked, and get 0 points: {joined(unmarked)}")
        remark(f"Saved {args.csv}, with {count(gradebook.matched, 'mark')} in {gradebook.column}.")
    elif args.csv:
        write_bytes(args.csv, spreadsheet(rows, exam, scheme), args.force)
        remark(f"Saved {count(len(rows), 'row')} in {args.csv}.")
    if args.gradescope:
        write_bytes(args.gradescope, gradescope_results(rows[0], scheme), args.force)
        remark(f"Saved {args.gradescope}.")
    if args.reports:
        for name, page in pages(rows, notes, exam, scheme):
            write_bytes(Path(args.reports, name), page, args.force)
        remark(f"Saved {count(len(rows), 'report')}. Open {Path(args.reports, INDEX)}.")
    return lines.status


def _refuse_odd_flags(args: Namespace) -> None:
    if args.gradebook and not (args.column and args.csv):
        raise BadInput(
            "--gradebook needs --column NAME for the column to fill, and --csv FILE for the result"
        )
    if args.column and not args.gradebook:
        raise BadInput("--column needs --gradebook FILE, the gradebook that has this column")


def _submissions(args: Namespace) -> Submissions:
    if not is_class(args.rules):
        return Submissions([single_file(args.rules)], [])
    ours = args.out, args.reports, args.csv, args.scheme, args.gradebook, args.gradescope
    leave_out = [path for path in (*ours, *args.fields) if path]
    if args.gradescope:
        return Submissions([one_student(args.rules, leave_out)], [])
    return gather(args.rules, leave_out)


def _own_fields(args: Namespace) -> Iterator[NamedField]:
    """Yield the teacher's fields. A bad one stops the run, as it would change every mark."""
    for source in inputs.sources(args.fields):
        for label, board in inputs.boards(source, args, partial=True):
            if isinstance(board, BadInput):
                raise board
            with inputs.naming(label):
                refuse_wrong_flags(minefield := playable(board))
            yield NamedField(label, minefield)


def _prepare_to_save(found: Submissions, args: Namespace) -> None:
    """Check now that the output can be saved, so that a long run is not wasted."""
    files = []
    for flag, path in (("--csv", args.csv), ("--gradescope", args.gradescope)):
        if path == STANDARD_STREAM or (path and os.path.isdir(path)):
            raise BadInput.at(path, None, f"{flag} needs the name of a file")
        files += [Path(path)] if path else []
    if args.reports:
        files += [Path(args.reports, name) for name in file_names(found.submissions)]
    for file in files if not args.force else ():
        refuse_overwrite(file)
    for directory in filter(None, (args.out, *(str(file.parent) for file in files))):
        make_directory(directory)


class _Printer:
    """Shows each rule file as it is marked, and keeps the exit status."""

    def __init__(self, args: Namespace, scheme: Scheme, many: bool, width: int) -> None:
        self._args, self._scheme, self._many, self._width = args, scheme, many, width
        self.status = DONE

    def show(self, row: StudentMarks) -> None:
        label, problem = row.submission.label, row.submission.problem
        for note in row.submission.notes:
            complain(f"{row.submission.student}: {note}")
        if problem and row.files:
            complain(f"{label}: {problem}")
        elif problem:
            self._fail(row, label, BadInput.at(label, None, problem.removeprefix(f"{label}: ")))
        for marks in row.files:
            if marks.error:
                self._fail(row, marks.file.label, marks.error)
            else:
                self._show_marks(row, marks)

    def _fail(self, row: StudentMarks, label: str, error: Exception) -> None:
        self.status = BAD_INPUT
        complain(error)
        if self._args.json:
            show_json(error_record(label, error) | student_json(row))
        elif self._many:
            show(f"{label:<{self._width}}  ", ("error", "red"))

    def _show_marks(self, row: StudentMarks, marks: Marks) -> None:
        label, report = marks.file.label, marks.report
        assert report
        self.status = max(self.status, NEGATIVE if report.counterexamples else DONE)
        stem = label if self._many else Path(label).name
        saved = [self._save(found, stem) for found in report.counterexamples]
        for warning in report.warnings:
            complain(warning)
        if self._args.json:
            show_json(marks_json(row, marks, report, self._scheme, saved))
        else:
            _show_line(f"{label:<{self._width}}", row, marks, report, self._scheme)
            if not self._many:
                _show_details(marks, report, self._scheme, saved)

    def _save(self, found: Counterexample, stem: str) -> str | None:
        """Save a counterexample and return its path. Only `--force` replaces a different file."""
        out, force = self._args.out, self._args.force
        if not out:
            return None
        name, data = re.sub(r"[^\w-]+", "-", f"{stem}-{found.blame.rule}"), found.to_mine()
        name = name.encode()[:200].decode(errors="ignore")
        path, copy = Path(out, f"{name}.mine"), 1
        while not force and path.is_file() and path.read_bytes() != data:
            path = Path(out, f"{name}-{(copy := copy + 1)}.mine")
        write_bytes(path, data, force=True)
        return str(path)


def _show_line(label: str, row: StudentMarks, marks: Marks, report: Report, scheme: Scheme) -> None:
    rules = listing([found.culprit for found in report.counterexamples])
    late = sum(answer.outcome == "timeout" for answer in report.answers)
    show(
        f"{label}  ",
        ("UNSOUND", "bold red") if rules else ("sound  ", "green"),
        f"  solved {report.solved:>2} of {len(report.answers)} in {report.seconds:.2f} s",
        f"  {marks.points.total:4.1f} of {scheme.most.total:g} points",
        ("  borrows" if report.borrows else "", "yellow"),
        (f"  out of time on {count(late, 'field')}" if late else "", "yellow"),
        f"  unsound rules: {rules}" if rules else "",
        (f"  similar to {listing(list(map(str, row.similar)))}" if row.similar else "", "yellow"),
    )


def _show_details(
    marks: Marks, report: Report, scheme: Scheme, saved: Sequence[str | None]
) -> None:
    show(f"The moves on {report.audited} fields were tested against all layouts of mines.")
    for found, file in zip(report.counterexamples, saved):
        _show_counterexample(found)
        replay = ["minesweeper", "solve", "--rules", marks.file.label, "--explain", file or ""]
        show(f"To replay it, run: {command_line(replay)}" if file else "To save it, add --out DIR.")

    if report.extension:
        show(("\nThe added rules", "bold"))
        for line in about_extension(report, report.extension):
            show(f"  {line}")

    show(("\nPoints", "bold"))
    for part, points, most in zip(marks.points._fields, marks.points, scheme.most):
        show(f"  {part:<14}{points:>4g} of {most:g}")
    for helper in report.helpers:
        show(f"  {helper.name} ({helper.verdict}): {helper.why}")
    for score in marks.scores:
        if score.answer.overrun:
            show(f"  The time ran out on {score.question.name}: {score.answer.overrun}")
    if report.borrows:
        show(f"  Borrowed from the built-in solver: {', '.join(sorted(report.borrows))}")

    show(("\nPuzzles solved, by technique", "bold"))
    for technique, rung in report.ladder.items():
        lent = f", {rung.solved - rung.own} by borrowing" if rung.solved > rung.own else ""
        show(f"  {technique:<14}{rung.solved:>4} of {rung.total}{lent}")

    show(("\nFirings", "bold"))
    for rule, firings in report.firings.most_common():
        show(f"{firings:>8,}  {rule}")
    if report.never_fired:
        show(("Never fired: ", "bold"), ", ".join(report.never_fired))
    if report.missed:
        _show_example("\nA certain move that the rules miss", report.missed)

    step = advice_for_file(marks, scheme)[0]
    show(("\nNext step: ", "bold"), f"{step.title}. {step.detail}")
    if step.lesson and step.lesson != report.missed:
        _show_example("A position where this is needed", step.lesson)


def _show_counterexample(found: Counterexample) -> None:
    position, move = found.position, found.move
    show((f"\n{found.verdict}", "bold"), f", with {count(position.total, 'mine')} in all.")
    show(f"Its reason: {move.why}")
    mines = dict.fromkeys(found.hidden_mines, "*")
    show(draw(position, mines, [position.grid.id(move.row, move.col)]))
    show(("[ ] marks the rule's move, and * marks a hidden mine.", "dim"))
    for line in found.explanation:
        show(line)


def _show_example(heading: str, lesson: ExampleMove) -> None:
    position, move, proof = lesson
    show((heading, "bold"), f", with {count(position.total, 'mine')} in all:")
    show(draw_proof(position, proof))
    show(f"{move.rule}: {move.why}")
