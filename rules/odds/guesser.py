"""Chooses a guess from what a player sees. It uses no randomness and no clock.

The safest square is often not the best guess. So the ideas are tried in this order: an exact
search (`endgame`), a 50/50 that cannot be avoided (`fifty_fifty`), and a look one move ahead.

A *dead* square can show only one number, so revealing it is a risk that teaches nothing. All
other squares are *living*.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from enum import Enum, auto
from itertools import chain, islice
from operator import itemgetter
from typing import NamedTuple

from rules.odds.counting import Budget, Layouts, OverBudget
from rules.odds.endgame import Endgame
from rules.odds.fifty_fifty import Swap, unavoidable, unavoidable_risks, unseen_swaps
from rules.odds.view import EXTRA_STEPS, UNKNOWN, BoardView, SquareOdds, estimated_risks

MOST_SQUARES = 150  # the limit of an exact search, which recurses once for each square
_BOOK_SQUARES = 12  # with no more squares on show, a position is likely to come up again
_BOOK_SIZE = 20_000

# The settings of the look ahead.
NEAR_SAFEST = 0.88  # a candidate is at least this share as safe as the safest square
MOST_TRIED = 8  # candidates in play; trying them all finds a score only 0.02% better on average
MOST_RANKED = 44  # candidates, when every guess is ranked
INTERIOR_COST = 0.02  # how much each neighbour in the interior lowers a candidate's promise
PROGRESS_BONUS = 0.03  # for making a square certain
UNAVOIDABLE_SHARE = 0.9  # how much of the risk of a likely 50/50 is forgiven


class Idea(Enum):
    """The method that chose a guess."""

    SEARCH = auto()  # an exact search of the whole position
    POCKET = auto()  # an exact search of a part that nothing else can affect
    FIFTY_FIFTY = auto()
    LOOKAHEAD = auto()
    SAFEST = auto()
    ESTIMATE = auto()  # the safest by rough odds, because counting was over its budget


class Choice(NamedTuple):
    """A guess. Each idea fills in only the figures that it uses."""

    square: int
    safety: float
    idea: Idea
    wins: int = 0  # how many of the `layouts` best play wins
    layouts: int = 0
    among: tuple[int, ...] = ()  # the squares of its 50/50
    score: float = 0  # what the look ahead ranks it by
    survival: float = 0  # the chance of surviving this move and the next
    progress: float = 0  # the chance that it makes a useful square certain
    safest: float = 0  # the safety of the safest square


class Policy(NamedTuple):
    """Which ideas to use, and how far to search. The defaults are those of play."""

    dead_squares: bool = True
    fifty_fifty: bool = True
    lookahead: bool = True
    endgame: bool = True
    # Searching up to 3,000 layouts wins 0.05 percentage points more, and takes 50% longer.
    most_layouts: int = 400
    search_steps: int = 25_000

    @classmethod
    def deep(cls, budget: int) -> "Policy":
        """Return a policy with a larger search, for analysing a single position."""
        return cls(
            most_layouts=max(budget // 300, IN_PLAY.most_layouts),
            search_steps=max(budget, IN_PLAY.search_steps),
        )


IN_PLAY = Policy()

_book: dict[object, Choice] = {}  # the choices made in opening positions


def choose(board: BoardView, layouts: Layouts, policy: Policy = IN_PLAY) -> Choice:
    """Return the best guess. No square may be certainly safe, but one must be possibly safe.

    A third of all guesses are made in the few positions that a game can open with, so those choices
    are cached. That never changes a choice.
    """
    if len(board.status) - board.unknowns_left > _BOOK_SQUARES:
        return next(rank(board, layouts, policy, rank_all=False))
    shown = tuple([each for each in enumerate(board.status) if each[1] != UNKNOWN])
    key = board.rows, board.cols, board.mines_left, shown, layouts.budget.steps, policy
    if (choice := _book.get(key)) is None:
        choice = next(rank(board, layouts, policy, rank_all=False))
        if len(_book) < _BOOK_SIZE:
            _book[key] = choice
    return choice


def rank(
    board: BoardView, layouts: Layouts, policy: Policy, rank_all: bool = True
) -> Iterator[Choice]:
    """Yield guesses, the best first. Without `rank_all`, the order of the others is rough."""
    try:
        odds = SquareOdds(board, layouts)
    except OverBudget:
        yield _estimate(board)
        return
    seen = set()
    for choice in _proposals(odds, policy, rank_all):
        if choice.square not in seen:
            seen.add(choice.square)
            yield choice


def _proposals(odds: SquareOdds, policy: Policy, rank_all: bool) -> Iterator[Choice]:
    """Yield the guesses of each idea in turn. A square may come more than once."""
    layouts, risk = odds.layouts, odds.risk
    if policy.endgame:
        yield from _whole_search(odds, policy, rank_all)
        yield from _pocket_searches(odds, policy)

    def is_living(square: int) -> bool:
        return not (policy.dead_squares and odds.is_dead(square, layouts))

    swaps: list[Swap] = []
    if policy.fifty_fifty:
        layouts.budget = Budget(EXTRA_STEPS)
        with suppress(OverBudget):
            swaps = unseen_swaps(odds)
        forced = dict(unavoidable(odds, swaps))
        for square in filter(is_living, odds.safest_first(list(forced))):
            yield Choice(square, 1 - risk[square], Idea.FIFTY_FIFTY, among=forced[square])

    layouts.budget = Budget(EXTRA_STEPS)
    forgiven = unavoidable_risks(swaps)
    squares = odds.safest_first(list({*odds.distinct, *forgiven}))
    first = next((at for at, square in enumerate(squares) if is_living(square)), 0)
    if policy.lookahead:
        for choice in look_ahead(odds, squares[first:], forgiven, policy.dead_squares, rank_all):
            yield choice._replace(safest=1 - risk[squares[0]])
    for square in chain(filter(is_living, squares[first:]), squares):
        yield Choice(square, 1 - risk[square], Idea.SAFEST)


def _whole_search(odds: SquareOdds, policy: Policy, rank_all: bool) -> Iterator[Choice]:
    """Yield the move that wins the most layouts, then the others while the budget lasts."""
    if odds.total > policy.most_layouts or len(odds.risk) > MOST_SQUARES:
        return
    squares = odds.safest_first(list(odds.risk))
    layouts = list(odds.layouts.each(odds.board.unknowns()))
    endgame = Endgame(layouts, squares, odds.around, Budget(policy.search_steps))
    wins: dict[int, int] = {}
    with suppress(OverBudget):
        best, most = endgame.best()
        wins[squares[0] if best is None else best] = most
        for square in squares if rank_all else ():
            wins[square] = endgame.after(square)
    for square in sorted(wins, key=lambda square: -wins[square]):
        yield Choice(square, 1 - odds.risk[square], Idea.SEARCH, wins[square], len(layouts))


def _pocket_searches(odds: SquareOdds, policy: Policy) -> Iterator[Choice]:
    """Yield the best move of each part that has a fixed number of mines and is closed off."""
    for part in odds.layouts.parts:
        if len(part.counts) != 1 or part.counts[0] > policy.most_layouts:
            continue
        own = sorted(square for square in part.squares if square in odds.risk)
        near = (other for square in own for other in odds.around(square))
        if len(own) <= MOST_SQUARES and all(map(set(own).__contains__, near)):
            layouts = list(part.layouts(part.fewest))
            try:
                square, wins = Endgame(
                    layouts, own, odds.around, Budget(policy.search_steps)
                ).best()
            except OverBudget:
                continue
            if square is not None:
                yield Choice(square, 1 - odds.risk[square], Idea.POCKET, wins, len(layouts))


def _estimate(board: BoardView) -> Choice:
    risk = estimated_risks(board)
    square = min(risk, key=lambda s: (risk[s], len(board.unknowns_around(s)), s))
    return Choice(square, 1 - risk[square], Idea.ESTIMATE)


def look_ahead(
    odds: SquareOdds,
    squares: list[int],
    forgiven: Mapping[int, float],
    skip_dead: bool,
    rank_all: bool,
) -> list[Choice]:
    """Score guesses by the chance of surviving them and the next move. Return the best first.

    `squares` must be sorted with the safest first. `forgiven` is the part of each square's risk
    that a 50/50 would cost anyway. Without `rank_all`, a square is dropped once it cannot win.
    """
    found: list[Choice] = []
    candidates = _candidates(odds, squares, forgiven)
    living = (s for s in candidates if not (skip_dead and odds.is_dead(s, odds.layouts)))
    with suppress(OverBudget):
        for square in islice(living, MOST_RANKED if rank_all else MOST_TRIED):
            worth = 1 + UNAVOIDABLE_SHARE * forgiven.get(square, 0)
            to_beat = found[-1].score if found and not rank_all else 0
            if choice := _score(odds, square, worth, to_beat, skip_dead):
                found.append(choice)
    return sorted(found, key=lambda choice: -round(choice.score, 12))


def _candidates(odds: SquareOdds, squares: list[int], forgiven: Mapping[int, float]) -> list[int]:
    """Return the squares that are nearly as safe as the safest, the most promising first.

    A square that touches much of the interior seldom shows a number that settles anything. Of
    interior squares that must get the same score, only one is returned.
    """
    risk, interior = odds.risk, odds.interior
    least = (1 - risk[squares[0]]) * NEAR_SAFEST
    promise: dict[int, float] = {}
    kinds = set()
    for square in squares:
        safety = 1 - risk[square]
        if safety + forgiven.get(square, 0) < least:
            continue
        around = odds.around(square)
        edge = [other for other in around if other not in interior]
        if square in interior and square not in forgiven:
            if (kind := (len(around), *edge)) in kinds:
                continue
            kinds.add(kind)
        in_interior = min(len(around) - len(edge), 5)
        promise[square] = (
            safety * (1 + UNAVOIDABLE_SHARE * forgiven.get(square, 0)) - INTERIOR_COST * in_interior
        )
    return sorted(promise, key=promise.__getitem__, reverse=True)


def _score(
    odds: SquareOdds, square: int, worth: float, to_beat: float, skip_dead: bool
) -> Choice | None:
    """Return the guess with its score, or None as soon as it cannot pass `to_beat`."""
    safety = 1 - odds.risk[square]
    unseen = safety  # the chance that it shows a number which has not been looked at yet
    survival = progress = 0.0
    around = odds.around(square)

    def ceiling() -> float:
        """Return the highest score that is still possible."""
        return (survival + unseen) * worth * (1 + PROGRESS_BONUS * (progress + unseen))

    if ceiling() <= to_beat or not around:
        return None
    cases = odds.layouts.cases(around, [((square,), 0)])
    chances = [(case.total() / odds.total, case) for case in cases]
    for chance, case in sorted(chances, key=itemgetter(0), reverse=True):
        if chance:
            safest = _next_safety(odds, case, square, skip_dead)
            unseen -= chance
            survival += chance * safest
            progress += chance * (safest == 1)
            if ceiling() <= to_beat + 1e-12:
                return None
    return Choice(
        square, safety, Idea.LOOKAHEAD, score=ceiling(), survival=survival, progress=progress
    )


def _next_safety(odds: SquareOdds, case: Layouts, revealed: int, skip_dead: bool) -> float:
    """Return the safety of the safest living square, after `revealed` has shown its number."""
    opened, spent = (revealed, *odds.around(revealed)), {revealed}

    def any_living(group: tuple[int, ...]) -> bool:
        for square in group:
            if square not in spent and not (skip_dead and odds.is_dead(square, case, opened)):
                return True
            spent.add(square)
        return False

    # Half the time the new number settles a square by itself, and the odds are not needed.
    if any(map(any_living, case.parts[-1].empty_groups())):
        return 1
    after = case.odds()
    for group, risk in sorted(after.groups, key=itemgetter(1)):
        if risk >= after.interior:
            break
        if any_living(group):
            return 1 - risk
    # If only dead squares are left, any play wins in just one layout.
    return 1 - after.interior if after.interior < 1 else 1 / case.total()
