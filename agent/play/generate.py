"""Makes new minefields."""

import secrets
from bisect import bisect_left, insort
from collections.abc import Sequence
from random import Random

from agent.engine.options import Options
from agent.errors import BadInput
from agent.game.game import Changes, Game, Turn, starts_of
from agent.game.minefield import Minefield, Size, deal, free_squares
from agent.game.position import Square
from agent.play.session import Session
from agent.play.solving import play_out
from rules import TECHNIQUE_OF, TECHNIQUES
from rules.guess import Guess
from rules.intersection import Intersection
from rules.kit.board import Board
from rules.kit.facts import FLAGGED_MINE, UNKNOWN
from rules.kit.technique import rule_name
from rules.kit.words import count
from rules.mine_count import MineCount

MOST_RATED = 10_000  # squares of a plain deal that is played through, only for its comment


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
    """A minefield with its start square open: the centre by default, and a 0 if there is room."""
    if needs not in (None, *NEEDS):
        raise BadInput(f"the technique is one of {', '.join(NEEDS)}, not {needs!r}")
    start, *others = starts_of(start) or [(rows // 2, cols // 2)]
    if others:
        raise BadInput("a new field is dealt around one start square, not several")
    size = Size(rows, cols, mines)
    seed = random_seed() if seed is None else seed
    opening = mines <= len(free_squares(size, start, opening=True))
    if no_guess or needs:
        minefield, hardest = no_guess_field(size, Random(seed), start, opening, needs)
    else:
        minefield = deal(size, Random(seed), start, opening)
        hardest = _hardest(minefield) if rows * cols <= MOST_RATED else ""
    comment = f"seed {seed}, opened at {start}"
    if hardest != "":
        comment += f", hardest technique: {hardest or 'none'}"
    return Game(minefield).minefield().with_comments(comment)


def _hardest(minefield: Minefield) -> str | None:
    result, _ = play_out(Options(), minefield)
    return result.hardest if result.outcome == "solved" else Guess.technique


def random_seed() -> int:
    return secrets.randbelow(10**9)


NEEDS = tuple(technique for technique in TECHNIQUES if technique != Guess.technique)
_WALLED_IN = rule_name(MineCount.only_mines_left)

# Squares played before giving up: some seconds' worth, and enough passes for a large board.
_LEAST_WORK = 120_000
_PASSES_PER_DEAL = 40
_ENGINE_START = 40  # what a pass costs on top of its squares


def no_guess_field(
    size: Size, random: Random, start: Square, opening: bool, needs: str | None
) -> tuple[Minefield, str | None]:
    """The field, with nothing revealed, and its hardest technique."""
    setup = _rules_up_to(needs, opening)
    cost = size.rows * size.cols + _ENGINE_START
    passes = max(_LEAST_WORK // cost, 2 * _PASSES_PER_DEAL) if opening else 300
    minefield, tries, deals = None, 0, 0
    for _ in range(passes if opening or cost < 100 else 1):
        if minefield is None or tries == _PASSES_PER_DEAL:
            minefield, tries, deals = deal(size, random, start, opening), 0, deals + 1
        referee = Rearranger(minefield, random)
        used = _play(setup, referee, may_move=opening)
        tries += 1
        if used is not None and not referee.moved:
            hardest = max((TECHNIQUE_OF[rule] for rule in used), key=NEEDS.index, default=None)
            # Flagging the last, walled-in mines is too slight to make a lesson on counting.
            teaches = any(TECHNIQUE_OF[rule] == needs for rule in used - {_WALLED_IN})
            if needs is None or (hardest == needs and teaches):
                return minefield, hardest
        minefield = referee.as_dealt() if used is not None and referee.moved else None
    raise BadInput(_why_not(size, start, opening, needs, deals))


def _rules_up_to(needs: str | None, opening: bool) -> Options:
    """With no lesson in mind, squares are revealed by pairs of numbers at most, as people do."""
    hardest = needs or (Intersection.technique if opening else NEEDS[-1])
    techniques = NEEDS[: NEEDS.index(hardest) + 1]
    enabled = {_WALLED_IN, *(rule for name in techniques for rule in TECHNIQUES[name].rule_names)}
    return Options().only(enabled)


def _play(setup: Options, referee: "Rearranger", may_move: bool) -> set[str] | None:
    """The rules that made moves on the way to solving it. None if it could not be unstuck."""
    session = Session.using(setup, referee)
    while True:
        while session.step():
            pass
        if referee.solved:
            return {firing.rule for firing in session.firings if firing.squares}
        changes = Changes()
        if not (may_move and referee.unstick(session.engine.board, changes)):
            return None
        session.game.push(Turn(None, changes))


def _why_not(size: Size, start: Square, opening: bool, needs: str | None, deals: int) -> str:
    request = f"{size.rows} x {size.cols} with {count(size.mines, 'mine')}"
    if not opening:
        return (
            f"{request} leaves no room for the start {start} to be a 0, so the next move is a "
            "guess; use fewer mines, or a corner for --start"
        )
    if needs:
        return (
            f"no field of {request} that needs {needs} turned up in {deals:,} deals; "
            "such fields want some room, and mines on about a fifth of the squares"
        )
    return f"no field of {request} could be rid of guesses in {deals:,} deals; use fewer mines"


class Rearranger(Game):
    """It keeps its own lists of the unknowns, so that a stall costs no look at the whole board."""

    def __init__(self, minefield: Minefield, random: Random) -> None:
        safe = [s for s in range(len(minefield.position.status)) if s not in minefield.mine_ids]
        self._unknowns = {True: sorted(minefield.mine_ids), False: safe}  # by whether mined
        self._flagged: set[int] = set()  # at least those that touch an unknown
        super().__init__(minefield)
        assert self.opened
        self._random = random
        first = self.grid.id(*self.opened)
        self._spared = {first, *self._around[first]}
        self.moved = False

    def _show(self, square: int, changes: Changes) -> int:
        _remove(self._unknowns[False], square)
        return super()._show(square, changes)

    def toggle_flag(self, square: int, changes: Changes) -> None:
        _remove(self._unknowns[True], square)
        self._flagged.add(square)
        super().toggle_flag(square, changes)

    def as_dealt(self) -> Minefield:
        """The mines where they are now, with nothing revealed."""
        return Minefield(self.given.position, frozenset(self._mines), self.opened)

    def unstick(self, board: Board, changes: Changes) -> bool:
        """Empty or fill the unknowns of one number, whichever moves fewer mines."""
        if not board.constraints:
            return self._breach(changes)
        stuck = list(board.constraints.values())
        for unknowns, _ in self._random.sample(stuck, min(len(stuck), 4)):
            mined = [square for square in unknowns if square in self._mines]
            safe = [square for square in unknowns if square not in self._mines]
            for own in sorted(self._random.sample([mined, safe], 2), key=len):
                if partners := self._partners(unknowns, len(own), mined=own is safe):
                    self._flip(own + partners, changes)
                    return True
        return False

    def _partners(self, avoid: Sequence[int], wanted: int, mined: bool) -> list[int]:
        """Squares to swap with. Unknown ones come first: they spoil fewer earlier steps."""
        banned, fit = self._spared.union(avoid), self._unknowns[mined][:]
        for square in banned:
            _remove(fit, square)
        if len(fit) < wanted:
            squares = range(len(self.status))
            fit = [s for s in squares if (s in self._mines) == mined and s not in banned]
        return self._random.sample(fit, wanted) if len(fit) >= wanted else []

    def _breach(self, changes: Changes) -> bool:
        """Safe squares are walled in by mines: move one from the wall to the inside."""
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
        """Add or remove a mine on each, and correct whatever is on show."""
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
    """From a sorted list, if it is there."""
    at = bisect_left(squares, square)
    if at < len(squares) and squares[at] == square:
        del squares[at]
