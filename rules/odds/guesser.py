"""Chooses and scores guesses from what a player sees. It uses no randomness and no clock.

The safest square is often not the best guess. So the ideas are tried in this order: an exact
search (`endgame`), a 50/50 that cannot be avoided (`fifty_fifty`), and a look one move ahead.

A *dead* square can show only one number, so revealing it is a risk that teaches nothing. All
other squares are *living*.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from enum import Enum
from functools import cached_property
from itertools import chain, filterfalse, islice
from operator import attrgetter, itemgetter
from typing import NamedTuple

from rules.odds.counting import Budget, Layouts, OverBudget
from rules.odds.endgame import Endgame
from rules.odds.fifty_fifty import Swap, fifty_fifty, unavoidable, unavoidable_risks, unseen_swaps
from rules.odds.outcomes import Case, Outcomes
from rules.odds.sweep import FrontierPart
from rules.odds.view import EXTRA_STEPS, UNKNOWN, BoardView, SquareOdds, estimated_risks

MOST_SQUARES = 150  # the limit of an exact search, which recurses once for each square
_BOOK_SQUARES = 12  # with no more squares on show, a position is likely to come up again
_BOOK_SIZE = 20_000

# The settings of the look ahead.
NEAR_SAFEST = 0.88  # a candidate is at least this share as safe as the safest square
INTERIOR_COST = 0.02  # how much each neighbour in the interior lowers a candidate's promise
PROGRESS_BONUS = 0.03  # for making a square certain
UNAVOIDABLE_SHARE = 0.9  # how much of the risk of a likely 50/50 is forgiven


class Idea(Enum):
    """The method that scored a square. The values are the names in JSON."""

    CERTAIN = "certain"  # not a guess
    SEARCH = "search"  # an exact search of the whole position
    LOOKAHEAD = "lookahead"
    POCKET = "pocket"  # an exact search of a part that nothing else can affect
    FIFTY_FIFTY = "fifty-fifty"
    SAFEST = "safest"  # by safety alone
    DEAD = "dead"
    ESTIMATE = "estimate"  # by rough odds, because counting was over its budget


class Choice(NamedTuple):
    """A guess. Each idea fills in only the figures that it uses."""

    square: int
    safety: float
    idea: Idea
    score: float  # what its idea ranks it by, from the highest down
    wins: int = 0  # how many of the `layouts` best play wins
    layouts: int = 0
    among: tuple[int, ...] = ()  # the squares of its 50/50
    survival: float = 0  # the chance of surviving this move and the next
    progress: float = 0  # the chance that it makes a useful square certain
    worth: float = 1  # the factor for settling a likely 50/50

    @property
    def bonus(self) -> float:
        """The factor for making a square certain."""
        return 1 + PROGRESS_BONUS * self.progress


class Policy(NamedTuple):
    """Which ideas to use, and how far to search. The defaults are those of play."""

    dead_squares: bool = True
    fifty_fifty: bool = True
    lookahead: bool = True
    endgame: bool = True
    # Searching up to 3,000 layouts wins 0.05 percentage points more, and takes 50% longer.
    most_layouts: int = 400
    search_steps: int = 25_000
    # Looking ahead from every candidate finds a score only 0.02% better on average.
    most_tried: int = 8

    @classmethod
    def deep(cls, budget: int) -> "Policy":
        """Return a policy with a larger search, for analysing a single position."""
        return cls(
            most_layouts=max(budget // 300, IN_PLAY.most_layouts),
            search_steps=max(budget, IN_PLAY.search_steps),
            most_tried=44,
        )


IN_PLAY = Policy()

_book: dict[object, Choice] = {}  # the choices made in opening positions


def choose(board: BoardView, layouts: Layouts, policy: Policy = IN_PLAY) -> Choice:
    """Return the best guess. No square may be certainly safe, but one must be possibly safe.

    A third of all guesses are made in the few positions that a game can open with, so those choices
    are cached. That never changes a choice.
    """
    if len(board.status) - board.unknowns_left > _BOOK_SQUARES:
        return guesser_for(board, layouts, policy).best
    shown = tuple([each for each in enumerate(board.status) if each[1] != UNKNOWN])
    key = board.rows, board.cols, board.mines_left, shown, layouts.budget.steps, policy
    if (choice := _book.get(key)) is None:
        choice = guesser_for(board, layouts, policy).best
        if len(_book) < _BOOK_SIZE:
            _book[key] = choice
    return choice


def guesser_for(board: BoardView, layouts: Layouts, policy: Policy) -> "Guesser | Estimator":
    try:
        return Guesser(SquareOdds(board, layouts), policy)
    except OverBudget:
        return Estimator(board)


class _Search(NamedTuple):
    """A finished search, of the whole position or of one pocket."""

    idea: Idea
    endgame: Endgame
    squares: list[int]
    layouts: int
    best: int | None  # None if all the squares are dead
    wins: int


class Guesser:
    """Scores the guesses of one position. Each piece of work is done when it is first needed."""

    def __init__(self, odds: SquareOdds, policy: Policy) -> None:
        self._odds, self._policy = odds, policy
        self._steps = Budget(0)  # shared by the searches
        self._pockets: dict[FrontierPart, _Search | None] = {}

    @cached_property
    def best(self) -> Choice:
        return next(self._unbeatable(), None) or self._best_of_the_rest

    def rate(self, square: int) -> Choice:
        """Score an uncertain square by the first idea that applies to it."""
        self._prepare()
        among = self._fifty_fifty_of(square)
        return self._rate(square)._replace(among=among)

    def rival(self, choice: Choice) -> Choice:
        """Return the best guess that this one can be measured against.

        A pocket or a 50/50 costs the same whenever it is played, and no other guess can help it. So
        a guess in a pocket competes with that pocket, and a guess outside with the others outside.
        """
        if choice.idea is Idea.POCKET and (pocket := self._pocket_of(choice.square)):
            return self._searched(pocket, pocket.best)
        return (
            self.best if choice.idea in (Idea.SEARCH, Idea.FIFTY_FIFTY) else self._best_of_the_rest
        )

    def ranked(self, most: int) -> list[Choice]:
        """Return some of the guesses, the best first. Within one idea, the scores never rise."""
        self._prepare()
        if whole := self._whole:
            first, others = [self.best], []
            with suppress(OverBudget):
                for square in whole.squares:
                    others.append(self._searched(whole, square))
        else:
            first = [*self._unbeatable()] or [self.best]
            squares = self._odds.safest_first(self._odds.distinct)
            rest = [square for square in squares if not self._is_candidate(square)]
            others = [self._rate(square) for square in (*self._tried, *rest[:most])]
        others.sort(key=lambda each: (list(Idea).index(each.idea), -round(each.score, 12)))
        once: dict[int, Choice] = {}
        for choice in first + others:
            once.setdefault(choice.square, choice)
        return list(once.values())[:most]

    @cached_property
    def safest(self) -> float:
        """The safety of the safest living square, outside the pockets and 50/50s."""
        return 1 - self._odds.risk[self._rest[0]]

    def _prepare(self) -> None:
        """Find the best guess, and then give the next question a budget of its own."""
        _ = self.best
        self._steps.steps = self._policy.search_steps
        self._odds.layouts.budget = Budget(EXTRA_STEPS)

    def _rate(self, square: int) -> Choice:
        odds = self._odds
        if square == self.best.square:
            return self.best
        with suppress(OverBudget):
            if self._whole:
                return self._searched(self._whole, square)
        pocket = self._pocket_of(square)
        if (among := self._fifty_fifty_of(square)) and not (pocket and pocket.best == square):
            return Choice(square, 1 - odds.risk[square], Idea.FIFTY_FIFTY, 1, among=among)
        with suppress(OverBudget):
            if pocket:
                return self._searched(pocket, square)
        with suppress(OverBudget):
            if self._is_candidate(square) and (choice := self._looked_ahead(square, 0)):
                return choice
        return self._by_safety(square)

    def _unbeatable(self) -> Iterator[Choice]:
        """Yield the guesses that are known to win as often as any other."""
        odds = self._odds
        if self._whole:
            yield self._searched(self._whole, self._whole.best)
        for pocket in self._living_pockets():
            yield self._searched(pocket, pocket.best)
        for square in filter(self._is_living, odds.safest_first(list(self._forced))):
            yield Choice(
                square, 1 - odds.risk[square], Idea.FIFTY_FIFTY, 1, among=self._forced[square]
            )

    @cached_property
    def _whole(self) -> _Search | None:
        odds = self._odds
        if odds.total > self._policy.most_layouts:
            return None
        squares = odds.safest_first(list(odds.risk))
        return self._search(Idea.SEARCH, squares, odds.layouts.each(odds.board.unknowns()))

    def _living_pockets(self) -> Iterator[_Search]:
        pockets = map(self._pocket, self._odds.layouts.parts)
        return (pocket for pocket in pockets if pocket and pocket.best is not None)

    def _pocket_of(self, square: int) -> _Search | None:
        part = self._odds.layouts.owners().get(square)
        return self._pocket(part) if part else None

    def _pocket(self, part: FrontierPart) -> _Search | None:
        """Search the part, if it has a fixed number of mines and is closed off."""
        if len(part.counts) != 1 or part.counts[0] > self._policy.most_layouts:
            return None
        if part not in self._pockets:
            own = sorted(square for square in part.squares if square in self._odds.risk)
            closed = all(map(set(own).issuperset, map(self._odds.around, own)))
            layouts = part.layouts(part.fewest)
            self._pockets[part] = self._search(Idea.POCKET, own, layouts) if closed else None
        return self._pockets[part]

    def _search(
        self, idea: Idea, squares: list[int], layouts: Iterable[Iterable[int]]
    ) -> _Search | None:
        if not self._policy.endgame or len(squares) > MOST_SQUARES:
            return None
        every, self._steps.steps = list(layouts), self._policy.search_steps
        endgame = Endgame(every, squares, self._odds.around, self._steps)
        try:
            return _Search(idea, endgame, squares, len(every), *endgame.best())
        except OverBudget:
            return None

    def _searched(self, search: _Search, square: int | None) -> Choice:
        """Score a searched square. Pockets differ in size, so each is scored against its best."""
        square = search.squares[0] if square is None else square
        wins = search.wins if search.best in (square, None) else search.endgame.after(square)
        score = wins / (search.layouts if search.idea is Idea.SEARCH else search.wins)
        return Choice(square, 1 - self._odds.risk[square], search.idea, score, wins, search.layouts)

    @cached_property
    def _swaps(self) -> list[Swap]:
        self._odds.layouts.budget = Budget(EXTRA_STEPS)
        try:
            return unseen_swaps(self._odds) if self._policy.fifty_fifty else []
        except OverBudget:
            return []

    @cached_property
    def _forced(self) -> dict[int, tuple[int, ...]]:
        """The squares that are a mine only as half of a 50/50, each with that 50/50."""
        return dict(unavoidable(self._odds, self._swaps)) if self._policy.fifty_fifty else {}

    def _fifty_fifty_of(self, square: int) -> tuple[int, ...]:
        try:
            return self._forced.get(square) or fifty_fifty(self._odds, square)
        except OverBudget:
            return ()

    @cached_property
    def _forgiven(self) -> dict[int, float]:
        """The part of each square's risk that a 50/50 would cost anyway."""
        return unavoidable_risks(self._swaps)

    @cached_property
    def _rest(self) -> list[int]:
        """The squares outside the pockets and 50/50s, in order from the safest living one."""
        squares = self._odds.safest_first(list({*self._odds.distinct, *self._forgiven}))
        apart = {square for pocket in self._living_pockets() for square in pocket.squares}
        apart.update(filter(self._is_living, self._forced))
        squares = [square for square in squares if square not in apart] or squares
        return squares[next((at for at, s in enumerate(squares) if self._is_living(s)), 0) :]

    @cached_property
    def _tried(self) -> list[int]:
        """The squares from which to look ahead."""
        candidates = _most_promising(self._odds, self._near_safest(self._rest), self._forgiven)
        most = self._policy.most_tried if self._policy.lookahead else 0
        return list(islice(filter(self._is_living, candidates), most))

    @cached_property
    def _best_of_the_rest(self) -> Choice:
        tried, best = self._tried, None
        self._odds.layouts.budget = Budget(EXTRA_STEPS)
        with suppress(OverBudget):
            for square in tried:
                best = self._looked_ahead(square, best.score if best else 0) or best
        return best or self._by_safety(self._rest[0])

    def _looked_ahead(self, square: int, to_beat: float) -> Choice | None:
        worth = 1 + UNAVOIDABLE_SHARE * self._forgiven.get(square, 0)
        return look_ahead(self._odds, square, worth, to_beat, self._policy.dead_squares)

    def _by_safety(self, square: int) -> Choice:
        safety = 1 - self._odds.risk[square]
        return Choice(square, safety, Idea.SAFEST if self._is_living(square) else Idea.DEAD, safety)

    def _is_living(self, square: int) -> bool:
        return not (self._policy.dead_squares and self._odds.is_dead(square))

    def _near_safest(self, squares: list[int]) -> list[int]:
        risk, forgiven, least = self._odds.risk, self._forgiven, self.safest * NEAR_SAFEST
        return [s for s in squares if 1 - risk[s] + forgiven.get(s, 0) >= least]

    def _is_candidate(self, square: int) -> bool:
        return bool(self._near_safest([square])) and self._is_living(square)


class Estimator:
    """Takes the place of a `Guesser` when counting is over its budget. It goes by rough odds."""

    def __init__(self, board: BoardView) -> None:
        self._risk = risk = estimated_risks(board)
        self.best = self.rate(min(risk, key=lambda s: (risk[s], len(board.unknowns_around(s)), s)))
        self.safest = self.best.safety

    def rate(self, square: int) -> Choice:
        safety = min(max(1 - self._risk[square], 0.001), 0.999)  # Only a proof gives 0 or 1.
        return Choice(square, safety, Idea.ESTIMATE, safety)

    def rival(self, choice: Choice) -> Choice:
        return self.best

    def ranked(self, most: int) -> list[Choice]:
        return [self.best]


def _most_promising(
    odds: SquareOdds, squares: Iterable[int], forgiven: Mapping[int, float]
) -> Iterator[int]:
    """Yield the squares in the order in which to look ahead from them.

    A square that touches much of the interior seldom shows a number that settles anything. Of
    interior squares that must get the same score, only one is given.
    """
    risk, interior, around = odds.risk, odds.interior, odds.around
    promise = {
        square: (1 - risk[square]) * (1 + UNAVOIDABLE_SHARE * forgiven.get(square, 0))
        - INTERIOR_COST * min(len(interior.intersection(around(square))), 5)
        for square in squares
    }
    kinds = set()
    for square in sorted(promise, key=promise.__getitem__, reverse=True):
        if square in interior and square not in forgiven:
            kind = len(around(square)), *filterfalse(interior.__contains__, around(square))
            if kind in kinds:
                continue
            kinds.add(kind)
        yield square


def look_ahead(
    odds: SquareOdds, square: int, worth: float, to_beat: float, skip_dead: bool
) -> Choice | None:
    """Score a guess by the chance of surviving it and the next move, with two small bonuses.

    Return None as soon as it cannot pass `to_beat`.
    """
    safety = 1 - odds.risk[square]
    unseen = safety  # the chance that it shows a number which has not been looked at yet
    survival = progress = 0.0
    around = odds.around(square)

    def ceiling() -> float:
        """Return the highest score that is still possible."""
        return (survival + unseen) * worth * (1 + PROGRESS_BONUS * (progress + unseen))

    if ceiling() <= to_beat or not around:
        return None
    outcomes = Outcomes(odds.layouts, (square,), around)
    for case, safest in _next_safeties(odds, outcomes, square, skip_dead):
        chance = case.total / odds.total
        unseen -= chance
        survival += chance * safest
        progress += chance * (safest == 1)
        if ceiling() <= to_beat + 1e-12:
            return None
    return Choice(
        square, safety, Idea.LOOKAHEAD, ceiling(), survival=survival, progress=progress, worth=worth
    )


def _next_safeties(
    odds: SquareOdds, outcomes: Outcomes, revealed: int, skip_dead: bool
) -> Iterator[tuple[Case, float]]:
    """Yield each case of the number on `revealed`, with the safety of the safest living square.

    The cases that are likely to cost most come first, so that a poor guess is soon given up.
    """

    def any_living(case: Case, squares: Iterable[int]) -> bool:
        return any(not (skip_dead and odds.is_dead(s, revealed, case.number)) for s in squares)

    def safest(case: Case) -> float:
        far = outcomes.far_odds(case)
        groups = [*filter(itemgetter(1), outcomes.near_odds(case)), *far.groups]
        for group, risk in sorted(groups, key=itemgetter(1)):
            if risk >= far.interior:
                break
            if any_living(case, group):
                return 1 - risk
        # If only dead squares are left, any play wins in just one layout.
        return 1 - far.interior if far.interior < 1 else 1 / case.total

    # Half the time the new number settles a square near it, and the odds are not needed.
    settling = []
    for case in sorted(outcomes.cases(), key=attrgetter("total"), reverse=True):
        if empty := outcomes.empty_groups(case):
            settling.append((case, empty))
        else:
            yield case, safest(case)
    for case, empty in settling:
        yield case, 1 if any_living(case, chain(*empty)) else safest(case)
