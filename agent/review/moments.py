"""Finds the moments of a game that are no reveals, but still teach: long pauses and wrong flags."""

from itertools import islice, pairwise
from statistics import median_low
from typing import NamedTuple

from agent.game.replay import Replay
from agent.play.lessons import Lesson, PlayerView

# A pause is 3 times the player's usual time between clicks, within these bounds in seconds.
_TIMES_USUAL, _SHORTEST, _LONGEST = 3, 0.5, 3.0


class Pause(NamedTuple):
    """A wait of `length` seconds, before the click on `square` in turn number `step`.

    If the player `found` a certain move, `lesson` proves it. If not, it is the move they missed.
    """

    step: int
    square: int
    length: float
    found: bool
    view: PlayerView
    lesson: Lesson | None


class WrongFlag(NamedTuple):
    """A flag on a safe square. There is a `lesson` if the numbers showed that it was safe."""

    step: int
    square: int
    lifted: bool
    view: PlayerView
    lesson: Lesson | None


def longest_pauses(game: Replay, budget: int, most: int = 5) -> list[Pause]:
    """Return the longest pauses, the longest first. A game with no times has none."""
    times = [turn.click.seconds if turn.click else None for turn in game.turns]
    waits = {
        step: after - before
        for step, (before, after) in enumerate(pairwise(times), start=1)
        if before is not None and after is not None
    }
    least = min(max(_TIMES_USUAL * median_low(waits.values() or [0]), _SHORTEST), _LONGEST)
    steps = sorted((step for step in waits if waits[step] >= least), key=lambda step: -waits[step])
    begun = (step for step in steps if max(game.position_after(step).status) >= 0)
    return [_pause(game, step, waits[step], budget) for step in islice(begun, most)]


def _pause(game: Replay, step: int, length: float, budget: int) -> Pause:
    turn, view = game.turns[step], PlayerView(game.position_after(step), budget)
    assert turn.click
    square = game.grid.id(turn.click.row, turn.click.col)
    if turn.action == "flag":
        certain = view.mines & {square}
    else:
        certain = view.safe.intersection(turn.aimed or [square])
    lesson = view.simplest(certain, square) if certain else view.safe_move(square)
    return Pause(step, square, length, bool(certain), view, lesson)


def wrong_flags(game: Replay, budget: int) -> list[WrongFlag]:
    found = []
    for step, turn in enumerate(game.turns):
        for square in turn.changes if turn.action == "flag" else ():
            if not game.is_mine(square):
                view = PlayerView(game.position_after(step), budget)
                later = next((t for t in game.turns[step + 1 :] if square in t.changes), None)
                lifted = later is not None and later.action == "unflag"
                lesson = view.simplest(view.safe & {square})
                found.append(WrongFlag(step, square, lifted, view, lesson))
    return found
