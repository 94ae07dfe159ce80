"""Finds the grid lines of a board in a picture.

`seeds` finds places where edges repeat both across and down. The distance is the *pitch*.
`grow` extends a few squares to the whole block of squares that have outlines.
The helpers work on vertical lines. For horizontal lines they get the transposed picture.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

from agent.formats.picture.network import Floats

_SMALLEST = 7  # The smallest pitch, in pixels.
_WINDOW, _STRIDE, _LARGEST = 96, 32, 30  # In pixels, each time that the picture is halved.
_RUN = 4  # An edge counts only if it is this long.
_FAINT = 0.15  # This keeps the blocks of a JPEG from scoring as a perfect grid.
_WORTH_A_TRY = 0.2
_MOST_OBLONG = 1.6  # The long side of a tile is at most this many times the short side.

_FEWEST = 3  # A board has at least this many rows and columns.
_VISIBLE = 1.2  # The smallest step in brightness, out of 255, that counts as a line.
_DRIFT = 0.1  # Two lattices of one board may move apart by this share of a square.
_OVERHANG = 0.1  # This share of a square may lie outside the picture.


class Seed(NamedTuple):
    """A window that extends `reach` from (x, y). Edges repeat at `pitch` across, and at `down`."""

    score: float
    x: float
    y: float
    reach: float
    pitch: float
    down: float


def seeds(grey: Floats) -> list[Seed]:
    """Return the places where a grid may be, the most regular first."""
    found: list[Seed] = []
    scale = 1
    while min(grey.shape) >= 3 * _SMALLEST:
        found += _seeds(grey, scale)
        even = grey[: grey.shape[0] // 2 * 2, : grey.shape[1] // 2 * 2]
        grey = (even[::2, ::2] + even[1::2, ::2] + even[::2, 1::2] + even[1::2, 1::2]) / 4
        scale *= 2
    return sorted(found, reverse=True)


def _seeds(grey: Floats, scale: int) -> Iterator[Seed]:
    height, width = grey.shape
    padding = [(0, max(_WINDOW - size, -size % _STRIDE)) for size in grey.shape]
    grey = np.pad(grey, padding, mode="edge")
    echoes = _autocorrelation(grey), _autocorrelation(grey.T).transpose(1, 0, 2)
    scores, pitches = _first_peaks(np.stack([*echoes, np.minimum(*echoes)]))
    # Tiles are taken to be square, unless each axis does far better with a pitch of its own.
    oblong = 0.6 * scores[:2].min(axis=0) * (pitches[:2].max(0) < _MOST_OBLONG * pitches[:2].min(0))
    best = np.maximum(scores[2], oblong)
    for row, col in np.argwhere(best > _WORTH_A_TRY):
        axes = [0, 1] if oblong[row, col] > scores[2, row, col] else [2, 2]
        across, down = (scale * pitches[axes, row, col]).tolist()
        x, y = (
            (start + min(start + _WINDOW, size)) / 2
            for start, size in ((col * _STRIDE, width), (row * _STRIDE, height))
        )
        yield Seed(float(best[row, col]), x * scale, y * scale, _WINDOW / 2 * scale, across, down)


def _first_peaks(echoes: Floats) -> tuple[Floats, Floats]:
    """Return the height and the place of each first good peak. Twice the pitch scores as well."""
    before, here, after = (echoes[..., _SMALLEST + step : _LARGEST + step] for step in (-1, 0, 1))
    peaks = np.where((here >= before) & (here > after), here, 0)
    lag = np.argmax(peaks >= 0.7 * peaks.max(axis=-1, keepdims=True), axis=-1)
    low, top, high = (
        np.take_along_axis(each, lag[..., None], -1)[..., 0] for each in (before, peaks, after)
    )
    return top, _SMALLEST + lag + (high - low) / (2 * (2 * top - low - high)).clip(1e-6)


def _autocorrelation(grey: Floats) -> Floats:
    """Return, for each window and distance, how well its edges match when moved that far."""
    width = grey.shape[1]
    runs = grey.reshape(-1, _RUN, width).mean(axis=1)
    edges = np.sqrt(np.clip(np.abs(np.diff(runs, axis=1, prepend=runs[:, :1])) - 1, 0, 30))
    bands = edges.reshape(-1, _STRIDE // _RUN, width).mean(axis=1)
    bands = sliding_window_view(bands, _WINDOW // _STRIDE, axis=0).mean(axis=2)
    bands = ndimage.gaussian_filter1d(bands, 0.8) - ndimage.gaussian_filter1d(bands, 8)
    windows = sliding_window_view(bands, _WINDOW, axis=1)[:, ::_STRIDE]
    echo = np.fft.irfft(np.abs(np.fft.rfft(windows, _WINDOW + _STRIDE)) ** 2)[..., :_STRIDE]
    echo /= _WINDOW - np.arange(_STRIDE) / 2
    return np.asarray(echo / (echo[..., :1] + _FAINT**2), np.float32)


@dataclass(frozen=True, eq=False)
class Lattice:
    """The lines between and around the squares, in pixels from the top left corner."""

    xs: Floats
    ys: Floats

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.ys) - 1, len(self.xs) - 1

    @property
    def pitch(self) -> float:
        return _pitch(self.xs)

    @property
    def aspect(self) -> float:
        return _pitch(self.xs) / _pitch(self.ys)

    @property
    def lines(self) -> tuple[tuple[float, ...], tuple[float, ...]]:
        return tuple(self.xs.round(2).tolist()), tuple(self.ys.round(2).tolist())

    def holds(self, x: float, y: float, margin: float) -> bool:
        across = self.xs[0] - margin <= x <= self.xs[-1] + margin
        return bool(across and self.ys[0] - margin <= y <= self.ys[-1] + margin)

    def is_in_step(self, other: "Lattice") -> bool:
        """Return whether the lines of another lattice stay near its own, as far as it goes."""
        for ours, theirs in (self.xs, other.xs), (self.ys, other.ys):
            places = np.interp(theirs, ours, np.arange(len(ours)))
            if np.abs(places - places.round()).max() > 0.22:
                return False
            # Lines that gain steadily on the others have the wrong pitch.
            inside = places[(ours[0] < theirs) & (theirs < ours[-1])]
            steps = np.arange(len(inside))
            if len(inside) > 2 and abs(np.polyfit(steps, inside, 1)[0] - 1) * len(steps) > _DRIFT:
                return False
        return True

    def overlaps(self, other: "Lattice") -> bool:
        pairs = (self.xs, other.xs), (self.ys, other.ys)
        return all(max(a[0], b[0]) < min(a[-1], b[-1]) for a, b in pairs)


def around(grey: Floats, seed: Seed) -> Lattice:
    """Return the few squares around a seed."""
    xs = _first_lines(grey, seed.x, seed.y, seed.reach, seed.pitch)
    return Lattice(xs, _first_lines(grey.T, seed.y, seed.x, seed.reach, seed.down))


def grow(grey: Floats, start: Lattice) -> Lattice | None:
    """Return the largest block of outlined squares that can be reached from these squares."""
    xs, ys = start.xs, start.ys
    seen = set()
    more = 1
    while min(len(xs), len(ys)) > _FEWEST:
        if (state := (len(xs), len(ys))) in seen and more > 4:
            in_shape = 0.9 < _pitch(xs) / _pitch(ys) / start.aspect < 1.1
            is_even = all(np.ptp(np.diff(each)) < 1.5 + 0.1 * _pitch(each) for each in (xs, ys))
            return Lattice(xs, ys) if in_shape and is_even else None
        seen.add(state)
        xs, ys = _extend(xs, more, grey.shape[1]), _extend(ys, more, grey.shape[0])
        if min(len(xs), len(ys)) <= _FEWEST or min(_pitch(xs), _pitch(ys)) < _SMALLEST - 1:
            break
        rows, cols = _best_block(_scores(grey, xs, ys))
        xs, ys = xs[cols.start : cols.stop + 1], ys[rows.start : rows.stop + 1]
        if min(len(xs), len(ys)) > _FEWEST:
            xs, ys = _snap_to_edges(grey, xs, ys), _snap_to_edges(grey.T, ys, xs)
        more += 2
    return None


def snap(grey: Floats, lattice: Lattice) -> Lattice:
    """Return a lattice that was placed roughly, moved onto the edges in the picture."""
    xs, ys = lattice.xs, lattice.ys
    if min(lattice.shape) >= _FEWEST:
        for _ in range(2):
            xs, ys = _snap_to_edges(grey, xs, ys), _snap_to_edges(grey.T, ys, xs)
    return Lattice(xs, ys)


def _pitch(lines: Floats) -> float:
    return float(lines[-1] - lines[0]) / (len(lines) - 1)


def _long_edges(grey: Floats, box: tuple[float, float, float, float], pitch: float) -> Floats:
    """Return, for each column of pixels, the strength of the edges that are longer than a glyph."""
    left, top, right, bottom = (max(round(each), 0) for each in box)
    part = grey[top : bottom : max(int(pitch / 12), 1), left:right]
    steps = np.diff(part, axis=1, prepend=part[:, :1])
    run = round(0.75 * pitch / max(int(pitch / 12), 1))
    rising = ndimage.minimum_filter1d(steps, run, axis=0)
    falling = ndimage.maximum_filter1d(steps, run, axis=0)
    profile = np.zeros(grey.shape[1])
    profile[left:right] = np.sqrt(np.clip(np.maximum(rising, -falling), 0, 60)).mean(axis=0)
    return profile


def _first_lines(grey: Floats, x: float, y: float, reach: float, pitch: float) -> Floats:
    profile = _long_edges(grey, (x - reach, y - reach, x + reach, y + reach), pitch)
    turn = np.sum(profile * np.exp(2j * np.pi * (np.arange(len(profile)) - x) / pitch))
    count = 2 if reach < 3 * pitch else 3
    return np.asarray(x + pitch * (np.angle(turn) / (2 * np.pi) + np.arange(-count, count + 1)))


def _extend(lines: Floats, more: int, size: int) -> Floats:
    pitch = _pitch(lines)
    steps = pitch * np.arange(1, more + 1)
    lines = np.concatenate([lines[0] - steps[::-1], lines, lines[-1] + steps])
    return in_view(lines, size)


def in_view(lines: Floats, size: int) -> Floats:
    """Return the lines of the squares that are in a picture of this size."""
    slack = max(_OVERHANG * _pitch(lines), 1.2)
    return lines[(lines > -slack) & (lines < size + slack)]


def _snap_to_edges(grey: Floats, xs: Floats, ys: Floats) -> Floats:
    """Move the lines onto the edges near them. Squares may differ in width by a pixel."""
    pitch = _pitch(xs)
    profile = _long_edges(grey, (xs[0], ys[0], xs[-1], ys[-1]), pitch)
    inner = xs[1:-1]  # The outer two lie against the frame, which would pull them aside.
    offsets = np.linspace(-0.3, 0.3, 41) * pitch
    for _ in range(3):
        near = np.interp(inner[:, None] + offsets, np.arange(len(profile)), profile)
        near *= np.hanning(len(offsets)) ** 0.5
        weight = near.sum(axis=1) + 1e-3
        inner = inner + near @ offsets / weight
    index = np.arange(len(xs))
    weight = np.minimum(weight, np.median(weight))
    straight = np.polyval(np.polyfit(index[1:-1], inner, 1, w=np.sqrt(weight)), index)
    drift, weight = (
        ndimage.gaussian_filter1d(np.pad(each, 1), 0.8, mode="constant")
        for each in ((inner - straight[1:-1]) * weight, weight)
    )
    drift /= weight
    drift[[0, -1]] += drift[[1, -2]] - drift[[2, -3]]
    return np.asarray(straight + drift * (np.abs(drift).max() > 0.6))


def _lines(grey: Floats, xs: Floats, spans: Floats, pitch: float) -> Floats:
    """Return, for each span of rows and each x, the step in brightness that its thirds share."""
    gap = max(round(pitch / 20), 1)
    reach = max(round(0.1 * pitch), 1)
    columns = np.round(xs).astype(int)[:, None] + np.arange(-reach - gap, reach + gap)
    cuts = np.round(np.linspace(spans[:, 0], spans[:, 1], 4, axis=1)).astype(int)
    cuts = np.clip(cuts, 0, len(grey))
    strips = grey[cuts.min() : cuts.max()][:, np.clip(columns, 0, grey.shape[1] - 1)]
    sums = np.cumsum(np.pad(strips[..., gap:] - strips[..., :-gap], [(1, 0), (0, 0), (0, 0)]), 0)
    means = np.diff(sums[cuts - cuts.min()], axis=1) / np.diff(cuts).clip(1)[..., None, None]
    shared = np.maximum(means.min(axis=1), -means.max(axis=1))
    # A real line is even along its length. The ripple around a digit in a JPEG is not.
    return np.asarray((shared - 0.2 * np.ptp(means, axis=1)).max(axis=2))


def _sides(grey: Floats, xs: Floats, ys: Floats) -> Floats:
    """Return the strength of the left and the right side of each square."""
    inset = 0.14 * _pitch(ys)
    lines = _lines(grey, xs, np.stack([ys[:-1] + inset, ys[1:] - inset], axis=1), _pitch(xs))
    return np.stack([lines[:, :-1], lines[:, 1:]])


def _scores(grey: Floats, xs: Floats, ys: Floats) -> Floats:
    """Score a square above 0 if it has an outline. Scaling can lose lines, so two are enough."""
    outline = np.stack([_sides(grey, xs, ys), _sides(grey.T, ys, xs).transpose(0, 2, 1)])
    sides = np.clip(outline / _VISIBLE - 0.8, -0.8, 1)
    return np.asarray(0.6 * sides.max(axis=1).min(axis=0) + 0.4 * sides.min(axis=(0, 1)))


def _best_block(scores: Floats) -> tuple[slice, slice]:
    """Return the rows and columns of the block with the greatest sum."""
    sums = np.pad(scores.cumsum(axis=0).cumsum(axis=1), [(1, 0), (1, 0)])
    best, block = 0.0, (slice(0, 0), slice(0, 0))
    for top in range(len(scores)):
        bands = sums[top + 1 :] - sums[top]
        gains = bands - np.minimum.accumulate(bands, axis=1)
        extra, right = (int(each) for each in np.unravel_index(gains.argmax(), gains.shape))
        if gains[extra, right] > best:
            left = int(bands[extra, : right + 1].argmin())
            best, block = gains[extra, right], (slice(top, top + extra + 1), slice(left, right))
    return block
