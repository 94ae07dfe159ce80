"""Generates new minefields: random ones, and ones that need no guess.

A no-guess field is made by Simon Tatham's method. Deal the mines, and let the rules play. Where
they stall, move some mines so that they can go on. That may spoil an earlier step, so play again
from the start, until one whole pass moves no mine.
"""

import secrets
from bisect import bisect_left, insort
from collections.abc import Sequence
from random import Random

from agent.engine.options import Options
from agent.errors import BadInput
from agent.game.game import Changes, Game, Turn, starts_of
from agent.game.minefield import Minefield, Size, deal, free_squares
from agent.game.position import Square
from agent.play.puzzles import puzzles, techniques
from agent.play.session import Session
from agent.play.solving import play_out
from rules import TECHNIQUE_OF, TECHNIQUES
from rules.guess import Guess
from rules.intersection import Intersection
from rules.kit.base import rule_name
from rules.kit.board import Board
from rules.kit.facts import FLAGGED_MINE, UNKNOWN
from rules.kit.words import count
from rules.mine_count import MineCount

NEEDS = tuple(techniques())
MOST_RATED = 10_000  # squares; a larger random field is not solved just to write its comment
_WALLED_IN = rule_name(MineCount.only_mines_left)

_LEAST_WORK = 120_000  # squares to play before giving up, which takes a few seconds
_PASSES_PER_DEAL = 40
_TINY = 30  # squares; on such a board, one opening seldom leaves room for a technique
_ENGINE_START = 40  # starting an engine costs as much as playing so many squares


def new(
    rows: int,
    cols: int,
    mines: int,
    *,
    seed: int | None = None,
    start: Square | None = None,
    no_guess: bool = False,
    needs: str | None = None,
) -> Minefield:
    """Return a new minefield with its start square revealed.

    The start is the centre by default. It shows a 0 if the mines leave room for that. If a tiny
    board cannot need a technique from one start, it gets scattered numbers, as a puzzle does.
    """
    if needs not in (None, *NEEDS):
        raise BadInput(f"there is no technique {needs!r}; choose one of {', '.join(NEEDS)}")
    asked = starts_of(start)
    start, *others = asked or [(rows // 2, cols // 2)]
    if others:
        raise BadInput("a new field has only one start square, but several were given")
    size = Size(rows, cols, mines)
    seed = random_seed() if seed is None else seed
    opening = mines <= len(free_squares(size, start, opening=True))
    comment = f"seed {seed}, opened at {start}"
    if no_guess or needs:
        try:
            minefield, hardest = no_guess_field(size, Random(seed), start, opening, needs)
        except BadInput:
            if not needs or rows * cols > _TINY:
                raise
            field = _tiny_field(size, Random(seed), asked, needs)
            return field.with_comments(f"seed {seed}, hardest technique: {needs}")
    else:
        minefield = deal(size, Random(seed), start, opening)
        hardest = _hardest(minefield) if rows * cols <= MOST_RATED else ""
    if hardest:
        comment += f", hardest technique: {hardest}"
    return Game(minefield).minefield().with_comments(comment)


def _tiny_field(size: Size, random: Random, shown: list[Square], needs: str) -> Minefield:
    """Return a puzzle of this size, on which the `shown` squares are revealed."""
    for field in puzzles(needs, random, [size]):
        if all(field.position.status[size.grid.id(*square)] >= 0 for square in shown):
            return field
    raise BadInput(
        f"no {_described(size)} that needs {needs} was found. "
        "Try a larger board, or use --puzzle, which chooses the size"
    )


def _hardest(minefield: Minefield) -> str:
    result, _ = play_out(Options(), minefield)
    return (result.hardest or "none") if result.outcome == "solved" else Guess.technique


def random_seed() -> int:
    return secrets.randbelow(10**9)


def no_guess_field(
    size: Size, random: Random, start: Square, opening: bool, needs: str | None
) -> tuple[Minefield, str]:
    """Return a field that needs no guess, with nothing revealed, and its hardest technique."""
    options = _rules_up_to(needs, opening)
    minefield, tries, deals = None, 0, 0
    for _ in range(_most_passes(size, opening, needs)):
        if minefield is None or tries == _PASSES_PER_DEAL:
            minefield, tries, deals = deal(size, random, start, opening), 0, deals + 1
        game = Rearranger(minefield, random)
        used = _play(options, game, may_move=opening)
        tries += 1
        if used is not None and not game.moved:
            hardest = max((TECHNIQUE_OF[rule] for rule in used), key=NEEDS.index, default="none")
            # Flagging the last, walled-in mines is too easy to teach the mine count.
            teaches = any(TECHNIQUE_OF[rule] == needs for rule in used - {_WALLED_IN})
            if needs is None or (hardest == needs and teaches):
                return minefield, hardest
        minefield = game.as_dealt() if used is not None and game.moved else None
    raise BadInput(_why_no_field(size, start, opening, needs, deals))


def _most_passes(size: Size, opening: bool, needs: str | None) -> int:
    squares = size.rows * size.cols
    cost = squares + _ENGINE_START
    if opening and not (needs and squares <= _TINY):
        return max(_LEAST_WORK // cost, 2 * _PASSES_PER_DEAL)
    # Without an opening, only luck helps, and only on a tiny board.
    return 300 if cost < 100 else 1


def _rules_up_to(needs: str | None, opening: bool) -> Options:
    """Enable the techniques up to `needs`. By default, stop at pairs of numbers, as people do."""
    hardest = needs or (Intersection.technique if opening else NEEDS[-1])
    names = NEEDS[: NEEDS.index(hardest) + 1]
    enabled = {_WALLED_IN, *(rule for name in names for rule in TECHNIQUES[name].rule_names)}
    return Options().only(enabled)


def _play(options: Options, game: "Rearranger", may_move: bool) -> set[str] | None:
    """Solve the field, and return the rules that made moves. Return None if it stays stalled."""
    session = Session.using(options, game)
    while True:
        while session.step():
            pass
        if game.solved:
            return {firing.rule for firing in session.firings if firing.squares}
        changes = Changes()
        if not (may_move and game.resolve_stall(session.engine.board, changes)):
            return None
        session.game.push(Turn(None, changes))


def _described(size: Size) -> str:
    return f"{size.rows} x {size.cols} field with {count(size.mines, 'mine')}"


def _why_no_field(size: Size, start: Square, opening: bool, needs: str | None, deals: int) -> str:
    field = _described(size)
    if not opening:
        return (
            f"the {field} has no room for a 0 at the start square {start}, so the second move is "
            "a guess. Use fewer mines, or give a corner as --start"
        )
    if needs:
        return (
            f"no {field} that needs {needs} was found in {count(deals, 'deal')}. "
            "Try a larger board, with mines on about a fifth of the squares"
        )
    return f"no {field} that needs no guess was found in {count(deals, 'deal')}. Use fewer mines"


class Rearranger(Game):
    """A game that moves its mines when the rules stall, so that they can go on.

    It keeps its own lists of the unknowns, so that it need not scan the board at each stall.
    """

    def __init__(self, minefield: Minefield, random: Random) -> None:
        safe = [s for s in range(len(minefield.position.status)) if s not in minefield.mine_ids]
        # The unknown squares: those with a mine are under True, and the safe ones under False.
        self._unknowns = {True: sorted(minefield.mine_ids), False: safe}
        self._flagged: set[int] = set()  # includes every flag that touches an unknown
        super().__init__(minefield)
        assert self.opened
        self._random = random
        first = self.grid.id(*self.opened)
        self._kept_clear = {first, *self._around[first]}
        self.moved = False

    def _show(self, square: int, changes: Changes) -> int:
        _remove(self._unknowns[False], square)
        return super()._show(square, changes)

    def toggle_flag(self, square: int, changes: Changes) -> None:
        _remove(self._unknowns[True], square)
        self._flagged.add(square)
        super().toggle_flag(square, changes)

    def as_dealt(self) -> Minefield:
        """Return the field with the mines where they are now, and nothing revealed."""
        return Minefield(self.given.position, frozenset(self._mines), self.opened)

    def resolve_stall(self, board: Board, changes: Changes) -> bool:
        """Empty or fill the unknowns of one number. Return False if no mines can be moved."""
        if not board.constraints:
            return self._open_wall(changes)
        constraints = list(board.constraints.values())
        for unknowns, _ in self._random.sample(constraints, min(len(constraints), 4)):
            mined = [square for square in unknowns if square in self._mines]
            safe = [square for square in unknowns if square not in self._mines]
            for own in sorted(self._random.sample([mined, safe], 2), key=len):
                if partners := self._partners(unknowns, len(own), mined=own is safe):
                    self._flip(own + partners, changes)
                    return True
        return False

    def _partners(self, avoid: Sequence[int], wanted: int, mined: bool) -> list[int]:
        """Return squares to swap with. Prefer unknowns, which spoil fewer earlier steps."""
        banned, fit = self._kept_clear.union(avoid), self._unknowns[mined][:]
        for square in banned:
            _remove(fit, square)
        if len(fit) < wanted:
            squares = range(len(self.status))
            fit = [s for s in squares if (s in self._mines) == mined and s not in banned]
        return self._random.sample(fit, wanted) if len(fit) >= wanted else []

    def _open_wall(self, changes: Changes) -> bool:
        """Move a mine from a wall of mines to one of the safe squares that it shuts in."""
        status, around = self.status, self._around
        self._flagged = {
            square
            for square in self._flagged
            if status[square] == FLAGGED_MINE and UNKNOWN in [status[s] for s in around[square]]
        }
        wall, safe = sorted(self._flagged), self._unknowns[False]
        self._flip([self._random.choice(wall), self._random.choice(safe)], changes)
        return True

    def _flip(self, squares: list[int], changes: Changes) -> None:
        """Add or remove a mine on each square, and correct the numbers and flags on the board."""
        self.moved = True
        shown = {}
        for square in squares:
            self._mines ^= {square}
            added = 1 if square in self._mines else -1
            self.safe_left -= added
            if self.status[square] == UNKNOWN:
                _remove(self._unknowns[added < 0], square)
                insort(self._unknowns[added > 0], square)
            else:
                self._flagged.add(square)
            for other in self._around[square]:
                self._counts[other] += added
        for square in {other for s in squares for other in (s, *self._around[s])}:
            if self.status[square] != UNKNOWN:
                shown[square] = FLAGGED_MINE if square in self._mines else self._counts[square]
        self.set_statuses(shown)
        changes.update(shown)


def _remove(squares: list[int], square: int) -> None:
    """Remove the square from a sorted list, if it is there."""
    at = bisect_left(squares, square)
    if at < len(squares) and squares[at] == square:
        del squares[at]
