"""The odds of a position, and its moves in order of merit."""

from itertools import islice
from typing import NamedTuple

from agent.game.position import Square
from agent.play.analysis.reasons import Reason
from rules.kit.board import Board
from rules.kit.survey import survey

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
    from rules.odds.view import Outlook, dead_squares

    outlook, pair = Outlook(board, survey(board)), board.grid.pair
    dead = tuple(map(pair, dead_squares(outlook)))
    return Marks(dead, tuple(tuple(map(pair, among)) for among in fifty_fifties(outlook)))
