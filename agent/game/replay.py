"""A game that someone played, rebuilt from a recording so that it can be reviewed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from agent.game.game import Changes, Click, Game, Turn
from agent.game.minefield import Minefield
from agent.game.position import Position, Square
from rules.kit.facts import UNKNOWN


class Replay(Game):
    """It starts with no square opened, and the program that recorded it decides what a click does.

    `spent` counts all the player's clicks, wasted ones too. `cautions` are sentences that go
    with its review. `lost_by` is the cause of a loss that no click made. `saved` is where the
    game stands, if the file is a saved game to go on with.
    """

    openings_lift_flags = False
    seconds: float | None = None
    spent = 0
    cautions: tuple[str, ...] = ()
    lost_by = ""
    saved: Minefield | None = None

    def __init__(self, minefield: Minefield, player: str = "", mode: str = "") -> None:
        super().__init__(minefield)
        self.player, self.mode = player, mode

    def _open_starts(self, starts: list[Square]) -> tuple[Square, ...]:
        return ()

    def flag_the_rest(self, changes: Changes) -> None:
        """Leave the last mines unflagged, as the player did."""

    def play_clicks(self, clicks: Iterable[Click], left_chords: bool = False) -> "Replay":
        """Play them as the classic game does. With `left_chords`, a left click can chord."""
        made: list[Click] = []
        for click in clicks:
            made.append(click)
            if self.grid.holds(click.row, click.col):
                self._play_click(click, left_chords)
            if self.loss or not self.safe_left:
                break
        self.count_clicks(made)
        return self

    def _play_click(self, click: Click, left_chords: bool) -> None:
        shown = self.status[square := self.grid.id(click.row, click.col)]
        if click.action == "flag":
            if shown < 0:
                self.flag_by_click(click)
        elif click.action == "reveal" and shown == UNKNOWN:
            self.open_by_click(click, [square])
        elif (click.action == "chord" or left_chords) and shown == self.flags_around(square):
            self.open_by_click(click._replace(action="chord"), self.grid.neighbours[square])

    def add_turn(self, click: Click | None, aimed: Iterable[int], shown: Mapping[int, int]) -> None:
        """Add a turn whose effect is already known. Without a click, it is a rule's move."""
        changes = Changes(shown)
        changes.unflagged = tuple([square for square in shown if self.status[square] != UNKNOWN])
        self.set_statuses(changes)
        self.push(Turn(None, changes, None, click, tuple(aimed)))

    def count_clicks(self, clicks: Sequence[Click]) -> None:
        """Set `spent`, and `seconds` from the first reveal to the last of these clicks."""
        began = next((turn.click.seconds for turn in self.turns if turn.click and turn.aimed), None)
        if began is not None and (ended := clicks[-1].seconds) is not None:
            self.seconds = max(ended - began, 0.0)
        self.spent = len(clicks)

    @property
    def clicks(self) -> list[Click]:
        """The clicks that did something."""
        return [turn.click for turn in self.turns if turn.click]

    @property
    def dealt(self) -> Minefield:
        """The field before the first click. Its start is the square first opened, if safe."""
        first = next((turn.aimed[0] for turn in self.turns if turn.aimed), None)
        start = None if first is None or self.is_mine(first) else self.grid.pair(first)
        return replace(self.given, start=start)

    @property
    def result(self) -> str:
        """One of "won", "lost" and "unfinished". A player wins without flagging the mines."""
        if self.lost_by or (self.turns and any(map(self.is_mine, self.turns[-1].aimed))):
            return "lost"
        return "unfinished" if self.safe_left else "won"

    def seen_before(self, turn: int) -> Position:
        """Return the numbers that were on show before this turn, with no flags."""
        return self.position_after(turn).without_flags()
