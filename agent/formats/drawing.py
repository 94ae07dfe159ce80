"""The boards that this program draws, on a terminal or as SVG."""

import re
from collections.abc import Iterator
from dataclasses import replace
from html import unescape
from itertools import compress, islice, pairwise, takewhile

from agent.errors import BadInput, Note
from agent.formats import native
from agent.formats.lines import TextFile, TextLine
from agent.formats.registry import Format, Input, Reading
from agent.formats.text import fit
from agent.game.minefield import Minefield, Puzzle
from agent.game.position import EDGES, Position, check_size
from rules.kit.facts import BLANK, FLAGGED_MINE, UNKNOWN

_HEADER = re.compile(r"^ *\d{1,6}(?: +\d{1,6})*(?: \.\.\.)? *\n *\d{1,6} [ \[>]", re.MULTILINE)
_LABELLED = re.compile(r"(\d{1,6})( [ \[>].*)")
_CELL = re.compile(r"\[[^\s\]]\]|>?\d\d?%|>?[^\s\d\[\]]|[1-8](?!\d)")
_TITLE = re.compile(r"(\d{1,6}) x (\d{1,6}), (?:(\d[\d,]{0,8}) mines?\b|no total)(.*)")
_STATUS = {".": 0, "F": FLAGGED_MINE, "~": BLANK, **{str(n): n for n in range(1, 9)}}
_MARKS = frozenset("?!SMGX*")  # these, and a percentage, stand on hidden squares
_METADATA = re.compile(r'<metadata id="position">([^<]*)</metadata>')

Table = tuple[TextLine, list[int], list[int], list[str]]  # its header, labels both ways, and cells


def _tables(file: TextFile) -> Iterator[Table | None]:
    """None for a labelled table that is not drawn as this program draws."""
    end = 0
    for header in file.holding(_HEADER):
        if header.number > end:  # a row of numbers looks like a header
            texts = map(str.strip, islice(file.raw, header.number, None))
            lines = list(takewhile(bool, map(_LABELLED.fullmatch, texts)))
            end = header.number + len(lines)
            yield _table(header, [line for line in lines if line])


def _table(header: TextLine, lines: list[re.Match[str]]) -> Table | None:
    cols, cells = [int(label) for label in header.text.rstrip(".").split()], list[str]()
    for line in lines:
        row = _CELL.findall(line[2])
        if len(row) != len(cols) or _CELL.sub("", line[2]).strip():
            return None
        cells += [cell.strip("[]>") for cell in row]
    rows = [int(line[1]) for line in lines]
    known = all(cell in _STATUS or cell in _MARKS or cell.endswith("%") for cell in set(cells))
    counted = all(b - a == 1 for labels in (rows, cols) for a, b in pairwise(labels))
    return (header, rows, cols, cells) if rows and known and counted else None


def _recognise(file: Input) -> bool:
    """People label their own boards too, but from 1, or with . for a hidden square."""
    table = next(_tables(file.text), None)
    if not table or file.options.symbols:
        return False
    _, rows, cols, cells = table
    marked = any(cell in "SG" or cell.endswith("%") for cell in set(cells))
    bracketed = 0 < "".join(_lines(file.text, table)[: len(rows)]).count("[") < len(cells)
    if marked or bracketed or table[0].text.endswith("..."):
        return True
    if "!" in cells and "doubt" not in file.text.whole:  # people write it for a flag
        return False
    if (rows[0], cols[0]) != (0, 0) or ("?" not in cells and not {"X", "*"}.isdisjoint(cells)):
        return False
    return "?" in cells or fit.level(_position(table), None, frozenset()) != fit.MISFIT


def _lines(file: TextFile, table: Table) -> list[str]:
    """Its rows, and the line after them."""
    return file.raw[table[0].number : table[0].number + len(table[1]) + 1]


def _position(table: Table) -> Position:
    _, rows, cols, cells = table
    check_size(len(rows), len(cols), 0)
    doubt = frozenset(square for square, cell in enumerate(cells) if cell == "!")
    status = tuple([_STATUS.get(cell, UNKNOWN) for cell in cells])
    return Position(len(rows), len(cols), None, status, doubt=doubt)


def _read(source: Input) -> Reading:
    file, boards, notes = source.text, [], list[Note]()
    for table in _tables(file):
        if not table:
            notes.append(file.note(None, "left out a table that this program did not draw"))
            continue
        with file.blaming(table[0]):
            boards.append(_board(file, table, notes))
    if not boards:
        raise source.error("there is no board here as this program draws one")
    return Reading(boards, notes)


def _board(file: TextFile, table: Table, notes: list[Note]) -> Puzzle:
    header, rows, cols, cells = table
    position = _position(table)
    if not set("MXG*").isdisjoint(cells):
        notes.append(file.note(None, "took the marks in this drawing for hidden squares"))
    for text in file.raw[max(header.number - 3, 0) : header.number]:
        title = _TITLE.search(text)
        if title and (int(title[1]), int(title[2])) == (position.rows, position.cols):
            cut = frozenset(edge for edge in EDGES if edge in title[4].partition("cut at")[2])
            total = int(title[3].replace(",", "")) if title[3] else None
            position = replace(position, mines=total, cut=cut)
    below = _lines(file, table)[-1].strip() == "..."
    beyond = [rows[0] > 0, header.text.endswith("..."), below, cols[0] > 0]
    if any(beyond):
        cause = f"this is part of a board, so its (0, 0) is ({rows[0]}, {cols[0]}) of the whole"
        notes.append(file.note(header, cause))
        return replace(position, cut=frozenset(compress(EDGES, beyond)))
    if "*" in cells:
        mines = frozenset(square for square, cell in enumerate(cells) if cell in "*F")
        try:
            field = Minefield(replace(position, mines=len(mines)), mines)
        except BadInput:
            return position
        notes[-1] = file.note(None, "took * and F in this drawing for all of its mines")
        return field
    return position


def _read_svg(file: Input) -> Reading:
    if not (found := _METADATA.search(file.text.whole)):
        raise file.error("this is no SVG that this program made")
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
