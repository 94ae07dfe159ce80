"""50/50s: mines that can swap places without any safe square showing it.

Two neighbours with one mine between them can swap unseen if every square that touches
just one of them, an *observer*, is a mine. So can the two diagonals of a 2 x 2 box, whose
observers are its four outer corners. Such a guess must be made sooner or later, so the
layouts that it loses are no reason to avoid its squares.
"""

from collections.abc import Iterator
from typing import NamedTuple

from rules.odds.counting import Budget, OverBudget
from rules.odds.view import SquareOdds

_STEPS = 2_000_000
_MOST_OBSERVERS = 2  # with more, all being mines is too rare to matter


class Swap(NamedTuple):
    """`mines` and `safe` may swap unseen. `chance` is that of either way round."""

    mines: tuple[int, ...]
    safe: tuple[int, ...]
    observers: tuple[int, ...]
    chance: float


def unseen_swaps(square_odds: SquareOdds) -> list[Swap]:
    found = []
    inside: dict[tuple[int, int], int] = {}  # within the interior, only the counts matter
    for mines, safe, observers in _shapes(square_odds):
        hidden = tuple([square for square in observers if square in square_odds.risk])
        if len(hidden) <= _MOST_OBSERVERS:
            full = (*mines, *hidden)
            known = inside if square_odds.interior.issuperset(full + safe) else {}
            if (shape := (len(full), len(safe))) not in known:
                known[shape] = square_odds.layouts.given([(full, len(full)), (safe, 0)]).total()
            if known[shape]:
                found.append(Swap(mines, safe, hidden, known[shape] / square_odds.total))
    return found


def _shapes(
    square_odds: SquareOdds,
) -> Iterator[tuple[tuple[int, ...], tuple[int, ...], list[int]]]:
    """Pairs and boxes that no revealed square observes.

    Amid plain interior there are too many observers, except in a corner of the board.
    """
    board, risk, interior = square_odds.board, square_odds.risk, square_odds.interior
    rows, cols, status = board.rows, board.cols, board.status
    anchors = {
        s for s in square_odds.distinct if s not in interior or len(square_odds.around(s)) <= 5
    }
    anchors.update(r * cols + c for r in (0, rows - 2, rows - 1) for c in (0, cols - 2, cols - 1))
    for square in sorted(anchors & risk.keys()):
        row, col = divmod(square, cols)
        right, below = square + 1, square + cols
        across, down = col + 1 < cols and right in risk, below in risk
        shapes: list[tuple[tuple[int, ...], tuple[int, ...], tuple[int, ...], tuple[int, ...]]] = []
        if across:
            shapes.append(((square,), (right,), (row - 1, row, row + 1), (col - 1, col + 2)))
        if down:
            shapes.append(((square,), (below,), (row - 1, row + 2), (col - 1, col, col + 1)))
        if across and down and below + 1 in risk:
            box = (square, below + 1), (right, below)
            shapes.append((*box, (row - 1, row + 2), (col - 1, col + 2)))
        for mines, safe, rs, cs in shapes:
            observers = [r * cols + c for r in rs if 0 <= r < rows for c in cs if 0 <= c < cols]
            if max([status[observer] for observer in observers], default=-1) < 0:
                yield mines, safe, observers


def unavoidable(
    square_odds: SquareOdds, found: list[Swap]
) -> Iterator[tuple[int, tuple[int, ...]]]:
    """Squares that are a mine only as half of a 50/50, each with the squares of that 50/50."""
    for swap in found:
        squares = tuple(sorted(swap.mines + swap.safe))
        for square in squares:
            if square_odds.risk[square] <= swap.chance * (1 + 1e-12):
                yield square, squares
    # Longer chains: a part with two layouts that no square outside it can tell apart.
    for part in square_odds.layouts.parts:
        if part.counts == [2]:
            squares = tuple(sorted(s for s in part.squares if s in square_odds.risk))
            near = {other for square in squares for other in square_odds.around(square)}
            if all(part.shows_one_sum(square_odds.around(s), s) for s in near.difference(squares)):
                for square in squares:
                    yield square, squares


def sunk_risk(found: list[Swap]) -> dict[int, float]:
    """For each square, the chance of losing to a 50/50 that revealing it would settle."""
    inside: dict[int, float] = {}
    beside: dict[int, float] = {}
    for swap in found:
        for square in swap.mines + swap.safe:
            inside[square] = inside.get(square, 0) + swap.chance
        for square in swap.observers:
            beside[square] = max(beside.get(square, 0), swap.chance)
    return {s: max(inside.get(s, 0), beside.get(s, 0)) for s in inside.keys() | beside.keys()}


def fifty_fifties(square_odds: SquareOdds) -> list[tuple[int, ...]]:
    """The sets of squares whose mines can lie two ways, which no number can ever tell apart."""
    square_odds.layouts.budget = Budget(_STEPS)
    try:
        found = {among for _, among in unavoidable(square_odds, unseen_swaps(square_odds))}
    except OverBudget:
        return []
    return sorted(among for among in found if all(square_odds.risk[s] == 0.5 for s in among))
