"""The ways to peel what is no square off a run of lines: underlines, captions, sizes, labels."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product, takewhile

from agent.formats.lines import DIGITS, PADDING, TextFile, TextLine, whole_number
from agent.formats.text.labels import column_labels, without_row_labels
from agent.formats.text.rows import CAPTION, Run, filled
from agent.formats.text.symbols import KNOWN
from rules.kit.words import listing

_RULES = "-_*#~+."
_SIZE = re.compile(r"(\d+)(?:\s*[,;|xX×]\s*|\s+)(\d+)(?:(?:\s*[,;|/]\s*|\s+)(\d+))?|(\d+)")
_FOOTNOTE = re.compile(r"\s*(?:[\[(]\d[\])]|…)\s*")
_WORD = re.compile(r"\b[A-Z][a-z]{2,}\b(?<!True)(?<!False)(?!.*[?*#])")
_MOST_PEELED = 3


@dataclass(frozen=True)
class Draft:
    """Lines taken for the rows. `taken` says what became of others: "line 1 for a title".

    What was peeled off may promise a `width`, `sizes` that are its rows or columns, or a `total`.
    """

    lines: list[TextLine]
    cost: float = 0
    taken: tuple[str, ...] = ()
    width: int | None = None
    sizes: tuple[int, ...] = ()
    total: int | None = None

    def without(self, lines: list[TextLine], what: str, cost: float) -> "Draft":
        """With no `what`, they could not have been rows, and nothing need be said."""
        numbers = {line.number for line in lines}
        named = "line" + "s" * (len(lines) > 1) + " " + listing([str(n) for n in sorted(numbers)])
        taken = (*self.taken, f"{named} for {what}") if what else self.taken
        rest = [line for line in self.lines if line.number not in numbers]
        return replace(self, lines=rest, cost=self.cost + cost, taken=taken)


def unwrapped(file: TextFile, run: Run) -> list[Draft]:
    """With and without rules and captions. Labels are still on."""
    drafts = [Draft(run.lines)]
    for symbol in _RULES:
        drafts = [each for draft in drafts for each in _rules(draft, symbol, run)]
    return [each for draft in drafts for each in _captions(file, draft, run)]


def _rules(draft: Draft, symbol: str, run: Run) -> Iterator[Draft]:
    """Lines of one symbol may be squares, or an underline, a banner or a frame."""
    rows = filled(draft.lines)
    rules = [line for line in rows if not line.text.strip(PADDING + symbol)]
    if symbol == "*":  # one or two are mines among blanks
        rules = [line for line in rules if line.text.count("*") > 2]
    if not rules or len(rules) == len(rows):
        yield draft
        return
    numbers = {line.number for line in rules}
    others = [line for line in rows if line.number not in numbers]
    used = {cell for line in others for cell in line.cells()}
    widths = {len(line.cells()) for line in others}
    title = run.above if rules[0] == rows[0] and run.above else None
    underline = title is not None and title.number == rows[0].number - 1
    exact = underline and title and len(title.text.strip()) == len(rows[0].bare)
    name = run.below and CAPTION.match(run.below.bare)
    signed = rules[-1] == rows[-1] and rows[-1].text == "-- " and bool(name)
    ends = rules[:1] * underline + rules[-1:] * signed
    if symbol == ".":  # these are squares, unless they underline a title to the letter
        rules = rules[:1] * bool(exact)
    elif symbol in used:
        frame = [line for line in rules if "|" in line.text and len(line.cells()) not in widths]
        rules = frame or ends
    could_be_rows = any(len(line.cells()) in widths for line in rules)
    framing = rules == [rows[0], rows[-1]]
    twice = symbol == "-" and symbol not in used and not used.isdisjoint(".0")  # two ways to say 0
    needless = (twice and (underline or framing)) or (
        symbol not in used and (signed or (symbol in "_~+" and underline))
    )
    yield replace(draft, cost=draft.cost + 3 * needless)
    banner = symbol == "#" and symbol not in used and not used.isdisjoint(["*", "x", "X", "-1"])
    likely = needless or twice or exact or signed or banner or not could_be_rows
    if rules and (likely or underline or framing):
        yield draft.without(rules, "decoration" * could_be_rows, 1 if likely else 3)
    if 0 < len(ends) < len(rules):  # the others may be rows after all
        yield draft.without(ends, "decoration", 1.25)


class _Middle:
    """What most rows of a run are like, to judge the lines at its ends by."""

    def __init__(self, file: TextFile, rows: list[TextLine], run: Run) -> None:
        self.file, self.run = file, run
        sample = [line for line in [*rows[:50], *rows[-3:]] if not CAPTION.match(line.bare)] or rows
        sample = [line for line in sample if line.number in run.solid] or sample
        self.width = Counter(len(line.cells()) for line in sample).most_common(1)[0][0]
        self.text = " ".join(line.bare for line in sample)
        self.squares = set(self.text) - DIGITS - set(PADDING)

    def may_be_caption(self, line: TextLine) -> bool:
        written, cells = self.file.raw[line.number - 1], line.cells()
        symbols = set(line.bare) - set(PADDING)
        shares = any(not symbol.isalpha() for symbol in symbols & self.squares)
        as_wide = len(cells) == self.width
        mostly = len(line.words()) > 1 and 2 * sum(cell in KNOWN for cell in cells) > len(cells)
        if as_wide and (shares or mostly):
            return False
        if line.number in self.run.sure:
            return line.number not in self.run.solid and bool(CAPTION.match(line.bare))
        if _FOOTNOTE.fullmatch(written) or _WORD.search(line.bare):
            return True
        if not KNOWN.keys() >= symbols:
            return not as_wide or DIGITS.isdisjoint(cells)
        boxes = as_wide and not written.strip("💣💥 ").isascii()
        return symbols.isdisjoint(DIGITS) and not (shares or boxes or symbols <= self.squares)

    def likely_caption(self, line: TextLine) -> bool:
        """Rows with their own mines, flags or hidden squares need no line of other symbols."""
        cells = line.cells()
        if len(cells) != self.width:
            return True
        complete = self.run.solid and re.search(r"[?#HhF*xX]|-1", self.text)
        zeros = set(cells) == {"_"} and not re.search("[0.-]", self.text)
        apart = line.bare.isalpha() or (self.squares | DIGITS).isdisjoint(cells)
        return line.number not in self.run.sure and bool(complete) and apart and not zeros


def _captions(file: TextFile, draft: Draft, run: Run) -> Iterator[Draft]:
    """At either end, lines that pass for rows and may be a title, a date or the size."""
    rows = filled(draft.lines)
    middle = _Middle(file, rows, run)
    first, last = rows[:_MOST_PEELED], rows[: -_MOST_PEELED - 1 : -1]
    sizes = {line: _SIZE.fullmatch(line.bare) for line in first if line.number in run.sure}
    top = list(takewhile(lambda line: sizes.get(line) or middle.may_be_caption(line), first))
    bottom = list(takewhile(middle.may_be_caption, last))
    for above, below in product(range(len(top) + 1), range(len(bottom) + 1)):
        if above + below >= len(rows):
            continue
        kept = [line for line in [*top[above:], *bottom[below:]] if not sizes.get(line)]
        stray = any(middle.likely_caption(k) and len(k.cells()) == middle.width for k in kept)
        peeled = replace(draft, cost=draft.cost + 3 * stray)
        for line in [*top[:above], *bottom[:below]]:
            if size := sizes.get(line):
                peeled = _without_size(peeled, line, size)
            else:
                cost = 0.5 if middle.likely_caption(line) else 3
                peeled = peeled.without([line], "a caption", cost)
        yield peeled


def _without_size(draft: Draft, line: TextLine, size: re.Match[str]) -> Draft:
    figures = [whole_number(figure) for figure in size.groups() if figure]
    what = "the size and the total of mines" if size[3] else "the size"
    return replace(
        draft.without([line], what, 1 if size[2] else 3),
        sizes=(*draft.sizes, *figures[:2]),
        total=figures[2] if size[3] else draft.total,
    )


def unlabelled(draft: Draft, run: Run) -> Iterator[Draft]:
    """The draft, and then without its column labels, its row labels or both."""
    beside = [column_labels(line, True) for line in (run.above, run.below) if line]
    named = next((found for found in beside if found), None)
    named = named if len(filled(draft.lines)) > 1 else None
    rest = without_row_labels(draft.lines, bool(named))
    yield replace(draft, cost=draft.cost + 3 * bool(named and rest))
    if rest:
        yield _with_rows(draft, rest, 1)
    for heads in _heads(filled(draft.lines)):
        columns, corner = column_labels(heads[-1], True) or (0, False)
        headless = draft.without(heads, "column labels", 1)
        lone = columns > (1 if heads[0] == filled(draft.lines)[0] else 3)
        if lone and not corner and column_labels(heads[-1]):
            yield replace(headless, width=columns)
        rest = without_row_labels(headless.lines, True)
        if rest and len(rest) > 1:
            for width in (columns, columns - 1)[: 2 - corner]:  # a 0 in the corner counts too
                yield replace(_with_rows(headless, rest, -0.25), width=width)


def _with_rows(draft: Draft, lines: list[TextLine], cost: float) -> Draft:
    taken = (*draft.taken, "a column for row labels")
    return replace(draft, lines=lines, cost=draft.cost + cost, taken=taken)


def _heads(rows: list[TextLine]) -> Iterator[list[TextLine]]:
    """Column labels stand above or below the rows, or both, perhaps under a line of tens."""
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
