"""Draws the odds as an SVG heat map, on a plain board or over the picture that was read."""

from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from html import escape

from agent.formats import native
from agent.game.position import Backdrop, Position, Square
from agent.views import NUMBERS, heat, short_percent
from rules.kit.facts import BLANK, FLAGGED_MINE, UNKNOWN
from rules.kit.words import percent

_CELL = 32
_LEGEND = "Chance of a mine. S safe, M mine, F flag; the best move is boxed."
_LEGEND_WIDTH = 400
_DOUBT = (
    'fill="#f3c4ff" fill-opacity="0.6" stroke="#a100c2" stroke-width="3" stroke-dasharray="5 3"'
)
_HALO = 'stroke="white" stroke-width="3" paint-order="stroke"'


@dataclass(frozen=True)
class _GridLines:
    """The grid lines of the drawing. A square is about _CELL units wide."""

    xs: Sequence[float]
    ys: Sequence[float]

    def box(self, row: int, col: int, style: str) -> str:
        (left, right), (top, bottom) = self.xs[col : col + 2], self.ys[row : row + 2]
        size = f'width="{right - left:g}" height="{bottom - top:g}"'
        return f'<rect x="{left:g}" y="{top:g}" {size} {style}/>'

    def text(self, row: int, col: int, label: str, style: str = "") -> str:
        """Return a label for the middle of a square. Row or column -1 is the margin."""
        x, y = (
            lines[0] - _CELL / 2 if index < 0 else (lines[index] + lines[index + 1]) / 2
            for lines, index in ((self.xs, col), (self.ys, row))
        )
        return f'<text x="{x:g}" y="{y:g}" dy="0.35em" {style}>{label}</text>' if label else ""


def heat_map(position: Position, risks: Mapping[int, float], best: Square | None, why: str) -> str:
    if position.backdrop:
        lines, ground, right, bottom = _picture(position.backdrop)
    else:
        sizes = position.cols, position.rows
        lines = _GridLines(*(range(_CELL, (size + 2) * _CELL, _CELL) for size in sizes))
        ground, right, bottom = "", lines.xs[-1] + 8, lines.ys[-1]
    legend = _LEGEND + " Dashed squares are in doubt." * bool(position.doubt)
    width, height = max(right, _LEGEND_WIDTH * len(legend) // len(_LEGEND)), bottom + _CELL
    axis = f'fill="#333" {_HALO}' if ground else 'fill="#666"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}" height="{height:g}" '
        f'viewBox="0 0 {width:g} {height:g}" font-family="sans-serif" font-size="12" '
        'text-anchor="middle" role="img">',
        f'<metadata id="position">{escape(_as_text(position))}</metadata>',
        f"<desc>{escape(why)}</desc>",
        f'<rect width="{width:g}" height="{height:g}" fill="white"/>{ground}',
        *(lines.text(-1, col, str(col), axis) for col in range(position.cols)),
        *(lines.text(row, -1, str(row), axis) for row in range(position.rows)),
        *_squares(position, risks, lines),
    ]
    if best and position.grid.holds(*best):
        parts.append(lines.box(*best, 'fill="none" stroke="black" stroke-width="3"'))
    parts.append(
        f'<text x="8" y="{height - 11:g}" text-anchor="start" font-size="11">{legend}</text>'
    )
    return "\n".join([*parts, "</svg>\n"])


def _as_text(position: Position) -> str:
    """Return the position as text. The drawing holds it, so that it can be read back."""
    return native.write([replace(position, comments=())]).decode()


def _picture(backdrop: Backdrop) -> tuple[_GridLines, str, float, float]:
    """Return the grid lines, the image and its far corner, leaving room for the axes."""
    scale = _CELL * (len(backdrop.xs) - 1) / (backdrop.xs[-1] - backdrop.xs[0])
    left, top = (round(max(_CELL - lines[0] * scale, 0)) for lines in (backdrop.xs, backdrop.ys))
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
        fill, label, style, tip = "#f4f5f7", "", "", ""
        if square in position.doubt:
            yield f"<g><title>({row}, {col}): in doubt</title>{lines.box(row, col, _DOUBT)}</g>"
            continue
        if square in risks:
            fill, label = heat(risks[square]), short_percent(risks[square])
            tip = f"<title>({row}, {col}): {percent(risks[square])}</title>"
        elif position.backdrop:
            continue
        elif shown in (UNKNOWN, FLAGGED_MINE):
            fill, label = "#c4cad4", "?" if shown == UNKNOWN else "F"
        elif shown == BLANK:
            label = "~"
        elif shown:
            label, style = str(shown), f'fill="{NUMBERS[shown]}" font-size="18" font-weight="bold"'
        paint = 'fill-opacity="0.8"' if position.backdrop else 'stroke="white"'
        box = lines.box(row, col, f'fill="{fill}" {paint}')
        yield f"<g>{tip}{box}{lines.text(row, col, label, style)}</g>"
