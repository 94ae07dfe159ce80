"""Chooses a guess."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from enum import Enum, auto
from itertools import chain, islice
from operator import itemgetter
from typing import NamedTuple

from rules.odds.counting import Budget, Layouts, OverBudget
from rules.odds.endgame import Endgame
from rules.odds.fifty_fifty import sunk_risk, unavoidable, unseen_swaps
from rules.odds.view import UNKNOWN, BoardView, SquareOdds, estimated_risks

MOST_SQUARES = 150  # that the end-game search takes on; it recurses once for each
LOOKAHEAD_STEPS = 2_000_000
_BOOK_SQUARES = 12  # on show, in a position that is likely to come up in another game
_BOOK_SIZE = 20_000


class Idea(Enum):
    SEARCH = auto()
    POCKET = auto()
    FIFTY_FIFTY = auto()
    LOOKAHEAD = auto()
    SAFEST = auto()
    ESTIMATE = auto()


class Choice(NamedTuple):
    """A guess. Each idea fills in the figures that it goes by."""

    square: int
    safety: float
    idea: Idea
    wins: int = 0  # of `layouts`, with best play
    layouts: int = 0
    among: tuple[int, ...] = ()  # the squares of its 50/50
    survival: float = 0  # of this move and the next
    progress: float = 0  # the chance that it makes a useful square certain
    safest: float = 0  # the safety of the safest square


class Policy(NamedTuple):
    """How hard to think. The defaults are those of play; the benchmark switches ideas off."""

    dead_squares: bool = True
    fifty_fifty: bool = True
    lookahead: bool = True
    endgame: bool = True
    # Searching up to 3,000 layouts wins about 0.05 points more, and takes half as long again.
    most_layouts: int = 400
    search_steps: int = 25_000

    @classmethod
    def deep(cls, budget: int) -> "Policy":
        """For one position that deserves more thought than a move in a bulk run."""
        return cls(
            most_layouts=max(budget // 300, IN_PLAY.most_layouts),
            search_steps=max(budget, IN_PLAY.search_steps),
        )


IN_PLAY = Policy()

_book: dict[object, Choice] = {}


def choose(board: BoardView, layouts: Layouts, policy: Policy = IN_PLAY) -> Choice:
    """The best square to reveal, where some square may be safe and none is certainly so.

    A third of all guesses are made in the few positions that a game can open with, so
    those choices are kept. That never changes one.
    """
    if len(board.status) - board.unknowns_left > _BOOK_SQUARES:
        return next(rank(board, layouts, policy, every=False))
    shown = tuple([each for each in enumerate(board.status) if each[1] != UNKNOWN])
    key = board.rows, board.cols, board.mines_left, shown, layouts.budget.steps, policy
    if (choice := _book.get(key)) is None:
        choice = next(rank(board, layouts, policy, every=False))
        if len(_book) < _BOOK_SIZE:
            _book[key] = choice
    return choice


def rank(
    board: BoardView, layouts: Layouts, policy: Policy, every: bool = True
) -> Iterator[Choice]:
    """Guesses from the best down, each square once. Unless `every` is, only the first is right."""
    try:
        square_odds = SquareOdds(board, layouts)
    except OverBudget:
        yield _estimate(board)
        return
    seen = set()
    for choice in _proposals(square_odds, policy, every):
        if choice.square not in seen:
            seen.add(choice.square)
            yield choice


def _proposals(square_odds: SquareOdds, policy: Policy, every: bool) -> Iterator[Choice]:
    """From the best founded down."""
    layouts, risk = square_odds.layouts, square_odds.risk
    if policy.endgame:
        yield from _whole_search(square_odds, policy, every)
        yield from _pocket_searches(square_odds, policy)

    def is_living(square: int) -> bool:
        return not (policy.dead_squares and square_odds.is_dead(square, layouts))

    layouts.budget = Budget(LOOKAHEAD_STEPS)
    try:
        found = unseen_swaps(square_odds) if policy.fifty_fifty else []
    except OverBudget:
        found = []
    forced = dict(unavoidable(square_odds, found)) if policy.fifty_fifty else {}
    for square in filter(is_living, square_odds.safest_first(list(forced))):
        yield Choice(square, 1 - risk[square], Idea.FIFTY_FIFTY, among=forced[square])
    layouts.budget = Budget(LOOKAHEAD_STEPS)
    sunk = sunk_risk(found)
    squares = square_odds.safest_first(list({*square_odds.distinct, *sunk}))
    first = next((at for at, square in enumerate(squares) if is_living(square)), 0)
    if policy.lookahead:
        for scored in scores(square_odds, squares[first:], sunk, policy.dead_squares, every):
            yield Choice(
                scored.square,
                1 - risk[scored.square],
                Idea.LOOKAHEAD,
                survival=scored.survival,
                progress=scored.progress,
                safest=1 - risk[squares[0]],
            )
    for square in chain(filter(is_living, squares[first:]), squares):
        yield Choice(square, 1 - risk[square], Idea.SAFEST)


def _whole_search(square_odds: SquareOdds, policy: Policy, every: bool) -> Iterator[Choice]:
    """Exact play: the best move, then the others for as long as the budget lasts."""
    if square_odds.total > policy.most_layouts or len(square_odds.risk) > MOST_SQUARES:
        return
    squares = square_odds.safest_first(list(square_odds.risk))
    layouts = list(square_odds.layouts.each(square_odds.board.unknowns()))
    endgame = Endgame(layouts, squares, square_odds.around, Budget(policy.search_steps))
    wins: dict[int, int] = {}
    with suppress(OverBudget):
        best, most = endgame.best()
        wins[squares[0] if best is None else best] = most
        for square in squares if every else ():
            wins[square] = endgame.after(square)
    for square in sorted(wins, key=lambda square: -wins[square]):
        yield Choice(square, 1 - square_odds.risk[square], Idea.SEARCH, wins[square], len(layouts))


def _pocket_searches(square_odds: SquareOdds, policy: Policy) -> Iterator[Choice]:
    """Exact play for a part that is cut off from the rest."""
    for part in square_odds.layouts.parts:
        if len(part.counts) != 1 or part.counts[0] > policy.most_layouts:
            continue
        own = sorted(square for square in part.squares if square in square_odds.risk)
        near = (other for square in own for other in square_odds.around(square))
        if len(own) <= MOST_SQUARES and all(map(set(own).__contains__, near)):
            layouts = list(part.layouts(part.fewest))
            try:
                square, wins = Endgame(
                    layouts, own, square_odds.around, Budget(policy.search_steps)
                ).best()
            except OverBudget:
                continue
            if square is not None:
                yield Choice(square, 1 - square_odds.risk[square], Idea.POCKET, wins, len(layouts))


def _estimate(board: BoardView) -> Choice:
    risk = estimated_risks(board)
    square = min(risk, key=lambda s: (risk[s], len(board.unknowns_around(s)), s))
    return Choice(square, 1 - risk[square], Idea.ESTIMATE)


NEAR_SAFEST = 0.88  # a candidate is at least this share as safe as the safest
MOST_TRIED = 8  # trying them all finds a score that is 0.02% better, on average
MOST_RANKED = 44
UNSEEN_COST = 0.02  # in promise, of each neighbour in the interior
PROGRESS_BONUS = 0.03  # for making a square certain
SUNK_SHARE = 0.9  # of the risk that a likely 50/50 would cost anyway


class LookAhead(NamedTuple):
    score: float
    square: int
    survival: float  # of this move and the next
    progress: float  # the chance that it is safe and makes a living square certain


def scores(
    square_odds: SquareOdds,
    squares: list[int],
    sunk: Mapping[int, float],
    skip_dead: bool,
    every: bool,
) -> list[LookAhead]:
    """The likelier of `squares`, which come safest first, scored as far as the budget goes.

    The best is first. Unless `every` one is wanted, a square is dropped once it cannot win.
    """
    found: list[LookAhead] = []
    candidates = _candidates(square_odds, squares, sunk)
    living = (
        s for s in candidates if not (skip_dead and square_odds.is_dead(s, square_odds.layouts))
    )
    with suppress(OverBudget):
        for square in islice(living, MOST_RANKED if every else MOST_TRIED):
            worth = 1 + SUNK_SHARE * sunk.get(square, 0)
            to_beat = found[-1].score if found and not every else 0
            found += filter(None, [_score(square_odds, square, worth, to_beat, skip_dead)])
    return sorted(found, key=lambda scored: -round(scored.score, 12))


def _candidates(
    square_odds: SquareOdds, squares: list[int], sunk: Mapping[int, float]
) -> list[int]:
    """Those near the safest, the most promising first. Of squares that must score alike, one.

    A square with much interior around it seldom shows a number that settles anything.
    """
    risk, interior = square_odds.risk, square_odds.interior
    least = (1 - risk[squares[0]]) * NEAR_SAFEST
    promise: dict[int, float] = {}
    kinds = set()
    for square in squares:
        safety = 1 - risk[square]
        if safety + sunk.get(square, 0) < least:
            continue
        around = square_odds.around(square)
        edge = [other for other in around if other not in interior]
        if square in interior and square not in sunk:
            if (kind := (len(around), *edge)) in kinds:
                continue
            kinds.add(kind)
        unseen = min(len(around) - len(edge), 5)
        promise[square] = safety * (1 + SUNK_SHARE * sunk.get(square, 0)) - UNSEEN_COST * unseen
    return sorted(promise, key=promise.__getitem__, reverse=True)


def _score(
    square_odds: SquareOdds, square: int, worth: float, to_beat: float, skip_dead: bool
) -> LookAhead | None:
    """Its score, or None as soon as that cannot pass `to_beat`."""
    unseen = 1 - square_odds.risk[square]  # the chance of the numbers not yet looked at
    survival = progress = 0.0
    around = square_odds.around(square)

    def ceiling() -> float:
        return (survival + unseen) * worth * (1 + PROGRESS_BONUS * (progress + unseen))

    if ceiling() <= to_beat or not around:
        return None
    cases = square_odds.layouts.cases(around, [((square,), 0)])
    chances = [(case.total() / square_odds.total, case) for case in cases]
    for chance, case in sorted(chances, key=itemgetter(0), reverse=True):
        if chance:
            safest = _next_safety(square_odds, case, square, skip_dead)
            unseen -= chance
            survival += chance * safest
            progress += chance * (safest == 1)
            if ceiling() <= to_beat + 1e-12:
                return None
    return LookAhead(ceiling(), square, survival, progress)


def _next_safety(square_odds: SquareOdds, case: Layouts, revealed: int, skip_dead: bool) -> float:
    """The safety of the safest living square, once `revealed` has shown its number."""
    opened, spent = (revealed, *square_odds.around(revealed)), {revealed}

    def any_living(group: tuple[int, ...]) -> bool:
        for square in group:
            if square not in spent and not (
                skip_dead and square_odds.is_dead(square, case, opened)
            ):
                return True
            spent.add(square)
        return False

    # Half the time the new number settles a square by itself, and the odds are not needed.
    if any(map(any_living, case.parts[-1].empty_groups())):
        return 1
    odds = case.odds()
    for group, risk in sorted(odds.groups, key=itemgetter(1)):
        if risk >= odds.interior:
            break
        if any_living(group):
            return 1 - risk
    # With only dead squares left, one layout is won.
    return 1 - odds.interior if odds.interior < 1 else 1 / case.total()
