"""What the rules of Minesweeper say about a reading, which has a symbol for each square.

A flag counts as a hidden square, because the flag may be wrong.
"""

from collections.abc import Collection, Sequence

from rules.kit.geometry import Grid
from rules.odds.counting import Constraint, LayoutCounter, smallest_conflict

HIDDEN, UNREAD = "H", "?"
_STEPS = 300_000


class BoardLogic:
    """Checks readings of a board that has this grid, and is cut off at these edges."""

    def __init__(self, grid: Grid, cut: Collection[str]) -> None:
        self.grid = grid
        self.cut = frozenset(cut)
        self._counter = LayoutCounter(_STEPS)
        wide = grid.with_margin(cut)
        # For each square, its neighbours beyond a cut edge. They get ids below 0.
        self.unseen = [
            tuple(
                -1 - other
                for other in wide.neighbours[wide.id(*grid.pair(square))]
                if not grid.holds(*wide.pair(other))
            )
            if cut and len(around) < 8
            else ()
            for square, around in enumerate(grid.neighbours)
        ]

    def spare(self, symbols: Sequence[str]) -> dict[int, int]:
        """Return, for each number, how many more closed squares it touches than it has mines."""
        closed = {square for square, symbol in enumerate(symbols) if not symbol.isdigit()}
        return {
            square: len(closed.intersection(around)) + len(self.unseen[square]) - int(symbol)
            for square, (symbol, around) in enumerate(zip(symbols, self.grid.neighbours))
            if square not in closed
        }

    def conflict(self, symbols: Sequence[str], mines: Collection[int] = ()) -> list[int]:
        """Return some numbers that cannot all be right, or an empty list.

        The squares in `mines` are taken to hold mines, and may be a part of the conflict.
        """
        numbers = self._constraints(symbols) | {((square,), 1): square for square in mines}
        for (squares, needed), number in numbers.items():
            if needed > len(squares):
                return [number]
        for part in self._counter.count(numbers, 9 * len(symbols), 0).parts:
            if not part.counts:
                return sorted(numbers[each] for each in smallest_conflict(part.constraints, _STEPS))
        return []

    def allows(self, symbols: Sequence[str], mines: int) -> bool:
        """Return whether a reading that has no conflict can have this total of mines."""
        closed = sum(not symbol.isdigit() for symbol in symbols)
        layouts = self._counter.count(self._constraints(symbols), closed, mines)
        return mines <= closed and (bool(layouts.uncounted) or layouts.possible())

    def is_won(self, symbols: Sequence[str], mines: int | None) -> bool:
        """Return whether every closed square of a whole board must be a mine."""
        closed = [square for square, symbol in enumerate(symbols) if not symbol.isdigit()]
        spare = self.spare(symbols)
        if self.cut or any(spare.values()):
            return False
        counted = all(spare.keys() & self.grid.neighbours[square] for square in closed)
        return counted if mines is None else mines == len(closed)

    def unopened(self, symbols: Sequence[str]) -> dict[int, list[int]]:
        """Return the hidden squares next to each 0. A real game would have opened them."""
        found = {
            square: [other for other in around if symbols[other] == HIDDEN]
            for square, around in enumerate(self.grid.neighbours)
            if symbols[square] == "0"
        }
        return {square: hidden for square, hidden in found.items() if hidden}

    def _constraints(self, symbols: Sequence[str]) -> dict[Constraint, int]:
        numbers = {}
        for square, symbol in enumerate(symbols):
            if symbol.isdigit():
                around = [n for n in self.grid.neighbours[square] if not symbols[n].isdigit()]
                closed = tuple(sorted([*self.unseen[square], *around]))
                if closed or symbol != "0":
                    numbers[closed, int(symbol)] = square
        return numbers
