"""Everything that can be known about a position."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

from agent.engine.loader import builtin_rules
from agent.game.game import Game
from agent.game.minefield import Minefield, Puzzle
from agent.game.position import EDGES, Position, Square, square_id
from agent.play.analysis.flags import Flags, blame, judge_flags, lift_flags
from agent.play.analysis.reasons import Reason, Reasoner, with_support
from agent.views.svg import heat_map
from rules.kit.board import Board
from rules.kit.survey import Contradiction, odds_of, risks_by_square, survey
from rules.kit.words import listing
from rules.odds.counting import DEFAULT_BUDGET, OverBudget

__all__ = ["Analysis", "Flags", "Reason", "advise", "analyse", "judge_flags"]

MOST_CANDIDATES = 20


class Candidate(NamedTuple):
    """A square to reveal. `wins` is how many layouts best play from it wins, if searched."""

    row: int
    col: int
    safety: float
    why: str
    wins: int | None = None

    def to_json(self) -> dict[str, object]:
        return {key: value for key, value in self._asdict().items() if value is not None}


class Marks(NamedTuple):
    dead: tuple[Square, ...] = ()
    fifty_fifties: tuple[tuple[Square, ...], ...] = ()


def safe_candidates(reasons: dict[Square, Reason]) -> list[Candidate]:
    """The simplest first, and those that rest on no unproven flag before all others."""
    safe = [square for square, reason in reasons.items() if not reason.mine]
    safe.sort(key=lambda square: (bool(reasons[square].assumes), reasons[square].effort))
    return [Candidate(*square, 1.0, reasons[square].why) for square in safe[:MOST_CANDIDATES]]


def guesses(board: Board, quick: bool) -> list[Candidate]:
    """If `quick`, only the one that the agent would play. Else the search goes deeper."""
    # Here, so that plain deduction never loads the guesser.
    from rules.kit.advice import why_guess
    from rules.odds.guesser import Idea, Policy, choose, rank

    if board.unknowns_left == board.mines_left:
        return []
    layouts, deep = survey(board), Policy.deep(board.counter.budget)
    choices = [choose(board, layouts)] if quick else rank(board, layouts, deep)
    return [
        Candidate(
            *board.grid.pair(choice.square),
            choice.safety,
            why_guess(choice, board, best=not place),
            choice.wins if choice.idea is Idea.SEARCH else None,
        )
        for place, choice in enumerate(islice(choices, MOST_CANDIDATES))
    ]


def marks(board: Board) -> Marks:
    """For a board whose odds can be counted."""
    from rules.odds.fifty_fifty import fifty_fifties
    from rules.odds.view import SquareOdds

    square_odds, pair = SquareOdds(board, survey(board)), board.grid.pair
    dead = tuple(map(pair, square_odds.dead_squares()))
    return Marks(dead, tuple(tuple(map(pair, among)) for among in fifty_fifties(square_odds)))


Chances = list[list[float | None]]


def why_no_odds(position: Position) -> str:
    """What the position lacks for odds, if anything."""
    if position.cut:
        return "the board goes on unseen"
    if position.mines is None:
        return "the total of mines is not known"
    return "some squares are in doubt" if position.doubt else ""


def resting_on(flags: Sequence[Square]) -> str:
    noun = "flag" if len(flags) == 1 else "flags"
    return f"rests on the unproven {noun} at {listing(list(map(str, flags)))}"


@dataclass(frozen=True)
class Analysis:
    """Past the budget, `layouts` and `probability` are None, and `reasons` may lack squares.

    They are None for part of a board too. Each reason may use those before it.
    """

    position: Position
    reasons: dict[Square, Reason] = field(repr=False)
    layouts: int | None = field(repr=False)
    probability: Chances | None = field(repr=False)
    best: Square | None
    why: str
    start: Square | None = None
    flags: Flags = field(default_factory=Flags)
    over_budget: bool = False
    estimates: Chances | None = field(default=None, repr=False)  # in place of `probability`
    candidates: Sequence[Candidate] = field(default=(), repr=False)  # the best first
    dead: Sequence[Square] = field(default=(), repr=False)
    fifty_fifties: Sequence[Sequence[Square]] = field(default=(), repr=False)

    @property
    def exact(self) -> bool:
        return self.layouts is not None

    @property
    def safe(self) -> list[Square]:
        return sorted(square for square, reason in self.reasons.items() if not reason.mine)

    @property
    def mines(self) -> list[Square]:
        return sorted(square for square, reason in self.reasons.items() if reason.mine)

    def explain(self, row: int, col: int) -> dict[Square, Reason]:
        """The reason for one square, after all that it builds on. Empty if it is not certain."""
        square_id((row, col), self.position.grid)
        return with_support(self.reasons, (row, col))

    def layout_digits(self) -> str | None:
        """By way of Decimal, as str() refuses an integer of over 4,300 digits."""
        return None if self.layouts is None else f"{Decimal(self.layouts):f}"

    def risks(self) -> dict[int, float]:
        """The chance of a mine by square id, wherever it is known."""
        grid = self.position.grid
        if self.probability is None:
            return {grid.id(*square): float(r.mine) for square, r in self.reasons.items()}
        flat = [chance for row in self.probability for chance in row]
        return {square: chance for square, chance in enumerate(flat) if chance is not None}

    def to_json(self, reasons: dict[Square, Reason] | None = None) -> dict[str, object]:
        """`reasons` stand in for all of them."""
        return {
            "layouts": self.layout_digits(),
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
        """A heat map."""
        return heat_map(self.position, self.risks(), self.best, self.why)

    _repr_svg_ = to_svg


def analyse(board: Puzzle, *, budget: int = DEFAULT_BUDGET) -> Analysis:
    """Of a minefield, only what a player sees is used. Flags count as mines.

    Raises Impossible if no layout fits.
    """
    if isinstance(board, Minefield):
        referee = Game(board)
        return replace(analyse(referee.position(), budget=budget), start=referee.opened)
    try:
        return _analyse(board, budget, None, quick=False)
    except Contradiction as error:
        raise blame(board, budget, error) from None


def advise(position: Position, *, budget: int = DEFAULT_BUDGET, quick: bool = False) -> Analysis:
    """From the numbers: every flag that they do not prove is lifted first, and is in `flags`.

    A `quick` one guesses as the agent does in play, and neither ranks nor marks other squares.
    """
    flags = judge_flags(position, budget)
    position = lift_flags(position, flags.unproven + flags.wrong)
    try:
        return _analyse(position, budget, flags, quick)
    except Contradiction as error:
        raise blame(position, budget, error) from None


def _analyse(position: Position, budget: int, flags: Flags | None, quick: bool) -> Analysis:
    """`flags` are judged here, unless those in doubt are lifted already."""
    board = Board.of(position, budget)
    found = _count(board, position)
    marked = marks(board) if found.exact and not quick else Marks()
    unproven: tuple[int, ...] = ()
    if flags is None:
        flags = judge_flags(position, budget)
        unproven = flags.unproven + flags.wrong
    if unproven:
        board = Board.of(lift_flags(position, unproven), budget)
    engine = builtin_rules().start(board, (), "indexed")
    reasons = Reasoner(engine, position, unproven).reasons()
    lack = why_no_odds(position)
    candidates = safe_candidates(reasons) or ([] if lack else guesses(board, quick))
    best = candidates[0][:2] if candidates else None
    if best is None:
        no_odds = f"No square is certainly safe, and there are no odds to guess by: {lack}."
        why = no_odds if lack else "Nothing is left to reveal."
    else:
        reasons = with_support(reasons, best) | reasons
        assumes = reasons[best].assumes if best in reasons else map(position.grid.pair, unproven)
        why = candidates[0].why + _caveat(list(assumes), reasons)
    estimates = _rows(_estimates(board, reasons), board) if found.over_budget and not lack else None
    return replace(
        found,
        reasons=reasons,
        best=best,
        why=why,
        flags=flags,
        candidates=candidates,
        dead=marked.dead,
        fifty_fifties=marked.fifty_fifties,
        estimates=estimates,
    )


def _count(board: Board, position: Position) -> Analysis:
    """An analysis with nothing in it yet but the layouts and the odds."""
    layouts, bare = survey(board), Analysis(position, {}, None, None, None, "")
    if why_no_odds(position):
        return replace(bare, over_budget=bool(layouts.uncounted))
    try:
        total, risks = layouts.total(), risks_by_square(layouts, board)
    except OverBudget:
        return replace(bare, over_budget=True)
    return replace(bare, layouts=total, probability=_rows(risks, board))


def _estimates(board: Board, reasons: dict[Square, Reason]) -> dict[int, float]:
    """`board` has been told of all that the rules proved. Only that is given as 0 or 1."""
    risks = odds_of(board)[0] if board.unknowns_left else {}
    open_ones = {square: min(max(risk, 0.001), 0.999) for square, risk in risks.items()}
    return open_ones | {board.grid.id(*square): float(why.mine) for square, why in reasons.items()}


def _rows(risks: dict[int, float], board: Board) -> Chances:
    starts = range(0, len(board.status), board.cols)
    return [[risks.get(start + col) for col in range(board.cols)] for start in starts]


def _caveat(assumes: list[Square], reasons: dict[Square, Reason]) -> str:
    if assumes:
        return f" This {resting_on(assumes)}."
    others = sorted({flag for reason in reasons.values() for flag in reason.assumes})
    return f" Some other advice {resting_on(others)}." if others else ""
