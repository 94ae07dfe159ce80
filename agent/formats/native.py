"""`.mine`, the native format: a header WIDTHxHEIGHTxMINES, the rows, then comments."""

import re
from contextlib import suppress
from dataclasses import replace

from agent.errors import BadInput, Note, Remedy
from agent.formats import grid
from agent.formats.lines import DIGITS, TextFile, TextLine, whole_number
from agent.formats.options import ReadOptions
from agent.formats.registry import Format, Input, Reading, Writer
from agent.formats.remarks import WHOLE, cut_in, remarks_of, with_remarks
from agent.formats.text.choice import Choice, choose
from agent.formats.text.fit import FITS, level
from agent.formats.text.marks import unmarked
from agent.formats.text.rows import Run, filled
from agent.formats.text.tables import by_words
from agent.formats.text.wrapping import Draft, unlabelled
from agent.game.minefield import Minefield, Puzzle, position_of
from agent.game.position import Position, check_size
from rules.kit.facts import BLANK, FLAGGED_MINE, UNKNOWN
from rules.kit.words import count

_HEADER = re.compile(r"(\d+)\s*[xX×]\s*(\d+)\s*[xX×]\s*(\d+|\?)")
_HINT = re.compile(r"[xX×] *\d+[ \t]*[xX×][ \t]*[\d?]|[xX×]\t")
_STATUS = {
    **{digit: int(digit) for digit in DIGITS},
    **dict.fromkeys("Hhm?", UNKNOWN),
    **dict.fromkeys("MF⚑", FLAGGED_MINE),
    "~": BLANK,
}
_LETTERS = {"hidden": "H", "flag": "F", "mine": "m", "safe": "~"}
_LEGEND = "a .mine file has 0 to 8, H, m, M, F and ?"


def _recognise(file: Input) -> bool:
    return any(_HEADER.fullmatch(line.bare) for line in file.text.some_holding(_HINT))


def read(file: Input) -> Reading:
    try:
        return _read_all(file.text, file.options)
    except BadInput:
        if not file.options.format:
            with suppress(BadInput):
                if _all_rows(file.text, reading := grid.read(file)):
                    return reading
        raise


def _all_rows(file: TextFile, reading: Reading) -> bool:
    """Whether what looked like headers were rows: 1x2x1 is also one of a full board."""
    widths = {len(line.cells()) for line in _headers(file)}
    return widths <= {position_of(board).cols for board in reading.boards} and all(
        isinstance(board, Minefield) or level(board, None, board.cut) == FITS
        for board in reading.boards
    )


def _headers(file: TextFile) -> list[TextLine]:
    return [line for line in file.holding(_HINT) if _HEADER.fullmatch(line.bare)]


def _read_all(file: TextFile, options: ReadOptions) -> Reading:
    headers = _headers(file)
    if not headers:
        raise file.error(file.first, "there is no header such as 30x16x99")
    boards, notes = [], list[Note]()
    title = list(file.each_line(1, headers[0].number))
    for header, end in zip(headers, [*(line.number for line in headers[1:]), None]):
        body = list(file.each_line(header.number + 1, end))
        boards.append(_read_one(file, header, body, title, options, notes))
        title = []
    return Reading(boards, notes)


def _read_one(
    file: TextFile,
    header: TextLine,
    body: list[TextLine],
    title: list[TextLine],
    options: ReadOptions,
    notes: list[Note],
) -> Puzzle:
    cols, rows, *total = map(whole_number, re.findall(r"\d+", header.bare))
    mines = total[0] if total else None
    with file.blaming(header):
        check_size(rows, cols, 0)
    lines: list[TextLine] = []
    remarks = list(title)
    for line in body:
        is_row = len(lines) < rows and not line.text.startswith(("#", "//"))
        (lines if is_row else remarks).append(line)
    try:
        squares = _squares(file, header, lines, (rows, cols), mines, options)
    except BadInput:
        if not (foreign := _foreign(file, body, (rows, cols), mines, options)):
            raise
        board, last = foreign.board, foreign.best.sheet.draft.lines[-1].number
        remarks = title + [line for line in body if line.number > last]
        notes += foreign.notes
    else:
        squares = _dialect(file, header, squares, cols, mines, remarks, options, notes)
        with file.blaming(header, lines):
            board = _board(squares, cols, mines, options.cut or cut_in(remarks))
    for line in [line for line in remarks if line.number > header.number][:20]:
        if not line.text.startswith(("#", "//", "~~")) and _STATUS.keys() >= set(line.cells()):
            if len(line.cells()) == cols:
                more = sum(_STATUS.keys() >= set(each.cells()) for each in body)
                cause = f"the header says {count(rows, 'row')}, but the grid has {more}"
                raise file.error(line, cause)
            notes.append(file.note(line, "took this for a comment, and not for a row"))
    return with_remarks(file, board, remarks)


def _squares(
    file: TextFile,
    header: TextLine,
    lines: list[TextLine],
    shape: tuple[int, int],
    mines: int | None,
    options: ReadOptions,
) -> str:
    """The rows as one string of this format's own letters."""
    rows, cols = shape
    letters = {symbol: _LETTERS.get(meant, meant) for symbol, meant in options.symbols.items()}
    letters = {symbol: symbol for symbol in _STATUS} | letters
    table = [line.cells() for line in lines]
    if table and cols != rows and all(len(row) == rows for row in table[:cols]):
        total = "?" if mines is None else mines
        raise file.error(header, f"the width comes first: this grid is {rows}x{cols}x{total}")
    if table:
        for line, cause, remedies in by_words(Draft(lines)).faults(letters, cols, _LEGEND):
            raise file.error(line, cause, *remedies)
    if len(table) < rows:
        cause = f"the header says {count(rows, 'row')}, but the grid has {len(table)}"
        raise file.error(header, cause)
    return "".join([letters[cell] for row in table for cell in row])


def _foreign(
    file: TextFile,
    body: list[TextLine],
    shape: tuple[int, int],
    mines: int | None,
    options: ReadOptions,
) -> Choice | None:
    """Rows in other symbols or with labels, if they fit the header."""
    rows, cols = shape
    lines = [TextLine(number, unmarked(text)) for number, text in body[: rows + 1]]
    if len(lines) < rows or any("m" in line.text.lower() for line in lines[:rows]):
        return None
    plain = [
        Draft(each, sizes=shape, total=mines) for each in (lines[:rows], lines) if filled(each)
    ]
    drafts = [each for draft in plain for each in unlabelled(draft, Run())]
    with suppress(BadInput):
        board, _, best = choice = choose(file, drafts, replace(options, format=None), cols)
        if best.level == FITS and position_of(board).mines == mines and "" not in best.sheet.used:
            return choice
    return None


def _dialect(
    file: TextFile,
    header: TextLine,
    squares: str,
    cols: int,
    mines: int | None,
    remarks: list[TextLine],
    options: ReadOptions,
    notes: list[Note],
) -> str:
    """JSMinesweeper's player writes ? for a hidden mine, and F for a flag on one."""
    as_game = squares.replace("?", "m").replace("F", "M")
    if options.format == "mine-js" or any(line.comment == WHOLE for line in remarks):
        adds_up = as_game.count("m") + as_game.count("M") == mines
        return as_game if adds_up else squares
    if "?" not in squares or "m" in squares or squares.count("M") == mines:
        return squares
    is_game = False
    with suppress(BadInput):
        is_game = isinstance(_board(as_game, cols, mines), Minefield)
    if is_game and "H" in squares and options.format != "mine-java":
        cause = "took ? and F for the mines, as JSMinesweeper's player writes them"
        notes.append(file.note(header, cause, Remedy("symbols", "?=hidden", "reads a position")))
        return as_game
    if is_game:
        remedy = Remedy("format", "mine-js", "reads them as the mines of a minefield")
        notes.append(file.note(header, "took ? for hidden squares", remedy))
    elif "H" in squares:
        cause = "took both ? and H for hidden squares, since ? and F are not all the mines"
        notes.append(file.note(header, cause))
    return squares


def _board(squares: str, cols: int, mines: int | None, cut: frozenset[str] = frozenset()) -> Puzzle:
    placed = frozenset(square for square, symbol in enumerate(squares) if symbol in "mM")
    if mines is not None and len(placed) > mines:
        raise BadInput(f"the header says {count(mines, 'mine')}, but the grid has {len(placed)}")
    rows, status = len(squares) // cols, tuple(map(_STATUS.__getitem__, squares))
    if len(placed) != mines or (not placed and (cut or BLANK in status)):
        return Position(rows, cols, mines, status, cut=cut)
    hidden = tuple([UNKNOWN if shown == BLANK else shown for shown in status])
    return Minefield(Position(rows, cols, mines, hidden), placed)


def write(boards: list[Puzzle]) -> bytes:
    return "\n".join(spell(board, letters_of(board)) for board in boards).encode(errors="replace")


def letters_of(board: Puzzle) -> str:
    """A letter for each square, in reading order."""
    letters = list("".join(position_of(board).to_rows()))
    for square in board.mine_ids if isinstance(board, Minefield) else ():
        letters[square] = "M" if letters[square] == "F" else "m"
    return "".join(letters)


def spell(board: Puzzle, letters: str, *more: str) -> str:
    """The text of a file with these letters for its squares, and these comments besides."""
    position = position_of(board)
    comments = remarks_of(board)
    header = f"{position.cols}x{position.rows}x{'?' if position.mines is None else position.mines}"
    rows = [letters[at : at + position.cols] for at in range(0, len(letters), position.cols)]
    return "\n".join([header, *rows, *(f"# {each}".rstrip() for each in [*comments, *more]), ""])


MINE = Format(
    "mine",
    "A header WIDTHxHEIGHTxMINES and the rows, in any dialect",
    (".mine",),
    _recognise,
    read,
    Writer(write, positions=True, several=True),
    rank=60,
)
