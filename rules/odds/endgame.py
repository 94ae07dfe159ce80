"""Finds the best play in an end game, by searching the game tree over a list of its layouts.

A set of layouts is an integer with one bit for each layout. All layouts are equally likely, so
the best strategy is the one that wins in the most of them.
"""

from collections.abc import Callable, Iterable, Sequence

from rules.odds.counting import Budget

# A square, the layouts in which it is safe, and those layouts split by the number it shows.
Reveal = tuple[int, int, list[int]]


class Endgame:
    """The search for one position. Its methods share their work, and may raise OverBudget."""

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
        """Return the square to reveal, and how many layouts best play wins.

        The square is None if all squares are dead. Then any guess is as good as another.
        """
        wins = self._wins(self._everything, self._reveals, 0)
        return self._best.get(self._everything), wins

    def after(self, square: int) -> int:
        """Return how many layouts best play wins if it begins with this square."""
        split = next(reveal[2] for reveal in self._reveals if reveal[0] == square)
        return sum(self._wins(part, self._reveals, 0) for part in split)

    def _wins(self, left: int, reveals: list[Reveal], to_beat: int) -> int:
        """Return how many of the layouts `left` best play wins.

        If that is not more than `to_beat`, the result is only an upper bound.
        """
        if left in self._exact:
            return self._exact[left]
        if self._at_most.get(left, to_beat + 1) <= to_beat:
            return self._at_most[left]
        self._budget.spend(len(reveals))
        guesses: list[Reveal] = []
        safe_square, outcomes = -1, [left]
        for square, safe, numbers in reveals:
            if not (safe := safe & left):
                continue
            split = []
            for number in numbers:
                if part := number & safe:
                    if part == safe:  # a dead square stays dead, so later moves skip it too
                        break
                    split.append(part)
            else:
                if safe != left:
                    guesses.append((square, safe, split))
                elif safe_square < 0:
                    safe_square, outcomes = square, split
                else:  # it is never wrong to reveal all the safe squares at once
                    safe_square = square
                    outcomes = [both for a in outcomes for b in split if (both := a & b)]
        if safe_square >= 0:
            tries = [(safe_square, left, outcomes)]
        else:
            tries = sorted(guesses, key=lambda guess: -guess[1].bit_count())
        most = max(to_beat, 0 if tries else 1)
        for square, safe, split in tries:
            # `bound` starts at the layouts that a move survives, and falls by each one lost later.
            bound = safe.bit_count()
            if bound <= most:
                break
            for part in sorted(split, key=int.bit_count, reverse=True):
                size = part.bit_count()
                if size > 1:
                    needed = size - bound + most
                    bound -= size - self._wins(part, guesses, needed if needed > 0 else 0)
                if bound <= most:
                    break
            else:
                most, self._best[left] = bound, square
        (self._exact if most > to_beat else self._at_most)[left] = most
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
