"""A played game, with what each click did to the board."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from agent.formats.replay import modes
from agent.game.game import Click
from agent.game.minefield import Minefield, mine_counts
from agent.game.played import PlayedGame
from agent.game.position import Position, Square
from rules.kit.facts import FLAGGED_MINE, UNKNOWN


class Step(NamedTuple):
    """A click that did something, or with none a rule's move.

    `aimed` are the hidden squares that the player asked to open, mines too. `changes` are the
    new statuses by id.
    """

    click: Click | None
    aimed: tuple[int, ...]
    changes: Mapping[int, int]


@dataclass(frozen=True)
class Replay(PlayedGame):
    """Programs differ in what a click does, so each reader works out the `steps`.

    `spent` counts clicks, wasted ones too. `cautions` are sentences to read its review by.
    `lost_by` is the cause of a loss that was no click's.
    """

    steps: tuple[Step, ...] = ()
    seconds: float | None = None
    spent: int = 0
    cautions: tuple[str, ...] = ()
    lost_by: str = ""

    def status_after(self, steps: int | None = None) -> list[int]:
        """After so many steps, or all."""
        status = list(self.minefield.position.status)
        for step in self.steps[:steps]:
            for square, shown in step.changes.items():
                status[square] = shown
        return status

    def seen_before(self, step: int) -> Position:
        """The numbers on show then, with no flags."""
        status = tuple(self.status_after(step))
        return replace(self.minefield.position, status=status).without_flags()

    @property
    def outcome(self) -> str:
        mines = self.minefield.mine_ids
        if self.lost_by or (self.steps and mines.intersection(self.steps[-1].aimed)):
            return "lost"
        hidden = sum(shown < 0 for shown in self.status_after())
        return "won" if hidden == len(mines) else "unfinished"

    def checked_against(self, stated: str | None) -> "Replay":
        """With a caution, if its file states another outcome."""
        if stated in (None, found := self.outcome):
            return self
        doubt = f"The file says that the game was {stated}, but its clicks leave it {found}."
        return replace(self, cautions=(*self.cautions, doubt))


def start_of(minefield: Minefield, steps: Iterable[Step]) -> Square | None:
    """The square that the player opened first, unless it was a mine."""
    first = next((step.aimed[0] for step in steps if step.aimed), None)
    return (
        None
        if first is None or first in minefield.mine_ids
        else minefield.position.grid.pair(first)
    )


def replay_of(game: PlayedGame) -> Replay:
    return game if isinstance(game, Replay) else played_out(game)


def played_out(game: PlayedGame, left_chords: bool = False, sweeps: bool = False) -> Replay:
    """As the classic game plays its clicks, where a flag stops an opening.

    With `left_chords` a left click on a number chords. With `sweeps` an opening lifts flags.
    """
    table = _Table(game.minefield, left_chords, sweeps)
    made: list[Click] = []
    steps: list[Step] = []
    for click in game.clicks:
        made.append(click)
        if step := table.play(click):
            steps.append(step)
        if table.over:
            break
    return Replay(
        replace(game.minefield, start=start_of(game.minefield, steps)),
        tuple(step.click for step in steps if step.click),
        game.player,
        game.mode,
        steps=tuple(steps),
        seconds=time_taken(steps, made),
        spent=len(made),
        cautions=modes.cautions(game.mode),
    )


def time_taken(steps: Iterable[Step], clicks: Sequence[Click]) -> float | None:
    """From the first reveal to the last click."""
    began = next((step.click.seconds for step in steps if step.click and step.aimed), None)
    if began is None or (ended := clicks[-1].seconds) is None:
        return None
    return max(ended - began, 0.0)


class _Table:
    def __init__(self, minefield: Minefield, left_chords: bool, sweeps: bool) -> None:
        position = minefield.position
        self._grid, self._mines = position.grid, minefield.mine_ids
        self._status = list(position.status)
        self._counts = mine_counts(position.rows, position.cols, self._mines)
        self._left_chords = left_chords
        self._floods = (UNKNOWN, FLAGGED_MINE) if sweeps else (UNKNOWN,)
        self._safe_left = sum(shown < 0 for shown in self._status) - len(self._mines)
        self.over = False

    def play(self, click: Click) -> Step | None:
        """None if it does nothing."""
        if not self._grid.holds(click.row, click.col):
            return None
        square, status = self._grid.id(click.row, click.col), self._status
        if click.action == "flag":
            if status[square] >= 0:
                return None
            status[square] = FLAGGED_MINE if status[square] == UNKNOWN else UNKNOWN
            return Step(click, (), {square: status[square]})
        if click.action == "reveal" and status[square] == UNKNOWN:
            return self._open(click, (square,))
        if click.action == "chord" or self._left_chords:
            around = self._grid.neighbours[square]
            aimed = tuple(other for other in around if status[other] == UNKNOWN)
            if aimed and status[square] == sum(status[other] == FLAGGED_MINE for other in around):
                return self._open(click._replace(action="chord"), aimed)
        return None

    def _open(self, click: Click, aimed: tuple[int, ...]) -> Step:
        status, changes = self._status, {}
        pending = [square for square in aimed if square not in self._mines]
        while pending:
            if status[square := pending.pop()] in self._floods:
                changes[square] = status[square] = self._counts[square]
                if not status[square]:
                    pending += self._grid.neighbours[square]
        self._safe_left -= len(changes)
        self.over = not self._safe_left or not self._mines.isdisjoint(aimed)
        return Step(click, aimed, changes)
