"""The fields that paths on the command line stand for."""

import os
import re
from argparse import ArgumentTypeError, Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from agent.cli.arguments import Parser
from agent.cli.output import complain
from agent.errors import BadInput, Impossible, MinesweeperError
from agent.formats.options import Options, meanings
from agent.formats.reading import only, read_path
from agent.formats.registry import Reading, readable
from agent.formats.walk import walk
from agent.game.minefield import Minefield, Puzzle, playable, position_of
from agent.game.position import Position, edges

_MOST_SKIPPED = 40


def add_reading(parser: Parser) -> None:
    """Add the flags that say how to read an ambiguous file."""
    add = parser.ambiguous.add_argument
    add("--mines", type=_checked(_total), metavar="N", help="the total number of mines")
    names = sorted(readable())
    what = f"read the file in this format: {', '.join(names)}"
    add("--format", choices=names, metavar="NAME", help=what)
    add(
        "--symbols",
        type=_checked(meanings),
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
    """With `--symbols -1=mine` as one argument, or argparse takes the value for a flag."""
    found: list[str] = []
    for argument in arguments:
        if found[-1:] == ["--symbols"] and re.match(r"-\d*=", argument):
            argument = f"{found.pop()}={argument}"
        found.append(argument)
    return found


def _total(text: str) -> int:
    if not re.fullmatch(r"\d{1,30}", text):
        raise BadInput(f"{text!r} is not a whole number of 0 or more")
    return int(text)


def _checked(read: Callable[[str], object]) -> Callable[[str], object]:
    def convert(text: str) -> object:
        try:
            return read(text)
        except BadInput as error:
            raise ArgumentTypeError(str(error)) from None

    return convert


def options_of(args: Namespace) -> Options:
    """A command may lack any of the flags."""
    return Options.of(
        *(getattr(args, name, None) for name in ("mines", "format", "symbols", "cut"))
    )


def reading(path: str, args: Namespace) -> Reading:
    """All that a file holds. What was assumed goes to standard error."""
    if os.path.isdir(path):
        raise BadInput.at(path, None, "it is a directory, and a file is needed here")
    found = read_path(path, options_of(args))
    for note in found.notes:
        complain(note)
    return found


class Source(NamedTuple):
    """`label` is the path as given, or the path below a directory that was given."""

    label: str
    path: str


def sources(paths: Iterable[str]) -> list[Source]:
    """Says on standard error which files of a directory it skipped."""
    found = []
    for path in paths:
        taken, skipped = walk(path) if os.path.isdir(path) else ([], [])
        if skipped:
            more = len(skipped) - _MOST_SKIPPED
            names = ", ".join(skipped[:_MOST_SKIPPED]) + f" and {more:,} more" * (more > 0)
            complain(f"{path}: skipped {names}; name a file to have it read")
        found += [Source(name, os.path.join(path, name)) for name in taken] or [Source(path, path)]
    # Two directories may hold the same name.
    if len({source.label for source in found}) < len({source.path for source in found}):
        return [Source(source.path, source.path) for source in found]
    return found


def boards(
    source: Source, args: Namespace, partial: bool = False
) -> list[tuple[str, Puzzle | BadInput]]:
    """Each field of a file with its label, or else the one error.

    A caller that takes no `partial` positions is one that plays, so it is told that of them.
    """
    try:
        if os.path.isdir(source.path):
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
    """A position must have its total and no cut edge, unless the caller takes `partial` ones."""
    board = only(reading(path, args).boards, path)
    if isinstance(board, Position) and not partial:
        with naming(path):
            _ = board.total
    return board


def one_minefield(path: str, args: Namespace) -> Minefield:
    board = one_board(path, args, partial=True)
    with naming(path):
        return playable(board)


@contextmanager
def naming(label: str) -> Iterator[None]:
    """Put a field's name to an error about it."""
    try:
        yield
    except (BadInput, Impossible) as error:
        raise BadInput(error.note.text, *error.note.remedies).within(label) from None
    except MinesweeperError as error:
        raise type(error)(f"{error} (while playing {label})") from None
