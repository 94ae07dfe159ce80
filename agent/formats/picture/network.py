"""A small convolutional network that says which mark a square shows.

Its weights are in network.npz. `tests/pictures/train.py` makes them from skins that it draws.
"""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]

BLANK, FLAG, QUERY, MINE, OTHER = "-", "F", "Q", "*", "?"  # QUERY is a question mark.
DIGITS = tuple("12345678")
MARKS = (BLANK, *DIGITS, FLAG, QUERY, MINE, OTHER)
SIDE = 32  # Every square is scaled to this many pixels a side.
WEIGHTS = Path(__file__).with_name("network.npz")

_FAINT = 14  # This keeps the noise on an empty square from being scaled up into ink.
_BATCH = 256


def chances(squares: Floats) -> Floats:
    """Return, for each square, the chance of each of MARKS."""
    batches = [squares[start : start + _BATCH] for start in range(0, len(squares), _BATCH)]
    scores = np.concatenate([_scores(normalised(batch)) for batch in batches])
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def normalised(squares: Floats) -> Floats:
    """Return the squares in three channels that do not depend on the skin's colours.

    They hold how far each pixel is from the usual colour of its square: along the colour of the
    ink, in brightness alone, and in any direction.
    """
    usual = np.median(squares[:, 2:-2:2, 2:-2:2].reshape(len(squares), -1, 3), axis=1)
    apart = squares - usual[:, None, None]
    size = np.sqrt(np.einsum("nyxc,nyxc->nyx", apart, apart))
    middle = np.s_[:, 7:-7, 7:-7]
    ink = np.einsum("nyxc,nyx->nc", apart[middle], size[middle])
    ink /= np.linalg.norm(ink, axis=1, keepdims=True) + 1e-6
    along = np.einsum("nyxc,nc->nyx", apart, ink)
    bright = apart[..., 0] * np.sign(ink[:, :1, None])
    scale = size[middle].max(axis=(1, 2))[:, None, None, None] + _FAINT
    return np.asarray(np.stack([along, bright, size], axis=3) / scale).clip(-1.5, 1.5)


def _scores(values: Floats) -> Floats:
    """Run the network. Each layer is a convolution that steps by 2 pixels."""
    for index, (kernel, bias) in enumerate(_layers()):
        if index:
            values = np.maximum(values, 0)
        if values.shape[1] > len(kernel):
            values = np.pad(values, [(0, 0), (1, 1), (1, 1), (0, 0)])
        windows = sliding_window_view(values, kernel.shape[:2], axis=(1, 2))[:, ::2, ::2]
        values = np.tensordot(windows.transpose(0, 1, 2, 4, 5, 3), kernel, 3) + bias
    return values[:, 0, 0]


@cache
def _layers() -> list[tuple[Floats, Floats]]:
    with np.load(WEIGHTS) as file:
        arrays = [file[name].astype(np.float32) for name in file.files]
    return list(zip(arrays[::2], arrays[1::2]))
