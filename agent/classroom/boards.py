"""Minesweeper on two nested lists.

The *helper board* holds -1 for a mine, and elsewhere the number of mines around. The
*game board* is what the player sees: "?", a flag, or a number as a string.
"""

import random
from collections.abc import Sequence
from typing import TypeVar

from agent.errors import BadInput
from agent.game.minefield import Minefield
from agent.game.position import Position
from agent.play import solving

Value = TypeVar("Value")

MINE = -1
HIDDEN = "?"
FLAG = "\u2691"


def init_board(nb_rows: int, nb_cols: int, value: Value) -> list[list[Value]]:
    """Return a board filled with one value. Each row is a separate list.

    >>> init_board(2, 3, 0)
    [[0, 0, 0], [0, 0, 0]]
    """
    return [[value for _ in range(nb_cols)] for _ in range(nb_rows)]


def count_total(board: Sequence[Sequence[object]], value: object) -> int:
    """Return how many times the value is on the board.

    >>> count_total([["?", "1"], ["?", "?"]], "?")
    3
    """
    return sum(cell == value for row in board for cell in row)


def is_valid_position(board: Sequence[Sequence[object]], row: int, col: int) -> bool:
    """Return whether the position is on the board. A negative index is not.

    >>> is_valid_position([[0, 0]], 0, 1), is_valid_position([[0, 0]], 0, -1)
    (True, False)
    """
    return 0 <= row < len(board) and 0 <= col < len(board[0])


def get_neighbour_positions(
    board: Sequence[Sequence[object]], row: int, col: int
) -> list[list[int]]:
    """Return the positions that touch this one, in reading order.

    >>> get_neighbour_positions(init_board(2, 2, 0), 0, 0)
    [[0, 1], [1, 0], [1, 1]]
    """
    return [
        [r, c]
        for r in (row - 1, row, row + 1)
        for c in (col - 1, col, col + 1)
        if (r, c) != (row, col) and is_valid_position(board, r, c)
    ]


def count_neighbours(board: Sequence[Sequence[object]], row: int, col: int, value: object) -> int:
    """Return how many of the positions that touch this one hold the value.

    >>> count_neighbours([[-1, 2, -1]], 0, 1, -1)
    2
    """
    return sum(board[r][c] == value for r, c in get_neighbour_positions(board, row, col))


def new_mine_position(board: list[list[int]]) -> tuple[int, int]:
    """Return a random position with no mine. `randint` picks a row and then a column.

    >>> new_mine_position([[-1, 1]])
    (0, 1)
    """
    if all(cell == MINE for row in board for cell in row):
        raise ValueError("every position holds a mine already")
    while True:
        row, col = random.randint(0, len(board) - 1), random.randint(0, len(board[0]) - 1)
        if board[row][col] != MINE:
            return row, col


def new_mine(board: list[list[int]]) -> None:
    """Add a mine at random, and add 1 to the numbers around it.

    >>> board = [[-1, 1, 0]]
    >>> new_mine(board)
    >>> count_total(board, -1)
    2
    """
    row, col = new_mine_position(board)
    board[row][col] = MINE
    for r, c in get_neighbour_positions(board, row, col):
        if board[r][c] != MINE:
            board[r][c] += 1


def generate_helper_board(nb_rows: int, nb_cols: int, nb_mines: int) -> list[list[int]]:
    """Return a helper board with this many mines at random positions.

    >>> generate_helper_board(1, 2, 2)
    [[-1, -1]]
    """
    board = init_board(nb_rows, nb_cols, 0)
    for _ in range(nb_mines):
        new_mine(board)
    return board


def flag(board: list[list[str]], row: int, col: int) -> None:
    """Flag a hidden position, or remove its flag. A number stays as it is.

    >>> board = [["?", "1"]]
    >>> flag(board, 0, 0)
    >>> board
    [['⚑', '1']]
    """
    board[row][col] = {HIDDEN: FLAG, FLAG: HIDDEN}.get(board[row][col], board[row][col])


def reveal(helper_board: list[list[int]], game_board: list[list[str]], row: int, col: int) -> None:
    """Reveal one position, even if it is flagged. A mine raises AssertionError.

    >>> board = [["?", "?"]]
    >>> reveal([[-1, 1]], board, 0, 1)
    >>> board
    [['?', '1']]
    """
    if helper_board[row][col] == MINE:
        raise AssertionError("BOOM! You lost.")
    game_board[row][col] = str(helper_board[row][col])


def print_board(board: list[list[str]]) -> None:
    """Print each row on a line, with spaces between the positions.

    >>> print_board([["?", "1"], ["1", "1"]])
    ? 1
    1 1
    """
    for row in board:
        print(" ".join(map(str, row)))


def solve(helper_board: list[list[int]], game_board: list[list[str]], guess: bool = False) -> bool:
    """Let the agent play on `game_board`, and return whether it solved the board.

    It stops when no move is certain, unless `guess` is true. A guess that hits a mine raises
    AssertionError. Any flags are removed first, because they may be wrong.

    >>> board = [["?", "?", "?"]]
    >>> solve([[0, 1, -1]], board), board
    (True, [['0', '1', '⚑']])
    """
    mines = [cell == MINE for row in helper_board for cell in row]
    if list(map(len, helper_board)) != list(map(len, game_board)):
        raise BadInput("the helper board and the game board must have the same size")
    if all(mines):
        rows, last_move = ["F" * len(row) for row in game_board], None
    else:
        seen = ["".join(row).replace(FLAG, HIDDEN) for row in game_board]
        ids = frozenset(square for square, mine in enumerate(mines) if mine)
        result = solving.solve(Minefield(Position.from_rows(seen, len(ids)), ids), guess=guess)
        rows = result.position.to_rows()
        last_move = result.moves[-1] if result.outcome == "lost" else None
    for row, text in zip(game_board, rows):
        row[:] = text.replace("H", HIDDEN).replace("F", FLAG)
    if last_move:
        reveal(helper_board, game_board, last_move.row, last_move.col)
    return count_total(game_board, HIDDEN) == 0
