"""A game: the mines, what is on show, and every click and firing so far.

This is the only place where a move meets the mines. An engine is told only the `Changes`.
"""

from bisect import insort
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from operator import index
from time import monotonic
from typing import Any, Literal, NamedTuple

from agent.errors import BadInput, Remedy
from agent.game.firing import Firing
from agent.game.minefield import Minefield, mine_counts
from agent.game.position import Position, Square, square_id
from rules.kit.facts import FLAGGED_MINE, UNKNOWN
from rules.kit.words import count, places

Starts = Square | Sequence[Square] | None


class Click(NamedTuple):
    """A flag click toggles. `seconds` counts from the start, and is None if no time was kept."""

    seconds: float | None
    action: Literal["reveal", "flag", "chord"]
    row: int
    col: int


class Changes(dict[int, int]):
    """New statuses by square id. Each square was unknown before, unless it is in `unflagged`."""

    unflagged: tuple[int, ...] = ()

    def reversed(self) -> dict[int, int]:
        return {**dict.fromkeys(self, UNKNOWN), **dict.fromkeys(self.unflagged, FLAGGED_MINE)}


class Loss(NamedTuple):
    square: int
    cause: str
    flags: tuple[int, ...] = ()  # the wrong flags that the losing move relied on


class Turn(NamedTuple):
    """A firing or a click, and what it changed. With neither, the generator has moved mines."""

    firing: Firing | None
    changes: Changes
    loss: Loss | None = None
    click: Click | None = None
    aimed: tuple[int, ...] = ()  # the hidden squares that the click asked to open, mines too
    aside: bool = False  # True if the rule was fired out of turn, in a separate engine

    @property
    def printed(self) -> str:
        return self.firing.printed if self.firing else ""

    @property
    def action(self) -> str | None:
        """What the player did: "reveal", "chord", "flag" or "unflag"."""
        if self.click is None:
            return None
        lifted = self.click.action == "flag" and self.changes.unflagged
        return "unflag" if lifted else self.click.action


class Game:
    """Plays clicks and firings on a minefield, and keeps them as turns that can be taken back.

    It begins by opening its `starts`. One start square is opened only if nothing is revealed,
    and several are always opened. With `course`, the game is won once every safe square is open.
    """

    course = False
    timed = True  # False if the clicks come from a script, so that their times mean nothing
    openings_lift_flags = True  # in some programs a flag stops an opening instead

    def __init__(self, minefield: Minefield, start: Starts = None) -> None:
        self.given = minefield
        self.grid, self.mines = minefield.position.grid, len(minefield.mine_ids)
        self.status = list(minefield.position.status)
        self.flags = self.status.count(FLAGGED_MINE)
        self.safe_left = self.status.count(UNKNOWN) + self.flags - self.mines
        self._mines = set(minefield.mine_ids)
        self._counts = mine_counts(self.grid.rows, self.grid.cols, self._mines)
        self._around = self.grid.neighbours

        self.turns: list[Turn] = []
        self.undone: list[Turn] = []  # the next turn to redo is last
        self.steps = 0  # how many of the turns are firings
        self.restarts = [0]  # the turn counts at which a fresh engine took over
        self.version = 0  # goes up with every change
        self._pauses = [0]  # the turn counts at which a command ended
        self._first_click_time = 0.0

        self.starts = self._open_starts(starts_of(start))
        if minefield.lost_at:
            self._lose_again(minefield.lost_at)

    def _open_starts(self, starts: list[Square]) -> tuple[Square, ...]:
        if self.safe_left + self.mines == len(self.status):
            first = list(map(self._start_id, starts)) or [self._start_id(self.given.start)]
        else:
            first = [self._start_id(each) for each in starts] if len(starts) > 1 else []
            self._flood([s for s, shown in enumerate(self.status) if shown == 0], Changes())
        for square in first:
            if self.status[square] < 0:
                self.open_square(square, Changes())
        return tuple(map(self.grid.pair, first))

    def _start_id(self, start: Square | None) -> int:
        if start is None:
            safe = [square for square in range(len(self.status)) if square not in self._mines]
            return next((square for square in safe if not self._counts[square]), safe[0])
        if (first := square_id(start, self.grid)) in self._mines:
            raise BadInput(
                f"the start square {start} is a mine",
                Remedy("start", "R,C", "To start somewhere else"),
            )
        return first

    def _lose_again(self, place: Square) -> None:
        """Begin a game that was saved as lost with its last move, so that it can be undone."""
        if self.status[square := self.grid.id(*place)] == UNKNOWN:
            mine = self.is_mine(square)
            did = "revealing the mine" if mine else "flagging the safe square"
            loss = Loss(square, f"The game was lost by {did} at {place}.")
            click = Click(None, "reveal" if mine else "flag", *place)
            self.push(Turn(None, Changes(), loss, click, (square,) if mine else ()))

    # The game as it stands.

    @property
    def opened(self) -> Square | None:
        """The first start square, if the game began by opening any."""
        return self.starts[0] if self.starts else None

    @property
    def solved(self) -> bool:
        return not self.safe_left and (self.course or self.flags == self.mines)

    @property
    def loss(self) -> Loss | None:
        return self.turns[-1].loss if self.turns else None

    @property
    def outcome(self) -> str | None:
        """Either "solved" or "lost", or None while the game goes on."""
        if self.turns and self.turns[-1].loss:
            return "lost"
        return "solved" if not self.safe_left and self.solved else None

    def is_mine(self, square: int) -> bool:
        return square in self._mines

    def position(self) -> Position:
        return replace(self.given.position, status=tuple(self.status))

    def position_after(self, turns: int) -> Position:
        return rewound(self.position(), self.turns[turns:])

    def minefield(self) -> Minefield:
        lost_at = self.grid.pair(self.loss.square) if self.loss else None
        return Minefield(self.position(), frozenset(self._mines), lost_at=lost_at)

    # Moves.

    def play(self, firing: Firing, aside: bool = False) -> Turn:
        """Make the moves of a firing. A move on a flag or on a revealed square does nothing."""
        status, mines = self.status, self._mines
        changes, played, lost = Changes(), [], False
        for conclusion in firing.conclusions:
            for square in conclusion.mines:
                if status[square] == UNKNOWN and not lost:
                    played.append(square)
                    if not (lost := square not in mines):
                        self.toggle_flag(square, changes)
            for square in conclusion.safe:
                if status[square] == UNKNOWN and not lost:
                    played.append(square)
                    if not (lost := square in mines) and not self._show(square, changes):
                        self._flood([square], changes)
        firing.step, firing.squares = self.steps + 1, tuple(played)
        firing.changes = None if lost else changes
        loss = self._lost_by_rule(firing, changes) if lost else None
        # `tuple.__new__` is twice as quick as calling the class, and this runs for every firing.
        return self.push(tuple.__new__(Turn, (firing, changes, loss, None, (), aside)))

    def reveal(self, row: int, col: int) -> None:
        """Reveal a hidden square. On a number that has all its flags, reveal its neighbours."""
        square = self._playable(row, col)
        shown = self.status[square]
        if shown == FLAGGED_MINE:
            raise BadInput(f"({row}, {col}) has a flag. Lift the flag before you reveal it")
        if shown == UNKNOWN:
            self.open_by_click(self._click("reveal", row, col), [square])
        elif shown == (flags := self.flags_around(square)):
            self.open_by_click(self._click("chord", row, col), self._around[square])
        else:
            raise BadInput(
                f"the {shown} at ({row}, {col}) has {count(flags, 'flag')} around it. "
                f"It needs exactly {shown} before a click can reveal its other neighbours"
            )

    def flag(self, row: int, col: int) -> None:
        """Flag a hidden square, or lift its flag."""
        if self.status[self._playable(row, col)] >= 0:
            raise BadInput(f"({row}, {col}) is already revealed, so it cannot take a flag")
        self.flag_by_click(self._click("flag", row, col))

    def flags_around(self, square: int) -> int:
        return [self.status[other] for other in self._around[square]].count(FLAGGED_MINE)

    def flag_by_click(self, click: Click) -> None:
        self.toggle_flag(self.grid.id(click.row, click.col), changes := Changes())
        self.push(Turn(None, changes, None, click))

    def open_by_click(self, click: Click, squares: Iterable[int]) -> None:
        """Open the unknowns among these squares. If one is a mine, the safe ones still open."""
        aimed = tuple([square for square in squares if self.status[square] == UNKNOWN])
        changes, loss = Changes(), None
        for square in aimed:
            if self.status[square] == UNKNOWN and square not in self._mines:
                self.open_square(square, changes)
        if hit := self._mines.intersection(aimed):
            trusted = self._around[self.grid.id(click.row, click.col)] * (click.action == "chord")
            loss = self._loss(min(hit), "You revealed the mine", self._wrong(trusted, changes))
        elif not self.safe_left:
            self.flag_the_rest(changes)
        if changes or loss:
            self.push(Turn(None, changes, loss, click, aimed))

    def flag_the_rest(self, changes: Changes) -> None:
        """Finish for a player who has opened the last safe square."""
        for square in [s for s, shown in enumerate(self.status) if shown == UNKNOWN]:
            self.toggle_flag(square, changes)

    def _playable(self, row: int, col: int) -> int:
        if self.outcome:
            raise BadInput(f"the game is {self.outcome}. Use undo to go back")
        return square_id((row, col), self.grid)

    def _click(self, action: Literal["reveal", "flag", "chord"], row: int, col: int) -> Click:
        self._first_click_time = self._first_click_time or monotonic()
        seconds = round(monotonic() - self._first_click_time, 2) if self.timed else None
        return Click(seconds, action, row, col)

    # Single squares. The caller collects the changes, and pushes them as one turn.

    def open_square(self, square: int, changes: Changes) -> None:
        """Open a hidden safe square, and the neighbours of every 0 that this shows."""
        if not self._show(square, changes):
            self._flood([square], changes)

    def _show(self, square: int, changes: Changes) -> int:
        if self.status[square] == FLAGGED_MINE:
            self.flags -= 1
            changes.unflagged += (square,)
        self.safe_left -= 1
        shown = changes[square] = self.status[square] = self._counts[square]
        return shown

    def _flood(self, zeros: list[int], changes: Changes) -> None:
        status, lifts = self.status, self.openings_lift_flags
        while zeros:
            for square in self._around[zeros.pop()]:
                opens = status[square] < 0 and (lifts or status[square] == UNKNOWN)
                if opens and not self._show(square, changes):
                    zeros.append(square)

    def toggle_flag(self, square: int, changes: Changes) -> None:
        if self.status[square] == UNKNOWN:
            self.flags += 1
            changes[square] = self.status[square] = FLAGGED_MINE
        else:
            self.flags -= 1
            changes[square] = self.status[square] = UNKNOWN
            changes.unflagged += (square,)

    def set_statuses(self, statuses: dict[int, int]) -> None:
        """Set statuses that are known to fit the mines."""
        for square, new in statuses.items():
            old, self.status[square] = self.status[square], new
            self.flags += (new == FLAGGED_MINE) - (old == FLAGGED_MINE)
            self.safe_left += (old >= 0) - (new >= 0)

    # Why a game was lost.

    def _lost_by_rule(self, firing: Firing, changes: Changes) -> Loss:
        square, proof = firing.proven[-1]
        wrong = self._wrong(range(len(self.status)), changes) if proof.certain else []
        did = "flagged the safe square" if proof.mine else "revealed the mine"
        # A valid proof can lose only through a wrong flag, even if none touches its numbers.
        flags = wrong and (proof.among(set(wrong)) or (wrong if proof.holds else []))
        return self._loss(square, f"Rule {firing.rule} {did}", flags)

    def _wrong(self, squares: Iterable[int], changes: Changes) -> list[int]:
        """Return those of the squares that had a wrong flag before these changes."""
        flags = [s for s in squares if self.status[s] == FLAGGED_MINE or s in changes.unflagged]
        return [flag for flag in flags if flag not in self._mines]

    def _loss(self, square: int, deed: str, flags: list[int]) -> Loss:
        cause = f"{deed} at {self.grid.pair(square)}"
        if flags:
            cause += f", misled by the wrong flag{'s' * (len(flags) > 1)}"
            cause += f" at {places(flags, self.grid)}"
        return Loss(square, f"{cause}.", tuple(flags))

    # Going back and forward.

    def push(self, turn: Turn) -> Turn:
        """Keep a turn whose changes have just been made. Nothing is left to redo."""
        if self.undone:
            self.undone.clear()
            self.restarts = [at for at in self.restarts if at <= len(self.turns)]
            self._pauses = [at for at in self._pauses if at <= len(self.turns)]
        self.turns.append(turn)
        self.steps += turn.firing is not None
        self.version += 1
        return turn

    def pop(self) -> bool:
        """Take back the last turn. Return False if there is none."""
        if not self.turns:
            return False
        self.undone.append(turn := self.turns.pop())
        self.set_statuses(turn.changes.reversed())
        self.steps -= turn.firing is not None
        self.version += 1
        return True

    def redo(self) -> bool:
        """Play again the turn that was last taken back. Return False if there is none."""
        if not self.undone:
            return False
        self.turns.append(turn := self.undone.pop())
        self.set_statuses(turn.changes)
        self.steps += turn.firing is not None
        self.version += 1
        return True

    def go_to(self, turns: int) -> None:
        """Go back or forward until the game has this many turns."""
        while len(self.turns) > turns and self.pop():
            pass
        while len(self.turns) < turns and self.redo():
            pass

    def restart(self) -> None:
        """Note that the firings from here on come from a fresh engine."""
        self.restarts = sorted({*self.restarts, len(self.turns)})
        self.version += 1

    def pause(self) -> None:
        """Mark the end of a command, which may have made many turns."""
        insort(self._pauses, len(self.turns))

    def to_pause(self, forward: bool) -> bool:
        """Go to the nearest such mark, back or `forward`. Return False if there is none."""
        now = len(self.turns)
        marks = [at for at in self._pauses if (at > now if forward else at < now)]
        if marks:
            self.go_to(marks[0 if forward else -1])
        return bool(marks)


def starts_of(start: Starts) -> list[Square]:
    """Return a list of squares, given one square, several or none."""
    given: Sequence[Any] = start or ()
    pairs = given if all(isinstance(each, Sequence) for each in given) else [given]
    try:
        return [(index(row), index(col)) for row, col in pairs]
    except (TypeError, ValueError):
        raise BadInput(f"a start must be a (row, col) or a list of them, not {start!r}") from None


def rewound(last: Position, turns: Sequence[Turn]) -> Position:
    """Return the position before these turns, which led to `last`."""
    if not turns:
        return last
    status = list(last.status)
    for turn in reversed(turns):
        for square, shown in turn.changes.reversed().items():
            status[square] = shown
    return replace(last, status=tuple(status))


def replay(last: Position, turns: Sequence[Turn]) -> Iterator[tuple[Turn, Position]]:
    """Yield each turn with the position before it. Use that before you take the next turn.

    One position is changed in place, so a turn costs only as much as it changed.
    """
    before = copy(rewound(last, turns))
    status = list(before.status)
    object.__setattr__(before, "status", status)
    for turn in turns:
        yield turn, before
        for square, shown in turn.changes.items():
            status[square] = shown
