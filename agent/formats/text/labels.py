"""Row and column labels: numbers or letters that count."""

import re
from collections.abc import Sequence
from itertools import pairwise

from agent.formats.lines import PADDING, TextLine

ROW_LABEL = re.compile(
    r"""[\s|]*["']?(?:(?i:row|r)[ _]?(?=\d))?(\d{1,6}|[A-Za-z]{1,2})(?:\.0+(?=["']?[,;\t]))?["']?"""
    r"(?:(?= *\|)| *[:)\]] ?|\. | *[,;\t]| |$)"
)
_SQUARES = frozenset([*"12345678?F", "-1"])
_GLUED = re.compile(r"\s*(\w)")
_RIGHT = re.compile(r"(?: *[,;\t]|(?<=[|]) *| )(\d{1,6}|[A-Za-z]{1,2})[ |]*$")
_NUMBERED = re.compile(r"([^\d-]*)(\d{1,6})")


def counting(labels: Sequence[str], anywhere: bool = False, down: bool = False) -> bool:
    """Up by one, or `down`. Numbers that could be squares must reach 0 or 1, unless `anywhere`."""
    if all(label.isascii() and label.isalpha() and len(label) < 3 for label in labels):
        values = [_column_number(label) for label in labels]
    else:
        found = [_NUMBERED.fullmatch(label) for label in labels]
        if not all(found) or len({each[1] for each in found if each}) > 1:
            return False
        values = [int(each[2]) for each in found if each]
        anywhere = anywhere or max(values) > 8
    steps = {after - before for before, after in pairwise(values)}
    if steps == {1, -9} and max(values) < 10:  # the last digit alone
        return True
    return (steps <= {1} or (down and steps == {-1})) and (anywhere or min(values) <= 1)


def _column_number(letters: str) -> int:
    """As a spreadsheet counts: A is 1, and AA is 27."""
    return sum((ord(c) - 64) * 26**place for place, c in enumerate(reversed(letters.upper())))


def column_labels(line: TextLine, anywhere: bool = False) -> tuple[int, bool] | None:
    """How many columns a line names, and whether a cell for the corner comes first."""
    words = [word for word in line.words() if word]
    labels = list(line.bare) if len(words) == 1 else words
    if len(labels) > 1 and counting(labels, anywhere):
        return len(labels), False
    if len(words) > 2 and words[0] not in _SQUARES and counting(words[1:], anywhere):
        return len(words) - 1, True
    return None


def without_row_labels(lines: list[TextLine], headed: bool) -> list[TextLine] | None:
    """From the left, the right or both. Under column labels they need no separator."""
    for pattern in (ROW_LABEL, _GLUED if headed else ROW_LABEL, _RIGHT):
        rest, labels = _taken(lines, pattern)
        if (
            labels
            and counting(labels, headed, len(labels) > 2 - headed)
            and (headed or len(labels) > 1)
        ):
            inner, again = _taken(rest, _RIGHT)
            return inner if again == labels and (headed or len(labels) > 2) else rest
    return None


def _taken(lines: list[TextLine], pattern: re.Pattern[str]) -> tuple[list[TextLine], list[str]]:
    """The lines without what a pattern finds in each, and the labels that it found."""
    rest, labels = [], []
    for number, text in lines:
        if text.strip(PADDING):
            found = (
                pattern.search(text, max(len(text) - 40, 0))
                if pattern is _RIGHT
                else pattern.match(text)
            )
            if not found:
                return [], []
            labels.append(found[1])
            rest.append(TextLine(number, text[: found.start()] + text[found.end() :] or " "))
    return rest, labels
