"""The geometry of a board: which squares touch, and how an id converts to a (row, col)."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import lru_cache
from operator import itemgetter

Square = tuple[int, int]  # People and the public API name a square by its (row, col).
Neighbours = tuple[tuple[int, ...], ...]

OFF_BOARD = -1


@dataclass(frozen=True)
class Grid:
    """The shape of a board. Inside the program a square is its id, `row * cols + col`.

    `corner` is the (row, col) of id 0. It is negative where a board has been given a margin.
    """

    rows: int
    cols: int
    corner: Square = (0, 0)

    @property
    def neighbours(self) -> Neighbours:
        """For each id, the ids around it in reading order."""
        return _neighbours(self.rows, self.cols)

    @property
    def rings(self) -> Neighbours:
        """For each id, its eight neighbours. OFF_BOARD takes the place of one past the edge."""
        return _rings(self.rows, self.cols)[0]

    @property
    def ring_bits(self) -> tuple[int, ...]:
        """For each id, a bitmask of the places in its ring that are on the board."""
        return _rings(self.rows, self.cols)[1]

    def with_margin(self, edges: Collection[str]) -> "Grid":
        """Return this grid with one more line of squares beyond each of these edges.

        A number on a cut edge touches squares that are not seen, and the margin stands for them.
        """
        top, right, bottom, left = (edge in edges for edge in ("top", "right", "bottom", "left"))
        return Grid(self.rows + top + bottom, self.cols + left + right, (-top, -left))

    def pair(self, square: int) -> Square:
        row, col = divmod(square, self.cols)
        return row + self.corner[0], col + self.corner[1]

    def id(self, row: int, col: int) -> int:
        return (row - self.corner[0]) * self.cols + col - self.corner[1]

    def holds(self, row: int, col: int) -> bool:
        return 0 <= row - self.corner[0] < self.rows and 0 <= col - self.corner[1] < self.cols


@lru_cache(maxsize=16)
def _neighbours(rows: int, cols: int) -> Neighbours:
    ids = list(range(rows * cols))  # Sharing these keeps one copy of each integer in memory.
    table = []
    for row in range(rows):
        starts = [r * cols for r in (row - 1, row, row + 1) if 0 <= r < rows]
        for col in range(cols):
            left, right = max(col - 1, 0), min(col + 2, cols)
            around = [square for start in starts for square in ids[start + left : start + right]]
            around.remove(row * cols + col)
            table.append(tuple(around))
    return tuple(table)


@lru_cache(maxsize=16)
def _rings(rows: int, cols: int) -> tuple[Neighbours, tuple[int, ...]]:
    rings, bits = list(_neighbours(rows, cols)), [255] * (rows * cols)
    steps = [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1) if down or right]
    for square, around in enumerate(rings):
        if len(around) < len(steps):
            (row, col), rest = divmod(square, cols), iter(around)
            there = [0 <= row + down < rows and 0 <= col + right < cols for down, right in steps]
            rings[square] = tuple([next(rest) if each else OFF_BOARD for each in there])
            bits[square] = sum([each << place for place, each in enumerate(there)])
    return tuple(rings), tuple(bits)


def _picker(bits: int) -> Callable[[tuple[int, ...]], tuple[int, ...]]:
    places = [place for place in range(8) if bits >> place & 1]
    if len(places) > 1:
        return itemgetter(*places)
    return itemgetter(slice(places[0], places[0] + 1) if places else slice(0))


# `PICK[bits](ring)` gives the members of the ring whose bits are set. Bit 0 is the first member.
PICK = tuple(map(_picker, range(256)))
