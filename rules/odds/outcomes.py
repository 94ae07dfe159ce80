"""Counts what revealing a square would show, without sweeping its part of the frontier again.

A part knows the ways to reach each of its states, and the ways to finish from there. A number sees
only a few groups, so only the *window* from the first of them to the last is crossed again. There
a mine that the number sees shifts the packed polynomial much further than another mine does. So
one pass counts the layouts for every value of the number, each in its own stretch of bits.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import filterfalse
from operator import mul

from rules.odds.counting import GroupOdds, Layouts
from rules.odds.sweep import WAYS, FrontierPart, SquareGroup, cross, cross_and_tally, group_ways


@dataclass(slots=True)
class Case:
    """The layouts in which the squares that are seen hold one `number` of mines."""

    number: int
    total: int
    inside: int  # the mines on the interior squares that are seen, summed over the layouts
    terms: list[tuple[int, int]]  # the first bit of a coefficient, and the ways to fill the rest
    bits: int  # the bits of those coefficients
    taken: list[int]  # the ways in which the part and those squares take k spare mines


class Outcomes:
    """The layouts with no mine on `safe`, split by the number of mines on `seen`."""

    def __init__(self, layouts: Layouts, safe: Sequence[int], seen: Sequence[int]) -> None:
        part, self._rest, self._lacking = layouts.cut_out([*safe, *seen])
        self._rest.budget.spend(part.cost)
        self._part, self._safe = part, safe
        self._stretch = (part.most + 1) * part.width
        self._interior = tuple(filterfalse(part.squares.__contains__, seen))
        self._shifts = dict.fromkeys(part.squares.keys() & seen, part.width + self._stretch)
        self._first, self._ways = _window(part, safe, self._shifts, part.width)
        self._reached = part.to_reach[: self._first + 1]
        paths = self._reached[-1]
        for edges, ways in zip(part.edges[self._first :], self._ways):
            self._reached.append(paths := cross(paths, edges, ways))
        later = part.to_finish[self._first + len(self._ways)]
        self._packed: int = sum(map(mul, paths.values(), map(later.__getitem__, paths)))
        self._rest_totals = self._rest.totals(len(part.counts), self._lacking)
        self._tallies: list[tuple[SquareGroup, int]] | None = None

    def cases(self) -> list[Case]:
        """Return a case for each number that is possible."""
        packed, stretch = self._packed, self._stretch
        least = ((packed & -packed).bit_length() - 1) // stretch
        numbers = range(least, (packed.bit_length() - 1) // stretch + len(self._interior) + 1)
        return [case for case in map(self.case, numbers) if case.total] if packed else []

    def case(self, number: int) -> Case:
        """Return the layouts with this number of mines on the squares that are seen."""
        part, packed, stretch, rest = self._part, self._packed, self._stretch, self._rest_totals
        width, mask = part.width, (1 << part.width) - 1
        every_count = (1 << len(part.counts) * width) - 1
        terms, taken, total, inside, bits = [], [0] * len(rest), 0, 0, 0
        # `more` of the mines lie in the interior, and the others in the part.
        for more, ways in enumerate(WAYS[len(self._interior)][: number + 1]):
            bit, spare = (number - more) * stretch + part.fewest * width, more
            counts = packed >> bit & every_count
            while counts:
                if (count := counts & mask) and rest[spare]:
                    terms.append((bit, worth := ways * rest[spare]))
                    bits |= mask << bit
                    taken[spare] += ways * count
                    total += (layouts := count * worth)
                    inside += layouts * more
                counts, bit, spare = counts >> width, bit + width, spare + 1
        return Case(number, total, inside, terms, bits, taken)

    def empty_groups(self, case: Case) -> list[SquareGroup]:
        """Return the groups of `near_odds` that have no mine. This is far quicker than the odds."""
        empty = [group for group, tally in self._near_groups() if not tally & case.bits]
        return [*empty, self._interior] if self._interior and not case.inside else empty

    def near_odds(self, case: Case) -> list[tuple[SquareGroup, float]]:
        """Return the odds on the squares that are seen, and on all the squares of their parts."""
        mask, total, odds = (1 << self._part.width) - 1, case.total, []
        for group, tally in self._near_groups():
            mined = 0
            for bit, worth in case.terms:
                mined += (tally >> bit & mask) * worth
            odds.append((group, mined / total))
        if self._interior:
            odds.append((self._interior, case.inside / (total * len(self._interior))))
        return odds

    def far_odds(self, case: Case) -> GroupOdds:
        """Return the odds on all the other squares."""
        return self._rest.odds(case.taken, self._lacking)

    def _near_groups(self) -> list[tuple[SquareGroup, int]]:
        """Return each group, with the polynomial of the layouts that have a mine on one square."""
        if self._tallies is None:
            self._rest.budget.spend(self._part.tally_steps * (1 + len(self._shifts)))
            self._tallies = [*self._tally_forwards(), *self._tally_backwards()]
        return self._tallies

    def _tally_forwards(self) -> Iterator[tuple[SquareGroup, int]]:
        """Tally the groups after the window."""
        part, paths = self._part, self._reached[-1]
        for at in range(len(self._reached) - 1, len(part.groups)):
            ways, mined = part.plain_ways[at]
            paths, tally = cross_and_tally(
                paths, part.edges[at], ways, mined, part.to_finish[at + 1]
            )
            yield part.groups[at], tally

    def _tally_backwards(self) -> Iterator[tuple[SquareGroup, int]]:
        """Tally the groups in the window and before it."""
        part, shifts, reached = self._part, self._shifts, self._reached
        paths, changed = part.to_finish[len(reached) - 1], {*shifts, *self._safe}
        for at in reversed(range(len(reached) - 1)):
            later, edges, group = paths, part.edges_back[at], part.groups[at]
            if changed.isdisjoint(group):
                ways, mined = part.plain_ways[at]
                paths, tally = cross_and_tally(later, edges, ways, mined, reached[at])
                yield group, tally
                continue
            # The squares that are seen now differ from the others, so each kind has its own tally.
            seen = tuple(filter(shifts.__contains__, group))
            unseen = tuple(filterfalse(changed.__contains__, group))
            both = (part.width + self._stretch,) * len(seen) + (part.width,) * len(unseen)
            for own, own_last in (unseen, both), (seen, both[::-1]):
                if own:
                    paths, tally = cross_and_tally(later, edges, *group_ways(own_last), reached[at])
                    yield own, tally
            if not both:
                paths = cross(later, edges, self._ways[at - self._first])


def shows_one_number(
    layouts: Layouts,
    safe: Sequence[int],
    around: Sequence[int],
    seen: Sequence[int] = (),
    number: int = 0,
) -> bool:
    """Return whether `around` holds equally many mines in all layouts with none on `safe`.

    Only the layouts with `number` mines on `seen` count. The total of mines is ignored.
    """
    owners = layouts.owners()
    parts = {owners[square] for square in (*around, *seen) if square in owners}
    width = sum([part.width for part in parts]) + len(around) + len(seen) + 1
    stretch = (len(around) + 1) * width
    shifts = dict.fromkeys(around, width)
    shifts.update([(square, shifts.get(square, 0) + stretch) for square in seen])
    packed = 1
    for square, shift in shifts.items():
        if square not in owners and square not in safe:
            packed += packed << shift
    for part in parts:
        first, window = _window(part, safe, shifts, 0)
        paths = dict.fromkeys(part.to_finish[first], 1)
        for edges, ways in zip(part.edges[first:], window):
            paths = cross(paths, edges, ways)
        packed *= sum(paths.values())
    sums = packed >> number * stretch & (1 << stretch) - 1
    return ((sums & -sums).bit_length() - 1) // width == (sums.bit_length() - 1) // width


def _window(
    part: FrontierPart, safe: Collection[int], shifts: Mapping[int, int], usual: int
) -> tuple[int, list[list[int]]]:
    """Return the index of the window's first group, and the ways to fill each group in it.

    A mine shifts the polynomial by its square's entry of `shifts`, or else by `usual`.
    """
    touched = {part.squares[square] for square in (*safe, *shifts) if square in part.squares}
    if not touched:
        return 0, []
    first, window = min(touched), []
    for at in range(first, max(touched) + 1):
        group = part.groups[at]
        if at in touched:
            own: tuple[int, ...] = ()
            for square in group:
                if square not in safe:
                    own += (shifts.get(square, usual),)
        else:
            own = (usual,) * len(group)
        window.append(group_ways(own)[0])
    return first, window
