"""The rule that guesses when nothing is certain, and the words that explain a guess."""

from typing import TYPE_CHECKING

from rules.kit import Hooks, P, Remaining, Rule, Technique, borrow, certain_squares
from rules.kit.board import Board
from rules.kit.layouts import count_layouts, over_budget
from rules.kit.words import count, percent, places

if TYPE_CHECKING:
    from rules.odds.guesser import Choice

# The version of the guessing policy, which journals record. Raise it if any guess changes.
POLICY = 2


# This is the lowest salience that CLIPS allows, so that a user's rules are also tried first.
class Guess(Technique, name="guess", salience=-10_000):
    @Rule(Remaining(safe=P(lambda safe: safe > 0)))
    def guess(self) -> None:
        """Reveal the square that gives the best chance to win.

        Mines: 1
            ? ? ? ?  ->  S ? ? ?
        """
        best_guess(self)


def best_guess(agent: Hooks) -> None:
    """Reveal a safe square if there is one, or else the best guess. Jess rules call this too."""
    from rules.odds.guesser import choose  # Imported here, so that deduction never loads it.

    borrow(agent, "best-guess")
    board = agent.board
    layouts = count_layouts(board)
    found = certain_squares(board, layouts)
    if found.safe:
        agent.conclude_that(
            safe=found.safe[:1], certain=True, numbers=found.numbers, total=found.total
        )
    elif board.unknowns_left > board.mines_left:
        choice = choose(board, layouts)
        agent.conclude_that(safe=(choice.square,), certain=False, why=why_guess(choice, board))


def why_guess(choice: "Choice", board: Board, best: bool = True) -> str:
    """Return the reason for the `best` guess, or a shorter one for a guess that ranks lower."""
    from rules.odds.guesser import Idea

    place = board.grid.pair(choice.square)
    odds, layouts = f"{place} is {percent(choice.safety)} safe", count(choice.layouts, "layout")
    match choice.idea:
        case Idea.ESTIMATE:
            safety = percent(min(choice.safety, 0.9999))
            return f"{over_budget(board)} {place} looks safest, at an estimated {safety}."
        case Idea.SEARCH:
            brief = f", and best play wins {choice.wins:,} of {layouts}"
            merit = (
                f"A search of all {layouts} shows that no move does better: best play from it "
                f"wins {choice.wins:,} of them ({percent(choice.wins / choice.layouts)})"
            )
        case Idea.POCKET:
            brief = ", and lies in a closed pocket"
            merit = (
                "It lies in a closed pocket that no other move can help, and best play from "
                f"it clears the pocket in {choice.wins:,} of its {layouts}"
            )
        case Idea.FIFTY_FIFTY:
            among = f"a 50/50 among {places(choice.among, board.grid)}"
            brief = f", and lies in {among}"
            among += " that no number can ever settle"
            if choice.safety == 0.5:
                merit = f"It is part of {among}, so it is best taken now"
            else:
                merit = f"It is either safe or part of {among}, so it costs nothing extra"
        case Idea.LOOKAHEAD:
            brief = (
                f": {percent(choice.survival)} to survive this move and the next, "
                f"and {percent(choice.progress)} to make a useful square certain"
            )
            rival = f" (the safest is {percent(choice.safest)})" * (choice.safest > choice.safety)
            merit = f"Looking a move ahead, it scores best of the safer squares{rival}{brief}"
        case _:
            brief, merit = "", "It is the safest square worth revealing"
    return f"No square is certainly safe. {odds}. {merit}." if best else f"{odds}{brief}."
