"""Splits a text file into lines, and a line into cells. Every format of text uses this."""

import re
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from agent.errors import BadInput, Note, Remedy, place_of
from agent.files import check_length, decode
from agent.game.minefield import WrongNumber
from rules.kit.words import count

DIGITS = frozenset("012345678")
PADDING = " \t\xa0,;|\"'"
EMPTY = "␣"  # stands for a blank square that was written as a cell, such as [ ]
SEARCH_LIMIT = 2000  # how many lines a search looks at without success before it gives up

_SEPARATOR = re.compile(r"\s*[,;|]\s*|[^\S\t]*\t[^\S\t]*|\s+")
_PLAIN: dict[int, int | str | None] = {
    **dict.fromkeys(map(ord, "\xad\u200b\u200e\u200f\u2060\ufe0e\ufe0f")),
    **dict.fromkeys([0x202F, 0x205F, 0x3000, *range(0x2000, 0x200B)], " "),
    **{code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)},  # full-width forms
    0x2212: "-",
}
_COLOUR = re.compile(rb"\x1b\[[0-9;]*m")
_QUOTED = re.compile(r"^(?:>(?!!) ?)+", re.MULTILINE)  # as in the reply to an email
_FLOAT = re.compile(r"^(-?\d)(?:\.0*)?(?:[eE]\+?0+)?$")  # as NumPy and spreadsheets write
_TABLE_RULE = re.compile(r"[|+][-=+|: ]*")
_END_COMMENT = re.compile(r"(?<=\S)\s+(?:#|//)\s*[^\W\d_]{2}")


class TextLine(NamedTuple):
    """One line of a file. `number` counts from 1."""

    number: int
    text: str

    @property
    def content(self) -> str:
        """Return the line without a comment at its end."""
        return _END_COMMENT.split(self.text, maxsplit=1)[0]

    @property
    def bare(self) -> str:
        """Return the line without a comment at its end, or the padding of a spreadsheet."""
        return self.content.strip().strip(PADDING)

    @property
    def comment(self) -> str:
        """Return the text of a comment line, without its comment sign."""
        return self.text.lstrip("#/").strip()

    @property
    def spaced(self) -> bool:
        """Return whether spaces, commas or other separators divide the line."""
        return bool(_SEPARATOR.search(self.bare))

    def words(self) -> list[str]:
        return [unquoted(each) for each in _SEPARATOR.split(self.bare)]

    def cells(self) -> list[str]:
        """Return the words of the line. If it has only one word, return the symbols of that."""
        words = _SEPARATOR.split(self.bare)
        if len(words) > 1:
            return list(map(unquoted, words))
        return re.findall("-1|.", words[0]) if "-1" in words[0] else list(words[0])

    def resembles_row(self, symbols: Container[str]) -> bool:
        """Return whether most of the line is squares, so that a typo does not hide a row."""
        words = _SEPARATOR.split(self.bare)
        words = list(map(unquoted, words)) if len(words) > 1 else words
        if words[0] in ("#", "//") and any(len(each) > 1 for each in words[1:]):
            return False
        letters = "".join(words).replace("-1", "0")
        return any(2 * sum(s in symbols for s in each) > len(each) for each in (letters, words))


class TextFile:
    """The text of a file. `raw` has every line. Raises BadInput if the bytes are not text."""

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

    def lines(self, start: int = 1, stop: int | None = None) -> Iterator[TextLine]:
        """Yield the stripped lines, except blank lines and the borders of a table."""
        raw = self.raw
        for index in range(start - 1, len(raw) if stop is None else stop - 1):
            text = raw[index].strip()
            if text.strip(PADDING) and not ("--" in text and _TABLE_RULE.fullmatch(text)):
                yield TextLine(index + 1, text)

    @property
    def first(self) -> TextLine:
        return next(self.lines(), TextLine(1, ""))

    def matching(self, pattern: re.Pattern[str]) -> Iterator[TextLine]:
        """Yield the lines in which a pattern is found. This is fast even in a large file."""
        number, at = 1, 0
        while found := pattern.search(self.whole, at):
            number += self.whole.count("\n", at, found.start())
            yield TextLine(number, self.raw[number - 1].strip())
            number, at = number + 1, self.whole.find("\n", found.start()) + 1
            if not at:
                return

    def first_matching(self, pattern: re.Pattern[str]) -> Iterator[TextLine]:
        """Yield the first of the matching lines, which are enough to recognise a format."""
        return islice(self.matching(pattern), SEARCH_LIMIT)

    def error(self, line: TextLine, cause: str, *remedies: Remedy) -> BadInput:
        return BadInput.at(self.name, line.number, cause, *remedies)

    def note(self, line: TextLine | None, cause: str, *remedies: Remedy) -> Note:
        return Note(cause, remedies, place_of(self.name, line.number if line else None))

    @contextmanager
    def errors_at(self, line: TextLine, rows: Sequence[TextLine] = ()) -> Iterator[None]:
        """Add this file's name and a line to an error. A wrong number gets the line of its row."""
        try:
            yield
        except BadInput as error:
            line = rows[error.row] if rows and isinstance(error, WrongNumber) else line
            raise self.error(line, error.note.text, *error.note.remedies) from None


class RowFault(NamedTuple):
    """The reason why a line cannot be a row."""

    line: TextLine
    cause: str
    remedies: tuple[Remedy, ...] = ()

    def error(self, file: TextFile) -> BadInput:
        return file.error(self.line, self.cause, *self.remedies)


def row_faults(
    lines: Sequence[TextLine],
    rows: Sequence[list[str]],
    known: Container[str],
    cols: int | None,
    advice: str,
) -> Iterator[RowFault]:
    """Yield the faults of lines that are cut into `rows`. `cols` is a header's width, if any."""
    wanted = f"the header says {cols}" if cols else f"line {lines[0].number} has {len(rows[0])}"
    unknown = {cell for cell in set().union(*rows) if cell not in known}
    for line, row in zip(lines, rows):
        if unknown and not unknown.isdisjoint(row):
            yield unknown_symbol(line, row, unknown, advice)
        elif len(row) != (cols or len(rows[0])):
            yield RowFault(line, f"the row has {count(len(row), 'square')}, but {wanted}")
        elif "" not in known and _empty_cells(line) != _empty_cells(lines[0]):
            yield RowFault(line, f"empty cells shift this row out of line with the first. {advice}")


def unknown_symbol(
    line: TextLine, row: list[str], unknown: Container[str], advice: str
) -> RowFault:
    col, cell = next((col, cell) for col, cell in enumerate(row) if cell in unknown)
    found = repr(cell[:20]) if cell else "an empty cell"
    remedy = Remedy("symbols", f"{cell or 'blank'}=hidden", f"If {found} is a hidden square")
    cause = f"column {col} has {found}, which is not a square here. {advice}"
    return RowFault(line, cause, (remedy,) if len(cell) < 3 else ())


def _empty_cells(line: TextLine) -> int:
    padding = line.text[: len(line.text) - len(line.text.lstrip(PADDING))]
    return padding.count(",") + padding.count(";")


def whole_number(digits: str) -> int:
    """Return the value of some digits. A huge number becomes one that every size check refuses."""
    return int(digits) if len(digits) < 12 else 10**12


def plain(text: str) -> str:
    """Return the text without invisible characters, and with full-width ones as ASCII."""
    return text if text.isascii() else text.translate(_PLAIN)


def unquoted(cell: str) -> str:
    """Return a cell without its quotes, and with a number such as 1.0 as 1."""
    return cell if len(cell) == 1 and cell not in "\"' " else _FLOAT.sub(r"\1", cell.strip("\"' "))


_CHARACTERS: dict[int, str | None] = {
    **dict.fromkeys(map(ord, "`\u20e3\u200d")),  # the second makes a keycap of a digit
    **dict.fromkeys(map(ord, "│┃║¦┆┊"), "|"),
    **dict.fromkeys(map(ord, "\u201c\u201d\u201e\u2018\u2019"), '"'),
    **dict.fromkeys(map(ord, "\u2010\u2011\u2012\u2013"), "-"),
    **{ord(circled): str(number) for number, circled in enumerate("⓪①②③④⑤⑥⑦⑧")},
    0xA0: " ",
    0x2026: "...",
    0x2025: "..",
}
_NUMBER_NAMES = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight"]
_EMOJI = {
    **{name: str(number) for number, name in enumerate(_NUMBER_NAMES)},
    **{"bomb": "💣", "boom": "💥", "collision": "💥", "x": "❌", "o": "⭕"},
    **{"triangular_flag_on_post": "🚩", "triangular_flag": "🚩", "flag": "🚩"},
    **{"flag_black": "🏴", "black_flag": "🏴", "flag_white": "🏳", "white_flag": "🏳"},
    **{"question": "❓", "grey_question": "❔"},
    **{"white_large_square": "⬜", "black_large_square": "⬛", "blue_square": "🟦"},
    **{"white_medium_square": "◻", "black_medium_square": "◼", "green_square": "🟩"},
    **{"white_square_button": "🔳", "black_square_button": "🔲", "brown_square": "🟫"},
}
_EMOJI_NAME = re.compile(r":([A-Za-z_]+):")
_ESCAPED = re.compile(r"\\([-*_#.!|~+])")
_SPOILER = re.compile(r">!(.{1,40}?)!<|\[spoiler\](.{1,40}?)\[/spoiler\]")
_DISCORD_SPOILER = re.compile(r"\|\|([^|]{1,40})\|\|")
_TAG = re.compile(r"\[/?code\]|</?(?:pre|code)>|<br ?/?>")
_BOXED = re.compile(r"\[ ?(-1|[^\[\]]) ?\]|\( ?(-1|[^()]) ?\)")
_LISTED = re.compile(r"\s*[\[{(]+([^\[\]{}()]*)[\]})]+\s*[,;]?\s*")
_CONSTANTS = {"true": "True", "false": "False", "null": EMPTY, "none": EMPTY, "nan": EMPTY}
_CONSTANT = re.compile(rf"\b(?:{'|'.join(_CONSTANTS)})\b", re.IGNORECASE)
_DECIMAL_COMMAS = re.compile(r"(?:(?:-?\d,0+|[^,;]*);)+(?:-?\d,0+|[^,;]*)")
_MAY_BE_MARKUP = re.compile(r"[^-0-9 ,.*?#xXHF\t]")


def without_markup(text: str) -> str:
    """Return a line without chat markup, emoji names, brackets and autocorrected characters."""
    if not _MAY_BE_MARKUP.search(text):
        return text
    text = _TAG.sub("", _ESCAPED.sub(r"\1", text.translate(_CHARACTERS)))
    text = _EMOJI_NAME.sub(lambda found: _EMOJI.get(found[1].lower(), found[0]), text)
    text = _SPOILER.sub(_inside, text)
    if "||" in text and "|" not in (opened := _DISCORD_SPOILER.sub(_inside, text)):
        text = opened
    text = _BOXED.sub(_inside, text)
    if listed := _LISTED.fullmatch(text):
        text = listed[1]
    if ",0" in text and _DECIMAL_COMMAS.fullmatch(text):
        text = re.sub(",0+", "", text)
    return _CONSTANT.sub(lambda found: _CONSTANTS[found[0].lower()], text)


def _inside(found: re.Match[str]) -> str:
    return found[found.lastindex or 0].strip() or EMPTY
