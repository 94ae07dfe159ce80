"""Reads the squares of one lattice.

Squares that look alike mean the same, so each group of them is named as one. Whatever is unclear,
or breaks the rules of the game, is left unread.
"""

from dataclasses import dataclass

import numpy as np

from agent.formats.picture.blanks import read_blanks
from agent.formats.picture.logic import HIDDEN, UNREAD, BoardLogic
from agent.formats.picture.network import BLANK, DIGITS, FLAG, MARKS, MINE, OTHER, QUERY
from agent.formats.picture.tiles import Tiles

_MOST_CONFLICTS = 3
_MOST_TRIED = 30  # Logic is tried on this many unread groups.
_SURE, _POSSIBLE = 0.99, 0.005  # These are chances that the network gives.
_GLOSS, _FEWEST_GLOSSY = 8, 5  # A skin is glossy if this many hidden tiles have this much ink.
_OTHER_TILE = 25  # Two tiles that differ by this much, out of 255, are of different kinds.
_MARKS, _DIGIT = np.array(MARKS), np.isin(MARKS, DIGITS)


@dataclass(frozen=True)
class Squares:
    """The symbol of each square. If `fits` is false, there were too many conflicts to trust any.

    `mines_shown` counts the mines of a lost game, which are read as hidden squares.
    """

    symbols: list[str]
    fits: bool = True
    mines_shown: int = 0

    @property
    def numbers(self) -> int:
        return sum(symbol in DIGITS for symbol in self.symbols)

    @property
    def doubt(self) -> list[int]:
        return [square for square, symbol in enumerate(self.symbols) if symbol == UNREAD]


def matt(tiles: Tiles, logic: BoardLogic) -> Tiles:
    """Return the tiles without the gloss or the pattern of a hidden tile, which is not ink."""
    blank = tiles.chances[:, MARKS.index(BLANK)] > 0.2
    if np.count_nonzero(tiles.ink[blank] > _GLOSS) < _FEWEST_GLOSSY:
        return tiles
    best = _MARKS[tiles.chances.argmax(axis=1)]
    marks = np.where(blank, BLANK, np.where(tiles.chances.max(axis=1) > 0.9, best, UNREAD))
    hidden = np.flatnonzero(np.array(read_blanks(tiles, marks.tolist(), logic)) == HIDDEN)
    is_glossy = len(hidden) >= _FEWEST_GLOSSY and np.quantile(tiles.ink[hidden], 0.2) > _GLOSS
    return tiles.without_gloss(hidden) if is_glossy else tiles


def read_looks(tiles: Tiles, logic: BoardLogic) -> list[str]:
    """Return what each square seems to be, by its mark and its tile."""
    marks = _marks(tiles)
    symbols = read_blanks(tiles, marks, logic)
    if not (strays := _strays(tiles, marks)):
        return symbols
    other = read_blanks(tiles, _with(marks, strays, UNREAD), logic)
    if tiles.chances[strays].max(axis=1).mean() < _SURE:
        return other
    return other if logic.conflict(symbols) and not logic.conflict(other) else symbols


def _marks(tiles: Tiles) -> list[str]:
    chances = tiles.chances
    marks = np.full(len(chances), UNREAD)
    for group in tiles.groups:
        shared = chances[group].mean(axis=0)
        best = shared.argmax()
        # Many squares can outvote the noise in each, but a square that is alone must be clear.
        rivals = shared[_DIGIT].sum() - shared[best] if _DIGIT[best] else 0
        if MARKS[best] == QUERY:
            rivals = shared[MARKS.index(FLAG)]
        if shared[best] > (0.9 if len(group) < 3 else 0.75) and rivals < 0.02 * len(group):
            marks[group[chances[group, best] > 0.1]] = _MARKS[best]
    sure = chances.max(axis=1) > _SURE
    marks[sure] = _MARKS[chances[sure].argmax(axis=1)]
    if (numbers := np.isin(marks, DIGITS)).any():
        # Gloss and the noise of a JPEG are much fainter than ink.
        faint = tiles.ink < 0.28 * np.median(tiles.ink[numbers])
        if (marks == BLANK).any():  # A pale flag is faint too, but stands out from the noise.
            noise = np.quantile(tiles.ink[marks == BLANK], 0.9)
            faint &= (chances[:, MARKS.index(FLAG)] < 0.1) | (tiles.ink < 1.5 * noise + 1)
            inked = ~faint & (tiles.ink > 3 * np.median(tiles.ink[marks == BLANK]) + _GLOSS)
            marks[inked & (marks == BLANK) & ~sure] = UNREAD
        marks[faint & (chances[:, MARKS.index(BLANK)] > _POSSIBLE)] = BLANK
    return [str(mark) for mark in marks]


def read_squares(tiles: Tiles, logic: BoardLogic) -> Squares:
    symbols = [HIDDEN if symbol == QUERY else symbol for symbol in read_looks(tiles, logic)]
    for zero, hidden in logic.unopened(symbols).items():
        alone = all(symbols[other] != "0" for other in logic.grid.neighbours[zero])
        for square in [zero] if alone else [zero, *hidden]:
            symbols[square] = UNREAD
    marks = np.array(symbols)
    strange = (marks == UNREAD) & (tiles.chances[:, MARKS.index(OTHER)] > 0.5)
    for square in np.flatnonzero(marks == "0").tolist():
        # A wrong flag can touch a 0, but a blank among many flags is probably a pale number. One
        # among strange marks may be a part of a window that covers the board.
        around = list(logic.grid.neighbours[square])
        if (marks[around] == FLAG).sum() > 3 or strange[around].sum() > 1:
            symbols[square] = UNREAD
    if UNREAD in symbols and not logic.conflict(symbols):
        _name_by_logic(tiles, symbols, logic)
    shown = [square for square, symbol in enumerate(symbols) if symbol == MINE]
    # A wrong flag is often shown as a crossed mine, so not every mine must fit the numbers.
    is_lost = any(not logic.conflict(symbols, [square]) for square in shown[:3])
    symbols = _with(symbols, shown, HIDDEN if is_lost else UNREAD)
    for _ in range(_MOST_CONFLICTS + 1):
        conflict = logic.conflict(symbols)
        if not conflict:
            return Squares(symbols, True, len(shown) * is_lost)
        for square in conflict:
            symbols[square] = UNREAD
    return Squares(symbols, False)


def _strays(tiles: Tiles, symbols: list[str]) -> list[int]:
    """Return the squares that seem to show a digit, but are not on the tile of that digit.

    A slim flag can look just like a 1. The true 1 has the tile that is most like other numbers'.
    """
    marks, strays = np.array(symbols), list[int]()
    is_open = np.char.isdigit(marks)
    for digit in set(DIGITS) & set(symbols):
        same, others = np.flatnonzero(marks == digit), np.flatnonzero(is_open & (marks != digit))
        if len(others):
            apart = tiles.distance(same, others)
            strays += same[apart > apart.min() + _OTHER_TILE].tolist()
    return strays


def _chances(tiles: Tiles, symbols: list[str], group: list[int]) -> dict[str, float]:
    """Return the chance of each mark for a group, in the light of its tile.

    What might be a flag is no digit if that digit is seen elsewhere on other tiles. Nor is it a
    flag if the flags are.
    """
    chances = dict(zip(MARKS, tiles.chances[group].mean(axis=0)))
    numbers = np.flatnonzero(np.isin(symbols, DIGITS))
    seen = [digit for digit in DIGITS if symbols.count(digit) > 1]
    is_flag_like = seen and len(group) > 1 and chances[FLAG] > _POSSIBLE
    if is_flag_like and tiles.distance(np.array(group), numbers).min() > _OTHER_TILE:
        chances[FLAG] += sum(chances[digit] for digit in seen)
        chances.update(dict.fromkeys(seen, 0))
    flags = np.flatnonzero(np.array(symbols) == FLAG)
    if len(flags) > 1 and tiles.distance(np.array(group), flags).min() > _OTHER_TILE:
        chances[FLAG] = 0
    return chances


def _name_by_logic(tiles: Tiles, symbols: list[str], logic: BoardLogic) -> None:
    """Name each unread group for which the game allows only one of the marks that it resembles."""
    no_flags = FLAG not in symbols
    groups = [[int(each) for each in group if symbols[each] == UNREAD] for group in tiles.groups]
    for unread in sorted(filter(None, groups), key=len, reverse=True)[:_MOST_TRIED]:
        chances = _chances(tiles, symbols, unread)
        likely = [mark for mark in (*DIGITS, FLAG) if chances[mark] > _POSSIBLE]
        allowed = [mark for mark in likely if _allows(symbols, unread, mark, logic)]
        is_known = sum(chances[mark] for mark in likely) > 0.5
        least = _POSSIBLE if FLAG not in allowed and _is_open_tile(tiles, symbols, unread) else 0.1
        if is_known and len(allowed) == 1 and chances[allowed[0]] > least:
            symbols[:] = _with(symbols, unread, allowed[0])
        elif sum(chances[mark] for mark in (FLAG, MINE, QUERY, OTHER)) > 0.7:
            # A strange mark that stands on mines is the flag, unless the skin has another.
            is_flag = chances[MINE] < 0.1 and (no_flags or chances[FLAG] > 0.3)
            is_like_mine = MINE in symbols or chances[MINE] > (0.2 if len(unread) > 2 else 0.6)
            is_mine = is_like_mine and not is_flag and not logic.conflict(symbols, unread)
            if is_mine or _are_mines(symbols, unread, logic):
                symbols[:] = _with(symbols, unread, FLAG if is_flag else MINE)


def _is_open_tile(tiles: Tiles, symbols: list[str], squares: list[int]) -> bool:
    """Return whether these squares have a tile much more like a number's than a closed one's."""
    numbers, closed = (np.flatnonzero(np.isin(symbols, each)) for each in (DIGITS, [HIDDEN, FLAG]))
    if not len(numbers) or not len(closed):
        return False
    near, far = (tiles.distance(np.array(squares), each).mean() for each in (numbers, closed))
    return bool(2 * near < far)


def _allows(symbols: list[str], squares: list[int], mark: str, logic: BoardLogic) -> bool:
    return not logic.conflict(_with(symbols, squares, mark), squares if mark == FLAG else ())


def _are_mines(symbols: list[str], squares: list[int], logic: BoardLogic) -> bool:
    """Return whether the numbers need mines on most of these squares, and on several.

    That says nothing if every hidden tile has the same mark.
    """
    spare = logic.spare(symbols)
    needed = [s for s in squares if any(spare.get(n) == 0 for n in logic.grid.neighbours[s])]
    return HIDDEN in symbols and len(needed) >= max(3, len(squares) / 2)


def _with(symbols: list[str], squares: list[int], symbol: str) -> list[str]:
    return [symbol if square in squares else old for square, old in enumerate(symbols)]
