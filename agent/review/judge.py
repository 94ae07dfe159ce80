"""Judges each click of a game by the numbers that the player could see before it.

Counting gives each click its kind. For a mistake, the rules then find a `Lesson`, which is the
simplest proof that the player missed.
"""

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
from rules.kit.layouts import count_layouts, odds_of
from rules.mine_count import MineCount
from rules.odds.counting import OverBudget

FIRST, CERTAIN, FORCED, NEEDLESS, BLUNDER = "first", "certain", "forced", "needless", "blunder"
UNJUDGED = "unjudged"  # counting was over its budget
GUESSES = (FORCED, NEEDLESS)
KINDS = (FIRST, CERTAIN, FORCED, NEEDLESS, BLUNDER, UNJUDGED)

_TECHNIQUES = list(TECHNIQUES)  # from the easiest to the hardest
_EASIEST_TECHNIQUE = _TECHNIQUES[:1]
_LOCAL_TECHNIQUES = _TECHNIQUES[: _TECHNIQUES.index(MineCount.technique)]
_CERTAIN_TECHNIQUES = _TECHNIQUES[: _TECHNIQUES.index(Guess.technique)]


class Lesson(NamedTuple):
    """Why a square was certain. Each reason may use those before it, and the last is its own."""

    square: int
    reasons: tuple[Reason, ...]

    @property
    def technique(self) -> str:
        """The hardest technique that it needs."""
        return max((TECHNIQUE_OF[reason.rule] for reason in self.reasons), key=_TECHNIQUES.index)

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


@dataclass(frozen=True)
class JudgedClick:
    """One square that was revealed in turn number `step`. A figure that is not known is None.

    `best` is the simplest safe square, or else the safest. For a click that was not certain, `safe`
    lists the squares that were; there may be more unless `complete` is true. `survival` is the
    chance that the square was safe, given that the earlier guesses of its chord were. `missed`
    proves that `best` was safe, and `refuted` that the square was a mine.
    """

    step: int
    square: int
    kind: str
    risk: float | None
    best: int | None
    best_risk: float | None = None
    hit: bool = False
    survival: float | None = None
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


class GameOdds(CertainSquares):
    """What is certain, and the odds. It sees neither the mines nor the player's flags."""

    def __init__(self, position: Position, budget: int) -> None:
        super().__init__(Board.of(position.without_flags(), budget))

    def proves_safe(self, squares: Sequence[int]) -> bool:
        """Return whether single numbers prove all these squares safe. It does not count layouts."""
        if not self.safe.issuperset(squares):
            self.settle_by_one_number()
        return self.safe.issuperset(squares)

    def risks(self) -> dict[int, float]:
        """Return each hidden square's chance of a mine, if it is known. Call `find_all` first."""
        risks, exact = odds_of(self.board)
        certain = dict.fromkeys(self.safe, 0.0) | dict.fromkeys(self.mines, 1.0)
        return risks | certain if exact else certain

    def chance_all_safe(self, squares: Sequence[int]) -> float | None:
        """Return the chance that none of these squares is a mine. Call `find_all` first."""
        layouts = count_layouts(self.board)
        try:
            return layouts.given([(tuple(sorted(squares)), 0)]).total() / layouts.total()
        except OverBudget:
            return None


class LessonFinder:
    """Finds lessons for the positions of one game, in the order in which they were played.

    The positions have no flags, so the rules would have to find every mine again, which takes as
    long as a whole game. To save time they first see only the nearby numbers. The last lesson is
    kept too, because a player often misses the same move for many clicks.
    """

    def __init__(self, budget: int) -> None:
        self._options = Options(budget=budget)
        self._last: tuple[Position, Lesson] | None = None

    def simplest(self, position: Position, squares: Collection[int], near: int) -> Lesson | None:
        """Return the lesson for the easiest of these certain squares, or None past the budget."""
        kept = self._last_if_still_true(position, squares)
        for techniques, seen in _searches(position, squares):
            if kept and kept.technique in techniques:
                return kept
            if lesson := self._find(seen, techniques, squares, near):
                self._last = position, lesson
                return lesson
        return None

    def _last_if_still_true(self, position: Position, squares: Collection[int]) -> Lesson | None:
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
        engine = self._options.only(rules).start(seen)
        reasons, grid = Reasoner(engine, seen, ()).reasons(), seen.grid
        lessons = []
        for square in sorted(squares):
            if support := with_support(reasons, grid.pair(square)):
                once = {id(reason): reason for reason in support.values()}
                lessons.append(Lesson(square, tuple(once.values())))
        return min(
            lessons,
            key=lambda each: (
                _TECHNIQUES.index(each.technique),
                len(each.numbers),
                _distance(grid, each.square, near),
            ),
            default=None,
        )


def _distance(grid: Grid, first: int, second: int) -> int:
    """Return the squared distance between two squares of the board."""
    return sum((a - b) ** 2 for a, b in zip(grid.pair(first), grid.pair(second)))


def _searches(position: Position, squares: Collection[int]) -> Iterator[tuple[list[str], Position]]:
    """Yield the techniques to try and the position to show them, from the cheapest search up."""
    yield _EASIEST_TECHNIQUE, _showing(position, _linked(position, squares, 2))
    yield _LOCAL_TECHNIQUES, _showing(position, _linked(position, squares, len(position.status)))
    yield _CERTAIN_TECHNIQUES, position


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
    seen = [UNKNOWN if shown == UNKNOWN else BLANK for shown in position.status]
    for number in numbers:
        seen[number] = position.status[number]
    return replace(position, status=tuple(seen), mines=None)


def judge(game: Replay, budget: int) -> Iterator[JudgedClick]:
    """Judge each revealed square. All squares of a chord are judged by the position before it.

    The mines are used only to set `hit`, and to put a chord's mines last.
    """
    start, mines = game.given.position.without_flags(), game.given.mine_ids
    certain, lessons, status = GameOdds(start, budget), LessonFinder(budget), list(start.status)
    begun = max(status) >= 0
    for index, turn in enumerate(game.turns):
        aimed = sorted(turn.aimed, key=mines.__contains__)
        if not begun:
            risk = game.mines / len(status)
            found = [JudgedClick(index, square, FIRST, risk, square) for square in aimed]
        elif certain.proves_safe(aimed):
            found = [JudgedClick(index, square, CERTAIN, 0.0, square) for square in aimed]
        else:
            position = replace(start, status=tuple(status))
            found = list(_judge_by_counting(index, aimed, position, certain, lessons))
        yield from (replace(each, hit=True) if each.square in mines else each for each in found)
        certain.show(turn.changes)
        for square, shown in turn.changes.items():
            if shown >= 0:
                status[square], begun = shown, True


def _judge_by_counting(
    step: int, aimed: Sequence[int], position: Position, certain: GameOdds, lessons: LessonFinder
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
        refuted = lessons.simplest(position, [square], square) if kind == BLUNDER else None
        risk, survival = risks.get(square), None
        if kind != BLUNDER and risk is not None:
            survival = _survival(certain, guesses, square, risk)
            guesses.append(square)
        yield JudgedClick(
            step,
            square,
            kind,
            risk,
            best,
            best_risk=None if best is None else risks[best],
            survival=survival,
            safe=safe,
            complete=complete,
            missed=missed,
            refuted=refuted,
        )


def _safest(position: Position, risks: Mapping[int, float], near: int) -> int | None:
    """Return the safest square. Of equally safe ones, take the nearest to `near`."""
    least = min(risks.values(), default=1.0)
    equals = [square for square, risk in risks.items() if isclose(risk, least) and risk < 1]
    return min(equals, key=lambda square: _distance(position.grid, square, near), default=None)


def _survival(certain: GameOdds, before: Sequence[int], square: int, risk: float) -> float | None:
    """Return the chance that the square is safe, given that the squares `before` it are."""
    if not before:
        return 1 - risk
    so_far, with_it = certain.chance_all_safe(before), certain.chance_all_safe([*before, square])
    if so_far is None or with_it is None:
        return None
    return with_it / so_far if so_far else 0.0
