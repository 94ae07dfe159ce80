"""Reads boards from files and directories. A file's format is recognised by its content."""

import logging
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from agent.errors import BadInput, MissingExtra, Note
from agent.files import MAX_BYTES, check_length, read_start
from agent.formats import foreign, native, text
from agent.formats.registry import (
    Format,
    Input,
    Reading,
    ReadOptions,
    Symbols,
    largest_file,
    readable,
)
from agent.game.minefield import Minefield, Puzzle, position_of
from agent.game.position import Position
from rules.kit.words import count

# Files of other kinds are refused with their name, and not as if they were bad boards.
_SIGNATURES = {
    rb"%PDF-": "a PDF document. Copy the board out of it, or take a screenshot",
    rb"PK\x03\x04.*(?:xl/|opendocument\.spreadsheet)": "a spreadsheet. Save it as CSV",
    rb"PK\x03\x04.*(?:word/|ppt/|opendocument\.)": "a document. Copy the board out of it as text",
    rb"PK\x03\x04": "a ZIP archive. Unpack it first",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|.{257}ustar": "an archive. Unpack it first",
    rb"\xd0\xcf\x11\xe0": "an Office document. Save it as CSV or text",
    rb"\{\\rtf": "a rich text (RTF) document. Save it as plain text",
    rb"GIF8[79]a": "a GIF picture. Save it as PNG",
    rb"BM.{4}\0{4}": "a BMP picture. Save it as PNG",
    rb"II\*\0|MM\0\*|.{4}ftyp(?:hei|mif|avif)": "a TIFF, HEIF or AVIF picture. Save it as PNG",
    rb".{4}ftyp|\x1aE\xdf\xa3|RIFF.{4}AVI": "a video. Take a screenshot of it",
    rb"\x93NUMPY": "a NumPy array. Save it as text with numpy.savetxt",
    rb"SQLite format 3": "an SQLite database",
    rb"\x7fELF|MZ\x90\0|\xca\xfe\xba\xbe": "a program",
}
_SUFFIXES = {
    **dict.fromkeys([".py", ".clp"], "a rule file or a program. Give a rule file after --rules"),
    **dict.fromkeys([".html", ".htm"], "a web page. Copy the board out of it as text"),
    ".svg": "an SVG drawing that this program did not make",
}
_NOT_BOARDS = {".md", ".rst", ".jsonl", ".py", ".pyc", ".clp", ".html"}  # skipped in a directory


def load(
    path: str | os.PathLike[str],
    *,
    mines: int | None = None,
    format: str | None = None,
    symbols: Symbols | None = None,
    cut: str | Iterable[str] | None = None,
) -> Puzzle:
    """Return the one minefield or position in a file, a Tatham game ID or a link."""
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
    """Return every minefield or position in a file. Log what was assumed as a warning."""
    reading = read_path(os.fspath(path), ReadOptions.of(mines, format, symbols, cut))
    for note in reading.notes:
        logging.getLogger("agent").warning("%s", note)
    return reading.boards


def only(boards: list[Puzzle], name: str) -> Puzzle:
    if len(boards) > 1:
        cause = f"the file holds {len(boards)} boards, but only one can be used here"
        raise BadInput.at(name, None, cause)
    return boards[0]


def parse(
    data: bytes, name: str, mines: int | None = None, format: str | None = None
) -> list[Puzzle]:
    """Return the boards in some bytes, without the notes. Each must have its total of mines."""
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
        raise BadInput(f"the format must be one of {', '.join(readable())}, not {options.format!r}")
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
    except BadInput:
        # A .mine header may stand above rows in other symbols, and 1x2x1 may itself be a row.
        if format.read is not native.read or not (other := text.read_with_header(file)):
            raise
        reading = other
    return _with_options(reading, file)


def _recognise(file: Input) -> Format | None:
    for format in readable().values():
        with suppress(BadInput):  # a format of text was asked about a binary file
            if format.recognise(file):
                return format
    return None


def _read_plain(file: Input) -> Reading:
    """Read a file that no format recognises as rows of squares, or say what kind of file it is."""
    for signature, kind in _SIGNATURES.items():
        if re.match(signature, file.data[:50_000], re.DOTALL):
            raise file.error(f"this is not a board, but {kind}")
    try:
        return text.read(file)
    except BadInput:
        if foreign.resembles_mbf(file) and len(file.data) <= MAX_BYTES:
            return foreign.read_mbf(file)
        if file.suffix in _SUFFIXES:
            raise file.error(f"this is not a board, but {_SUFFIXES[file.suffix]}") from None
        raise


def _with_options(reading: Reading, file: Input) -> Reading:
    """Give each position the user's total and cut edges, and say if they cannot be used."""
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
            notes.append(file.note("this is a whole minefield, so the cut edges are ignored"))
    return replace(reading, items=items, notes=list(dict.fromkeys([*reading.notes, *notes])))


def walk(directory: str) -> tuple[list[str], list[str]]:
    """Return the paths below a directory to read, and those to skip. Hidden files are in neither.

    Pictures often lie beside the boards that they show, so they are read only if there is nothing
    else. The same holds for JSON positions. JSON that holds no board is always skipped.
    """
    paths = sorted(path for path in Path(directory).rglob("*") if not path.is_dir())
    names = {path: path.relative_to(directory) for path in paths}
    shown = [path for path in paths if not any(part.startswith(".") for part in names[path].parts)]
    aside = {suffix for each in readable().values() if each.aside for suffix in each.extensions}
    taken, spare = list[Path](), list[Path]()
    for path in shown:
        suffix = path.suffix.lower()
        if suffix in _NOT_BOARDS or path.stem.upper() in ("README", "LICENSE"):
            continue
        if suffix != ".json":
            (spare if suffix in aside else taken).append(path)
        elif (kinds := _board_types(path)) is not None:
            (taken if kinds == {Minefield} else spare).append(path)
    chosen = set(taken or spare)
    return (
        [names[path].as_posix() for path in shown if path in chosen],
        [names[path].as_posix() for path in shown if path not in chosen],
    )


def _board_types(path: Path) -> set[type] | None:
    try:
        return {type(board) for board in read_path(str(path), ReadOptions()).boards}
    except BadInput:
        return None
