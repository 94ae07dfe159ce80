"""What is certain of a game in play. Once it is, it stays so, and is never worked out again."""

from collections.abc import Mapping, Sequence

from agent.engine.options import board_of
from agent.game.position import Position
from rules.kit.facts import BLANK, FLAGGED_MINE
from rules.kit.survey import certain_squares, odds_of, survey
from rules.odds.counting import OverBudget


class Certain:
    """It is told the numbers, and neither the mines nor the player's flags."""

    def __init__(self, position: Position, budget: int) -> None:
        self._board = board_of(position.without_flags(), budget)
        self._untold: dict[int, int] = {}
        self._changed = list(self._board.constraints)
        self.safe: set[int] = set()  # and still hidden
        self.mines: set[int] = set()

    def show(self, changes: Mapping[int, int]) -> None:
        numbers = {square: shown for square, shown in changes.items() if shown >= 0}
        self.safe.difference_update(numbers)
        self._untold.update(numbers)

    def proves_safe(self, squares: Sequence[int]) -> bool:
        """A quick look, with no counting. It may miss a proof."""
        if not self.safe.issuperset(squares):
            self._settle()
        return self.safe.issuperset(squares)

    def find_all(self) -> bool:
        """Whether it could, within the budget."""
        while True:
            self._settle()
            found = certain_squares(self._board)
            self._learn(found.safe, found.mines)
            if found.complete or not self._untold:
                return found.complete

    def risks(self) -> dict[int, float]:
        """After `find_all`: the chance of a mine on each hidden square, if it can be counted."""
        risks, exact = odds_of(self._board)
        certain = dict.fromkeys(self.safe, 0.0) | dict.fromkeys(self.mines, 1.0)
        return risks | certain if exact else certain

    def all_clear(self, squares: Sequence[int]) -> float | None:
        """After `find_all`: the chance that none of these is a mine. They are not independent."""
        layouts = survey(self._board)
        try:
            return layouts.given([(tuple(sorted(squares)), 0)]).total() / layouts.total()
        except OverBudget:
            return None

    def _settle(self) -> None:
        """By one number at a time, which leaves counting a narrow frontier."""
        board = self._board
        while self._untold or self._changed:
            if self._untold:
                self._changed += board.update(self._untold)
                self._untold = {}
            changed, self._changed = self._changed, []
            for number in changed:
                unknowns, missing = board.constraints.get(number, ((), 0))
                if missing == 0:
                    self._learn(unknowns, ())
                elif missing == len(unknowns):
                    self._learn((), unknowns)

    def _learn(self, safe: Sequence[int], mines: Sequence[int]) -> None:
        self.safe.update(safe)
        self.mines.update(mines)
        self._untold |= dict.fromkeys(safe, BLANK) | dict.fromkeys(mines, FLAGGED_MINE)
