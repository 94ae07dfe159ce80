"""Makes a board of cells, and asks the game whether it can be."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from agent.formats.lines import DIGITS
from agent.formats.text.symbols import Key
from agent.game.minefield import Minefield
from agent.game.position import Position
from rules.kit.facts import BLANK, FLAGGED_MINE, UNKNOWN
from rules.odds.counting import Constraint, LayoutCounter

FITS, NUMBERS_FIT, MISFIT = range(3)  # the second: but for the flags or the total

_STATUS = {"hidden": UNKNOWN, "flag": FLAGGED_MINE, "mine": FLAGGED_MINE, "safe": BLANK}
_STATUS |= {digit: int(digit) for digit in DIGITS}
_BUDGET = 100_000
_MOST_COUNTED = 2000  # numbers; past that, each is only checked by itself


def position(cells: Sequence[str], cols: int, key: Key) -> Position:
    """A mine that is shown becomes a flag."""
    status = {symbol: _STATUS[meaning] for symbol, meaning in key.meanings.items()}
    return Position(len(cells) // cols, cols, None, tuple(map(status.__getitem__, cells)))


def minefield(cells: Sequence[str], cols: int, key: Key) -> Minefield:
    """Raises WrongNumber. Numbers are revealed only beside safe squares that are not."""
    meant = [key.meanings[cell] for cell in cells]
    mines = frozenset(s for s, meaning in enumerate(meant) if meaning in ("mine", "flag"))
    covered = [FLAGGED_MINE if meaning == "flag" else UNKNOWN for meaning in meant]
    start = Position(len(cells) // cols, cols, len(mines), tuple(covered))
    kinds = set(key.meanings.values())
    in_play = "safe" in kinds and any(key.meanings[s] in DIGITS for s in key.meanings if s != "0")
    if in_play or kinds & (DIGITS - {"0"}):
        shown = [int(m) if m in DIGITS else status for m, status in zip(meant, covered)]
        checked = Minefield(replace(start, status=tuple(shown)), mines)
        if in_play:
            return checked
    return Minefield(start, mines)


def level(board: Position, mines: int | None, cut: frozenset[str]) -> int:
    """How well some layout fits. What takes long to refute is taken to fit."""
    if _possible(board, mines, cut):
        return FITS
    doubtful = mines is not None or FLAGGED_MINE in board.status
    return NUMBERS_FIT if doubtful and _possible(board.without_flags(), None, cut) else MISFIT


def _possible(board: Position, mines: int | None, cut: frozenset[str]) -> bool:
    status = board.status
    constraints: list[Constraint] = []
    for square, shown in enumerate(status):
        if shown < 0:
            continue
        around = list(_around(board, square))
        unknowns = tuple([other for other in around if status[other] == UNKNOWN])
        missing = shown - sum([status[other] == FLAGGED_MINE for other in around])
        unseen = _unseen(board, square, cut) - len(around) if cut else 0
        if not 0 <= missing <= len(unknowns) + unseen:
            return False
        if unknowns and not unseen:
            constraints.append((unknowns, missing))
    hidden = status.count(UNKNOWN)
    left = 0 if mines is None else mines - status.count(FLAGGED_MINE)
    if left < 0 or (left > hidden and not cut):
        return False
    if len(constraints) > _MOST_COUNTED:
        return True
    layouts = LayoutCounter(_BUDGET).count(constraints, hidden, left)
    if not all(part.counts for part in layouts.parts):
        return False
    return mines is None or bool(cut or layouts.uncounted) or layouts.possible()


def _around(board: Position, square: int) -> Iterator[int]:
    """Worked out one at a time, since most wrong readings fail at their first numbers."""
    row, col = divmod(square, board.cols)
    for r in range(max(row - 1, 0), min(row + 2, board.rows)):
        for c in range(max(col - 1, 0), min(col + 2, board.cols)):
            if (r, c) != (row, col):
                yield r * board.cols + c


def _unseen(board: Position, square: int, cut: frozenset[str]) -> int:
    """How many neighbours a square has, with those beyond the cut edges."""
    row, col = divmod(square, board.cols)
    tall = 1 + (row > 0 or "top" in cut) + (row < board.rows - 1 or "bottom" in cut)
    wide = 1 + (col > 0 or "left" in cut) + (col < board.cols - 1 or "right" in cut)
    return tall * wide - 1


def unopened(board: Position, cells: Sequence[str], symbols: set[str]) -> bool:
    """Whether one of these symbols touches a hidden square, as a 0 in a real game never does."""
    status = board.status
    return bool(symbols) and any(
        status[other] == UNKNOWN
        for square, cell in enumerate(cells)
        if cell in symbols
        for other in _around(board, square)
    )
