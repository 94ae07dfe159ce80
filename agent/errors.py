"""The errors that users can cause. Each message stands alone, with no traceback.

An error or a note keeps its place, its cause and its remedies as separate data. The command
line offers a remedy as a flag, which is what `str()` gives. The page offers it as a button.
"""

import copy
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from traceback import walk_tb
from typing import NamedTuple, TypeVar

from agent.installing import command_line, install_command

_Error = TypeVar("_Error", bound="MinesweeperError")


class Remedy(NamedTuple):
    """A setting that may solve a problem: give `option` this `value`.

    `purpose` opens the sentence that offers it, as in "If x is a hidden square" or "To
    overwrite it". A switch has no value, and "N" stands for a number that only the user knows.
    """

    option: str
    value: str | None
    purpose: str

    @property
    def flag(self) -> str:
        """The setting as it is typed on the command line."""
        value = "" if self.value is None else f" {command_line([self.value])}"
        return f"--{self.option.replace('_', '-')}{value}"

    def __str__(self) -> str:
        return f"{self.purpose}, add {self.flag}."

    def to_json(self) -> dict[str, object]:
        return {"option": self.option, "value": self.value, "effect": self.purpose}


class Note(NamedTuple):
    """Something to tell the user, and what they can do about it."""

    cause: str
    remedies: tuple[Remedy, ...] = ()
    place: str = ""

    def __str__(self) -> str:
        needs_stop = self.remedies and not self.text.endswith((".", "?", "!"))
        return " ".join([f"{self.text}." if needs_stop else self.text, *map(str, self.remedies)])

    @property
    def text(self) -> str:
        """The place and the cause, without the remedies."""
        return f"{self.place}: {self.cause}" if self.place else self.cause

    def to_json(self) -> dict[str, object]:
        return {"text": self.text, "remedies": [remedy.to_json() for remedy in self.remedies]}


def place_of(file: str, line: int | None) -> str:
    return f"{file}, line {line}" if line else file


class MinesweeperError(Exception):
    """The base of all our errors. `note` holds the message as data."""

    def __init__(self, cause: object = "", *remedies: Remedy) -> None:
        self.note = Note(str(cause), remedies)
        super().__init__(str(self.note))

    def within(self: _Error, place: str) -> _Error:
        """Return a copy of this error whose message starts with `place`, such as a file name."""
        error = copy.copy(self)
        error.note = Note(self.note.text, self.note.remedies, place)
        error.args = (str(error.note),)
        return error


class BadInput(MinesweeperError):
    """A file, a move or a request that cannot be used."""

    @classmethod
    def at(cls, file: str, line: int | None, cause: str, *remedies: Remedy) -> "BadInput":
        return cls(cause, *remedies).within(place_of(file, line))


class Impossible(MinesweeperError):
    """No layout of mines fits a position. `squares` are the squares in conflict."""

    def __init__(
        self, message: str, squares: Sequence[tuple[int, int]] = (), *remedies: Remedy
    ) -> None:
        super().__init__(message, *remedies)
        self.squares = list(squares)


class RuleError(MinesweeperError):
    """A rule file that does not load, or a rule that fails or never stops."""


class MissingExtra(BadInput):
    """An optional part of the program that is not installed, or that does not load."""


@contextmanager
def needing_extra(extra: str, what: str) -> Iterator[None]:
    """Turn a failed import into advice. `what` names the task, as in "reading a picture"."""
    try:
        yield
    except Exception as error:  # A broken library may raise anything.
        if sys.platform == "emscripten":  # This is the site, where Python runs in the browser.
            raise MissingExtra(
                f"{what} does not work on this site. Install minesweeper-agent on your own "
                f"computer with its {extra} extra, and run `minesweeper serve` there"
            ) from None
        *_, (frame, _) = walk_tb(error.__traceback__)
        our_import_failed = frame.f_globals["__name__"].startswith("agent.")
        if our_import_failed and isinstance(error, ModuleNotFoundError):
            problem, again = "is not installed. To install it", False
        else:
            cause = " ".join(f"{type(error).__name__}: {error}".split())[:300]
            problem, again = f"is installed but does not load ({cause}). To install it again", True
        command = install_command(extra, again)
        raise MissingExtra(
            f"{what} needs the {extra} extra, which {problem}, run: {command}"
        ) from None
