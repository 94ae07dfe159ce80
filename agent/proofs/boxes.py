"""Box logic: add some clues and take away others, until what is left settles its squares.

A sum gives each square a weight: the times it was added, less the times it was taken away.
It settles them if the mines it counts just fill the squares of positive weight. That holds
exactly when those are all certain mines and those of negative weight all certainly safe. So
the search knows which weights are wrong, and only has to cancel them with the fewest clues.
"""

from collections.abc import Sequence
from contextlib import suppress
from itertools import combinations, product

from agent.proofs.steps import Known, Step, Sum, needs
from rules.kit.conclusion import TOTAL, Clue
from rules.odds.counting import Budget, OverBudget, split

Terms = dict[Clue, int]  # how many times each clue is added

_MOST_TIMES = 3
_MOST_IN_A_CLASH = 5


def smallest_sum(
    clues: Sequence[Clue], certain: Known, wanted: Known, budget: Budget
) -> Terms | None:
    """The fewest clues whose sum settles a wanted square, or the fewest found in the budget."""
    numbers = [clue for clue in clues if clue.square != TOTAL and clue.unknowns]
    search = _Search(numbers, certain, budget)
    starts = dict.fromkeys(
        (clue, 1 if mine else -1)
        for square, mine in wanted.items()
        for clue in search.over.get(square, ())
    )
    found = []
    with suppress(OverBudget):
        # A sum with the total has a clue for every few unknowns, so it seldom beats three.
        if terms := search.fewest(list(starts), wanted, 3):
            return terms
        for total in [clue for clue in clues if clue.square == TOTAL]:
            found += [terms for sign in (1, -1) if (terms := search.with_total(total, sign))]
        found = [terms for terms in found if by_sum(terms, wanted)]
        most = min(map(len, found), default=len(numbers) + _MOST_TIMES)
        if terms := search.fewest(list(starts), wanted, most):
            return terms
    return min([terms for terms in found if by_sum(terms, wanted)], key=len, default=None)


def by_sum(terms: Terms, wanted: Known) -> list[Step] | None:
    """The steps, if the sum does settle a wanted square. Safe squares are concluded first."""
    left, spare = _add_up(terms)
    if spare:
        return None
    for mine in (False, True):
        squares = tuple(square for square, weight in left.items() if (weight > 0) == mine)
        if any(wanted.get(square) == mine for square in squares):
            # With only safe squares left, it reads better the other way round.
            sign = 1 if max(left.values()) > 0 else -1
            added_first = sorted(terms.items(), key=lambda term: (term[1] * sign < 0, term[0]))
            held = len(squares) * mine
            last = Sum(
                squares,
                held,
                held,
                tuple((clue, times * sign) for clue, times in added_first),
                tuple((square, weight * sign) for square, weight in left.items()),
            )
            return [*(needs(clue) for clue, _ in added_first), last]
    return None


def overdrawn(clues: Sequence[Clue], budget: Budget) -> Terms | None:
    """A small sum that has too little room for its mines, which shows that the clues clash."""
    for size in range(2, _MOST_IN_A_CLASH + 1):
        for chosen, signs in product(combinations(clues, size), product((1, -1), repeat=size)):
            budget.spend(size)
            if _add_up(terms := dict(zip(chosen, signs)))[1] < 0:
                return dict(sorted(terms.items(), key=lambda term: -term[1]))
    return None


def _add_up(terms: Terms) -> tuple[dict[int, int], int]:
    """The weights that do not cancel, and how many more mines the positive ones have room for."""
    weights: dict[int, int] = {}
    for clue, times in terms.items():
        for square in clue.unknowns:
            weights[square] = weights.get(square, 0) + times
    left = {square: weight for square, weight in sorted(weights.items()) if weight}
    mines = sum(clue.missing * times for clue, times in terms.items())
    return left, sum(weight for weight in left.values() if weight > 0) - mines


def weights_of(terms: Terms) -> tuple[tuple[int, int], ...]:
    return tuple(_add_up(terms)[0].items())


class _Search:
    def __init__(self, numbers: Sequence[Clue], certain: Known, budget: Budget) -> None:
        self._numbers, self._certain, self._budget = numbers, certain, budget
        self.over: dict[int, list[Clue]] = {}
        for clue in numbers:
            for square in clue.unknowns:
                self.over.setdefault(square, []).append(clue)
        self._cut_short = False

    def fewest(self, starts: list[tuple[Clue, int]], wanted: Known, most: int) -> Terms | None:
        for more in range(most):
            self._cut_short = False
            for clue, sign in starts:
                wrong = dict.fromkeys(clue.unknowns, sign)
                terms = self._mend({clue: sign}, wrong, more, frozenset())
                if terms and by_sum(terms, wanted):
                    return terms
            if not self._cut_short:
                break
        return None

    def with_total(self, total: Clue, sign: int) -> Terms | None:
        """Parts of the frontier share no square, so each is cancelled on its own."""
        interior = [square for square in total.unknowns if square not in self.over]
        if any(self._certain.get(square) != (sign > 0) for square in interior):
            return None
        terms = {total: sign}
        for part in split([(clue.unknowns, clue.missing) for clue in self._numbers]):
            weights = {square: sign for squares, _ in part for square in squares}
            found, more, self._cut_short = None, 0, True
            while found is None and self._cut_short:
                self._cut_short = False
                found, more = self._mend({}, weights, more, frozenset()), more + 1
            if found is None:
                return None
            terms.update(found)
        return terms

    def _mend(
        self, terms: Terms, weights: dict[int, int], more: int, tried: frozenset[tuple[Clue, int]]
    ) -> Terms | None:
        """`terms` and at most `more` further ones that leave no weight wrong."""
        self._budget.spend(len(weights))
        repairs = []
        for square, weight in weights.items():
            if weight and self._certain.get(square) != (weight > 0):
                sign = -1 if weight > 0 else 1
                ways = [
                    (clue, sign)
                    for clue in self.over[square]
                    if 0 <= terms.get(clue, 0) * sign < _MOST_TIMES and (clue, sign) not in tried
                ]
                if not ways:
                    return None
                repairs.append(ways)
        if not repairs:
            return terms
        repairs.sort(key=len)
        if _at_least(repairs) > more:
            self._cut_short = True
            return None
        for clue, sign in repairs[0]:
            after = weights | {square: weights.get(square, 0) + sign for square in clue.unknowns}
            if found := self._mend(
                terms | {clue: terms.get(clue, 0) + sign}, after, more - 1, tried
            ):
                return found
            tried |= {(clue, sign)}  # every sum with one more of it has been seen
        return None


def _at_least(repairs: list[list[tuple[Clue, int]]]) -> int:
    """Squares that have no repair in common need a clue each."""
    taken: set[tuple[Clue, int]] = set()
    apart = 0
    for ways in repairs:
        if taken.isdisjoint(ways):
            taken.update(ways)
            apart += 1
    return apart
