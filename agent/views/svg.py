"""Draws SVG: a board, a proof, or the odds as a heat map, perhaps over the picture that was read.

A drawing has no style sheet, and a board or proof has no ids, so many can stand in one page.
"""

import re
from base64 import b64encode
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from html import escape
from itertools import product
from textwrap import wrap
from typing import NamedTuple

from agent.formats import native
from agent.game.position import Backdrop, Position, Square
from agent.proofs import Drawing, Proof
from agent.proofs.drawing import LETTER
from agent.views import NUMBERS, heat, short_percent
from agent.views.shapes import CELL, Shape, ink_of, mark, ring, shapes
from rules.kit.facts import BLANK, FLAGGED_MINE, UNKNOWN
from rules.kit.words import chance_of_mine

_ZOOM = 1.25  # of a board or a proof, whose labels are small
_LETTER_WIDTH, _LINE_HEIGHT = 6.2, 17
_LEGEND = "Chance of a mine. S safe, M mine, F flag; the best move is boxed."
_LEGEND_WIDTH = 400
_DOUBT = (
    'fill="#f3c4ff" fill-opacity="0.6" stroke="#a100c2" stroke-width="3" stroke-dasharray="5 3"'
)
_HALO = 'stroke="white" stroke-width="3" paint-order="stroke"'


@dataclass(frozen=True)
class _GridLines:
    """The grid lines of the drawing. A square is about CELL units wide."""

    xs: Sequence[float]
    ys: Sequence[float]

    def box(self, row: int, col: int, style: str) -> str:
        (left, right), (top, bottom) = self.xs[col : col + 2], self.ys[row : row + 2]
        size = f'width="{right - left:g}" height="{bottom - top:g}"'
        return f'<rect x="{left:g}" y="{top:g}" {size} {style}/>'

    def text(self, row: int, col: int, label: str, style: str = "") -> str:
        """Return a label for the middle of a square. Row or column -1 is the margin."""
        x, y = (
            lines[0] - CELL / 2 if index < 0 else (lines[index] + lines[index + 1]) / 2
            for lines, index in ((self.xs, col), (self.ys, row))
        )
        return f'<text x="{x:g}" y="{y:g}" dy="0.35em" {style}>{label}</text>' if label else ""


class _Scene(NamedTuple):
    width: float
    height: float
    parts: list[str]


def heat_map(position: Position, risks: Mapping[int, float], best: Square | None, why: str) -> str:
    if position.backdrop:
        lines, ground, right, bottom = _picture(position.backdrop)
    else:
        sizes = position.cols, position.rows
        lines = _GridLines(*(range(CELL, (size + 2) * CELL, CELL) for size in sizes))
        ground, right, bottom = "", lines.xs[-1] + 8, lines.ys[-1]
    legend = _LEGEND + " Dashed squares are in doubt." * bool(position.doubt)
    width, height = max(right, _LEGEND_WIDTH * len(legend) // len(_LEGEND)), bottom + CELL
    axis = f'fill="#333" {_HALO}' if ground else 'fill="#666"'
    parts = [
        ground,
        *(lines.text(-1, col, str(col), axis) for col in range(position.cols)),
        *(lines.text(row, -1, str(row), axis) for row in range(position.rows)),
        *_squares(position, risks, lines),
    ]
    if best and position.grid.holds(*best):
        parts.append(lines.box(*best, 'fill="none" stroke="black" stroke-width="3"'))
    parts.append(
        f'<text x="8" y="{height - 11:g}" text-anchor="start" font-size="11">{legend}</text>'
    )
    return _document([_Scene(width, height, parts)], _about(position, why), zoom=1)


def board_svg(
    position: Position, marks: Mapping[int, str] | None = None, used: Collection[int] = ()
) -> str:
    """Draw a position, with a ring round each `used` number. A mark is S, M, G or !."""
    pair = position.grid.pair
    over = [ring(pair(square), ink_of("A")) for square in used]
    over += [shape for square, kind in (marks or {}).items() for shape in mark(pair(square), kind)]
    rows, cols = range(position.rows), range(position.cols)
    return _document([_scene(rows, cols, lambda at: position.status[position.grid.id(*at)], over)])


def proof_svg(position: Position, proof: Proof, caption: bool = True) -> str:
    """Draw the part of the board near a proof. `position` is the board before the move."""
    return _document([_proof_scene(position, proof, caption)], f"<desc>{escape(proof.why)}</desc>")


def steps_svg(position: Position, proofs: Sequence[Proof]) -> str:
    """Draw proofs that build on one another, from top to bottom, as a file of its own."""
    scenes = [_proof_scene(position, proof, True) for proof in proofs]
    return _document(scenes, _about(position, " ".join(proof.why for proof in proofs)))


def _proof_scene(position: Position, proof: Proof, caption: bool) -> _Scene:
    drawing = Drawing.of(proof, position)
    rows, cols = (range(near[0], near[-1] + 1) for near in drawing.near(position.grid))
    lines = _caption_lines(drawing, max(len(cols) * CELL, _LEGEND_WIDTH)) if caption else []
    over = [shape for _, drawn in shapes(drawing, rows, cols) for shape in drawn]
    for marks, faint in ((drawing.earlier, True), (drawing.marks, False)):
        in_view = (square for square in marks if square[0] in rows and square[1] in cols)
        over = [*(shape for at in in_view for shape in mark(at, marks[at], faint)), *over]
    return _scene(rows, cols, partial(drawing.status, position), over, lines)


def _caption_lines(drawing: Drawing, width: int) -> list[str]:
    """Return the title and the wrapped caption as markup, with each letter in its own colour."""

    def coloured(letter: re.Match[str]) -> str:
        return f'<tspan font-weight="bold" fill="{ink_of(letter[1])}">{letter[1]}</tspan>'

    lines = wrap(drawing.caption, int(width / _LETTER_WIDTH), break_on_hyphens=False)
    title = f'<tspan font-weight="bold">{escape(drawing.title)}</tspan>'
    return [title, *(LETTER.sub(coloured, escape(line)) for line in lines)]


def _scene(
    rows: range,
    cols: range,
    status: Callable[[Square], int],
    over: Iterable[Shape],
    text: Sequence[str] = (),
) -> _Scene:
    """Draw these rows and columns, with shapes over them and lines of text below."""
    lines = _GridLines(*(range(CELL, (len(each) + 2) * CELL, CELL) for each in (cols, rows)))
    width = max(lines.xs[-1], (CELL + _LEGEND_WIDTH) * bool(text)) + CELL // 2
    height = lines.ys[-1] + CELL // 2 + len(text) * _LINE_HEIGHT
    parts = [
        *(lines.text(-1, at, str(col), 'fill="#666"') for at, col in enumerate(cols)),
        *(lines.text(at, -1, str(row), 'fill="#666"') for at, row in enumerate(rows)),
    ]
    for (down, row), (right, col) in product(enumerate(rows), enumerate(cols)):
        fill, label, style = _look(status((row, col)))
        parts.append(lines.box(down, right, f'fill="{fill}" stroke="white"'))
        parts.append(lines.text(down, right, label.strip("?~"), style))
    shift = f"translate({(1 - cols[0]) * CELL} {(1 - rows[0]) * CELL})"
    parts += [f'<g transform="{shift}">', *map(_markup, over), "</g>"]
    for at, line in enumerate(text, 1):
        y = lines.ys[-1] + 6 + at * _LINE_HEIGHT
        parts.append(f'<text x="{CELL}" y="{y:g}" text-anchor="start" fill="#111">{line}</text>')
    return _Scene(width, height, list(filter(None, parts)))


def _document(scenes: Sequence[_Scene], about: str = "", zoom: float = _ZOOM) -> str:
    """Put the scenes one below another."""
    width, height, body = max(scene.width for scene in scenes), 0.0, []
    for scene in scenes:
        body += [f'<g transform="translate(0 {height:g})">', *scene.parts, "</g>"]
        height += scene.height
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width * zoom:g}" '
        f'height="{height * zoom:g}" viewBox="0 0 {width:g} {height:g}" font-family="sans-serif" '
        'font-size="12" text-anchor="middle" role="img">'
    )
    paper = f'<rect width="{width:g}" height="{height:g}" fill="white"/>'
    return "\n".join([opening, about + paper, *body, "</svg>\n"])


def _markup(shape: Shape) -> str:
    attributes = "".join(f' {name}="{value}"' for name, value in shape.attributes.items())
    return f"<{shape.tag}{attributes}>{escape(shape.text)}</{shape.tag}>"


def _look(shown: int) -> tuple[str, str, str]:
    """Return the fill, the label and the label's style for a square of this status."""
    if shown in (UNKNOWN, FLAGGED_MINE):
        return "#c4cad4", "?" if shown == UNKNOWN else "F", ""
    if shown in (BLANK, 0):
        return "#f4f5f7", "~" * (shown == BLANK), ""
    return "#f4f5f7", str(shown), f'fill="{NUMBERS[shown]}" font-size="18" font-weight="bold"'


def _about(position: Position, why: str) -> str:
    """Return a file's description. It holds the position as text, so that it can be read back."""
    text = native.write([replace(position, comments=())]).decode()
    return f'<metadata id="position">{escape(text)}</metadata>\n<desc>{escape(why)}</desc>\n'


def _picture(backdrop: Backdrop) -> tuple[_GridLines, str, float, float]:
    """Return the grid lines, the image and its far corner, leaving room for the axes."""
    scale = CELL * (len(backdrop.xs) - 1) / (backdrop.xs[-1] - backdrop.xs[0])
    left, top = (round(max(CELL - lines[0] * scale, 0)) for lines in (backdrop.xs, backdrop.ys))
    width, height = backdrop.width * scale, backdrop.height * scale
    source = f"data:{backdrop.media_type};base64,{b64encode(backdrop.data).decode()}"
    image = f'<image x="{left}" y="{top}" width="{width:g}" height="{height:g}" href="{source}"/>'
    lines = _GridLines(
        [left + x * scale for x in backdrop.xs], [top + y * scale for y in backdrop.ys]
    )
    return lines, image, round(left + width), round(top + height)


def _squares(position: Position, risks: Mapping[int, float], lines: _GridLines) -> Iterator[str]:
    """Draw each square. Over a picture, draw only the odds and the squares in doubt."""
    for square, shown in enumerate(position.status):
        row, col = position.grid.pair(square)
        (fill, label, style), tip = _look(shown), ""
        if square in position.doubt:
            yield f"<g><title>({row}, {col}): in doubt</title>{lines.box(row, col, _DOUBT)}</g>"
            continue
        if square in risks:
            fill, label = heat(risks[square]), short_percent(risks[square])
            tip = f"<title>({row}, {col}): {chance_of_mine(risks[square])}</title>"
        elif position.backdrop:
            continue
        paint = 'fill-opacity="0.8"' if position.backdrop else 'stroke="white"'
        box = lines.box(row, col, f'fill="{fill}" {paint}')
        yield f"<g>{tip}{box}{lines.text(row, col, label, style)}</g>"
