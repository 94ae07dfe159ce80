"""`.mine`, the native format: a header WIDTHxHEIGHTxMINES, the rows, and then comments.

David Hill's programs use the same header with other letters. This module reads and writes those
dialects too. It guesses nothing about the layout: the header says which lines are the rows.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from agent.errors import BadInput, Note, Remedy
from agent.formats.lines import DIGITS, TextFile, TextLine, row_faults, whole_number
from agent.formats.registry import Format, Input, Reading, ReadOptions, Writer
from agent.game.minefield import Minefield, Puzzle, position_of
from agent.game.position import EDGES, Position, Square, check_size, edges, square_id
from rules.kit.facts import BLANK, FLAGGED_MINE, UNKNOWN
from rules.kit.words import count

_HEADER = re.compile(r"(\d+)\s*[xX×]\s*(\d+)\s*[xX×]\s*(\d+|\?)")
_PART_OF_HEADER = re.compile(r"[xX×] *\d+[ \t]*[xX×][ \t]*[\d?]|[xX×]\t")  # fast to search for
_STATUS = {
    **{digit: int(digit) for digit in DIGITS},
    **dict.fromkeys("Hhm?", UNKNOWN),
    **dict.fromkeys("MF⚑", FLAGGED_MINE),
    "~": BLANK,
}
_LETTERS = {"hidden": "H", "flag": "F", "mine": "m", "safe": "~"}
_ADVICE = "The squares of a .mine file are 0 to 8, H, m, M, F and ?"

# These comments hold what the rows cannot.
_SQUARE = re.compile(r"(start|lost at) (\d{1,6}),(\d{1,6})")
_CUT = re.compile(r"cut ((?:,?(?:top|right|bottom|left))+)")
_DOUBT = re.compile(r"doubt(?: \d{1,6},\d{1,6})+")
_JS_MINEFIELD = "every F and ? is a mine"
# A user's own comment that reads like one of them is written with a backslash before it.
_RESERVED = re.compile(
    rf"\\*({_SQUARE.pattern}|{_CUT.pattern}|{_DOUBT.pattern}|{re.escape(_JS_MINEFIELD)})"
)


class Section(NamedTuple):
    """The part of a file that holds one board: its header, and the lines above and below that."""

    title: list[TextLine]
    header: TextLine
    body: list[TextLine]
    rows: int
    cols: int
    mines: int | None


def headers(file: TextFile) -> list[TextLine]:
    return [line for line in file.matching(_PART_OF_HEADER) if _HEADER.fullmatch(line.bare)]


def sections(file: TextFile) -> Iterator[Section]:
    found = headers(file)
    if not found:
        raise file.error(file.first, "there is no header such as 30x16x99")
    title = list(file.lines(1, found[0].number))
    for header, end in zip(found, [*(line.number for line in found[1:]), None]):
        cols, rows, *total = map(whole_number, re.findall(r"\d+", header.bare))
        with file.errors_at(header):
            check_size(rows, cols, 0)
        body = list(file.lines(header.number + 1, end))
        yield Section(title, header, body, rows, cols, total[0] if total else None)
        title = []


def _recognise(file: Input) -> bool:
    return any(_HEADER.fullmatch(line.bare) for line in file.text.first_matching(_PART_OF_HEADER))


def read(file: Input) -> Reading:
    notes: list[Note] = []
    boards = [read_section(file.text, each, file.options, notes) for each in sections(file.text)]
    return Reading(boards, notes)


def read_section(
    file: TextFile, section: Section, options: ReadOptions, notes: list[Note]
) -> Puzzle:
    """Return the board of one section, and add what was assumed to `notes`."""
    rows: list[TextLine] = []
    comments = list(section.title)
    for line in section.body:
        is_row = len(rows) < section.rows and not line.text.startswith(("#", "//"))
        (rows if is_row else comments).append(line)
    squares = _squares(file, section, rows, options)
    if options.format == "mine-js" or any(line.comment == _JS_MINEFIELD for line in comments):
        as_minefield = _from_js(squares)
        squares = as_minefield if as_minefield.lower().count("m") == section.mines else squares
    else:
        squares = _by_dialect(file, section, squares, options, notes)
    cuts = [found[1] for line in comments if (found := _CUT.fullmatch(line.comment))]
    cut = options.cut or edges(re.findall("|".join(EDGES), " ".join(cuts)))
    with file.errors_at(section.header, rows):
        board = _board(squares, section, cut)
    return with_comments(file, section, board, comments, notes)


def _squares(file: TextFile, section: Section, lines: list[TextLine], options: ReadOptions) -> str:
    """Check the rows against the header, and return them as one string of this format's letters."""
    _, header, _, rows, cols, mines = section
    given = {symbol: _LETTERS.get(meant, meant) for symbol, meant in options.symbols.items()}
    letters = {symbol: symbol for symbol in _STATUS} | given
    table = [line.cells() for line in lines]
    if table and cols != rows and all(len(row) == rows for row in table[:cols]):
        right = f"{rows}x{cols}x{'?' if mines is None else mines}"
        raise file.error(header, f"the width comes first, so this grid needs the header {right}")
    if table and (fault := next(row_faults(lines, table, letters, cols, _ADVICE), None)):
        raise fault.error(file)
    if len(table) < rows:
        cause = f"the header says {count(rows, 'row')}, but the grid has {len(table)}"
        raise file.error(header, cause)
    return "".join([letters[cell] for row in table for cell in row])


def _from_js(squares: str) -> str:
    """JSMinesweeper's player writes ? for a hidden mine, and F for a flagged mine."""
    return squares.replace("?", "m").replace("F", "M")


def _by_dialect(
    file: TextFile, section: Section, squares: str, options: ReadOptions, notes: list[Note]
) -> str:
    """Decide whether ? is a hidden square or a mine, and return the squares with that meaning."""
    if "?" not in squares or "m" in squares or squares.count("M") == section.mines:
        return squares
    fits_as_mines = False
    with suppress(BadInput):
        fits_as_mines = isinstance(_board(_from_js(squares), section), Minefield)
    if fits_as_mines and "H" in squares and options.format != "mine-java":
        cause = "read ? and F as the mines, which is how JSMinesweeper's player writes them"
        remedy = Remedy("symbols", "?=hidden", "If ? is a hidden square")
        notes.append(file.note(section.header, cause, remedy))
        return _from_js(squares)
    if fits_as_mines:
        remedy = Remedy("format", "mine-js", "If each ? is a mine")
        notes.append(file.note(section.header, "read ? as a hidden square", remedy))
    elif "H" in squares:
        cause = "read both ? and H as hidden squares, because ? and F cannot be all the mines"
        notes.append(file.note(section.header, cause))
    return squares


def _board(squares: str, section: Section, cut: frozenset[str] = frozenset()) -> Puzzle:
    """Return a minefield if the squares place every mine, and otherwise a position."""
    rows, cols, mines = section.rows, section.cols, section.mines
    placed = frozenset(square for square, symbol in enumerate(squares) if symbol in "mM")
    if mines is not None and len(placed) > mines:
        raise BadInput(f"the header says {count(mines, 'mine')}, but the grid has {len(placed)}")
    status = tuple(map(_STATUS.__getitem__, squares))
    if len(placed) != mines or (not placed and (cut or BLANK in status)):
        return Position(rows, cols, mines, status, cut=cut)
    hidden = tuple([UNKNOWN if shown == BLANK else shown for shown in status])
    return Minefield(Position(rows, cols, mines, hidden), placed)


def with_comments(
    file: TextFile, section: Section, board: Puzzle, comments: list[TextLine], notes: list[Note]
) -> Puzzle:
    """Return the board with its comments, and with the squares that they name."""
    if not comments:
        return board
    _check_for_more_rows(file, section, comments, notes)
    position = position_of(board)
    named: dict[str, Square] = {}
    texts = []
    for line in comments:
        text = line.comment
        if isinstance(board, Minefield) and (found := _SQUARE.fullmatch(text)):
            named[found[1]] = int(found[2]), int(found[3])
            with file.errors_at(line):
                square_id(named[found[1]], position.grid)
        elif isinstance(board, Position) and _DOUBT.fullmatch(text):
            pairs = [(int(row), int(col)) for row, col in re.findall(r"(\d+),(\d+)", text)]
            with file.errors_at(line):
                doubt = {square_id(square, position.grid) for square in pairs}
                position = replace(position, doubt=position.doubt | doubt)
        elif text != _JS_MINEFIELD and not (position.cut and _CUT.fullmatch(text)):
            texts.append(text.removeprefix("\\") if _RESERVED.fullmatch(text) else text)
    position = replace(position, comments=tuple(texts))
    if isinstance(board, Position):
        return position
    return Minefield(position, board.mine_ids, named.get("start"), named.get("lost at"))


def _check_for_more_rows(
    file: TextFile, section: Section, comments: list[TextLine], notes: list[Note]
) -> None:
    for line in [line for line in comments if line.number > section.header.number][:20]:
        if not line.text.startswith(("#", "//", "~~")) and _STATUS.keys() >= set(line.cells()):
            if len(line.cells()) == section.cols:
                rows = sum(_STATUS.keys() >= set(each.cells()) for each in section.body)
                cause = f"the header says {count(section.rows, 'row')}, but the grid has {rows}"
                raise file.error(line, cause)
            notes.append(file.note(line, "read this line as a comment, and not as a row"))


def write(boards: list[Puzzle]) -> bytes:
    return b"\n".join(_encode(board, _letters(board)) for board in boards)


def _letters(board: Puzzle) -> str:
    """Return a letter for each square, in reading order."""
    letters = list("".join(position_of(board).to_rows()))
    for square in board.mine_ids if isinstance(board, Minefield) else ():
        letters[square] = "M" if letters[square] == "F" else "m"
    return "".join(letters)


def _encode(board: Puzzle, letters: str, *more_comments: str) -> bytes:
    position = position_of(board)
    header = f"{position.cols}x{position.rows}x{'?' if position.mines is None else position.mines}"
    rows = [letters[at : at + position.cols] for at in range(0, len(letters), position.cols)]
    comments = [f"# {each}".rstrip() for each in [*_comments(board), *more_comments]]
    return "\n".join([header, *rows, *comments, ""]).encode(errors="replace")


def _comments(board: Puzzle) -> list[str]:
    position = position_of(board)
    lines = [line for text in position.comments for line in text.splitlines() or [""]]
    comments = [
        f"\\{line.strip()}" if _RESERVED.fullmatch(line.strip()) else line for line in lines
    ]
    if isinstance(board, Minefield):
        named = {"start": board.start, "lost at": board.lost_at}
        comments += [f"{name} {at[0]},{at[1]}" for name, at in named.items() if at]
    if position.cut:
        comments.append("cut " + ",".join(edge for edge in EDGES if edge in position.cut))
    if position.doubt:
        pairs = map(position.grid.pair, sorted(position.doubt))
        comments.append("doubt " + " ".join(f"{row},{col}" for row, col in pairs))
    return comments


def _dialect_letters(board: Puzzle, of_minefield: str, of_position: str) -> str:
    """Return the squares in a dialect. Each argument has its letters for H, m, M, F and ~."""
    position = position_of(board)
    if position.mines is None or position.cut:
        raise BadInput(
            "this format needs a whole board with its total of mines. Use the mine format"
        )
    letters = of_minefield if isinstance(board, Minefield) else of_position
    return _letters(board).translate(str.maketrans("HmMF~", letters))


def _write_js(boards: list[Puzzle]) -> bytes:
    letters = _dialect_letters(boards[0], "H?FHH", "HHHFH")
    looks_like_position = isinstance(boards[0], Minefield) and not {"H", "?"} <= set(letters)
    return _encode(boards[0], letters, *[_JS_MINEFIELD] * looks_like_position)


def _write_java(boards: list[Puzzle]) -> bytes:
    return _encode(boards[0], _dialect_letters(boards[0], "hmMhh", "hhhMh"))


def _dialect_losses(board: Puzzle) -> Iterator[str]:
    if isinstance(board, Minefield) and board.wrong_flags():
        yield "the flags on safe squares"
    if BLANK in position_of(board).status:
        yield "which squares are known to be safe"


def _js_warnings(board: Puzzle) -> Iterator[str]:
    if isinstance(board, Minefield) and max(board.position.status) >= 0:
        yield "JSMinesweeper's player reads only the mines, and starts with nothing revealed."


MINE = Format(
    "mine",
    "A header WIDTHxHEIGHTxMINES and the rows, in any dialect",
    (".mine",),
    _recognise,
    read,
    Writer(write, positions=True, several=True),
    rank=60,
)
JS = Format(
    "mine-js",
    "The .mine of JSMinesweeper",
    (".mine",),
    read=read,
    writer=Writer(_write_js, _dialect_losses, _js_warnings, positions=True),
    rank=61,
)
JAVA = Format(
    "mine-java",
    "The .mine of David Hill's Java player and Explorer",
    (".mine",),
    read=read,
    writer=Writer(_write_java, _dialect_losses, positions=True),
    rank=61,
)
