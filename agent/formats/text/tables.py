"""The ways to cut lines into cells."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from math import gcd

from agent.errors import Remedy
from agent.formats.lines import PADDING, TextLine, word
from agent.formats.text.rows import filled
from agent.formats.text.wrapping import Draft
from rules.kit.words import count

_DASH = "\N{EM DASH}"
_MINUS_ONE = "\0"
_LEGEND = "a grid has * and ., a typed position 0 to 8, ? and F, and a comment starts with #"


@dataclass(frozen=True)
class Sheet:
    """A row of cells for each of the draft's lines. "" is a blank cell.

    `guessed` is whether some blank cells were supplied, at the end of a short line.
    """

    draft: Draft
    rows: list[list[str]]
    guessed: bool = False

    @cached_property
    def cells(self) -> list[str]:
        return [cell for row in self.rows for cell in row]

    @cached_property
    def used(self) -> set[str]:
        return set(self.cells)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0])

    def costing(self, cost: float, taken: str = "") -> "Sheet":
        said = (*self.draft.taken, taken) if taken else self.draft.taken
        return replace(self, draft=replace(self.draft, cost=self.draft.cost + cost, taken=said))

    def faults(
        self, known: Container[str], cols: int | None = None, legend: str = _LEGEND
    ) -> Iterator[tuple[TextLine, str, tuple[Remedy, ...]]]:
        """Why lines are no rows. `cols` is from a header, if there is one."""
        lines = self.draft.lines
        wanted = f"line {lines[0].number} has {self.shape[1]}"
        wanted, cols = (f"the header says {cols}", cols) if cols else (wanted, self.shape[1])
        strange = {cell for cell in self.used if cell not in known}
        for line, row in zip(lines, self.rows):
            if strange and not strange.isdisjoint(row):
                yield line, *not_a_square(row, strange, legend)
            elif len(row) != cols:
                yield line, f"the row has {count(len(row), 'square')}, but {wanted}", ()
            elif "" not in known and _empty_cells(line) != _empty_cells(lines[0]):
                yield line, f"empty cells shift this row against the first; {legend}", ()


def not_a_square(
    row: list[str], strange: Container[str], legend: str = _LEGEND
) -> tuple[str, tuple[Remedy, ...]]:
    col, cell = next((col, cell) for col, cell in enumerate(row) if cell in strange)
    found = repr(cell[:20]) if cell else "an empty cell"
    remedy = Remedy("symbols", f"{cell or 'blank'}=hidden", "is the way to say what it means")
    cause = f"column {col} has {found}, which is not a square here; {legend}"
    return cause, (remedy,) * (len(cell) < 3)


def _empty_cells(line: TextLine) -> int:
    padding = line.text[: len(line.text) - len(line.text.lstrip(PADDING))]
    return padding.count(",") + padding.count(";")


def by_words(draft: Draft) -> Sheet:
    """Each line by itself, with no blank squares: the usual way."""
    lines = filled(draft.lines)
    return Sheet(replace(draft, lines=lines), [line.cells() for line in lines])


def sheets(draft: Draft, known: Container[str]) -> Iterator[Sheet]:
    """Those that are rectangles of known symbols. `known` lacks the blank."""
    for spelt in _spellings(draft):
        usual = [each for each in _unspaced(by_words(spelt)) if not any(each.faults(known))]
        whole = _delimited(spelt) or _aligned(spelt)
        if not whole or not all(cell in known for cell in whole.used - {""}):
            yield from usual
        elif "" not in whole.used:
            yield from usual or [whole]
        elif usual:  # the blanks lie around the board, and may be no part of it
            spaces = not _delimited(spelt)
            idle = _may_be_accident(whole, usual[0], spaces)
            dropped = "" if spaces else "the empty cells around the board for padding"
            yield from (sheet.costing(0 if idle else 1, dropped) for sheet in usual)
            yield whole.costing(1 if idle else 0)
            yield from _without_spacer(whole, 1.25 if idle else 0.25)
        else:
            yield whole
            yield from _without_spacer(whole, 0.25)
            for trimmed in _trimmed(whole):
                yield trimmed.costing(1, "the blanks around the board for padding")


def _may_be_accident(whole: Sheet, usual: Sheet, spaces: bool) -> bool:
    """Indentation, blank lines and a separator at the end of each line often are."""
    rows, cols = usual.shape
    if not spaces:
        return whole.shape == (rows, cols + 1)
    lines = whole.draft.lines
    gaps = [text for _, text in lines[1:-1] if not text.strip()]
    if gaps and {len(text) for _, text in lines} == {len(gaps[0])}:
        return False
    return sum(map(any, zip(*whole.rows))) == cols == next(_trimmed(whole), whole).shape[1]


def _spellings(draft: Draft) -> Iterator[Draft]:
    """Autocorrection makes one long dash of two hyphens, or of one."""
    if not any(_DASH in line.text for line in draft.lines):
        yield draft
        return
    for dashes, name in [("--", "two squares"), ("-", "one square")]:
        lines = [TextLine(number, text.replace(_DASH, dashes)) for number, text in draft.lines]
        taken = (*draft.taken, f"a long dash for {name}")
        yield replace(draft, lines=lines, taken=taken, cost=draft.cost + (dashes == "-"))


def _unspaced(sheet: Sheet) -> Iterator[Sheet]:
    """With nothing between the squares, -1 is a mine, or else a 0 and a 1."""
    yield sheet
    lines = sheet.draft.lines
    if "-1" in sheet.used and all(len(line.words()) == 1 for line in lines):
        yield replace(sheet, rows=[list(line.bare) for line in lines]).costing(1)


def _delimited(draft: Draft) -> Sheet | None:
    """As a table, in which an empty cell is a square."""
    rows = filled(draft.lines)
    mark = next((m for m in ",;|\t" if any(m in _unframed(line.said) for line in rows[:50])), "")
    if not mark:
        return None
    lines = [line for line in draft.lines if line.text.strip(PADDING) or mark in line.text]
    texts = [line.said.strip(" ") for line in lines]
    if mark == "|":
        texts = _without_frame(texts)
    table = [[word(cell) for cell in text.split(mark)] for text in texts]
    width = max(map(len, table))
    short = any(len(row) < width for row in table)
    if (short and mark != "\t") or width * len(table) > 10**6:  # editors strip tabs, not commas
        return None
    return Sheet(replace(draft, lines=lines), [r + [""] * (width - len(r)) for r in table], short)


def _unframed(text: str) -> str:
    return text.strip(" ").removeprefix("|").removesuffix("|")


def _without_frame(texts: list[str]) -> list[str]:
    if all(text.lstrip(" ").startswith("|") for text in texts):
        texts = [text.lstrip(" ")[1:] for text in texts]
    if all(text.rstrip(" ").endswith("|") for text in texts):
        texts = [text.rstrip(" ")[:-1] for text in texts]
    return texts


def _aligned(draft: Draft) -> Sheet | None:
    """By the columns of the text, in which a space is a square."""
    rows = filled(draft.lines)
    first, last = rows[0].number, rows[-1].number
    framed = all(line.text.lstrip(" ")[0] in "|\"'" for line in rows)
    lines = [
        line
        for line in draft.lines
        if line.text.strip(" ") or (not framed and (line.text or first < line.number < last))
    ]
    texts = _without_frame([re.sub("[\"']", "|", line.said).rstrip(",") for line in lines])
    if not any(re.search("-(?!1)", text) for text in texts) and any(
        "-1-" in t or "1-1" in t for t in texts
    ):
        texts = [
            text.replace("-1", _MINUS_ONE) for text in texts
        ]  # with no spaces, it is one square wide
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
    if len(texts) * (end // pitch) > 10**6:
        return None
    table = [[row.get(column, "") for column in range(start, end, pitch)] for row in places]
    short = any(len(text) <= start + (len(table[0]) - 1) * pitch for text in texts)
    return Sheet(replace(draft, lines=lines), table, short)


def _without_spacer(sheet: Sheet, cost: float) -> Iterator[Sheet]:
    """An empty row often stands between a title and the rows."""
    if not any(sheet.rows[0]) and sheet.draft.lines[0].number > 1 and len(sheet.rows) > 1:
        draft = sheet.draft.without(sheet.draft.lines[:1], "a gap", cost)
        yield Sheet(draft, sheet.rows[1:], sheet.guessed)


def _trimmed(sheet: Sheet) -> Iterator[Sheet]:
    """Without the blank rows and columns around it, if it has any."""
    rows = [index for index, row in enumerate(sheet.rows) if any(row)]
    cols = [index for index, column in enumerate(zip(*sheet.rows)) if any(column)]
    if rows:
        kept = slice(rows[0], rows[-1] + 1)
        table = [row[cols[0] : cols[-1] + 1] for row in sheet.rows[kept]]
        if table != sheet.rows:
            yield Sheet(replace(sheet.draft, lines=sheet.draft.lines[kept]), table, sheet.guessed)
