"""Plays one field, and holds every move against exact counting."""

from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from agent.engine.options import Options
from agent.formats import native as mine_file
from agent.game.firing import Move
from agent.game.minefield import Minefield
from agent.game.position import Position
from agent.play.session import Session
from rules.kit.board import Board
from rules.kit.facts import FLAGGED_MINE, UNKNOWN
from rules.kit.layouts import certain_squares, count_layouts
from rules.odds.counting import OverBudget


class Counterexample(NamedTuple):
    """Played from its start, `minefield` is lost by `move`, which is made from `position`."""

    minefield: Minefield
    position: Position
    move: Move

    @property
    def verdict(self) -> str:
        move = self.move
        did = "flags the safe square" if move.action == "flag" else "reveals the mine at"
        return f"Rule {move.rule} {did} ({move.row}, {move.col})"

    @property
    def hidden_mines(self) -> list[int]:
        return [s for s in self.minefield.mine_ids if self.position.status[s] == UNKNOWN]

    def to_mine(self) -> bytes:
        return mine_file.write([self.minefield.with_comments(f"{self.verdict}.")])


class Audit(NamedTuple):
    outcome: str  # "solved", "lost" or "stalled"
    firings: Counter[str]
    movers: frozenset[str]  # the rules that made moves
    borrows: frozenset[str]  # what of the built-in solver had run by its last move
    counterexample: Counterexample | None
    stall: Minefield | None  # where the rules stopped, if a certain move was left


def audit(setup: Options, minefield: Minefield) -> Audit:
    session = Session.using(setup, minefield)
    opened = session.minefield
    board = Board.of(opened.position, setup.budget)
    certain: dict[int, bool] = {}  # what is certain stays so, and need not be counted again
    counterexample = None
    ran: set[str] = set()
    borrows: set[str] = set()
    while not session.outcome and (firing := session.step()):
        ran.update(firing.borrowed)
        if firing.squares:  # what ran earlier may have left its findings in a fact or a variable
            borrows |= ran
        if not counterexample and not firing.verdicts.items() <= certain.items():
            certain.update(_certain(board))
        if not counterexample and not firing.verdicts.items() <= certain.items():
            for move in firing.moves:
                counterexample = counterexample or _refute(move, board, certain, opened)
        board.update(session.turns[-1].changes)
    missed = not (session.outcome or counterexample) and _certain(board)
    return Audit(
        session.outcome or "stalled",
        Counter(firing.rule for firing in session.firings),
        frozenset(firing.rule for firing in session.firings if firing.squares),
        frozenset(borrows),
        counterexample,
        session.minefield if missed else None,
    )


def _certain(board: Board) -> dict[int, bool]:
    return certain_squares(board).by_square()


def _refute(
    move: Move, board: Board, certain: dict[int, bool], opened: Minefield
) -> Counterexample | None:
    """Move the hidden mines so that the game is the same up to this move, and it loses."""
    square, mine = board.grid.id(move.row, move.col), move.action == "flag"
    position = Position(board.rows, board.cols, board.mines, tuple(board.status))
    if certain.get(square) == mine:
        return None
    with suppress(OverBudget):
        layouts = count_layouts(board)
        if layouts.total() and (against := layouts.given([((square,), int(not mine))])).possible():
            flags = [other for other, shown in enumerate(board.status) if shown == FLAGGED_MINE]
            mines = frozenset(flags + against.example(board.unknowns()))
            return Counterexample(Minefield(opened.position, mines), position, move)
    return None
