"""Tells hidden squares from 0s without knowing the skin.

A number stands on an open tile, and a number that lacks flags touches a hidden one. No 0 touches
a hidden square, so a *patch* of blank squares that touch and look alike is all of one kind.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from agent.formats.picture.logic import HIDDEN, UNREAD, BoardLogic
from agent.formats.picture.network import BLANK, DIGITS, FLAG, Floats
from agent.formats.picture.tiles import SAME, Indices, Tiles

_BATCH = 200
_DISTINCT = 4  # Hidden and open tiles must differ by this much, out of 255.
_HIGHLIGHT = 9  # Up to this many hidden squares may have a colour of their own, as for a hint.


def read_blanks(tiles: Tiles, marks: Sequence[str], logic: BoardLogic) -> list[str]:
    """Return the marks with each BLANK made HIDDEN, 0 or UNREAD."""
    symbols = np.array(marks)
    numbers, blank = np.flatnonzero(np.char.isdigit(symbols)), symbols == BLANK
    if not len(numbers) or not blank.any():
        symbols[blank] = HIDDEN if _is_new_game(tiles, np.flatnonzero(blank)) else UNREAD
        return [str(symbol) for symbol in symbols]
    from_open = tiles.distance(tiles.all, numbers)
    likely = _likely_hidden(marks, from_open, logic)
    gap = float(np.median(from_open[likely])) if likely else 0
    patches = _patches(tiles, np.flatnonzero(blank), max(0.4 * gap, _DISTINCT), logic)
    spare = logic.spare(marks)
    needed = [patch for patch in patches if _is_needed(patch, spare, logic)]
    hidden = [each for each in needed if np.median(from_open[each]) > max(0.2 * gap, _DISTINCT)]
    if not hidden and gap > _DISTINCT:
        hidden = [np.array(likely)[from_open[likely] >= 0.8 * gap]]
    if hidden:
        _name_by_tile(tiles, symbols, patches, np.concatenate(hidden), from_open, gap, logic)
    else:
        symbols[blank] = np.where(from_open < SAME, "0", UNREAD)[blank]
    _spread_hidden(tiles, symbols, blank, logic)
    for patch in patches:
        unread = patch[symbols[patch] == UNREAD]
        # A whole row in a colour of its own is more likely to be a part of the frame.
        if len(unread) <= min(_HIGHLIGHT, min(tiles.shape) - 1):
            beside = set(symbols[_around(unread, logic)]) & {HIDDEN, "0"}
            symbols[unread] = beside.pop() if len(beside) == 1 else UNREAD
    return _right_way_round([str(symbol) for symbol in symbols], logic)


def _right_way_round(symbols: list[str], logic: BoardLogic) -> list[str]:
    """Swap hidden squares and 0s if only then some layout of mines fits the numbers.

    Where each digit tints its tile, a hidden tile may be more like a number's than a 0 is.
    """
    swapped = [{HIDDEN: "0", "0": HIDDEN}.get(symbol, symbol) for symbol in symbols]
    has_room = HIDDEN in symbols and min(logic.spare(swapped).values(), default=-1) >= 0
    is_better = has_room and logic.conflict(symbols) and not logic.conflict(swapped)
    return swapped if is_better else symbols


def _name_by_tile(
    tiles: Tiles,
    symbols: NDArray[np.str_],
    patches: list[Indices],
    hidden: Indices,
    from_open: Floats,
    gap: float,
    logic: BoardLogic,
) -> None:
    """Name each patch by the tiles that it is nearer to. They usually differ by `gap`."""
    numbers = np.flatnonzero(np.char.isdigit(symbols))
    from_hidden = tiles.distance(tiles.all, hidden)
    # A skin gives all its numbers one kind of tile, and all its flags another.
    for kind, apart in (numbers, from_hidden), (np.flatnonzero(symbols == FLAG), from_open):
        if len(kind) > 2:
            symbols[kind[apart[kind] < 0.2 * np.median(apart[kind]) - 1]] = UNREAD
    free = [patch for patch in patches if np.median(from_hidden[patch]) > max(0.25 * gap, 3)]
    if free and not any(np.median(3 * from_open[each] - from_hidden[each]) < 0 for each in free):
        # No blank looks like the tile of a number, so this skin may have a tile for 0 alone.
        largest = max(free, key=len)
        if len(largest) > 2 and _is_ringed(largest, symbols, logic):
            from_open = np.minimum(from_open, tiles.distance(tiles.all, largest))
    lean = from_hidden / (from_hidden + from_open + 1e-6)  # 0 is hidden and 1 is open.
    for patch in patches:
        middle, is_near = np.median(lean[patch]), np.median(from_open[patch]) < gap
        is_like_hidden = middle < 0.4 and np.median(from_hidden[patch]) < 0.7 * gap
        symbols[patch] = HIDDEN if is_like_hidden else "0" if middle > 0.6 and is_near else UNREAD


def _spread_hidden(
    tiles: Tiles, symbols: NDArray[np.str_], blank: NDArray[np.bool_], logic: BoardLogic
) -> None:
    """Name the unread blanks that touch a hidden square and have nearly its colour."""
    hidden = np.flatnonzero(symbols == HIDDEN).tolist() if UNREAD in symbols[blank] else []
    for square in hidden:
        for other in logic.grid.neighbours[square]:
            is_unread = blank[other] and symbols[other] == UNREAD
            if is_unread and tiles.share_colour(square, other):
                symbols[other] = HIDDEN
                hidden.append(other)


def _likely_hidden(marks: Sequence[str], from_open: Floats, logic: BoardLogic) -> list[int]:
    """Return, for each mine that a number lacks, its blank neighbour that looks least open.

    If no number lacks a mine, return the flags and the blanks beside them that look as closed,
    or else the blanks that are far from the colour of any number's tile.
    """
    likely = []
    for number, spare in logic.spare(marks).items():
        blank = [other for other in logic.grid.neighbours[number] if marks[other] == BLANK]
        likely += sorted(blank, key=lambda each: from_open[each])[max(spare, 0) :]
    if likely and np.median(from_open[likely]) > _DISTINCT:
        return likely
    flags = np.flatnonzero(~np.isin(marks, [BLANK, *DIGITS]))  # They may be of any shape.
    beside = [each for each in _around(flags, logic) if marks[each] == BLANK]
    closed = [each for each in beside if from_open[each] > SAME]
    unlike = np.flatnonzero((np.array(marks) == BLANK) & (from_open > 5 * SAME)).tolist()
    return closed or [int(flag) for flag in flags if from_open[flag] > SAME] or unlike


def _patches(tiles: Tiles, blank: Indices, within: float, logic: BoardLogic) -> list[Indices]:
    alike: dict[int, list[int]] = {}
    reach = logic.grid.cols + 1
    for some in np.array_split(blank, len(blank) // _BATCH + 1):
        near = blank[(blank >= some[0] - reach) & (blank <= some[-1] + reach)]
        for square, row in zip(some.tolist(), tiles.unlike(some, near) < within):
            similar = set(near[row].tolist())
            alike[square] = [other for other in logic.grid.neighbours[square] if other in similar]
    patches, left = [], set(alike)
    while left:
        patch = [left.pop()]
        for square in patch:
            patch += left.intersection(alike[square])
            left.difference_update(alike[square])
        patches.append(np.array(patch))
    return patches


def _around(patch: Indices, logic: BoardLogic) -> list[int]:
    return sorted({other for each in patch for other in logic.grid.neighbours[each]} - {*patch})


def _is_needed(patch: Indices, spare: dict[int, int], logic: BoardLogic) -> bool:
    """Return whether some number would have too few closed neighbours if these were open."""
    touched = Counter(other for each in patch for other in logic.grid.neighbours[each])
    return any(times > spare.get(other, 8) for other, times in touched.items())


def _is_ringed(patch: Indices, symbols: NDArray[np.str_], logic: BoardLogic) -> bool:
    """Return whether numbers go round a patch, as they do round 0s. A few flags may be wrong."""
    around = [symbols[other] for other in _around(patch, logic)]
    return sum(symbol.isdigit() for symbol in around) >= 0.8 * len(around)


def _is_new_game(tiles: Tiles, blank: Indices) -> bool:
    """Return whether all blank squares have one raised or tinted tile, as in a new game.

    This rules out squared paper and empty tables, which are flat, and white or black.
    """
    if not len(blank):
        return False
    before, after = np.split(np.median(tiles.rim[:, :, blank], axis=(1, 2)), 2, axis=1)
    raised = (before - after).mean(axis=1).min() > 8
    tinted = 40 < np.median(tiles.face[blank, 0]) < 215
    faces = tiles.face.reshape(*tiles.shape, 3)
    is_blank = np.isin(tiles.all, blank).reshape(tiles.shape)
    steps = np.linalg.norm(np.diff(faces, axis=1), axis=2)[is_blank[:, 1:] & is_blank[:, :-1]]
    return bool((raised or tinted) and steps.max(initial=0) < 25)
