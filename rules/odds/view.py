"""What the guesser knows of a position: the board as a player sees it, and its odds."""

from collections.abc import Container
from contextlib import suppress
from typing import Protocol

from rules.odds.counting import Budget, Constraint, Layouts, OverBudget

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
        self.risk = {square: risk for group, risk in odds.groups if risk < 1 for square in group}
        self.distinct = list(self.risk)
        inside = [square for square in board.unknowns() if square not in owners]
        self.interior = interior = set(inside if odds.interior < 1 else ())
        if interior:
            self.risk.update(dict.fromkeys(inside, odds.interior))
            self.distinct += [square for square in inside if not interior.issuperset(near[square])]
            plain = interior.difference(self.distinct)
            self.distinct += {len(near[s]): s for s in reversed(inside) if s in plain}.values()
        self._around: dict[int, tuple[int, ...]] = {}

    def around(self, square: int) -> tuple[int, ...]:
        """Return the neighbours that may be safe. A certain mine adds the same in every layout."""
        if square not in self._around:
            risk = self.risk
            self._around[square] = tuple([s for s in self.board.neighbours[square] if s in risk])
        return self._around[square]

    def safest_first(self, squares: list[int]) -> list[int]:
        """Sort the squares by risk, and then by how many unknowns they touch."""
        risk, around = self.risk, self.around
        return [s for _, _, s in sorted([(risk[s], len(around(s)), s) for s in squares])]

    def is_dead(self, square: int, layouts: Layouts, opened: Container[int] = ()) -> bool:
        """Return whether the square can show only one number, so revealing it teaches nothing.

        `layouts` are those of this position, or those after a move whose number touches `opened`.
        For speed this ignores the total of mines, so it may miss a dead square.
        """
        around, interior = self.around(square), self.interior
        for other in around:
            if other in interior and other not in opened:
                return False
        owners = layouts.owners()
        return all(part.shows_one_sum(around, square) for part in {owners[s] for s in around})

    def dead_squares(self) -> list[int]:
        """Return every dead square. With few unknowns, this also uses the total of mines."""
        layouts = self.layouts
        dead = {square for square in self.risk if self.is_dead(square, layouts)}
        layouts.budget = Budget(EXTRA_STEPS)
        if len(self.risk) <= _FEW_UNKNOWNS:
            with suppress(OverBudget):
                for square in self.risk.keys() - dead:
                    cases = layouts.cases(self.around(square), [((square,), 0)])
                    if sum(case.possible() for case in cases) == 1:
                        dead.add(square)
        return sorted(dead)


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
