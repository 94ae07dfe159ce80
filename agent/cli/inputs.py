"""Reads the boards that the paths on the command line stand for."""

import os
import re
from argparse import ArgumentTypeError, Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from agent.bundled import locate
from agent.cli.arguments import Parser, whole
from agent.cli.output import complain
from agent.errors import BadInput, Impossible, MinesweeperError
from agent.formats.reading import only, read_path, walk
from agent.formats.registry import Reading, ReadOptions, parse_symbols, readable
from agent.game.minefield import Minefield, Puzzle, playable, position_of
from agent.game.position import Position, edges

_MOST_SKIPPED = 40


def add_reading(parser: Parser) -> None:
    """Add the flags that say how to read an ambiguous file."""
    add = parser.ambiguous.add_argument
    add("--mines", type=whole(0), metavar="N", help="the total number of mines")
    names = sorted(readable())
    what = f"read the file in this format: {', '.join(names)}"
    add("--format", choices=names, metavar="NAME", help=what)
    add(
        "--symbols",
        type=_checked(parse_symbols),
        metavar="S=MEANING,...",
        help="what each symbol means: hidden, flag, mine, safe or a digit, as in 'x=hidden,.=0'",
    )
    add(
        "--cut",
        type=_checked(edges),
        metavar="EDGE,...",
        help="the edges at which the board is cut off: top, right, bottom, left, all or none",
    )


def joined(arguments: Sequence[str]) -> list[str]:
    """Join `--symbols -1=mine` into one argument, or argparse would take the value for a flag."""
    found: list[str] = []
    for argument in arguments:
        if found[-1:] == ["--symbols"] and re.match(r"-\d*=", argument):
            argument = f"{found.pop()}={argument}"
        found.append(argument)
    return found


def _checked(read: Callable[[str], object]) -> Callable[[str], object]:
    """Turn a function that raises BadInput into an argument type."""

    def convert(text: str) -> object:
        try:
            return read(text)
        except BadInput as error:
            raise ArgumentTypeError(str(error)) from None

    return convert


def options_of(args: Namespace) -> ReadOptions:
    """Return what the flags for ambiguous files say. A command need not have them all."""
    return ReadOptions.of(
        *(getattr(args, name, None) for name in ("mines", "format", "symbols", "cut"))
    )


def reading(path: str, args: Namespace) -> Reading:
    """Return all that a file holds, and print what was assumed to standard error."""
    if os.path.isdir(locate(path)):
        raise BadInput.at(path, None, "this is a directory, but the command needs one file")
    found = read_path(path, options_of(args))
    for note in found.notes:
        complain(note)
    return found


class Source(NamedTuple):
    """A file to read. `label` is its path as given, or its path inside the given directory."""

    label: str
    path: str


def sources(paths: Iterable[str]) -> list[Source]:
    """Return the files to read, and print which files of a directory were skipped."""
    found = []
    for path in paths:
        folder = locate(path)
        taken, skipped = walk(folder) if os.path.isdir(folder) else ([], [])
        if skipped:
            more = len(skipped) - _MOST_SKIPPED
            names = ", ".join(skipped[:_MOST_SKIPPED]) + f" and {more:,} more" * (more > 0)
            complain(f"{path}: skipped {names}. To read such a file, give its own path.")
        found += [Source(name, os.path.join(path, name)) for name in taken] or [Source(path, path)]
    # Two directories may hold the same name.
    if len({source.label for source in found}) < len({source.path for source in found}):
        return [Source(source.path, source.path) for source in found]
    return found


def boards(
    source: Source, args: Namespace, partial: bool = False
) -> list[tuple[str, Puzzle | BadInput]]:
    """Return each board of a file with its label, or else one label and an error.

    Unless `partial` is true, a position that has no total or is cut off is an error.
    """
    try:
        if os.path.isdir(locate(source.path)):
            raise BadInput.at(source.path, None, "the directory holds no minefield")
        found = reading(source.path, args).boards
        with naming(source.path):
            found = [playable(b) if position_of(b).partial and not partial else b for b in found]
    except BadInput as error:
        return [(source.label, error)]
    if getattr(args, "ignore_flags", False):
        found = [board.without_flags() for board in found]
    if len(found) == 1:
        return [(source.label, found[0])]
    return [(f"{source.label}#{number}", board) for number, board in enumerate(found, start=1)]


def one_board(path: str, args: Namespace, partial: bool = False) -> Puzzle:
    """Return the only board of a file. `partial` allows one that has no total or is cut off."""
    board = only(reading(path, args).boards, path)
    if isinstance(board, Position) and not partial:
        with naming(path):
            _ = board.total  # This raises the error for a partial position.
    return board


def one_minefield(path: str, args: Namespace) -> Minefield:
    board = one_board(path, args, partial=True)
    with naming(path):
        return playable(board)


@contextmanager
def naming(label: str) -> Iterator[None]:
    """Add the board's label to any error that is raised inside the block."""
    try:
        yield
    except (BadInput, Impossible) as error:
        raise BadInput(error.note.text, *error.note.remedies).within(label) from None
    except MinesweeperError as error:
        raise type(error)(f"{error} (while playing {label})") from None
