"""Turns a report into points, by a scheme that a teacher can change."""

import sys
from collections.abc import Collection, Sequence
from math import log
from typing import Any, NamedTuple

from agent.check import SKELETONS
from agent.check.borrowing import names_of
from agent.check.exam import Question
from agent.check.report import Answer, Report
from agent.engine.api import did_you_mean
from agent.errors import BadInput
from agent.files import decode, read_bytes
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
