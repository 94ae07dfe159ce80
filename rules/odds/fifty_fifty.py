"""Finds 50/50s: mines that can swap places without changing any number that can be revealed.

Take two neighbours with one mine between them. An *observer* is a square that touches just one
of the two. If every observer is a mine, no number can ever say where the mine is. The same holds
for the two diagonals of a 2 x 2 box, whose observers are the four squares off its corners. Such a
guess must be made sooner or later, so its risk is no reason to avoid it.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from rules.odds.counting import Budget, OverBudget
from rules.odds.outcomes import Outcomes, shows_one_number
from rules.odds.sweep import SquareGroup
from rules.odds.view import EXTRA_STEPS, SquareOdds

_MOST_OBSERVERS = 2  # with more, it is too rare that all of them are mines


class Swap(NamedTuple):
    """A possible 50/50. If all `observers` are mines, `mines` and `safe` can swap unseen.

    `chance` is the chance that the mines lie in one of the two ways. It is the same for both.
    """

    mines: tuple[int, ...]
    safe: tuple[int, ...]
    observers: tuple[int, ...]
    chance: float


def unseen_swaps(odds: SquareOdds) -> list[Swap]:
    """Return the pairs and boxes that are a 50/50 in some layout."""
    found = []
    inside: dict[tuple[int, int], int] = {}  # a cache: in the interior, only the sizes matter
    board, interior = odds.board, odds.interior
    rows, cols, numbers = board.rows, board.cols, set(board.constraints)
    hidden = interior.union(odds.distinct)
    # Deep in the interior a shape has too many observers, unless it is in a corner of the board.
    anchors = {s for s in odds.distinct if s not in interior or len(odds.around(s)) <= 5}
    anchors.update(r * cols + c for r in (0, rows - 2, rows - 1) for c in (0, cols - 2, cols - 1))
    for square in sorted(anchors & hidden):
        for squares, mines, safe, observers in _shapes(rows, cols, square):
            if not observers.isdisjoint(numbers) or not squares <= hidden:
                continue
            if len(unseen := observers & hidden) > _MOST_OBSERVERS:
                continue
            full = (*mines, *unseen)
            known = inside if interior.issuperset(full + safe) else {}
            if (shape := (len(full), len(safe))) not in known:
                known[shape] = Outcomes(odds.layouts, safe, full).case(len(full)).total
            if known[shape]:
                found.append(Swap(mines, safe, tuple(sorted(unseen)), known[shape] / odds.total))
    return found


@lru_cache(maxsize=1024)
def _shapes(
    rows: int, cols: int, square: int
) -> list[tuple[set[int], SquareGroup, SquareGroup, set[int]]]:
    """Return the squares, mines, safe squares and observers of the shapes that start here."""
    row, col = divmod(square, cols)
    right, below = square + 1, square + cols
    across, down = col + 1 < cols, row + 1 < rows
    # A shape is its mines, its safe squares, and the rows and columns of its observers.
    shapes: list[tuple[tuple[int, ...], ...]] = []
    if across:
        shapes.append(((square,), (right,), (row - 1, row, row + 1), (col - 1, col + 2)))
    if down:
        shapes.append(((square,), (below,), (row - 1, row + 2), (col - 1, col, col + 1)))
    if across and down:
        shapes.append(((square, below + 1), (right, below), (row - 1, row + 2), (col - 1, col + 2)))
    found = []
    for mines, safe, rs, cs in shapes:
        observers = {r * cols + c for r in rs if 0 <= r < rows for c in cs if 0 <= c < cols}
        found.append(({*mines, *safe}, mines, safe, observers))
    return found


def unavoidable(odds: SquareOdds, found: list[Swap]) -> Iterator[tuple[int, tuple[int, ...]]]:
    """Yield each square that is a mine only as half of a 50/50, with that 50/50's squares."""
    for swap in found:
        squares = tuple(sorted(swap.mines + swap.safe))
        for square in squares:
            if odds.risk[square] <= swap.chance * (1 + 1e-12):
                yield square, squares
    # A longer 50/50 is a part with two layouts that no square outside it can tell apart.
    for part in odds.layouts.parts:
        if part.counts == [2]:
            squares = tuple(sorted(s for s in part.squares if odds.risk.get(s)))
            near = {other for square in squares for other in odds.around(square)}
            if all(
                shows_one_number(odds.layouts, (s,), [o for o in odds.around(s) if o in squares])
                for s in near.difference(squares)
            ):
                for square in squares:
                    yield square, squares


def unavoidable_risks(found: list[Swap]) -> dict[int, float]:
    """Return, for each square, the chance of losing to a 50/50 that revealing it would settle."""
    risks: dict[int, float] = {}
    for mines, safe, _, chance in found:
        for square in mines + safe:
            risks[square] = risks.get(square, 0) + chance
    for _, _, observers, chance in found:
        for square in observers:
            if chance > risks.get(square, 0):
                risks[square] = chance
    return risks


def fifty_fifty(odds: SquareOdds, square: int) -> tuple[int, ...]:
    """Return the squares of the 50/50 that this square is in, or () if a number may yet settle it.

    This finds a 50/50 of any shape, even while other squares are safe. It may raise OverBudget.
    """
    if odds.risk.get(square) != 0.5:
        return ()
    # The squares that this one decides are the two sides of the 50/50.
    given = odds.layouts.given([((square,), 0)]).odds()
    after = dict.fromkeys(odds.interior, given.interior)
    after.update((other, risk) for group, risk in given.groups for other in group)
    side = {
        s: 1 if risk else -1
        for s, risk in after.items()
        if risk in (0, 1) and odds.risk.get(s) == 0.5
    }
    # The total of mines, and each square that shows a number or ever may, must see both alike.
    near, status = odds.board.neighbours, odds.board.status
    observers = {s for own in side for s in near[own] if s in odds.risk or status[s] >= 0}
    views = [side, *(near[observer] for observer in observers.difference(side))]
    return () if any(sum(side.get(s, 0) for s in view) for view in views) else tuple(sorted(side))


def fifty_fifties(odds: SquareOdds) -> list[tuple[int, ...]]:
    """Return the sets of squares that are a 50/50 in every layout, as far as the budget goes."""
    odds.layouts.budget = Budget(EXTRA_STEPS)
    found: dict[int, tuple[int, ...]] = {}
    with suppress(OverBudget):
        for square in odds.distinct:
            if square not in found:
                among = fifty_fifty(odds, square)
                found.update(dict.fromkeys(among, among))
    return sorted(set(found.values()))
