"""Reads boards as people type, paste and export them.

1. `rows` finds the blocks of lines that hold squares.
2. `tables` lists the ways to take titles and labels off a block, and to cut it into cells.
3. `symbols` lists what the symbols may mean.
4. `choice` takes the reading that comes first by `preferences`, and says what it assumed.

Every line is accounted for. A line that holds a row of the board's width is read, or a note or a
refusal names it. A line that is spaced unlike the rows is not a row.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, pairwise
from string import ascii_uppercase

from agent.errors import BadInput, Note, Remedy
from agent.formats import native
from agent.formats.lines import (
    DIGITS,
    SEARCH_LIMIT,
    TextFile,
    TextLine,
    whole_number,
    without_markup,
)
from agent.formats.registry import Format, Input, Reading, ReadOptions, Writer
from agent.formats.text.choice import NO_BOARD, Choice, choose
from agent.formats.text.preferences import rank
from agent.formats.text.rows import (
    SIZE,
    Block,
    blocks,
    column_labels,
    filled,
    has_typo,
    is_separator,
    nested_lists,
    unread_rows,
)
from agent.formats.text.symbols import has_layout
from agent.formats.text.tables import Crop, by_labels, crops, name_lines
from agent.formats.writing import extras
from agent.game.minefield import Minefield, Puzzle, position_of
from agent.game.position import Position, check_size
from rules.kit.facts import BLANK
from rules.kit.words import listing

_SENTENCE = re.compile(r"\b(?!false|true)[a-z]{4,} [a-z]")
_TOTAL = re.compile(r"(?i)\bmines?\W? *[:=] *(\d{1,6})\b|\b(\d{1,6}) +mines\b")
_LETTERS_AND_DIGITS = re.compile(r"^[ \t,|]*(?:[A-Za-z0-8]\b[ \t,|]*){2,}$", re.MULTILINE)


def read(source: Input) -> Reading:
    file, options = source.text, source.options
    try:
        reading = _read(file, options)
    except BadInput:
        if lettered := _read_lettered(file, options):
            return lettered
        raise
    only_numbers = all(min(position_of(board).status) >= 0 for board in reading.boards)
    return (only_numbers and _read_lettered(file, options)) or reading


def _read(file: TextFile, options: ReadOptions) -> Reading:
    found = blocks(file, options.symbols)
    lists = list(islice(nested_lists(file), SEARCH_LIMIT))
    in_lists = {number for span, _ in lists for number in span}
    outside = {number for block in found for number in block.solid} - in_lists
    if lists and (not outside or (len(outside) == 1 and _starts_line(file, lists[0][0]))):
        choices = [choose(file, [Crop(lines)], options) for _, lines in lists]
        notes = _account_for_lines(file, found, choices, in_lists, outside)
    else:
        boards = _board_blocks(file, found, options)
        choices = [choice for block in boards for choice in _read_block(file, block, options)]
        notes = _account_for_lines(file, found, choices, set(), set())
    notes += [note for choice in choices for note in choice.notes]
    no_total = any(position_of(choice.board).mines is None for choice in choices)
    if no_total and options.mines is None and (stated := _TOTAL.search(file.whole, 0, 10**5)):
        purpose = "If it is the total, with the flagged mines included"
        cause = f"did not use {stated[0]!r} as the total, because it may be the mines left"
        notes.append(file.note(None, cause, Remedy("mines", stated[1] or stated[2], purpose)))
    return Reading([choice.board for choice in choices], notes)


def _starts_line(file: TextFile, span: range) -> bool:
    """Return whether a nested list starts its line. If not, it may be part of a sentence."""
    return file.raw[span.start - 1].lstrip().startswith("[[")


def _account_for_lines(
    file: TextFile, found: list[Block], choices: list[Choice], read: set[int], unread: set[int]
) -> list[Note]:
    """Return notes on the text beside the rows, and on the possible rows that were left out."""
    tables = [choice.best.table for choice in choices]
    rows = {line.number for table in tables for line in table.crop.lines}
    read = read.union(rows, *(table.crop.named for table in tables))
    boards = [(table.crop.lines, table.shape[1], table.used) for table in tables]
    unread = unread.union(unread_rows(file, boards, read))
    for block in found:
        numbers = {line.number for line in filled(block.lines)}
        if numbers.isdisjoint(read) and (block.common or len(numbers) > 1):
            unread |= numbers
    notes = []
    if cut_off := {n: text for block in found for n, text in block.cut_off.items() if n in rows}:
        texts = listing([repr(text[:30]) for text in islice(cut_off.values(), 3)])
        texts = f"text such as {texts}" if len(cut_off) > 3 else texts
        notes.append(
            file.note(None, f"ignored {texts} beside the squares of {name_lines(cut_off)}")
        )
    lone = [table.crop.lines[0].number for table in tables if table.shape[0] == 1]
    if 0 < len(lone) < len(tables) and len(found) > 1:
        notes.append(file.note(None, f"read {name_lines(lone)} as a separate board of one row"))
    if unread:
        cause = f"ignored {name_lines(unread)}, which may hold squares"
        advice = "To have a line read as a row, write it like the other rows and next to them"
        notes.append(file.note(None, f"{cause}. {advice}"))
    return notes


def _board_blocks(file: TextFile, found: list[Block], options: ReadOptions) -> list[Block]:
    """Return the blocks that are boards. Among prose, a stray line may look like a row."""
    if all(len(filled(each.lines)) == 1 and _SENTENCE.search(each.lines[0].bare) for each in found):
        raise file.error(file.first, NO_BOARD)
    best = max(map(_likeness, found))
    kept = [_with_typos(block) for block in found if _likeness(block) == best]
    for before, after in pairwise(kept):
        between = file.raw[filled(before.lines)[-1].number : filled(after.lines)[0].number - 1]
        if all(text.strip() for text in between) and before.below:  # so it is a bad row
            choose(file, [Crop([*before.lines, before.below])], options)
            cause = "this line is in the middle of the rows. If it is a comment, start it with #"
            raise file.error(before.below, cause)
    return kept


def _likeness(block: Block) -> tuple[bool, bool]:
    """Rank rows of the common symbols first, then other rows, then a lone number or separator."""
    rows = filled(block.lines)
    plain = is_separator(rows[0]) or re.fullmatch(r"[\d./: ]+", rows[0].bare)
    if len(rows) == 1 and (plain or not block.solid):
        return False, bool(block.common)
    return True, bool(block.solid)


def _with_typos(block: Block) -> Block:
    """Add the line above or below if it is a row with typos, which must not pass for a title."""
    rows = filled(block.lines)
    above, below = (
        [TextLine(line.number, without_markup(line.text))]
        if line and row.bare.strip("-") and has_typo(line, row) and not column_labels(line, True)
        else []
        for line, row in [(block.above, rows[0]), (block.below, rows[-1])]
    )
    common = block.common | {line.number for line in above + below}
    return replace(block, lines=[*above, *block.lines, *below], common=common)


def _read_block(file: TextFile, block: Block, options: ReadOptions) -> list[Choice]:
    """Read one board, or grids with size lines. A first line of two numbers may mean either."""
    found = crops(file, block)
    sized = [c for c in found if len(c.sizes) < 2 and SIZE.fullmatch(filled(c.lines)[0].bare)]
    if options.format == "contest":
        return _read_contest(file, sized or found, options)
    labelled = [each for crop in found for each in by_labels(crop, block)]
    if not sized:
        return [_read_board(file, labelled, options)]
    try:
        grids = _read_contest(file, sized, options)
    except BadInput:
        with suppress(BadInput):
            return [_read_board(file, labelled, options)]
        if all(len(line.cells()) == 2 for line in filled(block.lines)) and sized[0].assumed:
            return [_read_board(file, labelled, options)]
        raise
    try:
        whole = _read_board(file, [crop for crop in labelled if not crop.assumed], options)
    except BadInput:
        return grids
    one, worst = whole.best, max((grid.best for grid in grids), key=lambda each: rank(each.broken))
    no_total = isinstance(whole.board, Position) and options.mines is None
    if no_total and isinstance(worst.board, Minefield):
        return grids
    if (options.format or sized[0].assumed) and one.fits:
        return [whole]
    both_standard = one.legend.standard and worst.legend.standard and one.misfit == worst.misfit
    if not both_standard and rank(one.broken) != rank(worst.broken):
        return [whole] if rank(one.broken) < rank(worst.broken) else grids
    raise file.error(
        filled(sized[0].lines)[0],
        "this line may be the size, or a row of two squares",
        Remedy("format", "contest", "If it is the size"),
        Remedy("format", "grid" if one.legend.is_minefield else "position", "If it is a row"),
    )


def _read_board(file: TextFile, found: list[Crop], options: ReadOptions) -> Choice:
    """Read one board. A gap between its rows may mean that there are really two."""
    choice = choose(file, found, options)
    lines = choice.best.table.crop.lines
    gaps = [i for i in range(1, len(lines)) if lines[i].number > lines[i - 1].number + 1]
    if not gaps or options.format:
        return choice
    in_groups = all(end - start > 1 for start, end in pairwise([0, *gaps, len(lines)]))
    if in_groups and isinstance(choice.board, Minefield) and choice.board.mine_ids:
        cause = "a second grid may start after this gap. If it does, put ROWS COLS above each grid"
        raise file.error(lines[gaps[0]], cause, Remedy("format", "grid", "If it is all one grid"))
    blank = [i for i in gaps if not file.raw[lines[i].number - 2].strip()]
    if in_groups or 0 < len(blank) < len(lines) - 1:
        after = (blank or gaps)[0]
        both = name_lines([lines[after - 1].number, lines[after].number])
        note = file.note(None, f"read {both}, before and after the gap, as rows of one board")
        return choice._replace(notes=[*choice.notes, note])
    return choice


def _read_contest(file: TextFile, found: list[Crop], options: ReadOptions) -> list[Choice]:
    """Return the grids of the first crop that can be read as grids with size lines."""
    errors = []
    for crop in found:
        try:
            first, *rest = _sized_grids(file, crop, options)
        except BadInput as error:
            errors.append(error)
            continue
        notes = [file.note(None, f"read {each}") for each in crop.assumed if "size" not in each]
        return [first._replace(notes=notes + first.notes), *rest]
    raise errors[0]


def _sized_grids(file: TextFile, crop: Crop, options: ReadOptions) -> Iterator[Choice]:
    """Yield grids that each follow a line `ROWS COLS`, up to `0 0` or the end."""
    lines, index = filled(crop.lines), 0
    while index < len(lines):
        header = lines[index]
        if not (size := SIZE.fullmatch(header.bare)):
            cause = "a line ROWS COLS was expected here. Check the size of the grid above"
            raise file.error(header, cause)
        rows, cols = whole_number(size[1]), whole_number(size[2])
        if (rows, cols) == (0, 0) and index:
            if index + 1 < len(lines):
                raise file.error(lines[index + 1], "the file continues after its closing 0 0")
            return
        with file.errors_at(header):
            check_size(rows, cols, 0)
        grid = lines[index + 1 : index + 1 + rows]
        if len(grid) < rows:
            raise file.error(header, f"the header says {rows} rows, but the grid has {len(grid)}")
        index += 1 + rows
        sizes = {line.number for line in [header, *lines[index : index + 1]]}
        yield choose(file, [Crop(grid, named=crop.named | sizes)], options, cols)


def _read_lettered(file: TextFile, options: ReadOptions) -> Reading | None:
    """Read a board whose hidden squares are named A, B, C and so on, as in a textbook."""
    lines = islice(file.matching(_LETTERS_AND_DIGITS), SEARCH_LIMIT)
    letters = [cell for line in lines for cell in line.cells() if cell not in DIGITS]
    in_order = "".join(sorted(letters)).upper() == ascii_uppercase[: len(letters)]
    if len(letters) < 2 or not in_order or options.symbols:
        return None
    with suppress(BadInput):
        reading = _read(file, replace(options, symbols=dict.fromkeys(letters, "hidden")))
        board = reading.boards[0]
        if isinstance(board, Position) and has_layout(board, None, options.cut or frozenset()):
            cause = f"read the letters {min(letters)} to {max(letters)} as hidden squares"
            return Reading(reading.items, [file.note(None, cause), *reading.notes])
    return None


def read_with_header(source: Input) -> Reading | None:
    """Read a file that has a `.mine` header but is not a `.mine` file, or return None."""
    with suppress(BadInput):
        notes: list[Note] = []
        file, options = source.text, source.options
        boards = [_read_section(file, each, options, notes) for each in native.sections(file)]
        return Reading(boards, notes)
    with suppress(BadInput):  # a header such as 1x2x1 may be a row in which x is a mine
        reading = read(source)
        widths = {len(line.cells()) for line in native.headers(source.text)}
        are_rows = widths <= {position_of(board).cols for board in reading.boards}
        fit = all(isinstance(b, Minefield) or has_layout(b, None, b.cut) for b in reading.boards)
        if are_rows and fit and not source.options.format:
            return reading
    return None


def _read_section(
    file: TextFile, section: native.Section, options: ReadOptions, notes: list[Note]
) -> Puzzle:
    """Read the rows below a header. They may have other symbols or labels if they fit it."""
    try:
        return native.read_section(file, section, options, notes)
    except BadInput:
        title, _, body, rows, cols, mines = section
        lines = [TextLine(number, without_markup(text)) for number, text in body[: rows + 1]]
        if len(lines) < rows or any("m" in line.text.lower() for line in lines[:rows]):
            raise
        sized = [Crop(each, sizes=(rows, cols), total=mines) for each in (lines[:rows], lines)]
        found = [each for crop in sized if filled(crop.lines) for each in by_labels(crop, Block())]
        board, its_notes, best = choose(file, found, replace(options, format=None), cols)
        if not best.fits or position_of(board).mines != mines or "" in best.table.used:
            raise
    notes += its_notes
    below = [line for line in body if line.number > best.table.crop.lines[-1].number]
    return native.with_comments(file, section, board, title + below, notes)


def _write(boards: list[Puzzle]) -> bytes:
    lines = []
    for board in boards:
        position = position_of(board)
        rows = [row.replace("H", "?") for row in position.to_rows()]
        if isinstance(board, Minefield):
            text = "".join("*" if s in board.mine_ids else "." for s in range(len(position.status)))
            rows = [text[at : at + position.cols] for at in range(0, len(text), position.cols)]
        if isinstance(board, Minefield) or len(boards) > 1 or BLANK in position.status:
            lines.append(f"{position.rows} {position.cols}")
        lines += rows
    return "\n".join([*lines, "0 0\n" if len(boards) > 1 else ""]).encode()


def _losses(board: Puzzle) -> list[str]:
    if isinstance(board, Minefield) or board.mines is None:
        return extras(board)
    return [*extras(board), f"the total of mines (read it with --mines {board.mines})"]


GRID = Format(
    "grid",
    "Rows that show where the mines are",
    (".txt", ".grid"),
    read=read,
    writer=Writer(_write, _losses, positions=True, several=True),
    rank=100,
)
CONTEST = Format("contest", "Grids that each follow a line ROWS COLS", read=read, rank=90)
POSITION = Format("position", "Rows as a player sees them", read=read, rank=90)
