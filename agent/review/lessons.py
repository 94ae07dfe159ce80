"""The simplest proof that was to be had, found by the rules on a board with no flags.

With no flags the rules must find every mine again, which takes as long as a whole game. So
they are first shown only the numbers near the squares in question, and only the easy rules run.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from agent.engine.loader import builtin_rules
from agent.engine.options import Setup
from agent.game.position import Position
from agent.play.analysis.reasons import Reason, Reasoner, with_support
from rules import TECHNIQUE_OF, TECHNIQUES
from rules.guess import Guess
from rules.kit.facts import BLANK, UNKNOWN
from rules.kit.geometry import Grid
from rules.mine_count import MineCount

_ORDER = list(TECHNIQUES)
_EASIEST = _ORDER[:1]
_LOCAL = _ORDER[: _ORDER.index(MineCount.technique)]
_ALL = _ORDER[: _ORDER.index(Guess.technique)]


class Lesson(NamedTuple):
    """Why a square was certain. Each reason may use those before it, and the last concludes."""

    square: int
    reasons: tuple[Reason, ...]

    @property
    def technique(self) -> str:
        """The hardest that it takes."""
        return max((TECHNIQUE_OF[reason.rule] for reason in self.reasons), key=_ORDER.index)

    @property
    def numbers(self) -> list[int]:
        """Those of the conclusion first."""
        return list(dict.fromkeys(n for each in self.reasons[::-1] for n in each.proof.numbers))

    @property
    def total(self) -> bool:
        return any(reason.proof.total for reason in self.reasons)

    @property
    def why(self) -> str:
        return " ".join(reason.why for reason in self.reasons)


class Tutor:
    """For the positions of one game, in turn. A move is often missed many clicks in a row."""

    def __init__(self, budget: int) -> None:
        self._setup = Setup(builtin_rules(), budget=budget)
        self._last: tuple[Position, Lesson] | None = None

    def simplest(self, position: Position, squares: Collection[int], near: int) -> Lesson | None:
        """For the easiest of these certain squares. None if the budget runs out first."""
        kept = self._still_true(position, squares)
        for techniques, seen in _views(position, squares):
            if kept and kept.technique in techniques:
                return kept
            if lesson := self._find(seen, techniques, squares, near):
                self._last = position, lesson
                return lesson
        return None

    def _still_true(self, position: Position, squares: Collection[int]) -> Lesson | None:
        if not self._last:
            return None
        then, lesson = self._last
        if lesson.square not in squares or lesson.total:
            return None
        around = [s for number in lesson.numbers for s in position.grid.neighbours[number]]
        return lesson if all(then.status[s] == position.status[s] for s in around) else None

    def _find(
        self, seen: Position, techniques: Sequence[str], squares: Collection[int], near: int
    ) -> Lesson | None:
        rules = [rule for name in techniques for rule in TECHNIQUES[name].rule_names]
        engine = self._setup.only(self._setup.rules, rules).start(seen)
        reasons, grid = Reasoner(engine, seen, ()).reasons(), seen.grid
        lessons = []
        for square in sorted(squares):
            if support := with_support(reasons, grid.pair(square)):
                once = {id(reason): reason for reason in support.values()}
                lessons.append(Lesson(square, tuple(once.values())))
        return min(
            lessons,
            key=lambda each: (
                _ORDER.index(each.technique),
                len(each.numbers),
                distance(grid, each.square, near),
            ),
            default=None,
        )


def distance(grid: Grid, first: int, second: int) -> int:
    return sum((a - b) ** 2 for a, b in zip(grid.pair(first), grid.pair(second)))


def _views(position: Position, squares: Collection[int]) -> Iterator[tuple[list[str], Position]]:
    """Two links reach a square's number, and the numbers that show that number's mines."""
    yield _EASIEST, _showing(position, _linked(position, squares, 2))
    yield _LOCAL, _showing(position, _linked(position, squares, len(position.status)))
    yield _ALL, position


def _linked(position: Position, squares: Collection[int], links: int) -> set[int]:
    """The numbers that touch these squares, then those that share a hidden square with them."""
    status, around, found = position.status, position.grid.neighbours, set[int]()
    while squares and links:
        numbers = {n for square in squares for n in around[square] if status[n] >= 0} - found
        found |= numbers
        squares = {s for number in numbers for s in around[number] if status[s] == UNKNOWN}
        links -= 1
    return found


def _showing(position: Position, numbers: Collection[int]) -> Position:
    """With no total, and every other number blank."""
    seen = [UNKNOWN if shown == UNKNOWN else BLANK for shown in position.status]
    for number in numbers:
        seen[number] = position.status[number]
    return replace(position, status=tuple(seen), mines=None)
