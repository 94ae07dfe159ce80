"""Reads the best board in a picture, and says what was assumed, or why there is none."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from PIL import Image

from agent.errors import BadInput, Note, Remedy
from agent.formats.picture.image import decode, portable
from agent.formats.picture.network import BLANK, DIGITS, MARKS, Floats
from agent.formats.picture.search import FoundBoard, boards_among, likeliest, search
from agent.game.position import EDGES, Backdrop, Position
from rules.kit.words import count, listing

_MOST_NAMED = 60
_SMALL = 10  # Squares that are fewer pixels wide than this are hard to read.
_BLURRED = 0.3  # In a sharp square, one step between pixels is more than this share of its range.


def read_picture(
    data: bytes, mines: int | None = None, cut: frozenset[str] | None = None
) -> tuple[Position, list[Note]]:
    """Return the position and the notes on it. `mines` and `cut` are what the user gave, if any."""
    image = decode(data)
    tried = search(image, cut)
    if not (boards := boards_among(tried)):
        cause = _cause(image, likeliest(tried))
        raise BadInput(f"no Minesweeper board was found in the picture. {cause}")
    board, *others = boards
    grid, symbols = board.logic.grid, "".join(board.squares.symbols)
    rows = [symbols[start : start + grid.cols] for start in range(0, len(symbols), grid.cols)]
    notes = []
    if mines is None:
        mines, note = _total(board)
        notes.append(note)
    notes += _remarks(board, mines, len(others), cut is None)
    doubt = map(grid.pair, board.squares.doubt)
    position = Position.from_rows(rows, mines, cut=board.logic.cut, doubt=doubt)
    backdrop = Backdrop(*portable(data, image), *image.size, *board.lattice.lines)
    return replace(position, backdrop=backdrop), notes


def _total(board: FoundBoard) -> tuple[int | None, Note]:
    """Return the total of mines to assume, if any, and the note that says so."""
    seen, usual = "read a board of {} x {}".format(*board.lattice.shape), board.usual_total
    if usual is not None and board.logic.allows(board.squares.symbols, usual):
        cause = f"{seen}, and took it to have {usual} mines, which is usual for that size"
        return usual, Note(cause, (Remedy("mines", "N", "If the total is different"),))
    cause = f"{seen}. The total of mines is not known"
    if usual is not None:
        cause += f", because the usual {usual} does not fit the numbers"
    remedies = () if board.logic.cut else (Remedy("mines", "N", "To give the total"),)
    return None, Note(cause, remedies)


def _remarks(board: FoundBoard, total: int | None, others: int, own_edges: bool) -> Iterator[Note]:
    if others:
        yield Note(f"there are {others + 1} boards, and the one with the most numbers was read")
    if own_edges and (cut := [edge for edge in EDGES if edge in board.logic.cut]):
        cause = f"the board seems to be cut off at the {listing(cut)}"
        yield Note(cause, (Remedy("cut", "none", "If the picture shows the whole board"),))
    if board.flush:
        cause = "the board reaches the edge of the picture, and is taken to end there"
        yield Note(cause, (Remedy("cut", ",".join(board.flush), "If the board is cut off"),))
    if board.unclear and board.usual_total is None:
        where = f"any rows of 0s at the {listing(board.unclear)} were left out"
        yield Note(f"a 0 looks like the background in this picture, so {where}")
    if shown := board.squares.mines_shown:
        mines = f"The picture shows {count(shown, 'mine')}, and each is read as a hidden square"
        yield Note(f"this game is over, and was lost. {mines}")
    elif not board.squares.doubt and board.logic.is_won(board.squares.symbols, total):
        yield Note("this game is over, and was won: every square that is not open is a mine")
    if doubt := board.squares.doubt:
        named = " ".join(str(board.logic.grid.pair(square)) for square in doubt[:_MOST_NAMED])
        more = f" and {len(doubt) - _MOST_NAMED} more" * (len(doubt) > _MOST_NAMED)
        yield Note(f"{count(len(doubt), 'square')} could not be read: {named}{more}")


def _cause(image: Image.Image, grid: FoundBoard | None) -> str:
    by_hand = "If it is a game, you can name its squares yourself in the workbench"
    if grid is None:
        if _sharpness(np.asarray(image.convert("L"), np.float32)[None]) < _BLURRED / 3:
            return "It is blurred. Use a sharper picture"
        return f"It shows no lines or digits that make a grid, or they are too small. {by_hand}"
    marks = np.array(MARKS)[grid.tiles.chances.argmax(axis=1)]
    digits, marked = np.isin(marks, DIGITS), marks != BLANK
    seen = "It seems to have a grid of {} x {}".format(*grid.lattice.shape)
    if grid.lattice.pitch < _SMALL:
        return f"{seen}, but its squares are too small to read. Use a larger picture"
    if _sharpness(grid.tiles.squares[marked, 4:-4, 4:-4, 0]) < _BLURRED:
        return f"{seen}, but it is blurred. Use a sharper picture"
    if not marked.any():
        problem = "no square has a number"
    elif digits.sum() < marked.sum() / 2:
        problem = "most of its marks are not digits from 1 to 8"
    elif marked.all() or grid.logic.conflict(marks.tolist()):
        problem = "no layout of mines fits its numbers"
    else:
        problem = "its hidden squares cannot be told from its open ones"
    return f"{seen}, but {problem}. {by_hand}"


def _sharpness(greys: Floats) -> float:
    """Return the steepest step in these pictures, as a share of the range of their brightness."""
    ranges = np.ptp(greys, axis=(1, 2))
    if min(greys.shape[1:]) < 2 or not (ranges > 20).any():
        return 1
    steps = np.maximum(*(np.abs(np.diff(greys, axis=axis)).max(axis=(1, 2)) for axis in (1, 2)))
    return float(np.median(steps[ranges > 20] / ranges[ranges > 20]))
