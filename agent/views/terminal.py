"""Draws boards as text. Every colour has a symbol too, so nothing is lost without colour."""

from collections.abc import Callable, Collection, Mapping
from itertools import groupby
from operator import itemgetter

from rich.text import Text

from agent.game.position import Position, Square
from agent.views import heat, short_percent
from rules.kit.facts import BLANK, FLAGGED_MINE, UNKNOWN

Window = tuple[range, range]

_STYLES = {
    **dict(enumerate(["dim", "bright_blue", "green", "red", "magenta", "yellow", "cyan", "", ""])),
    UNKNOWN: "dim",
    BLANK: "dim",
    FLAGGED_MINE: "bold red",
}
_LABELS = {UNKNOWN: "?", FLAGGED_MINE: "F", BLANK: "~", 0: ".", **{n: str(n) for n in range(1, 9)}}

MARKS = "[ ] numbers used, S safe, M mine, G guess, F flag, ? unknown, . no mine near"


def draw(
    position: Position,
    marks: Mapping[int, str] | None = None,
    used: Collection[int] = (),
    window: Window | None = None,
) -> Text:
    """Draw a position, with `marks` on their squares and the `used` numbers in brackets."""
    bracketed = set(used)

    def cell(square: int) -> tuple[str, str]:
        shown = position.status[square]
        if marks and square in marks:
            good = marks[square] in "SG"
            label = f"[{marks[square]}]" if square in bracketed else f" {marks[square]} "
            return label, "bold black on green" if good else "bold white on red"
        if square in bracketed:
            return f"[{_LABELS[shown]}]", "bold reverse"
        return f" {_LABELS[shown]} ", _STYLES[shown]

    return _table(position, cell, 3, window)


def draw_odds(position: Position, risks: Mapping[int, float], best: Square | None) -> Text:
    def cell(square: int) -> tuple[str, str]:
        if square not in risks:
            return f"{_LABELS[position.status[square]]} ", _STYLES[position.status[square]]
        label, style = short_percent(risks[square]), f"black on {heat(risks[square])}"
        label += " " * (len(label) == 1)
        if position.grid.pair(square) == best:
            return f">{label}", f"bold {style}"
        return label, style

    return _table(position, cell, 4, None)


def window_around(position: Position, squares: Collection[int]) -> Window | None:
    """Return the part of the board near these squares, or None if all of it fits on a screen."""
    if position.rows <= 24 and position.cols <= 32:
        return None
    row, col = divmod(min(squares, default=0), position.cols)
    return (
        range(max(row - 5, 0), min(row + 7, position.rows)),
        range(max(col - 8, 0), min(col + 10, position.cols)),
    )


def _table(
    position: Position, cell: Callable[[int], tuple[str, str]], width: int, window: Window | None
) -> Text:
    """Lay out the cells. "..." shows that the board goes on, and "!" marks a square in doubt."""
    rows, cols = window or (range(position.rows), range(position.cols))
    margin, width = len(str(rows[-1])) + 1, max(width, len(str(cols[-1])) + 1)
    head = " " * (margin - 1) + "".join(f"{col:>{width}}" for col in cols)
    pieces, grid = [(head + " ..." * (cols.stop < position.cols), "dim")], position.grid
    for row in rows:
        pieces.append((f"\n{row:>{margin - 1}} ", "dim"))
        for square in range(grid.id(row, cols.start), grid.id(row, cols.stop)):
            label, style = cell(square)
            if square in position.doubt:
                label, style = label.replace("?", "!"), "bold yellow"
            pieces.append((label.rjust(width), style))
    pieces.append(("\n..." * (rows.stop < position.rows), "dim"))
    # Adding a piece is slow, so neighbouring pieces with the same style are joined first.
    runs = groupby(pieces, key=itemgetter(1))
    return Text().append_tokens(("".join(map(itemgetter(0), run)), style) for style, run in runs)
