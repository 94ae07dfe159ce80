"""Defines what a format is, and finds every `Format` in the modules of this package."""

import importlib
import pkgutil
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import PurePath

from agent import formats as package
from agent.errors import BadInput, Note, Remedy, place_of
from agent.files import MAX_BYTES
from agent.formats.lines import TextFile, plain, without_markup
from agent.game.minefield import Puzzle
from agent.game.position import edges
from agent.game.replay import Replay

MEANINGS = ("hidden", "flag", "mine", "safe", *"012345678")
Symbols = str | Mapping[str, str | int]

_NAME_OF = {"": "blank", ",": "comma", "-": "dash"}  # symbols that are hard to type in a flag
_NAMED = {"space": "", "empty": "", **{name: symbol for symbol, name in _NAME_OF.items()}}
_PAIR = re.compile(r"(,|[^,]*?)=\s*(\w+)\s*(?:,|$)")


@dataclass(frozen=True)
class ReadOptions:
    """What a user says about how to read a file.

    In `symbols`, "" is a blank square. If `cut` is None, the file says which edges are cut.
    """

    mines: int | None = None
    format: str | None = None
    symbols: Mapping[str, str] = field(default_factory=dict)
    cut: frozenset[str] | None = None

    @classmethod
    def of(
        cls,
        mines: int | None = None,
        format: str | None = None,
        symbols: Symbols | None = None,
        cut: str | Iterable[str] | None = None,
    ) -> "ReadOptions":
        """Build the options from values as a user types them. An empty value is ignored."""
        sides = None if cut is None or cut == "" else edges(cut)
        return cls(mines, format or None, parse_symbols(symbols or {}), sides)


def parse_symbols(symbols: Symbols) -> dict[str, str]:
    """Return the meaning of each symbol, from text such as "x=hidden,.=0" or from a mapping."""
    if isinstance(symbols, str):
        if len(symbols) > 2000 or _PAIR.sub("", symbols).strip():
            raise BadInput(f"write symbols as in 'x=hidden,.=0,!=flag', not {symbols[:40]!r}")
        pairs = _PAIR.findall(symbols)
    else:
        pairs = list(symbols.items())
    found: dict[str, str] = {}
    for written, value in pairs:
        symbol, meaning = without_markup(plain(str(written))).strip(), str(value).lower()
        if meaning not in MEANINGS:
            allowed = "hidden, flag, mine, safe or a digit from 0 to 8"
            raise BadInput(f"the meaning of a symbol must be {allowed}, not {meaning!r}")
        if found.setdefault(_NAMED.get(symbol, symbol), meaning) != meaning:
            raise BadInput(f"the symbol {symbol!r} is given two meanings")
    return found


def format_symbols(symbols: Mapping[str, str]) -> str:
    """Return the text that `parse_symbols` reads as these meanings."""
    return ",".join(f"{_NAME_OF.get(each, each)}={meaning}" for each, meaning in symbols.items())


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
        """Return the text of the file. Raise BadInput if it is binary."""
        if isinstance(self._text, BadInput):
            raise self._text
        return self._text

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
        """Return the boards. A replay gives its minefield, and a saved game its current state."""
        return [
            item.saved or item.dealt if isinstance(item, Replay) else item for item in self.items
        ]

    @property
    def games(self) -> list[Replay]:
        return [item for item in self.items if isinstance(item, Replay)]


@dataclass(frozen=True)
class Writer:
    """How a format is written, and whether it can hold `positions` or `several` boards.

    `losses` names the parts of a board that the file cannot hold, such as "the flags".
    `warnings` gives sentences about problems that another program may have with the file.
    """

    write: Callable[[list[Puzzle]], bytes]
    losses: Callable[[Puzzle], Iterable[str]] = lambda _: ()
    warnings: Callable[[Puzzle], Iterable[str]] = lambda _: ()
    positions: bool = False
    several: bool = False


@dataclass(frozen=True)
class Format:
    """A file format. Formats are asked in order of `rank`, and the first that recognises a file
    reads it, so `recognise` must be fast.

    Files are saved with the first extension. Import a large library inside `read`, under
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
    inline: Callable[[str], bool] = lambda _: False  # whether an argument is the board itself
    aside: bool = False  # in a directory, such files are read only if it has no other boards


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
    """Return the largest size in bytes that any format allows."""
    return max(each.limit for each in formats())
