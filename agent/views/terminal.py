"""Draws boards as text. Every colour has a symbol too, so nothing is lost without colour."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import groupby
from operator import itemgetter

from rich.text import Text

from agent.game.position import Position, Square
from agent.proofs import Drawing, Proof
from agent.views import heat, short_percent
from rules.kit.facts import BLANK, FLAGGED_MINE, UNKNOWN

Window = tuple[range, range]
Cell = tuple[str, str]  # a label and its style

_STYLES = {
    **dict(enumerate(["dim", "bright_blue", "green", "red", "magenta", "yellow", "cyan", "", ""])),
    UNKNOWN: "dim",
    BLANK: "dim",
    FLAGGED_MINE: "bold red",
}
_LABELS = {UNKNOWN: "?", FLAGGED_MINE: "F", BLANK: "~", 0: ".", **{n: str(n) for n in range(1, 9)}}

_INKS = ["bright_blue", "yellow", "magenta", "cyan"]
_KEY_WIDTH = 80

MARKS = "[ ] numbers used, S safe, M mine, G guess, F flag, ? unknown, . no mine near"
PROOF_MARKS = "In a proof, A:1 is a number that still needs 1 mine. (S) and (M) were proved before."


def draw(
    position: Position,
    marks: Mapping[int, str] | None = None,
    used: Collection[int] = (),
    window: Window | None = None,
    styled: bool = True,
) -> Text:
    """Draw a position, with `marks` on their squares and the `used` numbers in brackets.

    It is many times quicker without `styled`, which gives the same text with no colours.
    """
    cells = {square: (f"[{_LABELS[position.status[square]]}]", "bold reverse") for square in used}
    for square, mark in (marks or {}).items():
        cells[square] = f"[{mark}]" if square in cells else f" {mark} ", _mark_style(mark)
    return _table(position, cells, 3, window, styled)


def draw_odds(position: Position, risks: Mapping[int, float], best: Square | None) -> Text:
    def cell(square: int) -> Cell:
        label, style = short_percent(risks[square]), f"black on {heat(risks[square])}"
        label += " " * (len(label) == 1)
        if position.grid.pair(square) == best:
            return f">{label}", f"bold {style}"
        return label, style

    return _table(position, {square: cell(square) for square in risks}, 4)


def draw_proof(position: Position, proof: Proof) -> Text:
    """Draw a proof with its key and caption. `position` is the board before the move."""
    drawing = Drawing.of(proof, position)
    text = Text.assemble((f"{drawing.title}\n", "bold"), _boxed_board(position, drawing))
    numbers = [(each.name, f" is the {each.shown} at {each.square}") for each in drawing.numbers]
    for key in (numbers, [(box.name, f": {box.holds}") for box in drawing.boxes]):
        room = 0
        for name, words in key:
            fits = len(name + words) <= room
            text.append("   " if fits else "\n").append(name, _ink(name)).append(words)
            room = (room if fits else _KEY_WIDTH) - len(name + words) - 3
    text.append("\n" * bool(drawing.phrases))
    for words, is_letter in drawing.phrases:
        text.append(words, _ink(words) if is_letter else "")
    return text


def _ink(name: str) -> str:
    return f"bold {_INKS[Drawing.colour(name) % len(_INKS)]}"


def _boxed_board(position: Position, drawing: Drawing) -> Text:
    """Draw the rows and columns near a proof, with lines round its boxes."""
    rows, cols = drawing.near(position.grid)
    inside: dict[Square, str] = defaultdict(str)
    for box in drawing.boxes:
        for square in box.squares:
            inside[square] += box.name
    cells = {square: (_shortened(names), _ink(names[0])) for square, names in inside.items()}
    for square, mark in drawing.earlier.items():
        cells[square] = f"({mark})", "red" if mark == "M" else "green"
    for square, mark in drawing.marks.items():
        cells[square] = f"{_shortened(inside[square])}={mark}".lstrip("="), _mark_style(mark)
    for number in drawing.numbers:
        cells[number.square] = number.label, f"{_ink(number.name)} reverse"
    width = max(3, len(str(cols[-1])), *(len(label) for label, _ in cells.values()))
    margin = max(len(str(row)) for row in rows)

    def differ(*squares: Square) -> bool:
        return len({inside[square] for square in squares}) > 1

    def rule_above(row: int) -> str:
        """Return the lines that run between this row and the one above."""
        edges = [differ((row - 1, col), (row, col)) for col in cols]
        line = ""
        for col, left, right in zip([*cols, cols[-1] + 1], [False, *edges], [*edges, False]):
            walls = [differ((r, col - 1), (r, col)) for r in (row - 1, row)]
            corner = ("+" if any(walls) else "-") if left or right else "|" if any(walls) else " "
            line += corner + ("-" if right else " ") * width
        return f"\n{' ' * margin}{line.rstrip()}" * any(edges)

    text = Text(" " * margin + "".join(f" {col:^{width}}" for col in cols), end="")
    text.stylize("dim")
    for row in rows:
        text.append("\n..." * (row != rows[0] and row - 1 not in rows), "dim")
        text.append(rule_above(row)).append(f"\n{row:>{margin}}", "dim")
        for col in cols:
            is_gap = col != cols[0] and col - 1 not in cols
            text.append("|" if differ((row, col - 1), (row, col)) else ":" if is_gap else " ")
            shown = drawing.status(position, (row, col))
            label, style = cells.get((row, col), (_LABELS[shown], _STYLES[shown]))
            text.append(label.center(width), style)
        text.append("|" * bool(inside[row, cols[-1]]))
    return text.append(rule_above(rows[-1] + 1))


def _shortened(letters: str) -> str:
    return letters if len(letters) <= 4 else f"{letters[:3]}+"


def _mark_style(mark: str) -> str:
    return "bold black on green" if mark in "SG" else "bold white on red"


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
    position: Position,
    cells: Mapping[int, Cell],
    width: int,
    window: Window | None = None,
    styled: bool = True,
) -> Text:
    """Lay out the squares. Those that have no cell of their own show their status.

    "..." shows that the board goes on, and "!" marks a square in doubt.
    """
    rows, cols = window or (range(position.rows), range(position.cols))
    margin, width = len(str(rows[-1])), max(width, len(str(cols[-1])) + 1)
    usual = {shown: f"{label} ".rjust(width) for shown, label in _LABELS.items()}
    special: dict[int, dict[int, Cell]] = defaultdict(dict)  # by row, and by place in that row
    for square in {*cells, *position.doubt}:
        label, style = cells.get(square, (usual[UNKNOWN], ""))
        if square in position.doubt:
            label, style = label.replace("?", "!"), "bold yellow"
        row, col = divmod(square, position.cols)
        if col in cols:
            special[row][col - cols.start] = label.rjust(width), style
    head = " " * margin + "".join([str(col).rjust(width) for col in cols])
    labels, styles = [head + " ..." * (cols.stop < position.cols)], ["dim"]
    for row in rows:
        first = row * position.cols
        status = position.status[first + cols.start : first + cols.stop]
        labels.append(f"\n{str(row).rjust(margin)} ")
        start = len(labels)
        labels += map(usual.__getitem__, status)
        if styled:
            styles += ["dim", *map(_STYLES.__getitem__, status)]
        for place, (label, style) in special[row].items():
            labels[start + place] = label
            if styled:
                styles[start + place] = style
    labels.append("\n..." * (rows.stop < position.rows))
    if not styled:
        return Text("".join(labels))
    # Adding a piece is slow, so neighbouring pieces with the same style are joined first.
    runs = groupby(zip(labels, [*styles, "dim"]), key=itemgetter(1))
    return Text().append_tokens(("".join(map(itemgetter(0), run)), style) for style, run in runs)
