"""The board that the rules reason on, for a position that may be only part of one."""

from agent.game.position import Position
from rules.kit.board import Board


def own_id(square: int, board: Board, position: Position) -> int | None:
    """The position's id for a square of its framed board, or None in the margin."""
    pair = board.grid.pair(square)
    return position.grid.id(*pair) if position.grid.holds(*pair) else None
