"""Finds the lines of a file that hold squares."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from agent.errors import BadInput
from agent.formats.lines import PADDING, PATIENCE, TextFile, TextLine
from agent.formats.text.labels import ROW_LABEL
from agent.formats.text.marks import unmarked
from agent.formats.text.symbols import KNOWN, PLAIN
from agent.game.position import MAX_SQUARES

SIZE = re.compile(r"(\d+)(?:\s*[,;|]\s*|\s+)(\d+)")

CAPTION = re.compile(
    r"(?![xXhHFmM]+\b)[^\W\d_]{3,}\b|(19|20)\d\d-\d\d-\d\d|\d\d?[./]\d\d?[./](19|20)\d\d\b"
)

_DECORATION = re.compile(rf"---*$|\*\*+$|##+$|{CAPTION.pattern}")
_SURE, _MAYBE, _PROSE, _SKIP, _BLANK = range(5)
_COMMON = PLAIN | set("mM9")
_LETTERS = "".join(symbol for symbol in KNOWN if len(symbol) == 1 and symbol.isalpha())
_WORD = re.compile(rf"[^\W\d_{_LETTERS}]{{2}}")
_COMMENT = re.compile(r"(#|//)(\s*$|\s|.*[^\W\d_]{3})")
_RULE = re.compile(r"[-=+|:_ \t\u2500-\u257f]*")
_RULED = re.compile(r"[=\u2500-\u257f]|\+-|-\+|:-|-:|(?:--|__) *\| *[-_]")
_TOO_LARGE = f"the board is over the limit of {MAX_SQUARES:,} squares"
_GLANCE = 240  # characters, which are enough to tell a row from prose


@dataclass
class Run:
    """Lines that follow one another, without their markup. Blank ones are kept.

    Those in `sure` are mostly of the common symbols, and `solid` leaves out the rules and the
    captions among them. `above` and `below` are the text right beside the run.
    """

    lines: list[TextLine] = field(default_factory=list)
    sure: set[int] = field(default_factory=set)
    solid: set[int] = field(default_factory=set)
    above: TextLine | None = None
    below: TextLine | None = None


def filled(lines: list[TextLine]) -> list[TextLine]:
    return [line for line in lines if line.text.strip(PADDING)]


def runs(file: TextFile, given: Collection[str] = ()) -> list[Run]:
    """`given` are symbols that the user has named."""
    found: list[Run] = []
    run, cells, prose = None, 0, None
    for kind, line, width in _classified(file, frozenset(given)):
        if kind == _PROSE:
            if run:
                run.below, run = line, None
            prose = line
            continue
        if run is None:
            found.append(run := Run(above=prose))
        run.lines.append(line)
        if kind == _BLANK:
            continue
        if kind == _SURE and (not _DECORATION.match(line.bare) or line.cells()[0] in given):
            run.solid.add(line.number)
        if kind == _SURE:
            run.sure.add(line.number)
        cells = 0 if 1 < width < 16 and SIZE.fullmatch(line.bare) else cells + width
        if cells > 1.25 * MAX_SQUARES:  # with room for labels
            raise file.error(run.lines[0], _TOO_LARGE)
    return [run for run in found if filled(run.lines)]


def stands_alone(file: TextFile, pattern: re.Pattern[str]) -> bool:
    """Whether something is in a file, and is no remark on rows of squares there."""
    if not pattern.search(file.whole):
        return False
    try:
        return not any(
            kind == _SURE
            and not (
                re.fullmatch(r"\d\d+", line.bare)
                or _DECORATION.match(line.bare)
                or pattern.search(line.text)
            )
            for kind, line, _ in _classified(file, frozenset())
        )
    except BadInput:
        return False


def _classified(file: TextFile, given: frozenset[str]) -> Iterator[tuple[int, TextLine, int]]:
    """With the number of cells. Deep in prose, only a line without words is looked at."""
    idle = blanks = 0
    for number, text in enumerate(file.raw, start=1):
        if not text:
            blanks += 1
            if blanks < PATIENCE:
                yield _BLANK, TextLine(number, text), 0
            continue
        if idle > PATIENCE and _WORD.search(text, 0, _GLANCE):
            continue
        glance = text if len(text) <= _GLANCE else text.strip(PADDING)[:_GLANCE] or " "
        kind, width = _classify(glance, given)
        if len(text) > _GLANCE:  # an estimate will do for the limit
            width = max(width * len(text.strip()) // _GLANCE, *map(text.count, ",;|"))
        if kind in (_SURE, _MAYBE):
            idle = blanks = 0
        elif (idle := idle + 1) > 2 * PATIENCE:
            return
        if kind != _PROSE and width > 2 * MAX_SQUARES:
            raise file.error(TextLine(number, ""), _TOO_LARGE)
        if kind != _SKIP:
            yield kind, TextLine(number, text if kind == _PROSE else unmarked(text)), width


@lru_cache(maxsize=1024)
def _classify(text: str, given: frozenset[str]) -> tuple[int, int]:
    written, line = TextLine(0, text.strip()), TextLine(0, unmarked(text))
    if not line.text.strip(PADDING):
        return (_BLANK if line.text else _SKIP), 0
    if _RULE.fullmatch(line.text) and _RULED.search(line.text) and given.isdisjoint("=+:"):
        return _SKIP, 0
    cells = line.cells()
    if written.resembles_row(_COMMON | given) or (given and line.resembles_row(_COMMON | given)):
        return _SURE, len(cells)
    whole = cells[:-1] if len(text) == _GLANCE else cells
    if _all_known(whole, given):
        return _MAYBE, len(cells)
    if _COMMENT.match(written.text):
        return _SKIP, 0
    label = ROW_LABEL.match(line.text)
    rest = TextLine(0, line.text[label.end() :]) if label else line
    tight = [character for character in line.bare if character not in PADDING]
    signs = sum(each in KNOWN and not each.isalpha() for each in tight)
    spaced = signs and _all_known(tight, given)
    if (label and _all_known(rest.cells(), given)) or spaced or 2 * signs > len(tight):
        return _MAYBE, len(cells)
    return _PROSE, 0


def _all_known(cells: list[str], given: frozenset[str]) -> bool:
    return all(cell in KNOWN or cell in given for cell in cells)


def shaped_like(line: TextLine, row: TextLine) -> bool:
    """Whether text beside the rows has the shape of one, with a square in it."""
    cells, others = line.cells(), row.cells()
    return len(cells) == len(others) and not _COMMON.isdisjoint(cells) and cells[0] != "#"
