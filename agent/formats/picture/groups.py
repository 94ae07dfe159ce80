"""Finds the groups of squares that look alike, for a user to name when the reader cannot."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from agent.errors import BadInput
from agent.formats.picture.image import decode
from agent.formats.picture.lattice import Lattice, snap
from agent.formats.picture.logic import UNREAD, BoardLogic
from agent.formats.picture.search import MOST_SQUARES, FoundBoard, boards_among, likeliest, search
from agent.formats.picture.squares import matt, read_squares
from agent.formats.picture.tiles import Indices, Tiles, cut
from agent.game.position import Backdrop
from rules.kit.geometry import Grid

_SMALLEST = 3  # The width of a square, in pixels.
_PLAIN = 6  # A plain square has less ink than this.


class PlacedGrid(NamedTuple):
    """A grid that a user has placed. `box` is its left, top, right and bottom, in pixels."""

    box: Sequence[int]
    rows: int
    cols: int


def find_groups(data: bytes, placed: PlacedGrid | None = None) -> dict[str, object]:
    """Return a grid and its groups, as JSON. A group's symbol is `?` if it could not be read."""
    image = decode(data)
    board = _read_placed(image, placed) if placed else _best_guess(image)
    symbols = np.array(board.squares.symbols)
    if not board.readable and not (board.squares.fits and board.squares.numbers > 2):
        symbols[:] = UNREAD
    groups = [
        {"squares": group[symbols[group] == symbol].tolist(), "symbol": symbol}
        for group in sorted(_merged(board), key=len, reverse=True)
        for symbol in np.unique(symbols[group]).tolist()
    ]
    backdrop = Backdrop(data, "", *image.size, *board.lattice.lines).to_json()
    about = {"mines": board.usual_total, "cut": sorted(board.logic.cut)}
    return {"backdrop": backdrop, "groups": groups, **about}


def _merged(board: FoundBoard) -> list[Indices]:
    """Return the groups, and join those whose plain squares touch and have nearly one colour.

    Such squares may differ at the rim, or by a gradient. They are of one kind, since no 0 touches
    a hidden square.
    """
    tiles = board.tiles
    labels = np.zeros_like(tiles.all)
    for label, group in enumerate(tiles.groups):
        labels[group] = label
    is_plain = tiles.ink < _PLAIN
    for square in np.flatnonzero(is_plain):
        for other in board.logic.grid.neighbours[square]:
            is_apart = is_plain[other] and labels[other] != labels[square]
            if is_apart and tiles.share_colour(int(square), other):
                labels[labels == labels[other]] = labels[square]
    return [np.flatnonzero(labels == label) for label in np.unique(labels)]


def _best_guess(image: Image.Image) -> FoundBoard:
    tried = search(image, None)
    if board := next(iter(boards_among(tried)), None) or likeliest(tried):
        return board
    box = [round(share * size) for share in (0.1, 0.9) for size in image.size]
    return _read_placed(image, PlacedGrid(box, 9, 9))


def _read_placed(image: Image.Image, placed: PlacedGrid) -> FoundBoard:
    box, rows, cols = placed
    if len(box) != 4 or box[2] > image.width or box[3] > image.height:
        raise BadInput("the grid must lie inside the picture")
    if not 0 < rows * cols <= MOST_SQUARES:
        raise BadInput(f"the grid must have from 1 to {MOST_SQUARES:,} squares")
    left, top, right, bottom = box
    if min((right - left) / cols, (bottom - top) / rows) < _SMALLEST:
        raise BadInput("the squares are too small. Make the grid larger, or give it fewer squares")
    lattice = Lattice(np.linspace(left, right, cols + 1), np.linspace(top, bottom, rows + 1))
    lattice = snap(np.asarray(image.convert("L"), np.float32), lattice)
    logic = BoardLogic(Grid(rows, cols), ())
    tiles = matt(Tiles(cut(image, lattice.xs, lattice.ys)), logic)
    return FoundBoard(lattice, tiles, logic, read_squares(tiles, logic))
