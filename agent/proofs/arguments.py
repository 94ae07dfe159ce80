"""Finds the three kinds of argument: a chain of bounds, a sum of clues, and cases.

A *chain* passes a bound on mines from one clue to the next, and may have branches. Each clue
bounds the mines in one box: the squares that it shares with the next clue.

A *sum*, which players call box logic, adds some clues and subtracts others. That gives each
square a weight: the times it was added, minus the times it was subtracted. The sum settles its
squares if the mines that it counts exactly fill the squares of positive weight. This happens just
when all of those are certain mines, and all squares of negative weight are certainly safe. So the
search can tell which weights are wrong, and only has to cancel those with the fewest clues.

A proof by *cases* supposes the opposite, and follows it until some clue cannot be satisfied.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, islice, product

from agent.proofs.steps import (
    Bound,
    Clash,
    ClueSum,
    Known,
    Otherwise,
    ProofStep,
    SumClash,
    Suppose,
    given,
)
from rules.kit.board import TOTAL, Clue
from rules.odds.counting import Budget, OverBudget, split

Terms = dict[Clue, int]  # how many times each clue is added; negative if it is subtracted
Link = tuple[Clue, ...]  # clues that share no square, and that a chain uses as if they were one
Supposed = tuple[tuple[int, bool], ...]  # the squares that a case assumes: True for a mine

_MOST_COMPARED = 4  # how many chains that end at one clue are compared
_MOST_TIMES = 3  # how often a sum may use one clue
_MOST_SUMMED = 7  # with more clues left in a case, no sum that ends it is looked for
_MOST_STEPS = 60  # nobody would read a longer proof by cases
_MOST_IN_A_RUN = 6  # a longer run of single numbers is harder to read than a sum
_MOST_TRIED = 8  # how many squares are tried, to find the shortest proof by cases


def by_one_or_two(clues: Sequence[Clue], wanted: Known | None, budget: Budget) -> list[Bound]:
    """Return a proof from one clue, or else from two. If `wanted` is None, any square will do."""
    for clue in clues:
        mine = clue.missing > 0
        if clue.missing == len(clue.unknowns) * mine and (
            wanted is None or any(wanted.get(square) == mine for square in clue.unknowns)
        ):
            return [Bound(clue.unknowns, clue.missing, clue.missing, (clue,))]
    for (a, b), sign in product(combinations(clues, 2), (1, -1)):
        budget.spend(2)
        left, spare = _add_up({a: sign, b: -sign})
        if not spare:
            certain = {square: weight > 0 for square, weight in left.items()}
            if steps := by_chain([(a,), (b,)], certain, wanted or certain, budget):
                return steps
    return []


def by_chain(links: Sequence[Link], certain: Known, wanted: Known, budget: Budget) -> list[Bound]:
    """Return the plainest chain of these links that settles a wanted square."""
    search, found = _ChainSearch(links, certain, budget), list[Bound]()
    with suppress(OverBudget):
        for last, mine in product(links, (False, True)):
            if goal := {square for square in _squares(last) if wanted.get(square) == mine}:
                chains = (end for end in search.ends(last, mine) if goal.intersection(end.squares))
                found += islice(chains, _MOST_COMPARED)
                if found and last[0].square == TOTAL:
                    break  # A count of mines reads best if it ends at the total.
    best = min(found, key=lambda end: (_effort(end), -len(end.squares)), default=None)
    return best.in_order() if best else []


def links_of(terms: Terms) -> list[Link]:
    """Return the links that a chain could make from the clues on each side of a sum."""
    links: list[Link] = [(clue,) for clue in sorted(terms)]
    for added in (True, False):
        side = [c for c in sorted(terms) if (terms[c] > 0) == added and c.square != TOTAL]
        for size in sorted({2, 3, max(len(side), 2)}):
            links += [
                link
                for link in combinations(side, size)
                if len(set(_squares(link))) == len(_squares(link))
            ]
    return links


def _squares(link: Link) -> list[int]:
    return sorted(square for clue in link for square in clue.unknowns)


def _effort(step: Bound) -> int:
    """Rate how hard a chain is to read. An exact count is easiest, and then "at most"."""
    effort = 2 * len(step.sources) - 2
    for part in step.parts:
        effort += _effort(part) + bool(part.parts) + 4 * part.by_total
        effort += 0 if part.exact else 3 if part.least and part.outside else 1
    return effort


class _ChainSearch:
    """Builds chains backwards, from the link that ends them.

    A link may leave squares out of its boxes only if they are all certain mines, or all certainly
    safe. Otherwise its bound would be too weak. The two kinds alternate along a chain.
    """

    def __init__(self, links: Sequence[Link], certain: Known, budget: Budget) -> None:
        self._certain, self._budget = certain, budget
        self._over: dict[int, list[Link]] = {}
        for link in links:
            for square in _squares(link):
                self._over.setdefault(square, []).append(link)

    def ends(self, link: Link, mine: bool) -> Iterator[Bound]:
        """Yield last steps, which show that the rest of this link is all mines, or all safe."""
        for parts, rest, _ in self._cover(_squares(link), mine, frozenset(link)):
            step = _bound(rest, link, parts, 0, mine)
            if (step.least if mine else step.most) == (held := len(rest) * mine):
                yield replace(step, least=held, most=held)

    def _cover(
        self, squares: list[int], mine: bool, used: frozenset[Clue]
    ) -> Iterator[tuple[list[Bound], list[int], frozenset[Clue]]]:
        """Yield boxes over the squares that cannot be left out, the rest, and the clues used."""
        unsettled = [square for square in squares if self._certain.get(square) != mine]
        self._budget.spend(len(unsettled) + 1 + len(squares) // 10)
        if not unsettled:
            yield [], squares, used
        choices = {s: [link for link in self._over[s] if used.isdisjoint(link)] for s in unsettled}
        # A box takes all the squares it can, or only the unsettled ones, or only those it must.
        needy = [square for square in unsettled if len(choices[square]) == 1]
        boxes = dict.fromkeys(
            (link, frozenset(_squares(link)).intersection(within))
            for link in min(choices.values(), key=len, default=[])
            for within in (squares, unsettled, needy or squares)
        )
        for link, box in boxes:
            outside = [square for square in _squares(link) if square not in box]
            others = [square for square in squares if square not in box]
            for parts, spare, now_used in self._cover(outside, not mine, used.union(link)):
                step = _bound(sorted(box), link, parts, len(spare), not mine)
                for more, rest, all_used in self._cover(others, mine, now_used):
                    yield [step, *more], rest, all_used


def _bound(box: list[int], link: Link, parts: list[Bound], spare: int, at_least: bool) -> Bound:
    """Return the one bound on a box that the chain uses, or its exact count if that is known."""
    needed = sum(clue.missing for clue in link)
    least = needed - sum(part.most for part in parts) - spare
    most = needed - sum(part.least for part in parts)
    if spare or not all(part.exact for part in parts):
        least, most = (least, len(box)) if at_least else (0, most)
    # The branches are told first, and then the tightest numbers. The total counts those last.
    if link[0].square == TOTAL:
        parts = sorted(parts, key=lambda part: (part.is_whole, not part.parts, part.squares))
    else:
        parts = sorted(parts, key=lambda part: (not part.parts, not part.exact, part.squares))
    return Bound(tuple(box), least, most, link, tuple(parts))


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
            numbers = [clue for clue, _ in added_first if clue.square != TOTAL]
            return [*(Bound(n.unknowns, n.missing, n.missing, (n,)) for n in numbers), last]
    return None


def _clashing_sum(clues: Sequence[Clue], budget: Budget) -> Terms | None:
    """Return a small sum that has too little room for its mines, if there is one."""
    for size in range(2, len(clues) + 1):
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
        proofs.append([*steps, Otherwise((square,), int(mine), int(mine), cases, tuple(clues))])
    shortest = min(proofs, key=len, default=[])
    if not 0 < len(shortest) <= _MOST_STEPS:
        raise OverBudget
    return shortest


def by_one_case(clues: Sequence[Clue], wanted: Known, budget: Budget) -> list[ProofStep]:
    """Return a proof by cases, but only if it is a short run of single numbers."""
    with suppress(OverBudget):
        _, *middle, clash, _ = steps = by_cases(clues, wanted, budget)
        is_plain = all(isinstance(step, Bound) and not step.parts for step in middle)
        if is_plain and isinstance(clash, Clash) and len(middle) <= _MOST_IN_A_RUN:
            return steps
    return []


def _refute(
    clues: Sequence[Clue], known: Known, supposed: Supposed, budget: Budget
) -> list[ProofStep]:
    """Return the steps from the last of `supposed` to a clash in every case. None is needless."""
    square, mine = supposed[-1]
    known = {**known, square: mine}
    trail: list[list[Bound]] = []
    while True:
        left = given(clues, known)
        if ending := _clash(clues, left, supposed):
            break
        unknowns = Counter(other for clue in left for other in clue.unknowns)
        steps = by_one_or_two([clue for clue in left if clue.unknowns], None, budget)
        if not steps:
            if ending := _sum_clash(clues, left, supposed, budget):
                break
            ((pivot, _),) = unknowns.most_common(1)
            for case in (True, False):
                ending += _refute(clues, known, (*supposed, (pivot, case)), budget)
            break
        trail.append(_in_case(steps[-1], supposed).in_order())
        known.update(dict.fromkeys(steps[-1].squares, steps[-1].most > 0))
    touched = {clue.square: clue.unknowns for clue in clues}
    for steps in reversed(trail):
        needed = {s for step in ending for clue in step.clues for s in touched[clue.square]}
        if not needed.isdisjoint(steps[-1].squares):
            ending = [*steps, *ending]
    return [Suppose((square,), int(mine), int(mine), suppose=supposed), *ending]


def _in_case(step: Bound, supposed: Supposed) -> Bound:
    parts = tuple(_in_case(part, supposed) for part in step.parts)
    return replace(step, parts=parts, suppose=supposed)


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
