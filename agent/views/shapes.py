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
_INKS = ["#0b57b8", "#b34700", "#7b2cbf", "#00727a", "#a8186b", "#5c6400"]  # all suit white text

_MARKS = {"S": ("✓", "#17753a"), "M": ("✹", "#c62828"), "G": ("★", "#333"), "!": ("!", "#c62828")}
_DASHES = ["none", "5 4", "1 4"]
_SIDES = [(-1, 0), (0, 1), (1, 0), (0, -1)]
_SYMBOLS = {
    **{"if mine": " if ✹", "if safe": " if ✓", "then ": "", "mines": " ✹", "mine": " ✹"},
    **{"safe": " ✓", "at most ": "≤", "at least ": "≥"},
}
_FONT = 11
_LETTER_WIDTH = 5.9
_COST_OF_SYMBOLS = 450  # as bad as hiding so many units of a square that the proof does not use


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


def shapes(drawing: Drawing, rows: range, cols: range) -> Iterator[tuple[str, list[Shape]]]:
    """Yield the shapes of the boxes and numbers, from back to front, each with its letter.

    Labels keep to these rows and columns if they can.
    """
    levels: list[int] = []
    for box in drawing.boxes:
        inside = set(box.squares)
        taken = {at for at, other in zip(levels, drawing.boxes) if inside & {*other.squares}}
        levels.append(next(level for level in count() if level not in taken))
        yield box.name, _outline(box, levels[-1] % len(_DASHES), ink_of(box.name))
    for number in drawing.numbers:
        yield number.name, [ring(number.square, ink_of(number.name))]
    labels = []
    for number in drawing.numbers:
        (row, col), width = number.square, _text_width(number.label) + 2
        labels.append(_Area(col * CELL - 1, row * CELL - 3, round(width, 1), _FONT))
        yield number.name, _label(number.label, labels[-1], ink_of(number.name), _FONT - 1)
    for box in sorted(drawing.boxes, key=lambda box: len(box.squares)):
        yield box.name, list(_box_labels(box, drawing, labels, rows, cols))


def ink_of(letter: str) -> str:
    return _INKS[Drawing.colour(letter) % len(_INKS)]


def ring(square: Square, ink: str) -> Shape:
    centre = {"cx": (square[1] + 0.5) * CELL, "cy": (square[0] + 0.5) * CELL, "r": CELL / 2 - 2}
    return Shape("circle", {**centre, "fill": "none", "stroke": ink, "stroke-width": 2})


def mark(square: Square, kind: str, faint: bool = False) -> list[Shape]:
    """Draw a conclusion on a square. A `faint` one is from an earlier proof."""
    (symbol, ink), x, y = _MARKS[kind], square[1] * CELL, square[0] * CELL
    tile = {"x": x + 5, "y": y + 5, "width": CELL - 10, "height": CELL - 10, "rx": 5}
    return [
        Shape("rect", {**tile, "fill": "white" if faint else ink}),
        _text(symbol, x + CELL / 2, y + CELL / 2, 17, ink if faint else "white"),
    ]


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
    # How bad it is to hide each square. One that the proof does not use counts 1.
    shared = {square for other in drawing.boxes if other != box for square in other.squares}
    hides = dict.fromkeys(drawing.hidden, 3.0)
    hides |= {square: 0.5 * (square in shared) for square in box.squares}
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

    def place(forms: Sequence[str], squares: Collection[Square]) -> list[Shape]:
        """Choose among the forms of a label. The last is used only where the others do not fit."""
        options = []
        for text, (row, col) in product(forms, squares):
            width, height = _text_width(text) + 4, _FONT + 2
            # The label is in the middle of the square, or against one of its sides, or over it.
            for right, down in product((0, -0.5, 0.5), (0, -0.5, 0.5, -1, 1)):
                x = (col + 0.5) * CELL + right * abs(width - CELL) - width / 2
                y = (row + 0.5) * CELL + down * CELL / 2 - height / 2
                area = _Area(round(x, 1), y, round(width, 1), height)
                options.append((cost(area) + _COST_OF_SYMBOLS * (text == forms[-1]), text, area))
        _, text, area = min(options, key=lambda option: option[0])
        labels.append(area)
        return _label(text, area, ink_of(box.name), _FONT - (len(text) > 9))

    first, *others = _pieces(box.squares)
    in_words = [f"{box.name}: {box.holds}"] * (not box.in_case)
    yield from place([*in_words, box.name + _in_symbols(box.holds)], first)
    for piece in others:
        yield from place([box.name + _in_symbols(box.holds) * box.in_case], piece)


def _in_symbols(holds: str) -> str:
    """Shorten the count of a box, so that it fits in one square."""
    for words, symbol in _SYMBOLS.items():
        holds = holds.replace(words, symbol)
    return f":{holds}" if holds.isdigit() else holds


def _pieces(squares: Sequence[Square]) -> list[list[Square]]:
    """Split squares into the pieces that join side to side. The largest comes first."""
    pieces: list[list[Square]] = []
    for row, col in squares:
        beside = {(row + down, col + right) for down, right in _SIDES}
        joined = [square for piece in pieces if beside.intersection(piece) for square in piece]
        pieces = [*(piece for piece in pieces if beside.isdisjoint(piece)), [*joined, (row, col)]]
    return sorted(pieces, key=len, reverse=True)


def _label(text: str, area: _Area, ink: str, size: int) -> list[Shape]:
    return [
        Shape("rect", {**area._asdict(), "rx": 3, "fill": ink}),
        _text(text, area.x + area.width / 2, area.y + area.height / 2, size, "white"),
    ]


def _text_width(text: str) -> int:
    """A long label is narrowed, so that it fits inside a box of two squares."""
    return min(round(len(text) * _LETTER_WIDTH), 2 * CELL - 11)


def _text(text: str, x: float, y: float, size: int, ink: str) -> Shape:
    place = {"x": round(x, 1), "y": round(y, 1), "dy": "0.35em", "text-anchor": "middle"}
    if len(text) > 1:  # so that it fits its label in any font
        place |= {
            "textLength": _text_width(text),
            "lengthAdjust": "spacingAndGlyphs",
        }
    return Shape("text", {**place, "font-size": size, "font-weight": 600, "fill": ink}, text)
