"""ms-toollib, an independent solver, in this project's terms."""

import ms_toollib

from agent import Minefield
from agent.game.minefield import mine_counts


def board_of(minefield):
    size = minefield.position
    counts = mine_counts(size.rows, size.cols, minefield.mine_ids)
    flat = [-1 if square in minefield.mine_ids else n for square, n in enumerate(counts)]
    return [flat[at : at + size.cols] for at in range(0, len(flat), size.cols)]


def is_solvable(minefield, start):
    return ms_toollib.is_solvable(board_of(minefield), *start)


def no_guess_field(rows, cols, mines, start):
    """It has no seed, so each call deals another."""
    board, solvable = ms_toollib.laymine_solvable(rows, cols, mines, *start, 1_000_000)
    assert solvable
    squares = [(r, c) for r in range(rows) for c in range(cols) if board[r][c] == -1]
    return Minefield.from_mines(rows, cols, squares, start)
