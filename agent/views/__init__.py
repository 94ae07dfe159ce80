"""Ways to draw a position, and the colours that they share.

They take only positions, so none of them can show a hidden mine.
"""

from itertools import pairwise

NUMBERS = ["", "#1d5fd1", "#1b7f3b", "#c62828", "#5e35b1", "#9c4a00", "#00796b", "#333", "#666"]

_STOPS = [
    (0.0, (255, 247, 214)),
    (0.25, (253, 208, 122)),
    (0.5, (247, 150, 84)),
    (1.0, (226, 92, 80)),
]


def heat(risk: float) -> str:
    """Return blue for a safe square, and else pale yellow to red. All suit black text."""
    if risk == 0:
        return "#9fd4f5"
    (low, start), (high, end) = next(pair for pair in pairwise(_STOPS) if risk <= pair[1][0])
    share = (risk - low) / (high - low)
    return "#" + "".join(f"{round(a + (b - a) * share):02x}" for a, b in zip(start, end))


def short_percent(risk: float) -> str:
    """Return S or M for a certain square, and else a whole percentage from 1 to 99."""
    if risk in (0, 1):
        return "M" if risk else "S"
    return f"{min(max(round(risk * 100), 1), 99)}%"
