"""Test each move of a game by exact counting, and shrink a counterexample to a few squares."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from agent.engine.options import Options
from agent.formats import native
from agent.game.firing import Move
from agent.game.minefield import Minefield, mine_counts
from agent.game.position import Position
from agent.play.session import Session
from rules.kit.board import Board
from rules.kit.facts import FLAGGED_MINE, UNKNOWN
from rules.kit.layouts import certain_squares, count_layouts
from rules.odds.counting import OverBudget


class Counterexample(NamedTuple):
    """A `minefield` that the rules lose. They reach `position`, and then make `move`."""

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
        return native.write([self.minefield.with_comments(f"{self.verdict}.")])


class Audit(NamedTuple):
    outcome: str  # "solved", "lost" or "stalled"
    firings: Counter[str]
    movers: frozenset[str]  # the rules that made moves
    borrows: frozenset[str]  # the parts of the built-in solver that ran before the last move
    counterexample: Counterexample | None
    stall: Minefield | None  # where the rules stopped, if a certain move was left


def audit(options: Options, minefield: Minefield) -> Audit:
    """Play the field, and look for a move that was not certain."""
    session = Session.using(options, minefield)
    opened = session.minefield
    board = Board.of(opened.position, options.budget)
    certain: dict[int, bool] = {}  # A certain square stays certain, so it is not counted again.
    counterexample = None
    ran: set[str] = set()
    borrows: set[str] = set()
    while not session.outcome and (firing := session.step()):
        ran.update(firing.borrowed)
        if firing.squares:  # What ran earlier may have left its results in a fact or a variable.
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
    """Try to move the hidden mines so that the game is the same until this move, which loses."""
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


SMALL = 20  # A window around the bad move has at most this many squares.
_MOST_PLAYED = 40_000  # Shrinking stops when the fields tried add up to this many squares.


def complexity(found: Counterexample) -> tuple[int, int, int, int]:
    """Return a sort key: the squares, the firings before the bad one, the mines and unknowns."""
    start = found.minefield.position
    return len(start.status), found.move.step, found.minefield.mines, start.status.count(UNKNOWN)


def shrink(best: Counterexample, audit: Callable[[Minefield], Audit]) -> Counterexample:
    """Keep changing to a simpler field that the same rule loses, until none is found."""
    work = _MOST_PLAYED
    while work > 0:
        for field in filter(None, _simpler(best)):
            work -= len(field.position.status)
            found = audit(field).counterexample
            if found and found.move.rule == best.move.rule and complexity(found) < complexity(best):
                best = found
                break
            if work <= 0:
                break
        else:
            break
    return best


def _simpler(found: Counterexample) -> Iterator[Minefield | None]:
    """Yield windows around the bad move, and then the field with an edge or a square changed."""
    mines, move = found.minefield.mine_ids, found.move
    rows, cols = found.position.rows, found.position.cols
    shapes = product(range(1, min(rows, SMALL) + 1), range(1, min(cols, SMALL) + 1))
    for area, height, width in sorted((h * w, h, w) for h, w in shapes):
        if area <= SMALL and area < rows * cols:
            tops = range(max(move.row - height + 1, 0), min(move.row, rows - height) + 1)
            lefts = range(max(move.col - width + 1, 0), min(move.col, cols - width) + 1)
            for top, left in product(tops, lefts):
                window = range(top, top + height), range(left, left + width)
                yield _cropped(found.position, mines, *window)
    for position in dict.fromkeys([found.position, found.minefield.position]):
        down, across = range(rows), range(cols)
        for window in (
            (down[1:], across),
            (down[:-1], across),
            (down, across[1:]),
            (down, across[:-1]),
            (down, across),
        ):
            yield _cropped(position, mines, *window)
        for square, shown in enumerate(position.status):
            if square in mines:
                yield _cropped(position, mines - {square}, down, across)
            if shown < 0:
                yield _cropped(position, mines - {square}, down, across, reveal=square)


def _cropped(
    position: Position, mines: Collection[int], rows: range, cols: range, reveal: int = -1
) -> Minefield | None:
    """Return these rows and columns as a field with these mines, with its numbers recounted."""
    old = [position.grid.id(row, col) for row in rows for col in cols]
    kept = frozenset(new for new, square in enumerate(old) if square in mines)
    if len(kept) == len(old):
        return None
    status = mine_counts(len(rows), len(cols), kept)
    for new, square in enumerate(old):
        if position.status[square] < 0 and square != reveal:
            flagged = new in kept and position.status[square] == FLAGGED_MINE
            status[new] = FLAGGED_MINE if flagged else UNKNOWN
    return Minefield(Position(len(rows), len(cols), len(kept), tuple(status)), kept)
