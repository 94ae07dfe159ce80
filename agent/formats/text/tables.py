"""Lists the ways to turn a block of lines into a table of cells.

First the block is cropped: separators, captions, sizes and labels are taken off. Then what is left
is cut into cells. Each way records the preferences that it breaks, and what it assumed.
"""

import re
from collections import Counter
from collections.abc import Collection, Container, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product, takewhile
from math import gcd

from agent.formats.lines import (
    DIGITS,
    PADDING,
    RowFault,
    TextFile,
    TextLine,
    row_faults,
    unquoted,
    whole_number,
)
from agent.formats.text.preferences import Broken, Prefer, when
from agent.formats.text.rows import (
    CAPTION,
    ROW_LABEL,
    SEPARATOR_SYMBOLS,
    Block,
    are_labels,
    column_labels,
    filled,
    is_separator,
)
from agent.formats.text.symbols import KNOWN
from rules.kit.words import listing

ADVICE = "A grid has * and ., a position has 0 to 8, ? and F, and a comment starts with #"

_SIZE = re.compile(r"(\d+)(?:\s*[,;|xX×]\s*|\s+)(\d+)(?:(?:\s*[,;|/]\s*|\s+)(\d+))?|(\d+)")
_NUMBERS = re.compile(r"\d[-\d\s.,/:]*")
_FOOTNOTE = re.compile(r"\s*(?:[\[(]\d[\])]|…)\s*")
_NAME = re.compile(r"\b[A-Z][a-z]{2,}\b(?<!True)(?<!False)(?!.*[?*#])")
_JOINED_LABEL = re.compile(r"\s*(\w)")
_RIGHT_LABEL = re.compile(r"(?: *[,;\t]|(?<=[|]) *| )(\d{1,6}|[A-Za-z]{1,2})[ |]*$")
_MARKUP_SIGNS = frozenset("[(|,;:\t")
_MOST_CAPTIONS = 3  # at each end of a block
_MOST_CELLS = 10**6
_LONG_DASH = "\N{EM DASH}"
_MINUS_ONE = "\0"  # stands for -1 where that must be one character wide


def name_lines(numbers: Collection[int]) -> str:
    """Return words such as "lines 1, 2 and 5". A long list ends in a count."""
    names = [str(number) for number in sorted(numbers)]
    names = names if len(names) < 12 else [*names[:10], f"{len(names) - 10:,} more"]
    return f"{'lines' if len(names) > 1 else 'line'} {listing(names)}"


@dataclass(frozen=True)
class Crop:
    """The lines that are taken as the rows of a board.

    `assumed` has phrases such as "line 1 as a caption", and `named` has the lines that they name.
    `doubtful` lines may not be rows, so a note names them if they are kept. What was taken off
    may state the board's `width`, `sizes` that are its rows or columns, or its `total`.
    """

    lines: list[TextLine]
    broken: Broken = ()
    assumed: tuple[str, ...] = ()
    named: frozenset[int] = frozenset()
    doubtful: frozenset[int] = frozenset()
    width: int | None = None
    sizes: tuple[int, ...] = ()
    total: int | None = None

    def assuming(self, phrase: str, *broken: Prefer) -> "Crop":
        assumed = (*self.assumed, phrase) if phrase else self.assumed
        return replace(self, assumed=assumed, broken=self.broken + broken)

    def without(self, lines: list[TextLine], what: str, *broken: Prefer) -> "Crop":
        """Leave out some lines as `what`. It is empty if they could not have been rows."""
        numbers = {line.number for line in lines}
        rest = [line for line in self.lines if line.number not in numbers]
        crop = replace(self, lines=rest, named=self.named | numbers if what else self.named)
        return crop.assuming(what and f"{name_lines(numbers)} as {what}", *broken)

    def keeping(self, lines: list[TextLine], stray: object) -> "Crop":
        """Keep some doubtful lines. `stray` is whether they look unlike the rows."""
        crop = replace(self, doubtful=self.doubtful | {line.number for line in lines})
        return crop.assuming("", *when(stray, Prefer.NO_STRAY_LINE))


def crops(file: TextFile, block: Block) -> list[Crop]:
    """Return the block with and without its separators and captions. Labels are still on."""
    whole = Crop(block.lines).keeping(_with_other_markup(file, block), stray=False)
    found = list(_by_spacing(whole, block))
    for symbol in SEPARATOR_SYMBOLS:
        found = [each for crop in found for each in _by_separators(crop, symbol, block)]
    return [each for crop in found for each in _by_captions(file, crop, block)]


def _with_other_markup(file: TextFile, block: Block) -> list[TextLine]:
    """Return the first or last line if its brackets, bars or commas differ from the others'."""
    rows = filled(block.lines)
    lines = rows if len(rows) < 7 else [*rows[:3], *rows[-3:]]
    signs = [_MARKUP_SIGNS.intersection(file.raw[line.number - 1]) for line in lines]
    ends = [(lines[0], signs[0], signs[1:]), (lines[-1], signs[-1], signs[:-1])]
    return [
        line
        for line, own, rest in ends
        if rest and ((not own and all(rest)) or "(" in own.difference(*rest))
    ]


def _spacing(rows: list[TextLine], block: Block) -> bool | None:
    """Return whether the lines that are most clearly rows are spaced, or None if they differ."""
    rows = [line for line in [*rows[:50], *rows[-3:]] if not is_separator(line)]
    rows = [line for line in rows if not CAPTION.match(line.bare)] or rows
    rows = [line for line in rows if line.number in block.solid] or rows
    rows = [line for line in rows if not _NUMBERS.fullmatch(line.bare)] or rows
    spacings = {line.spaced for line in rows}
    return spacings.pop() if len(spacings) == 1 else None


def _by_spacing(crop: Crop, block: Block) -> Iterator[Crop]:
    """A separator that is spaced unlike the rows is no row, unless the spaces are squares."""
    rows = filled(crop.lines)
    spaced = _spacing(rows, block)
    unlike = [line for line in rows if spaced == (not line.spaced) and is_separator(line)]
    if unlike:
        widths = {len(line.cells()) for line in rows[:50] if line.spaced == spaced}
        as_wide = any(len(line.cells()) in widths for line in unlike)
        yield crop.without(unlike, "decoration" if as_wide else "")
    yield crop.keeping(unlike, stray=unlike)


def _by_separators(crop: Crop, symbol: str, block: Block) -> Iterator[Crop]:
    """A line of one symbol may be a row, or an underline, a separator or part of a frame."""
    rows = filled(crop.lines)
    repeats = [line for line in rows if not line.text.strip(PADDING + symbol)]
    if symbol == "*":  # one or two stars are mines among blank squares, unless they fill a row
        widest = max(len(line.cells()) for line in rows[:50])
        repeats = [line for line in repeats if line.text.count("*") > (1 if widest == 2 else 2)]
    if not repeats or len(repeats) == len(rows):
        yield crop
        return
    numbers = {line.number for line in repeats}
    others = [line for line in rows if line.number not in numbers]
    used = {cell for line in others for cell in line.cells()}
    widths = {len(line.cells()) for line in others}

    first, last, title = rows[0], rows[-1], block.above
    underline = first in repeats and title is not None and title.number == first.number - 1
    exact_underline = underline and title and len(title.text.strip()) == len(first.bare)
    name_below = block.below and CAPTION.match(block.below.bare)
    signature = last.text == "-- " and symbol == "-" and name_below
    apart = [line for line in _set_apart(rows, block) if line in repeats and symbol != "."]
    ends = [*[first] * underline, *[last] * bool(signature), *apart]
    if symbol == ".":  # dots are squares, unless they underline a title exactly
        repeats = [first] if exact_underline else []
    elif symbol in used:
        frame = [line for line in repeats if "|" in line.text and len(line.cells()) not in widths]
        repeats = frame or ends

    as_wide = any(len(line.cells()) in widths for line in repeats)
    framing = repeats == [first, last]
    second_zero = symbol == "-" and symbol not in used and not used.isdisjoint(".0")
    banner = symbol == "#" and symbol not in used and not used.isdisjoint(["*", "x", "X", "-1"])
    stray = (
        apart
        or (second_zero and (underline or framing))
        or (symbol not in used and (signature or (symbol in "_~+" and underline)))
    )
    # If the other rows lack the symbol and have hidden squares or mines, they do not need it.
    needless = symbol not in used and used - DIGITS - {"F"} and (symbol != "." or "0" in used)
    ends_in_doubt = stray or needless or symbol == "*"
    doubtful = [line for line in (first, last) if line.number in numbers and ends_in_doubt]
    yield crop.keeping(doubtful, stray)
    likely = stray or second_zero or exact_underline or signature or banner or not as_wide
    if repeats and (likely or underline or framing):
        broken = Prefer.FEWEST_LEFT_OUT if likely else Prefer.NO_LOST_ROW
        yield crop.without(repeats, "decoration" if as_wide else "", broken)
    if 0 < len(set(ends)) < len(repeats):  # the lines further in may be rows after all
        yield crop.without(ends, "decoration", Prefer.FEWEST_LEFT_OUT)


def _set_apart(rows: list[TextLine], block: Block) -> Iterator[TextLine]:
    """Yield the first and the last line if a blank line parts it from rows that touch."""
    for end, next_row, third in [rows[:3], rows[:-4:-1]] if len(rows) > 2 else []:
        low, high = sorted([end.number, next_row.number])
        between = (line for line in block.lines if low < line.number < high)
        if abs(next_row.number - third.number) == 1 and any(not line.bare for line in between):
            yield end


class _TypicalRow:
    """What most rows of a block are like. The lines at its ends are compared with this."""

    def __init__(self, file: TextFile, rows: list[TextLine], block: Block) -> None:
        self.file, self.block = file, block
        sample = [line for line in [*rows[:50], *rows[-3:]] if not CAPTION.match(line.bare)] or rows
        sample = [line for line in sample if line.number in block.solid] or sample
        self.widths = Counter(len(line.cells()) for line in sample)
        self.width = self.widths.most_common(1)[0][0]
        self.spaced = _spacing(rows, block)
        self.text = " ".join(line.bare for line in sample)
        self.symbols = set(self.text) - DIGITS - set(PADDING)

    def is_number(self, line: TextLine) -> bool:
        """Return whether a line has a digit for each column, but is spaced unlike the rows."""
        unlike = self.spaced == (not line.spaced) and len(line.cells()) == self.width
        return unlike and bool(_NUMBERS.fullmatch(line.bare))

    def may_be_caption(self, line: TextLine) -> bool:
        written, cells = self.file.raw[line.number - 1], line.cells()
        if self.is_number(line) or _FOOTNOTE.fullmatch(written):
            return True
        symbols = set(line.bare) - set(PADDING)
        shares = any(not symbol.isalpha() for symbol in symbols & self.symbols)
        as_wide = len(cells) == self.width
        mostly_known = line.spaced and 2 * sum(cell in KNOWN for cell in cells) > len(cells)
        if as_wide and (shares or mostly_known):
            return False
        if line.number in self.block.common:
            return line.number not in self.block.solid and bool(CAPTION.match(line.bare))
        if _NAME.search(line.bare):
            return True
        if not KNOWN.keys() >= symbols:
            return not as_wide or DIGITS.isdisjoint(cells)
        boxes = as_wide and not written.strip("💣💥 ").isascii()
        return symbols.isdisjoint(DIGITS) and not (shares or boxes or symbols <= self.symbols)

    def is_likely_caption(self, line: TextLine) -> bool:
        """Rows that have their own mines, flags or hidden squares need no line of other symbols."""
        cells = line.cells()
        if len(cells) != self.width or self.spaced == (not line.spaced):
            return True
        complete = self.block.solid and re.search(r"[?#HhF*xX]|-1", self.text)
        zeros = set(cells) == {"_"} and not re.search("[0.-]", self.text)
        other_symbols = line.bare.isalpha() or (self.symbols | DIGITS).isdisjoint(cells)
        return bool(
            line.number not in self.block.common and complete and other_symbols and not zeros
        )

    def is_stray(self, line: TextLine) -> bool:
        """If the rows differ in width, they have blank squares, and a short line may be a row."""
        comparable = len(self.widths) == 1 or len(line.cells()) == self.width
        return comparable and self.is_likely_caption(line)


def _by_captions(file: TextFile, crop: Crop, block: Block) -> Iterator[Crop]:
    """At either end, a line that looks like a row may be a title, a date or the size."""
    rows = filled(crop.lines)
    typical = _TypicalRow(file, rows, block)
    first, last = rows[:_MOST_CAPTIONS], rows[: -_MOST_CAPTIONS - 1 : -1]
    sizes = {
        line: size
        for line in first
        if line.number in block.common and (size := _SIZE.fullmatch(line.bare))
        if size[2] or not typical.is_number(line)
    }
    top = list(takewhile(lambda line: line in sizes or typical.may_be_caption(line), first))
    bottom = list(takewhile(typical.may_be_caption, last))
    for above, below in product(range(len(top) + 1), range(len(bottom) + 1)):
        if above + below >= len(rows):
            continue
        kept = [line for line in [*top[above:], *bottom[below:]] if line not in sizes]
        cropped = crop.keeping(kept, stray=any(map(typical.is_stray, kept)))
        for line in [*top[:above], *bottom[:below]]:
            if line in sizes:
                cropped = _without_size(cropped, line, sizes[line])
            elif typical.is_likely_caption(line):
                cropped = cropped.without([line], "a caption", Prefer.FEWEST_LEFT_OUT)
            else:
                cropped = cropped.without([line], "a caption", Prefer.NO_LOST_ROW)
        yield cropped


def _without_size(crop: Crop, line: TextLine, size: re.Match[str]) -> Crop:
    figures = [whole_number(figure) for figure in size.groups() if figure]
    what = "the size and the total of mines" if size[3] else "the size"
    return replace(
        crop.without([line], what, Prefer.FEWEST_LEFT_OUT if size[2] else Prefer.NO_LOST_ROW),
        sizes=(*crop.sizes, *figures[:2]),
        total=figures[2] if size[3] else crop.total,
    )


def by_labels(crop: Crop, block: Block) -> Iterator[Crop]:
    """Yield the crop as it is, and then without its row labels, its column labels or both."""
    rows = filled(crop.lines)
    letters = [line for line in (block.above, block.below) if line and column_labels(line, True)]
    headed = bool(letters) and len(rows) > 1
    if headed:
        crop = crop.without(letters, "column labels")
    rest = _without_row_labels(crop.lines, headed)
    yield crop.assuming("", *when(headed and rest, Prefer.NO_STRAY_LINE))
    if rest:
        yield replace(crop, lines=rest).assuming("a column as row labels", Prefer.FEWEST_LEFT_OUT)
    for heads in _column_label_lines(rows):
        columns, corner = column_labels(heads[-1], True) or (0, False)
        enough = columns > (1 if heads[0] == rows[0] else 3)
        headless = crop.without(heads, "column labels", Prefer.FEWEST_LEFT_OUT)
        rest = _without_row_labels(headless.lines, True)
        if rest and len(rest) > 1:
            for width in [columns] if corner else [columns, columns - 1]:  # 0 may be the corner
                yield replace(headless, lines=rest, width=width).assuming("a column as row labels")
        if enough and not corner and column_labels(heads[-1]):
            yield replace(headless, width=columns)


def _column_label_lines(rows: list[TextLine]) -> Iterator[list[TextLine]]:
    """Column labels stand above or below the rows, or both. A line of tens may be above them."""
    if len(rows) < 2:
        return
    first, second, last = rows[0], rows[1], rows[-1]
    if column_labels(first, True):
        yield [first]
        if len(rows) > 2 and last.words() == first.words():
            yield [first, last]
    elif (found := column_labels(second)) and found[0] > 9 and len(rows) > 2:
        yield [first, second]
    if column_labels(last, True):
        yield [last]


def _without_row_labels(lines: list[TextLine], headed: bool) -> list[TextLine] | None:
    """Take labels off the left, the right or both. Below column labels they need no separator."""
    for pattern in (ROW_LABEL, _JOINED_LABEL if headed else ROW_LABEL, _RIGHT_LABEL):
        rest, labels = _split_labels(lines, pattern)
        if (
            labels
            and are_labels(labels, headed, len(labels) > 2 - headed)
            and (headed or len(labels) > 1)
        ):
            inner, again = _split_labels(rest, _RIGHT_LABEL)
            return inner if again == labels and (headed or len(labels) > 2) else rest
    return None


def _split_labels(
    lines: list[TextLine], pattern: re.Pattern[str]
) -> tuple[list[TextLine], list[str]]:
    """Return the lines without what a pattern finds in each, and the labels that it found."""
    rest, labels = [], []
    for number, text in lines:
        if text.strip(PADDING):
            found = (
                pattern.search(text, max(len(text) - 40, 0))
                if pattern is _RIGHT_LABEL
                else pattern.match(text)
            )
            if not found:
                return [], []
            labels.append(found[1])
            rest.append(TextLine(number, text[: found.start()] + text[found.end() :] or " "))
    return rest, labels


@dataclass(frozen=True)
class Table:
    """A row of cells for each line of a crop. "" is a blank cell.

    `padded` is whether blank cells were added at the end of a short line.
    """

    crop: Crop
    rows: list[list[str]]
    padded: bool = False

    @cached_property
    def cells(self) -> list[str]:
        return [cell for row in self.rows for cell in row]

    @cached_property
    def used(self) -> set[str]:
        return set(self.cells)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0])

    def assuming(self, phrase: str, *broken: Prefer) -> "Table":
        return replace(self, crop=self.crop.assuming(phrase, *broken))

    def faults(self, known: Container[str], cols: int | None = None) -> Iterator[RowFault]:
        """Yield the reasons why lines are not rows. `cols` is the width in a header, if any."""
        lines = self.crop.lines
        yield from row_faults(lines, self.rows, known, cols, ADVICE)
        spaced = 2 * sum(line.spaced for line in lines) >= len(lines)
        for line in lines:
            if line.spaced != spaced:
                advice = "If it is a row, space it like the others. If it is not, remove it"
                yield RowFault(line, f"this line is spaced unlike the rows. {advice}")


def by_words(crop: Crop) -> Table:
    """Cut each line by itself, with no blank squares. This is the usual way."""
    lines = filled(crop.lines)
    return Table(replace(crop, lines=lines), [line.cells() for line in lines])


def tables(crop: Crop, known: Container[str]) -> Iterator[Table]:
    """Yield the ways to cut a crop into a rectangle of known symbols and blanks."""
    for each in _by_long_dashes(crop):
        usual = [table for table in _by_minus_one(by_words(each)) if not any(table.faults(known))]
        delimited = _delimited(each)
        whole = delimited or _aligned(each)
        if not whole or not all(cell in known for cell in whole.used - {""}):
            yield from usual
        elif "" not in whole.used:
            yield from usual or [whole]
        elif usual:  # the blanks lie around the board, and may not be part of it
            padding = _is_padding(whole, usual[0], by_spaces=not delimited)
            phrase = "the empty cells around the board as padding" if delimited else ""
            for table in usual:
                yield table.assuming(phrase, *when(not padding, Prefer.USUAL_CELLS))
            yield from _by_first_gap(whole.assuming("", *when(padding, Prefer.USUAL_CELLS)))
        else:
            yield from _by_first_gap(whole)
            for table in _trimmed(whole):
                yield table.assuming("the blanks around the board as padding", Prefer.USUAL_CELLS)


def _is_padding(whole: Table, usual: Table, by_spaces: bool) -> bool:
    """Indentation, blank lines and a separator at the end of each line are usually not squares."""
    rows, cols = usual.shape
    if not by_spaces:
        return whole.shape == (rows, cols + 1)
    lines = whole.crop.lines
    gaps = [text for _, text in lines[1:-1] if not text.strip()]
    if gaps and {len(text) for _, text in lines} == {len(gaps[0])}:
        return False
    return sum(map(any, zip(*whole.rows))) == cols == next(_trimmed(whole), whole).shape[1]


def _by_long_dashes(crop: Crop) -> Iterator[Crop]:
    """Autocorrection makes a long dash out of two hyphens, or sometimes out of one."""
    if not any(_LONG_DASH in line.text for line in crop.lines):
        yield crop
        return
    for dashes, name in [("--", "two squares"), ("-", "one square")]:
        lines = [TextLine(number, text.replace(_LONG_DASH, dashes)) for number, text in crop.lines]
        unusual = when(dashes == "-", Prefer.USUAL_CELLS)
        yield replace(crop, lines=lines).assuming(f"a long dash as {name}", *unusual)


def _by_minus_one(table: Table) -> Iterator[Table]:
    """If nothing separates the squares, -1 may be one square or two."""
    yield table
    lines = table.crop.lines
    if "-1" in table.used and not any(line.spaced for line in lines):
        rows = [list(line.bare) for line in lines]
        yield replace(table, rows=rows).assuming("", Prefer.USUAL_CELLS)


def _by_first_gap(table: Table) -> Iterator[Table]:
    """An empty first row may be the gap between a title and the board."""
    yield table
    if not any(table.rows[0]) and table.crop.lines[0].number > 1 and len(table.rows) > 1:
        crop = table.crop.without(table.crop.lines[:1], "a gap", Prefer.FEWEST_LEFT_OUT)
        yield Table(crop, table.rows[1:], table.padded)


def _delimited(crop: Crop) -> Table | None:
    """Cut the lines at a comma or another delimiter, so that an empty cell is a square."""
    rows = filled(crop.lines)
    mark = next((m for m in ",;|\t" if any(m in _unframed(line.content) for line in rows[:50])), "")
    if not mark:
        return None
    lines = [line for line in crop.lines if line.text.strip(PADDING) or mark in line.text]
    texts = [line.content.strip(" ") for line in lines]
    if mark == "|":
        texts = _without_frame(texts)
    cells = [[unquoted(cell) for cell in text.split(mark)] for text in texts]
    width = max(map(len, cells))
    short = any(len(row) < width for row in cells)
    # Editors strip tabs from the end of a line, but they do not strip commas.
    if (short and mark != "\t") or width * len(cells) > _MOST_CELLS:
        return None
    return Table(replace(crop, lines=lines), [r + [""] * (width - len(r)) for r in cells], short)


def _unframed(text: str) -> str:
    return text.strip(" ").removeprefix("|").removesuffix("|")


def _without_frame(texts: list[str]) -> list[str]:
    if all(text.lstrip(" ").startswith("|") for text in texts):
        texts = [text.lstrip(" ")[1:] for text in texts]
    if all(text.rstrip(" ").endswith("|") for text in texts):
        texts = [text.rstrip(" ")[:-1] for text in texts]
    return texts


def _aligned(crop: Crop) -> Table | None:
    """Cut the lines by the columns of the text, so that a space is a square."""
    rows = filled(crop.lines)
    first, last = rows[0].number, rows[-1].number
    framed = all(line.text.lstrip(" ")[0] in "|\"'" for line in rows)
    lines = [
        line
        for line in crop.lines
        if line.text.strip(" ") or (not framed and (line.text or first < line.number < last))
    ]
    texts = _without_frame([re.sub("[\"']", "|", line.content).rstrip(",") for line in lines])
    joined = "\n".join(texts)
    if re.search("-1-|1-1", joined) and not re.search("-(?!1)", joined):
        texts = [text.replace("-1", _MINUS_ONE) for text in texts]
    spaced = not any(re.search(r"[^\s-]\S|-[^\s\d]", text) for text in texts)
    cell = re.compile(r"\S+" if spaced else r"\S")
    places = [
        {found.end() - 1: found[0].replace(_MINUS_ONE, "-1") for found in cell.finditer(text)}
        for text in texts
    ]
    columns = {column for row in places for column in row} or {0}
    pitch = gcd(*(column - min(columns) for column in columns)) or 1
    pitch = 2 if spaced and pitch > 3 and pitch % 2 == 0 else pitch if spaced else 1
    start, end = min(columns) % pitch, max(map(len, texts))
    if len(texts) * (end // pitch) > _MOST_CELLS:
        return None
    cells = [[row.get(column, "") for column in range(start, end, pitch)] for row in places]
    short = any(len(text) <= start + (len(cells[0]) - 1) * pitch for text in texts)
    return Table(replace(crop, lines=lines), cells, short)


def _trimmed(table: Table) -> Iterator[Table]:
    """Yield the table without the blank rows and columns around it, if it has any."""
    rows = [index for index, row in enumerate(table.rows) if any(row)]
    cols = [index for index, column in enumerate(zip(*table.rows)) if any(column)]
    if rows:
        kept = slice(rows[0], rows[-1] + 1)
        cells = [row[cols[0] : cols[-1] + 1] for row in table.rows[kept]]
        if cells != table.rows:
            yield Table(replace(table.crop, lines=table.crop.lines[kept]), cells, table.padded)
