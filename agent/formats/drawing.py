"""Reads the boards that this program draws, on a terminal or as SVG."""

import re
from collections.abc import Iterator
from dataclasses import replace
from html import unescape
from itertools import compress, pairwise, takewhile
from typing import NamedTuple

from agent.errors import BadInput, Note
from agent.formats import native
from agent.formats.lines import TextFile, TextLine
from agent.formats.registry import Format, Input, Reading
from agent.formats.text.symbols import has_layout
from agent.game.minefield import Minefield, Puzzle
from agent.game.position import EDGES, Position, check_size
from rules.kit.facts import BLANK, FLAGGED_MINE, UNKNOWN

_HEADER = re.compile(r"^ *\d{1,6}(?: +\d{1,6})*(?: \.\.\.)? *\n *\d{1,6} [ \[>]", re.MULTILINE)
_LABELLED = re.compile(r"(\d{1,6})( [ \[>].*)")
_ROW_OR_BORDER = re.compile(r"\d{1,6}[ |].*|[-+| ]+|\.\.\.")
# The line under a proof is its key. A count of mines may have no key, and then it is the caption.
_UNDER_PROOF = re.compile(r"A is the \d at \(|a: \w|\S+ mines? (?:is|are) left\b.*, so ")
_CELL = re.compile(r"\[[^\s\]]\]|>?\d\d?%|>?[^\s\d\[\]]|[1-8](?!\d)")
_TITLE = re.compile(r"(\d{1,6}) x (\d{1,6}), (?:(\d[\d,]{0,8}) mines?\b|no total)(.*)")
_STATUS = {".": 0, "F": FLAGGED_MINE, "~": BLANK, **{str(n): n for n in range(1, 9)}}
_MARKS = frozenset("?!SMGX*")  # these marks and percentages are drawn on hidden squares
_METADATA = re.compile(r'<metadata id="position">([^<]*)</metadata>')


class Drawing(NamedTuple):
    """A drawn board: the line of column labels, the row and column labels, and the cells."""

    header: TextLine
    rows: list[int]
    cols: list[int]
    cells: list[str]


def _drawings(file: TextFile) -> Iterator[Drawing | None]:
    """Yield each labelled table of the file, or None for one that this program did not draw.

    The drawing of a proof is left out. It shows only the squares near the proof, under its letters.
    """

    def below(header: TextLine, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        texts = (file.raw[number].strip() for number in range(header.number, len(file.raw)))
        return filter(None, takewhile(bool, map(pattern.fullmatch, texts)))

    end = past_borders = 0
    for header in file.matching(_HEADER):
        if header.number > end:  # inside a drawing, a row of numbers looks like a header
            if header.number > past_borders:
                past_borders = header.number + len(list(below(header, _ROW_OR_BORDER)))
            if any(map(_UNDER_PROOF.match, file.raw[past_borders : past_borders + 1])):
                continue
            lines = list(below(header, _LABELLED))
            end = header.number + len(lines)
            yield _drawing(header, lines)


def _drawing(header: TextLine, lines: list[re.Match[str]]) -> Drawing | None:
    cols, cells = [int(label) for label in header.text.rstrip(".").split()], list[str]()
    for line in lines:
        row = _CELL.findall(line[2])
        if len(row) != len(cols) or _CELL.sub("", line[2]).strip():
            return None
        cells += [cell.strip("[]>") for cell in row]
    rows = [int(line[1]) for line in lines]
    known = all(cell in _STATUS or cell in _MARKS or cell.endswith("%") for cell in set(cells))
    counted = all(b - a == 1 for labels in (rows, cols) for a, b in pairwise(labels))
    return Drawing(header, rows, cols, cells) if rows and known and counted else None


def _recognise(file: Input) -> bool:
    """Tell a drawing from a typed board, which counts from 1 or has . for a hidden square."""
    drawing = next(_drawings(file.text), None)
    if not drawing or file.options.symbols:
        return False
    _, rows, cols, cells = drawing
    marked = any(cell in "SG" or cell.endswith("%") for cell in set(cells))
    bracketed = 0 < "".join(_lines(file.text, drawing)[: len(rows)]).count("[") < len(cells)
    if marked or bracketed or drawing.header.text.endswith("..."):
        return True
    if "!" in cells and "doubt" not in file.text.whole:  # people write ! for a flag
        return False
    if (rows[0], cols[0]) != (0, 0) or ("?" not in cells and not {"X", "*"}.isdisjoint(cells)):
        return False
    return "?" in cells or has_layout(_position(drawing).without_flags())


def _lines(file: TextFile, drawing: Drawing) -> list[str]:
    """Return the rows of a drawing, and the line after them."""
    return file.raw[drawing.header.number : drawing.header.number + len(drawing.rows) + 1]


def _position(drawing: Drawing) -> Position:
    _, rows, cols, cells = drawing
    check_size(len(rows), len(cols), 0)
    doubt = frozenset(square for square, cell in enumerate(cells) if cell == "!")
    status = tuple([_STATUS.get(cell, UNKNOWN) for cell in cells])
    return Position(len(rows), len(cols), None, status, doubt=doubt)


def _read(source: Input) -> Reading:
    file, boards, notes = source.text, [], list[Note]()
    for drawing in _drawings(file):
        if not drawing:
            notes.append(file.note(None, "ignored a table that this program did not draw"))
            continue
        with file.errors_at(drawing.header):
            boards.append(_board(file, drawing, notes))
    if not boards:
        raise source.error("the file has no board that this program drew")
    return Reading(boards, notes)


def _board(file: TextFile, drawing: Drawing, notes: list[Note]) -> Puzzle:
    header, rows, cols, cells = drawing
    position = _position(drawing)
    if not set("MXG*").isdisjoint(cells):
        notes.append(file.note(None, "read the marks in this drawing as hidden squares"))
    for text in file.raw[max(header.number - 3, 0) : header.number]:
        title = _TITLE.search(text)
        if title and (int(title[1]), int(title[2])) == (position.rows, position.cols):
            cut = frozenset(edge for edge in EDGES if edge in title[4].partition("cut at")[2])
            total = int(title[3].replace(",", "")) if title[3] else None
            position = replace(position, mines=total, cut=cut)
    last = _lines(file, drawing)[-1]
    if re.search(rf"(?<![\d.]){rows[-1] + 1} [ \[>]", last):
        line = TextLine(header.number + len(rows) + 1, last)
        notes.insert(0, file.note(line, "ignored this line, although it looks like the next row"))
    below = last.strip() == "..."
    beyond = [rows[0] > 0, header.text.endswith("..."), below, cols[0] > 0]
    if any(beyond):
        cause = f"this is part of a board. Its (0, 0) is ({rows[0]}, {cols[0]}) of the whole board"
        notes.append(file.note(header, cause))
        return replace(position, cut=frozenset(compress(EDGES, beyond)))
    if "*" in cells:
        mines = frozenset(square for square, cell in enumerate(cells) if cell in "*F")
        try:
            field = Minefield(replace(position, mines=len(mines)), mines)
        except BadInput:
            return position
        notes[-1] = file.note(None, "read * and F in this drawing as all of its mines")
        return field
    return position


def _read_svg(file: Input) -> Reading:
    if not (found := _METADATA.search(file.text.whole)):
        raise file.error("this program did not make this SVG file, so it holds no board")
    return native.read(Input(file.name, unescape(found[1]).encode()))


DRAWING = Format("drawing", "A board as this program prints it", (), _recognise, _read, rank=85)
SVG = Format(
    "svg",
    "A heat map that this program saved",
    (".svg",),
    lambda file: b"<svg" in file.data[:500] and bool(_METADATA.search(file.text.whole)),
    _read_svg,
    aside=True,
)
