"""A position: all that a player sees of a game."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from agent.errors import BadInput, Remedy
from rules.kit.facts import BLANK, FLAGGED_MINE, UNKNOWN
from rules.kit.geometry import Grid
from rules.kit.geometry import Square as Square
from rules.kit.words import count

MAX_SQUARES = 250_000
EDGES = ("top", "right", "bottom", "left")
SYMBOL = {UNKNOWN: "H", FLAGGED_MINE: "F", BLANK: "~", **{n: str(n) for n in range(9)}}
_STATUS = {"?": UNKNOWN, **{symbol: status for status, symbol in SYMBOL.items()}}


def check_size(rows: int, cols: int, mines: int) -> None:
    """Raise BadInput if a board cannot have this size and this many mines."""
    if rows < 1 or cols < 1:
        raise BadInput(f"a board needs at least 1 row and 1 column, not {rows} and {cols}")
    if rows * cols > MAX_SQUARES:
        raise BadInput(f"a {rows:,} x {cols:,} board is over the limit of {MAX_SQUARES:,} squares")
    if mines < 0:
        raise BadInput(f"the number of mines cannot be negative, but it is {mines:,}")
    if mines >= rows * cols:
        squares = count(rows * cols, "square")
        raise BadInput(
            f"a board of {squares} cannot hold {count(mines, 'mine')}: one square must be safe"
        )


def square_id(square: Square, grid: Grid) -> int:
    """Return the id of a square that a user named, or raise BadInput if it is off the board."""
    row, col = square
    if not grid.holds(row, col):
        spans = f"rows are 0 to {grid.rows - 1}, columns 0 to {grid.cols - 1}"
        raise BadInput(f"({row}, {col}) is off the board: {spans}")
    return grid.id(row, col)


def edges(names: str | Iterable[str]) -> frozenset[str]:
    """Return a set of edges, given "left,right", "all", "none" or a collection of names."""
    words = names.replace(",", " ").split() if isinstance(names, str) else names
    found = {str(word).lower() for word in words} - {"none"}
    if strange := found - {*EDGES, "all"}:
        raise BadInput(f"an edge must be top, right, bottom or left, not {min(strange)[:30]!r}")
    return frozenset(EDGES if "all" in found else found)


@dataclass(frozen=True)
class Backdrop:
    """The picture that a position was read from. `xs` and `ys` are its grid lines, in pixels."""

    data: bytes = field(repr=False)
    media_type: str
    width: int
    height: int
    xs: tuple[float, ...]
    ys: tuple[float, ...]

    def to_json(self) -> dict[str, object]:
        """Leave out the file itself, which the page already has."""
        return {"width": self.width, "height": self.height, "xs": self.xs, "ys": self.ys}


@dataclass(frozen=True, repr=False)
class Position:
    """Numbers, flags, hidden squares and the total of mines. `status` is by square id.

    `mines` is None if the total is not known; code that must have it asks for `total`.
    The board goes on, unseen, beyond its `cut` edges, and `mines` counts the mines there too.
    The squares in `doubt` could not be read. They are stored as hidden, but may be anything.
    `backdrop` is the picture that it was read from.
    """

    rows: int
    cols: int
    mines: int | None
    status: tuple[int, ...]
    comments: tuple[str, ...] = field(default=(), compare=False)
    cut: frozenset[str] = frozenset()
    doubt: frozenset[int] = frozenset()
    backdrop: Backdrop | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        mines = self.mines or 0
        check_size(self.rows, self.cols, min(mines, 0) if self.cut else mines)
        if len(self.status) != self.rows * self.cols or not SYMBOL.keys() >= set(self.status):
            raise BadInput(f"a position of this size needs {self.rows * self.cols} statuses")
        if self.cut:
            object.__setattr__(self, "cut", edges(self.cut))
        for square in self.doubt:
            if not 0 <= square < len(self.status) or self.status[square] != UNKNOWN:
                raise BadInput(
                    f"{self.grid.pair(square)} is in doubt, so it must be given as hidden"
                )

    @classmethod
    def from_rows(
        cls,
        rows: Sequence[str],
        mines: int | None = None,
        *,
        cut: str | Iterable[str] = (),
        doubt: Iterable[Square] = (),
    ) -> "Position":
        """Read rows of digits, with `F` for a flag, `H` or `?` for hidden, and `~` for safe."""
        if isinstance(rows, str):
            rows = rows.split()
        for index, row in enumerate(rows):
            if len(row) != len(rows[0]):
                raise BadInput(f"row {index} has {len(row)} squares, and row 0 has {len(rows[0])}")
            if strange := set(row) - _STATUS.keys():
                raise BadInput(f"row {index} has {min(strange)!r}, which is not 0 to 8, F, H or ?")
        status = tuple(_STATUS[symbol] for row in rows for symbol in row)
        grid = Grid(len(rows), len(rows[0]) if rows else 0)
        unread = frozenset(square_id(square, grid) for square in doubt)
        return cls(grid.rows, grid.cols, mines, status, (), edges(cut), unread)

    @property
    def partial(self) -> bool:
        """True if it lacks something that a game in play would show."""
        return self.mines is None or bool(self.cut or self.doubt) or BLANK in self.status

    @property
    def total(self) -> int:
        """The number of mines on these squares. It raises BadInput if that is not known."""
        if self.cut:
            raise BadInput(
                "this is only a part of a board, but the whole board is needed here",
                Remedy("cut", "none", "If it is the whole board"),
            )
        if self.mines is None:
            raise BadInput(
                "this position does not give the total number of mines, which is needed here",
                Remedy("mines", "N", "To give it"),
            )
        return self.mines

    @property
    def grid(self) -> Grid:
        return Grid(self.rows, self.cols)

    def to_rows(self) -> list[str]:
        """Return the rows in the form that `from_rows` reads."""
        text = "".join([SYMBOL[shown] for shown in self.status])
        return [text[start : start + self.cols] for start in range(0, len(text), self.cols)]

    def without_flags(self, squares: Iterable[int] | None = None) -> "Position":
        """Return the position with all its flags lifted, or only those on these square ids."""
        status = list(self.status)
        for square in range(len(status)) if squares is None else squares:
            if status[square] == FLAGGED_MINE:
                status[square] = UNKNOWN
        return replace(self, status=tuple(status))

    def __repr__(self) -> str:
        cut = f", cut={[edge for edge in EDGES if edge in self.cut]}" * bool(self.cut)
        doubt = f", doubt={sorted(map(self.grid.pair, self.doubt))}" * bool(self.doubt)
        return f"Position.from_rows({self.to_rows()!r}, mines={self.mines}{cut}{doubt})"

    def __str__(self) -> str:
        return "\n".join(self.to_rows())
