"""Turns the drawing of a proof into SVG shapes, for a file and for the page alike.

The square (row, col) has its corner at x = col * CELL, y = row * CELL. Boxes that overlap differ
in their dashes and in how far inside the squares their lines run, so they need no colour.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import count, product
from math import ceil, floor
from typing import NamedTuple

from agent.game.position import Square
from agent.proofs.drawing import Box, Drawing

CELL = 32
INKS = ["#0b57b8", "#b34700", "#7b2cbf", "#00727a", "#a8186b", "#5c6400"]  # all suit white text

_MARKS = {"S": ("✓", "#17753a"), "M": ("✹", "#c62828"), "G": ("★", "#333"), "!": ("!", "#c62828")}
_DASHES = ["none", "5 4", "1 4"]
_SIDES = [(-1, 0), (0, 1), (1, 0), (0, -1)]
_FONT = 11
_LETTER_WIDTH = 6.1


class Shape(NamedTuple):
    tag: str
    attributes: Mapping[str, object]
    text: str = ""


class _Area(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    def overlap(self, other: "_Area") -> float:
        across = min(self.x + self.width, other.x + other.width) - max(self.x, other.x)
        down = min(self.y + self.height, other.y + other.height) - max(self.y, other.y)
        return max(across, 0) * max(down, 0)


def shapes(drawing: Drawing, rows: range, cols: range) -> list[Shape]:
    """Return the shapes, from back to front. Labels keep to these rows and columns if they can."""
    found: list[Shape] = []
    for square, mine in drawing.earlier.items():
        found += mark(square, "M" if mine else "S", faint=True)
    for square, kind in drawing.marks.items():
        found += mark(square, kind)
    levels: list[int] = []
    for box in drawing.boxes:
        taken = {
            at for at, other in zip(levels, drawing.boxes) if {*box.squares} & {*other.squares}
        }
        levels.append(next(level for level in count() if level not in taken))
        found += _outline(box, levels[-1] % len(_DASHES), _ink(drawing.colour(box.name)))
    found += [ring(number.square, drawing.colour(number.name)) for number in drawing.numbers]
    labels = []
    for number in drawing.numbers:
        (row, col), width = number.square, len(number.label) * _LETTER_WIDTH + 2
        labels.append(_Area(col * CELL - 1, row * CELL - 3, width, _FONT))
        found += _label([number.label], labels[-1], _ink(drawing.colour(number.name)), _FONT - 1)
    for box in sorted(drawing.boxes, key=lambda box: len(box.squares)):
        found += _box_labels(box, drawing, labels, rows, cols)
    return found


def ring(square: Square, colour: int) -> Shape:
    centre = {"cx": (square[1] + 0.5) * CELL, "cy": (square[0] + 0.5) * CELL, "r": CELL / 2 - 2}
    return Shape("circle", {**centre, "fill": "none", "stroke": _ink(colour), "stroke-width": 2})


def mark(square: Square, kind: str, faint: bool = False) -> list[Shape]:
    """Draw a conclusion on a square. A `faint` one is from an earlier proof."""
    (symbol, ink), x, y = _MARKS[kind], square[1] * CELL, square[0] * CELL
    tile = {"x": x + 5, "y": y + 5, "width": CELL - 10, "height": CELL - 10, "rx": 5}
    return [
        Shape("rect", {**tile, "fill": "white" if faint else ink}),
        _text(symbol, x + CELL / 2, y + CELL / 2, 17, ink if faint else "white"),
    ]


def _ink(colour: int) -> str:
    return INKS[colour % len(INKS)]


def _outline(box: Box, level: int, ink: str) -> list[Shape]:
    inset, inside, path = 2 + 3 * level, set(box.squares), ""
    for (row, col), (down, right) in product(box.squares, _SIDES):
        if (row + down, col + right) not in inside:
            for pen, way in (("M", 1), ("L", -1)):
                # A side stops short at an outer corner, and runs on at an inner one.
                beside = row + right * way, col + down * way
                turns_out = (beside[0] + down, beside[1] + right) in inside
                reach = CELL / 2 + (inset * turns_out if beside in inside else -inset)
                x = (col + 0.5) * CELL + right * (CELL / 2 - inset) + down * way * reach
                y = (row + 0.5) * CELL + down * (CELL / 2 - inset) + right * way * reach
                path += f"{pen}{x:g} {y:g}"
    area = "".join(f"M{col * CELL} {row * CELL}h{CELL}v{CELL}h-{CELL}z" for row, col in box.squares)
    line = {"stroke": ink, "stroke-width": 2.2, "stroke-dasharray": _DASHES[level]}
    return [
        Shape("path", {"d": area, "fill": ink, "fill-opacity": 0.14}),
        Shape("path", {"d": path, "fill": "none", "stroke-linecap": "round", **line}),
    ]


def _box_labels(
    box: Box, drawing: Drawing, labels: list[_Area], rows: range, cols: range
) -> Iterator[Shape]:
    """Label a box where that hides the least, and put its letter on each of its other pieces."""
    hides = dict.fromkeys(box.squares, 0.0)
    for other in drawing.boxes:
        hides |= dict.fromkeys(other.squares, 3.0) if other != box else {}
    hides |= {square: hides[square] / 6 for square in box.squares}
    hides |= dict.fromkeys([*drawing.marks, *drawing.earlier], 6.0)
    hides |= {number.square: 12.0 for number in drawing.numbers}

    def cost(area: _Area) -> float:
        under = product(
            range(floor(area.y / CELL), ceil((area.y + area.height) / CELL)),
            range(floor(area.x / CELL), ceil((area.x + area.width) / CELL)),
        )
        return sum(20 * area.overlap(label) for label in labels) + sum(
            area.overlap(_Area(col * CELL, row * CELL, CELL, CELL))
            * hides.get((row, col), 1 if row in rows and col in cols else 4)
            for row, col in under
        )

    def place(forms: Sequence[list[str]], squares: Collection[Square]) -> tuple[list[str], _Area]:
        options = []
        for lines, (row, col) in product(forms, squares):
            width, height = max(map(len, lines)) * _LETTER_WIDTH + 4, len(lines) * _FONT + 2
            # The label is in the middle of the square, or against one of its sides, or over it.
            for right, down in product((0, -0.5, 0.5), (0, -0.5, 0.5, -1, 1)):
                x = (col + 0.5) * CELL + right * abs(width - CELL) - width / 2
                y = (row + 0.5) * CELL + down * CELL / 2 - height / 2
                options.append((lines, _Area(round(x, 1), y, round(width, 1), height)))
        lines, area = min(options, key=lambda option: cost(option[1]))
        labels.append(area)
        return lines, area

    ink, (first, *others) = _ink(drawing.colour(box.name)), _pieces(box.squares)
    *words, last = f"{box.name}: {box.holds}".split()
    forms = [[f"{box.name}: {box.holds}"]]
    if len(words) > 1:
        forms.append([" ".join(words[:-1]), f"{words[-1]} {last}"])
    yield from _label(*place(forms, first), ink, _FONT)
    for piece in others:
        yield from _label(*place([[box.name]], piece), ink, _FONT)


def _pieces(squares: Sequence[Square]) -> list[list[Square]]:
    """Split squares into the pieces that join side to side. The largest comes first."""
    pieces: list[list[Square]] = []
    for row, col in squares:
        beside = {(row + down, col + right) for down, right in _SIDES}
        joined = [square for piece in pieces if beside.intersection(piece) for square in piece]
        pieces = [*(piece for piece in pieces if beside.isdisjoint(piece)), [*joined, (row, col)]]
    return sorted(pieces, key=len, reverse=True)


def _label(lines: Sequence[str], area: _Area, ink: str, size: int) -> list[Shape]:
    x, step = area.x + area.width / 2, area.height / len(lines)
    return [
        Shape("rect", {**area._asdict(), "rx": 3, "fill": ink}),
        *(
            _text(line, x, area.y + (at + 0.5) * step, size, "white")
            for at, line in enumerate(lines)
        ),
    ]


def _text(text: str, x: float, y: float, size: int, ink: str) -> Shape:
    place = {"x": round(x, 1), "y": round(y, 1), "dy": "0.35em", "text-anchor": "middle"}
    return Shape("text", {**place, "font-size": size, "font-weight": 600, "fill": ink}, text)
