"""Asks for one move in a position, and judges the answer. `play` and the page both use this."""

from typing import NamedTuple

from agent.engine.options import impossible
from agent.errors import BadInput, Remedy
from agent.game.game import Game
from agent.game.minefield import Minefield, Puzzle
from agent.game.position import Square, square_id
from agent.play.lessons import Lesson, PlayerView
from agent.play.puzzles import dealt_for
from agent.proofs.certain import CertainSquares
from rules.kit.board import Board
from rules.kit.facts import FLAGGED_MINE, UNKNOWN
from rules.kit.layouts import Contradiction
from rules.odds.counting import DEFAULT_BUDGET


class Answer(NamedTuple):
    """The verdict on a move, and the proof to show with it. A guess has no proof."""

    right: bool
    text: str
    lesson: Lesson | None = None


class Exercise:
    """A position in which to make one certain move. A lucky guess is wrong, as it has no proof.

    If no square is certainly safe, a guess is right unless its verdict is "worse". `position` is
    the board to show. As in a game, a minefield's flags are trusted if all are right. Other flags
    are lifted unless the numbers prove them. The solution to a pattern's puzzle uses that pattern.
    """

    def __init__(self, board: Puzzle, budget: int = DEFAULT_BUDGET) -> None:
        position = Game(board).position() if isinstance(board, Minefield) else board
        certain = None
        if isinstance(board, Minefield) and not board.wrong_flags():
            certain = CertainSquares(Board.of(position, budget))
            certain.mines |= {s for s in board.mine_ids if position.status[s] == FLAGGED_MINE}
        try:
            self._view = view = PlayerView(position, budget, certain)
        except Contradiction as error:
            raise impossible(error, position.grid) from None
        if not view.complete:
            raise BadInput(
                "counting is over its budget here, so an answer cannot be judged",
                Remedy("budget", "N", "To count for longer"),
            )
        if sum(shown < 0 for shown in position.status) == position.total:
            raise BadInput("every safe square is revealed already, so there is nothing to practise")
        self.position, self._topic = view.position, dealt_for(position)
        self.question = (
            "Make a certain move: reveal a safe square, or flag a mine."
            if view.safe
            else "No square is certainly safe. Reveal the best guess."
        )

    def answer(self, place: Square, flag: bool = False) -> Answer:
        """Judge the move that reveals this square, or flags it."""
        view, square = self._view, square_id(place, self.position.grid)
        if self.position.status[square] != UNKNOWN:
            raise BadInput(f"{place} is revealed or flagged already. Choose a hidden square")
        if square in view.safe or square in view.mines:
            right, lesson = flag == (square in view.mines), view.simplest([square])
            return Answer(right, f"{_lead(right)} {self._fact(square, lesson)}", lesson)
        if view.safe or flag:
            solution = self.solution(square)
            return solution._replace(text=f"{_lead(False)} {place} is not certain. {solution.text}")
        comparison = view.judge.compare(square)
        right = comparison.verdict != "worse"
        return Answer(right, f"{_lead(right)} {comparison.why}")

    def solution(self, near: int | None = None) -> Answer:
        """Return the simplest move, for a player who has given up."""
        view = self._view
        if not view.safe:
            return Answer(False, view.judge.why_best())
        lesson = self._lesson_on_topic() or view.safe_move(near)
        return Answer(
            False, self._fact(lesson.square if lesson else min(view.safe), lesson), lesson
        )

    def _lesson_on_topic(self) -> Lesson | None:
        """Return the shortest lesson that uses the pattern being practised. It may prove a mine."""
        view = self._view
        squares = [*sorted(view.safe), *sorted(view.mines - view.flags)]
        lessons = (view.simplest([square]) for square in squares if self._topic)
        on_topic = (lesson for lesson in lessons if lesson and lesson.pattern == self._topic)
        return min(on_topic, key=lambda lesson: len(lesson.reasons), default=None)

    def _fact(self, square: int, lesson: Lesson | None) -> str:
        state = "a mine" if square in self._view.mines else "safe"
        how = f", by {lesson.name}" if lesson else ""
        return f"{self.position.grid.pair(square)} is {state}{how}."


def _lead(right: bool) -> str:
    return "Right." if right else "Wrong."
