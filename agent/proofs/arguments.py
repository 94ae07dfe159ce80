"""Finds the three kinds of argument: a chain of bounds, a sum of clues, and cases.

A *chain* passes a bound on mines from one clue to the next. It is enough for one or two clues.

A *sum*, which players call box logic, adds some clues and subtracts others. That gives each
square a weight: the times it was added, minus the times it was subtracted. The sum settles its
squares if the mines that it counts exactly fill the squares of positive weight. This happens just
when all of those are certain mines, and all squares of negative weight are certainly safe. So the
search can tell which weights are wrong, and only has to cancel those with the fewest clues.

A proof by *cases* supposes the opposite, and follows it until some clue cannot be satisfied.
"""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, product

from agent.proofs.steps import (
    BoundOnRest,
    BoundOnSubset,
    Clash,
    ClueNeeds,
    ClueSum,
    Known,
    Otherwise,
    ProofStep,
    SumClash,
    Suppose,
    given,
    needs,
)
from rules.kit.board import TOTAL, Clue
from rules.odds.counting import Budget, OverBudget, split

Terms = dict[Clue, int]  # how many times each clue is added; negative if it is subtracted
Supposed = tuple[tuple[int, bool], ...]  # the squares that a case assumes: True for a mine

_MOST_TIMES = 3  # how often a sum may use one clue
_MOST_IN_A_CLASH = 5  # the most clues in a sum that ends a case
_MOST_SUMMED = 7  # with more clues left in a case, no such sum is looked for
_MOST_STEPS = 60  # nobody would read a longer proof by cases
_MOST_TRIED = 8  # how many squares are tried, to find the shortest proof by cases


def by_bounds(
    clues: Sequence[Clue], wanted: Container[tuple[int, bool]], links: int, budget: Budget
) -> list[ProofStep] | None:
    """Return the shortest chain, of at most `links`, that proves a wanted (square, is a mine)."""
    first = [needs(clue) for clue in clues if clue.unknowns]
    newest: list[ProofStep] = list(first)
    seen = {(step.squares, step.least, step.most) for step in newest}
    for link in range(links + 1):
        for step in newest:
            if step.settled and any((square, step.most > 0) in wanted for square in step.squares):
                return _in_order(step)
        budget.spend(len(newest) * len(first))
        if link == links:
            break
        further = [rest for step in newest for rest in _next_steps(step, first)]
        newest = []
        for step in further:
            if (claim := (step.squares, step.least, step.most)) not in seen:
                seen.add(claim)
                newest.append(step)
    return None


def _next_steps(step: ProofStep, numbers: Sequence[ClueNeeds]) -> Iterator[BoundOnRest]:
    for number in numbers:
        if number is not step:
            yield from _bounds_on_rest(step, number)
            if not isinstance(step, ClueNeeds):
                yield from _bounds_on_rest(number, step)


def _bounds_on_rest(other: ProofStep, whole: ProofStep) -> Iterator[BoundOnRest]:
    """Yield the new bounds that `other` puts on the squares of `whole` that it does not touch."""
    inside = set(other.squares)
    shared = tuple([square for square in whole.squares if square in inside])
    if not 0 < len(shared) < len(whole.squares):
        return
    rest = tuple([square for square in whole.squares if square not in inside])
    parts = [other]
    if elsewhere := len(other.squares) - len(shared):
        parts = [
            BoundOnSubset(shared, 0, min(other.most, len(shared)), other),
            BoundOnSubset(shared, max(other.least - elsewhere, 0), len(shared), other),
        ]
    for part in parts:
        least, most = max(whole.least - part.most, 0), min(whole.most - part.least, len(rest))
        tighter = least > max(whole.least - len(shared), 0) or most < min(whole.most, len(rest))
        if tighter and least <= most:
            yield BoundOnRest(rest, least, most, whole, part)


def _in_order(step: ProofStep) -> list[ProofStep]:
    """Return the step after the steps that it uses. A clue that it names needs no step."""
    if not isinstance(step, BoundOnSubset):
        return [step]
    before = [] if isinstance(step.whole, ClueNeeds) else _in_order(step.whole)
    return [*before, *(_in_order(step.part) if isinstance(step, BoundOnRest) else ()), step]


def smallest_sum(
    clues: Sequence[Clue], certain: Known, wanted: Known, budget: Budget
) -> Terms | None:
    """Return the smallest sum found within the budget that settles a wanted square."""
    numbers = [clue for clue in clues if clue.square != TOTAL and clue.unknowns]
    search = _SumSearch(numbers, certain, budget)
    starts = dict.fromkeys(
        (clue, 1 if mine else -1)
        for square, mine in wanted.items()
        for clue in search.over.get(square, ())
    )
    found = []
    with suppress(OverBudget):
        # A sum with the total needs many clues, so first try sums of up to three numbers.
        if terms := search.fewest(list(starts), wanted, 3):
            return terms
        for total in [clue for clue in clues if clue.square == TOTAL]:
            found += [terms for sign in (1, -1) if (terms := search.with_total(total, sign))]
        found = [terms for terms in found if by_sum(terms, wanted)]
        most = min(map(len, found), default=len(numbers) + _MOST_TIMES)
        if terms := search.fewest(list(starts), wanted, most):
            return terms
    return min([terms for terms in found if by_sum(terms, wanted)], key=len, default=None)


def by_sum(terms: Terms, wanted: Known) -> list[ProofStep] | None:
    """Return the steps of the sum, if it settles a wanted square. Safe squares come first."""
    left, spare = _add_up(terms)
    if spare:
        return None
    for mine in (False, True):
        squares = tuple(square for square, weight in left.items() if (weight > 0) == mine)
        if any(wanted.get(square) == mine for square in squares):
            # If all weights are negative, the sum is easier to read with its signs reversed.
            sign = 1 if max(left.values()) > 0 else -1
            added_first = sorted(terms.items(), key=lambda term: (term[1] * sign < 0, term[0]))
            held = len(squares) * mine
            last = ClueSum(
                squares,
                held,
                held,
                tuple((clue, times * sign) for clue, times in added_first),
                tuple((square, weight * sign) for square, weight in left.items()),
            )
            return [*(needs(clue) for clue, _ in added_first), last]
    return None


def _clashing_sum(clues: Sequence[Clue], budget: Budget) -> Terms | None:
    """Return a small sum that has too little room for its mines, if there is one."""
    for size in range(2, _MOST_IN_A_CLASH + 1):
        for chosen, signs in product(combinations(clues, size), product((1, -1), repeat=size)):
            budget.spend(size)
            if _add_up(terms := dict(zip(chosen, signs)))[1] < 0:
                return dict(sorted(terms.items(), key=lambda term: -term[1]))
    return None


def _add_up(terms: Terms) -> tuple[dict[int, int], int]:
    """Return the weights that do not cancel, and the room for more mines on the positive ones."""
    weights: dict[int, int] = {}
    for clue, times in terms.items():
        for square in clue.unknowns:
            weights[square] = weights.get(square, 0) + times
    left = {square: weight for square, weight in sorted(weights.items()) if weight}
    mines = sum(clue.missing * times for clue, times in terms.items())
    return left, sum(weight for weight in left.values() if weight > 0) - mines


class _SumSearch:
    """Searches for sums of the numbers, allowing one more clue in each round."""

    def __init__(self, numbers: Sequence[Clue], certain: Known, budget: Budget) -> None:
        self._numbers, self._certain, self._budget = numbers, certain, budget
        self.over: dict[int, list[Clue]] = {}
        for clue in numbers:
            for square in clue.unknowns:
                self.over.setdefault(square, []).append(clue)
        self._cut_short = False  # whether allowing more clues could find more sums

    def fewest(self, starts: list[tuple[Clue, int]], wanted: Known, most: int) -> Terms | None:
        """Return the smallest sum of at most `most` clues that begins with one of `starts`."""
        for more in range(most):
            self._cut_short = False
            for clue, sign in starts:
                wrong = dict.fromkeys(clue.unknowns, sign)
                terms = self._cancel({clue: sign}, wrong, more, frozenset())
                if terms and by_sum(terms, wanted):
                    return terms
            if not self._cut_short:
                break
        return None

    def with_total(self, total: Clue, sign: int) -> Terms | None:
        """Return a sum that uses the total. Each part of the frontier is cancelled separately."""
        interior = [square for square in total.unknowns if square not in self.over]
        if any(self._certain.get(square) != (sign > 0) for square in interior):
            return None
        terms = {total: sign}
        for part in split([(clue.unknowns, clue.missing) for clue in self._numbers]):
            weights = {square: sign for squares, _ in part for square in squares}
            found, more, self._cut_short = None, 0, True
            while found is None and self._cut_short:
                self._cut_short = False
                found, more = self._cancel({}, weights, more, frozenset()), more + 1
            if found is None:
                return None
            terms.update(found)
        return terms

    def _cancel(
        self, terms: Terms, weights: dict[int, int], more: int, tried: frozenset[tuple[Clue, int]]
    ) -> Terms | None:
        """Return `terms` with at most `more` further clues, such that no weight is wrong."""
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
        if _fewest_needed(repairs) > more:
            self._cut_short = True
            return None
        for clue, sign in repairs[0]:
            after = weights | {square: weights.get(square, 0) + sign for square in clue.unknowns}
            if found := self._cancel(
                terms | {clue: terms.get(clue, 0) + sign}, after, more - 1, tried
            ):
                return found
            tried |= {(clue, sign)}  # every sum that uses this clue once more has now been tried
        return None


def _fewest_needed(repairs: list[list[tuple[Clue, int]]]) -> int:
    """Return a lower bound on the clues needed. Squares with no repair in common need one each."""
    taken: set[tuple[Clue, int]] = set()
    apart = 0
    for ways in repairs:
        if taken.isdisjoint(ways):
            taken.update(ways)
            apart += 1
    return apart


def by_cases(clues: Sequence[Clue], wanted: Known, budget: Budget) -> list[ProofStep]:
    """Return the shortest proof found for one wanted square. The clues must force all of them."""
    proofs = []
    for square, mine in list(wanted.items())[:_MOST_TRIED]:
        try:
            steps = _refute(clues, {}, ((square, not mine),), budget)
        except OverBudget:
            break
        cases = sum(isinstance(step, (Clash, SumClash)) for step in steps)
        proofs.append([*steps, Otherwise((square,), int(mine), int(mine), cases)])
    shortest = min(proofs, key=len, default=[])
    if not 0 < len(shortest) <= _MOST_STEPS:
        raise OverBudget
    return shortest


def _refute(
    clues: Sequence[Clue], known: Known, supposed: Supposed, budget: Budget
) -> list[ProofStep]:
    """Return the steps from the last of `supposed` to a clash in every case. None is needless."""
    square, mine = supposed[-1]
    known = {**known, square: mine}
    trail: list[list[ProofStep]] = []
    while True:
        left = given(clues, known)
        if ending := _clash(clues, left, supposed):
            break
        unknowns = Counter(other for clue in left for other in clue.unknowns)
        steps = by_bounds(left, set(product(unknowns, (False, True))), 1, budget)
        if steps is None:
            if ending := _sum_clash(clues, left, supposed, budget):
                break
            ((pivot, _),) = unknowns.most_common(1)
            for case in (True, False):
                ending += _refute(clues, known, (*supposed, (pivot, case)), budget)
            break
        trail.append([replace(step, suppose=supposed) for step in steps])
        known.update(dict.fromkeys(steps[-1].squares, steps[-1].most > 0))
    touched = {clue.square: clue.unknowns for clue in clues}
    for steps in reversed(trail):
        needed = {s for step in ending for clue in step.clues for s in touched[clue.square]}
        if not needed.isdisjoint(steps[-1].squares):
            ending = steps + ending
    return [Suppose((square,), int(mine), int(mine), suppose=supposed), *ending]


def _clash(clues: Sequence[Clue], left: Sequence[Clue], supposed: Supposed) -> list[ProofStep]:
    for clue, now in zip(clues, left):
        if not 0 <= now.missing <= len(now.unknowns):
            return [Clash(clue.unknowns, clue.missing, clue.missing, now, suppose=supposed)]
    return []


def _sum_clash(
    clues: Sequence[Clue], left: Sequence[Clue], supposed: Supposed, budget: Budget
) -> list[ProofStep]:
    live = [clue for clue in left if clue.unknowns]
    if len(live) > _MOST_SUMMED or not (terms := _clashing_sum(live, budget)):
        return []
    _, _, squares, missing = clues[left.index(next(iter(terms)))]
    summed = tuple(terms.items()), tuple(_add_up(terms)[0].items())
    return [SumClash(squares, missing, missing, *summed, suppose=supposed)]
