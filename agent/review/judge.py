"""Judges each click."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import isclose
from typing import NamedTuple

from agent.engine.options import Options
from agent.game.position import Position
from agent.game.replay import Replay
from agent.play.analysis.reasons import Reason, Reasoner, with_support
from agent.proofs.certain import CertainSquares
from rules import TECHNIQUE_OF, TECHNIQUES
from rules.guess import Guess
from rules.kit.board import Board
from rules.kit.facts import BLANK, UNKNOWN
from rules.kit.geometry import Grid
from rules.kit.survey import odds_of, survey
from rules.mine_count import MineCount
from rules.odds.counting import OverBudget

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


class LessonFinder:
    """For the positions of one game, in turn. A move is often missed many clicks in a row."""

    def __init__(self, budget: int) -> None:
        self._setup = Options(budget=budget)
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
        engine = self._setup.only(rules).start(seen)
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


class Certain(CertainSquares):
    """It is told the numbers, and neither the mines nor the player's flags."""

    def __init__(self, position: Position, budget: int) -> None:
        super().__init__(Board.of(position.without_flags(), budget))

    def proves_safe(self, squares: Sequence[int]) -> bool:
        """A quick look, with no counting. It may miss a proof."""
        if not self.safe.issuperset(squares):
            self.settle_by_one_number()
        return self.safe.issuperset(squares)

    def find_all(self) -> bool:
        """Whether it could, within the budget."""
        while not self.settle_by_counting():
            if not self._changes:
                return False
        return True

    def risks(self) -> dict[int, float]:
        """After `find_all`: the chance of a mine on each hidden square, if it can be counted."""
        risks, exact = odds_of(self.board)
        certain = dict.fromkeys(self.safe, 0.0) | dict.fromkeys(self.mines, 1.0)
        return risks | certain if exact else certain

    def all_clear(self, squares: Sequence[int]) -> float | None:
        """After `find_all`: the chance that none of these is a mine. They are not independent."""
        layouts = survey(self.board)
        try:
            return layouts.given([(tuple(sorted(squares)), 0)]).total() / layouts.total()
        except OverBudget:
            return None


FIRST, CERTAIN, FORCED, NEEDLESS, BLUNDER = "first", "certain", "forced", "needless", "blunder"
UNJUDGED = "unjudged"  # counting was past its budget
GUESSES = (FORCED, NEEDLESS)
KINDS = (FIRST, CERTAIN, FORCED, NEEDLESS, BLUNDER, UNJUDGED)


@dataclass(frozen=True)
class JudgedClick:
    """One square of the game's step number `step`. What counting could not reach is None.

    `best` is the simplest safe square, or else the safest. `safe` are the squares that were
    proven so, where it was none of them; there may be more unless that is `complete`. `cleared`
    is the chance that it was safe, given that the guesses before it in its chord were.
    """

    step: int
    square: int
    kind: str
    risk: float | None
    best: int | None
    best_risk: float | None = None
    hit: bool = False
    cleared: float | None = None
    safe: tuple[int, ...] = ()
    complete: bool = True
    missed: Lesson | None = None
    refuted: Lesson | None = None

    @property
    def had_better(self) -> bool:
        return self.best not in (None, self.square)

    @property
    def mistake(self) -> bool:
        return self.kind in (NEEDLESS, BLUNDER)


def judge(game: Replay, budget: int) -> Iterator[JudgedClick]:
    """In a chord, a mine comes last. The mines are consulted for that, and for `hit`, alone."""
    start, mines = game.given.position.without_flags(), game.given.mine_ids
    certain, lessons, status = Certain(start, budget), LessonFinder(budget), list(start.status)
    begun = max(status) >= 0
    for index, step in enumerate(game.turns):
        aimed = sorted(step.aimed, key=mines.__contains__)
        if not begun:
            risk = start.mines / len(status)
            found = [JudgedClick(index, square, FIRST, risk, square) for square in aimed]
        elif certain.proves_safe(aimed):
            found = [JudgedClick(index, square, CERTAIN, 0.0, square) for square in aimed]
        else:
            position = replace(start, status=tuple(status))
            found = list(_counted(index, aimed, position, certain, lessons))
        yield from (replace(each, hit=True) if each.square in mines else each for each in found)
        certain.show(step.changes)
        for square, shown in step.changes.items():
            if shown >= 0:
                status[square], begun = shown, True


def _counted(
    step: int, aimed: Sequence[int], position: Position, certain: Certain, lessons: LessonFinder
) -> Iterator[JudgedClick]:
    complete = certain.find_all()
    safe = tuple(sorted(certain.safe))
    risks = {} if certain.safe.issuperset(aimed) else certain.risks()
    guesses: list[int] = []
    for square in aimed:
        if square in certain.safe:
            yield JudgedClick(step, square, CERTAIN, 0.0, square)
            continue
        if square in certain.mines:
            kind = BLUNDER
        else:
            kind = (NEEDLESS if safe else FORCED) if complete else UNJUDGED
        missed = lessons.simplest(position, safe, square) if safe and kind != UNJUDGED else None
        best = missed.square if missed else _safest(position, risks, square)
        judged = JudgedClick(step, square, kind, risks.get(square), best, missed=missed)
        judged = replace(judged, safe=safe, complete=complete)
        if kind == BLUNDER:
            judged = replace(judged, refuted=lessons.simplest(position, [square], square))
        elif judged.risk is not None:
            judged = replace(judged, cleared=_cleared(certain, guesses, square, judged.risk))
            guesses.append(square)
        yield replace(judged, best_risk=None if best is None else risks[best])


def _safest(position: Position, risks: Mapping[int, float], near: int) -> int | None:
    """The nearest of equals, so the square itself if none was better."""
    least = min(risks.values(), default=1.0)
    equals = [square for square, risk in risks.items() if isclose(risk, least) and risk < 1]
    return min(equals, key=lambda square: distance(position.grid, square, near), default=None)


def _cleared(certain: Certain, before: Sequence[int], square: int, risk: float) -> float | None:
    if not before:
        return 1 - risk
    so_far, with_it = certain.all_clear(before), certain.all_clear([*before, square])
    if so_far is None or with_it is None:
        return None
    return with_it / so_far if so_far else 0.0


from agent.review.judge import JudgedClick as Judged  # noqa: F401, E402  # FORWARD
