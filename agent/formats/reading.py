"""Tells the formats apart by content, and applies the options that hold for them all."""

import logging
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from agent.errors import BadInput, MissingExtra, Note
from agent.files import MAX_BYTES, check_length, read_start
from agent.formats import foreign, grid, mbf
from agent.formats.options import ReadOptions, Symbols
from agent.formats.registry import Format, Input, Reading, largest_file, readable
from agent.game.minefield import Puzzle, position_of
from agent.game.position import Position
from rules.kit.words import count


def load(
    path: str | os.PathLike[str],
    *,
    mines: int | None = None,
    format: str | None = None,
    symbols: Symbols | None = None,
    cut: str | Iterable[str] | None = None,
) -> Puzzle:
    """The one minefield or position in a file, a Tatham game ID or a link."""
    boards = load_all(path, mines=mines, format=format, symbols=symbols, cut=cut)
    return only(boards, os.fspath(path))


def load_all(
    path: str | os.PathLike[str],
    *,
    mines: int | None = None,
    format: str | None = None,
    symbols: Symbols | None = None,
    cut: str | Iterable[str] | None = None,
) -> list[Puzzle]:
    """Every minefield or position in a file. What was assumed is logged as a warning."""
    reading = read_path(os.fspath(path), ReadOptions.of(mines, format, symbols, cut))
    for note in reading.notes:
        logging.getLogger("agent").warning("%s", note)
    return reading.boards


def only(boards: list[Puzzle], name: str) -> Puzzle:
    if len(boards) > 1:
        raise BadInput.at(name, None, f"it holds {len(boards)} fields, and one is needed here")
    return boards[0]


def parse(
    data: bytes, name: str, mines: int | None = None, format: str | None = None
) -> list[Puzzle]:
    """The boards alone, each with its total."""
    boards = read(data, name, ReadOptions(mines, format)).boards
    try:
        _ = [position_of(board).total for board in boards]
    except BadInput as error:
        raise error.within(name) from None
    return boards


def read_path(name: str, options: ReadOptions) -> Reading:
    if not os.path.exists(name) and any(each.inline(name) for each in readable().values()):
        return read(name.encode(errors="replace"), name, options)
    return read(read_start(name, largest_file() + 1), name, options)


def read(data: bytes, name: str, options: ReadOptions) -> Reading:
    if options.format not in (None, *readable()):
        raise BadInput(f"the format is one of {', '.join(readable())}, not {options.format!r}")
    file = Input(name, data, options)
    if not data:
        raise file.error("the file is empty")
    format = readable()[options.format] if options.format else _recognise(file)
    if format is None:
        return _with_options(_read_plain(file), file)
    check_length(len(data), name, format.limit)
    assert format.read
    try:
        reading = format.read(file)
    except MissingExtra as error:
        raise error.within(name) from None
    return _with_options(reading, file)


def _recognise(file: Input) -> Format | None:
    for format in readable().values():
        with suppress(BadInput):  # it looked for text, and there is none
            if format.recognise(file):
                return format
    return None


def _read_plain(file: Input) -> Reading:
    """What no format claims is rows of squares, or else is named for what it is."""
    if kind := foreign.by_content(file.data):
        raise file.error(kind)
    try:
        return grid.read(file)
    except BadInput:
        if mbf.resembles(file) and len(file.data) <= MAX_BYTES:
            return mbf.read(file)
        if kind := foreign.by_suffix(file.suffix):
            raise file.error(kind) from None
        raise


def _with_options(reading: Reading, file: Input) -> Reading:
    mines, cut = file.options.mines, file.options.cut
    items, notes = list(reading.items), list[Note]()
    for index, board in enumerate(reading.boards):
        total = position_of(board).mines
        if mines is not None and total not in (None, mines):
            cause = f"the file has {count(total, 'mine')}, so the total given, {mines}, is not used"
            notes.append(file.note(cause))
        if isinstance(board, Position):
            try:
                items[index] = replace(
                    board,
                    mines=mines if total is None else total,
                    cut=board.cut if cut is None else cut,
                )
            except BadInput as error:
                raise error.within(file.name) from None
        elif cut:
            notes.append(file.note("this is a whole minefield, so no edge is taken to be cut"))
    return replace(reading, items=items, notes=list(dict.fromkeys([*reading.notes, *notes])))
