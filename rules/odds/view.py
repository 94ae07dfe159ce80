"""What the guesser knows of a position: the board as a player sees it, and its odds."""

from contextlib import suppress
from functools import cache, lru_cache
from itertools import chain, islice
from typing import Protocol

from rules.odds.counting import Budget, Constraint, Layouts, OverBudget
from rules.odds.outcomes import Outcomes, shows_one_number

UNKNOWN = -4  # the status of a hidden square with no flag
EXTRA_STEPS = 2_000_000  # the budget for each search that follows the count
_FEW_UNKNOWNS = 150  # with more, the total of mines hardly ever decides a number


class BoardView(Protocol):
    """The parts of a `Board` that the guesser reads. None of them shows a hidden mine."""

    rows: int
    cols: int
    neighbours: tuple[tuple[int, ...], ...]  # by square id
    status: list[int]  # by square id: its number, or below 0 if it shows none
    mines_left: int
    unknowns_left: int

    @property
    def constraints(self) -> dict[int, Constraint]:
        """The constraint of each number, by the id of its square."""

    def unknowns(self) -> list[int]: ...

    def unknowns_around(self, square: int) -> tuple[int, ...]: ...


class SquareOdds:
    """The odds of a position. `risk` is the chance of a mine on each unknown that may be safe.

    Most interior squares touch only other interior squares, and those with equally many neighbours
    are equally good guesses. So `distinct` lists one of each such kind, and all the other squares.
    """

    def __init__(self, board: BoardView, layouts: Layouts) -> None:
        self.board = board
        self.layouts = layouts
        self.total = layouts.total()
        odds, owners, near = layouts.odds(), layouts.owners(), board.neighbours
        self.risk = dict.fromkeys(board.unknowns() if odds.interior < 1 else (), odds.interior)
        self.interior = interior = set(self.risk).difference(owners)
        self.distinct: list[int] = []
        for group, chance in odds.groups:
            for square in group:
                if chance < 1:
                    self.risk[square] = chance
                    self.distinct.append(square)
                else:
                    self.risk.pop(square, None)
        if interior:
            flags = [square for square, shown in enumerate(board.status) if UNKNOWN < shown < 0]
            border = interior.intersection(chain(*map(near.__getitem__, (*owners, *flags))))
            self.distinct += border
            is_plain = (interior - border).__contains__
            for alike in _by_neighbours(board.rows, board.cols):
                self.distinct += islice(filter(is_plain, alike), 1)
        # The neighbours that may be safe. A certain mine adds the same in every layout.
        risk = self.risk
        self.around = cache(
            board.unknowns_around
            if len(risk) == board.unknowns_left
            else lambda square: tuple(filter(risk.__contains__, near[square]))
        )

    def safest_first(self, squares: list[int]) -> list[int]:
        """Sort the squares by risk, and then by how many unknowns they touch."""
        risks, touched = map(self.risk.__getitem__, squares), map(len, map(self.around, squares))
        return [square for _, _, square in sorted(zip(risks, touched, squares))]

    def is_dead(self, square: int, revealed: int | None = None, number: int = 0) -> bool:
        """Return whether the square can show only one number, so revealing it teaches nothing.

        With `revealed`, the answer is for the position after that square has shown this `number`.
        For speed this ignores the total of mines, so it may miss a dead square.
        """
        around, safe = self.around(square), [square]
        seen: tuple[int, ...] = ()
        if revealed is not None:
            safe, seen = [square, revealed], self.around(revealed)
        if self.interior.intersection(around).difference(safe, seen):
            return False
        return shows_one_number(self.layouts, safe, around, seen, number)

    def dead_squares(self) -> list[int]:
        """Return every dead square. With few unknowns, this also uses the total of mines."""
        layouts = self.layouts
        dead = {square for square in self.risk if self.is_dead(square)}
        layouts.budget = Budget(EXTRA_STEPS)
        if len(self.risk) <= _FEW_UNKNOWNS:
            with suppress(OverBudget):
                for square in self.risk.keys() - dead:
                    if len(Outcomes(layouts, (square,), self.around(square)).cases()) == 1:
                        dead.add(square)
        return sorted(dead)


@lru_cache(maxsize=16)
def _by_neighbours(rows: int, cols: int) -> list[list[int]]:
    """Return the squares of a board, grouped by how many neighbours they have."""
    kinds: dict[int, list[int]] = {}
    for row in range(rows):
        height = 1 + (row > 0) + (row < rows - 1)
        for col in range(cols):
            width = 1 + (col > 0) + (col < cols - 1)
            kinds.setdefault(height * width, []).append(row * cols + col)
    return list(kinds.values())


def estimated_risks(board: BoardView) -> dict[int, float]:
    """Return rough chances of a mine, for when exact counting is over its budget.

    Each unknown starts at the mean density. The chances around each number are then scaled, again
    and again, so that they add up to it.
    """
    density = board.mines_left / board.unknowns_left
    risk = dict.fromkeys(board.unknowns(), density)
    constraints = sorted(set(board.constraints.values()))
    for _ in range(12):
        for squares, missing in constraints:
            held = sum([risk[square] for square in squares])
            for square in squares:
                if held > missing:
                    risk[square] *= missing / held
                elif held < missing:
                    scale = (len(squares) - missing) / (len(squares) - held)
                    risk[square] = 1 - (1 - risk[square]) * scale
    return risk
