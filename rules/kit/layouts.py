"""Counts the layouts of a board, and says what is wrong when there are none."""

from collections.abc import Iterator
from typing import NamedTuple

from rules.kit.board import Board
from rules.kit.facts import FLAGGED_MINE
from rules.kit.words import count, places
from rules.odds.counting import DEFAULT_BUDGET, MOST_BYTES, Layouts, OverBudget, smallest_conflict
from rules.odds.view import estimated_risks


class Contradiction(Exception):
    """No layout fits the position. `squares` are the ones in conflict."""

    def __init__(self, cause: str, squares: list[int]) -> None:
        super().__init__(f"no layout of mines fits: {cause}")
        self.squares = squares


def count_layouts(board: Board) -> Layouts:
    """Count the layouts that fit the board. Raise Contradiction if there are none."""
    _check_each_number(board)
    if board.has_total:
        _check_the_total(board)
    mines = board.mines_left if board.has_total else None
    layouts = board.counter.count(board.constraints.values(), board.unknowns_left, mines)
    for part in layouts.parts:
        if not part.counts:
            number_of = {constraint: square for square, constraint in board.constraints.items()}
            conflict = smallest_conflict(part.constraints, board.counter.budget)
            squares = sorted(number_of[constraint] for constraint in conflict)
            raise Contradiction(f"{board.numbers(squares)} cannot all be right", squares)
    if not layouts.uncounted and not layouts.possible():
        squares = sorted(board.constraints)
        fewest = sum(part.fewest for part in layouts.parts)
        most = sum(part.most for part in layouts.parts) + layouts.interior
        s = "s" * (len(squares) == 1)
        if board.mines_left < fewest:
            allowed = f"need{s} at least {fewest}"
        elif board.mines_left > most:
            allowed = f"leave{s} room for at most {most}"
        else:
            allowed = "allow fewer or more, but not that many"
        left = count(board.mines_left, "mine")
        raise Contradiction(f"with {left} left, {board.numbers(squares)} {allowed}", squares)
    return layouts


class Findings(NamedTuple):
    """The squares that are certain, with the `numbers` and perhaps the `total` that force them."""

    safe: tuple[int, ...]
    mines: tuple[int, ...]
    numbers: tuple[int, ...]
    total: bool
    complete: bool  # False if counting went over the budget, so more squares may be certain.

    def by_square(self) -> dict[int, bool]:
        """Return False for each safe square, and then True for each mine."""
        return dict.fromkeys(self.safe, False) | dict.fromkeys(self.mines, True)


def certain_squares(board: Board, layouts: Layouts | None = None) -> Findings:
    """Return the squares that are the same in every layout. Raise Contradiction if none fits."""
    layouts = layouts or count_layouts(board)
    if not (found := layouts.certain(_unknowns(board))):
        return Findings((), (), (), False, not layouts.uncounted)
    safe, mines = (
        tuple(sorted(square for each in found if each.mine == mine for square in each.squares))
        for mine in (False, True)
    )
    total = any(each.by_total for each in found)
    used = {constraint for each in found if each.part for constraint in each.part.constraints}
    numbers = sorted(square for square, own in board.constraints.items() if total or own in used)
    return Findings(safe, mines, tuple(numbers), total, not layouts.uncounted)


def _unknowns(board: Board) -> Iterator[int]:
    """Yield the unknowns. As a generator, it scans the board only if someone reads it."""
    yield from board.unknowns()


def odds_of(board: Board) -> tuple[dict[int, float], bool]:
    """Return the chance of a mine on each unknown, and whether it is exact or only estimated."""
    try:
        return risks_by_square(count_layouts(board), board), True
    except OverBudget:
        return estimated_risks(board), False


def risks_by_square(layouts: Layouts, board: Board) -> dict[int, float]:
    """Return the exact chance of a mine on each unknown, or raise OverBudget."""
    odds = layouts.odds()
    risks = dict.fromkeys(board.unknowns(), odds.interior)
    return risks | {square: risk for group, risk in odds.groups for square in group}


def over_budget(board: Board) -> str:
    return f"Counting the layouts takes more than {limits(board.counter.budget)}."


def limits(budget: int) -> str:
    """Name the limits on counting. Only a budget above the default can reach the memory cap."""
    memory = f", or the cap of {MOST_BYTES / 10**9:g} GB of memory" * (budget > DEFAULT_BUDGET)
    return f"the budget of {budget:,} steps{memory}"


def _check_each_number(board: Board) -> None:
    for square, (unknowns, missing) in board.constraints.items():
        if missing < 0:
            flags = count(board.status[square] - missing, "flag")
            raise Contradiction(f"{board.numbers([square])} touches {flags}", [square])
        if missing > len(unknowns):
            room = count(len(unknowns), "unknown neighbour")
            needs = f"needs {count(missing, 'more mine')}"
            has = f"only {room}" if unknowns else "no unknown neighbour"
            raise Contradiction(f"{board.numbers([square])} {needs}, but has {has}", [square])


def _check_the_total(board: Board) -> None:
    if board.mines_left < 0:
        flagged = [square for square, shown in enumerate(board.status) if shown == FLAGGED_MINE]
        where = places(flagged, board.grid)
        raise Contradiction(f"the flags at {where} exceed the total of {board.mines}", flagged)
    if board.mines_left > board.unknowns_left:
        unknown = board.unknowns()
        room = f"only {places(unknown, board.grid)}" if unknown else "no square"
        left = count(board.mines_left, "more mine")
        raise Contradiction(f"the total needs {left}, but {room} can still hold one", unknown)
