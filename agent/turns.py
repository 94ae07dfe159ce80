"""The record of a game."""

from typing import NamedTuple

from agent.game.referee import Changes


class Move(NamedTuple):
    """A square that a rule acted on. `step` numbers the firing, from 1."""

    step: int
    action: str  # "reveal" or "flag"
    row: int
    col: int
    rule: str
    certain: bool
    why: str


class Firing(NamedTuple):
    """One rule firing. It may make no move. `numbers` are the ids of the numbers it used."""

    step: int
    rule: str
    moves: tuple[Move, ...]
    numbers: tuple[int, ...] = ()
    note: str = ""

    @property
    def why(self) -> str:
        """Its reasons, each once. A reason that another begins with is left to that one."""
        reasons = list(dict.fromkeys(move.why for move in self.moves))
        kept = [a for a, b in zip(reasons, [*reasons[1:], ""]) if not b.startswith(a)]
        return " ".join([*kept, self.note]).strip() or "It made no move."


class Loss(NamedTuple):
    square: int
    cause: str


class Turn(NamedTuple):
    """A firing, or with none a move of the player's, and what it changed."""

    firing: Firing | None
    changes: Changes
    loss: Loss | None = None
