"""Put one rule file through an exam. The file runs in a child process that is told no mine."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from agent.check.audit import Audit, Counterexample, audit, complexity, shrink
from agent.check.exam import Exam
from agent.check.ladder import play_to_end
from agent.check.probes import Helper, lap, metered, try_helpers
from agent.debug.lint import warnings_of
from agent.engine.options import Options
from agent.engine.worker import Interrupted, SubprocessRules
from agent.errors import MinesweeperError, Remedy, RuleError
from agent.game.firing import Move
from agent.game.minefield import Minefield
from agent.game.position import Position
from agent.play.session import Session
from rules import TECHNIQUE_OF
from rules.kit.facts import UNKNOWN


class Answer(NamedTuple):
    """How one scored field went."""

    outcome: str
    seconds: float
    unsound: frozenset[str]  # the rules that moved here and are unsound on some field
    borrows: frozenset[str]


class ExampleMove(NamedTuple):
    """A position, and the easiest certain move in it."""

    position: Position
    move: Move


class Rung(NamedTuple):
    """How many of one technique's puzzles the file solved."""

    solved: int  # puzzles solved with no move by an unsound rule
    own: int  # how many of those were solved without borrowing
    total: int
    lesson: ExampleMove | None  # from a puzzle that the file did not solve by itself


@dataclass
class Report:
    """What was found. `answers` has the scored fields in order, and the rest covers all fields."""

    warnings: list[str] = field(default_factory=list)
    helpers: list[Helper] = field(default_factory=list)
    answers: list[Answer] = field(default_factory=list)
    ladder: dict[str, Rung] = field(default_factory=dict)
    audited: int = 0
    firings: Counter[str] = field(default_factory=Counter)
    never_fired: list[str] = field(default_factory=list)
    borrows: set[str] = field(default_factory=set)
    counterexamples: list[Counterexample] = field(default_factory=list)
    missed: ExampleMove | None = None  # from a stall on the lowest rung that has one

    @property
    def solved(self) -> int:
        return sum(answer.outcome == "solved" for answer in self.answers)

    @property
    def seconds(self) -> float:
        return sum(answer.seconds for answer in self.answers)


class TooSlow(RuleError):
    """The time for one field ran out."""


def check_rules(rule_file: tuple[str, str], exam: Exam) -> Report:
    """Check a file, given as its name and text. Raise RuleError if it fails or hangs."""
    with _ExamRun(rule_file, exam) as run:
        return run.report()


def time_rules(rule_file: tuple[str, str], exam: Exam) -> list[float]:
    """Return only the seconds on each scored field, measured as `check_rules` measures them."""
    with _ExamRun(rule_file, exam) as run:
        for rung in exam.ladder.values():  # Warm up, as a submission does before it is timed.
            for minefield in rung[:1]:
                play_to_end(run.options, minefield)
        run.rules.call(lap)
        seconds = []
        for question in exam.questions:
            play_to_end(run.options, question.minefield)
            seconds.append(run.rules.call(lap))
        return seconds


class _ExamRun:
    def __init__(self, rule_file: tuple[str, str], exam: Exam) -> None:
        self._exam = exam
        self.rules = SubprocessRules(rule_file, wait=False, compiler=metered)
        with self._doing(""):
            self.rules.load()
        self.options = Options(self.rules, course=exam.course)
        self._report = Report(list(map(str, warnings_of(self.rules))))
        self._unsound: dict[str, list[Counterexample]] = {}
        self._stalls: list[Minefield] = []

    def __enter__(self) -> "_ExamRun":
        return self

    def __exit__(self, *_: object) -> None:
        self.rules.close()

    def report(self) -> Report:
        exam, report = self._exam, self._report
        for name, minefield in exam.unscored:
            self._play(name, minefield)
        climbs = {
            technique: [self._play(f"{technique} puzzle {n}", p) for n, p in enumerate(puzzles)]
            for technique, puzzles in exam.ladder.items()
        }
        self.rules.call(lap)
        games = [(self._play(q.name, q.minefield), self.rules.call(lap)) for q in exam.questions]
        # Only now are all the unsound rules known.
        report.ladder = {name: self._rung(name, results) for name, results in climbs.items()}
        report.answers = [
            Answer(game.outcome, seconds, game.movers.intersection(self._unsound), game.borrows)
            for game, seconds in games
        ]
        for rule, found in sorted(self._unsound.items()):
            again = partial(self._audit, f"shrinking a counterexample to {rule}")
            report.counterexamples.append(shrink(min(found, key=complexity), again))
        with self._doing("calling the two helper functions"):
            report.helpers = self.rules.call(try_helpers)
        report.never_fired = [rule for rule in self.options.enabled if rule not in report.firings]
        report.missed = report.missed or _example_move(self._stalls)
        return report

    def _rung(self, technique: str, results: list[Audit]) -> Rung:
        solved = {
            puzzle: result
            for puzzle, result in zip(self._exam.ladder[technique], results)
            if result.outcome == "solved" and result.movers.isdisjoint(self._unsound)
        }
        own = {puzzle for puzzle, result in solved.items() if not result.borrows}
        stalled = _example_move([result.stall for result in results if result.stall], technique)
        self._report.missed = self._report.missed or stalled
        others = [puzzle for puzzle in self._exam.ladder[technique] if puzzle not in own]
        return Rung(
            len(solved), len(own), len(results), stalled or _example_move(others, technique)
        )

    def _play(self, name: str, minefield: Minefield) -> Audit:
        result, report = self._audit(f"playing {name}", minefield), self._report
        report.audited += 1
        report.firings.update(result.firings)
        report.borrows |= result.borrows
        if found := result.counterexample:
            self._unsound.setdefault(found.move.rule, []).append(found)
        if result.stall:
            self._stalls.append(result.stall)
        return result

    def _audit(self, doing: str, minefield: Minefield) -> Audit:
        with self._doing(doing):
            return audit(self.options, minefield)

    @contextmanager
    def _doing(self, what: str) -> Iterator[None]:
        """Apply the time limit to one piece of work, and name that work in any error."""
        try:
            with self.rules.limit(self._exam.timeout):
                yield
        except MinesweeperError as error:
            when = f" (while {what})" if what else ""
            if isinstance(error, Interrupted) and error.how == "timeout":
                raise TooSlow(
                    f"{error}{when}", Remedy("timeout", "N", "To allow more time")
                ) from None
            raise RuleError(f"{error}{when}") from None


def _example_move(stalls: list[Minefield], technique: str = "") -> ExampleMove | None:
    """Return a move from the smallest stall, preferring one that needs this technique next."""
    first = None
    for stall in sorted(stalls, key=_size):
        session = Session.using(Options(), stall)
        position = session.position
        if firing := next((each for each in session.run() if each.squares), None):
            if not technique or TECHNIQUE_OF[firing.rule] == technique:
                return ExampleMove(position, firing.moves[0])
            first = first or ExampleMove(position, firing.moves[0])
    return first


def _size(field: Minefield) -> tuple[int, int]:
    return len(field.position.status), field.position.status.count(UNKNOWN)
