"""Asks for one move in a position, and judges the answer. `play` and the page both use this."""

from typing import NamedTuple

from agent.engine.options import impossible
from agent.errors import BadInput
from agent.game.game import Game
from agent.game.minefield import Minefield, Puzzle
from agent.game.position import Square, square_id
from agent.play.lessons import Lesson, PlayerView
from rules.kit.facts import UNKNOWN
from rules.kit.layouts import Contradiction
from rules.odds.counting import DEFAULT_BUDGET


class Answer(NamedTuple):
    """The verdict on a move, and the proof to show with it. A guess has no proof."""

    right: bool
    text: str
    lesson: Lesson | None = None


class Exercise:
    """A position in which to make one certain move. A lucky guess is wrong, as it has no proof.

    `position` is the board to show, without the flags that the numbers do not prove.
    """

    def __init__(self, board: Puzzle, budget: int = DEFAULT_BUDGET) -> None:
        position = Game(board).position() if isinstance(board, Minefield) else board
        try:
            self._view = PlayerView(position, budget)
        except Contradiction as error:
            raise impossible(error, position.grid) from None
        self.position = self._view.position
        self.question = "Make a certain move: reveal a safe square, or flag a mine."

    def answer(self, place: Square, flag: bool = False) -> Answer:
        """Judge the move that reveals this square, or flags it."""
        view, square = self._view, square_id(place, self.position.grid)
        if self.position.status[square] != UNKNOWN:
            raise BadInput(f"{place} is revealed or flagged already. Choose a hidden square")
        if square in view.safe or square in view.mines:
            mine = square in view.mines
            text = f"{'Right' if mine == flag else 'No'}: {place} is {_state(mine)}."
            return Answer(mine == flag, text, view.simplest([square]))
        solution = self.solution(square)
        return solution._replace(text=f"No: {place} is not certain. {solution.text}")

    def solution(self, near: int | None = None) -> Answer:
        """Return the simplest move, for a player who has given up."""
        view = self._view
        if not (lesson := view.safe_move(near)):
            return Answer(False, "No square is certainly safe.")
        return Answer(False, f"{self.position.grid.pair(lesson.square)} is safe.", lesson)


def _state(mine: bool) -> str:
    return "a mine" if mine else "safe"
