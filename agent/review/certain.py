"""What is certain of a game in play. Once it is, it stays so, and is never worked out again."""

from collections.abc import Sequence

from agent.engine.options import board_of
from agent.game.position import Position
from agent.proofs.certain import CertainSquares
from rules.kit.survey import odds_of, survey
from rules.odds.counting import OverBudget


class Certain(CertainSquares):
    """It is told the numbers, and neither the mines nor the player's flags."""

    def __init__(self, position: Position, budget: int) -> None:
        super().__init__(board_of(position.without_flags(), budget))

    def proves_safe(self, squares: Sequence[int]) -> bool:
        """A quick look, with no counting. It may miss a proof."""
        if not self.safe.issuperset(squares):
            self.settle_by_one_number()
        return self.safe.issuperset(squares)

    def find_all(self) -> bool:
        """Whether it could, within the budget."""
        while not self.settle_by_counting():
            if not self._changes:
                return False
        return True

    def risks(self) -> dict[int, float]:
        """After `find_all`: the chance of a mine on each hidden square, if it can be counted."""
        risks, exact = odds_of(self.board)
        certain = dict.fromkeys(self.safe, 0.0) | dict.fromkeys(self.mines, 1.0)
        return risks | certain if exact else certain

    def all_clear(self, squares: Sequence[int]) -> float | None:
        """After `find_all`: the chance that none of these is a mine. They are not independent."""
        layouts = survey(self.board)
        try:
            return layouts.given([(tuple(sorted(squares)), 0)]).total() / layouts.total()
        except OverBudget:
            return None
