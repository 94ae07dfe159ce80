"""The formats of other programs: `.mbf` files, links, lists of coordinates, and JSON."""

import json
import re
from codecs import BOM_UTF16_BE
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from agent.errors import BadInput
from agent.formats.lines import SEARCH_LIMIT, TextLine, whole_number
from agent.formats.registry import Format, Input, Reading, Writer
from agent.formats.text.choice import choose
from agent.formats.text.rows import found_without_rows, framed_row
from agent.formats.text.tables import Crop
from agent.formats.writing import extras
from agent.game.minefield import Minefield, Puzzle, playable, position_of
from agent.game.position import EDGES, Position, check_size, square_id
from rules.kit.words import count

# `.mbf` and `.abf` files have a byte for the width, a byte for the height and two bytes for the
# count of mines. Then they have a byte for the column and a byte for the row of each mine.


def _recognise_mbf(file: Input) -> bool:
    if len(file.data) == 4 + 2 * int.from_bytes(file.data[2:4], "big"):
        with suppress(BadInput):
            return bool(_decode_mbf(file.data))
    return False


def resembles_mbf(file: Input) -> bool:
    """Return whether a file that no format can read is probably a damaged .mbf."""
    cols, rows, high = file.data[:3].ljust(3, b"\xff")
    fits = high == 0 and 4 <= len(file.data) <= 4 + 2 * rows * cols
    return (fits and not file.data.startswith(BOM_UTF16_BE)) or file.suffix in MBF.extensions


def read_mbf(file: Input) -> Reading:
    try:
        return Reading([_decode_mbf(file.data)])
    except BadInput as error:
        raise file.error(f"this is not a valid .mbf file: {error}") from None


def _decode_mbf(data: bytes) -> Minefield:
    if len(data) < 4:
        raise BadInput("it ends inside the 4-byte header")
    cols, rows, mines = data[0], data[1], int.from_bytes(data[2:4], "big")
    if len(data) != 4 + 2 * mines:
        size = f"{count(mines, 'mine')}, which take {4 + 2 * mines:,} bytes"
        raise BadInput(f"bytes 2 and 3 say {size}, but the file has {len(data):,}")
    seen: set[tuple[int, int]] = set()
    for offset in range(4, len(data), 2):
        row, col = square = data[offset + 1], data[offset]
        if row >= rows or col >= cols or square in seen:
            cause = "is listed twice" if square in seen else f"is off the {rows} x {cols} board"
            raise BadInput(f"at byte {offset}, the mine at {square} {cause}")
        seen.add(square)
    return Minefield.from_mines(rows, cols, seen)


def _write_mbf(boards: list[Puzzle]) -> bytes:
    minefield = playable(boards[0])
    size = minefield.position
    if max(size.rows, size.cols) > 255:
        raise BadInput(f"the mbf format holds at most 255 x 255, not {size.rows} x {size.cols}")
    places = [byte for row, col in minefield.mine_squares for byte in (col, row)]
    return bytes([size.cols, size.rows, *minefield.mines.to_bytes(2, "big"), *places])


MBF = Format(
    "mbf",
    "A board file of Arbiter or Viennasweeper",
    (".mbf", ".abf"),
    _recognise_mbf,
    read_mbf,
    Writer(_write_mbf, extras),
    rank=10,
)


# JSMinesweeper, LlamaSweeper and PTTACG put a board in a link. `b` is 1, 2 or 3 for a standard
# size, or else the width and the height with the same number of digits each. `m` is the mines in
# reading order, with five squares in each base-32 digit and the high bit first.

_ADDRESS = "https://llamasweeper.com/#/game/board-editor"
_PRESETS = {"1": (9, 9), "2": (16, 16), "3": (16, 30)}
_BASE_32 = "0123456789abcdefghijklmnopqrstuv"
_LINK = re.compile(r"\b(?:b=\w{0,20}&(?:\S{0,200}?[&;])?m=|m=\w*&(?:\S{0,200}?[&;])?b=)")


def _is_link(text: str) -> bool:
    return bool(_LINK.search(text) or re.match("https?://", text))


def _recognise_link(file: Input) -> bool:
    lone = re.fullmatch(r"\s*https?://\S+\s*", file.text.whole)
    return bool(lone) or ("m=" in file.text.whole and found_without_rows(file.text, _LINK))


def _read_link(source: Input) -> Reading:
    file, boards = source.text, []
    for line in file.matching(_LINK):
        with file.errors_at(line):
            boards += [_decode_link(word) for word in line.text.split() if _LINK.search(word)]
    if not boards:
        raise source.error(
            "this kind of link cannot be read. Only a link with the board in its b= and m= "
            "parameters can be, and no page is downloaded"
        )
    return Reading(boards)


def _decode_link(link: str) -> Minefield:
    query = dict(re.findall(r"\b([bm])=([0-9A-Za-z]*)", link))
    size, digits = query["b"], query["m"].lower()
    if size not in _PRESETS and not (size.isdigit() and len(size) % 2 == 0):
        raise BadInput(f"b must be 1, 2, 3, or the width and height in equal halves, not {size!r}")
    half = len(size) // 2
    rows, cols = _PRESETS.get(size) or (whole_number(size[half:]), whole_number(size[:half]))
    check_size(rows, cols, 0)
    if strange := set(digits) - set(_BASE_32):
        raise BadInput(f"m has {min(strange)!r}, which is not 0 to 9 or a to v")
    if len(digits) != (wanted := (rows * cols + 4) // 5):
        raise BadInput(
            f"for {rows} x {cols} squares, m must have {wanted} digits, not {len(digits)}"
        )
    bits = "".join([f"{int(digit, 32):05b}" for digit in digits])
    if "1" in bits[rows * cols :]:
        raise BadInput("m has a mine past the last square, so the link was not copied exactly")
    mines = [divmod(square, cols) for square, bit in enumerate(bits) if bit == "1"]
    return Minefield.from_mines(rows, cols, mines)


def _encode_link(minefield: Minefield) -> str:
    rows, cols = minefield.position.rows, minefield.position.cols
    half = len(str(max(rows, cols)))
    presets = {shape: name for name, shape in _PRESETS.items()}
    size = presets.get((rows, cols), f"{cols:0{half}}{rows:0{half}}")
    values = [0] * ((rows * cols + 4) // 5)
    for square in minefield.mine_ids:
        values[square // 5] |= 16 >> square % 5
    return f"{_ADDRESS}?b={size}&m={''.join([_BASE_32[value] for value in values])}\n"


def _write_links(boards: list[Puzzle]) -> bytes:
    return "".join(_encode_link(playable(board)) for board in boards).encode()


LINK = Format(
    "link",
    "A link with b= and m=",
    (".link",),
    _recognise_link,
    _read_link,
    Writer(_write_links, extras, several=True),
    rank=75,
    inline=_is_link,
)


# A list of coordinates has the size, the count of mines, and then a line `x, y` for each mine.

Pair = tuple[int, int]

_NUMBERS = re.compile(
    r"(?i:size\W+|mines\W+)?[(\[]?\s*\d+(?:(?:\s*[,;|xX×]\s*|\s+)\d+){0,2}\s*[)\]]?"
)


def _number_lines(file: Input, most: int | None = None) -> list[tuple[TextLine, list[int]]]:
    """Return the lines of numbers. If one of the first `most` lines is a row, return none."""
    found = []
    for number, text in islice(file.text.lines(), most):
        line = TextLine(number, text[:200])
        if _NUMBERS.fullmatch(line.bare):
            found.append((line, [whole_number(each) for each in re.findall(r"\d+", line.bare)]))
        elif most and line.resembles_row("012345678*.?xF-") and not line.text.startswith("#"):
            return []
    return found


def _header_length(lengths: list[int]) -> int:
    """Return how many lines the size and the count take up, or 0 if this is no list of mines."""
    head = 1 if lengths[:1] == [3] else 2 if lengths[:2] in ([1, 1], [2, 1]) else 0
    return head if lengths[head:] and set(lengths[head:]) == {2} else 0


def _recognise_coordinates(file: Input) -> bool:
    lines = _number_lines(file, SEARCH_LIMIT // 20)
    head = _header_length([len(numbers) for _, numbers in lines])
    # A full board may have a row such as 1x2.
    return bool(head and lines[head - 1][1][-1]) and not any(
        "x" in line.bare.lower() for line, _ in lines[head:]
    )


def _read_coordinates(source: Input) -> Reading:
    file, lines = source.text, _number_lines(source)
    if not (head := _header_length([len(numbers) for _, numbers in lines])):
        raise source.error("a list of mines needs the size, the count, and a line x, y for each")
    *size, mines = [number for _, numbers in lines[:head] for number in numbers]
    pairs = [(numbers[0], numbers[1]) for _, numbers in lines[head:]]
    if mines != len(pairs):
        cause = f"this says {count(mines, 'mine')}, but the lines x, y below give {len(pairs)}"
        raise file.error(lines[head - 1][0], cause)
    with file.errors_at(lines[0][0]):
        minefield, assumed = _from_pairs(size[-1], size[0], pairs, x_first=True)
    sized = ", and read the size as width, height" * (size[0] != size[-1])
    return Reading([minefield], [file.note(None, assumed + sized)])


def _from_pairs(
    rows: int, cols: int, pairs: Sequence[Pair], x_first: bool
) -> tuple[Minefield, str]:
    """Return the minefield and a note. Use the first order and origin that fit the board."""
    check_size(rows, cols, len(pairs))
    if len(set(pairs)) < len(pairs):
        twice = next(a for a, b in zip(sorted(pairs), sorted(pairs)[1:]) if a == b)
        raise BadInput(f"the mine at {twice[0]}, {twice[1]} is listed twice")
    for swap in (x_first, not x_first):
        for origin in (0, 1):
            squares = [
                (b - origin, a - origin) if swap else (a - origin, b - origin) for a, b in pairs
            ]
            if all(0 <= row < rows and 0 <= col < cols for row, col in squares):
                order = "x, y (column, row)" if swap else "row, column"
                assumed = f"read each mine as {order}, counted from {origin}"
                return Minefield.from_mines(rows, cols, squares), assumed
    a, b = max(pairs, key=max)
    raise BadInput(f"the mines do not all lie on a {rows} x {cols} board: one is at {a}, {b}")


COORDINATES = Format(
    "coordinates",
    "The size, the count, and a line x, y for each mine",
    (),
    _recognise_coordinates,
    _read_coordinates,
    rank=80,
)


# A JSON object holds the rows of a board under some key, or its size and a list of mines.

_FENCE_OR_COMMENT = re.compile(r"^(?:```|//).*", re.MULTILINE)
_JSON_START = re.compile(r'(?:(?:```|//).*\n){0,9}\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:')
_NOT_SPACE = re.compile(r"\S")
_BOARD_KEYS = ("board", "grid", "field", "minefield", "cells", "rows", "map", "position", "data")
_TOTAL_KEYS = (
    "total",
    "mines",
    "nummines",
    "minecount",
    "totalmines",
    "nmines",
    "bombs",
    "numbombs",
)


def _records(file: Input) -> Iterator[dict[str, Any]]:
    """Yield each JSON object. A file has one object, a list of them, or one on each line."""
    text, decoder, at = _FENCE_OR_COMMENT.sub("", file.text.whole), json.JSONDecoder(), 0
    while more := _NOT_SPACE.search(text, at):
        try:
            value, at = decoder.raw_decode(text, more.start())
        except json.JSONDecodeError as error:
            raise file.error(f"this is not valid JSON: {error.msg}", line=error.lineno) from None
        except (RecursionError, ValueError):
            raise file.error("this JSON is nested too deeply, or has a huge number") from None
        for each in value if isinstance(value, list) else [value]:
            if isinstance(each, dict):
                yield {re.sub("[^a-z]", "", key.lower()): part for key, part in each.items()}


def _read_json(file: Input) -> Reading:
    readings = [_read_record(file, record) for record in _records(file)]
    if not readings:
        raise file.error("there is no JSON object here")
    return Reading(
        [board for each in readings for board in each.boards],
        [note for each in readings for note in each.notes],
    )


def _read_record(file: Input, record: dict[str, Any]) -> Reading:
    mines = next((record[key] for key in _TOTAL_KEYS if key in record), None)
    rows = next((found for key in _BOARD_KEYS if (found := _rows(record.get(key)))), None)
    if not rows and isinstance(mines, list):
        return _read_mine_list(file, record, mines)
    if not (rows := rows or next(filter(None, map(_unnamed_rows, record.values())), None)):
        raise file.error(
            'this JSON holds no board in a known form. Put the rows under the key "board", '
            'or give "width", "height" and a list of "mines"'
        )
    figure = re.fullmatch(r"(\d{1,9})(?:\.0)?", str(mines))
    total = int(figure[1]) if figure else None
    options = file.options if total is None else replace(file.options, mines=total)
    if options.cut is None and isinstance(cut := record.get("cut"), list):
        options = replace(options, cut=frozenset(edge for edge in EDGES if edge in cut))
    crop = Crop([TextLine(*row) for row in enumerate(rows, start=1)])
    try:
        board, notes, _ = choose(file.text, [crop], replace(options, format=None))
        if isinstance(board, Position):
            board = replace(board, mines=total, cut=options.cut or frozenset())
            pairs = re.findall(r"\[(\d{1,6}), (\d{1,6})\]", str(record.get("doubt")))
            doubt = [square_id((int(row), int(col)), board.grid) for row, col in pairs]
            board = replace(board, doubt=frozenset(doubt))
    except BadInput as error:  # the line that it names is really a row, counted from 1
        cause = error.note.cause
        if line := re.search(r"line (\d+)$", error.note.place):
            cause = f"in row {int(line[1]) - 1}, {cause}"
        raise file.error(cause, *error.note.remedies) from None
    if total is None and not isinstance(mines, list | None):
        notes.append(file.note(f"ignored the total {str(mines)[:20]!r}, which is not a number"))
    if total not in (None, position_of(board).mines):
        notes.append(file.note(f"the rows do not show the {total} mines that the JSON states"))
    return Reading([board], notes)


def _rows(value: object) -> list[str] | None:
    value = value.splitlines() if isinstance(value, str) and "\n" in value else value
    if not isinstance(value, list) or not value:
        return None
    if all(isinstance(row, str) for row in value):
        return [framed_row(row, quoted=True) for row in value]
    if all(isinstance(row, list) for row in value):
        return [framed_row(",".join(map(str, row)) + ",", quoted=False) for row in value]
    return None


def _unnamed_rows(value: object) -> list[str] | None:
    """Return the rows under an unknown key. Pairs of numbers are more likely to be coordinates."""
    if not isinstance(value, list):
        return None
    pairs = all(isinstance(row, list) and list(map(type, row)) == [int, int] for row in value)
    return None if pairs and all(min(row) >= 0 for row in value) else _rows(value)


def _read_mine_list(file: Input, record: dict[str, Any], mines: list[Any]) -> Reading:
    """Read each pair as x, y if the record has a width, and otherwise as row, column."""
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
        minefield, assumed = _from_pairs(rows, cols, pairs, x_first)
    except BadInput as error:
        raise error.within(file.name) from None
    return Reading([minefield], [file.note(assumed)])


JSON = Format(
    "json",
    "A JSON object with the rows of a board, or with its size and a list of mines",
    (".json",),
    lambda file: bool(_JSON_START.match(file.text.whole)),
    _read_json,
    rank=58,
)
