"""Reads the squares of one lattice.

Glyphs that look alike are put in a group, and each group is named. Whatever is unclear, or
breaks the rules of the game, is left unread.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from agent.formats.picture import glyphs
from agent.formats.picture.glyphs import FLAG, HIDDEN, UNREAD
from agent.formats.picture.lattice import Floats, Indices
from agent.formats.picture.logic import (
    BoardLogic,
    HiddenTile,
    find_hidden_tile,
    is_new_game,
    read_blanks,
)
from agent.formats.picture.tiles import Tiles, colour

_MOST_CONFLICTS = 3

_LIKE = 0.8  # A glyph needs at least this correlation with a model.
_MARGIN = 0.35  # A name that costs this much more than the best is ruled out.
_LEGIBLE = 8  # A glyph that is fewer pixels high than this needs a wider margin.
_CLASSIC_COLOURS = {
    "1": (0, 0, 255),
    "2": (0, 128, 0),
    "3": (255, 0, 0),
    "4": (0, 0, 128),
    "5": (128, 0, 0),
    "6": (0, 128, 128),
    "8": (128, 128, 128),  # The black 7 has this hue too, but another shape.
}
_NAMES = np.array(glyphs.NAMES)
_DIGIT, _CLOSED = np.char.isdigit(_NAMES), np.isin(_NAMES, [FLAG, glyphs.QUERY])


@dataclass(frozen=True)
class Squares:
    """The symbol of each square. If `fits` is false, there were too many conflicts to trust any.

    `lost` is true if a mine is on show.
    """

    symbols: list[str]
    fits: bool = True
    lost: bool = False

    @property
    def numbers(self) -> int:
        return sum(symbol in "12345678" for symbol in self.symbols)

    @property
    def doubt(self) -> list[int]:
        return [square for square, symbol in enumerate(self.symbols) if symbol == UNREAD]


def read_squares(tiles: Tiles, logic: BoardLogic) -> Squares:
    size = len(tiles.face)
    groups = _group_alike(tiles)
    _name_by_look(groups, tiles, None)
    hidden_tile = find_hidden_tile(tiles, _symbols_of(groups, size, guess=True), logic)
    _name_by_look(groups, tiles, hidden_tile)
    _reject_misplaced(groups, tiles)
    _name_by_classic_colour(groups)
    _name_by_larger_groups(groups)
    symbols = _symbols_of(groups, size)
    if hidden_tile:
        symbols = read_blanks(tiles, symbols, hidden_tile, logic)
    elif any(symbol.isdigit() for symbol in symbols) or not is_new_game(tiles):
        symbols = [UNREAD if symbol == HIDDEN else symbol for symbol in symbols]
    symbols = [HIDDEN if symbol == glyphs.QUERY else symbol for symbol in symbols]

    for zero, hidden in logic.unopened(symbols).items():
        alone = all(symbols[other] != "0" for other in logic.grid.neighbours[zero])
        for square in [zero] if alone else [zero, *hidden]:
            symbols[square] = UNREAD
    for square, around in enumerate(logic.grid.neighbours):
        # A wrong flag can touch a 0, but a blank among many flags is probably a pale number.
        if symbols[square] == "0" and sum(symbols[other] == FLAG for other in around) > 3:
            symbols[square] = UNREAD
    _name_by_logic(groups, symbols, logic)
    for square in _strays(groups, tiles):
        symbols[square] = UNREAD
    lost = any(group.name == glyphs.MINE for group in groups)
    for _ in range(_MOST_CONFLICTS + 1):
        conflict = logic.conflict(symbols)
        if not conflict:
            return Squares(symbols, True, lost)
        for square in conflict:
            symbols[square] = UNREAD
    return Squares(symbols, False, lost)


@dataclass(eq=False)
class _Lookalikes:
    """A group of squares that look alike. `names` are its possible names, the likeliest first."""

    squares: Indices
    shape: Floats
    likeness: Floats
    ink: Floats
    face: Floats
    names: list[str]

    @property
    def name(self) -> str:
        return self.names[0] if len(self.names) == 1 else UNREAD


def _group_alike(tiles: Tiles) -> list[_Lookalikes]:
    """Group the squares that have a glyph. Averaging a group removes scaling and JPEG noise."""
    left = np.flatnonzero(tiles.inked)
    found = []
    while len(left):
        alike = np.arange(len(left)) == 0
        for _ in range(2):
            shape = glyphs.unit(tiles.shape[left[alike]].mean(axis=0))
            ink, face, box = (
                each[left[alike]].mean(axis=0) for each in (tiles.ink, tiles.face, tiles.box)
            )
            alike = (
                (tiles.shape[left] @ shape > 0.93)
                & (_apart(tiles.ink[left], ink) < 0.2 * np.linalg.norm(ink))
                & (_apart(tiles.face[left], face) < 10)
                & (_apart(tiles.box[left], box) < 0.12)
            )
            alike[0] = True
        shape = glyphs.unit(tiles.shape[left[alike]].mean(axis=0, keepdims=True))
        found.append(_Lookalikes(left[alike], shape[0], glyphs.likeness(shape)[0], ink, face, []))
        left = left[~alike]
    return found


def _name_by_look(
    found: Sequence[_Lookalikes], tiles: Tiles, hidden_tile: HiddenTile | None
) -> None:
    """Give each group the names that its shape, its colours and its tile allow."""
    for group in found:
        cost = _cost(group.likeness)
        # Only a flag has two colours, only a 1 is narrow, and a digit has an open tile.
        two_tone = np.clip((tiles.two_tone[group.squares].mean() - 0.15) / 0.25, 0, 1)
        lean = _openness(group, hidden_tile)
        cost += (_NAMES != FLAG) * 2.5 * two_tone
        cost += (_NAMES != "1") * np.clip((0.42 - tiles.aspect[group.squares].mean()) / 0.08, 0, 1)
        cost += _CLOSED * max(lean, 0) + _DIGIT * max(-lean, 0)
        best, *_ = order = np.argsort(cost)
        # Flags vary the most, so a weaker match will do for a coloured mark on a hidden tile.
        bright = _NAMES[best] == FLAG and lean <= 0 and np.linalg.norm(group.ink[1:]) > 8
        floor = _LIKE if _NAMES[best] != FLAG else 0.65 if bright else 0.9
        margin = _MARGIN + 0.2 * max(_LEGIBLE - tiles.height[group.squares].mean(), 0)
        close = [str(_NAMES[each]) for each in order if cost[each] < cost[best] + margin]
        group.names = close if group.likeness[best] >= floor else []


def _reject_misplaced(found: Sequence[_Lookalikes], tiles: Tiles) -> None:
    """Reject marks of an unusual size or place, such as a mouse pointer or a window's edge."""
    for names in (set("12345678"), {FLAG}):
        alike = [group for group in found if names.intersection(group.names[:1])]
        if not alike:
            continue
        usual = np.median(tiles.box[np.concatenate([group.squares for group in alike])], axis=0)
        model = max(alike, key=lambda group: (len(group.squares), group.likeness.max()))
        for group in alike:
            box = tiles.box[group.squares].mean(axis=0)
            if FLAG in names:
                unlike = group.shape @ model.shape < 0.7 or _apart(box, usual) > 0.2
                odd = unlike and len(group.squares) < 4
            else:
                odd = _apart(box[:2], usual[:2]) > 0.11 or abs(box[2] / usual[2] - 1) > 0.25
            if odd or np.abs(box[:2] - 0.5).max() > 0.2 or box[2] < 0.25:
                group.names = []


def _name_by_larger_groups(found: Sequence[_Lookalikes]) -> None:
    """A skin draws each digit one way, so the larger groups rule names out for the smaller."""
    known: dict[str, _Lookalikes] = {}
    for group in sorted(found, key=lambda each: (len(each.names) > 1, -len(each.squares))):
        if len(group.names) > 1:
            first = group.names[0]
            names = [n for n in group.names if n not in known or _same_colours(group, known[n])]
            if first in known and first in names and _stands_out(group, first, known):
                names = [first]
            group.names = names if first in names or known.keys() >= set(names) else []
        if group.name.isdigit() and not _same_ink(group, known.setdefault(group.name, group)):
            group.names = []


def _name_by_classic_colour(found: Sequence[_Lookalikes]) -> None:
    """If 1, 2 and 3 have their classic Windows colours, expect the same of the other digits."""
    hues = [min(_CLASSIC_COLOURS, key=lambda name: _off_classic(group, name)) for group in found]
    if {group.name for group, hue in zip(found, hues) if group.name == hue} >= {"1", "2", "3"}:
        for group, hue in zip(found, hues):
            if group.names[:1] == [hue]:
                group.names = [hue]


def _name_by_logic(found: Sequence[_Lookalikes], symbols: list[str], logic: BoardLogic) -> None:
    """Where only one of a group's digits lets any layout fit, write it into `symbols`."""
    if logic.conflict(symbols):
        return
    for group in found:
        if len(group.names) > 1 and all(name.isdigit() for name in group.names):
            trials = {name: _with(symbols, group, name) for name in group.names}
            group.names = [name for name, trial in trials.items() if not logic.conflict(trial)]
            if len(group.names) == 1:
                symbols[:] = trials[group.name]


def _symbols_of(found: Sequence[_Lookalikes], size: int, guess: bool = False) -> list[str]:
    """Return the symbols, with HIDDEN for a blank. `guess` takes each group's likeliest name."""
    symbols = [HIDDEN] * size
    for group in found:
        name = group.names[0] if guess and group.names else group.name
        for square in group.squares:
            symbols[square] = UNREAD if name == glyphs.MINE else name
    return symbols


def _strays(found: Sequence[_Lookalikes], tiles: Tiles) -> list[int]:
    """Return the squares that, taken alone, look more like another digit than their group's."""
    odd = []
    for group in found:
        if group.name.isdigit() and len(group.squares) > 1:
            cost = _cost(glyphs.likeness(tiles.shape[group.squares]))
            behind = cost[:, [glyphs.NAMES.index(group.name)]] - cost[:, _DIGIT]
            odd += group.squares[behind.max(axis=1) > 0.15].tolist()
    return odd


def _openness(group: _Lookalikes, hidden_tile: HiddenTile | None) -> float:
    """Return a score from -2, for a group on the hidden tile, to 2, for a group on another."""
    if not hidden_tile:
        return 0
    if _apart(group.face[1:], hidden_tile.face[1:]) > 18:
        return 2
    return float(2 * np.clip((np.median(hidden_tile.far[group.squares]) - 0.55) / 0.3, -1, 1))


def _off_classic(group: _Lookalikes, name: str) -> float:
    """Return how far the hue is from the digit's classic one. Blur changes only its strength."""
    return float(
        _apart(glyphs.unit(group.ink), glyphs.unit(colour(_CLASSIC_COLOURS[name]) - group.face))
    )


def _cost(likeness: Floats) -> Floats:
    return np.asarray(np.log(1.01 - likeness))


def _apart(these: Floats, that: Floats) -> Floats:
    return np.asarray(np.linalg.norm(these - that, axis=-1))


def _same_ink(one: _Lookalikes, other: _Lookalikes) -> bool:
    return bool(
        _apart(glyphs.unit(one.ink), glyphs.unit(other.ink)) < 0.25
        or _apart(one.ink + one.face, other.ink + other.face) < 30
    )


def _same_colours(one: _Lookalikes, other: _Lookalikes) -> bool:
    return _same_ink(one, other) and bool(_apart(one.face[1:], other.face[1:]) < 12)


def _stands_out(group: _Lookalikes, name: str, known: dict[str, _Lookalikes]) -> bool:
    """Return whether the group has the colours of this digit, and clearly of no other."""
    colours = {
        digit: np.hypot(_apart(group.ink, other.ink) / 5, _apart(group.face, other.face))
        for digit, other in known.items()
    }
    own = colours.pop(name)
    return bool(own < 5 and min(colours.values(), default=0) > 2 * own + 3)


def _with(symbols: Sequence[str], group: _Lookalikes, name: str) -> list[str]:
    changed = list(symbols)
    for square in group.squares:
        changed[square] = name
    return changed
