"""Analyses a position: its certain squares, its odds and its best moves.

The rules find the `reasons` why squares are certain. Counting gives the odds, ranks the guesses
and judges the player's `flags`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

from agent.engine.loader import builtin_rules
from agent.game.game import Game
from agent.game.minefield import Minefield, Puzzle
from agent.game.position import EDGES, Position, Square, square_id
from agent.play.analysis.flags import Flags, blame, judge_flags
from agent.play.analysis.reasons import Reason, Reasoner, with_support
from agent.views.svg import heat_map
from rules.kit.board import Board
from rules.kit.layouts import Contradiction, count_layouts, odds_of, risks_by_square
from rules.kit.words import listing
from rules.odds.counting import DEFAULT_BUDGET, OverBudget
from rules.odds.view import SquareOdds

__all__ = ["Analysis", "Flags", "Reason", "advise", "analyse", "judge_flags"]

MOST_CANDIDATES = 20

Chances = list[list[float | None]]  # the chance of a mine, by row and column


class Candidate(NamedTuple):
    """A square to reveal. If it was searched, `wins` is how many layouts best play wins."""

    row: int
    col: int
    safety: float
    why: str
    wins: int | None = None

    def to_json(self) -> dict[str, object]:
        return {key: value for key, value in self._asdict().items() if value is not None}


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
    In the second case some certain squares may also be missing from `reasons`.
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
    estimates: Chances | None = field(default=None, repr=False)  # if over the budget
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
        """Return a square's reason, after all those that it uses. It is empty if there is none."""
        square_id((row, col), self.position.grid)
        return with_support(self.reasons, (row, col))

    def layout_digits(self) -> str | None:
        """Return `layouts` as text. str() would refuse an integer of over 4,300 digits."""
        return None if self.layouts is None else f"{Decimal(self.layouts):f}"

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
        return _analyse(board, budget, None, quick=False)
    except Contradiction as error:
        raise blame(board, budget, error) from None


def advise(position: Position, *, budget: int = DEFAULT_BUDGET, quick: bool = False) -> Analysis:
    """Analyse the position after lifting every flag that the numbers do not prove.

    With `quick`, the only guess is the one that the agent would play, and no square is marked as
    dead or as a 50/50.
    """
    flags = judge_flags(position, budget)
    position = position.without_flags(flags.unproven + flags.wrong)
    try:
        return _analyse(position, budget, flags, quick)
    except Contradiction as error:
        raise blame(position, budget, error) from None


def _analyse(position: Position, budget: int, flags: Flags | None, quick: bool) -> Analysis:
    """If `flags` are given, the doubtful ones are already lifted. If not, judge them here."""
    board = Board.of(position, budget)
    found = _count(board, position)
    if found.exact and not quick:
        found = _with_marks(found, board)
    unproven: tuple[int, ...] = ()
    if flags is None:
        flags = judge_flags(position, budget)
        unproven = flags.unproven + flags.wrong
    if unproven:
        board = Board.of(position.without_flags(unproven), budget)
    engine = builtin_rules().start(board, (), "indexed")
    reasons = Reasoner(engine, position, unproven).reasons()
    no_odds = why_no_odds(position)
    candidates = _safe_candidates(reasons) or ([] if no_odds else _guess_candidates(board, quick))
    found = replace(found, reasons=reasons, flags=flags, candidates=candidates)
    if found.over_budget and not no_odds:
        found = replace(found, estimates=_rows(_estimates(board, reasons), board))
    if candidates:
        return _with_best(found, unproven)
    if no_odds:
        why = f"No square is certainly safe. There are no odds, because {no_odds}."
        return replace(found, why=why)
    return replace(found, why="Nothing is left to reveal.")


def _with_best(found: Analysis, unproven: Sequence[int]) -> Analysis:
    """Advise the first candidate, list its reasons first, and warn of any unproven flags."""
    best, why = found.candidates[0][:2], found.candidates[0].why
    reasons = with_support(found.reasons, best) | found.reasons
    # A guess rests on all the flags, because they all count towards the odds.
    flags = reasons[best].assumes if best in reasons else [*map(found.position.grid.pair, unproven)]
    if flags:
        why += f" This {resting_on(flags)}."
    elif others := sorted({flag for reason in reasons.values() for flag in reason.assumes}):
        why += f" Some other advice {resting_on(others)}."
    return replace(found, reasons=reasons, best=best, why=why)


def _count(board: Board, position: Position) -> Analysis:
    """Return an analysis that has only the layouts and the odds."""
    layouts, bare = count_layouts(board), Analysis(position, {}, None, None, None, "")
    if why_no_odds(position):
        return replace(bare, over_budget=bool(layouts.uncounted))
    try:
        total, risks = layouts.total(), risks_by_square(layouts, board)
    except OverBudget:
        return replace(bare, over_budget=True)
    return replace(bare, layouts=total, probability=_rows(risks, board))


def _with_marks(found: Analysis, board: Board) -> Analysis:
    """Add the dead squares and the 50/50s to an analysis with exact odds."""
    from rules.odds.fifty_fifty import fifty_fifties

    odds, pair = SquareOdds(board, count_layouts(board)), board.grid.pair
    return replace(
        found,
        dead=tuple(map(pair, odds.dead_squares())),
        fifty_fifties=tuple(tuple(map(pair, among)) for among in fifty_fifties(odds)),
    )


def _safe_candidates(reasons: dict[Square, Reason]) -> list[Candidate]:
    """Return the safe squares, the simplest first. Those that need an unproven flag come last."""
    safe = [square for square, reason in reasons.items() if not reason.mine]
    safe.sort(key=lambda square: (bool(reasons[square].assumes), reasons[square].effort))
    return [Candidate(*square, 1.0, reasons[square].why) for square in safe[:MOST_CANDIDATES]]


def _guess_candidates(board: Board, quick: bool) -> list[Candidate]:
    """Return the guesses, the best first. With `quick`, return only the agent's own guess."""
    # These are imported here, so that solving without a guess never loads the guesser.
    from rules.guess import why_guess
    from rules.odds.guesser import Idea, Policy, choose, rank

    if board.unknowns_left == board.mines_left:
        return []
    layouts, deep = count_layouts(board), Policy.deep(board.counter.budget)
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


def _estimates(board: Board, reasons: dict[Square, Reason]) -> dict[int, float]:
    """Return rough chances of a mine. Only a square that the rules proved gets 0 or 1."""
    risks = odds_of(board)[0] if board.unknowns_left else {}
    uncertain = {square: min(max(risk, 0.001), 0.999) for square, risk in risks.items()}
    return uncertain | {board.grid.id(*square): float(why.mine) for square, why in reasons.items()}


def _rows(risks: dict[int, float], board: Board) -> Chances:
    starts = range(0, len(board.status), board.cols)
    return [[risks.get(start + col) for col in range(board.cols)] for start in starts]
