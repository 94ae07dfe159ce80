"""One board that a tab has opened, with its game."""

import secrets
from dataclasses import dataclass, field
from typing import Any

from agent.engine.options import Setup
from agent.formats import mine
from agent.formats.options import Options
from agent.formats.reading import read
from agent.game.minefield import Minefield, Puzzle
from agent.play import saving
from agent.play.session import Session


@dataclass(eq=False)
class Sheet:
    """With no session it is a bare position, which can be analysed but not played.

    `kept` is for the parts, and holds JSON. `left_at` is the turn at which the next board was
    opened, for as long as Redo leads on to that.
    """

    name: str
    given: Puzzle
    session: Session | None
    kept: dict[str, Any] = field(default_factory=dict)
    left_at: int | None = None
    id: str = field(default_factory=lambda: secrets.token_hex(4))

    @classmethod
    def of(cls, name: str, board: Puzzle, setup: Setup) -> "Sheet":
        return cls(
            name, board, Session.using(setup, board) if isinstance(board, Minefield) else None
        )

    @property
    def turn(self) -> int:
        return len(self.session.turns) if self.session else 0

    @property
    def board(self) -> Puzzle:
        """As it was given until a move is made, though the referee may have opened a square."""
        if self.session and (self.turn or self.session.referee.given.lost_at):
            return self.session.minefield
        return self.given

    def to_json(self) -> dict[str, Any]:
        board = saving.to_json(self.session) if self.session else mine.write([self.given]).decode()
        told = {"name": self.name, "kept": self.kept, "left_at": self.left_at, "id": self.id}
        return {**told, "board": board}

    @classmethod
    def from_json(cls, data: dict[str, Any], setup: Setup) -> "Sheet":
        if isinstance(board := data["board"], str):
            (given,) = read(board.encode(), data["name"], Options(format="mine")).boards
            session = None
        else:
            session = saving.from_json(board, setup)
            given = session.referee.given
        return cls(data["name"], given, session, data["kept"], data["left_at"], data["id"])
