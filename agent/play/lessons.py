"""Finds the move that a player could have seen: the simplest one near their click."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from math import dist
from typing import NamedTuple

from agent.game.position import Position
from agent.play.analysis.reasons import Reason, Reasoner, with_support
from agent.play.puzzles import only, techniques
from agent.proofs.certain import CertainSquares
from rules import TECHNIQUE_OF
from rules.kit.board import Board
from rules.kit.facts import BLANK, FLAGGED_MINE, UNKNOWN
from rules.mine_count import MineCount

NEAR = 5  # squares, in a straight line

_TECHNIQUES = techniques()
_LOCAL_TECHNIQUES = _TECHNIQUES[: _TECHNIQUES.index(MineCount.technique)]


def _difficulty(reason: Reason) -> int:
    return _TECHNIQUES.index(TECHNIQUE_OF[reason.rule])


class Lesson(NamedTuple):
    """Why a square is certain. Each reason may use those before it, and the last is its own."""

    square: int
    reasons: tuple[Reason, ...]

    @property
    def hardest(self) -> Reason:
        """The reason with the hardest technique. Of equally hard ones, it is the first."""
        return max(self.reasons, key=_difficulty)

    @property
    def technique(self) -> str:
        return TECHNIQUE_OF[self.hardest.rule]

    @property
    def numbers(self) -> list[int]:
        """The numbers that it uses, starting with those of the last reason."""
        return list(dict.fromkeys(n for each in self.reasons[::-1] for n in each.proof.numbers))

    @property
    def total(self) -> bool:
        return any(reason.proof.total for reason in self.reasons)

    @property
    def why(self) -> str:
        return " ".join(reason.why for reason in self.reasons)


class PlayerView:
    """What a player could work out in one position.

    `safe` and `mines` are the certain squares, and there may be more unless `complete` is true.
    `position` keeps only those of the player's `flags` that the numbers prove, and lessons build on
    these. A caller that follows a game can pass the `certain` squares that it has found so far.
    """

    def __init__(
        self, position: Position, budget: int, certain: CertainSquares | None = None
    ) -> None:
        certain = certain or CertainSquares(Board.of(position.without_flags(), budget))
        self.complete = certain.find_all()
        self.safe, self.mines = frozenset(certain.safe), frozenset(certain.mines)
        self.flags = {s for s, shown in enumerate(position.status) if shown == FLAGGED_MINE}
        self.position = position.without_flags(self.flags - self.mines)
        self.budget = budget

    def safe_move(self, click: int | None = None) -> Lesson | None:
        """Return the simplest safe square near a click, or anywhere if none is near.

        A square that the player has flagged is taken only if no other is safe.
        """
        squares = self.safe - self.flags or self.safe
        near = [square for square in squares if self._distance(square, click) <= NEAR]
        return self.simplest(near or squares, click)

    def simplest(self, squares: Collection[int], click: int | None = None) -> Lesson | None:
        """Return the simplest lesson for any of these certain squares, or None past the budget."""

        def effort(lesson: Lesson) -> tuple[int, float]:
            reading = len(lesson.numbers) + self._distance(lesson.square, click)
            return _difficulty(lesson.hardest), reading

        for names, seen in _searches(self.position, squares) if squares else ():
            if lessons := self._lessons(seen, names, squares):
                return min(lessons, key=effort)
        return None

    def _lessons(
        self, seen: Position, names: Sequence[str], squares: Collection[int]
    ) -> list[Lesson]:
        engine = only(names).changed(budget=self.budget).start(seen)
        reasons, lessons = Reasoner(engine, seen, ()).reasons(), []
        for square in sorted(squares):
            if support := with_support(reasons, seen.grid.pair(square)):
                once = {id(reason): reason for reason in support.values()}
                lessons.append(Lesson(square, tuple(once.values())))
        return lessons

    def _distance(self, square: int, click: int | None) -> float:
        pair = self.position.grid.pair
        return 0 if click is None else dist(pair(square), pair(click))


def _searches(position: Position, squares: Collection[int]) -> Iterator[tuple[list[str], Position]]:
    """Yield the techniques to try and the position to show them, from the cheapest search up.

    Finding every mine of a board again takes as long as a whole game. To save that time, the rules
    first see only the nearby numbers.
    """
    yield _TECHNIQUES[:1], _showing(position, _linked(position, squares, 2))
    yield _LOCAL_TECHNIQUES, _showing(position, _linked(position, squares, len(position.status)))
    yield _TECHNIQUES, position


def _linked(position: Position, squares: Collection[int], links: int) -> set[int]:
    """Return the numbers within `links` of these squares. A link is a shared hidden square."""
    status, around, found = position.status, position.grid.neighbours, set[int]()
    while squares and links:
        numbers = {n for square in squares for n in around[square] if status[n] >= 0} - found
        found |= numbers
        squares = {s for number in numbers for s in around[number] if status[s] == UNKNOWN}
        links -= 1
    return found


def _showing(position: Position, numbers: Collection[int]) -> Position:
    """Return the position with only these numbers, and with no total of mines."""
    seen = [shown if shown < 0 else BLANK for shown in position.status]
    for number in numbers:
        seen[number] = position.status[number]
    return replace(position, status=tuple(seen), mines=None)
