"""Finds the move that a player could have seen: the simplest one near their click."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from math import dist
from typing import TYPE_CHECKING, NamedTuple

from agent.game.position import Position
from agent.play.analysis.reasons import Reason, Reasoner, distinct, with_support
from agent.play.puzzles import only, techniques
from agent.proofs import PATTERNS
from agent.proofs.certain import CertainSquares
from rules import TECHNIQUE_OF
from rules.kit.board import Board
from rules.kit.facts import BLANK, FLAGGED_MINE, UNKNOWN
from rules.mine_count import MineCount

if TYPE_CHECKING:
    from agent.play.analysis.guesses import Judge

NEAR = 5  # squares, in a straight line

_TECHNIQUES = techniques()
LOCAL_TECHNIQUES = _TECHNIQUES[: _TECHNIQUES.index(MineCount.technique)]


def pattern_rank(pattern: str | None) -> int:
    """Rank a pattern, from the easiest. A pair with no entry of its own counts as a 1-2."""
    names = [None, *PATTERNS]
    return names.index(pattern if pattern in names else "1-2")


class Lesson(NamedTuple):
    """Why a square is certain. Each reason may use those before it, and the last is its own."""

    square: int
    reasons: tuple[Reason, ...]

    @property
    def hardest(self) -> Reason:
        """The reason with the hardest pattern. Of equally hard ones, it is the first."""
        return max(self.reasons, key=lambda reason: pattern_rank(reason.proof.pattern))

    @property
    def technique(self) -> str:
        """The hardest technique that it needs."""
        return max((TECHNIQUE_OF[reason.rule] for reason in self.reasons), key=_TECHNIQUES.index)

    @property
    def pattern(self) -> str | None:
        """The pattern of its hardest reason, or None if that needs only one number."""
        return self.hardest.proof.pattern

    @property
    def name(self) -> str:
        """A phrase such as "the pattern 1-2-1", or "one number"."""
        return f"the pattern {self.pattern}" if self.pattern else self.hardest.proof.title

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

    def to_json(self) -> dict[str, object]:
        reasons = [reason.to_json() for reason in self.reasons]
        return {"technique": self.technique, "pattern": self.pattern, "reasons": reasons}


class PlayerView:
    """What a player could work out in one position.

    `safe` and `mines` are the certain squares, and there may be more unless `complete` is true.
    `position` keeps only those of the player's `flags` that the numbers prove, and lessons build on
    these. A caller can pass the `certain` squares that it knows of already.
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

    @cached_property
    def judge(self) -> "Judge":
        """The judge of guesses, which the agent and `analyse` use too."""
        from agent.play.analysis.guesses import Judge  # This loads the whole guesser.

        certain = dict.fromkeys(sorted(self.safe), False) | dict.fromkeys(self.mines, True)
        return Judge(self.position.without_flags(), self.budget, certain=certain)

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
            return _TECHNIQUES.index(lesson.technique), reading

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
                lessons.append(Lesson(square, tuple(distinct(support.values()))))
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
    yield LOCAL_TECHNIQUES, _showing(position, _linked(position, squares, len(position.status)))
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
