"""Put one rule file through an exam. The file runs in a child process that is told no mine."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import chain
from typing import Any, NamedTuple

from agent.check.audit import (
    Audit,
    Counterexample,
    Known,
    audit,
    complexity,
    has_certain_move,
    one_for_each_cause,
)
from agent.check.exam import Exam, NamedField, size
from agent.check.helpers import VERBS, Helper, out_of_time, try_helper
from agent.check.probes import inherited_rules, metered
from agent.check.relay import Relay
from agent.debug.lint import warnings_of
from agent.engine.options import Options
from agent.engine.worker import Interrupted, SubprocessRules
from agent.errors import MinesweeperError, Remedy, RuleError
from agent.game.firing import Move
from agent.game.minefield import Minefield
from agent.game.position import Position
from agent.play.puzzles import play_to_end
from agent.play.session import Session
from agent.proofs import Proof
from rules import TECHNIQUE_OF
from rules.combinations import Combinations

_MOST_TIMEOUTS = 3  # After this many, the rest of a set of fields that carry no points is skipped.


class Answer(NamedTuple):
    """How one scored field went."""

    outcome: str
    seconds: float
    unsound: frozenset[str]  # the rules that led to a move here, and to a wrong one on some field
    borrows: frozenset[str]
    overrun: str = ""  # what the rules were doing when their time ran out


class ExampleMove(NamedTuple):
    """A position, and the easiest certain move in it."""

    position: Position
    move: Move
    proof: Proof


class Rung(NamedTuple):
    """How many of one technique's puzzles the file solved."""

    solved: int  # puzzles solved with no move by an unsound rule
    own: int  # how many of those were solved without borrowing
    total: int
    lesson: ExampleMove | None  # from a puzzle that the file did not solve by itself


class Stall(NamedTuple):
    """A place on a field where the inherited rules can only try all combinations."""

    name: str
    minefield: Minefield
    ended_by: list[str]  # the added rules that make a certain move there


class Extension(NamedTuple):
    """What a file adds to the built-in rules that it inherits."""

    added: list[str]
    stalls: list[Stall]
    lesson: ExampleMove | None  # from a stall that is not ended

    @property
    def ended(self) -> list[Stall]:
        return [stall for stall in self.stalls if stall.ended_by]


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
    counterexamples: list[Counterexample] = field(default_factory=list)  # one for each cause
    extension: Extension | None = None
    missed: ExampleMove | None = None  # from a stall on the lowest rung that has one

    @property
    def solved(self) -> int:
        return sum(answer.outcome == "solved" for answer in self.answers)

    @property
    def seconds(self) -> float:
        return sum(answer.seconds for answer in self.answers)


class TooSlow(RuleError):
    """The file does not finish loading, or does not finish even the simplest puzzles."""


def check_rules(rule_file: tuple[str, str], exam: Exam) -> Report:
    """Check a file, given as its name and text. Raise RuleError if it fails, or always hangs."""
    with _ExamRun(rule_file, exam) as run:
        return run.report()


@contextmanager
def timing(rule_file: tuple[str, str], exam: Exam) -> Iterator[Callable[[Minefield], float]]:
    """Yield a function that gives only the seconds on a field, as `check_rules` measures them."""
    with _ExamRun(rule_file, exam) as run:

        def seconds(minefield: Minefield) -> float:
            return Relay(run.options, minefield, timed=True).play_to_end()

        for rung in exam.ladder.values():  # Warm up, as a submission does before it is timed.
            for minefield in rung[:1]:
                seconds(minefield)
        yield seconds


class _ExamRun:
    def __init__(self, rule_file: tuple[str, str], exam: Exam) -> None:
        self._exam = exam
        self.rules = SubprocessRules(rule_file, wait=False, compiler=metered)
        self._load()
        self.options = Options(self.rules, course=exam.course)
        self._report = Report()
        self._wrong_moves: list[Counterexample] = []
        self._known: Known = {}
        self._suspects: set[frozenset[str]] = set()
        self._stalls: list[Minefield] = []
        self._has_certain_move = cache(has_certain_move)
        self._short_time = min(exam.timeout, max(exam.timeout / 10, 1))

    def __enter__(self) -> "_ExamRun":
        return self

    def __exit__(self, *_: object) -> None:
        self.rules.close()

    def report(self) -> Report:
        exam, report = self._exam, self._report
        report.warnings = list(map(str, warnings_of(self.rules)))
        rungs = {
            technique: [NamedField(f"{technique} puzzle {n}", p) for n, p in enumerate(puzzles)]
            for technique, puzzles in exam.ladder.items()
        }
        climbs: dict[str, list[Audit]] = {}
        for technique, puzzles in rungs.items():
            climbs[technique] = self._practise(puzzles, self.options)
            if len(climbs) == 1:
                self._give_up_if_it_hangs(puzzles, climbs[technique])
        practice = self._practise(exam.unscored, self.options)
        scored = [NamedField(question.name, question.minefield) for question in exam.questions]
        games = [self._play(each, self.options, exam.timeout, timed=True) for each in scored]
        fields = chain(scored, *rungs.values(), exam.unscored)
        report.extension = self._extension(zip(fields, chain(games, *climbs.values(), practice)))
        report.helpers = list(map(self._try_helper, VERBS))
        # Only now are all the wrong moves known.
        self._suspects = {found.blame.suspects for found in self._wrong_moves}
        report.ladder = {name: self._rung(name, results) for name, results in climbs.items()}
        report.answers = list(map(self._answer, games))
        faulty = {verb: [h.name for h in report.helpers if verb in h.strays] for verb in VERBS}
        again = partial(self._audit, "shrinking a counterexample", self.options, self._short_time)
        causes = one_for_each_cause(self._wrong_moves, faulty, again)
        report.counterexamples = sorted(causes, key=lambda found: found.blame.rule)
        report.never_fired = [rule for rule in self.options.enabled if rule not in report.firings]
        report.missed = report.missed or self._example_move(self._stalls)
        return report

    def _practise(self, fields: Iterable[NamedField], options: Options) -> list[Audit]:
        """Play fields that carry no points. They get little time, and few may run out of it."""
        results, timeouts = [], 0
        for each in fields:
            skip = timeouts >= _MOST_TIMEOUTS
            results.append(
                Audit("timeout") if skip else self._play(each, options, self._short_time)
            )
            timeouts += bool(results[-1].overrun)
        return results

    def _give_up_if_it_hangs(self, simplest: list[NamedField], results: list[Audit]) -> None:
        """Raise TooSlow if the simplest puzzles mostly ran out of time, and more does not help."""
        late = [puzzle for puzzle, result in zip(simplest, results) if result.overrun]
        solved = sum(result.outcome == "solved" for result in results)
        if len(late) < _MOST_TIMEOUTS or solved >= len(late):
            return
        if overrun := self._play(late[0], self.options, self._exam.timeout).overrun:
            raise _too_slow(f"{overrun} (while playing {late[0].name})")

    def _answer(self, game: Audit) -> Answer:
        seconds = self._exam.timeout if game.overrun else game.seconds
        return Answer(game.outcome, seconds, self._unsound_in(game), game.borrows, game.overrun)

    def _extension(self, played: Iterable[tuple[NamedField, Audit]]) -> Extension | None:
        """If the file adds to built-in rules, try it wherever those stall without combinations."""
        self._load()
        inherited = self.rules.call(inherited_rules)
        added = [rule for rule in self.options.enabled if rule not in inherited]
        if not (inherited and added):
            return None
        left_out = self.options.disabled | inherited.intersection(Combinations.rule_names)
        alone = Options(course=self._exam.course).only(inherited - left_out)
        stuck = []
        for (name, minefield), game in played:
            # If the inherited rules made all the file's moves, they have had their chance.
            theirs = inherited - left_out >= frozenset[str]().union(*game.teams)
            if theirs and not game.counterexample and game.outcome == "solved":
                continue
            if theirs and game.stall and not self._has_certain_move(game.stall):
                continue
            session = play_to_end(alone, minefield)
            if not session.outcome and self._has_certain_move(session.minefield):
                stuck.append(NamedField(name, session.minefield))
        results = self._practise(stuck, self.options.changed(disabled=left_out))
        stalls = []
        for each, result in zip(stuck, results):
            movers = set[str]().union(*(() if result.counterexample else result.teams))
            stalls.append(Stall(*each, [rule for rule in added if rule in movers]))
        lesson = self._example_move([stall.minefield for stall in stalls if not stall.ended_by])
        return Extension(added, stalls, lesson)

    def _try_helper(self, verb: str) -> Helper:
        self._load()
        try:
            with self._doing(f"calling the helper function that {verb}s", self._short_time):
                return self.rules.call(try_helper, verb)
        except TooSlow:
            self._load()
            return self.rules.call(out_of_time, verb)

    def _unsound_in(self, game: Audit) -> frozenset[str]:
        """Return the rules that led to a move in this game as they led to a wrong one somewhere."""
        guilty = (each for each in self._suspects if any(each <= team for team in game.teams))
        return frozenset[str]().union(*guilty)

    def _rung(self, technique: str, results: list[Audit]) -> Rung:
        solved = {
            puzzle: result
            for puzzle, result in zip(self._exam.ladder[technique], results)
            if result.outcome == "solved" and not self._unsound_in(result)
        }
        own = {puzzle for puzzle, result in solved.items() if not result.borrows}
        stalled = self._example_move(
            [result.stall for result in results if result.stall], technique
        )
        self._report.missed = self._report.missed or stalled
        others = [puzzle for puzzle in self._exam.ladder[technique] if puzzle not in own]
        return Rung(
            len(solved), len(own), len(results), stalled or self._example_move(others, technique)
        )

    def _example_move(self, stalls: list[Minefield], technique: str = "") -> ExampleMove | None:
        """Return a move from the smallest stall, preferring one that needs this technique next."""
        first = None
        for stall in filter(self._has_certain_move, sorted(stalls, key=size)):
            session = Session.using(Options(), stall)
            position = session.position
            if firing := next((each for each in session.run() if each.squares), None):
                example = ExampleMove(position, firing.moves[0], firing.reasons[0])
                if not technique or TECHNIQUE_OF[firing.rule] == technique:
                    return example
                first = first or example
        return first

    def _play(
        self, field: NamedField, options: Options, seconds: float, timed: bool = False
    ) -> Audit:
        doing = f"playing {field.name}"
        result = self._audit(
            doing, options, seconds, field.minefield, timed=timed, known=self._known
        )
        report = self._report
        report.audited += 1
        report.firings.update(result.firings)
        report.borrows |= result.borrows
        if found := result.counterexample:
            self._wrong_moves.append(found)
            key = found.move.rule, found.move.action
            if not found.blame.derived_by:
                self._known[key] = min(self._known.get(key, found), found, key=complexity)
        if result.stall and options is self.options:
            self._stalls.append(result.stall)
        return result

    def _audit(
        self, doing: str, options: Options, seconds: float, minefield: Minefield, **how: Any
    ) -> Audit:
        self._load()
        with self._doing(doing, seconds):
            return audit(options, minefield, **how)

    def _load(self) -> None:
        """Start the child, unless it is running. A timeout ends it."""
        if not self.rules.alive:
            with self._doing("", self._exam.timeout):
                self.rules.load()

    @contextmanager
    def _doing(self, what: str, seconds: float) -> Iterator[None]:
        """Apply a time limit to one piece of work, and name that work in any error."""
        try:
            with self.rules.limit(seconds):
                yield
        except MinesweeperError as error:
            when = f" (while {what})" if what else ""
            if isinstance(error, Interrupted) and error.how == "timeout":
                raise _too_slow(f"{error}{when}") from None
            raise RuleError(f"{error}{when}") from None


def _too_slow(cause: str) -> TooSlow:
    return TooSlow(cause, Remedy("timeout", "N", "To allow more time"))
