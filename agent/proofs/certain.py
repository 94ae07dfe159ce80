"""Finds which squares are certain, without the rules and without proofs.

It serves to judge a player's flags and clicks. No move or hint of the agent comes from here.
"""

from collections.abc import Mapping, Sequence

from rules.kit.board import Board
from rules.kit.facts import BLANK, FLAGGED_MINE
from rules.kit.layouts import certain_squares


class CertainSquares:
    """The hidden squares that the numbers show to be `safe` or to be `mines`, by id.

    It takes over the board that it is given, and marks on it what it finds. Flags on that board
    count as mines. A square stays certain as the game goes on, so it is never worked out twice.
    """

    def __init__(self, board: Board) -> None:
        self.board = board
        self.safe: set[int] = set()
        self.mines: set[int] = set()
        self._changes: dict[int, int] = {}  # the statuses that the board does not have yet
        self._numbers_to_check = list(board.constraints)

    def show(self, changes: Mapping[int, int]) -> None:
        """Take in the numbers that a move revealed. Flags among the changes are ignored."""
        numbers = {square: shown for square, shown in changes.items() if shown >= 0}
        self.safe.difference_update(numbers)
        self._changes.update(numbers)

    def settle_by_one_number(self) -> None:
        """Find all that follows from looking at one number at a time. This is quick."""
        while self._changes or self._numbers_to_check:
            numbers = self._numbers_to_check + self.board.update(self._changes)
            self._changes, self._numbers_to_check = {}, []
            constraints = self.board.constraints
            for number in numbers:
                unknowns, missing = constraints.get(number, ((), 0))
                if missing == 0:
                    self._add(unknowns, ())
                elif missing == len(unknowns):
                    self._add((), unknowns)

    def settle_by_counting(self) -> bool:
        """Find every certain square. Return False if the budget ran out, so some may be missing.

        Raises Contradiction if no layout fits the numbers.
        """
        # Without flags, a played board is one frontier that is far too wide to count.
        self.settle_by_one_number()
        found = certain_squares(self.board)
        self._add(found.safe, found.mines)
        return found.complete

    def find_all(self) -> bool:
        """Count again for as long as that finds more. Return False if the budget runs out."""
        while not self.settle_by_counting():
            if not self._changes:
                return False
        return True

    def _add(self, safe: Sequence[int], mines: Sequence[int]) -> None:
        self.safe.update(safe)
        self.mines.update(mines)
        self._changes |= dict.fromkeys(safe, BLANK) | dict.fromkeys(mines, FLAGGED_MINE)
