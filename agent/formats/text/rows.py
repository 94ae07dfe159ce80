"""Finds the lines of a file that hold squares, and the lines that only look as if they did."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import lru_cache
from itertools import groupby, islice, pairwise
from typing import NamedTuple

from agent.errors import BadInput
from agent.formats.lines import (
    EMPTY,
    PADDING,
    SEARCH_LIMIT,
    TextFile,
    TextLine,
    unquoted,
    without_markup,
)
from agent.formats.text.symbols import KNOWN, STANDARD
from agent.game.position import MAX_SQUARES

SIZE = re.compile(r"(\d+)(?:\s*[,;|]\s*|\s+)(\d+)")
CAPTION = re.compile(  # a word or a date
    r"(?![xXhHFmM]+\b)[^\W\d_]{3,}\b|(19|20)\d\d-\d\d-\d\d|\d\d?[./]\d\d?[./](19|20)\d\d\b"
)
ROW_LABEL = re.compile(
    r"""[\s|]*["']?(?:(?i:row|r)[ _]?(?=\d))?(\d{1,6}|[A-Za-z]{1,2})(?:\.0+(?=["']?[,;\t]))?["']?"""
    r"(?:(?= *\|)| *[:)\]] ?|\. | *[,;\t]| |$)"
)
SEPARATOR_SYMBOLS = "-_*#~+."

_COMMON = STANDARD | set("mM9")
_DECORATION = re.compile(rf"---*$|\*\*+$|##+$|{CAPTION.pattern}")
_SQUARE_LETTERS = "".join(symbol for symbol in KNOWN if len(symbol) == 1 and symbol.isalpha())
_WORD = re.compile(rf"[^\W\d_{_SQUARE_LETTERS}]{{2}}")
_COMMENT = re.compile(r"(#|//|%)(\s*$|\s|.*[^\W\d_]{3})")
_BANNER = re.compile(r"([-*=~_]{2,}) +[^\W\d_]{3}[\w ]* \1")  # such as *** Hard ***
_BORDER_SYMBOLS = re.compile(r"[-=+|:_ \t\u2500-\u257f]*")
_BORDER_SIGN = re.compile(r"[=\u2500-\u257f]|\+-|-\+|:-|-:|(?:--|__) *\| *[-_]")
_TOO_LARGE = f"the board is over the limit of {MAX_SQUARES:,} squares"
_GLANCE = 240  # this many characters are enough to tell a row from prose
_LONG = 10_000  # a longer text is not searched for a note, or for several rows on one line


class _Kind(Enum):
    ROW = auto()  # mostly the common symbols
    MAYBE_ROW = auto()  # other known symbols, or a label and squares
    PROSE = auto()
    COMMENT = auto()
    BORDER = auto()  # the border of a table, or a line that holds only markup
    BLANK = auto()


_ROWS = (_Kind.ROW, _Kind.MAYBE_ROW)


class _Sorted(NamedTuple):
    """A line and its kind. `cut_off` is the prefix or the note that was taken off it."""

    kind: _Kind
    line: TextLine
    cut_off: str = ""


@dataclass
class Block:
    """Consecutive lines that may be rows, without their markup. Blank lines are kept.

    `common` has the numbers of the lines that are mostly the common symbols, and `solid` has
    those of them that are not separators or captions. `above` and `below` are the nearest prose.
    `cut_off` has the text that stood beside a row, by the number of its line.
    """

    lines: list[TextLine] = field(default_factory=list)
    common: set[int] = field(default_factory=set)
    solid: set[int] = field(default_factory=set)
    above: TextLine | None = None
    below: TextLine | None = None
    cut_off: dict[int, str] = field(default_factory=dict)


def filled(lines: list[TextLine]) -> list[TextLine]:
    return [line for line in lines if line.text.strip(PADDING)]


def shape(line: TextLine) -> tuple[int, bool]:
    """Return what all the rows of a board share: their width, and whether they are spaced."""
    return len(line.cells()), line.spaced


def is_separator(line: TextLine) -> bool:
    """Return whether a line only repeats one symbol, as in ***** or - - -."""
    symbols = [symbol for symbol in line.text if symbol not in PADDING]
    return len(symbols) > 1 and len(set(symbols)) == 1 and symbols[0] in SEPARATOR_SYMBOLS


def blocks(file: TextFile, given: Collection[str] = ()) -> list[Block]:
    """Return the blocks of a file. `given` are the symbols that the user has explained."""
    found: list[Block] = []
    block, prose = None, None
    for kind, line, cut_off in _sorted_lines(file, frozenset(given)):
        if kind is _Kind.PROSE:
            if block:
                block.below, block = line, None
            prose = line
        elif kind in (*_ROWS, _Kind.BLANK):
            if block is None:
                found.append(block := Block(above=prose))
            block.lines.append(line := TextLine(line.number, without_markup(line.text)))
            if cut_off:
                block.cut_off[line.number] = cut_off
            if kind is _Kind.ROW:
                block.common.add(line.number)
                if not _DECORATION.match(line.bare) or line.cells()[0] in given:
                    block.solid.add(line.number)
    return [block for block in found if filled(block.lines)]


def found_without_rows(file: TextFile, pattern: re.Pattern[str]) -> bool:
    """Return whether a pattern is in a file that has no rows of squares besides it."""
    if not pattern.search(file.whole):
        return False
    try:
        rows = [line for kind, line, _ in _sorted_lines(file, frozenset()) if kind is _Kind.ROW]
    except BadInput:
        return False
    return all(
        re.fullmatch(r"\d\d+", line.bare)
        or _DECORATION.match(line.bare)
        or pattern.search(line.text)
        for line in rows
    )


def _sorted_lines(file: TextFile, given: frozenset[str]) -> Iterator[_Sorted]:
    for _, paragraph in groupby(_kinds(file, given), lambda each: each.kind is _Kind.BLANK):
        yield from _with_notes_cut_off(list(paragraph), given)


def _kinds(file: TextFile, given: frozenset[str]) -> Iterator[_Sorted]:
    """Yield the kind of each line. Deep in prose, skip the lines with words, and then give up."""
    idle = blanks = squares = first_row = 0
    for number, text in enumerate(file.raw, start=1):
        line = TextLine(number, text)
        if not text:
            blanks += 1
            if blanks < SEARCH_LIMIT:
                yield _Sorted(_Kind.BLANK, line)
            continue
        if idle > SEARCH_LIMIT and _WORD.search(text, 0, _GLANCE):
            continue
        kind, width = _kind(text, given)
        if kind in _ROWS:
            idle, blanks, first_row = 0, 0, first_row or number
            squares = 0 if 1 < width < 16 and SIZE.fullmatch(line.bare) else squares + width
        elif (idle := idle + 1) > 2 * SEARCH_LIMIT:
            return
        if kind is not _Kind.PROSE and max(squares, width) > 1.25 * MAX_SQUARES:  # labels add some
            raise file.error(TextLine(first_row or number, ""), _TOO_LARGE)
        yield _Sorted(kind, line)


def _kind(text: str, given: frozenset[str]) -> tuple[_Kind, int]:
    """Return the kind of a line and its number of cells. For a long line that is an estimate."""
    if len(text) <= _GLANCE:
        return _kind_of_start(text, given)
    kind, width = _kind_of_start(text.strip(PADDING)[:_GLANCE] or " ", given)
    return kind, max(width * len(text.strip()) // _GLANCE, *map(text.count, ",;|"))


@lru_cache(maxsize=1024)
def _kind_of_start(text: str, given: frozenset[str]) -> tuple[_Kind, int]:
    written, line = TextLine(0, text.strip()), TextLine(0, without_markup(text))
    if not line.text.strip(PADDING):
        return (_Kind.BLANK if line.text else _Kind.BORDER), 0
    if _is_border(line.text) and given.isdisjoint("=+:"):
        return _Kind.BORDER, 0
    if written.text.startswith("% ") and text.count("%") == 1 and "%" not in given:
        return _Kind.COMMENT, 0
    if _BANNER.fullmatch(written.text):
        return _Kind.PROSE, 0
    cells = line.cells()
    if written.resembles_row(_COMMON | given) or (given and line.resembles_row(_COMMON | given)):
        return _Kind.ROW, len(cells)
    if _all_known(cells[:-1] if len(text) == _GLANCE else cells, given):
        return _Kind.MAYBE_ROW, len(cells)
    if _COMMENT.match(written.text):
        return _Kind.COMMENT, 0
    symbols = [character for character in line.bare if character not in PADDING]
    signs = sum(each in KNOWN and not each.isalpha() for each in symbols)
    if _only_squares(line, given) or (signs and _all_known(symbols, given)):
        return _Kind.MAYBE_ROW, len(cells)
    return (_Kind.MAYBE_ROW, len(cells)) if 2 * signs > len(symbols) else (_Kind.PROSE, 0)


def _is_border(text: str) -> bool:
    return bool(_BORDER_SYMBOLS.fullmatch(text) and _BORDER_SIGN.search(text))


def _all_known(cells: Iterable[str], given: frozenset[str]) -> bool:
    return all(cell in KNOWN or cell in given for cell in cells)


def _only_squares(line: TextLine, given: frozenset[str]) -> bool:
    """Return whether a line holds nothing but known symbols, and perhaps a row label."""
    label = ROW_LABEL.match(line.text)
    rest = [TextLine(0, line.text[label.end() :])] if label else []
    return any(_all_known(each.cells(), given) for each in [line, *rest])


def has_typo(line: TextLine, row: TextLine) -> bool:
    """Return whether a line of prose is really a row like this one, with a typo in it."""
    cells = line.cells()
    comment = cells[0] in ("#", "%")
    return len(cells) == len(row.cells()) and not _COMMON.isdisjoint(cells) and not comment


# A row may have a prefix that ends in a colon, and a note after it: `Board: ?1? <- stuck`.

_HAS_TEXT = re.compile(r"[^\W\d_]{2}|[<←]|\A\s*[A-Za-z]:")
_PREFIX = re.compile(r"\s*[^\W\d_][^:=]{0,60}[:=]\s*")
_BOARD_PREFIX = re.compile(r"(?i)\b(?:board|grid|field|minefield|position|row)\b")
_TOKEN = re.compile(r"(?:\(|<[-=]|←)?(?:(?!<[-=])[^\s,;|(←])*")
_LEAD_IN = re.compile(r"\s+(?:\d+|-+|[—#*?!])$")  # as in "2 left" or "- stuck here"
_SET_APART = re.compile(r"\s\s|\s*[\t,;|<←(\[%/—]|\s-+\s")
_NUMBER = re.compile(r"[1-9][-\d\s.,xX×]*")
_HEADING = re.compile(r"\d+\s*[xX×]\s*\d+|\d+\.")


def _with_notes_cut_off(paragraph: list[_Sorted], given: frozenset[str]) -> list[_Sorted]:
    """Turn a line into a row if, without its prefix and note, it has the shape of the rows.

    If every row has a note, their shape is the widest one that at least two lines share.
    """
    cuts = [_cuts(each.line.text, given) for each in paragraph]
    if not any(cuts):
        return paragraph
    lines = (TextLine(0, without_markup(line.text)) for kind, line, _ in paragraph if kind in _ROWS)
    rows = [line for line in lines if _only_squares(line, given)]
    shapes = {shape(row) for row in rows}
    if all(is_separator(row) or column_labels(row, True) or SIZE.match(row.bare) for row in rows):
        counts = Counter(cut.shape for each in cuts for cut in each)
        shapes |= set(sorted(each for each in counts if counts[each] > 1)[-1:])
    hash_is_square = any("#" in row.text for row in rows)
    result = []
    for each, ways in zip(paragraph, cuts):
        cut = next((cut for cut in ways if cut.shape in shapes), None)
        if cut and (each.kind is not _Kind.COMMENT or hash_is_square):
            line = TextLine(each.line.number, cut.row)
            each = _Sorted(_kind(cut.row, given)[0], line, cut.text)
        result.append(each)
    return result


class _Cut(NamedTuple):
    row: str
    text: str
    shape: tuple[int, bool]


@lru_cache(maxsize=1024)
def _cuts(text: str, given: frozenset[str]) -> list[_Cut]:
    """Return the ways to cut a line into a row and the text around it."""
    if len(text) > _LONG or not _HAS_TEXT.search(text):
        return []
    prefix = _PREFIX.match(text)
    found = []
    for start in [0, prefix.end()] if prefix else [0]:
        for end in _row_ends(text, start, given):
            before, after = text[:start], text[end:]
            row = TextLine(0, without_markup(text[start:end]))
            cut_off = " ".join(filter(None, [before.strip(), after.strip(PADDING)]))
            is_row = len(row.cells()) > 1 and _only_squares(row, given)
            if cut_off and is_row and not _is_title(before, row, after):
                found.append(_Cut(text[start:end], cut_off, shape(row)))
    return found


def _row_ends(text: str, start: int, given: frozenset[str]) -> list[int]:
    """Return where the squares may end: before the first word, or one symbol earlier."""
    label = ROW_LABEL.match(text, start)
    for token in _TOKEN.finditer(text, label.end() if label else start):
        if _is_text(token[0], given):
            end = len(text[: token.start()].rstrip(" \t,;"))
            lead_in = _LEAD_IN.search(text, start, end)
            return [end, lead_in.start()] if lead_in else [end]
    return [len(text)]


@lru_cache(maxsize=1024)
def _is_text(token: str, given: frozenset[str]) -> bool:
    cell = unquoted(without_markup(token).strip("[]{}" + PADDING))
    return not _all_known([cell], given) and not _all_known(cell, given)


def _is_title(before: str, row: TextLine, after: str) -> bool:
    """Return whether the squares are part of a phrase, as in "Mines: 10" or "### Level one"."""
    number = _NUMBER.fullmatch(row.bare)
    if before:
        return bool(number or is_separator(row)) and not _BOARD_PREFIX.search(before)
    if _SET_APART.match(after):
        return bool(_HEADING.fullmatch(row.bare))
    return bool(number or is_separator(row))


# Whatever is left out after all that is searched for rows, so that none is lost in silence.

_PIECE = re.compile(r"""[^\s,;|"'\[\]{}():<←]+|[(:<←]""")
_LETTERS = re.compile(r"[^\W\d_]+")
_SIGNS = {symbol for symbol in KNOWN if symbol and not symbol.isalpha()} | _COMMON


def unread_rows(
    file: TextFile, boards: Sequence[tuple[list[TextLine], int, set[str]]], read: set[int]
) -> list[int]:
    """Return the numbers of the lines that hold a row of some board, and are not in `read`.

    Each board is given as its lines, its width and its symbols.
    """
    symbols = _SIGNS.union(*(used for _, _, used in boards)) - {""}
    shapes = {(width, filled(lines)[0].spaced) for lines, width, _ in boards}
    # A board of one row does not prove its width or its spacing, so any three squares count.
    lone = {min(width, 3) for lines, width, _ in boards if len(lines) == 1}
    shapes |= {(width, spaced) for width in lone for spaced in (True, False)}
    found = set()
    others = (TextLine(*line) for line in enumerate(file.raw, start=1) if line[0] not in read)
    for line in islice((line for line in others if line.text), 2 * SEARCH_LIMIT):
        if _holds_row(TextLine(0, without_markup(line.text)), symbols, shapes):
            found.add(line.number)
    for lines, width, used in boards:
        if "" in used:  # any line between the rows may be a row of blanks with a note
            between = set(range(lines[0].number, lines[-1].number)) - read
            found |= {number for number in between if _LETTERS.search(file.raw[number - 1])}
        for row, step in [(lines[0], -1), (lines[-1], 1)]:
            number = row.number + step
            if 0 < number <= len(file.raw) and file.raw[number - 1].lstrip().startswith("|-"):
                number += step  # look past the border below a table's first row
            if number not in read and 0 < number <= len(file.raw):
                written = file.raw[row.number - 1]
                if _continues(file.raw[number - 1], written, (width, row.spaced), used):
                    found.add(number)
    return sorted(found)


def _holds_row(line: TextLine, symbols: set[str], shapes: set[tuple[int, bool]]) -> bool:
    """Return whether a line has enough squares in a row, spaced like the rows of a board."""
    if is_separator(line) or _is_border(line.text) or line.bare.isdigit():
        return shape(line) in shapes and symbols.issuperset(line.cells())
    pieces = [unquoted(piece) for piece in _PIECE.findall(line.text)]
    cells = symbols.union(_SQUARE_LETTERS)
    joined = _LETTERS.sub(  # take out the words, whose letters are not squares
        lambda word: word[0] if word[0].isupper() or symbols.issuperset(word[0]) else " ",
        " ".join(pieces),
    )
    joined = re.sub(r"\b\d{6,}\b", lambda n: n[0] * ((len(n[0]), False) in shapes), joined)
    longest = {True: _longest_run(pieces, cells), False: _longest_run(joined, cells)}
    return any(longest[spaced] >= width for width, spaced in shapes)


def _longest_run(cells: Iterable[str], symbols: set[str]) -> int:
    runs = groupby(cells, symbols.__contains__)
    return max((len(list(run)) for is_square, run in runs if is_square), default=0)


def _continues(text: str, row: str, row_shape: tuple[int, bool], used: set[str]) -> bool:
    """Return whether a line that touches a board may be a row with unknown or blank squares."""
    line, start = TextLine(0, without_markup(text)), row.lstrip()[:1]
    if not line.bare or _is_border(line.text):
        return False
    is_word = line.bare.isalpha() and len(set(line.bare)) > 1
    pieces = [piece for piece in _PIECE.findall(line.text) if used.issuperset(piece)]
    return (
        (shape(line) == row_shape and not is_word and max(map(len, line.cells())) == 1)
        or (start in list("|[(>:") and text.lstrip().startswith(start))
        or ("" in used and (text[0] in PADDING or text[-1] in PADDING))
        or ("" in used and bool(pieces))
        or any(len(piece) > 1 and not piece.isalnum() and len(set(piece)) > 1 for piece in pieces)
        or (start == "[" and bool(re.search(r"\[.*,.*\]", text)))
    )


# Labels are numbers or letters that count up or down.

_NOT_A_CORNER = frozenset([*"12345678?F", "-1"])
_NUMBERED = re.compile(r"([^\d-]*)(\d{1,6})")


def are_labels(labels: Sequence[str], anywhere: bool = False, down: bool = False) -> bool:
    """Return whether the labels count up by one, or down if `down` allows that.

    Numbers that could be squares must include 0 or 1, unless they may start `anywhere`.
    """
    if all(label.isascii() and label.isalpha() and len(label) < 3 for label in labels):
        values = [_column_number(label) for label in labels]
    else:
        found = [_NUMBERED.fullmatch(label) for label in labels]
        if not all(found) or len({each[1] for each in found if each}) > 1:
            return False
        values = [int(each[2]) for each in found if each]
        anywhere = anywhere or max(values) > 8
    steps = {after - before for before, after in pairwise(values)}
    if steps == {1, -9} and max(values) < 10:  # only the last digit of each number is shown
        return True
    return (steps <= {1} or (down and steps == {-1})) and (anywhere or min(values) <= 1)


def _column_number(letters: str) -> int:
    """Return the number of a column in a spreadsheet: A is 1, and AA is 27."""
    return sum((ord(c) - 64) * 26**place for place, c in enumerate(reversed(letters.upper())))


def column_labels(line: TextLine, anywhere: bool = False) -> tuple[int, bool] | None:
    """Return how many columns a line labels, and whether a corner cell comes first."""
    words = [word for word in line.words() if word]
    labels = list(line.bare) if len(words) == 1 else words
    if len(labels) > 1 and are_labels(labels, anywhere):
        return len(labels), False
    if len(words) > 2 and words[0] not in _NOT_A_CORNER and are_labels(words[1:], anywhere):
        return len(words) - 1, True
    return None


# The rows may also be a nested list in Python, JSON, C, NumPy or MATLAB.

_GAP = r"(?:[\s,;]|(?:#|//) [^\n]*\n)*"
_INNER = re.compile(r"[\[{(]([^\[\]{}()]*)[\]})]")
_STRING = re.compile(r"\"([^\"\n]*)\"|'([^'\n]*)'")
_SEMICOLON = re.compile(r"([^;\[\]]+)[;\]]")
_SLASH = re.compile(r"(?:^|/|\\n)([^/\\]+)")
_LISTS = [
    (re.compile(rf"[\[{{(]({_GAP}(?:{_INNER.pattern}{_GAP})+)[\]}})]"), _INNER),
    (re.compile(rf"[\[{{(]({_GAP}(?:(?:{_STRING.pattern}){_GAP})+)[\]}})]"), _STRING),
    (re.compile(r"\[((?:[^;\[\]]+;)+[^;\[\]]+\])"), _SEMICOLON),
    (re.compile(r"\A\s*((?:[^/\\\n]+(?:/|\\n))+[^/\\\n]*)\s*\Z"), _SLASH),
]


def nested_lists(file: TextFile) -> Iterator[tuple[range, list[TextLine]]]:
    """Yield each list of rows, with the numbers of the lines that it takes up."""
    text = file.whole
    if sum(map(text.count, "[{(")) > MAX_SQUARES:
        return
    for outer, inner in _LISTS[: 2 if len(text) > _LONG else None]:
        number, at, any_found = 1, 0, False
        for found in outer.finditer(text):
            rows = []
            number, at = number + text.count("\n", at, found.start()), found.start()
            first = number
            for row in inner.finditer(found[1]):
                start = found.start(1) + row.start()
                number, at = number + text.count("\n", at, start), start
                rows.append((number, row[row.lastindex or 0]))
            if inner is _STRING and all(unquoted(each) in KNOWN for _, each in rows):
                continue  # this is one row of quoted cells, and not a list of rows
            any_found = True
            last = number + text.count("\n", at, found.end())
            yield (
                range(first, last + 1),
                [TextLine(n, framed_row(t, inner is _STRING)) for n, t in rows],
            )
        if any_found:
            return


def framed_row(text: str, quoted: bool) -> str:
    """Return the items of a list as a row between bars, which keep its blank squares."""
    if not quoted:
        text = " ".join(text.split()).removesuffix(",")
        if "," in text:
            text = "|".join(
                unquoted(without_markup(cell).strip()) or EMPTY for cell in text.split(",")
            )
    return f"|{without_markup(text)}|"
