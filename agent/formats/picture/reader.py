"""Opens a picture, searches it for a board, and reports what was assumed in reading it."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from io import BytesIO

import numpy as np
from PIL import Image, ImageOps

from agent.errors import BadInput, Note, Remedy
from agent.formats.picture.lattice import Floats, Lattice, Seed, beyond, grow, seeds
from agent.formats.picture.logic import BoardLogic
from agent.formats.picture.squares import Squares, read_squares
from agent.formats.picture.tiles import measure
from agent.game.minefield import PRESETS
from agent.game.position import EDGES, Backdrop, Position
from rules.kit.geometry import Grid
from rules.kit.words import count, listing

_MOST_NAMED = 60

_MAX_PIXELS = 40_000_000
_KINDS = ("PNG", "JPEG", "WEBP")

# The usual totals by size, either way up. 8 x 8 is the beginner's board of GNOME and Arbiter.
_TOTALS = {
    shape: mines
    for rows, cols, mines in [*PRESETS.values(), (8, 8, 10)]
    for shape in ((rows, cols), (cols, rows))
}
_MOST_SEEDS = 60
_MOST_SQUARES = 20_000


@dataclass(frozen=True)
class _FoundBoard:
    """A board in a picture. Its `flush` edges touch the picture's, but were not taken as cut."""

    lattice: Lattice
    logic: BoardLogic
    squares: Squares
    flush: tuple[str, ...] = ()

    @property
    def usual_total(self) -> int | None:
        return None if self.logic.cut else _TOTALS.get(self.lattice.shape)

    @property
    def readable(self) -> bool:
        squares = self.squares
        if not squares.numbers:  # This may be a new game, or a grid that is no game.
            return not squares.doubt and self.usual_total is not None
        allowed = max(squares.numbers, 2) * (4 if squares.lost else 1)
        return squares.fits and len(squares.doubt) <= allowed


def read_picture(
    data: bytes, mines: int | None = None, cut: frozenset[str] | None = None
) -> tuple[Position, list[Note]]:
    """Return the position and the notes on it. `mines` and `cut` are what the user gave, if any."""
    image = _decode(data)
    board, *others = _find_boards(image, cut)
    grid, symbols = board.logic.grid, "".join(board.squares.symbols)
    rows = [symbols[start : start + grid.cols] for start in range(0, len(symbols), grid.cols)]
    notes = list(_remarks(board, len(others), cut is None))
    if mines is None:
        mines, note = _total(board)
        notes.insert(0, note)
    doubt = map(grid.pair, board.squares.doubt)
    position = Position.from_rows(rows, mines, cut=board.logic.cut, doubt=doubt)
    xs, ys = (tuple(lines.round(2).tolist()) for lines in (board.lattice.xs, board.lattice.ys))
    backdrop = Backdrop(*_portable(data, image), *image.size, xs, ys)
    return replace(position, backdrop=backdrop), notes


def _total(board: _FoundBoard) -> tuple[int | None, Note]:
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


def _remarks(board: _FoundBoard, others: int, own_edges: bool) -> Iterator[Note]:
    if others:
        yield Note(f"there are {others + 1} boards, and the one with the most numbers was read")
    if own_edges and (cut := [edge for edge in EDGES if edge in board.logic.cut]):
        cause = f"the board seems to be cut off at the {listing(cut)}"
        yield Note(cause, (Remedy("cut", "none", "If the picture shows the whole board"),))
    if board.flush:
        cause = "the board reaches the edge of the picture, and is taken to end there"
        yield Note(cause, (Remedy("cut", ",".join(board.flush), "If the board is cut off"),))
    if board.squares.lost:
        yield Note("a mine seems to be visible, so this game may be over")
    if doubt := board.squares.doubt:
        named = " ".join(str(board.logic.grid.pair(square)) for square in doubt[:_MOST_NAMED])
        more = f" and {len(doubt) - _MOST_NAMED} more" * (len(doubt) > _MOST_NAMED)
        yield Note(f"{count(len(doubt), 'square')} could not be read: {named}{more}")


def _decode(data: bytes) -> Image.Image:
    """Return the picture upright and in RGB. One that is too large is refused before unpacking."""
    limit = f"over the limit of {_MAX_PIXELS // 10**6} million pixels. Crop it to the board"
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            image: Image.Image = Image.open(BytesIO(data), formats=_KINDS)
            if image.width * image.height > _MAX_PIXELS:
                raise BadInput(f"a picture of {image.width:,} x {image.height:,} is {limit}")
            ImageOps.exif_transpose(image, in_place=True)
            return _opaque(image)
    except Image.DecompressionBombError:
        raise BadInput(f"the picture is {limit}") from None
    except (OSError, SyntaxError, ValueError, EOFError):
        raise BadInput("the picture is damaged or cut short, and cannot be opened") from None


def _opaque(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # This is 16-bit grey, which `convert` would clip.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")


def _portable(data: bytes, image: Image.Image) -> tuple[bytes, str]:
    """Return a file that every viewer shows just as `_decode` saw it, and its media type."""
    with Image.open(BytesIO(data), formats=_KINDS) as file:
        if file.format in ("PNG", "JPEG") and "exif" not in file.info:
            return data, f"image/{file.format.lower()}"
        kind = "PNG" if file.format in ("PNG", "WEBP") else "JPEG"
    saved = BytesIO()
    image.save(saved, kind, quality=92, compress_level=1)
    return saved.getvalue(), f"image/{kind.lower()}"


def _find_boards(image: Image.Image, cut: frozenset[str] | None = None) -> list[_FoundBoard]:
    """Return the boards, the one with the most numbers first. Raise BadInput if there is none.

    If `cut` is given, it names the edges at which a board is cut off.
    """
    grey = np.asarray(image.convert("L"), np.float32)
    found: list[_FoundBoard] = []
    unreadable = []
    for lattice in _lattices(grey, found):
        board = _read_board(image, grey, lattice, cut)
        if board.readable:
            found.append(board)
        else:
            unreadable.append((board.squares.numbers, lattice.shape))
    found.sort(key=lambda each: (-each.squares.numbers, -len(each.squares.symbols)))
    apart: list[_FoundBoard] = []
    for each in found:
        if not any(each.lattice.overlaps(other.lattice) for other in apart):
            apart.append(each)
    numbers, (rows, cols) = max(unreadable, default=(0, (0, 0)))
    if apart and numbers <= 2 * apart[0].squares.numbers + 2:
        return apart
    if numbers > 2:
        raise BadInput(
            f"no Minesweeper board was found in the picture. It has a grid of {rows} x {cols}, "
            "but its squares do not look like a game. Try a larger or sharper picture"
        )
    raise BadInput("no Minesweeper board was found in the picture")


def _lattices(grey: Floats, boards: Sequence[_FoundBoard]) -> Iterator[Lattice]:
    """Yield each grid in the picture, except those inside the boards found so far."""
    pending = seeds(grey)
    for _ in range(_MOST_SEEDS):
        if not pending:
            return
        seed, *pending = pending
        lattice = grow(grey, seed)
        if lattice and lattice.shape[0] * lattice.shape[1] <= _MOST_SQUARES:
            yield lattice
        whole = [board.lattice for board in boards if board.squares.numbers and not board.logic.cut]
        # A patterned background must not use up the tries, so other pitches move up.
        pending = [
            each._replace(score=each.score * (0.85 if _same_pitch(each, seed) else 1))
            for each in pending
            if not _repeats(each, seed, lattice)
            and not any(board.holds(each.x, each.y, each.reach / 2) for board in whole)
        ]
        pending.sort(reverse=True)


def _repeats(seed: Seed, tried: Seed, grown: Lattice | None) -> bool:
    """Return whether a seed would only grow into the same grid as one that was tried."""
    near = max(abs(seed.x - tried.x), abs(seed.y - tried.y)) < tried.reach
    within = grown is not None and grown.holds(seed.x, seed.y, seed.reach / 2)
    return (near or within) and _same_pitch(seed, tried)


def _same_pitch(one: Seed, other: Seed) -> bool:
    return abs(one.pitch / other.pitch - 1) < 0.1


def _read_board(
    image: Image.Image, grey: Floats, lattice: Lattice, given: frozenset[str] | None
) -> _FoundBoard:
    tiles = measure(image, lattice)
    edges = beyond(grey, lattice) if given is None else dict.fromkeys(given, True)
    cut = [edge for edge, runs_on in edges.items() if runs_on is not False]
    grid = Grid(*lattice.shape)
    logic = BoardLogic(grid, cut)
    squares = read_squares(tiles, logic)
    if cut and not any(edges.values()) and lattice.shape in _TOTALS:
        whole = BoardLogic(grid, ())
        uncut = read_squares(tiles, whole)
        if uncut.fits and len(uncut.doubt) <= len(squares.doubt):
            return _FoundBoard(lattice, whole, uncut, tuple(cut))
    return _FoundBoard(lattice, logic, squares)
