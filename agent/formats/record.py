"""JSON objects that hold a board: its rows under some key, or its size and a list of mines."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from agent.errors import BadInput
from agent.formats.coordinates import from_pairs
from agent.formats.lines import TextLine
from agent.formats.registry import Format, Input, Reading
from agent.formats.text.choice import choose
from agent.formats.text.lists import framed
from agent.formats.text.wrapping import Draft
from agent.game.minefield import position_of
from agent.game.position import EDGES, Position, square_id

_AROUND = re.compile(r"^(?:```|//).*", re.MULTILINE)
_START = re.compile(r'(?:(?:```|//).*\n){0,9}\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:')
_MORE = re.compile(r"\S")
_BOARDS = ("board", "grid", "field", "minefield", "cells", "rows", "map", "position", "data")
_TOTALS = ("total", "mines", "nummines", "minecount", "totalmines", "nmines", "bombs", "numbombs")


def _records(file: Input) -> Iterator[dict[str, Any]]:
    """One object, a list of them, or one a line."""
    text, decoder, at = _AROUND.sub("", file.text.whole), json.JSONDecoder(), 0
    while more := _MORE.search(text, at):
        try:
            value, at = decoder.raw_decode(text, more.start())
        except json.JSONDecodeError as error:
            raise file.error(f"this is not valid JSON: {error.msg}", line=error.lineno) from None
        except (RecursionError, ValueError):
            raise file.error("this JSON is too deep, or has too long a number") from None
        for each in value if isinstance(value, list) else [value]:
            if isinstance(each, dict):
                yield {re.sub("[^a-z]", "", key.lower()): part for key, part in each.items()}


def _read(file: Input) -> Reading:
    readings = [_read_one(file, record) for record in _records(file)]
    if not readings:
        raise file.error("there is no JSON object here")
    return Reading(
        [board for each in readings for board in each.boards],
        [note for each in readings for note in each.notes],
    )


def _read_one(file: Input, record: dict[str, Any]) -> Reading:
    mines = next((record[key] for key in _TOTALS if key in record), None)
    rows = next((found for key in _BOARDS if (found := _rows(record.get(key)))), None)
    if not rows and isinstance(mines, list):
        return _listed(file, record, mines)
    others = (_rows(value) for value in record.values() if isinstance(value, list))
    if not (rows := rows or next(filter(None, others), None)):
        raise file.error('this JSON holds no board, such as rows under the key "board"')
    figure = re.fullmatch(r"(\d{1,9})(?:\.0)?", str(mines))
    total = int(figure[1]) if figure else None
    options = file.options if total is None else replace(file.options, mines=total)
    if options.cut is None and isinstance(cut := record.get("cut"), list):
        options = replace(options, cut=frozenset(edge for edge in EDGES if edge in cut))
    draft = Draft([TextLine(*row) for row in enumerate(rows, start=1)])
    try:
        board, notes, _ = choose(file.text, [draft], replace(options, format=None))
        if isinstance(board, Position):
            board = replace(board, mines=total, cut=options.cut or frozenset())
            pairs = re.findall(r"\[(\d{1,6}), (\d{1,6})\]", str(record.get("doubt")))
            doubt = [square_id((int(row), int(col)), board.grid) for row, col in pairs]
            board = replace(board, doubt=frozenset(doubt))
    except BadInput as error:  # its line is a row, counted from 1
        cause = error.note.cause
        if line := re.search(r"line (\d+)$", error.note.place):
            cause = f"in row {int(line[1]) - 1}, {cause}"
        raise file.error(cause, *error.note.remedies) from None
    if total is None and not isinstance(mines, list | None):
        notes.append(file.note(f"did not take {str(mines)[:20]!r} for the total of mines"))
    if total not in (None, position_of(board).mines):
        notes.append(file.note(f"the rows do not show the {total} mines that the JSON states"))
    return Reading([board], notes)


def _rows(value: object) -> list[str] | None:
    value = value.splitlines() if isinstance(value, str) and "\n" in value else value
    if not isinstance(value, list) or not value:
        return None
    if all(isinstance(row, str) for row in value):
        return [framed(row, quoted=True) for row in value]
    if all(isinstance(row, list) for row in value):
        return [framed(",".join(map(str, row)) + ",", quoted=False) for row in value]
    return None


def _listed(file: Input, record: dict[str, Any], mines: list[Any]) -> Reading:
    """A pair is x, y beside a width and height, and else row, column."""
    x_first = "width" in record
    rows: Any = record.get("height", record.get("rows", record.get("size")))
    cols: Any = record.get("width", record.get("cols", record.get("columns", record.get("size"))))
    pairs = []
    for mine in mines:
        if isinstance(mine, dict):
            x_first = "x" in mine
            names = ("x", "y") if x_first else ("row", "col" if "col" in mine else "column")
            mine = [mine.get(name) for name in names]
        pairs.append(tuple(mine) if isinstance(mine, list) and len(mine) == 2 else (None, None))
    if not all(type(n) is int for n in [rows, cols, *(n for pair in pairs for n in pair)]):
        raise file.error("a list of mines needs pairs of whole numbers, with a width and a height")
    try:
        minefield, assumed = from_pairs(rows, cols, pairs, x_first)
    except BadInput as error:
        raise error.within(file.name) from None
    return Reading([minefield], [file.note(assumed)])


JSON = Format(
    "json",
    "A JSON object with the rows of a board, or with its size and a list of mines",
    (".json",),
    lambda file: bool(_START.match(file.text.whole)),
    _read,
    rank=58,
)
