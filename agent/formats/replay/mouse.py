"""Plays a recorded mouse on its minefield. Every replay format is played, and counted, here."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agent.formats.replay import mode_cautions
from agent.game.game import Click
from agent.game.minefield import Minefield
from agent.game.position import Square
from agent.game.replay import Replay
from rules.kit.facts import FLAGGED_MINE

TOGGLE_MARKS = "mt"
NOWHERE = (-1, -1)


class MouseEvent(NamedTuple):
    """A press or a release of a mouse button.

    `what` is the button (`l`, `r` or `m`) followed by `c` for a press or `r` for a release. The
    button alone means whichever is due. `sc` is `lc` with Shift held, `cc` is the press of the
    second button of a chord, and `pf` is a flag that was put down before the recording began.
    """

    seconds: float
    what: str
    square: Square


class Recording(NamedTuple):
    """What a replay file holds.

    `stated` is the result that it claims, if any. `marks` is true if question marks are on, and
    `left_chords` if a left click on a number chords. With `every_press`, the file records all
    presses, so a left release that follows none does nothing.
    """

    minefield: Minefield
    events: Sequence[MouseEvent]
    player: str
    mode: str
    stated: str | None
    marks: bool
    left_chords: bool = False
    every_press: bool = False


def play(recording: Recording) -> Replay:
    """Return the game, with a caution if its result is not the one that the file states."""
    classic, stated = _play(recording, openings_lift_flags=False), recording.stated
    if _agrees(classic, stated):
        return classic
    # No file says whether an opening lifts flags, but its result may show it.
    if _agrees(lifting := _play(recording, openings_lift_flags=True), stated):
        return lifting
    classic.cautions += (
        f"The file says that the game was {stated}, but its clicks leave it {classic.result}.",
    )
    return classic


def _agrees(game: Replay, stated: str | None) -> bool:
    return game.result != "won" if stated == "not won" else stated in (None, game.result)


def _play(recording: Recording, openings_lift_flags: bool) -> Replay:
    game = Replay(recording.minefield, recording.player, recording.mode)
    game.openings_lift_flags, game.cautions = openings_lift_flags, mode_cautions(recording.mode)
    return game.play_clicks(_clicks(recording, game), recording.left_chords)


def _clicks(recording: Recording, game: Replay) -> Iterator[Click]:
    """Turn presses and releases into clicks. Each must be played before the next is asked for.

    A flag acts on the press, and the rest on the release. A chord is one click, even if it began
    with a right press that flagged nothing. A question mark is a hidden square to the game, so
    the click that clears one is given as a click on no square.
    """
    marks, questioned = recording.marks, set[Square]()
    left = right = middle = chorded = False  # Shift with the left button acts as the middle one.
    wasted: Click | None = None  # a right press that did nothing, and may still become a chord
    for seconds, what, square in recording.events:
        if len(what) == 1:
            what += "r" if {"l": left, "r": right, "m": middle}.get(what) else "c"
        shown = game.status[game.grid.id(*square)] if game.grid.holds(*square) else None

        if what == "pf" or (what == "rc" and not left and not right):
            if shown is None or shown >= 0:
                wasted = Click(seconds, "flag", *square)
            elif square in questioned:
                questioned.remove(square)
                yield Click(seconds, "flag", *NOWHERE)
            else:
                if marks and shown == FLAGGED_MINE:
                    questioned.add(square)
                yield Click(seconds, "flag", *square)
        elif what == "mr" or (what in ("lr", "rr") and ((left and right) or middle)):
            wasted, middle, chorded = None, False, True
            if shown is not None:
                yield Click(seconds, "chord", *square)
        elif what == "lr" and not (left and chorded):
            if left or not (recording.every_press and any(turn.aimed for turn in game.turns)):
                yield Click(seconds, "reveal", *square)
        elif what == "rr" and wasted:
            yield wasted
            wasted = None

        marks ^= what == TOGGLE_MARKS
        chorded &= what not in ("lc", "sc")
        left = what in ("lc", "sc", "cc") or (left and what != "lr")
        right = what in ("rc", "cc") or (right and what != "rr")
        middle |= what in ("mc", "sc")
