"""Mark a class: check each rule file, and give it points by a scheme that a teacher can change."""

import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack
from functools import cache, partial
from math import log
from pathlib import Path
from typing import Any, NamedTuple

import rules
from agent.check import SKELETONS
from agent.check.copies import Likeness, find_copies
from agent.check.exam import EXTRA, Exam, Question
from agent.check.probes import names_of
from agent.check.report import Answer, Report, check_rules, timing
from agent.check.submissions import Submission, SubmittedFile
from agent.engine.api import did_you_mean
from agent.errors import BadInput, MinesweeperError
from agent.files import decode, read_bytes
from agent.game.minefield import Minefield
from agent.play.puzzles import techniques
from agent.workers import map_in_order
from rules.combinations import Combinations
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


class FieldScore(NamedTuple):
    """The result of one scored field."""

    question: Question
    answer: Answer
    withheld: str  # why it is not earned; empty if it is
    slowness: float | None = None  # its time divided by the shipped rules' time, if it is earned
    speed: float = 0  # from 0 to 1


class Scheme(NamedTuple):
    """A marking scheme. `skeletons/points.toml` explains each setting."""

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
        allowed = tuple(dict.fromkeys([*figures.pop("allow"), *allow]))
        for name in allowed:
            _check_name(name, techniques(), f"technique {name} to allow", path or "allow")
        scheme = cls(most, **figures, allow=allowed)
        if not 0 < scheme.full < scheme.none:
            cause = "in [performance], `full` must be above 0, and `none` must be above `full`"
            raise BadInput.at(str(path), None, cause)
        return scheme

    def forbidden(self, borrows: Collection[str], needs: str | None = None) -> list[str]:
        """Return the borrowed names that are not allowed, on a field that `needs` a technique.

        If `needs` is None, return those that are not allowed on any field.
        """
        everywhere = needs is None or not self.only_where_needed
        needed = [needs, Combinations.technique] if needs == EXTRA else [needs]
        allowed = [names_of(each) for each in self.allow if everywhere or each in needed]
        return sorted(set(borrows).difference(*allowed))

    def withheld(self, question: Question, answer: Answer) -> str:
        """Return why the field is not earned, or "" if it is."""
        if question.waived:
            return f"carries no points: {question.waived}"
        if answer.outcome != "solved":
            return answer.outcome
        if answer.unsound:  # This holds even if their moves on this field were certain.
            return f"an unsound rule took part ({joined(sorted(answer.unsound))})"
        borrowed = self.forbidden(answer.borrows, question.needs)
        return f"borrowed {joined(borrowed)}" if borrowed else ""

    def earned(self, question: Question, answer: Answer, shipped: float) -> FieldScore:
        """Score an earned field by itself, so that solving it slowly never costs points."""
        least = self.grace or 1e-9
        slowness = (answer.seconds + least) / (shipped + least)
        speed = log(self.none / slowness) / log(self.none / self.full)
        return FieldScore(question, answer, "", slowness, min(max(speed, 0), 1))

    def points(self, report: Report, scores: Sequence[FieldScore]) -> Points:
        fields = sum(not score.question.waived for score in scores) or 1
        own = sum(helper.verdict == "own" for helper in report.helpers) / len(report.helpers)
        speed = sum(score.speed for score in scores) / fields
        tests = self.most.tests * sum(not score.withheld for score in scores) / fields
        tests = max(tests - self.unsound * len(report.counterexamples), 0.0)
        points = self.most.helpers * own, self.most.performance * speed, tests
        return Points(*(min(round(each, 1), float(most)) for each, most in zip(points, self.most)))

    def in_words(self) -> dict[str, str]:
        """Return the rule for each part of the points, as the feedback pages state it."""
        where = " on fields that need it" if self.only_where_needed else ""
        allowed = f" You may borrow {joined(self.allow)}{where}." if self.allow else ""
        return {
            "helpers": "Each of the two helper functions earns half of these points if you "
            "wrote it yourself and it is correct.",
            "performance": "Your time on each earned field is compared with that of the shipped "
            f"rules in your language. Up to {self.full:g} times their time gets full points, "
            f"and {self.none:g} times or more gets none.",
            "tests": "You earn a field if sound rules solve it without the built-in solver."
            f"{allowed} Each mistake that leads to wrong moves costs {self.unsound:g} of these "
            "points.",
        }


def _tables(path: str) -> dict[str, Any]:
    try:
        return tomllib.loads(decode(read_bytes(path), path))
    except tomllib.TOMLDecodeError as error:
        raise BadInput.at(path, None, f"the file is not valid TOML: {error}") from None


def _check_name(name: str, names: Collection[str], what: str, path: str) -> None:
    if name not in names:
        hint = did_you_mean(name, names) or f"the known names are {joined(list(names))}"
        raise BadInput.at(path, None, f"there is no {what}; {hint}")


def _overlay(tables: dict[str, Any], changes: dict[str, Any], path: str) -> None:
    """Copy a teacher's settings over the defaults, and refuse any that is unknown or invalid."""
    for table, values in changes.items():
        _check_name(table, tables, f"table [{table}]", path)
        if not isinstance(values, dict):
            raise BadInput.at(path, None, f"write [{table}] on a line, then its settings below")
        for key, value in values.items():
            _check_name(key, tables[table], f"setting {key} in [{table}]", path)
            if isinstance(tables[table][key], bool):
                wanted, right = "true or false", isinstance(value, bool)
            elif isinstance(tables[table][key], list):
                wanted = 'a list of names, such as ["combinations"]'
                right = isinstance(value, list) and all(isinstance(each, str) for each in value)
            else:
                wanted = "a number of 0 or more"
                right = type(value) in (int, float) and 0 <= value < 10**9
            if not right:
                raise BadInput.at(path, None, f"{key} in [{table}] must be {wanted}")
            tables[table][key] = value


_SHIPPED_PYTHON = "import rules\nclass Shipped(rules.BuiltinRules): pass\n"
_SHIPPED_TIMEOUT = 86_400  # A teacher's --timeout applies only to the students' files.


class Marks(NamedTuple):
    """The marks of one rule file. It has a `report`, or else the `error` that stopped it."""

    file: SubmittedFile
    report: Report | None = None
    error: MinesweeperError | None = None
    scores: Sequence[FieldScore] = ()
    points: Points = Points()


class StudentMarks(NamedTuple):
    """One student, with the marks of each of their files."""

    submission: Submission
    files: list[Marks]
    similar: Sequence[Likeness] = ()

    @property
    def marks(self) -> Marks | None:
        """The marks that count, or None if there is not exactly one file to mark."""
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
        """Why the submission could not be marked, or "" if it could."""
        error = self.marks and self.marks.error
        return error.note.text if error else self.submission.problem


def mark(
    submissions: Sequence[Submission], exam: Exam, scheme: Scheme, jobs: int = 1
) -> Iterator[StudentMarks]:
    """Yield the marks of each submission in order, as soon as they are ready."""
    files = [file for submission in submissions for file in submission.files]
    reports = map_in_order(partial(_check, exam), files, max(min(jobs, len(files)), 1))

    running = ExitStack()

    @cache
    def shipped(language: str) -> Callable[[Minefield], float]:
        """The standard for speed. A field is timed once in this run, if someone earns it."""
        unhurried = exam._replace(timeout=_SHIPPED_TIMEOUT)
        return cache(running.enter_context(timing(_shipped(language), unhurried)))

    def marks_of(file: SubmittedFile) -> Marks:
        report = next(reports)
        if isinstance(report, MinesweeperError):
            return Marks(file, error=report)
        scores = [
            FieldScore(question, answer, withheld)
            if (withheld := scheme.withheld(question, answer))
            else scheme.earned(question, answer, shipped(file.language)(question.minefield))
            for question, answer in zip(exam.questions, report.answers)
        ]
        return Marks(file, report, None, scores, scheme.points(report, scores))

    with running:
        for submission, similar in zip(submissions, find_copies(submissions)):
            yield StudentMarks(submission, [marks_of(file) for file in submission.files], similar)


def _check(exam: Exam, file: SubmittedFile) -> Report | MinesweeperError:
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
