"""Counts a rule's partial matches, and finds the nearest miss of the condition that has none.

The search knows neither Python nor Jess, and matches nothing itself. It puts trial rules together
from the conditions of the real rule, and a `Probe` runs them on the game's facts.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple, Protocol

from agent.engine.api import FactRecord
from agent.errors import MinesweeperError
from agent.game.facts import squares_in
from rules.kit.geometry import Grid

MOST_RANKED = 10_000  # rows of one trial rule that are compared
_MOST_JOINED = 250_000  # pairs of a partial match and a fact that are tried just to count the rows

NO_VALUE = object()  # of an expression that raises an error, or needs a variable that is not bound

Expression = Any  # Each probe has its own form of these. The search only passes them back.


@dataclass(eq=False)
class Constraint:
    """A part of a condition that can fail: a slot of a pattern, or a clause of a test."""

    text: str
    line: int
    source: Any  # for a clause, an expression that is True if it holds
    shown: Sequence[tuple[str, Expression]] = ()  # the values that explain a failure, by name
    compared: Sequence[Expression] = ()  # the two sides, if it is a comparison
    remark: str = ""  # what the values cannot say


@dataclass(eq=False)
class Condition:
    """A conditional element of a rule."""

    kind: str  # pattern, test, and, or, not, exists or forall
    source: Any  # what the probe puts in a trial rule
    text: str = ""
    line: int = 0
    constraints: Sequence[Constraint] = ()  # of a pattern or a test
    members: Sequence["Condition"] = ()  # of the other kinds
    template: str = ""  # of a pattern
    address: Expression = None  # of a pattern: its value is the number of the fact that matched
    shown: Sequence[tuple[str, Expression]] = ()  # the values to show if it fails as a whole


class Row(NamedTuple):
    """One match of a trial rule: its fact numbers, and the values that were asked for."""

    facts: tuple[int, ...]
    values: tuple[Any, ...] = ()


class Probe(Protocol):
    """Runs trial rules on the facts of a game, without changing the game."""

    conditions: list[Condition]  # of the real rule, in written order
    file: str  # that the rule is written in, or empty if that is the rule file

    def rows(self, conditions: Sequence[Condition], values: Sequence[Expression] = ()) -> list[Row]:
        """Return each match of these conditions. Raise RuleError if one of them raises an error."""

    def relax(self, pattern: Condition, dropped: Collection[Constraint]) -> Condition:
        """Return the pattern without these constraints. Their slots still bind new variables."""

    def restrict(self, patterns: Sequence[Condition], to: set[tuple[int, ...]]) -> list[Condition]:
        """Return tests that pass only if the facts of these patterns are one of these tuples."""

    def format(self, value: Any) -> str:
        """Return the value as the rule's language writes it."""

    def close(self) -> None:
        """Let go of the copy of the facts."""


class MatchCount(NamedTuple):
    """A condition as it is written, and the number of partial matches that get past it."""

    text: str
    line: int
    matches: int


class Miss(NamedTuple):
    """The partial match that came nearest to passing a condition which none passes."""

    facts: tuple[int, ...]  # its own, then the one that nearly fits or that a `not` forbids
    part: str  # the slot or clause that fails, as it is written
    line: int  # of that part
    values: tuple[tuple[str, str], ...] = ()  # each name in that part, with its value
    remark: str = ""  # what the values cannot say, such as "there is no Pair fact"


class Matching(NamedTuple):
    """How far a rule's conditions get. It is plain data, so it can come from a child process."""

    conditions: tuple[MatchCount, ...]
    complete: tuple[tuple[int, ...], ...]  # the facts of each whole match, fired or not
    miss: Miss | None  # if there is no whole match
    file: str


def first_blocked(probe: Probe) -> int | None:
    """Return the index of the first condition that leaves no partial match."""
    conditions = probe.conditions
    return next((at for at in range(len(conditions)) if not probe.rows(conditions[: at + 1])), None)


def match(
    probe: Probe, facts: Mapping[int, FactRecord], about: Collection[int] | None, grid: Grid
) -> Matching:
    """Match the rule one condition at a time, and explain the first that leaves no match.

    `about` is the numbers of the facts that concern one square. From the rule's last pattern on a
    square or a set of squares, a partial match counts only if it holds one of them.
    """
    search, conditions = _Search(probe, facts, about, grid), probe.conditions
    counts, rows, miss = [0] * len(conditions), [Row(())], None
    for at, (rows, narrowed) in enumerate(search.steps([], conditions, about is not None)):
        counts[at] = len(rows)
        if not rows:
            miss = search.nearest(conditions, at, narrowed)
    listed = [MatchCount(each.text, each.line, n) for each, n in zip(conditions, counts)]
    return Matching(tuple(listed), tuple(sorted(row.facts for row in rows)), miss, probe.file)


class _Candidate(NamedTuple):
    """A row that fails `constraint`. The nearest miss is the one with the lowest `rank`."""

    rank: tuple[Any, ...]
    facts: tuple[int, ...]
    constraint: Constraint
    values: Sequence[Any]  # of `constraint.shown`


class _Search:
    def __init__(
        self,
        probe: Probe,
        facts: Mapping[int, FactRecord],
        about: Collection[int] | None,
        grid: Grid,
    ) -> None:
        self._probe, self._about = probe, frozenset(about or ())
        self._finished = {  # squares with no unknown neighbour
            number for number, fact in facts.items() if fact.slots.get("surroundingUnknowns") == ()
        }
        own = (fact for fact in facts.values() if fact.template != "MineSquare")
        listing = {fact.template for fact in own if squares_in(fact.slots, grid)}
        self._on_squares = {"MineSquare", "Group", *listing}  # the templates that concern squares
        self._later: list[Constraint] = []  # the clauses of the tests after the failed condition
        self._narrowed = False  # whether a candidate must hold a fact about the square

    def steps(
        self, before: Sequence[Condition], conditions: Sequence[Condition], narrow: bool
    ) -> Iterator[tuple[list[Row], bool]]:
        """Yield the rows after each condition, until there are none, and if they were narrowed."""
        on_squares = [at for at, each in enumerate(conditions) if self._matches_squares(each)]
        for at in range(len(conditions)):
            rows = self._probe.rows([*before, *conditions[: at + 1]])
            narrowed = narrow and bool(on_squares) and at >= on_squares[-1]
            if narrowed:
                rows = [row for row in rows if not self._about.isdisjoint(row.facts)]
            yield rows, narrowed
            if not rows:
                return

    def nearest(self, conditions: Sequence[Condition], at: int, narrowed: bool) -> Miss:
        """Return the nearest miss of the condition at this index."""
        failed = conditions[at]
        tests = [each for each in conditions[at + 1 :] if each.kind == "test"]
        self._later = [clause for test in tests for clause in test.constraints]
        # A miss on the square that was asked about is better than any other.
        for on_square in dict.fromkeys([narrowed or bool(self._about), narrowed]):
            self._narrowed = on_square
            candidates = self._candidates(conditions[:at], failed)
            if best := min(candidates, key=lambda each: each.rank, default=None):
                part = best.constraint
                values = [
                    (name, self._probe.format(value))
                    for (name, _), value in zip(part.shown, best.values)
                    if value is not NO_VALUE
                ]
                return Miss(best.facts, part.text, part.line, tuple(values), part.remark)
        remark = "no fact about that square fits it" if narrowed else ""
        return Miss((), failed.text, failed.line, (), remark)

    def _candidates(self, before: Sequence[Condition], failed: Condition) -> Iterator[_Candidate]:
        """Yield the ways in which the matches of `before` fail the next condition."""
        members = failed.members
        match failed.kind:
            case "pattern":
                yield from self._of_pattern(before, failed)
            case "test":
                yield from self._ranked(before, [], failed.constraints)
            case "or":
                for member in members:
                    yield from self._candidates(before, member)
            case "and" | "exists":
                with suppress(MinesweeperError):
                    for at, (rows, _) in enumerate(self.steps(before, members, self._narrowed)):
                        if not rows:
                            yield from self._candidates([*before, *members[:at]], members[at])
            case "not":
                on_facts = any(member.kind != "test" for member in members)
                whole = _whole(failed, "a fact that it forbids exists" if on_facts else "")
                yield from self._ranked(before, members, [whole], failures=1)
            case "forall":
                passing = self._try([*before, *members])
                starts = {row.facts[:n] for row in passing for n in range(len(row.facts) + 1)}
                whole = _whole(failed, "one fact matches its first condition, but not the others")
                candidates = self._ranked(before, members[:1], [whole], failures=1)
                yield from (each for each in candidates if each.facts not in starts)

    def _of_pattern(self, before: Sequence[Condition], pattern: Condition) -> Iterator[_Candidate]:
        """Drop one slot at a time. A fact that matches then fails in that slot alone."""

        def without(dropped: Sequence[Constraint]) -> list[_Candidate]:
            relaxed = self._probe.relax(pattern, dropped)
            return list(self._ranked(before, [relaxed], dropped[:1], failures=len(dropped)))

        slots = pattern.constraints
        if not self._count_facts(pattern):
            whole = _whole(pattern, f"there is no {pattern.template} fact")
            yield from self._ranked(before, [], [whole], failures=len(slots) + 1)
        elif found := [candidate for slot in slots for candidate in without([slot])]:
            yield from found
        elif len(slots) > 1:
            # Every fact fails in several slots. Drop all, and put back each that leaves a match.
            dropped = list(slots)
            for slot in slots:
                fewer = [each for each in dropped if each is not slot]
                if len(fewer) > 1 and without(fewer):
                    dropped = fewer
            yield from without(dropped)

    def _ranked(
        self,
        before: Sequence[Condition],
        further: Sequence[Condition],
        constraints: Sequence[Constraint],
        failures: int = 0,
    ) -> Iterator[_Candidate]:
        """Yield a candidate for each match of `before` and `further`.

        With `failures`, every match is known to fail that many constraints, the first given among
        them. Without, the constraints are the clauses of a test, and each is evaluated.
        """
        clauses = [] if failures else constraints
        asked = [each.source for each in (*clauses, *self._later)]
        starts = []  # where each constraint's sides and shown values begin in a row
        for each in constraints:
            starts.append(len(asked))
            asked += [*each.compared, *(expression for _, expression in each.shown)]
        for facts, values in self._try(self._limited(before, further), asked):
            if self._narrowed and self._about.isdisjoint(facts):
                continue
            holds = values[: len(clauses) + len(self._later)]
            failing = [at for at, value in enumerate(holds) if value is not True]
            own = [at for at in failing if at < len(clauses)] or [0] * failures
            if own:
                constraint, rest = constraints[own[0]], values[starts[own[0]] :]
                sides, shown = rest[: len(constraint.compared)], rest[len(constraint.compared) :]
                repeated, finished = self._relevance_rank(facts)
                rank = repeated, failures + len(failing), finished, len(own), _gap(sides), facts
                yield _Candidate(rank, facts, constraint, shown)

    def _relevance_rank(self, facts: Sequence[int]) -> tuple[int, int]:
        """Count the repeated facts and the finished squares, which are seldom the ones meant."""
        return len(facts) - len(set(facts)), len(self._finished.intersection(facts))

    def _limited(
        self, before: Sequence[Condition], further: Sequence[Condition]
    ) -> list[Condition]:
        """Return the trial rule. If it has too many rows, only the most relevant matches go on."""
        whole = [*before, *further]
        patterns = [each for each in before if each.kind == "pattern"]
        partial = self._try(before, [each.address for each in patterns]) if patterns else []
        size = len(partial) * max(map(self._count_facts, further), default=1)
        if further and MOST_RANKED < size <= _MOST_JOINED:
            size = len(self._try(whole))
        if size <= MOST_RANKED:
            return whole
        about, rank = self._about, self._relevance_rank
        partial.sort(key=lambda row: (about.isdisjoint(row.facts), rank(row.facts), row.facts))
        chosen = {row.values for row in partial[: max(1, len(partial) * MOST_RANKED // size)]}
        return [*before, *self._probe.restrict(patterns, chosen), *further]

    def _count_facts(self, condition: Condition) -> int:
        """Return the number of facts of a pattern's template."""
        if condition.kind != "pattern":
            return max([1, *map(self._count_facts, condition.members)])
        return len(self._try([self._probe.relax(condition, condition.constraints)]))

    def _try(self, conditions: Sequence[Condition], values: Sequence[Expression] = ()) -> list[Row]:
        """Return no rows after an error, since a dropped slot may have guarded another slot."""
        with suppress(MinesweeperError):
            return self._probe.rows(conditions, values)
        return []

    def _matches_squares(self, condition: Condition) -> bool:
        if condition.kind in ("and", "or"):
            return any(map(self._matches_squares, condition.members))
        return condition.template in self._on_squares


def _whole(condition: Condition, remark: str = "") -> Constraint:
    """Return a constraint that blames the whole condition."""
    return Constraint(condition.text, condition.line, None, condition.shown, remark=remark)


def _gap(sides: Sequence[Any]) -> float:
    """Return how far apart the sides of a comparison are, or 0 if they are not numbers."""
    if sides and all(isinstance(side, Real) for side in sides):
        return float(max(sides) - min(sides))
    return 0
