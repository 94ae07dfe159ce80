"""Marks a class: checks each rule file, some at a time, and gives it its points."""

import sys
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from math import log
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any, NamedTuple

import rules
from agent.check import SKELETONS
from agent.check.exam import Exam, Question
from agent.check.probes import names_of
from agent.check.report import Answer, Report, check_rules, time_rules
from agent.check.submissions import RuleFile, Submission
from agent.engine.api import did_you_mean
from agent.errors import BadInput, MinesweeperError
from agent.files import decode, read_bytes
from agent.workers import map_in_order
from rules.kit.words import joined

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib


class Points(NamedTuple):
    helpers: float = 0
    performance: float = 0
    tests: float = 0

    @property
    def total(self) -> float:
        return round(self.helpers + self.performance + self.tests, 6)

    def to_json(self) -> dict[str, float]:
        return {**self._asdict(), "total": self.total}


class Share(NamedTuple):
    """What one scored field gave."""

    question: Question
    answer: Answer
    withheld: str  # why it is not earned; empty if it is
    slowness: float | None = None  # its time over the shipped rules', if it is earned
    speed: float = 0  # from 0 to 1


class Scheme(NamedTuple):
    """`skeletons/points.toml` says what each figure means."""

    most: Points
    unsound: float
    only_where_needed: bool
    full: float
    none: float
    grace: float
    allow: tuple[str, ...]  # techniques that may be borrowed

    @classmethod
    def read(cls, path: str | None = None, allow: Collection[str] = ()) -> "Scheme":
        tables = _tables(str(SKELETONS / "points.toml"))
        if path is not None:
            _overlay(tables, _tables(path), path)
        most = Points(*(tables[part].pop("points") for part in Points._fields))
        figures = tables["tests"] | tables["performance"]
        scheme = cls(most, **figures, allow=tuple(dict.fromkeys(allow)))
        if not 0 < scheme.full < scheme.none:
            cause = "in [performance], full must be above 0, and none above full"
            raise BadInput.at(str(path), None, cause)
        return scheme

    def forbidden(self, borrows: Collection[str], needs: str | None = None) -> list[str]:
        """Those that are not allowed, on a field that `needs` this technique or else at all."""
        everywhere = needs is None or not self.only_where_needed
        allowed = [names_of(each) for each in self.allow if everywhere or each == needs]
        return sorted(set(borrows).difference(*allowed))

    def withheld(self, question: Question, answer: Answer) -> str:
        if question.waived:
            return f"carries no points: {question.waived}"
        if answer.outcome != "solved":
            return answer.outcome
        if answer.unsound:  # even if its moves here happened to be certain
            return f"moves by the unsound {joined(sorted(answer.unsound))}"
        borrowed = self.forbidden(answer.borrows, question.needs)
        return f"borrowed {joined(borrowed)}" if borrowed else ""

    def earned(self, question: Question, answer: Answer, shipped: float) -> Share:
        """Each field stands alone, so solving one more, however slowly, never costs points."""
        least = self.grace or 1e-9
        slowness = (answer.seconds + least) / (shipped + least)
        speed = log(self.none / slowness) / log(self.none / self.full)
        return Share(question, answer, "", slowness, min(max(speed, 0), 1))

    def points(self, report: Report, shares: Sequence[Share]) -> Points:
        fields = sum(not share.question.waived for share in shares) or 1
        own = sum(helper.verdict == "own" for helper in report.helpers) / len(report.helpers)
        speed = sum(share.speed for share in shares) / fields
        tests = self.most.tests * sum(not share.withheld for share in shares) / fields
        tests = max(tests - self.unsound * len(report.counterexamples), 0.0)
        points = self.most.helpers * own, self.most.performance * speed, tests
        return Points(*(min(round(each, 1), float(most)) for each, most in zip(points, self.most)))

    def in_words(self) -> dict[str, str]:
        """The rule for each part."""
        where = " on fields that need it" if self.only_where_needed else ""
        but = f", but for {joined(self.allow)}{where}" if self.allow else ""
        return {
            "helpers": "Half for each of the two functions that is your own, and right.",
            "performance": f"An earned field has its whole share up to {self.full:g} times the "
            f"time of the shipped rules in your language, and none from {self.none:g} times.",
            "tests": "A field is earned if it is solved by sound rules, without the built-in "
            f"solver{but}. Each unsound rule takes off {self.unsound:g}.",
        }


def _tables(path: str) -> dict[str, Any]:
    try:
        return tomllib.loads(decode(read_bytes(path), path))
    except tomllib.TOMLDecodeError as error:
        raise BadInput.at(path, None, f"it is not TOML: {error}") from None


def _overlay(tables: dict[str, Any], changes: dict[str, Any], path: str) -> None:
    def known(name: str, names: Collection[str], what: str) -> None:
        if name not in names:
            hint = did_you_mean(name, names) or f"there are {joined(list(names))}"
            raise BadInput.at(path, None, f"no {what}; {hint}")

    for table, values in changes.items():
        known(table, tables, f"table is called [{table}]")
        if not isinstance(values, dict):
            raise BadInput.at(path, None, f"write [{table}] on a line, then its settings below")
        for key, value in values.items():
            known(key, tables[table], f"setting of [{table}] is called {key}")
            if isinstance(tables[table][key], bool):
                wanted, right = "true or false", isinstance(value, bool)
            else:
                wanted = "a number of 0 or more"
                right = type(value) in (int, float) and 0 <= value < 10**9
            if not right:
                raise BadInput.at(path, None, f"{key} in [{table}] must be {wanted}")
            tables[table][key] = value


_SHIPPED_PYTHON = "import rules\nclass Shipped(rules.BuiltinRules): pass\n"
_SHIPPED_TIMEOUT = 86_400  # a teacher's --timeout is for the students


class Marks(NamedTuple):
    """Of one rule file. It has a `report`, or else the `error` that stopped it."""

    file: RuleFile
    report: Report | None = None
    error: MinesweeperError | None = None
    shares: Sequence[Share] = ()
    points: Points = Points()


class Row(NamedTuple):
    """One student, with the marks of each of their files."""

    submission: Submission
    files: list[Marks]

    @property
    def marks(self) -> Marks | None:
        """Those that count."""
        return None if self.submission.problem else self.files[0]

    @property
    def label(self) -> str:
        return self.marks.file.label if self.marks else self.submission.label

    @property
    def report(self) -> Report | None:
        return self.marks.report if self.marks else None

    @property
    def points(self) -> Points:
        return self.marks.points if self.marks else Points()

    @property
    def problem(self) -> str:
        """Why it has no report."""
        error = self.marks and self.marks.error
        return error.note.text if error else self.submission.problem


def mark(
    submissions: Sequence[Submission], exam: Exam, scheme: Scheme, jobs: int = 1
) -> Iterator[Row]:
    """In their order, each as soon as it is ready."""
    files = [file for submission in submissions for file in submission.files]
    results = map_in_order(partial(_check, exam), files, max(min(jobs, len(files)), 1))

    # Beside the submissions, so that both are timed on a machine that is as busy.
    timers, patient = ThreadPool(1), exam._replace(timeout=_SHIPPED_TIMEOUT)
    shipped = {
        language: timers.apply_async(time_rules, (_shipped(language), patient))
        for language in dict.fromkeys(file.language for file in files if not file.problem)
    }

    def marks_of(file: RuleFile) -> Marks:
        report = next(results)
        if isinstance(report, MinesweeperError):
            return Marks(file, error=report)
        shares = [
            Share(question, answer, withheld)
            if (withheld := scheme.withheld(question, answer))
            else scheme.earned(question, answer, shipped[file.language].get()[number])
            for number, (question, answer) in enumerate(zip(exam.questions, report.answers))
        ]
        return Marks(file, report, None, shares, scheme.points(report, shares))

    with timers:
        for submission in submissions:
            yield Row(submission, [marks_of(file) for file in submission.files])
        next(results, None)  # which lets the workers go
        timers.close()
        timers.join()


def _check(exam: Exam, file: RuleFile) -> Report | MinesweeperError:
    if file.problem:
        return BadInput(file.problem)
    try:
        return check_rules((file.source, file.text), exam)
    except MinesweeperError as error:
        return error


def _shipped(language: str) -> tuple[str, str]:
    if language == ".clp":
        path = Path(rules.__file__).with_name("minesweeper.clp")
        return str(path), path.read_text(encoding="utf-8")
    return "the built-in rules.py", _SHIPPED_PYTHON
