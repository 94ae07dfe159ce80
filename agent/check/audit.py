"""Test each move of a game by exact counting, and shrink a counterexample to a few squares."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from agent.check.blame import Blame, Derivations
from agent.check.relay import Relay, settled_by
from agent.engine.options import Options
from agent.engine.worker import Interrupted
from agent.formats import native
from agent.game.firing import Firing, Move
from agent.game.game import Game
from agent.game.minefield import Minefield, mine_counts
from agent.game.position import Position
from rules.kit.board import Board
from rules.kit.facts import FLAGGED_MINE, UNKNOWN
from rules.kit.layouts import certain_squares, count_layouts
from rules.kit.words import joined
from rules.odds.counting import OverBudget

_MOST_FACTS = 6  # An explanation shows this many of the facts behind a move.


class Counterexample(NamedTuple):
    """A `minefield` that the rules lose. They reach `position`, and then make `move`."""

    minefield: Minefield
    position: Position
    move: Move
    blame: Blame
    others: tuple[str, ...] = ()  # the other rules that move wrongly for the same cause

    @property
    def culprit(self) -> str:
        """The rule to fix, or "a or b" if the mistake may be in either."""
        return " or ".join(sorted(self.blame.suspects))

    @property
    def explanation(self) -> list[str]:
        """The facts that led to the move, and where the mistake is. It may be empty."""
        lines = list(self.blame.facts[-_MOST_FACTS:])
        if lines:
            lines.append(f"The id of a square is row * {self.position.cols} + column.")
        if self.others:
            lines.append(f"There are also wrong moves by {joined(self.others)}.")
        if self.others and self.culprit != self.blame.rule:
            lines.append(f"All these moves depend on {self.culprit}, so look there first.")
        elif lines or self.culprit != self.move.rule:
            lines.append(f"The mistake is in {self.culprit}.")
        return lines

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


# By rule and action, a counterexample whose move rests on no fact that a rule asserted.
Known = dict[tuple[str, str], Counterexample]


class Audit(NamedTuple):
    outcome: str  # "solved", "lost", "stalled" or "timeout"
    firings: Mapping[str, int] = {}
    teams: frozenset[frozenset[str]] = frozenset()  # for each move, the rules that led to it
    borrows: frozenset[str] = frozenset()  # the built-in parts that ran before the last move
    counterexample: Counterexample | None = None
    stall: Minefield | None = None  # where the rules stopped, if no move was wrong
    overrun: str = ""  # what the rules were doing when their time ran out
    seconds: float = 0


def audit(
    options: Options, minefield: Minefield, timed: bool = False, known: Known | None = None
) -> Audit:
    """Play the field with rules that `metered` has loaded, and look for an uncertain move.

    If a smaller counterexample is `known` for the same mistake, the result has that one instead.
    """
    relay = Relay(options, minefield, timed)
    game, derivations = relay.game, Derivations()
    certainty = _Certainty(game, options.budget)
    counterexample, overrun = None, ""
    firings: dict[str, int] = {}
    teams: set[frozenset[str]] = set()
    ran: set[str] = set()
    borrows: set[str] = set()
    try:
        for firing in relay.firings():
            firings[firing.rule] = firings.get(firing.rule, 0) + 1
            ran.update(firing.borrowed)
            if counterexample:
                game.play(firing)
            elif not certainty.play(firing):
                if known and certainty.is_complete and not derivations.parents(firing):
                    counterexample = _smaller(known, firing)
                counterexample = counterexample or _refute(firing, certainty, derivations)
            if firing.squares:  # What ran earlier may have left its results in a variable.
                borrows |= ran
                teams.add(derivations.team(firing))
            if firing.derived:
                derivations.add(firing)
    except Interrupted as error:
        if error.how != "timeout":
            raise
        overrun = str(error)
    stall = None
    if not (game.outcome or counterexample or overrun):
        stall = minefield if tuple(game.status) == minefield.position.status else game.minefield()
    return Audit(
        "timeout" if overrun else game.outcome or "stalled",
        firings,
        frozenset(teams),
        frozenset(borrows),
        counterexample,
        stall,
        overrun,
        relay.seconds,
    )


def has_certain_move(stall: Minefield) -> bool:
    return bool(certain_squares(Board.of(stall.position)).by_square())


class _Certainty:
    """Tests the moves of one game. It counts layouts only if `settled_by` does not prove a move."""

    def __init__(self, game: Game, budget: int) -> None:
        self.game = game
        self.certain: dict[int, bool] = {}  # A certain square stays certain.
        self.is_complete = True  # False if the last count went over the budget
        self._budget = budget
        self._board: Board | None = None
        self._turns = 0  # how many of the game's turns the board has

    def play(self, firing: Firing) -> bool:
        """Play the firing, and return True if all its moves are shown to be certain."""
        game, certain = self.game, self.certain
        if firing.conclusions:
            certain.update(settled_by(firing.premises, game.status, game.grid.neighbours))
        if not game.play(firing).loss and all(map(certain.__contains__, firing.squares)):
            return True
        found = certain_squares(self.board_before())
        certain.update(found.by_square())
        self.is_complete = found.complete
        return firing.verdicts.items() <= certain.items()

    def board_before(self) -> Board:
        """Return the board as it was before the last firing."""
        turns = self.game.turns[self._turns : -1]
        self._turns += len(turns)
        if self._board is None:
            self._board = Board.of(self.game.position_after(self._turns), self._budget)
        else:
            self._board.update({k: v for turn in turns for k, v in turn.changes.items()})
        return self._board


def _smaller(known: Known, firing: Firing) -> Counterexample | None:
    """Return a counterexample on a smaller field, if each of the firing's actions has one."""
    size = firing.grid.rows * firing.grid.cols
    found = None
    for mine in set(firing.verdicts.values()):
        found = known.get((firing.rule, "flag" if mine else "reveal"))
        if not found or len(found.position.status) >= size:
            return None
    return found


def _refute(firing: Firing, certainty: _Certainty, facts: Derivations) -> Counterexample | None:
    """Try to move the hidden mines so that the game is the same until this firing, which loses."""
    board, certain = certainty.board_before(), certainty.certain
    position = Position(board.rows, board.cols, board.mines, tuple(board.status))
    flags = [square for square, shown in enumerate(board.status) if shown == FLAGGED_MINE]
    for move in firing.moves:
        square, mine = board.grid.id(move.row, move.col), move.action == "flag"
        with suppress(OverBudget):
            if certain.get(square) == mine or not (layouts := count_layouts(board)).total():
                continue
            if (against := layouts.given([((square,), int(not mine))])).possible():
                mines = frozenset(flags + against.example(board.unknowns()))
                lost = Minefield(certainty.game.position_after(0), mines)
                return Counterexample(lost, position, move, facts.blame(firing, mines))
    return None


def one_for_each_cause(
    found: Collection[Counterexample],
    faulty_helpers: Mapping[str, list[str]],
    audit: Callable[[Minefield], Audit],
) -> Iterator[Counterexample]:
    """Yield a small counterexample for each of the fewest mistakes that explain them all.

    `faulty_helpers` lists, for "flag" and for "reveal", the helpers that make such moves wrongly.
    """
    simplest: dict[tuple[frozenset[str], str], Counterexample] = {}
    # A rule whose facts seem true in every counterexample is cleared. Once could be chance.
    doubted = {rule for each in found for rule in each.blame.doubted}
    for each in sorted(found, key=complexity):
        suspects = each.blame.suspects & {each.blame.rule, *doubted}
        suspects = suspects.union(faulty_helpers[each.move.action])
        simplest.setdefault((suspects, each.move.rule), each)
    while simplest:
        votes = Counter(suspect for suspects, _ in simplest for suspect in suspects)
        likeliest = max(sorted(votes), key=votes.__getitem__)
        explained = {key: simplest.pop(key) for key in list(simplest) if likeliest in key[0]}
        best = shrink(next(iter(explained.values())), audit)
        common = frozenset.intersection(*(suspects for suspects, _ in explained))
        others = tuple(sorted({mover for _, mover in explained} - {best.move.rule}))
        yield best._replace(blame=best.blame._replace(suspects=common), others=others)


SMALL = 20  # A window around the bad move has at most this many squares.
_MOST_PLAYED = 40_000  # Shrinking stops when the fields tried add up to this many squares.


def complexity(found: Counterexample) -> tuple[int, int, int, int]:
    """Return a sort key: the squares, the firings before the bad one, the mines and unknowns."""
    start = found.minefield.position
    return len(start.status), found.move.step, found.minefield.mines, start.status.count(UNKNOWN)


def shrink(best: Counterexample, audit: Callable[[Minefield], Audit]) -> Counterexample:
    """Keep changing to a simpler field that is lost for the same reason, until none is found."""
    work = _MOST_PLAYED
    while work > 0:
        for field in filter(None, _simpler(best)):
            work -= len(field.position.status)
            result = audit(field)
            if result.overrun:
                return best
            found = result.counterexample
            if found and _cause(found) == _cause(best) and complexity(found) < complexity(best):
                best = found
                break
            if work <= 0:
                break
        else:
            break
    return best


def _cause(found: Counterexample) -> tuple[object, ...]:
    return found.move.rule, found.blame.rule, found.blame.suspects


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
