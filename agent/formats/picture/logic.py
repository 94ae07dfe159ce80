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
from rules.odds.counting import Constraint, Counter, smallest_conflict

_STEPS = 300_000

_SAMPLES = 200
_DISTINCT = 4  # hidden and open tiles must differ by this much, of 255
_TOUCHING = np.ones((3, 3))


class BoardLogic:
    """A board's shape, and the edges past which it goes on."""

    def __init__(self, grid: Grid, cut: Collection[str]) -> None:
        self.grid = grid
        self.cut = frozenset(cut)
        self._counter = Counter(_STEPS)
        top, right, bottom, left = (edge in cut for edge in ("top", "right", "bottom", "left"))
        wide = Grid(grid.rows + top + bottom, grid.cols + left + right, (-top, -left))
        # The unseen squares around each, with ids below 0.
        self.unseen = [
            tuple(
                -1 - other
                for other in wide.neighbours[wide.id(*grid.pair(square))]
                if not grid.holds(*wide.pair(other))
            )
            for square in range(grid.rows * grid.cols)
        ]

    def conflict(self, symbols: Sequence[str]) -> list[int]:
        """Some numbers that cannot all be right, if there are any."""
        numbers = self._constraints(symbols)
        for (squares, mines), number in numbers.items():
            if mines > len(squares):
                return [number]
        for part in self._counter.count(numbers, 9 * len(symbols), 0).parts:
            if not part.counts:
                return sorted(numbers[each] for each in smallest_conflict(part.constraints, _STEPS))
        return []

    def allows(self, symbols: Sequence[str], mines: int) -> bool:
        """Whether a reading with no conflict can have this total."""
        closed = sum(not symbol.isdigit() for symbol in symbols)
        layouts = self._counter.count(self._constraints(symbols), closed, mines)
        return mines <= closed and (bool(layouts.uncounted) or layouts.possible())

    def unopened(self, symbols: Sequence[str]) -> dict[int, list[int]]:
        """Each 0 that touches hidden squares, which a game would have opened, with those."""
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


class Cover(NamedTuple):
    """`far` is each square's distance from the hidden tile, where a number's usually is 1.

    `gap` is that unit in brightness, and `face` is the hidden tile's colour.
    """

    far: Floats
    gap: float
    face: Floats


def find_cover(tiles: Tiles, symbols: Sequence[str], logic: BoardLogic) -> Cover | None:
    """None unless the picture shows both tiles."""
    numbers = _numbers(symbols)
    if not len(numbers):
        return None
    votes = _votes(symbols, _from_open(tiles, numbers), logic)
    likely = np.argsort(-votes, kind="stable")[: min(np.count_nonzero(votes), _SAMPLES)]
    if not len(likely):
        return None
    apart = tiles.unlike(np.arange(len(symbols)), likely)
    centre = int((apart[likely] @ votes[likely]).argmin())
    # Tiles of one kind differ by where the pixels fall, so several stand for it.
    apart = apart[:, apart[likely, centre] <= 0.4 * np.median(apart[numbers, centre]) + 1e-3]
    far = np.quantile(apart, 0.2, axis=1)
    gap = float(np.median(far[numbers]))
    return Cover(far / gap, gap, tiles.face[likely[centre]]) if gap > _DISTINCT else None


def read_blanks(tiles: Tiles, symbols: Sequence[str], cover: Cover, logic: BoardLogic) -> list[str]:
    """The symbols, with each blank square made HIDDEN, 0 or UNREAD."""
    named, numbers = np.array(symbols), _numbers(symbols)
    blank = named == HIDDEN
    named[blank] = UNREAD
    if not len(numbers):
        return [str(symbol) for symbol in named]
    far, near = cover.far, _from_open(tiles, numbers) / cover.gap
    lean = far / (far + near + 1e-6)  # towards open
    # No 0 touches a hidden square, so a plain case of either speaks for the blanks that it touches.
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
    """Whether the blank squares are one raised or tinted tile, as before the first click.

    Squared paper and empty tables are flat, and white or black.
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
    """How far each square's tile is from the nearest of the numbers' tiles."""
    sample = numbers[:: len(numbers) // _SAMPLES + 1]
    return np.asarray(tiles.unlike(np.arange(len(tiles.face)), sample).min(axis=1))


def _votes(symbols: Sequence[str], from_open: Floats, logic: BoardLogic) -> Floats:
    """How strongly the game says that each square has the hidden tile."""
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
    # Where flags meet nearly every number, one misread square must not elect the open tile.
    if flags := [square for square, symbol in enumerate(symbols) if symbol == FLAG]:
        votes[from_open < 0.5 * np.median(from_open[flags])] = 0
    return votes
