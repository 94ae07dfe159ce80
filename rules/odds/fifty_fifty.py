"""50/50s: mines that can swap places without any safe square showing it.

Two neighbours with one mine between them can swap unseen if every square that touches
just one of them, an *observer*, is a mine. So can the two diagonals of a 2 x 2 box, whose
observers are its four outer corners. Such a guess must be made sooner or later, so the
layouts that it loses are no reason to avoid its squares.
"""

from collections.abc import Iterator
from typing import NamedTuple

from rules.odds.counting import Budget, OverBudget
from rules.odds.view import Outlook

_STEPS = 2_000_000
_MOST_OBSERVERS = 2  # with more, all being mines is too rare to matter


class Trap(NamedTuple):
    """`mines` and `safe` may swap unseen. `chance` is that of either way round."""

    mines: tuple[int, ...]
    safe: tuple[int, ...]
    observers: tuple[int, ...]
    chance: float


def traps(outlook: Outlook) -> list[Trap]:
    found = []
    inside: dict[tuple[int, int], int] = {}  # within the interior, only the counts matter
    for mines, safe, observers in _shapes(outlook):
        hidden = tuple([square for square in observers if square in outlook.risk])
        if len(hidden) <= _MOST_OBSERVERS:
            full = (*mines, *hidden)
            known = inside if outlook.interior.issuperset(full + safe) else {}
            if (shape := (len(full), len(safe))) not in known:
                known[shape] = outlook.layouts.given([(full, len(full)), (safe, 0)]).total()
            if known[shape]:
                found.append(Trap(mines, safe, hidden, known[shape] / outlook.total))
    return found


def _shapes(outlook: Outlook) -> Iterator[tuple[tuple[int, ...], tuple[int, ...], list[int]]]:
    """Pairs and boxes that no revealed square observes.

    Amid plain interior there are too many observers, except in a corner of the board.
    """
    board, risk, interior = outlook.board, outlook.risk, outlook.interior
    rows, cols, status = board.rows, board.cols, board.status
    anchors = {s for s in outlook.distinct if s not in interior or len(outlook.around(s)) <= 5}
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


def unavoidable(outlook: Outlook, found: list[Trap]) -> Iterator[tuple[int, tuple[int, ...]]]:
    """Squares that are a mine only as half of a 50/50, each with the squares of that 50/50."""
    for trap in found:
        squares = tuple(sorted(trap.mines + trap.safe))
        for square in squares:
            if outlook.risk[square] <= trap.chance * (1 + 1e-12):
                yield square, squares
    # Longer chains: a part with two layouts that no square outside it can tell apart.
    for part in outlook.layouts.parts:
        if part.counts == [2]:
            squares = tuple(sorted(s for s in part.squares if s in outlook.risk))
            near = {other for square in squares for other in outlook.around(square)}
            if all(part.shows_one_sum(outlook.around(s), s) for s in near.difference(squares)):
                for square in squares:
                    yield square, squares


def sunk_risk(found: list[Trap]) -> dict[int, float]:
    """For each square, the chance of losing to a 50/50 that revealing it would settle."""
    inside: dict[int, float] = {}
    beside: dict[int, float] = {}
    for trap in found:
        for square in trap.mines + trap.safe:
            inside[square] = inside.get(square, 0) + trap.chance
        for square in trap.observers:
            beside[square] = max(beside.get(square, 0), trap.chance)
    return {s: max(inside.get(s, 0), beside.get(s, 0)) for s in inside.keys() | beside.keys()}


def fifty_fifties(outlook: Outlook) -> list[tuple[int, ...]]:
    """The sets of squares whose mines can lie two ways, which no number can ever tell apart."""
    outlook.layouts.budget = Budget(_STEPS)
    try:
        found = {among for _, among in unavoidable(outlook, traps(outlook))}
    except OverBudget:
        return []
    return sorted(among for among in found if all(outlook.risk[s] == 0.5 for s in among))
