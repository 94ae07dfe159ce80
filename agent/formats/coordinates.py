"""A size, a count of mines, and then a line `x, y` for each mine."""

import re
from collections.abc import Sequence
from itertools import islice

from agent.errors import BadInput
from agent.formats.lines import PATIENCE, TextLine, whole_number
from agent.formats.registry import Format, Input, Reading
from agent.game.minefield import Minefield
from agent.game.position import check_size
from rules.kit.words import count

Pair = tuple[int, int]

_NUMBERS = re.compile(
    r"(?i:size\W+|mines\W+)?[(\[]?\s*\d+(?:(?:\s*[,;|xX×]\s*|\s+)\d+){0,2}\s*[)\]]?"
)


def _numbers(file: Input, most: int | None = None) -> list[tuple[TextLine, list[int]]]:
    """The lines of numbers, or none if a line among the first has squares that are not."""
    found = []
    for number, text in islice(file.text.each_line(), most):
        line = TextLine(number, text[:200])
        if _NUMBERS.fullmatch(line.bare):
            found.append((line, [whole_number(each) for each in re.findall(r"\d+", line.bare)]))
        elif most and line.resembles_row("012345678*.?xF-") and not line.text.startswith("#"):
            return []
    return found


def _head(lengths: list[int]) -> int:
    """How many lines the size and the count take, or 0 if these are no such lines."""
    head = 1 if lengths[:1] == [3] else 2 if lengths[:2] in ([1, 1], [2, 1]) else 0
    return head if lengths[head:] and set(lengths[head:]) == {2} else 0


def _recognise(file: Input) -> bool:
    lines = _numbers(file, PATIENCE // 20)
    head = _head([len(numbers) for _, numbers in lines])
    # A full board may have a row such as 1x2.
    return bool(head and lines[head - 1][1][-1]) and not any(
        "x" in line.bare.lower() for line, _ in lines[head:]
    )


def _read(source: Input) -> Reading:
    file, lines = source.text, _numbers(source)
    if not (head := _head([len(numbers) for _, numbers in lines])):
        raise source.error("a list of mines has the size, the count, and then a line x, y for each")
    *size, mines = [number for _, numbers in lines[:head] for number in numbers]
    pairs = [(numbers[0], numbers[1]) for _, numbers in lines[head:]]
    if mines != len(pairs):
        cause = f"this says {count(mines, 'mine')}, but the lines x, y below give {len(pairs)}"
        raise file.error(lines[head - 1][0], cause)
    with file.blaming(lines[0][0]):
        minefield, assumed = from_pairs(size[-1], size[0], pairs, x_first=True)
    sized = "; and the size for the width and height" * (size[0] != size[-1])
    return Reading([minefield], [file.note(None, assumed + sized)])


def from_pairs(rows: int, cols: int, pairs: Sequence[Pair], x_first: bool) -> tuple[Minefield, str]:
    """By the first order and origin that keep every mine on the board, and words for those."""
    check_size(rows, cols, len(pairs))
    if len(set(pairs)) < len(pairs):
        twice = next(a for a, b in zip(sorted(pairs), sorted(pairs)[1:]) if a == b)
        raise BadInput(f"the mine at {twice[0]}, {twice[1]} is listed twice")
    for swap in (x_first, not x_first):
        for origin in (0, 1):
            squares = [
                (b - origin, a - origin) if swap else (a - origin, b - origin) for a, b in pairs
            ]
            if all(0 <= row < rows and 0 <= col < cols for row, col in squares):
                order = "x, y (column, row)" if swap else "row, column"
                assumed = f"took each mine for {order}, counted from {origin}"
                return Minefield.from_mines(rows, cols, squares), assumed
    a, b = max(pairs, key=max)
    raise BadInput(f"the mines do not all lie on a {rows} x {cols} board: one is at {a}, {b}")


COORDINATES = Format(
    "coordinates",
    "The size, the count, and a line x, y for each mine",
    (),
    _recognise,
    _read,
    rank=80,
)
