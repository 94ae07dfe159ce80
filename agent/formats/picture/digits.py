"""Finds the lattice of a board from its digits, so that it needs no grid lines or square tiles."""

from collections.abc import Iterator

import numpy as np
from PIL import Image
from scipy import ndimage

from agent.formats.picture import network
from agent.formats.picture.lattice import Lattice, in_view
from agent.formats.picture.network import Floats
from agent.formats.picture.tiles import cut_boxes

_CONTRASTS = (24, 60)  # The first finds faint digits. The second parts digits from their tiles.
_SHORTEST = 7  # The height of a digit's outline, in pixels.
_MOST_SHAPES = 1200
_FEWEST = 2
_SLACK = 0.15  # A digit may be this share of a square away from its place.
_REACH = 3  # Digits of one board are joined by steps of at most this many squares.


def digit_lattices(image: Image.Image) -> Iterator[tuple[Lattice, int]]:
    """Yield the smallest lattice around each set of like digits in step, and their number."""
    centres, heights = _digits(image)
    while len(heights) >= _FEWEST:
        similar = np.abs(np.log(heights / heights[:, None])) < 0.16
        chosen = similar[similar.sum(axis=1).argmax()]
        pitch = _pitch(centres[chosen], float(np.median(heights[chosen])))
        for points, places in _in_step(centres[chosen], pitch) if pitch.all() else ():
            xs, ys = map(_lines, points.T, places.T, pitch, image.size)
            if min(len(xs), len(ys)) > 1:
                yield Lattice(xs, ys), len(points)
        centres, heights = centres[~chosen], heights[~chosen]


def _digits(image: Image.Image) -> tuple[Floats, Floats]:
    """Return the centre (x, y) and the height of each digit that stands alone."""
    pixels = np.asarray(image, np.int16).transpose(2, 0, 1).copy()
    steps = np.zeros(pixels.shape[1:], np.int16)
    steps[:, 1:-1] = np.abs(pixels[:, :, 2:] - pixels[:, :, :-2]).max(axis=0)
    steps[1:-1] = np.maximum(steps[1:-1], np.abs(pixels[:, 2:] - pixels[:, :-2]).max(axis=0))
    shapes: dict[tuple[int, int], tuple[float, float, float]] = {}
    for contrast in _CONTRASTS:
        for rows, cols in ndimage.find_objects(ndimage.label(steps > contrast)[0]):
            width, height = cols.stop - cols.start, rows.stop - rows.start
            if height >= _SHORTEST and 0.15 < width / height < 1.55:
                x, y = cols.start + width / 2, rows.start + height / 2
                shapes[round(x / 4), round(y / 4)] = x, y, height - 2
    found = np.array(sorted(shapes.values(), key=lambda shape: -shape[2])[:_MOST_SHAPES])
    if not len(found):
        return np.zeros((0, 2)), np.zeros(0)
    centres, reach = found[:, :2], 0.8 * found[:, 2:]
    boxes = np.hstack([centres - reach, centres + reach]).round().astype(int)
    chances = network.chances(cut_boxes(image, boxes.tolist()))
    is_digit = chances[:, np.isin(network.MARKS, network.DIGITS)].sum(axis=1) > 0.7
    return centres[is_digit], found[is_digit, 2]


def _pitch(centres: Floats, height: float) -> Floats:
    """Return the usual distance between digits that are side by side, across and down."""
    apart, pitch = centres[:, None] - centres, np.zeros(2)
    for axis in (0, 1):
        along, aside = apart[..., axis], np.abs(apart[..., 1 - axis])
        gaps = along[(aside < 0.3 * height) & (along > height) & (along < 4.6 * height)]
        if len(gaps):
            gaps = gaps[:: len(gaps) // 300 + 1]
            near = np.abs(gaps / gaps[:, None] - 1) < 0.08
            counts = near.sum(axis=1)
            # Twice the pitch may be as common as the pitch, so take the smallest common gap.
            smallest = np.where(counts >= 0.4 * counts.max(), gaps, np.inf).argmin()
            pitch[axis] = np.median(gaps[np.abs(gaps / gaps[smallest] - 1) < 0.2])
    if not pitch.all():
        return np.full(2, pitch.max())
    return np.asarray(pitch / np.where(pitch > 1.8 * pitch.min(), (pitch / pitch.min()).round(), 1))


def _in_step(centres: Floats, pitch: Floats) -> Iterator[tuple[Floats, Floats]]:
    """Yield each set of digits that are whole squares apart, with the column and row of each."""
    left = np.ones(len(centres), bool)
    places = np.zeros_like(centres)
    while left.any():
        members = [int(left.argmax())]
        left[members] = False
        for member in members:
            steps = (centres - centres[member]) / pitch
            whole = steps.round()
            joined = left & ((np.abs(steps - whole) < _SLACK) & (np.abs(whole) <= _REACH)).all(1)
            places[joined] = places[member] + whole[joined]
            left &= ~joined
            members += np.flatnonzero(joined).tolist()
        # A digit of the clock may be in step by chance, but it has no neighbour.
        apart = np.abs(places[members, None] - places[members]).max(axis=2)
        kept = np.array(members)[(apart == 1).any(axis=1)]
        if len(kept) >= _FEWEST:
            yield centres[kept], places[kept] - places[kept].min(axis=0)


def _lines(centres: Floats, places: Floats, pitch: float, size: int) -> Floats:
    """Return the lines along one axis that best put each digit in the middle of its square."""
    if places.any():
        pitch = np.polyfit(places, centres, 1)[0]
    first = np.median(centres - pitch * places) - pitch / 2
    return in_view(first + pitch * np.arange(places.max() + 2), size)
