"""What the guesser knows of a position."""

from collections.abc import Container
from contextlib import suppress
from typing import Protocol

from rules.odds.counting import Budget, Constraint, Layouts, OverBudget

UNKNOWN = -4  # the status of a hidden square with no flag


class BoardView(Protocol):
    rows: int
    cols: int
    neighbours: tuple[tuple[int, ...], ...]  # by square id
    status: list[int]  # by square id: its number, or below 0 if it shows none
    mines_left: int
    unknowns_left: int

    @property
    def constraints(self) -> dict[int, Constraint]:
        """By the id of its number."""

    def unknowns(self) -> list[int]: ...

    def unknowns_around(self, square: int) -> tuple[int, ...]: ...


class SquareOdds:
    """`risk` is the chance of a mine, for each unknown that may be safe.

    Most of the interior is *plain*: it touches nothing but more interior. `distinct` holds
    the other squares, and one plain square for each count of neighbours.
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
        """The neighbours that may be safe. The others add the same to its number every time."""
        if square not in self._around:
            risk = self.risk
            self._around[square] = tuple([s for s in self.board.neighbours[square] if s in risk])
        return self._around[square]

    def safest_first(self, squares: list[int]) -> list[int]:
        """Of equals, the one with the fewest unknowns around it."""
        risk, around = self.risk, self.around
        return [s for _, _, s in sorted([(risk[s], len(around(s)), s) for s in squares])]

    def is_dead(self, square: int, layouts: Layouts, opened: Container[int] = ()) -> bool:
        """Whether its number is known in advance, so that revealing it can teach nothing.

        `layouts` are this position's, or those after a move that constrained `opened`.
        For speed it leaves out the total of mines, so it may miss a dead square.
        """
        around, interior = self.around(square), self.interior
        for other in around:
            if other in interior and other not in opened:
                return False
        owners = layouts.owners()
        return all(part.shows_one_sum(around, square) for part in {owners[s] for s in around})


def estimated_risks(board: BoardView) -> dict[int, float]:
    """Each unknown starts at the mean density, and is scaled until each number adds up."""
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


_STEPS = 2_000_000
_FEW_UNKNOWNS = 150  # with more, the total of mines hardly ever decides a number


def dead_squares(square_odds: SquareOdds) -> list[int]:
    """Those that can show only one number."""
    layouts = square_odds.layouts
    dead = {square for square in square_odds.risk if square_odds.is_dead(square, layouts)}
    layouts.budget = Budget(_STEPS)
    with suppress(OverBudget):
        for square in (
            square_odds.risk.keys() - dead if len(square_odds.risk) <= _FEW_UNKNOWNS else ()
        ):
            cases = layouts.cases(square_odds.around(square), [((square,), 0)])
            if sum(case.possible() for case in cases) == 1:
                dead.add(square)
    return sorted(dead)
