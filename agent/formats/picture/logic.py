"""What the rules of Minesweeper say about a reading, which has a symbol for each square.

`BoardLogic` checks that the numbers fit together. It counts a flag as a hidden square, because
the flag may be wrong. The functions tell hidden tiles from open ones without knowing the skin:
a number stands on an open tile, and a number that lacks flags must touch a hidden tile. In the
`symbols` that they receive, every blank square is still HIDDEN.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from agent.formats.picture.glyphs import FLAG, HIDDEN, UNREAD
from agent.formats.picture.lattice import Floats, Indices
from agent.formats.picture.tiles import Tiles
from rules.kit.geometry import Grid
from rules.odds.counting import Constraint, LayoutCounter, smallest_conflict

_STEPS = 300_000

_SAMPLES = 200
_DISTINCT = 4  # Hidden and open tiles must differ by this much, out of 255.
_TOUCHING = np.ones((3, 3))


class BoardLogic:
    """Checks readings of a board that has this grid, and is cut off at these edges."""

    def __init__(self, grid: Grid, cut: Collection[str]) -> None:
        self.grid = grid
        self.cut = frozenset(cut)
        self._counter = LayoutCounter(_STEPS)
        wide = grid.with_margin(cut)
        # For each square, its neighbours beyond a cut edge. They get ids below 0.
        self.unseen = [
            tuple(
                -1 - other
                for other in wide.neighbours[wide.id(*grid.pair(square))]
                if not grid.holds(*wide.pair(other))
            )
            for square in range(grid.rows * grid.cols)
        ]

    def conflict(self, symbols: Sequence[str]) -> list[int]:
        """Return some numbers that cannot all be right, or an empty list."""
        numbers = self._constraints(symbols)
        for (squares, mines), number in numbers.items():
            if mines > len(squares):
                return [number]
        for part in self._counter.count(numbers, 9 * len(symbols), 0).parts:
            if not part.counts:
                return sorted(numbers[each] for each in smallest_conflict(part.constraints, _STEPS))
        return []

    def allows(self, symbols: Sequence[str], mines: int) -> bool:
        """Return whether a reading that has no conflict can have this total of mines."""
        closed = sum(not symbol.isdigit() for symbol in symbols)
        layouts = self._counter.count(self._constraints(symbols), closed, mines)
        return mines <= closed and (bool(layouts.uncounted) or layouts.possible())

    def unopened(self, symbols: Sequence[str]) -> dict[int, list[int]]:
        """Return the hidden squares next to each 0. A real game would have opened them."""
        found = {
            square: [other for other in around if symbols[other] == HIDDEN]
            for square, around in enumerate(self.grid.neighbours)
            if symbols[square] == "0"
        }
        return {square: hidden for square, hidden in found.items() if hidden}

    def _constraints(self, symbols: Sequence[str]) -> dict[Constraint, int]:
        numbers = {}
        for square, symbol in enumerate(symbols):
            if symbol.isdigit():
                around = [n for n in self.grid.neighbours[square] if not symbols[n].isdigit()]
                closed = tuple(sorted([*self.unseen[square], *around]))
                if closed or symbol != "0":
                    numbers[closed, int(symbol)] = square
        return numbers


class HiddenTile(NamedTuple):
    """What a hidden tile looks like in this picture. `face` is its colour.

    `far` is how much each square differs from it, in units of `gap`. `gap` is how much the
    tile of a number usually differs from it, in brightness.
    """

    far: Floats
    gap: float
    face: Floats


def find_hidden_tile(tiles: Tiles, symbols: Sequence[str], logic: BoardLogic) -> HiddenTile | None:
    """Return the hidden tile, or None unless the picture shows both hidden and open tiles."""
    numbers = _numbers(symbols)
    if not len(numbers):
        return None
    votes = _votes(symbols, _from_open(tiles, numbers), logic)
    likely = np.argsort(-votes, kind="stable")[: min(np.count_nonzero(votes), _SAMPLES)]
    if not len(likely):
        return None
    apart = tiles.unlike(np.arange(len(symbols)), likely)
    centre = int((apart[likely] @ votes[likely]).argmin())
    # Tiles of one kind differ a little by where the pixels fall, so keep several samples.
    apart = apart[:, apart[likely, centre] <= 0.4 * np.median(apart[numbers, centre]) + 1e-3]
    far = np.quantile(apart, 0.2, axis=1)
    gap = float(np.median(far[numbers]))
    return HiddenTile(far / gap, gap, tiles.face[likely[centre]]) if gap > _DISTINCT else None


def read_blanks(
    tiles: Tiles, symbols: Sequence[str], hidden_tile: HiddenTile, logic: BoardLogic
) -> list[str]:
    """Return the symbols with each blank square made HIDDEN, 0 or UNREAD."""
    named, numbers = np.array(symbols), _numbers(symbols)
    blank = named == HIDDEN
    named[blank] = UNREAD
    if not len(numbers):
        return [str(symbol) for symbol in named]
    far, near = hidden_tile.far, _from_open(tiles, numbers) / hidden_tile.gap
    lean = far / (far + near + 1e-6)  # 0 is hidden and 1 is open.
    # No 0 touches a hidden square, so blanks that touch each other are of the same kind.
    shape = logic.grid.rows, logic.grid.cols
    plainly, maybe = blank & (lean < 0.4) & (far < 0.5), blank & (lean < 0.55) & (far < 0.9)
    hidden = ndimage.binary_propagation(plainly.reshape(shape), _TOUCHING, maybe.reshape(shape))
    named[hidden.ravel()] = HIDDEN
    patches, _ = ndimage.label(blank.reshape(shape) & ~hidden, _TOUCHING)
    for (patch,) in ndimage.value_indices(patches.ravel(), ignore_value=0).values():
        around = list({other for each in patch for other in logic.grid.neighbours[each]} - {*patch})
        # A window over the board is blank too, but has no numbers around it.
        ringed = 3 * np.isin(named[around], [HIDDEN, UNREAD]).sum() <= len(around)
        enough = 0.51 if len(patch) < 3 else 0.45 if len(patch) < 8 else 0.38
        if ringed and np.median(lean[patch]) > enough and np.median(far[patch]) > 0.5:
            named[patch[(near[patch] < 1.5) & tiles.plain[patch]]] = "0"
    return [str(symbol) for symbol in named]


def is_new_game(tiles: Tiles) -> bool:
    """Return whether all blank squares have one raised or tinted tile, as in a new game.

    This rules out squared paper and empty tables, which are flat, and white or black.
    """
    blank = np.flatnonzero(~tiles.inked)
    if not len(blank):
        return False
    before, after = np.split(np.median(tiles.rim[:, :, blank], axis=(1, 2)), 2, axis=1)
    raised = (before - after).mean(axis=1).min() > 8
    tinted = 40 < np.median(tiles.face[blank, 0]) < 215
    return bool((raised or tinted) and tiles.unlike(blank, blank[[len(blank) // 2]]).max() < 25)


def _numbers(symbols: Sequence[str]) -> Indices:
    return np.flatnonzero([symbol.isdigit() for symbol in symbols])


def _from_open(tiles: Tiles, numbers: Indices) -> Floats:
    """Return how much each square's tile differs from the most similar tile of a number."""
    sample = numbers[:: len(numbers) // _SAMPLES + 1]
    return np.asarray(tiles.unlike(np.arange(len(tiles.face)), sample).min(axis=1))


def _votes(symbols: Sequence[str], from_open: Floats, logic: BoardLogic) -> Floats:
    """Return, for each square, how strongly the numbers and flags suggest that it is hidden."""
    votes = np.zeros(len(symbols))
    for square, symbol in enumerate(symbols):
        around = logic.grid.neighbours[square]
        if symbol.isdigit():
            blank = [other for other in around if symbols[other] == HIDDEN]
            others = sum(not symbols[other].isdigit() for other in around) - len(blank)
            lacking = max(int(symbol) - others - len(logic.unseen[square]), 0)
            for other in sorted(blank, key=lambda each: -from_open[each])[:lacking]:
                votes[other] += lacking / len(blank)
        elif symbol == FLAG:
            votes[square] += 0.01
            votes[[other for other in around if symbols[other] == HIDDEN]] += 0.02
    # If nearly every number has its flags, one misread square must not make the open tile win.
    if flags := [square for square, symbol in enumerate(symbols) if symbol == FLAG]:
        votes[from_open < 0.5 * np.median(from_open[flags])] = 0
    return votes
