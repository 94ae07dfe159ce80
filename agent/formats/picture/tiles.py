"""Cuts the squares out of a picture, and measures how alike they look."""

from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from agent.formats.picture import network
from agent.formats.picture.network import SIDE, Floats

Indices = NDArray[np.intp]

# Brightness and two colour differences. The colours count for less, since a JPEG smears them.
_CHANNELS = np.array([[0.299, 0.587, 0.114], [-0.1, -0.2, 0.3], [0.3, -0.25, -0.05]], np.float32)
_INSET = np.minimum(np.arange(SIDE), np.arange(SIDE)[::-1])
_DEPTH = np.minimum.outer(_INSET, _INSET)  # How far each pixel is from the nearest side.
_DEPTHS, _SHIFTS = np.array([0.7, 2, 3.3]), np.linspace(-1.4, 1.4, 7)
SAME = 12  # Tiles of one kind differ by less than this, out of 255.
_SAMPLES = 200  # Of the squares of one kind, this many are enough to compare with.
_MOST_GROUPS = 300  # After this many, each square is left alone.
_NOISE = 3  # Squares that show the same may differ by this much, out of 255.


class Tiles:
    """The squares of a lattice. `pixels` is by row and column, and all else is in reading order."""

    def __init__(self, pixels: Floats) -> None:
        self.pixels = pixels
        self.shape: tuple[int, int] = pixels.shape[:2]
        self.squares = pixels.reshape(-1, SIDE, SIDE, 3)
        self.all = np.arange(len(self.squares))

    @cached_property
    def chances(self) -> Floats:
        """The chance of each mark."""
        return network.chances(self.squares)

    @cached_property
    def ink(self) -> Floats:
        """How much the middle of the square varies in colour."""
        return np.asarray(np.sqrt(self.squares[:, 6:-6, 6:-6].var(axis=(1, 2)).sum(axis=1)))

    @cached_property
    def face(self) -> Floats:
        """The colour of the tile, between its rim and its mark."""
        return np.asarray(np.median(self.squares[:, (_DEPTH >= 4) & (_DEPTH < 7)], axis=1))

    @cached_property
    def rim(self) -> Floats:
        """The brightness at each depth along opposite sides, by axis and by shift."""
        grey = self.squares[..., 0] - self.face[:, :1, None]
        places = np.concatenate([_DEPTHS, SIDE - 1 - _DEPTHS]) + _SHIFTS[:, None]
        weights = np.clip(1 - np.abs(places.clip(0, SIDE - 1)[..., None] - np.arange(SIDE)), 0, 1)
        profiles = [np.median(each[..., 4:-4], axis=2) for each in (grey, grey.swapaxes(1, 2))]
        return np.asarray(np.einsum("anp,sdp->asnd", profiles, weights))

    def unlike(self, these: Indices, those: Indices) -> Floats:
        """Return how much each of these tiles differs from each of those, whatever their marks."""
        apart = squared(self.face[these], self.face[those])
        for rims in self.rim:
            still = rims[len(_SHIFTS) // 2, those]
            shifted = [squared(rim[these], still) for rim in rims]
            apart += np.min(shifted, axis=0) / len(_DEPTHS) / 2
        return np.asarray(np.sqrt(apart))

    def share_colour(self, one: int, other: int) -> bool:
        """Return whether two tiles have nearly the same colour."""
        return bool(np.linalg.norm(self.face[one] - self.face[other]) < SAME)

    def distance(self, these: Indices, samples: Indices) -> Floats:
        """Return how much each of these tiles differs from the most similar of the samples."""
        return np.asarray(self.unlike(these, samples[:: len(samples) // _SAMPLES + 1]).min(axis=1))

    def without_gloss(self, hidden: Indices) -> "Tiles":
        """Return the tiles less the pattern that these hidden ones share, where they have it."""
        some = hidden[:: len(hidden) // _SAMPLES + 1]
        gloss = np.median(self.squares[some] - self.face[some, None, None], axis=0)
        matt = self.squares - gloss * ((_DEPTH[..., None] - 2) / 3).clip(0, 1).astype(np.float32)
        has_it = Tiles(matt[None]).ink < self.ink
        squares = np.where(has_it[:, None, None, None], matt, self.squares)
        return Tiles(squares.reshape(self.pixels.shape))

    @cached_property
    def groups(self) -> list[Indices]:
        """The groups of squares that look alike, in both tile and mark."""
        soft = ndimage.uniform_filter(self.squares, (1, 3, 3, 1))
        middles = soft[:, 5:27:2, 5:27:2].reshape(len(soft), -1)
        left, found = self.all, list[Indices]()
        while len(left) and len(found) < _MOST_GROUPS:
            moved = sliding_window_view(soft[left[0], 3:-3, 3:-3], (22, 22), axis=(0, 1))
            moved = moved[..., ::2, ::2].transpose(0, 1, 3, 4, 2).reshape(25, -1)
            apart = np.sqrt(squared(middles[left], moved).min(axis=1)) / 11
            alike = apart < _NOISE + 0.2 * np.minimum(self.ink[left], self.ink[left[0]])
            alike[alike] = self.unlike(left[alike], left[:1])[:, 0] < 5 * _NOISE
            found.append(left[alike])
            left = left[~alike]
        return [*found, *left[:, None]]


def squared(these: Floats, those: Floats) -> Floats:
    """Return the squared distance of each pair. scipy.spatial could too, but is slow to import."""
    these, those = these.astype(float), those.astype(float)
    lengths = (these**2).sum(axis=1)[:, None] + (those**2).sum(axis=1)
    return np.asarray(lengths - 2 * these @ those.T).clip(0)


def cut(image: Image.Image, xs: Floats, ys: Floats) -> Floats:
    """Return the squares between these lines as small pictures, by row and column."""
    left, top = max(int(xs[0]) - 2, 0), max(int(ys[0]) - 2, 0)
    right, bottom = min(int(xs[-1]) + 3, image.width), min(int(ys[-1]) + 3, image.height)
    pixels = np.asarray(image.crop((left, top, right, bottom)))
    for lines in (ys - top, xs - left):
        pixels = _scale_rows(pixels, lines).swapaxes(0, 1)
    squares = pixels.reshape(len(ys) - 1, SIDE, len(xs) - 1, SIDE, 3).swapaxes(1, 2)
    return np.asarray(squares.astype(np.float32) @ _CHANNELS.T)


def cut_boxes(image: Image.Image, boxes: Iterable[tuple[int, int, int, int]]) -> Floats:
    """Return each box of the picture as if it were a square."""
    squares = [image.crop(box).resize((SIDE, SIDE), Image.Resampling.BICUBIC) for box in boxes]
    return np.asarray(np.array(squares, np.float32) @ _CHANNELS.T)


def _scale_rows(pixels: NDArray[np.uint8], ys: Floats) -> NDArray[np.uint8]:
    """Scale each row of squares to SIDE. Beyond the picture, its last pixels are repeated."""
    above, below = max(int(1 - ys[0]), 0), max(int(ys[-1] + 1 - len(pixels)), 0)
    image = Image.fromarray(np.pad(pixels, [(above, below), (0, 0), (0, 0)], mode="edge"))
    boxes = [(0, top, image.width, bottom) for top, bottom in pairwise(ys + above)]
    size = image.width, SIDE
    rows = [image.resize(size, Image.Resampling.BICUBIC, box) for box in boxes]
    return np.vstack([np.asarray(row) for row in rows])
