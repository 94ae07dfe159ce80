"""What a format is. Any `Format` at the top level of a module in this package is in use."""

import importlib
import pkgutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import PurePath

from agent import formats as package
from agent.errors import BadInput, Note, Remedy, place_of
from agent.files import MAX_BYTES
from agent.formats.lines import TextFile
from agent.formats.options import ReadOptions
from agent.game.minefield import Puzzle
from agent.game.replay import Replay


@dataclass
class Input:
    """A file to read. Its name is only a label, since it may have been pasted or uploaded."""

    name: str
    data: bytes = field(repr=False)
    options: ReadOptions = field(default_factory=ReadOptions)

    @property
    def suffix(self) -> str:
        return PurePath(self.name).suffix.lower()

    @property
    def text(self) -> TextFile:
        """Raises BadInput if it is not text."""
        if isinstance(self._text, BadInput):
            raise self._text
        return self._text

    @property
    def is_text(self) -> bool:
        return isinstance(self._text, TextFile)

    @cached_property
    def _text(self) -> TextFile | BadInput:
        try:
            return TextFile(self.name, self.data)
        except BadInput as error:
            return error

    def error(self, cause: str, *remedies: Remedy, line: int | None = None) -> BadInput:
        return BadInput.at(self.name, line, cause, *remedies)

    def note(self, cause: str, *remedies: Remedy, line: int | None = None) -> Note:
        return Note(cause, remedies, place_of(self.name, line))


@dataclass(frozen=True)
class Reading:
    """What a file holds, and what was assumed in reading it."""

    items: Sequence[Puzzle | Replay]
    notes: Sequence[Note] = ()

    @property
    def boards(self) -> list[Puzzle]:
        """With each played game as its minefield, or as it stands if it was saved to go on."""
        return [
            item.saved or item.dealt if isinstance(item, Replay) else item for item in self.items
        ]

    @property
    def games(self) -> list[Replay]:
        return [item for item in self.items if isinstance(item, Replay)]


@dataclass(frozen=True)
class Writer:
    """`losses` names what a board has that the file will lack: "the flags".

    `warnings` are sentences on what the program that it is meant for will make of it.
    """

    write: Callable[[list[Puzzle]], bytes]
    losses: Callable[[Puzzle], Iterable[str]] = lambda _: ()
    warnings: Callable[[Puzzle], Iterable[str]] = lambda _: ()
    positions: bool = False
    several: bool = False


@dataclass(frozen=True)
class Format:
    """The first format that recognises a file, by `rank`, reads it. Keep `recognise` cheap.

    The first extension is the one to save with. Import what is heavy inside `read`, under
    `needing_extra`.
    """

    name: str
    summary: str
    extensions: tuple[str, ...] = ()
    recognise: Callable[[Input], bool] = lambda _: False
    read: Callable[[Input], Reading] | None = None
    writer: Writer | None = None
    rank: int = 50
    limit: int = MAX_BYTES
    inline: Callable[[str], bool] = lambda _: False  # whether an argument is itself the board
    aside: bool = False  # whether a directory's files of this kind count only if it has no others


@cache
def formats() -> tuple[Format, ...]:
    found: dict[str, Format] = {}
    for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
        values = vars(importlib.import_module(module.name)).values()
        found |= {each.name: each for each in values if isinstance(each, Format)}
    return tuple(sorted(found.values(), key=lambda each: (each.rank, each.name)))


def readable() -> dict[str, Format]:
    return {each.name: each for each in formats() if each.read}


def writable() -> dict[str, Format]:
    return {each.name: each for each in formats() if each.writer}


def largest_file() -> int:
    """In bytes, of any format."""
    return max(each.limit for each in formats())
