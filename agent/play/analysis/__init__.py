"""Analyses a position: its certain squares, its odds and its best moves.

The rules find the `reasons` why squares are certain. Counting gives the odds, ranks the `guesses`
and judges the player's `flags`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING

from agent.engine.loader import builtin_rules
from agent.game.game import Game
from agent.game.minefield import Minefield, Puzzle, position_of
from agent.game.position import EDGES, Position, Square, square_id
from agent.play.analysis.candidate import MOST_CANDIDATES, Candidate
from agent.play.analysis.flags import Flags, blame, judge_flags
from agent.play.analysis.reasons import Reason, Reasoner, with_support
from agent.views.svg import heat_map
from rules.kit.board import Board
from rules.kit.facts import UNKNOWN
from rules.kit.layouts import Contradiction, count_layouts, odds_of, risks_by_square
from rules.kit.words import listing
from rules.odds.counting import DEFAULT_BUDGET, OverBudget

if TYPE_CHECKING:
    from agent.play.analysis.guesses import Comparison, Judge

__all__ = ["Analysis", "Flags", "Reason", "advise", "analyse", "judge_flags"]

Chances = list[list[float | None]]  # the chance of a mine, by row and column


def why_no_odds(position: Position) -> str:
    """Return why the position has no odds, or "" if it has them."""
    if position.cut:
        return "only a part of the board is shown"
    if position.mines is None:
        return "the total of mines is not known"
    return "some squares are in doubt" if position.doubt else ""


def resting_on(flags: Sequence[Square]) -> str:
    noun = "flag" if len(flags) == 1 else "flags"
    return f"rests on the unproven {noun} at {listing(list(map(str, flags)))}"


@dataclass(frozen=True)
class Analysis:
    """What is known of a position. Each of the `reasons` may use those before it.

    `layouts` and `probability` are None for a part of a board, and if counting was over its budget.
    In the second case some certain squares may also be missing from `reasons`. The search for a
    guess may take seconds, so it waits until `best`, `why` or `candidates` is read.
    """

    position: Position
    reasons: dict[Square, Reason] = field(repr=False)
    layouts: int | None = field(repr=False)
    probability: Chances | None = field(repr=False)
    budget: int = field(repr=False)
    start: Square | None = None
    flags: Flags = field(default_factory=Flags)
    over_budget: bool = False
    estimates: Chances | None = field(default=None, repr=False)  # if over the budget
    assumed: Sequence[int] = field(default=(), repr=False)  # unproven flags that count as mines

    @property
    def exact(self) -> bool:
        return self.layouts is not None

    @property
    def safe(self) -> list[Square]:
        return sorted(square for square, reason in self.reasons.items() if not reason.mine)

    @property
    def mines(self) -> list[Square]:
        return sorted(square for square, reason in self.reasons.items() if reason.mine)

    @property
    def needs_guess(self) -> bool:
        """Whether the best move is a guess. This does not wait for the guess."""
        if self.safe or why_no_odds(self.position):
            return False
        return self.position.status.count(UNKNOWN) > len(self.mines)

    @property
    def best(self) -> Square | None:
        if self.needs_guess:
            return self.position.grid.pair(self.judge.best.square)
        return next(iter(_simplest_first(self.reasons)), None)

    @property
    def why(self) -> str:
        """The reason for the best move, with a warning about any unproven flags."""
        if (best := self.best) is None:
            if lack := why_no_odds(self.position):
                return f"No square is certainly safe. There are no odds, because {lack}."
            return "Nothing is left to reveal."
        if best in self.reasons:
            why, flags = self.reasons[best].why, self.reasons[best].assumes
        else:  # A guess rests on all the flags, because they all count towards the odds.
            why, flags = self.judge.why_best(), tuple(map(self.position.grid.pair, self.assumed))
        if flags:
            return f"{why} This {resting_on(flags)}."
        others = sorted({flag for reason in self.reasons.values() for flag in reason.assumes})
        return f"{why} Some other advice {resting_on(others)}." if others else why

    @cached_property
    def candidates(self) -> Sequence[Candidate]:
        """The squares to reveal, the best first."""
        if self.needs_guess:
            return self.judge.candidates()
        return [
            Candidate(*square, 1.0, self.reasons[square].why).scored("certain", 1.0)
            for square in _simplest_first(self.reasons)[:MOST_CANDIDATES]
        ]

    @cached_property
    def dead(self) -> Sequence[Square]:
        return tuple(map(self.position.grid.pair, self.judge.dead())) if self.exact else ()

    @cached_property
    def fifty_fifties(self) -> Sequence[Sequence[Square]]:
        found = self.judge.fifty_fifties() if self.exact else ()
        return tuple(tuple(map(self.position.grid.pair, among)) for among in found)

    def compare(self, row: int, col: int) -> "Comparison | None":
        """Compare a guess with the best move. Return None if it is no guess, or has no odds."""
        square = square_id((row, col), self.position.grid)
        is_guess = self.position.status[square] == UNKNOWN and (row, col) not in self.reasons
        return self.judge.compare(square) if is_guess and not why_no_odds(self.position) else None

    @cached_property
    def judge(self) -> "Judge":
        from agent.play.analysis.guesses import Judge  # Deduction alone never loads the guesser.

        order = [*_simplest_first(self.reasons), *self.mines]
        certain = {self.position.grid.id(*square): self.reasons[square].mine for square in order}
        return Judge(self.position, self.budget, deep=True, certain=certain)

    def explain(self, row: int, col: int) -> dict[Square, Reason]:
        """Return a square's reason, after all those that it uses. It is empty if there is none."""
        square_id((row, col), self.position.grid)
        return with_support(self.reasons, (row, col))

    def risks(self) -> dict[int, float]:
        """Return the chance of a mine by square id, wherever it is known."""
        grid = self.position.grid
        if self.probability is None:
            return {grid.id(*square): float(r.mine) for square, r in self.reasons.items()}
        flat = [chance for row in self.probability for chance in row]
        return {square: chance for square, chance in enumerate(flat) if chance is not None}

    def to_json(self, reasons: dict[Square, Reason] | None = None) -> dict[str, object]:
        """Return the analysis as JSON data. If `reasons` are given, only those are listed."""
        return {
            # str() would refuse an integer of over 4,300 digits.
            "layouts": None if self.layouts is None else f"{Decimal(self.layouts):f}",
            "exact": self.exact,
            "safe": self.safe,
            "mines": self.mines,
            "probability": self.probability,
            "estimates": self.estimates,
            "best": self.best,
            "why": self.why,
            "candidates": [candidate.to_json() for candidate in self.candidates],
            "dead": list(self.dead),
            "fifty_fifties": list(self.fifty_fifties),
            "start": self.start,
            "board": self.position.to_rows(),
            "total": self.position.mines,
            "cut": [edge for edge in EDGES if edge in self.position.cut],
            "doubt": sorted(map(self.position.grid.pair, self.position.doubt)),
            "flags": self.flags.to_json(self.position),
            "reasons": [
                {"row": row, "col": col, **reason.to_json()}
                for (row, col), reason in (self.reasons if reasons is None else reasons).items()
            ],
        }

    def to_svg(self) -> str:
        """Return the odds drawn as a heat map."""
        return heat_map(self.position, self.risks(), self.best, self.why)

    _repr_svg_ = to_svg


def analyse(board: Puzzle, *, budget: int = DEFAULT_BUDGET) -> Analysis:
    """Analyse what a player sees of the board. Flags count as mines.

    Raises Impossible if no layout of mines fits.
    """
    if isinstance(board, Minefield):
        game = Game(board)
        return replace(analyse(game.position(), budget=budget), start=game.opened)
    try:
        return _analyse(position_of(board), budget, None)
    except Contradiction as error:
        raise blame(board, budget, error) from None


def advise(position: Position, *, budget: int = DEFAULT_BUDGET) -> Analysis:
    """Analyse the position after lifting every flag that the numbers do not prove."""
    flags = judge_flags(position, budget)
    position = position.without_flags(flags.unproven + flags.wrong)
    try:
        return _analyse(position, budget, flags)
    except Contradiction as error:
        raise blame(position, budget, error) from None


def _analyse(position: Position, budget: int, flags: Flags | None) -> Analysis:
    """If `flags` are given, the doubtful ones are already lifted. If not, judge them here."""
    board = Board.of(position, budget)
    found = _count(board, position)
    unproven: tuple[int, ...] = ()
    if flags is None:
        flags = judge_flags(position, budget)
        unproven = flags.unproven + flags.wrong
    if unproven:
        board = Board.of(position.without_flags(unproven), budget)
    engine = builtin_rules().start(board, (), "indexed")
    reasons = Reasoner(engine, position, unproven).reasons()
    if safe := _simplest_first(reasons):  # The reasons for the best move come first.
        reasons = with_support(reasons, safe[0]) | reasons
    if found.over_budget and not why_no_odds(position):
        found = replace(found, estimates=_rows(_estimates(board, reasons), board))
    return replace(found, reasons=reasons, flags=flags, assumed=unproven)


def _count(board: Board, position: Position) -> Analysis:
    """Return an analysis that has only the layouts and the odds."""
    layouts, bare = count_layouts(board), Analysis(position, {}, None, None, board.counter.budget)
    if why_no_odds(position):
        return replace(bare, over_budget=bool(layouts.uncounted))
    try:
        total, risks = layouts.total(), risks_by_square(layouts, board)
    except OverBudget:
        return replace(bare, over_budget=True)
    return replace(bare, layouts=total, probability=_rows(risks, board))


def _simplest_first(reasons: dict[Square, Reason]) -> list[Square]:
    """Return the safe squares, the simplest first. Those that need an unproven flag come last."""
    safe = [square for square, reason in reasons.items() if not reason.mine]
    return sorted(safe, key=lambda square: (bool(reasons[square].assumes), reasons[square].effort))


def _estimates(board: Board, reasons: dict[Square, Reason]) -> dict[int, float]:
    """Return rough chances of a mine. Only a square that the rules proved gets 0 or 1."""
    risks = odds_of(board)[0] if board.unknowns_left else {}
    uncertain = {square: min(max(risk, 0.001), 0.999) for square, risk in risks.items()}
    return uncertain | {board.grid.id(*square): float(why.mine) for square, why in reasons.items()}


def _rows(risks: dict[int, float], board: Board) -> Chances:
    starts = range(0, len(board.status), board.cols)
    return [[risks.get(start + col) for col in range(board.cols)] for start in starts]
