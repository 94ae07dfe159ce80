"""Finds where a board ends, and whether it is cut off there, by what lies beyond each edge.

A *strip* is the row or column of squares just outside an edge. It belongs to the board if its
squares look like squares inside. They are compared by *bands*, which run along the strip between
the rim of a square and its mark. Every array is first turned so that the edge is at the bottom.
"""

from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from agent.formats.picture import network
from agent.formats.picture.lattice import Lattice
from agent.formats.picture.logic import HIDDEN, UNREAD, BoardLogic
from agent.formats.picture.network import BLANK, DIGITS, FLAG, MARKS, MINE, SIDE, Floats
from agent.formats.picture.squares import matt, read_looks
from agent.formats.picture.tiles import Tiles, cut, squared
from agent.game.position import EDGES
from rules.kit.geometry import Grid

Bools = NDArray[np.bool_]
Symbols = NDArray[np.str_]
_Item = TypeVar("_Item", bound=np.generic)

_NEAR, _FAR = slice(4, 8), slice(23, 27)
_COLOUR = 9  # Bands of one kind differ in colour by less than this, out of 255.
_INK = 40  # A mark differs in brightness from its tile by at least this much.
_FLAT = 1.5  # A band that varies by less than this has no lines.
_SMOOTH = ndimage.gaussian_filter1d(np.eye(SIDE, dtype=np.float32), 1, axis=0)
_MOST_ROUNDS = 12


class Extent(NamedTuple):
    """A board's lattice. `runs_on` is None for an edge where the picture ends too soon to tell.

    Beyond the `unclear` edges, rows of 0s would look just like the background.
    """

    lattice: Lattice
    tiles: Tiles
    runs_on: dict[str, bool | None]
    unclear: list[str]


def find_extent(image: Image.Image, lattice: Lattice) -> Extent:
    """Add the strips that belong to the board, and drop the outer rows that are covered."""
    dropped: dict[str, bool] = {}
    for rounds_left in reversed(range(_MOST_ROUNDS)):
        pixels = cut(image, lattice.xs, lattice.ys)
        logic = BoardLogic(Grid(*lattice.shape), EDGES)
        tiles = matt(Tiles(pixels), logic)
        symbols = _symbols(tiles, logic)
        edges = [_Edge(name, image, lattice, pixels, symbols) for name in EDGES]
        if not rounds_left or np.mean(symbols == UNREAD) > 0.5:
            break
        if more := {e.name: n for e in edges if e.name not in dropped and (n := e.more_rows())}:
            lattice = _resized(lattice, more)
        elif covered := {e.name: e.is_clipped() for e in edges if e.is_clipped() or e.is_spoilt()}:
            lattice, dropped = _resized(lattice, dict.fromkeys(covered, -1)), dropped | covered
        else:
            break
    runs_on = {edge.name: dropped.get(edge.name) or edge.runs_on() for edge in edges}
    unclear = [edge.name for edge in edges if not runs_on[edge.name] and edge.may_hide_zeros()]
    return Extent(lattice, tiles, runs_on, unclear)


def _symbols(tiles: Tiles, logic: BoardLogic) -> Symbols:
    """Return the symbols by row and column. A strange mark that comes often counts as a mine."""
    symbols = np.array(read_looks(tiles, logic))
    strange = (symbols == UNREAD) & (tiles.chances[:, MARKS.index(BLANK)] < 0.5)
    if np.isin(symbols, DIGITS).sum() > strange.sum():
        for group in (group for group in tiles.groups if len(group) > 2):
            symbols[group[strange[group]]] = MINE
    return symbols.reshape(tiles.shape)


def _resized(lattice: Lattice, more: dict[str, int]) -> Lattice:
    """Return the lattice with this many more rows at each edge, or fewer if it is below 0."""

    def moved(lines: Floats, before: int, after: int) -> Floats:
        places = np.arange(-before, len(lines) + after)
        inside = places.clip(0, len(lines) - 1)
        return np.asarray(lines[inside] + (places - inside) * np.diff(lines).mean())

    top, right, bottom, left = (more.get(edge, 0) for edge in EDGES)
    return Lattice(moved(lattice.xs, left, right), moved(lattice.ys, top, bottom))


def _turned(array: NDArray[_Item], edge: str) -> NDArray[_Item]:
    """Turn an array of symbols, or of squares and the pixels in them, to put the edge last."""
    for first in range(0, array.ndim - 1, 2):
        if edge in ("left", "right"):
            array = array.swapaxes(first, first + 1)
        if edge in ("top", "left"):
            array = np.flip(array, first)
    return array


class _Likeness(NamedTuple):
    """For each square of a strip: whether it looks like a square inside, and in what way."""

    alike: Bools
    closed: Bools
    lined: Bools

    @property
    def distinct(self) -> Bools:
        """Whether it is also unlike a plain background."""
        return self.alike & (self.closed | self.lined)


def _compare(strip: Floats, inside: Floats, symbols: Symbols, *bands: slice) -> _Likeness:
    alike, lined, total = np.ones((len(strip), 1), bool), np.zeros(len(strip), bool), np.zeros(1)
    for band in bands:
        ours, theirs = _profiles(strip, band), _profiles(inside, band)
        colour = np.sqrt(squared(*(np.sort(each, axis=1)[:, SIDE // 2] for each in (ours, theirs))))
        ours, theirs = (
            (each - each.mean(axis=1, keepdims=True)).reshape(len(each), -1) / SIDE**0.5
            for each in (ours, theirs)
        )
        lines, shape = np.linalg.norm(ours, axis=1), np.sqrt(squared(ours, theirs))
        alike = alike & (colour < _COLOUR + lines[:, None] / 4) & (shape < 0.7 * lines[:, None] + 1)
        lined, total = lined | (lines > _FLAT), total + colour + shape
    nearest = np.where(alike, total, total + 999).argmin(axis=1)
    return _Likeness(
        np.asarray(alike.any(axis=1)), ~np.char.isdigit(symbols.ravel()[nearest]), lined
    )


def _profiles(squares: Floats, band: slice) -> Floats:
    """Return the colours along a band of each square, a little smoothed."""
    along = squares[..., band, :, :].mean(axis=-3).reshape(-1, SIDE, 3)
    return np.asarray(_SMOOTH @ along)


class _Edge:
    def __init__(
        self, name: str, image: Image.Image, lattice: Lattice, pixels: Floats, symbols: Symbols
    ) -> None:
        self.name, self.image, self.lattice = name, image, lattice
        self.inside, self.symbols = _turned(pixels, name), _turned(symbols, name)
        self.across = name in ("left", "right")
        lines, size = (lattice.xs, image.width) if self.across else (lattice.ys, image.height)
        self.pitch = float(np.diff(lines).mean())
        self.room = (lines[0] if name in ("top", "left") else size - lines[-1]) / self.pitch

    def strip(self, index: int, longer: tuple[str, ...] = ()) -> Floats:
        """Return a strip, counting outwards from 0. It has one more square at `longer` edges."""
        wide = _resized(self.lattice, {self.name: index + 1, **dict.fromkeys(longer, 1)})
        outer = slice(2) if self.name in ("top", "left") else slice(-2, None)
        xs, ys = (wide.xs[outer], wide.ys) if self.across else (wide.xs, wide.ys[outer])
        return cut(self.image, xs, ys)

    @cached_property
    def first(self) -> Floats:
        return self.strip(0)

    @property
    def _next_row(self) -> Floats:
        """The squares of the first strip, turned as those inside are."""
        (row,) = _turned(self.first, self.name)
        return np.asarray(row)

    def more_rows(self) -> int:
        """Return how many strips belong to the board."""
        inside, symbols = self.inside, self.symbols
        count = sure = 0
        while self.room - count > 1 - max(0.1, 1.2 / self.pitch):
            pixels = self.strip(count) if count else self.first
            chances = network.chances(pixels.reshape(-1, SIDE, SIDE, 3))
            marks = np.where(chances.max(axis=1) > 0.9, np.array(MARKS)[chances.argmax(1)], UNREAD)
            (strip,) = _turned(pixels, self.name)
            like = _compare(strip, inside, symbols, _NEAR, _FAR)
            if (joined := _joined(inside[-1], strip) & (symbols[-1] == HIDDEN)).any():
                same = _compare(strip, strip[joined], symbols[-1, joined], _NEAR).alike
                like = _Likeness(like.alike | same, like.closed | same, like.lined)
            marked, blank = np.isin(marks, [*DIGITS, FLAG, MINE]), marks == BLANK
            is_plain = not count and not like.lined.any() and (symbols[-1] == HIDDEN).all()
            if is_plain and not self._changes_along() and self._is_background():
                return 0
            # Until a hidden square has been seen, only the game's logic can point to one.
            is_new = HIDDEN not in symbols and not like.alike[blank].all()
            if is_new and np.mean(marked | blank) > 0.7 and (self._lacking() or FLAG in marks):
                return count + 1
            row = np.where(blank, np.where(like.closed, HIDDEN, "0"), marks)
            fits = (like.alike | (marked & (like.alike.mean() > 0.3))) & ~_clashes(row, symbols[-1])
            if fits.mean() < 0.75 or (_clashes(row, symbols[-1]).any() and not marked.any()):
                # Plain 0s count only if the picture changes just where they end.
                stops = _compare(strip, inside, symbols, _NEAR).alike.mean() < 0.25
                return count if count > sure and stops and self._open_ends() < 2 else sure
            count += 1
            if np.mean(like.distinct) > 0.4 or (marked & like.alike).any():
                sure = count
            inside = np.concatenate([self.inside, strip[None]])
            symbols = np.concatenate([self.symbols, row[None]])
        return count if count > sure and not self._open_ends() else sure

    def _open_ends(self) -> int:
        """Return at how many of its two ends the first strip goes on, as a background would."""
        ends = ("top", "bottom") if self.across else ("left", "right")
        (strip,) = _turned(self.strip(0, ends), self.name)
        colours = np.median(strip[:, 8:-8:2, 8:-8:2], axis=(1, 2))
        return int((squared(colours[[0, -1]], colours[1:-1]).min(axis=1) < _COLOUR**2).sum())

    def _lacking(self) -> int:
        """Return how many numbers along the edge need a mine beyond it."""
        closed = np.pad(~np.char.isdigit(self.symbols[-2:]), [(0, 0), (1, 1)], constant_values=1)
        room = np.convolve(closed.sum(axis=0), np.ones(3), "valid")
        numbers = np.where(np.char.isdigit(self.symbols[-1]), self.symbols[-1], "0").astype(int)
        return int((numbers > room).sum())

    def _beyond(self) -> _Likeness:
        depth = min(round(self.room * SIDE), _NEAR.stop)
        strip = self._next_row
        return _compare(strip, self.inside, self.symbols, slice(depth // 2, depth))

    def _marks_beyond(self) -> int:
        """Return how many squares of a strip that is partly in view show a part of a mark."""
        strip = self._next_row
        seen = strip[:, _NEAR.start : round(self.room * SIDE), 4:-4, 0]
        return int((np.ptp(seen, axis=2).max(axis=1, initial=0) > _INK).sum())

    def _changes_along(self) -> bool:
        """Return whether the strip changes colour from square to square. A frame does not."""
        strip = self._next_row
        depth = min(round(self.room * SIDE), _NEAR.stop)
        colours = np.median(strip[:, depth // 2 : depth, 4:-4], axis=(1, 2))
        steps = np.linalg.norm(np.diff(colours, axis=0), axis=1)
        return bool(len(steps) and (steps.max() > 2 * _COLOUR or np.median(steps) > _COLOUR / 3))

    def _is_background(self) -> bool:
        """Return whether a plain strip is the background, though it has the colour of a tile."""
        strip = self._next_row
        return self._open_ends() == 2 and bool(_joined(self.inside[-1], strip).mean() < 0.7)

    def runs_on(self) -> bool | None:
        if self.room * self.pitch < 2 or self.room < 0.05:
            return None
        like = self._beyond()
        row = np.where(like.alike & ~like.closed & ~like.lined, "0", UNREAD)
        if self._lacking() > 1:
            return True
        if like.alike.mean() > 0.6 and self.room < 0.15:
            return None
        if like.alike.mean() > 0.6 and like.distinct.mean() > 0.3:
            return self.room < 1 or bool(like.lined.any()) or not self._is_background()
        if self.room < 1:
            if self._changes_along():
                return True
            if like.alike.mean() < 0.6:
                return len(set(like.closed[like.alike])) > 1  # It has tiles of both kinds.
            if like.distinct[1:-1].any() or self._lacking() or self._marks_beyond() > 1:
                return True
            # If a digit could be out of view, what looks like a row of 0s proves nothing.
            return False if self.room > 0.5 and _clashes(row, self.symbols[-1]).any() else None
        # Where something covers the board, a few squares may show beside it.
        strip = self._next_row
        return bool(_compare(strip, self.inside, self.symbols, _NEAR, _FAR).distinct.sum() > 1)

    def may_hide_zeros(self) -> bool:
        if self.room < 1 or not np.char.isdigit(self.symbols[-1]).all():
            return False
        return bool(self._beyond().alike.mean() > 0.6)

    def is_spoilt(self) -> bool:
        """Return whether much of the last row is unread, or has marks that are on no tile."""
        if len(self.symbols) < 4:
            return False
        last = self.symbols[-1]
        like = _compare(self.inside[-1], self.inside[:-1], self.symbols[:-1], _NEAR, _FAR)
        odd = (last == UNREAD) | (np.isin(last, [FLAG, MINE]) & ~like.alike)
        return bool(odd.sum() > 1 and odd.mean() > 0.4 and (last[odd] != FLAG).any())

    def is_clipped(self) -> bool:
        """Return whether something plain, such as a toolbar, hides the outer part of the row."""
        if len(self.symbols) < 4:
            return False
        near, far = (np.median(self.inside[:, :, band, 6:-6:2], (2, 3)) for band in (_NEAR, _FAR))
        lopsided = np.linalg.norm(near - far, axis=2)
        is_plain = self.inside[-1, :, _FAR].mean(axis=1).std(axis=(0, 1)).max() < _FLAT
        return bool(is_plain and lopsided[-1].max() > 15 + 1.5 * np.quantile(lopsided[:-1], 0.8))


def _joined(before: Floats, row: Floats) -> Bools:
    """Return where a square runs into the next with no seam."""
    middle = SIDE // 2
    path = np.concatenate([before[:, middle:], row[:, :middle]], axis=1)[:, :, 10:-10].mean(axis=2)
    return np.asarray(np.ptp(path, axis=1).max(axis=1) < _COLOUR / 2)


def _clashes(row: Symbols, before: Symbols) -> Bools:
    """Return where a row and the row before it would have a 0 next to a hidden square."""
    hidden, zero = (ndimage.binary_dilation(before == symbol) for symbol in (HIDDEN, "0"))
    return np.asarray(((row == "0") & hidden) | ((row == HIDDEN) & zero))
