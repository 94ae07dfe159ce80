"""Best play, by searching the game tree over a list of layouts.

A set of layouts is an integer with a bit for each. All are equally likely, so the
chance to win is the number that a strategy wins, over the number there are.
"""

from collections.abc import Callable, Iterable, Sequence
from operator import itemgetter

from rules.odds.counting import Budget

# A square, the layouts in which it is safe, and those again, split by the number it shows.
Reveal = tuple[int, int, list[int]]


class Endgame:
    """Questions about one position, which share their work. Each may raise OverBudget."""

    def __init__(
        self,
        layouts: Sequence[Iterable[int]],
        squares: Sequence[int],
        around: Callable[[int], Iterable[int]],
        budget: Budget,
    ) -> None:
        self._everything = (1 << len(layouts)) - 1
        self._reveals = _reveals(layouts, squares, around)
        self._budget = budget
        self._exact: dict[int, int] = {}
        self._at_most: dict[int, int] = {}
        self._best: dict[int, int] = {}

    def best(self) -> tuple[int | None, int]:
        """The square to reveal, and how many layouts best play wins.

        The square is None if all are dead: then any guess is as good as another.
        """
        wins = self._wins(self._everything, self._reveals, 0)
        return self._best.get(self._everything), wins

    def after(self, square: int) -> int:
        """How many layouts best play wins, if it begins with this square."""
        split = next(reveal[2] for reveal in self._reveals if reveal[0] == square)
        return sum(self._wins(part, self._reveals, 0) for part in split)

    def _wins(self, left: int, reveals: list[Reveal], floor: int) -> int:
        """How many of `left` best play wins. If no more than `floor`, only a bound on that."""
        if left in self._exact:
            return self._exact[left]
        if self._at_most.get(left, floor + 1) <= floor:
            return self._at_most[left]
        self._budget.spend(len(reveals))
        living: list[Reveal] = []
        free, told = -1, [left]
        for square, safe, numbers in reveals:
            if safe := safe & left:
                split = [part for number in numbers if (part := number & left)]
                if len(split) < 2:  # a dead square stays dead, so it is dropped for good
                    continue
                if safe != left:
                    living.append((square, safe, split))
                else:  # safe squares that tell something are never wrong to take, all at once
                    free, told = square, [both for a in told for b in split if (both := a & b)]
        tries = [(o[1].bit_count(), o) for o in ([(free, left, told)] if free >= 0 else living)]
        tries.sort(key=itemgetter(0), reverse=True)
        most = max(floor, 0 if tries else 1)
        for bound, (square, _, split) in tries:
            if bound <= most:
                break
            for part in sorted(split, key=int.bit_count, reverse=True):
                size = part.bit_count()
                if size == 1:
                    continue
                bound -= size - self._wins(part, living, max(size - bound + most, 0))
                if bound <= most:
                    break
            else:
                most, self._best[left] = bound, square
        (self._exact if most > floor else self._at_most)[left] = most
        return most


def _reveals(
    layouts: Sequence[Iterable[int]], squares: Sequence[int], around: Callable[[int], Iterable[int]]
) -> list[Reveal]:
    mined = dict.fromkeys(squares, 0)
    for index, mines in enumerate(layouts):
        bit = 1 << index
        for square in mines:
            if square in mined:
                mined[square] |= bit
    everything = (1 << len(layouts)) - 1
    reveals = []
    for square in squares:
        by_number = [everything & ~mined[square]]
        for other in around(square):
            mine = mined.get(other, 0)
            by_number = [a & ~mine | b & mine for a, b in zip([*by_number, 0], [0, *by_number])]
        reveals.append((square, everything & ~mined[square], list(filter(None, by_number))))
    return reveals
