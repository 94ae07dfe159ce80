"""The lines of a text file, and the cells of a line."""

import re
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from agent.errors import BadInput, Note, Remedy, place_of
from agent.files import check_length, decode
from agent.game.minefield import WrongNumber

DIGITS = frozenset("012345678")
PADDING = " \t\xa0,;|\"'"
PATIENCE = 2000  # lines that look promising and are not, before a search gives up

_SEPARATOR = re.compile(r"\s*[,;|]\s*|[^\S\t]*\t[^\S\t]*|\s+")
_PLAIN: dict[int, int | str | None] = {
    **dict.fromkeys(map(ord, "\xad\u200b\u200e\u200f\u2060\ufe0e\ufe0f")),
    **dict.fromkeys([0x202F, 0x205F, 0x3000, *range(0x2000, 0x200B)], " "),
    **{code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)},  # full-width forms
    0x2212: "-",
}
_COLOUR = re.compile(rb"\x1b\[[0-9;]*m")
_QUOTED = re.compile(r"^(?:>(?!!) ?)+", re.MULTILINE)  # as in a reply
_FLOAT = re.compile(r"^(-?\d)(?:\.0*)?(?:[eE]\+?0+)?$")  # as NumPy and spreadsheets write
_TABLE_RULE = re.compile(r"[|+][-=+|: ]*")
_REMARK = re.compile(r"(?<=\S)\s+(?:#|//)\s*[^\W\d_]{2}")


class TextLine(NamedTuple):
    number: int
    text: str

    @property
    def said(self) -> str:
        """Without a remark at its end."""
        return _REMARK.split(self.text, maxsplit=1)[0]

    @property
    def bare(self) -> str:
        """Nor the padding that a spreadsheet adds."""
        return self.said.strip().strip(PADDING)

    @property
    def comment(self) -> str:
        return self.text.lstrip("#/").strip()

    def words(self) -> list[str]:
        return [word(each) for each in _SEPARATOR.split(self.bare)]

    def cells(self) -> list[str]:
        """Its words, or the symbols of its only word."""
        words = _SEPARATOR.split(self.bare)
        if len(words) > 1:
            return list(map(word, words))
        return re.findall("-1|.", words[0]) if "-1" in words[0] else list(words[0])

    def resembles_row(self, symbols: Container[str]) -> bool:
        """Whether it is mostly squares. A row with a slip in it must not pass for a title."""
        words = _SEPARATOR.split(self.bare)
        words = list(map(word, words)) if len(words) > 1 else words
        if words[0] in ("#", "//") and any(len(each) > 1 for each in words[1:]):
            return False
        letters = "".join(words).replace("-1", "0")
        return any(2 * sum(s in symbols for s in each) > len(each) for each in (letters, words))


def plain(text: str) -> str:
    """Without invisible characters, and with wide ones as ASCII."""
    return text if text.isascii() else text.translate(_PLAIN)


def word(text: str) -> str:
    """A cell without its quotes, and 1.0 as 1."""
    return text if len(text) == 1 and text not in "\"' " else _FLOAT.sub(r"\1", text.strip("\"' "))


class TextFile:
    """Raises BadInput if the bytes are not text. `raw` is every line as it stands."""

    def __init__(self, name: str, data: bytes) -> None:
        check_length(len(data), name)
        self.name = name
        text = plain(decode(_COLOUR.sub(b"", data), name))
        self.whole = _QUOTED.sub("", text) if ("\n" + text).count("\n>") > 1 else text
        if not self.whole.strip(PADDING + "\n"):
            raise BadInput.at(name, None, "the file is empty")

    @cached_property
    def raw(self) -> list[str]:
        return self.whole.split("\n")

    @cached_property
    def lines(self) -> list[TextLine]:
        return list(self.each_line())

    def each_line(self, start: int = 1, stop: int | None = None) -> Iterator[TextLine]:
        """Stripped, and without blank lines and the rules of a table."""
        raw = self.raw
        for index in range(start - 1, len(raw) if stop is None else stop - 1):
            text = raw[index].strip()
            if text.strip(PADDING) and not ("--" in text and _TABLE_RULE.fullmatch(text)):
                yield TextLine(index + 1, text)

    @property
    def first(self) -> TextLine:
        return next(self.each_line(), TextLine(1, ""))

    def holding(self, pattern: re.Pattern[str]) -> Iterator[TextLine]:
        """The lines in which a pattern is found, without a look at the others."""
        number, at = 1, 0
        while found := pattern.search(self.whole, at):
            number += self.whole.count("\n", at, found.start())
            yield TextLine(number, self.raw[number - 1].strip())
            number, at = number + 1, self.whole.find("\n", found.start()) + 1
            if not at:
                return

    def some_holding(self, pattern: re.Pattern[str]) -> Iterator[TextLine]:
        """Enough of those to tell a format by."""
        return islice(self.holding(pattern), PATIENCE)

    def error(self, line: TextLine, cause: str, *remedies: Remedy) -> BadInput:
        return BadInput.at(self.name, line.number, cause, *remedies)

    def note(self, line: TextLine | None, cause: str, *remedies: Remedy) -> Note:
        return Note(cause, remedies, place_of(self.name, line.number if line else None))

    @contextmanager
    def blaming(self, line: TextLine, rows: Sequence[TextLine] = ()) -> Iterator[None]:
        """Put this file's name and a line to an error that has neither."""
        try:
            yield
        except BadInput as error:
            line = rows[error.row] if rows and isinstance(error, WrongNumber) else line
            raise self.error(line, error.note.text, *error.note.remedies) from None


def whole_number(digits: str) -> int:
    """Digits that are too many to be any size become a size that is refused."""
    return int(digits) if len(digits) < 12 else 10**12
