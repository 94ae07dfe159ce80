"""Cuts the squares out of a picture, and separates the tile of each from the ink on it."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from agent.formats.picture import glyphs
from agent.formats.picture.lattice import Floats, Indices, Lattice

_SIDE = 24  # Every square is scaled to this many pixels a side.
_RIM = 3  # This many pixels along each side are never ink.
_PLAIN, _INKED = 17, 28  # The most contrast in an empty square, and the least in a glyph.
_INSET = np.minimum(np.arange(_SIDE), np.arange(_SIDE)[::-1])
_DEPTH = np.minimum.outer(_INSET, _INSET)  # How far each pixel is from the nearest side.
_DEPTHS, _SHIFTS = np.array([0.5, 1.5, 2.5]), np.linspace(-1, 1, 7)
# Brightness and two colour differences. The colours count for less, since a JPEG smears them.
_CHANNELS = np.array([[0.299, 0.587, 0.114], [-0.1, -0.2, 0.3], [0.3, -0.25, -0.05]], np.float32)


@dataclass(frozen=True, eq=False)
class Tiles:
    """What was measured of each square, in reading order. Colours are in `_CHANNELS`."""

    face: Floats  # the colour behind the glyph
    rim: Floats  # the brightness at each depth along opposite sides, by axis and by shift
    inked: NDArray[np.bool_]  # whether there is a glyph
    plain: NDArray[np.bool_]  # whether there is no trace of one
    ink: Floats  # the colour of the glyph, minus the face
    two_tone: Floats  # how far its upper and lower halves differ in hue, from 0 to 2
    shape: Floats  # see `glyphs.shapes`
    box: Floats  # the centre (down, across), height and width of the glyph, in squares
    height: Floats  # of the glyph, roughly, in the picture's pixels
    aspect: Floats  # the width of the ink divided by its height

    def unlike(self, these: Indices, those: Indices) -> Floats:
        """Return how much each of these tiles differs from each of those, despite a small shift."""
        apart = _squared(self.face[these], self.face[those])
        for rims in self.rim:
            still = rims[len(_SHIFTS) // 2, those]
            shifted = [_squared(rim[these], still) for rim in rims]
            apart += np.min(shifted, axis=0) / len(_DEPTHS) / 2
        return np.asarray(np.sqrt(apart))


def measure(image: Image.Image, lattice: Lattice) -> Tiles:
    squares = _cut(image, lattice) @ _CHANNELS.T
    middle = squares[:, _DEPTH >= 6]
    face = np.median(middle, axis=1)
    contrast = np.quantile(np.linalg.norm(middle - face[:, None], axis=2), 0.94, axis=1)
    inked = contrast > _INKED
    inks = np.zeros(squares.shape[:3], np.float32)
    if inked.any():
        face[inked] = _face(squares[inked])
        inks[inked] = glyphs.sharpen(_ink(squares[inked] - face[inked, None, None]))
    apart = squares - face[:, None, None]
    upper, lower = (
        _mean(apart[:, half], inks[:, half] ** 2) for half in (slice(0, 11), slice(14, None))
    )
    box, (_, spread) = _box(inks), glyphs.moments(inks)
    return Tiles(
        face=face,
        rim=_rim(apart[..., 0]),
        inked=inked,
        plain=contrast < _PLAIN,
        ink=_mean(apart, inks**4),
        two_tone=np.linalg.norm(glyphs.unit(upper) - glyphs.unit(lower), axis=1),
        shape=glyphs.shapes(inks),
        box=box,
        height=box[:, 2] * lattice.pitch,
        aspect=spread[:, 1] / spread[:, 0].clip(1e-6),
    )


def colour(rgb: tuple[int, int, int]) -> Floats:
    return np.asarray(_CHANNELS @ rgb)


def _squared(these: Floats, those: Floats) -> Floats:
    """Return the squared distance of each pair. scipy.spatial could too, but is slow to import."""
    these, those = these.astype(float), those.astype(float)
    lengths = (these**2).sum(axis=1)[:, None] + (those**2).sum(axis=1)
    return np.asarray(lengths - 2 * these @ those.T).clip(0)


def _cut(image: Image.Image, lattice: Lattice) -> Floats:
    """Return the squares as an array of small pictures."""
    margin = 2 + round(lattice.pitch / 4)
    left, top = int(lattice.xs[0]) - margin, int(lattice.ys[0]) - margin
    columns = np.arange(left, int(lattice.xs[-1]) + margin).clip(0, image.width - 1)
    rows = np.arange(top, int(lattice.ys[-1]) + margin).clip(0, image.height - 1)
    board = Image.fromarray(np.asarray(image)[rows][:, columns])
    xs, ys = lattice.xs - left, lattice.ys - top
    squares = [
        np.asarray(board.resize((_SIDE, _SIDE), Image.Resampling.LANCZOS, (x0, y0, x1, y1)))
        for y0, y1 in pairwise(ys)
        for x0, x1 in pairwise(xs)
    ]
    return np.array(squares, np.float32)


def _face(squares: Floats) -> Floats:
    """Return each tile's colour. The search starts at the rim, as a glyph may fill the middle."""
    face = np.quantile(squares[:, _DEPTH == 2], (0.35, 0.65), axis=1).mean(axis=0)
    pixels = squares[:, (_DEPTH >= _RIM) & (_DEPTH < 6)]
    for width in (12, 12, 8):
        near = 1 / (1 + ((pixels - face[:, None]) ** 2).sum(axis=2) / width**2) ** 2
        face = (pixels * near[..., None]).sum(axis=1) / near.sum(axis=1, keepdims=True)
    # A grey 8 can be mistaken for the face. Then its "ink" has the other tiles' face colour.
    usual, core = np.median(face, axis=0), squares[:, _DEPTH >= 5]
    boldest = core[
        np.arange(len(core)), np.linalg.norm(core - face[:, None], axis=2).argmax(axis=1)
    ]
    swapped = np.linalg.norm(boldest - usual, axis=1) < 0.8 * np.linalg.norm(face - usual, axis=1)
    grey = np.linalg.norm((face - usual)[:, 1:], axis=1) < 8
    return np.where((swapped & grey)[:, None], usual, face)


def _rim(grey: Floats) -> Floats:
    places = np.concatenate([_DEPTHS, _SIDE - 1 - _DEPTHS]) + _SHIFTS[:, None]
    weights = np.clip(1 - np.abs(places.clip(0, _SIDE - 1)[..., None] - np.arange(_SIDE)), 0, 1)
    profiles = [np.median(each[..., _RIM:-_RIM], axis=2) for each in (grey, grey.swapaxes(1, 2))]
    return np.asarray(np.einsum("anp,sdp->asnd", profiles, weights))


def _ink(apart: Floats) -> Floats:
    """Return how much each pixel differs from the face, ignoring the bevel and the grid lines."""
    ink = np.linalg.norm(apart, axis=3)
    for _ in range(2):
        for depth in (*range(5), *range(-5, 0)):
            ink[:, depth] -= np.sort(ink[:, depth, 1:-1])[:, 1:2]
        ink = ink.clip(0).transpose(0, 2, 1)
    # If the glyph is dark, the light side of the bevel is not ink, and the other way round.
    core = apart[:, 5:-5, 5:-5]
    colour = glyphs.unit(_mean(core, np.linalg.norm(core, axis=3) ** 2))
    along = np.einsum("nyxc,nc->nyx", glyphs.unit(apart), colour)
    ink *= np.clip(2 * along + 0.5, 0, 1)
    ink *= np.clip(_DEPTH / 2 - 0.5, 0, 1)
    # Keep what is joined to the middle.
    flat = np.zeros((3, 3, 3), bool)
    flat[1] = True
    solid = ink > 0.2 * ink[:, 5:-5, 5:-5].max(axis=(1, 2), keepdims=True)
    joined = ndimage.binary_propagation(solid & (_DEPTH >= 5), flat, solid)
    ink *= ndimage.binary_dilation(joined, flat)
    # The two colours of a flag must count equally.
    peaks = ndimage.maximum_filter1d(ink.max(axis=2, keepdims=True), 7, axis=1)
    return np.asarray(ink / np.maximum(peaks, 0.4 * peaks.max(axis=1, keepdims=True)).clip(1e-6))


def _box(inks: Floats) -> Floats:
    inked = np.stack([inks.max(axis=2), inks.max(axis=1)], axis=1).clip(0, 0.7) / 0.7
    size = inked.sum(axis=2)
    middle = inked @ (np.arange(_SIDE) + 0.5) / size.clip(1e-6)
    return np.asarray(np.hstack([middle, size]) / _SIDE)


def _mean(pixels: Floats, weights: Floats) -> Floats:
    total = weights.sum(axis=(1, 2)).clip(1e-6)[:, None]
    return np.asarray(np.einsum("nyxc,nyx->nc", pixels, weights) / total)
