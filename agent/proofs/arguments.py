"""The three kinds of argument."""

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
from rules.kit.conclusion import TOTAL, Clue
from rules.odds.counting import Budget, OverBudget, split


def by_bounds(
    clues: Sequence[Clue], wanted: Container[tuple[int, bool]], links: int, budget: Budget
) -> list[ProofStep] | None:
    """The shortest chain of at most `links` that shows a wanted (square, is a mine)."""
    first = [needs(clue) for clue in clues if clue.unknowns]
    newest: list[ProofStep] = list(first)
    seen = {(step.squares, step.least, step.most) for step in newest}
    for link in range(links + 1):
        for step in newest:
            if step.settled and any((square, step.most > 0) in wanted for square in step.squares):
                return _in_order(step)
        budget.spend(len(newest) * len(first))
        further = [rest for step in newest for rest in _onward(step, first)] if link < links else []
        newest = []
        for step in further:
            if (claim := (step.squares, step.least, step.most)) not in seen:
                seen.add(claim)
                newest.append(step)
    return None


def _onward(step: ProofStep, numbers: Sequence[ClueNeeds]) -> Iterator[BoundOnRest]:
    for number in numbers:
        if number is not step:
            yield from _rests(step, number)
            if not isinstance(step, ClueNeeds):
                yield from _rests(number, step)


def _rests(other: ProofStep, whole: ProofStep) -> Iterator[BoundOnRest]:
    """What `other` says of the squares of `whole` that it lacks, if that is anything new."""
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
    """Parents first. A clue that a step names needs no step of its own."""
    if not isinstance(step, BoundOnSubset):
        return [step]
    before = [] if isinstance(step.whole, ClueNeeds) else _in_order(step.whole)
    return [*before, *(_in_order(step.part) if isinstance(step, BoundOnRest) else ()), step]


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


def by_sum(terms: Terms, wanted: Known) -> list[ProofStep] | None:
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
            last = ClueSum(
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


_MOST_STEPS = 60  # that anyone would read
_MOST_TRIED = 8  # squares, to find the one with the shortest proof
_MOST_SUMMED = 7  # clues, among which to look for a sum that clashes

Supposed = tuple[tuple[int, bool], ...]


def by_cases(clues: Sequence[Clue], wanted: Known, budget: Budget) -> list[ProofStep]:
    """The shortest proof found of one wanted square. The clues must force them all."""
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
    """From the last of `supposed` to a clash in every case, without the steps that led nowhere."""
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
            if ending := _overdrawn(clues, left, supposed, budget):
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


def _overdrawn(
    clues: Sequence[Clue], left: Sequence[Clue], supposed: Supposed, budget: Budget
) -> list[ProofStep]:
    live = [clue for clue in left if clue.unknowns]
    if len(live) > _MOST_SUMMED or not (terms := overdrawn(live, budget)):
        return []
    _, _, squares, missing = clues[left.index(next(iter(terms)))]
    summed = tuple(terms.items()), weights_of(terms)
    return [SumClash(squares, missing, missing, *summed, suppose=supposed)]
