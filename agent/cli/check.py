"""Test a rule file for soundness and strength, or mark a whole class."""

import os
import re
import shlex
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path

from agent.check import SKELETONS
from agent.check.audit import Counterexample
from agent.check.exam import Exam, Field
from agent.check.feedback import INDEX, page_names, pages, record, spreadsheet, steps
from agent.check.marking import Marks, Row, Scheme, mark
from agent.check.report import Lesson, Report
from agent.check.submissions import Class, alone, gather, is_class
from agent.cli import inputs, options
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
from agent.play.making.no_guess import NEEDS
from agent.play.solving import refuse_wrong_flags
from agent.views.terminal import draw
from rules.kit.words import count, listing

_SKELETONS = {"clp": "minesweeper.clp", "py": "minesweeper.py", "toml": "points.toml"}


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument(
        "rules",
        nargs="?",
        metavar="RULES",
        help="a .py or .clp file, or a class: a directory or .zip; they run as code",
    )
    what.add_argument(
        "--skeleton",
        choices=list(_SKELETONS),
        help="print a rule file to hand out, or the scheme of points to change",
    )
    add(
        "--fields",
        action="append",
        default=[],
        metavar="PATH",
        help="score on these minefields, in place of the built-in ones; may be repeated",
    )
    add(
        "--allow",
        action="append",
        default=[],
        choices=NEEDS,
        metavar="TECHNIQUE",
        help="give points though this built-in technique is borrowed, as in --allow combinations",
    )
    add("--scheme", metavar="FILE", help="how points are given, in TOML")
    add("--csv", metavar="FILE", help="save the marks, a row a submission")
    add("--reports", metavar="DIR", help="save a page of feedback for each, and an index")
    add("--out", metavar="DIR", help="save each counterexample here as a .mine file")
    arguments.add_force(parser)
    add(
        "--timeout",
        type=arguments.whole(1, 86_400),
        default=20,
        metavar="SECONDS",
        help="give up on a file that spends this long on one field (default 20)",
    )
    arguments.add_jobs(parser)
    parser.set_defaults(jobs=_cores())
    arguments.add_course(parser)
    inputs.add_reading(parser)
    arguments.add_ignore_flags(parser)
    arguments.add_json(parser)


def _cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return min(os.cpu_count() or 1, 60)  # the most that a pool takes on Windows


def run(args: Namespace) -> int:
    if args.skeleton:
        print((SKELETONS / _SKELETONS[args.skeleton]).read_text(encoding="utf-8"), end="")
        return DONE
    return check(args)


def check(args: Namespace) -> int:
    many = is_class(args.rules)
    ours = [path for path in (args.out, args.reports, args.csv, args.scheme, *args.fields) if path]
    found = gather(args.rules, ours) if many else Class([alone(args.rules)], [])
    scheme = Scheme.read(args.scheme, args.allow)
    exam = Exam.of(_own_fields(args), args.timeout, args.course)
    _prepare_to_save(found, args)
    for name in found.skipped:
        complain(f"{name}: skipped, as it is no rule file, folder or .zip")
    for question in exam.questions:
        if question.waived and args.fields:
            complain(f"{question.name} carries no points: {question.waived}")

    labels = [file.label for each in found.submissions for file in each.files]
    labels += [each.label for each in found.submissions]
    lines = _Lines(args, scheme, many, max(map(len, labels)))
    rows = []
    with progress("Checking", len(found.submissions)) as advance:
        for row in mark(found.submissions, exam, scheme, args.jobs):
            rows.append(row)
            lines.show(row)
            advance(1)

    if args.csv:
        write_bytes(args.csv, spreadsheet(rows, exam, scheme), args.force)
        remark(f"Saved {count(len(rows), 'row')} in {args.csv}.")
    if args.reports:
        for name, page in pages(rows, found.skipped, exam, scheme):
            write_bytes(Path(args.reports, name), page, args.force)
        remark(f"Saved {count(len(rows), 'report')}; open {Path(args.reports, INDEX)}.")
    return lines.status


def _own_fields(args: Namespace) -> Iterator[Field]:
    """A field that cannot be played stops the run, as every mark would be wrong without it."""
    for source in inputs.sources(args.fields):
        for label, board in inputs.boards(source, args, partial=True):
            if isinstance(board, BadInput):
                raise board
            with inputs.naming(label):
                refuse_wrong_flags(minefield := playable(board))
            yield Field(label, minefield)


def _prepare_to_save(found: Class, args: Namespace) -> None:
    """Before the long run, and not after it."""
    files = [Path(args.csv)] if args.csv else []
    if args.csv == STANDARD_STREAM or (args.csv and os.path.isdir(args.csv)):
        raise BadInput.at(args.csv, None, "--csv needs the name of a file")
    if args.reports:
        files += [Path(args.reports, name) for name in (INDEX, *page_names(found.submissions))]
    for file in files if not args.force else ():
        refuse_overwrite(file)
    for directory in filter(None, (args.out, *(str(file.parent) for file in files))):
        make_directory(directory)


class _Lines:
    """Shows each rule file as it is marked, and keeps the exit status."""

    def __init__(self, args: Namespace, scheme: Scheme, many: bool, width: int) -> None:
        self._args, self._scheme, self._many, self._width = args, scheme, many, width
        self.status = DONE

    def show(self, row: Row) -> None:
        label, _, files, problem, _ = row.submission
        if problem and files:
            complain(f"{label}: {problem}")
        elif problem:
            self._fail(label, BadInput.at(label, None, problem.removeprefix(f"{label}: ")))
        for marks in row.files:
            if marks.error:
                self._fail(marks.file.label, marks.error)
            else:
                self._show_marks(marks, problem)

    def _fail(self, label: str, error: Exception) -> None:
        self.status = BAD_INPUT
        complain(error)
        if self._args.json:
            show_json(error_record(label, error))
        elif self._many:
            show(f"{label:<{self._width}}  ", ("error", "red"))

    def _show_marks(self, marks: Marks, problem: str) -> None:
        label, report = marks.file.label, marks.report
        assert report
        self.status = max(self.status, NEGATIVE if report.counterexamples else DONE)
        stem = label if self._many else Path(label).name
        saved = [self._save(found, stem) for found in report.counterexamples]
        for warning in report.warnings:
            complain(warning)
        if self._args.json:
            show_json(record(marks, report, self._scheme, saved) | {"problem": problem or None})
        else:
            show_line(f"{label:<{self._width}}", marks, report, self._scheme)
            if not self._many:
                show_details(marks, report, self._scheme, saved)

    def _save(self, found: Counterexample, stem: str) -> str | None:
        """Where it was saved. A file that holds something else is left, unless `--force`."""
        out, force = self._args.out, self._args.force
        if not out:
            return None
        name, data = re.sub(r"[^\w-]+", "-", f"{stem}-{found.move.rule}"), found.to_mine()
        name = name.encode()[:200].decode(errors="ignore")
        path, copy = Path(out, f"{name}.mine"), 1
        while not force and path.is_file() and path.read_bytes() != data:
            path = Path(out, f"{name}-{(copy := copy + 1)}.mine")
        write_bytes(path, data, force=True)
        return str(path)


def show_line(label: str, marks: Marks, report: Report, scheme: Scheme) -> None:
    rules = listing([found.move.rule for found in report.counterexamples])
    show(
        f"{label}  ",
        ("UNSOUND", "bold red") if rules else ("sound  ", "green"),
        f"  solved {report.solved:>2} of {len(report.answers)} in {report.seconds:.2f} s",
        f"  {marks.points.total:4.1f} of {scheme.most.total:g} points",
        ("  borrows" if report.borrows else "", "yellow"),
        f"  at fault: {rules}" if rules else "",
    )


def show_details(marks: Marks, report: Report, scheme: Scheme, saved: Sequence[str | None]) -> None:
    show(f"Moves were held against exact counting on {report.audited} fields.")
    for found, file in zip(report.counterexamples, saved):
        _show_counterexample(found)
        replay = ["minesweeper", "solve", "--rules", marks.file.label, "--explain", file or ""]
        show(f"Replay it: {shlex.join(replay)}" if file else "--out DIR saves it as a .mine file.")

    show(("\nPoints", "bold"))
    for part, points, most in zip(marks.points._fields, marks.points, scheme.most):
        show(f"  {part:<14}{points:>4g} of {most:g}")
    for helper in report.helpers:
        why = f": {helper.why}" if helper.verdict == "wrong" else ""
        show(f"  {helper.name} is {helper.verdict}{why}")
    if report.borrows:
        show(f"  Borrowed from the built-in solver: {', '.join(sorted(report.borrows))}")

    show(("\nLadder", "bold"))
    for technique, rung in report.ladder.items():
        lent = f", {rung.solved - rung.own} by borrowing" if rung.solved > rung.own else ""
        show(f"  {technique:<14}{rung.solved:>4} of {rung.total}{lent}")

    show(("\nFirings", "bold"))
    for rule, firings in report.firings.most_common():
        show(f"{firings:>8,}  {rule}")
    if report.never_fired:
        show(("Never fired: ", "bold"), ", ".join(report.never_fired))
    if report.missed:
        _show_lesson("\nA certain move that the rules miss", report.missed)

    step = steps(marks, scheme)[0]
    show(("\nNext step: ", "bold"), f"{step.title}. {step.detail}")
    if step.lesson and step.lesson != report.missed:
        _show_lesson("A position that needs it", step.lesson)


def _show_counterexample(found: Counterexample) -> None:
    position, move = found.position, found.move
    show((f"\n{found.verdict}", "bold"), f", with {count(position.mines, 'mine')} in all.")
    show(f"Its reason: {move.why}")
    mines = dict.fromkeys(found.hidden_mines, "*")
    show(draw(position, mines, [position.grid.id(move.row, move.col)]))
    show(("[ ] its move, * a hidden mine", "dim"))


def _show_lesson(heading: str, lesson: Lesson) -> None:
    position, move = lesson
    show((heading, "bold"), f", with {count(position.mines, 'mine')} in all:")
    mark = "M" if move.action == "flag" else "S"
    show(draw(position, {position.grid.id(move.row, move.col): mark}))
    show(f"{move.rule}: {move.why}")
