"""Boards written as nested lists, in Python, JSON, C, NumPy or MATLAB."""

import re
from collections.abc import Iterator

from agent.formats.lines import TextFile, TextLine, word
from agent.formats.text.marks import EMPTY, unmarked
from agent.formats.text.symbols import KNOWN
from agent.game.position import MAX_SQUARES

_GAP = r"(?:[\s,;]|(?:#|//) [^\n]*\n)*"
_INNER = re.compile(r"[\[{(]([^\[\]{}()]*)[\]})]")
_STRING = re.compile(r"\"([^\"\n]*)\"|'([^'\n]*)'")
_SEMICOLON = re.compile(r"([^;\[\]]+)[;\]]")
_SLASH = re.compile(r"(?:^|/|\\n)([^/\\]+)")
_SHORT = 10_000  # characters; a longer text is not looked at for rows on one line
_LISTS = [
    (re.compile(rf"[\[{{(]({_GAP}(?:{_INNER.pattern}{_GAP})+)[\]}})]"), _INNER),
    (re.compile(rf"[\[{{(]({_GAP}(?:(?:{_STRING.pattern}){_GAP})+)[\]}})]"), _STRING),
    (re.compile(r"\[((?:[^;\[\]]+;)+[^;\[\]]+\])"), _SEMICOLON),
    (re.compile(r"\A\s*((?:[^/\\\n]+(?:/|\\n))+[^/\\\n]*)\s*\Z"), _SLASH),
]


def listed(file: TextFile) -> Iterator[tuple[range, list[TextLine]]]:
    """Each list of rows, with the numbers of the lines that it takes up."""
    text = file.whole
    if sum(map(text.count, "[{(")) > MAX_SQUARES:
        return
    for outer, inner in _LISTS[: 2 if len(text) > _SHORT else None]:
        number, at, any_found = 1, 0, False
        for found in outer.finditer(text):
            rows = []
            number, at = number + text.count("\n", at, found.start()), found.start()
            first = number
            for row in inner.finditer(found[1]):
                start = found.start(1) + row.start()
                number, at = number + text.count("\n", at, start), start
                rows.append((number, row[row.lastindex or 0]))
            if inner is _STRING and all(word(each) in KNOWN for _, each in rows):
                continue  # one row of quoted cells
            any_found = True
            last = number + text.count("\n", at, found.end())
            yield (
                range(first, last + 1),
                [TextLine(n, framed(t, inner is _STRING)) for n, t in rows],
            )
        if any_found:
            return


def framed(text: str, quoted: bool) -> str:
    """In a frame, so that the blank squares at its ends are kept."""
    if not quoted:
        text = " ".join(text.split()).removesuffix(",")
        if "," in text:
            text = "|".join(word(unmarked(cell).strip()) or EMPTY for cell in text.split(","))
    return f"|{unmarked(text)}|"
