"""The board as a player sees it. The facts are made from it, and whole-board rules read it."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import compress, count
from typing import NamedTuple, Protocol

from rules.kit import words
from rules.kit.facts import FLAGGED_MINE, UNKNOWN
from rules.kit.geometry import OFF_BOARD, PICK, Grid, Square
from rules.odds.counting import DEFAULT_BUDGET, Constraint, LayoutCounter

TOTAL = -1  # In place of a square id, this is the total of mines, which touches every unknown.

# A square's id, its status, its surrounding unknowns, and its number of surrounding flags.
Slots = tuple[int, int, tuple[int, ...], int]

_new = tuple.__new__  # This is twice as quick as calling a named tuple's class.


class Clue(NamedTuple):
    """What a number, or the total, said at one moment: `missing` of these `unknowns` are mines."""

    square: int
    shown: int
    unknowns: tuple[int, ...]
    missing: int


class Visible(Protocol):
    """What a player sees: the agent's `Position`, which the rules may not import."""

    @property
    def grid(self) -> Grid: ...
    @property
    def mines(self) -> int | None: ...
    @property
    def status(self) -> Sequence[int]: ...
    @property
    def cut(self) -> frozenset[str]: ...


class Board:
    """The status of each square, with indexes. All are unknown until `update` says otherwise.

    With `course`, hidden and flagged squares also have their unknowns and flags in their slots.
    """

    def __init__(
        self,
        rows: int,
        cols: int,
        mines: int | None,
        counter: LayoutCounter | None = None,
        corner: Square = (0, 0),
        course: bool = False,
    ) -> None:
        self.course = course
        self.rows = rows
        self.cols = cols
        self.has_total = mines is not None  # Without it, `mines` and `mines_left` mean nothing.
        self.mines = mines or 0
        self.counter = counter or LayoutCounter()
        self.grid = Grid(rows, cols, corner)
        self.neighbours = self.grid.neighbours
        self.status = [UNKNOWN] * (rows * cols)
        self.mines_left = self.mines
        self.unknowns_left = rows * cols
        self.rings = self.grid.rings
        # For each square, a bitmask of the unknowns in its ring. The extra entry at the end takes
        # the updates for OFF_BOARD (-1), so that edges need no special case.
        self.unknown_bits = [*self.grid.ring_bits, 0]
        self.flags_around = [0] * (rows * cols)
        self._is_unknown = [True] * (rows * cols)
        self._revealed: set[int] = set()
        self._constraints: dict[int, Constraint] = {}
        self._stale: list[int] = []  # The squares whose constraints are out of date.
        self._total: Clue | None = None

    @classmethod
    def of(cls, position: Visible, budget: int = DEFAULT_BUDGET, course: bool = False) -> "Board":
        """Return the board of a position. Each cut edge gets a margin of unknowns."""
        own, grid = position.grid, position.grid.with_margin(position.cut)
        mines = None if position.cut else position.mines
        board = cls(grid.rows, grid.cols, mines, LayoutCounter(budget), grid.corner, course)
        shown = {square: seen for square, seen in enumerate(position.status) if seen != UNKNOWN}
        if position.cut:
            shown = {grid.id(*own.pair(square)): seen for square, seen in shown.items()}
        board.update(shown)
        return board

    def update(self, changes: Mapping[int, int]) -> list[int]:
        """Set new statuses, and return the squares whose facts are now out of date, in order."""
        status, rings, bits = self.status, self.rings, self.unknown_bits
        revealed, is_unknown, self._total = self._revealed, self._is_unknown, None
        near: list[int] = []
        revised = False
        for square, new in changes.items():
            near += (ring := rings[square])
            if status[square] != UNKNOWN:
                revised = True
                self._hide(square)
            if new >= 0:
                revealed.add(square)
            elif new == FLAGGED_MINE:
                self._count_flag(square, 1)
            elif new == UNKNOWN:
                continue
            status[square] = new
            is_unknown[square] = False
            self.unknowns_left -= 1
            nw, n, ne, w, e, sw, s, se = ring  # Written out, this is twice as quick as a loop.
            bits[se] -= 1
            bits[s] -= 2
            bits[sw] -= 4
            bits[e] -= 8
            bits[w] -= 16
            bits[ne] -= 32
            bits[n] -= 64
            bits[nw] -= 128
        touched = set(near) - {OFF_BOARD} if self.course else revealed.intersection(near)
        touched.update(changes)
        outdated = [*touched]
        outdated.sort()
        self._stale += outdated
        if revised:  # Do it now, so that the order of constraints does not depend on later reads.
            self._refresh()
        return outdated

    def _hide(self, square: int) -> None:
        if self.status[square] == FLAGGED_MINE:
            self._count_flag(square, -1)
        self.status[square], self._is_unknown[square] = UNKNOWN, True
        self._revealed.discard(square)
        self.unknowns_left += 1
        for place, other in enumerate(reversed(self.rings[square])):
            self.unknown_bits[other] += 1 << place

    def _count_flag(self, square: int, more: int) -> None:
        self.mines_left -= more
        flags = self.flags_around
        for other in self.neighbours[square]:
            flags[other] += more

    @property
    def constraints(self) -> dict[int, Constraint]:
        """The unknowns and missing mines of each number on the frontier, by id, oldest first.

        A number that its flags contradict is included, even if it has no unknown.
        """
        if self._stale:
            self._refresh()
        return self._constraints

    def _refresh(self) -> None:
        constraints, status = self._constraints, self.status
        bits, flags = self.unknown_bits, self.flags_around
        for square in dict.fromkeys(self._stale):
            shown = status[square]
            if shown >= 0 and (bits[square] or shown != flags[square]):
                constraints[square] = self.unknowns_around(square), shown - flags[square]
            elif square in constraints:
                del constraints[square]
        self._stale.clear()

    def slots(self, square: int) -> Slots:
        """Return the values for a square's `MineSquare` fact."""
        shown = self.status[square]
        if shown < 0 and not self.course:
            return square, shown, (), 0
        unknowns = PICK[self.unknown_bits[square]](self.rings[square])
        return square, shown, unknowns, self.flags_around[square]

    def unknowns(self) -> list[int]:
        """Return every unknown, in reading order."""
        return list(compress(count(), self._is_unknown))

    def unknowns_around(self, square: int) -> tuple[int, ...]:
        return PICK[self.unknown_bits[square]](self.rings[square])

    def clues(self, squares: Iterable[int]) -> tuple[Clue, ...]:
        """Return what these revealed squares say now. TOTAL stands for the total of mines."""
        clues = []
        for square in squares:
            if square == TOTAL:
                clues.append(self._total_clue())
            elif (shown := self.status[square]) >= 0:
                unknowns = PICK[self.unknown_bits[square]](self.rings[square])
                missing = shown - self.flags_around[square]
                clues.append(_new(Clue, (square, shown, unknowns, missing)))
        return tuple(clues)

    def _total_clue(self) -> Clue:
        if self._total is None:
            self._total = Clue(TOTAL, self.mines, tuple(self.unknowns()), self.mines_left)
        return self._total

    def numbers(self, squares: Sequence[int]) -> str:
        """Return revealed squares in the form "the 1 at (0, 2) and the 3 at (1, 2)"."""
        first = squares[: words.MOST_LISTED]
        named = [f"the {self.status[square]} at {self.grid.pair(square)}" for square in first]
        return words.listing(named, len(squares))
