"""Counts exactly the layouts of mines that fit some constraints. It knows no geometry.

`LayoutCounter` splits the constraints into parts that share no square, and counts each part by
the number of mines that it uses. `Layouts` then combines the parts with the *interior*, which is
the squares under no constraint, so that the mines add up to the total. All counts are integers.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, reduce
from itertools import combinations
from math import comb, perm, prod
from operator import add, mul, or_
from typing import NamedTuple

from rules.odds.sweep import MOST_BYTES, Budget, Constraint, FrontierPart, OverBudget, SquareGroup

__all__ = ["MOST_BYTES", "Budget", "Constraint", "OverBudget"]

DEFAULT_BUDGET = 3_000_000


class LayoutCounter:
    """Counts the positions of one game. Most parts outlast a move, so they are cached.

    A cached part costs the same steps again, so no answer depends on the cache.
    """

    def __init__(self, budget: int = DEFAULT_BUDGET) -> None:
        self.budget = budget
        # The value is the counted part, or else the largest budget that was too small for it.
        self._cache: dict[tuple[Constraint, ...], FrontierPart | int] = {}
        self._last: tuple[list[Constraint], list[tuple[Constraint, ...]], int] = [], [], 0

    def count(
        self, constraints: Iterable[Constraint], unknowns: int, mines: int | None
    ) -> "Layouts":
        """Return the layouts of `mines` mines on `unknowns` squares that fit the constraints."""
        budget = Budget(self.budget)
        cached, self._cache = self._cache, {}
        parts: list[FrontierPart] = []
        uncounted: list[Constraint] = []
        bytes_left = MOST_BYTES
        if (listed := list(constraints)) != self._last[0]:  # A guess follows `combinations`.
            squares = {square for members, _ in listed for square in members}
            self._last = listed, sorted(split(listed), key=len), len(squares)
        _, sets, covered = self._last
        for linked in sets:
            allowed, found = budget.steps, cached.get(linked, -1)
            try:
                if isinstance(found, FrontierPart):
                    budget.spend(found.cost)
                elif found >= allowed:
                    budget.spend(allowed + 1)
                else:
                    found = FrontierPart.count(linked, budget, bytes_left)
            except OverBudget:
                budget.steps = 0
                uncounted += linked
                self._cache[linked] = allowed
            else:
                assert isinstance(found, FrontierPart)
                parts.append(found)
                bytes_left -= found.size
                self._cache[linked] = found
        return Layouts(parts, unknowns - covered, mines, budget, uncounted)


def split(constraints: Iterable[Constraint]) -> list[tuple[Constraint, ...]]:
    """Return the distinct constraints in sorted sets. No two sets share a square."""
    distinct = sorted(set(constraints))
    over: dict[int, list[Constraint]] = {}
    for constraint in distinct:
        for square in constraint[0]:
            over.setdefault(square, []).append(constraint)
    parts = []
    for constraint in distinct:
        if constraint[0][0] not in over:
            continue
        linked, pending = {constraint}, [constraint]
        while pending:
            for square in pending.pop()[0]:
                for other in over.pop(square, ()):
                    if other not in linked:
                        linked.add(other)
                        pending.append(other)
        parts.append(tuple(sorted(linked)))
    return parts


class ForcedSquares(NamedTuple):
    """Squares that are all mines, or all safe, in every layout."""

    mine: bool
    squares: tuple[int, ...]
    part: FrontierPart | None  # None for the interior
    by_total: bool = False  # whether it takes the total of mines to show this


class GroupOdds(NamedTuple):
    """The chance of a mine on each square of a group, and on each interior square."""

    groups: list[tuple[SquareGroup, float]]
    interior: float


class Layouts:
    """All the layouts of a position: `mines` shared among the `parts` and `interior` squares.

    `uncounted` holds the constraints for which the budget ran out. If there are any, only `certain`
    gives an answer, and the other methods raise OverBudget. If the total of mines is not known,
    only `possible` and `certain` may be used.
    """

    def __init__(
        self,
        parts: list[FrontierPart],
        interior: int,
        mines: int | None,
        budget: Budget,
        uncounted: Sequence[Constraint] = (),
    ) -> None:
        self.parts = parts
        self.interior = interior
        self.mines = mines
        self.budget = budget
        self.uncounted = uncounted
        # The *spare* mines are those that are left when every part takes its fewest.
        self._spare = (mines or 0) - sum([part.fewest for part in parts])
        self._products: list[list[int]] = []
        self._owners: dict[int, FrontierPart] | None = None
        self._cuts: dict[frozenset[FrontierPart], tuple[FrontierPart, Layouts]] = {}
        self._totals: list[list[int]] = []

    def owners(self) -> dict[int, FrontierPart]:
        """Return the part that each counted square is in."""
        if self._owners is None:
            self._owners = {square: part for part in self.parts for square in part.squares}
        return self._owners

    def _reachable(self) -> list[int]:
        """Return bit sets. Bit k of entry i is set if the first i parts can take k spare mines."""
        reach = [1]
        for part in self.parts:
            sums = 0
            for extra, ways in enumerate(part.counts):
                if ways:
                    sums |= reach[-1] << extra
            reach.append(sums)
        return reach

    def _fit_interior(self) -> int:
        """Return a bit set. Bit k is set if the interior can take all but k spare mines."""
        if self._spare < 0:
            return 0
        return (2 << self._spare) - (1 << max(self._spare - self.interior, 0))

    def possible(self) -> bool:
        if self.mines is None:
            return all(part.counts for part in self.parts)
        return bool(self._reachable()[-1] & self._fit_interior())

    def certain(self, unknowns: Iterable[int]) -> list[ForcedSquares]:
        """Return every certain square. This asks only what is possible, so it needs no odds."""
        found = []
        for part in self.parts:
            found += _forced_squares(part.settled, part, by_total=False)
        if self.uncounted or self.mines is None:
            return found
        reach, wanted = self._reachable(), self._fit_interior()
        taken = reach[-1] & wanted
        if self.interior and taken.bit_count() == 1:
            inside = self._spare - (taken.bit_length() - 1)
            if inside in (0, self.interior):
                owners = self.owners()
                interior = tuple([square for square in unknowns if square not in owners])
                found.append(ForcedSquares(inside > 0, interior, None, by_total=True))
        for part, before in zip(self.parts[::-1], reach[-2::-1]):
            extras = [extra for extra, ways in enumerate(part.counts) if ways]
            allowed = [extra for extra in extras if wanted >> extra & before]
            if allowed != extras:
                found += self._certain_by_total(part, allowed)
            wanted = reduce(or_, [wanted >> extra for extra in extras], 0)
        return found

    def _certain_by_total(self, part: FrontierPart, allowed: list[int]) -> list[ForcedSquares]:
        """Return the squares that are certain only because the part's spare mines are `allowed`."""
        try:
            tallies = part.tallies(self.budget)
        except OverBudget:
            self.uncounted = [*self.uncounted, *part.constraints]
            return []
        ways = sum(part.counts[extra] for extra in allowed)
        already = dict(part.settled)
        settled = []
        for group, tally in zip(part.groups, tallies):
            held = sum(tally[extra] for extra in allowed)
            if held in (0, ways) and group not in already:
                settled.append((group, held > 0))
        return _forced_squares(settled, part, by_total=True)

    def _running_products(self) -> list[list[int]]:
        """Return the running products of the counts of the parts whose mines can vary."""
        if not self._products:
            if self.uncounted:
                raise OverBudget
            running = [[1]]
            for part in self.parts:
                if len(part.counts) != 1:
                    self.budget.spend(self._steps_for(len(running[-1]) * len(part.counts)))
                    running.append(_multiply(running[-1], part.counts))
            self._products = running
        return self._products

    def _steps_for(self, products: int) -> int:
        """Return the cost of so many multiplications. The integers grow with the board."""
        return products * (4000 + self.interior * (1 + len(self.parts) // 30)) // 8000

    def total(self) -> int:
        """Return how many layouts there are."""
        return self._count(self.interior, 1)[0]

    def _count(self, interior: int, length: int) -> list[int]:
        product = self._running_products()[-1]
        ways = _binomials(interior, self._spare, len(product) + length - 1)
        fixed = prod([part.counts[0] for part in self.parts if len(part.counts) == 1])
        return [fixed * each for each in _weigh(product, ways, length)]

    def totals(self, length: int, lacking: int) -> list[int]:
        """Return the layouts with k mines fewer, for each k below `length + lacking`.

        They lack so many squares of the interior, which is 9 at most.
        """
        if not self._totals or len(self._totals[0]) != length:
            most = min(self.interior, 9)
            rows = [self._count(self.interior - most, length + most)]
            for _ in range(most):  # One more square is either safe or a mine.
                rows.append(list(map(add, rows[-1], rows[-1][1:])))
            self._totals = rows[::-1]
        return self._totals[lacking]

    def odds(self, elsewhere: Sequence[int] = (1,), lacking: int = 0) -> GroupOdds:
        """Return the odds, without `lacking` squares of the interior.

        Other squares take k of the mines in `elsewhere[k]` ways.
        """
        interior = self.interior - lacking
        running = self._running_products()
        index, length = len(running) - 1, len(running[-1])
        ways = _binomials(interior, self._spare, length + len(elsewhere) - 1)
        weights = _weigh(elsewhere, ways, length)
        total = sum(map(mul, running[-1], weights))
        held = list(map(mul, ways, range(self._spare, -1, -1)))
        inside = sum(map(mul, running[-1], _weigh(elsewhere, held, length)))
        groups = []
        for part in reversed(self.parts):
            if len(part.counts) == 1:
                worth, whole = [1], part.counts[0]
            else:
                # `weights[k]` counts the ways to finish if the parts up to this one take k spare
                # mines. `worth[k]` counts the ways to fill all the rest if this part takes k.
                index -= 1
                before, counts, whole = running[index], part.counts, total
                self.budget.spend(self._steps_for(2 * len(before) * len(counts)))
                worth = _weigh(before, weights, len(counts))
                weights = _weigh(counts, weights, len(before)) if index else []
            groups += [
                (group, sum(map(mul, tally, worth)) / whole)
                for group, tally in zip(part.groups, part.tallies(self.budget))
            ]
        return GroupOdds(groups, inside / (total * interior) if interior else 1.0)

    def cut_out(self, squares: Iterable[int]) -> tuple[FrontierPart, "Layouts", int]:
        """Return the parts that hold these squares, joined into one, and the layouts of the rest.

        The rest lacks the fewest mines that the part can take. The last value is how many of the
        squares are in the interior.
        """
        owners = list(map(self.owners().get, squares))
        if (touched := frozenset(filter(None, owners))) not in self._cuts:
            part = FrontierPart.joined([part for part in self.parts if part in touched])
            if len(touched) > 1:
                self.budget.spend(part.tally_steps)
            others = [other for other in self.parts if other not in touched]
            mines = (self.mines or 0) - part.fewest
            rest = Layouts(others, self.interior, mines, self.budget, self.uncounted)
            self._cuts[touched] = part, rest
        part, rest = self._cuts[touched]
        rest.budget = self.budget
        return part, rest, owners.count(None)

    def given(self, known: Sequence[Constraint]) -> "Layouts":
        """Return the layouts that also satisfy these constraints."""
        touched, rest, inside = self.cut_out({s for squares, _ in known for s in squares})
        part = FrontierPart.count([*known, *touched.constraints], self.budget)
        return Layouts([*rest.parts, part], self.interior - inside, self.mines, self.budget)

    def example(self, unknowns: Iterable[int]) -> list[int]:
        """Return the mines of one layout. There must be a layout."""
        owners, reach = self.owners(), self._reachable()
        spare = (reach[-1] & self._fit_interior()).bit_length() - 1
        mines = [square for square in unknowns if square not in owners][: self._spare - spare]
        for part, before in zip(self.parts[::-1], reach[-2::-1]):
            counts = enumerate(part.counts[: spare + 1])
            extra = next(k for k, ways in counts if ways and before >> spare - k & 1)
            mines += next(part.layouts(part.fewest + extra))
            spare -= extra
        return mines

    def each(self, unknowns: Iterable[int]) -> Iterator[tuple[int, ...]]:
        """Yield every layout, as the squares that hold its mines. Use it if `total` is small."""
        if self.uncounted:
            raise OverBudget
        owners, reach = self.owners(), self._reachable()
        interior = [square for square in unknowns if square not in owners]
        # An entry has the number of parts left to fill, their spare mines, and the mines placed.
        stack = [
            (len(self.parts), self._spare - inside, placed)
            for inside in range(min(self._spare, len(interior)) + 1)
            if reach[-1] >> self._spare - inside & 1
            for placed in combinations(interior, inside)
        ]
        known: dict[tuple[int, int], list[tuple[int, ...]]] = {}
        while stack:
            left, spare, placed = stack.pop()
            if not left:
                yield placed
                continue
            part = self.parts[left - 1]
            for extra in range(min(spare + 1, len(part.counts))):
                if reach[left - 1] >> spare - extra & 1:
                    if (left, extra) not in known:
                        known[left, extra] = list(part.layouts(part.fewest + extra))
                    stack += [(left - 1, spare - extra, placed + own) for own in known[left, extra]]


def _forced_squares(
    settled: Iterable[tuple[SquareGroup, bool]], part: FrontierPart, by_total: bool
) -> list[ForcedSquares]:
    squares: dict[bool, list[int]] = {False: [], True: []}
    for group, mine in settled:
        squares[mine] += group
    return [
        ForcedSquares(mine, tuple(sorted(found)), part, by_total)
        for mine, found in squares.items()
        if found
    ]


def _multiply(first: list[int], second: list[int]) -> list[int]:
    """Multiply two polynomials."""
    if first == [1] or not second:
        return second
    product = [0] * (len(first) + len(second) - 1)
    for offset, factor in enumerate(second):
        for index, ways in enumerate(first, offset):
            product[index] += ways * factor
    return product


def _weigh(counts: Sequence[int], ways: list[int], length: int) -> list[int]:
    """Return the sum of `counts[i] * ways[k + i]` over i, for each k below `length`."""
    if len(counts) == 1 == counts[0]:
        return ways[:length]
    size = len(counts)
    return [sum(map(mul, counts, ways[k : k + size])) for k in range(length)]


@lru_cache(maxsize=512)
def _binomials(squares: int, mines: int, length: int) -> list[int]:
    """Return `comb(squares, mines - k)` for each k below `length`."""
    row = []
    ways = 0
    for placed in range(mines, mines - length, -1):
        if not 0 <= placed <= squares:
            ways = 0
        else:
            ways = ways * (placed + 1) // (squares - placed) if ways else _comb(squares, placed)
        row.append(ways)
    return row


def _comb(squares: int, mines: int) -> int:
    """Return `comb(squares, mines)`. It is slow on a large board, so start from a cached one."""
    safe = squares - mines
    odd_mines, odd_safe = mines % 64, safe % 64
    near = _cached_comb(squares - odd_mines - odd_safe, mines - odd_mines)
    steps = perm(squares, odd_mines + odd_safe)
    return near * steps // (perm(mines, odd_mines) * perm(safe, odd_safe))


_cached_comb = lru_cache(maxsize=64)(comb)


def smallest_conflict(constraints: Sequence[Constraint], steps: int) -> list[Constraint]:
    """Given constraints that no layout fits, drop all that are not needed for the conflict.

    If the steps run out, return the smallest conflict found so far.
    """
    budget = Budget(steps)
    conflict = list(constraints)
    size = len(conflict)
    with suppress(OverBudget):
        while size > 1:
            size = (size + 1) // 2
            start = 0
            while start < len(conflict):
                rest = conflict[:start] + conflict[start + size :]
                if rest and not FrontierPart.count(rest, budget).counts:
                    conflict = rest
                else:
                    start += size
    return conflict
