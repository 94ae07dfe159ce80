"""Models of the digits, flags and other marks, drawn as strokes, and how well ink matches each."""

from functools import cache
from itertools import pairwise, product

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from agent.formats.picture.lattice import Floats

# A square is read as a digit or as one of these symbols. QUERY is a question mark.
HIDDEN, FLAG, UNREAD, QUERY, MINE = "H", "F", "?", "Q", "*"

# A point is two digits, x then y, from 0 to 9, with `m` for the middle.
# Commas separate the strokes, and `#` marks a filled shape.
_DRAWINGS = {
    "1": [
        "12 50 59, 09 99",
        "11 50 59, 09 99",
        "13 50 59, 09 99, #13 50 53",
        "02 70 79",
        "01 50 70 79",
        "m0 m9",
        "40 49, 50 59",
    ],
    "2": [
        "02 11 30 60 81 92 93 75 18 09 99",
        "01 30 60 81 83 65 09 99",
        "02 01 20 70 91 93 74 26 07 09 99",
        "00 80 91 93 84 15 06 09 99",
    ],
    "3": [
        "01 30 60 81 83 54 34, 54 85 96 97 88 69 29 08",
        "00 80 91 93 7m 3m, 7m 96 98 89 09",
        "02 11 30 60 81 83 54 44, 54 85 96 97 88 69 39 18 07",
        "00 90 44 64 96 97 88 69 29 08",
    ],
    "4": [
        "79 70 60 06 96",
        "79 70 60 07 97",
        "30 04 94, 70 79",
        "30 05 95, 70 79",
        "40 06 96, 73 79",
        "00 05 95, 90 99",
    ],
    "5": [
        "80 10 14 43 63 84 96 97 88 69 29 08",
        "80 10 14 33 63 84 96 97 88 69 39 18 07",
        "80 20 15 24 43 63 84 96 97 88 69 39 18 07",
        "90 00 0m 7m 96 98 89 09",
        "90 00 04 84 95 98 89 19 08 07",
        "80 20 04 54 85 96 97 88 69 39 18 07",
    ],
    "6": [
        "80 40 21 03 06 18 39 69 88 97 95 74 44 15",
        "80 10 01 08 19 89 98 96 7m 0m",
        "91 80 10 01 08 19 89 98 95 84 04",
        "91 70 40 11 04 06 18 39 69 88 96 84 63 43 05",
        "60 32 05 07 18 39 69 88 97 95 64 34 05",
    ],
    "7": ["00 90 91 39", "00 90 92 57 59", "00 90 92 49", "00 90 63 46 39", "02 00 90 49"],
    "8": [
        "30 60 81 83 64 34 13 11 30, 34 15 06 07 18 39 69 88 97 96 85 64",
        "10 80 91 98 89 19 08 01 10, 0m 9m",
        "10 80 91 93 7m 2m 03 01 10, 2m 06 08 19 89 98 96 7m",
        "30 60 81 83 6m 3m 13 11 30, 3m 06 08 29 79 98 96 6m",
    ],
    FLAG: [
        "#50 54 02, 50 58, #19 37 67 89",
        "#60 65 12, 60 58, #09 47 67 99",
        "#50 54 22, 50 57, #09 08 47 57 98 99",
        "#60 64 02, 60 58, #09 57 67 99",
        "#50 54 12, 50 59, 19 99",
        "#50 55 02, #09 37 67 99, 55 57",
        "#00 93 05, 00 09",
        "#00 92 04, 00 09",
        "#00 93 06, 00 09",
        "#00 40 61 91 96 66 45 05, 00 09",
        "#00 90 95 05, 00 09",
        "#20 92 25, 20 29, 09 59",
    ],
    QUERY: [
        "02 11 30 60 81 92 83 45 46, 49 49",
        "01 30 60 81 92 83 54 m5 m6, m8 m9",
        "02 11 30 60 81 92 74 m5, m9 m9",
    ],
    MINE: ["#31 61 83 86 68 38 16 13, 40 49, 50 59, 04 94, 05 95, 11 88, 18 81"],
}
NAMES = tuple(_DRAWINGS)
_PLACES = {"m": 4.5, **{str(place): place for place in range(10)}}

# Half the thickness of vertical and horizontal strokes, where a drawing is 9 wide and 9 high.
_PENS = [(0.9, 0.55), (1.4, 0.8), (2.0, 1.0), (1.5, 1.1), (2.6, 1.15), (1.9, 0.4)]
_FLAG_PENS = [(0.4, 0.3), (0.8, 0.5)]
_BLURS = (0.5, 1.1, 1.7)  # In the units of a drawing.
_BENDS = [(0, 0), (-0.1, 0), (0.1, 0), (0, -0.1), (0, 0.1)]
_CANVAS, _ZOOM = 36, 2
_SIDE, _SPREAD = 16, 2.3  # A shape has 16 samples a side, out to 2.3 standard deviations.


def likeness(shapes: Floats) -> Floats:
    """Return the correlation of each shape with the best drawing of each of NAMES."""
    return np.stack([(shapes @ models.T).max(axis=1) for models in _models()], axis=1)


def shapes(inks: Floats, bend: tuple[float, float] = (0, 0)) -> Floats:
    """Return each patch of ink as a unit vector that does not depend on its place or size.

    `bend` moves its middle, down and across.
    """
    centre, spread = moments(inks)
    even = np.linspace(-_SPREAD, _SPREAD, _SIDE)
    samples = centre[..., None] + spread[..., None] * (even + np.outer(bend, np.cos(1.3 * even)))
    weights = np.clip(1 - np.abs(samples[..., None] - np.arange(inks.shape[1]) - 0.5), 0, 1)
    vectors = (weights[:, 0] @ inks @ weights[:, 1].transpose(0, 2, 1)).reshape(len(inks), _SIDE**2)
    return unit(vectors - vectors.mean(axis=1, keepdims=True)).astype(np.float32)


def moments(inks: Floats) -> tuple[Floats, Floats]:
    """Return the centre and the standard deviation of each patch of ink, down and across."""
    profiles = np.stack([inks.sum(axis=2), inks.sum(axis=1)], axis=1)
    shares = profiles / profiles.sum(axis=2, keepdims=True).clip(1e-6)
    places = np.arange(inks.shape[1]) + 0.5
    centre = shares @ places
    return centre, np.sqrt((shares * (places - centre[..., None]) ** 2).sum(axis=2))


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-6))


def sharpen(inks: Floats) -> Floats:
    """Return the ink scaled from 0 to 1, without the faint haze around it."""
    peak = np.quantile(inks, 0.97, axis=(1, 2), keepdims=True)
    peak = np.maximum(peak, 0.6 * inks.max(axis=(1, 2), keepdims=True)).clip(1e-6)
    return np.asarray(np.clip((inks / peak - 0.2) / 0.7, 0, 1))


@cache
def _models() -> list[Floats]:
    models = []
    for name, drawings in _DRAWINGS.items():
        pens = _FLAG_PENS if name in (FLAG, MINE) else _PENS
        inks = np.array([_draw(*each) for each in product(drawings, pens)])
        blurred = [ndimage.gaussian_filter(inks, (0, 0.8 * b * _ZOOM, b * _ZOOM)) for b in _BLURS]
        inks = sharpen(np.concatenate(blurred))
        models.append(np.concatenate([shapes(inks, bend) for bend in _BENDS]))
    return models


def _draw(drawing: str, pen: tuple[float, float]) -> Floats:
    fine = 4 * _ZOOM
    image = Image.new("L", (4 * _CANVAS, 4 * _CANVAS))
    canvas = ImageDraw.Draw(image)
    nib = np.array(pen) * fine
    for stroke in drawing.split(", "):
        points = (
            np.array([[_PLACES[x] for x in point] for point in stroke.strip("#").split()]) + 4.5
        ) * fine
        if stroke.startswith("#"):
            canvas.polygon(points.ravel().tolist(), fill=255)
            continue
        for start, end in pairwise(points):
            dots = np.linspace(start, end, int(np.abs(end - start).max() / 3) + 2)
            for box in np.hstack([dots - nib, dots + nib]).tolist():
                canvas.ellipse(box, fill=255)
    return np.asarray(image.reduce(4), np.float32)
