"""Judges each click of a game by the numbers that the player could see before it.

Counting gives each click its kind. A guess then gets its verdict from the agent's own judge of
guesses, and the rules find the `Lesson` that the player missed.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import dist, isclose
from typing import TYPE_CHECKING

from agent.game.position import Position
from agent.game.replay import Replay
from agent.play.analysis.candidate import WORSE
from agent.play.lessons import Lesson, PlayerView
from agent.proofs.certain import CertainSquares
from rules.kit.board import Board
from rules.kit.layouts import count_layouts, odds_of
from rules.odds.counting import OverBudget

if TYPE_CHECKING:  # Every command imports this file, and most need no guesser.
    from agent.play.analysis.guesses import Comparison

FIRST, CERTAIN, FORCED, NEEDLESS, BLUNDER = "first", "certain", "forced", "needless", "blunder"
UNJUDGED = "unjudged"  # counting was over its budget
GUESSES = (FORCED, NEEDLESS)
# The words of a review use these in place of a kind that would give the wrong idea.
POOR, UNAVOIDABLE = "poor", "unavoidable"
LABELS = (FIRST, CERTAIN, FORCED, UNAVOIDABLE, POOR, NEEDLESS, BLUNDER, UNJUDGED)


@dataclass(frozen=True)
class JudgedClick:
    """One square that was revealed in turn number `step`. A figure that is not known is None.

    `best` is the simplest safe square nearby, or else the safest. For a click that was not certain,
    `view` is what the player could have worked out. `survival` is the chance that the square was
    safe, given that the earlier guesses of its chord were. `missed` proves that `best` was safe,
    and `refuted` that the square was a mine.
    """

    step: int
    square: int
    kind: str
    risk: float | None
    best: int | None
    hit: bool = False
    survival: float | None = None
    view: PlayerView | None = None
    comparison: "Comparison | None" = None
    missed: Lesson | None = None
    refuted: Lesson | None = None

    @property
    def safe(self) -> list[int]:
        return sorted(self.view.safe) if self.view else []

    @property
    def verdict(self) -> str | None:
        """For a guess, "best", "fine" or "worse"."""
        return self.comparison.verdict if self.comparison else None

    @property
    def fault(self) -> bool:
        return self.verdict == WORSE if self.verdict else self.kind in (NEEDLESS, BLUNDER)

    @property
    def label(self) -> str:
        """Its kind, except for a forced guess that is a fault, or a needless one that is not."""
        if self.kind == FORCED and self.fault:
            return POOR
        return UNAVOIDABLE if self.kind == NEEDLESS and not self.fault else self.kind

    @property
    def better(self) -> int | None:
        """For a fault, the square that the player should have revealed."""
        if self.label == POOR and self.comparison:
            return self.comparison.rival.square
        return self.best if self.fault else None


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


def judge(game: Replay, budget: int) -> Iterator[JudgedClick]:
    """Judge each revealed square. All squares of a chord are judged by the position before it.

    The mines are used only to set `hit`, and to put a chord's mines last.
    """
    start, mines = game.given.position.without_flags(), game.given.mine_ids
    certain, status = GameOdds(start, budget), list(game.given.position.status)
    begun = max(status) >= 0
    for index, turn in enumerate(game.turns):
        aimed = sorted(turn.aimed, key=mines.__contains__)
        if not begun:
            risk = game.mines / len(status)
            found = [JudgedClick(index, square, FIRST, risk, square) for square in aimed]
        elif certain.proves_safe(aimed):
            found = [JudgedClick(index, square, CERTAIN, 0.0, square) for square in aimed]
        else:
            view = PlayerView(replace(start, status=tuple(status)), budget, certain)
            found = list(_judge_by_counting(index, aimed, view, certain))
        yield from (replace(each, hit=True) if each.square in mines else each for each in found)
        certain.show(turn.changes)
        for square, shown in turn.changes.items():
            status[square], begun = shown, begun or shown >= 0


def _judge_by_counting(
    step: int, aimed: Sequence[int], view: PlayerView, certain: GameOdds
) -> Iterator[JudgedClick]:
    risks = {} if view.safe.issuperset(aimed) else certain.risks()
    guesses: list[int] = []
    for square in aimed:
        if square in view.safe:
            yield JudgedClick(step, square, CERTAIN, 0.0, square)
            continue
        if square in view.mines:
            kind = BLUNDER
        else:
            kind = (NEEDLESS if view.safe else FORCED) if view.complete else UNJUDGED
        missed = view.safe_move(square) if kind != UNJUDGED else None
        best = missed.square if missed else _safest(view.position, risks, square)
        refuted = view.simplest([square]) if kind == BLUNDER else None
        risk, survival, comparison = risks.get(square), None, None
        if kind != BLUNDER and risk is not None:
            survival = _survival(certain, guesses, square, risk)
            guesses.append(square)
            comparison = view.judge.compare(square) if kind in GUESSES else None
        yield JudgedClick(
            step,
            square,
            kind,
            risk,
            best,
            survival=survival,
            view=view,
            comparison=comparison,
            missed=missed,
            refuted=refuted,
        )


def _safest(position: Position, risks: Mapping[int, float], near: int) -> int | None:
    """Return the safest square. Of equally safe ones, take the nearest to `near`."""
    least, pair = min(risks.values(), default=1.0), position.grid.pair
    equals = [square for square, risk in risks.items() if isclose(risk, least) and risk < 1]
    return min(equals, key=lambda square: dist(pair(square), pair(near)), default=None)


def _survival(certain: GameOdds, before: Sequence[int], square: int, risk: float) -> float | None:
    """Return the chance that the square is safe, given that the squares `before` it are."""
    if not before:
        return 1 - risk
    so_far, with_it = certain.chance_all_safe(before), certain.chance_all_safe([*before, square])
    if so_far is None or with_it is None:
        return None
    return with_it / so_far if so_far else 0.0
