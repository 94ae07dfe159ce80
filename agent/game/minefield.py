"""A minefield is a position together with its mines. This module also deals random ones."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import PurePath
from random import Random
from typing import NamedTuple

from agent.errors import BadInput
from agent.game.position import Position, Square, check_size, square_id
from rules.kit.facts import FLAGGED_MINE, UNKNOWN
from rules.kit.geometry import Grid
from rules.kit.words import count


class WrongNumber(BadInput):
    """A revealed square that disagrees with the mines. A reader turns `row` into a line."""

    row = 0


def mine_counts(rows: int, cols: int, mines: Iterable[int]) -> list[int]:
    """Return how many mines each square touches, by square id."""
    # The board is one large integer with a byte for each square, and a spare column at the right.
    # So each shift adds up a neighbour for all the squares at once.
    width, size = cols + 1, (rows + 2) * (cols + 1)
    squares = bytearray(size)
    for mine in mines:
        squares[mine + mine // cols] = 1
    own = int.from_bytes(squares, "little")
    in_row = own + (own << 8) + (own >> 8)
    around = in_row + (in_row << 8 * width) + (in_row >> 8 * width) - own
    counts = list(around.to_bytes(size, "little")[: rows * width])
    del counts[cols::width]
    return counts


@dataclass(frozen=True, repr=False)
class Minefield:
    """`start` is the square to open if nothing is revealed, where the file gave one.

    `lost_at` is the square whose move lost the game: a mine revealed, or a safe square flagged.
    """

    position: Position
    mine_ids: frozenset[int]
    start: Square | None = None
    lost_at: Square | None = None

    def __post_init__(self) -> None:
        position = self.position
        if position.partial:
            raise BadInput("a minefield needs the whole board and its total number of mines")
        if self.lost_at:
            square_id(self.lost_at, position.grid)
        if len(self.mine_ids) != position.mines:
            placed = count(len(self.mine_ids), "mine")
            raise BadInput(f"the minefield places {placed}, but its total is {position.mines}")
        counts = mine_counts(position.rows, position.cols, self.mine_ids)
        for square, shown in enumerate(position.status):
            if shown >= 0 and (shown != counts[square] or square in self.mine_ids):
                place = position.grid.pair(square)
                truth = f"touches {count(counts[square], 'mine')}"
                error = WrongNumber(
                    f"the {shown} at {place} {'is a mine' if square in self.mine_ids else truth}"
                )
                error.row = place[0]
                raise error

    @classmethod
    def from_mines(
        cls, rows: int, cols: int, mines: Iterable[Square], start: Square | None = None
    ) -> "Minefield":
        """Return a minefield with nothing revealed."""
        ids = frozenset(square_id(square, Grid(rows, cols)) for square in mines)
        check_size(rows, cols, len(ids))
        return cls(Position(rows, cols, len(ids), (UNKNOWN,) * (rows * cols)), ids, start)

    @property
    def mines(self) -> int:
        return len(self.mine_ids)

    @property
    def mine_squares(self) -> list[Square]:
        return [self.position.grid.pair(square) for square in sorted(self.mine_ids)]

    def wrong_flags(self) -> list[int]:
        status = self.position.status
        if FLAGGED_MINE not in status:
            return []
        return [
            s for s, shown in enumerate(status) if shown == FLAGGED_MINE and s not in self.mine_ids
        ]

    def without_flags(self) -> "Minefield":
        return replace(self, position=self.position.without_flags())

    def with_comments(self, *comments: str) -> "Minefield":
        return replace(self, position=replace(self.position, comments=comments))

    def __repr__(self) -> str:
        size = self.position
        return f"<Minefield of {size.rows} x {size.cols} with {count(self.mines, 'mine')}>"


Puzzle = Minefield | Position  # what a board file holds


def playable(board: Puzzle) -> Minefield:
    if not isinstance(board, Minefield):
        total = position_of(board).mines or 0
        mines = f"all {total:,} mines" if total > 1 else "the mines"
        raise BadInput(
            f"this is a position, so it cannot be played: it does not say where {mines} are "
            "(m or M in a .mine file). To find its safe squares, use `analyse`"
        )
    return board


def position_of(board: Puzzle) -> Position:
    if isinstance(board, (str, PurePath)):
        raise BadInput(f"this needs a board, not its path. Use agent.load({str(board)!r})")
    return board.position if isinstance(board, Minefield) else board


class Size(NamedTuple):
    rows: int
    cols: int
    mines: int

    @property
    def grid(self) -> Grid:
        return Grid(self.rows, self.cols)


PRESETS = {
    "beginner": Size(9, 9, 10),
    "intermediate": Size(16, 16, 40),
    "expert": Size(16, 30, 99),
}


def free_squares(size: Size, start: Square, opening: bool) -> list[int]:
    """List the squares that may hold a mine: all but the start and, for an `opening`, its ring."""
    check_size(*size)
    first = square_id(start, size.grid)
    spared = {first, *(size.grid.neighbours[first] if opening else ())}
    return [square for square in range(size.rows * size.cols) if square not in spared]


def deal(size: Size, random: Random, start: Square, opening: bool) -> Minefield:
    """Deal a minefield whose start is safe. With `opening`, the start is also a 0."""
    free = free_squares(size, start, opening)
    if size.mines > len(free):
        raise BadInput(
            f"an opening at {start} leaves room for only {len(free)} mines, not {size.mines}"
        )
    mines = map(size.grid.pair, random.sample(free, size.mines))
    return Minefield.from_mines(size.rows, size.cols, mines, start)
