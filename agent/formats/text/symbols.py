"""Lists what the symbols of a board may mean, and checks the resulting board against the game."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from agent.formats.lines import DIGITS, EMPTY
from agent.formats.text.preferences import Broken, Prefer, strong_count, when
from agent.game.minefield import Minefield
from agent.game.position import Position
from rules.kit.facts import BLANK, FLAGGED_MINE, UNKNOWN
from rules.odds.counting import Constraint, LayoutCounter

_STANDARD_GRID = {**dict.fromkeys(["*", "x", "X", "-1"], "mine"), ".": "0", "-": "0"}
_STANDARD_POSITION = {**dict.fromkeys("?#.Hh", "hidden"), **dict.fromkeys("F⚑🚩", "flag")}
STANDARD = frozenset([*_STANDARD_GRID, *_STANDARD_POSITION, *DIGITS])

_USUAL: Broken = ()
_UNUSUAL = (Prefer.USUAL_MEANING,)
_RARE = (Prefer.NO_RARE_MEANING,)
_MEANINGS: list[tuple[Iterable[str], dict[str, Broken]]] = [
    ([*"?HhUu❓❔▒▓█▩", "10"], {"hidden": _USUAL}),
    ("#", {"hidden": _USUAL, "mine": _UNUSUAL}),
    (
        ".-—_·•\u2219□■▢☐░▫▪◻◼◽◾⬜⬛🟦🟩🟫🟨🟧🟪🔲🔳⚪⚫",
        {"hidden": _USUAL, "0": _USUAL, "safe": _RARE},
    ),
    ("oO⭕○", {"hidden": _USUAL, "0": _USUAL, "mine": _UNUSUAL, "safe": _RARE}),
    (["", EMPTY], {"0": _USUAL, "hidden": _UNUSUAL}),
    ([*"Ff⚑⚐🚩🏴🏳🏁⛳P", "11"], {"flag": _USUAL}),
    ("!", {"flag": _USUAL, "mine": _UNUSUAL}),
    ("+", {"flag": _UNUSUAL, "hidden": _UNUSUAL}),
    (["-2"], {"flag": _USUAL, "hidden": _USUAL}),
    ([*"xX×❌✖@*\u2217✱9●🟥", "-1"], {"mine": _USUAL, "hidden": _UNUSUAL}),
    ([*"Mm💣💥✹☼¤", "True"], {"mine": _USUAL}),
    ("Bb", {"0": _USUAL, "mine": _UNUSUAL}),
    ("E", {"safe": _USUAL, "hidden": _UNUSUAL, "0": _UNUSUAL}),
    ("~", {"safe": _USUAL, "hidden": _UNUSUAL}),
    (["S", "False"], {"safe": _USUAL}),
    *[(digit, {digit: _USUAL}) for digit in DIGITS],
]
KNOWN = {symbol: meanings for symbols, meanings in _MEANINGS for symbol in symbols}

_STATUS = {"hidden": UNKNOWN, "flag": FLAGGED_MINE, "mine": FLAGGED_MINE, "safe": BLANK}
_STATUS |= {digit: int(digit) for digit in DIGITS}
_MOST_AMBIGUOUS = 6  # no real board has more symbols that have several meanings
_MOST_NUMBERS = 2000  # on a board with more numbers, each is checked only by itself
_COUNTING_BUDGET = 100_000


class Legend(NamedTuple):
    """One meaning for each symbol of a board."""

    meanings: Mapping[str, str]
    is_minefield: bool
    broken: Broken

    @property
    def standard(self) -> bool:
        return Prefer.STANDARD_SYMBOLS not in self.broken


def legends(used: Iterable[str], given: Mapping[str, str], format: str | None) -> list[Legend]:
    """Return the ways to read these symbols. The formats "grid" and "position" limit the ways."""
    return _legends(tuple(sorted(used)), tuple(given.items()), format)


@lru_cache(maxsize=256)
def _legends(
    used: tuple[str, ...], pairs: tuple[tuple[str, str], ...], format: str | None
) -> list[Legend]:
    given = {symbol: meaning for symbol, meaning in pairs if symbol in used}
    choices = [{given[symbol]: _USUAL} if symbol in given else KNOWN[symbol] for symbol in used]
    if used == ("0", "1") and "1" not in given:
        choices[1] = {"1": _USUAL, "mine": _UNUSUAL}
    if sum(len(each) > 1 for each in choices) > _MOST_AMBIGUOUS:
        return []
    found = []
    for chosen in product(*choices):
        meanings = dict(zip(used, chosen))
        is_minefield = format != "position" and _shows_mines(meanings, given)
        forms = _STANDARD_GRID if is_minefield else _STANDARD_POSITION
        standard = all(s in given or m == forms.get(s, s) for s, m in meanings.items())
        alone = [each for choice, meaning in zip(choices, chosen) for each in choice[meaning]]
        if is_minefield:  # its only rare meaning is a safe square with no number
            alone = [Prefer.ALL_NUMBERS if each in _RARE else each for each in alone]
        broken = (
            *alone,
            *_broken_together(meanings, given, is_minefield, standard),
            *when(not standard, Prefer.STANDARD_SYMBOLS),
        )
        believable = standard or _is_believable(meanings, given, is_minefield, broken)
        if believable and (is_minefield or format != "grid"):
            found.append(Legend(meanings, is_minefield, broken))
    return found


def _shows_mines(meanings: Mapping[str, str], given: Mapping[str, str]) -> bool:
    meant = set(meanings.values())
    empty = meant <= {"0", "safe"} and all(s in given or s in list(".-0E") for s in meanings)
    return "hidden" not in meant and ("mine" in meant or empty)


def _shared_meanings(
    meanings: Mapping[str, str], given: Mapping[str, str], is_minefield: bool
) -> Iterator[tuple[str, set[str], int]]:
    """Yield each meaning that has several symbols, those of them that were guessed, and how many
    symbols too many it has. A grid of mines may mix the standard symbols freely."""
    for meaning in ("hidden", "0", "safe", "mine"):
        symbols = {symbol for symbol in meanings if meanings[symbol] == meaning}
        guessed = symbols - given.keys()
        extra = len({symbol.upper() for symbol in guessed}) + (guessed != symbols) - 1
        if extra > 0 and not (is_minefield and guessed <= STANDARD):
            yield meaning, guessed, extra


def _has_number(meanings: Mapping[str, str], given: Mapping[str, str]) -> bool:
    return any(m in DIGITS and (s in DIGITS or s in given) for s, m in meanings.items())


def _broken_together(
    meanings: Mapping[str, str], given: Mapping[str, str], is_minefield: bool, standard: bool
) -> Broken:
    """Return the preferences that the meanings break in combination."""
    extra = sum(extra for _, _, extra in _shared_meanings(meanings, given, is_minefield))
    no_number = not is_minefield and not _has_number(meanings, given) and len(meanings) > 1
    return (
        *[Prefer.ONE_STANDARD_SYMBOL if standard else Prefer.ONE_SYMBOL_EACH] * extra,
        *when(("flag" if is_minefield else "mine") in meanings.values(), Prefer.MINES_OR_FLAGS),
        *when(no_number, Prefer.SHOWS_A_NUMBER),
    )


def _is_believable(
    meanings: Mapping[str, str], given: Mapping[str, str], is_minefield: bool, broken: Broken
) -> bool:
    """Return whether anyone would write a board in this way. If not, it is a typo."""
    if strong_count(broken) > (1 if Prefer.SHOWS_A_NUMBER in broken else 2):
        return False
    for meaning, guessed, _ in _shared_meanings(meanings, given, is_minefield):
        if meaning == "mine":  # the mine that exploded may have a symbol of its own
            believable = all(KNOWN[symbol].get("mine") == _USUAL for symbol in guessed)
        else:  # a question mark may be a player's mark on a hidden square
            one_other = len(guessed - {"?", "❓"}) < 2 and guessed.isdisjoint(["", EMPTY])
            believable = one_other or guessed <= STANDARD
        if not believable:
            return False
    # A dot or a box is a safe square only on a board that has real numbers.
    if Prefer.NO_RARE_MEANING in broken or Prefer.ALL_NUMBERS in broken:
        symbol_for_zero = any(meaning == "0" != symbol for symbol, meaning in meanings.items())
        if symbol_for_zero or not _has_number(meanings, given):
            return False
    # Rows with m and H are a .mine file that has lost its header. There H is a safe square.
    return "m" not in meanings or "m" in given or meanings.keys().isdisjoint("Hh")


def to_position(cells: Sequence[str], cols: int, legend: Legend) -> Position:
    """Return the position that the cells show. A visible mine becomes a flag."""
    status = {symbol: _STATUS[meaning] for symbol, meaning in legend.meanings.items()}
    return Position(len(cells) // cols, cols, None, tuple(map(status.__getitem__, cells)))


def to_minefield(cells: Sequence[str], cols: int, legend: Legend) -> Minefield:
    """Return the minefield that the cells show, or raise WrongNumber.

    The numbers count as revealed only if the board also has safe squares with no number.
    """
    meant = [legend.meanings[cell] for cell in cells]
    mines = frozenset(s for s, meaning in enumerate(meant) if meaning in ("mine", "flag"))
    covered = [FLAGGED_MINE if meaning == "flag" else UNKNOWN for meaning in meant]
    start = Position(len(cells) // cols, cols, len(mines), tuple(covered))
    kinds = set(legend.meanings.values())
    in_play = "safe" in kinds and any(m in DIGITS and s != "0" for s, m in legend.meanings.items())
    if in_play or kinds & (DIGITS - {"0"}):
        shown = [int(m) if m in DIGITS else status for m, status in zip(meant, covered)]
        checked = Minefield(replace(start, status=tuple(shown)), mines)
        if in_play:
            return checked
    return Minefield(start, mines)


def has_layout(
    board: Position, mines: int | None = None, cut: frozenset[str] = frozenset()
) -> bool:
    """Return whether some layout of mines fits. If that takes long to decide, assume one does."""
    status = board.status
    constraints: list[Constraint] = []
    for square, shown in enumerate(status):
        if shown < 0:
            continue
        around = list(_around(board, square))
        unknowns = tuple([other for other in around if status[other] == UNKNOWN])
        missing = shown - sum([status[other] == FLAGGED_MINE for other in around])
        unseen = _neighbour_count(board, square, cut) - len(around) if cut else 0
        if not 0 <= missing <= len(unknowns) + unseen:
            return False
        if unknowns and not unseen:
            constraints.append((unknowns, missing))
    hidden = status.count(UNKNOWN)
    left = 0 if mines is None else mines - status.count(FLAGGED_MINE)
    if left < 0 or (left > hidden and not cut):
        return False
    if len(constraints) > _MOST_NUMBERS:
        return True
    layouts = LayoutCounter(_COUNTING_BUDGET).count(constraints, hidden, left)
    if not all(part.counts for part in layouts.parts):
        return False
    return mines is None or bool(cut or layouts.uncounted) or layouts.possible()


def _around(board: Position, square: int) -> Iterator[int]:
    """Yield the neighbours without a table, because most wrong readings fail very early."""
    row, col = divmod(square, board.cols)
    for r in range(max(row - 1, 0), min(row + 2, board.rows)):
        for c in range(max(col - 1, 0), min(col + 2, board.cols)):
            if (r, c) != (row, col):
                yield r * board.cols + c


def _neighbour_count(board: Position, square: int, cut: frozenset[str]) -> int:
    """Return how many neighbours a square has, including those beyond the cut edges."""
    row, col = divmod(square, board.cols)
    tall = 1 + (row > 0 or "top" in cut) + (row < board.rows - 1 or "bottom" in cut)
    wide = 1 + (col > 0 or "left" in cut) + (col < board.cols - 1 or "right" in cut)
    return tall * wide - 1


def touches_hidden(board: Position, cells: Sequence[str], symbols: set[str]) -> bool:
    """Return whether one of these symbols is next to a hidden square."""
    status = board.status
    return bool(symbols) and any(
        status[other] == UNKNOWN
        for square, cell in enumerate(cells)
        if cell in symbols
        for other in _around(board, square)
    )
