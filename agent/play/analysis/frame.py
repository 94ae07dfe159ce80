"""The board that the rules reason on, for a position that may be only part of one."""

from agent.game.position import Position
from rules.kit.board import Board
from rules.kit.facts import UNKNOWN
from rules.odds.counting import LayoutCounter


def framed(position: Position, budget: int) -> Board:
    """A number on a cut edge touches squares unseen, so such an edge gets a margin of unknowns."""
    top, right, bottom, left = (edge in position.cut for edge in ("top", "right", "bottom", "left"))
    rows, cols = position.rows + top + bottom, position.cols + left + right
    mines = None if position.cut else position.mines
    board = Board(rows, cols, mines, LayoutCounter(budget), corner=(-top, -left))
    pair, id_of = position.grid.pair, board.grid.id
    shown = [(square, status) for square, status in enumerate(position.status) if status != UNKNOWN]
    board.update({id_of(*pair(s)): status for s, status in shown} if position.cut else dict(shown))
    return board


def own_id(square: int, board: Board, position: Position) -> int | None:
    """The position's id for a square of its framed board, or None in the margin."""
    pair = board.grid.pair(square)
    return position.grid.id(*pair) if position.grid.holds(*pair) else None
