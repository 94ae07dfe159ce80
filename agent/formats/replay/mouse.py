"""Turns presses and releases of the mouse's buttons into clicks."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from agent.game.game import Click
from agent.game.position import Square

BUTTONS = frozenset({"lc", "lr", "rc", "rr", "mc", "mr", "sc"})
TOGGLE_MARKS = "mt"
NOWHERE = (-1, -1)


class Event(NamedTuple):
    """`l`, `r` or `m`, then `c` for a press or `r` for a release. `sc` is `lc` with Shift."""

    seconds: float
    what: str
    square: Square


def clicks_of(events: Iterable[Event], marks: bool) -> Iterator[Click]:
    """A flag goes down on the press, and all else happens where a button is let go.

    With `marks`, a flag turns into a question mark before it clears. To the board that is a
    hidden square, so the click that clears one is given as a click on no square.
    """
    left = right = shift = chorded = False
    flagged: set[Square] = set()
    questioned: set[Square] = set()
    for seconds, what, square in events:
        if what == TOGGLE_MARKS:
            marks = not marks
        elif what in ("lc", "sc"):
            left, shift, chorded = True, what == "sc", False
        elif what == "rc":
            right = True
            if left:
                continue
            if square in questioned:
                questioned.remove(square)
                yield Click(seconds, "flag", *NOWHERE)
                continue
            if marks and square in flagged:
                questioned.add(square)
            flagged ^= {square}
            yield Click(seconds, "flag", *square)
        elif what == "lr":
            if right or shift:
                yield Click(seconds, "chord", *square)
            elif not chorded:
                yield Click(seconds, "reveal", *square)
            left = shift = chorded = False
        elif what == "rr":
            if left and right:
                chorded = True
                yield Click(seconds, "chord", *square)
            right = shift = False
        elif what == "mr":
            yield Click(seconds, "chord", *square)
