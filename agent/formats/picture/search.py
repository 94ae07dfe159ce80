"""Searches a picture for boards."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from agent.formats.picture.digits import digit_lattices
from agent.formats.picture.extent import find_extent
from agent.formats.picture.lattice import Lattice, Seed, around, grow, seeds
from agent.formats.picture.logic import UNREAD, BoardLogic
from agent.formats.picture.network import Floats
from agent.formats.picture.squares import Squares, read_squares
from agent.formats.picture.tiles import Tiles
from agent.game.minefield import PRESETS
from rules.kit.geometry import Grid

# The usual totals by size, either way up. 8 x 8 is the beginner's board of GNOME and Arbiter, and
# the last three are Google's.
_TOTALS = {
    shape: mines
    for rows, cols, mines in [
        *PRESETS.values(),
        (8, 8, 10),
        (8, 10, 10),
        (14, 18, 40),
        (20, 24, 99),
    ]
    for shape in ((rows, cols), (cols, rows))
}
_MOST_SEEDS = 60
MOST_SQUARES = 20_000


@dataclass(frozen=True)
class FoundBoard:
    """A grid in a picture. Its `flush` edges touch the picture's, but were not taken as cut.

    Beyond its `unclear` edges, rows of 0s would look just like the background.
    """

    lattice: Lattice
    tiles: Tiles
    logic: BoardLogic
    squares: Squares
    unclear: Sequence[str] = ()
    flush: Sequence[str] = ()

    @property
    def usual_total(self) -> int | None:
        return None if self.logic.cut else _TOTALS.get(self.lattice.shape)

    @property
    def readable(self) -> bool:
        squares = self.squares
        if not squares.numbers:  # This may be a new game, or a grid that is no game.
            return not squares.doubt and self.usual_total is not None
        is_game = min(self.lattice.shape) > 2 and not all(map(str.isdigit, squares.symbols))
        return is_game and squares.fits and len(squares.doubt) <= max(squares.numbers, 2)

    @property
    def is_clear(self) -> bool:
        """Whether the board is whole and has no doubt, so that no other lattice can do better."""
        is_whole = not (self.logic.cut or self.flush or self.unclear)
        return self.readable and is_whole and self.squares.numbers > 2 and not self.squares.doubt

    @property
    def merit(self) -> tuple[float, int]:
        """Of two readings of one board, the one with the greater merit is the better."""
        doubt = len(self.squares.doubt)
        return self.squares.numbers - doubt / 5, len(self.squares.symbols) - 3 * doubt


def search(image: Image.Image, cut: frozenset[str] | None) -> list[FoundBoard]:
    """Return every grid that was tried. If `cut` is given, it names the edges that are cut off."""
    grey = np.asarray(image.convert("L"), np.float32)
    tried: list[FoundBoard] = []
    for lattice in _outlined(grey, tried):
        tried.append(_read_board(image, lattice, cut))
    if any(board.is_clear for board in tried):
        return tried
    for digits, many in digit_lattices(image):
        if min(digits.shape) > 2:  # Lines can mislead, but many digits in step cannot.
            tried = [
                each
                for each in tried
                if each.squares.numbers > 2 * many or not _cuts_across(each.lattice, digits)
            ]
        outlined = None if _is_read(digits, tried) else grow(grey, digits)
        if outlined and not _cuts_across(outlined, digits):
            tried.append(_read_board(image, outlined, cut))
        if not _is_read(digits, tried):
            tried.append(_read_board(image, digits, cut))
    return tried


def boards_among(tried: Sequence[FoundBoard]) -> list[FoundBoard]:
    """Return the boards that can be read, the best first.

    If a grid with far more numbers cannot be read, the user meant that one, so return none.
    """
    boards: list[FoundBoard] = []
    # Of two that are as good, the later comes first. It is the one that the digits gave.
    for each in sorted(tried, key=lambda board: board.merit)[::-1]:
        if each.readable and not any(each.lattice.overlaps(other.lattice) for other in boards):
            boards.append(_agreed(each, tried))
    best = boards[0].squares if boards else None
    return [] if not best or any(_dwarfs(each.squares, best) for each in tried) else boards


def _agreed(board: FoundBoard, tried: Sequence[FoundBoard]) -> FoundBoard:
    """Return the board, with a square in doubt wherever a reading that is as good disagrees."""
    symbols = board.squares.symbols
    for other in tried:
        is_same = other.lattice.shape == board.lattice.shape and other.merit == board.merit
        if is_same and other.readable and other.lattice.overlaps(board.lattice):
            pairs = zip(symbols, other.squares.symbols)
            symbols = [ours if theirs in (ours, UNREAD) else UNREAD for ours, theirs in pairs]
    return replace(board, squares=replace(board.squares, symbols=symbols))


def _dwarfs(one: Squares, other: Squares) -> bool:
    return one.numbers > 2 * other.numbers + 2 and len(one.symbols) > 1.5 * len(other.symbols)


def likeliest(tried: Sequence[FoundBoard]) -> FoundBoard | None:
    """Return the grid that is most like a board, even if it cannot be read."""
    grids = [each for each in tried if min(each.lattice.shape) > 2]
    return max(grids, key=_likeness, default=None)


def _likeness(grid: FoundBoard) -> tuple[int, float]:
    """If there are hardly any numbers, the right grid is large and has few kinds of square."""
    numbers, area = grid.squares.numbers, np.ptp(grid.lattice.xs) * np.ptp(grid.lattice.ys)
    return numbers * (numbers > 3), area * len(grid.tiles.all) ** 0.25 / len(grid.tiles.groups)


def _cuts_across(lattice: Lattice, digits: Lattice) -> bool:
    """Return whether a lattice has squares of about the size of these, but not in their places."""
    is_similar = 0.7 < lattice.pitch / digits.pitch < 1.4
    return is_similar and lattice.overlaps(digits) and not lattice.is_in_step(digits)


def _is_read(digits: Lattice, tried: Sequence[FoundBoard]) -> bool:
    """Return whether these digits are all on a board that could hardly be read better."""
    corners = [(digits.xs[end], digits.ys[end]) for end in (0, -1)]
    return any(
        board.readable
        and not (min(digits.shape) > 2 and (board.squares.doubt or board.logic.cut))
        and all(board.lattice.holds(x, y, digits.pitch / 2) for x, y in corners)
        for board in tried
    )


def _outlined(grey: Floats, tried: Sequence[FoundBoard]) -> Iterator[Lattice]:
    """Yield each grid of outlined squares, except those inside the boards found so far."""
    pending = seeds(grey)
    for _ in range(_MOST_SEEDS):
        if not pending:
            return
        seed, *pending = pending
        lattice = grow(grey, around(grey, seed))
        if lattice and lattice.shape[0] * lattice.shape[1] <= MOST_SQUARES:
            yield lattice
        read = [board.lattice for board in tried if board.readable and board.squares.numbers > 2]
        # A patterned background must not use up the tries, so other pitches move up.
        pending = [
            each._replace(score=each.score * (0.85 if _same_pitch(each, seed) else 1))
            for each in pending
            if not _repeats(each, seed, lattice)
            and not any(board.holds(each.x, each.y, each.reach / 2) for board in read)
        ]
        pending.sort(reverse=True)


def _repeats(seed: Seed, tried: Seed, grown: Lattice | None) -> bool:
    """Return whether a seed would only grow into the same grid as one that was tried."""
    near = max(abs(seed.x - tried.x), abs(seed.y - tried.y)) < tried.reach
    within = grown is not None and grown.holds(seed.x, seed.y, seed.reach / 2)
    return (near or within) and _same_pitch(seed, tried)


def _same_pitch(one: Seed, other: Seed) -> bool:
    return max(abs(one.pitch / other.pitch - 1), abs(one.down / other.down - 1)) < 0.1


def _read_board(image: Image.Image, start: Lattice, given: frozenset[str] | None) -> FoundBoard:
    lattice, tiles, runs_on, unclear = find_extent(image, start)
    grid = Grid(*lattice.shape)
    if given is not None:
        runs_on, unclear = dict.fromkeys(given, True), []
    cut = [edge for edge, goes_on in runs_on.items() if goes_on is not False]
    logic = BoardLogic(grid, cut)
    squares = read_squares(tiles, logic)
    if cut and not any(runs_on.values()) and lattice.shape in _TOTALS:
        whole = BoardLogic(grid, ())
        uncut = read_squares(tiles, whole)
        if uncut.fits and len(uncut.doubt) <= len(squares.doubt):
            return FoundBoard(lattice, tiles, whole, uncut, unclear, cut)
    return FoundBoard(lattice, tiles, logic, squares, unclear)
