"""Counts what revealing a square would show, without sweeping its part of the frontier again.

A part knows the ways to reach each of its states, and the ways to finish from there. A number sees
only a few groups, so only the *window* from the first of them to the last is crossed again. There
a mine that the number sees shifts the packed polynomial much further than another mine does. So
one pass counts the layouts for every value of the number, each in its own stretch of bits.
"""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from operator import mul

from rules.odds.counting import GroupOdds, Layouts
from rules.odds.sweep import WAYS, FrontierPart, SquareGroup, cross, cross_and_tally, group_ways


class Outcomes:
    """The layouts with no mine on `safe`, split by the number of mines on `seen`."""

    def __init__(self, layouts: Layouts, safe: Sequence[int], seen: Sequence[int]) -> None:
        part, self._rest = layouts.cut_out([*safe, *seen])
        self._part, self._safe = part, safe
        self._interior = tuple([square for square in seen if square not in part.squares])
        width, stretch = part.width, (part.most + 1) * part.width
        self._shifts = {square: width + stretch for square in seen if square in part.squares}
        self._first, self._ways = _window(part, safe, self._shifts, width)
        self._rest.budget.spend(part.cost)
        self._reached = [part.to_reach[self._first]]
        for edges, ways in zip(part.edges[self._first :], self._ways):
            self._reached.append(cross(self._reached[-1], edges, ways))
        later = part.to_finish[self._first + len(self._ways)]
        packed = sum([paths * later[state] for state, paths in self._reached[-1].items()])

        # A term is the seen mines, the spare mines and the first bit of a coefficient above zero.
        mask = (1 << width) - 1
        self._terms = [
            (held, spare, bit)
            for held in range(packed.bit_length() // stretch + 1)
            for spare in range(len(part.counts))
            if packed >> (bit := held * stretch + (part.fewest + spare) * width) & mask
        ]
        self._counts = [packed >> bit & mask for _, _, bit in self._terms]
        self._rest_totals = self._rest.totals(len(part.counts) + len(self._interior))
        self._worths: dict[int, list[int]] = {}

    def numbers(self) -> range:
        """Return a range that holds every number that is possible."""
        terms = self._terms
        return range(terms[0][0], terms[-1][0] + len(self._interior) + 1) if terms else range(0)

    def total(self, number: int) -> int:
        """Return how many layouts have this number of mines on the squares that are seen."""
        return sum(map(mul, self._counts, self._worth(number)))

    def _worth(self, number: int) -> list[int]:
        """Return, for each term, the ways to fill the squares outside the part."""
        if number not in self._worths:
            ways, rest, most = WAYS[len(self._interior)], self._rest_totals, len(self._interior)
            self._worths[number] = [
                ways[more] * rest[spare + more] if 0 <= (more := number - held) <= most else 0
                for held, spare, _ in self._terms
            ]
        return self._worths[number]

    def near_odds(self, number: int) -> list[tuple[SquareGroup, float]]:
        """Return the odds on the squares that are seen, and on all the squares of their parts."""
        worth, total = self._worth(number), self.total(number)
        odds = [(group, sum(map(mul, tally, worth)) / total) for group, tally in self._tallies]
        if self._interior:
            more = [number - held for held, _, _ in self._terms]
            mines = sum(map(mul, map(mul, self._counts, more), worth))
            odds.append((self._interior, mines / (total * len(self._interior))))
        return odds

    def far_odds(self, number: int) -> GroupOdds:
        """Return the odds on all the other squares."""
        ways, taken = WAYS[len(self._interior)], [0] * len(self._rest_totals)
        for (held, spare, _), count in zip(self._terms, self._counts):
            if 0 <= (more := number - held) < len(ways):
                taken[spare + more] += count * ways[more]
        return self._rest.odds(taken)

    @cached_property
    def _tallies(self) -> list[tuple[SquareGroup, list[int]]]:
        """Each group, with the layouts of each term that have a mine on one square of it."""
        part, shifts, first, found = self._part, self._shifts, self._first, []
        self._rest.budget.spend(part.tally_steps * (1 + len(shifts)))
        end, plain, paths = first + len(self._ways), part.plain_ways, self._reached[-1]
        for at in range(end, len(plain)):
            ways, mined = plain[at]
            paths, tally = cross_and_tally(
                paths, part.edges[at], ways, mined, part.to_finish[at + 1]
            )
            found.append((part.groups[at], tally))
        paths, reached = part.to_finish[end], part.to_reach[:first] + self._reached
        for at in reversed(range(end)):
            later, edges, group = paths, part.edges_back[at], part.groups[at]
            if at < first or self._ways[at - first] is plain[at][0]:
                paths, tally = cross_and_tally(later, edges, *plain[at], reached[at])
                found.append((group, tally))
                continue
            # The squares that are seen now differ from the others, so each kind has its own tally.
            seen = [square for square in group if square in shifts]
            unseen = [
                square for square in group if square not in shifts and square not in self._safe
            ]
            for others, own in (seen, unseen), (unseen, seen):
                if own:
                    ways, mined = group_ways(
                        tuple([shifts.get(s, part.width) for s in others + own])
                    )
                    paths, tally = cross_and_tally(later, edges, ways, mined, reached[at])
                    found.append((tuple(own), tally))
            if paths is later:
                paths = cross(later, edges, self._ways[at - first])
        mask, bits = (1 << part.width) - 1, [bit for _, _, bit in self._terms]
        return [(group, [tally >> bit & mask for bit in bits]) for group, tally in found]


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
    index = part.squares
    touched = {index[square] for square in (*safe, *shifts) if square in index}
    if not touched:
        return 0, []
    first, window = min(touched), []
    for at, group in enumerate(part.groups[first : max(touched) + 1], first):
        if at in touched:
            own = tuple([shifts.get(square, usual) for square in group if square not in safe])
        else:
            own = (usual,) * len(group)
        window.append(group_ways(own)[0])
    return first, window
