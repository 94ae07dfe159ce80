"""The rule that guesses when nothing is certain, and the words that explain a guess."""

from typing import TYPE_CHECKING

from rules.kit import Hooks, P, Remaining, Rule, Technique, borrow, certain_squares
from rules.kit.board import Board
from rules.kit.geometry import Grid
from rules.kit.layouts import count_layouts, over_budget
from rules.kit.words import chance_of_mine, count, percent, places

if TYPE_CHECKING:
    from rules.odds.guesser import Choice

# The version of the guessing policy, which journals record. Raise it if any guess changes.
POLICY = 2

# Why each idea's first choice is the best guess.
_MERITS = {
    "search": "No other move wins more.",
    "pocket": "No other move can help there, so it is best played now.",
    "fifty-fifty": "That risk must be taken at some time, so it is best taken now.",
    "lookahead": "That is the best score of the safer squares.",
    "estimate": "It looks the safest.",
    "dead": "No square would teach more.",
}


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


def why_guess(choice: "Choice", board: Board) -> str:
    """Return the reason for the best guess."""
    idea = choice.idea.value
    merit = _MERITS.get(idea, "It is the safest square worth revealing.")
    lead = over_budget(board) if idea == "estimate" else "No square is certainly safe."
    return f"{lead} {describe(choice, board.grid)} {merit}"


def describe(choice: "Choice", grid: Grid) -> str:
    """Return a square's chance of a mine, and every term of its score."""
    from rules.odds.guesser import Idea

    odds = f"{grid.pair(choice.square)} has {chance_of_mine(1 - choice.safety)}"
    wins = f"{choice.wins:,} of {count(choice.layouts, 'layout')}"
    match choice.idea:
        case Idea.CERTAIN:
            return (
                f"{grid.pair(choice.square)} is certainly {'safe' if choice.safety else 'a mine'}."
            )
        case Idea.SEARCH:
            return f"{odds}. Best play from it wins {wins} ({percent(choice.score)})."
        case Idea.POCKET:
            return (
                f"{odds}. It lies in a closed pocket, which best play from it clears in {wins}. "
                f"That is {percent(choice.score)} of the most that any move there clears."
            )
        case Idea.FIFTY_FIFTY:
            where = "is in" if choice.safety == 0.5 else "is either safe or in"
            return (
                f"{odds}. It {where} a 50/50 among {places(choice.among, grid)} that no number can "
                "settle, so it keeps 100% of the chance to win."
            )
        case Idea.LOOKAHEAD:
            fifty = f", times {choice.worth:.3f} for settling a likely 50/50" * (choice.worth > 1)
            return (
                f"{odds}. It scores {choice.score:.3f}: the chance to survive this move and the "
                f"next ({percent(choice.survival)}), times {choice.bonus:.3f} for the chance to "
                f"make a useful square certain ({percent(choice.progress)}){fifty}."
            )
        case Idea.DEAD:
            odds += ", and its number is known in advance"
        case Idea.ESTIMATE:
            odds += ", as roughly estimated"
    return f"{odds}. It scores {choice.score:.3f}, which is 1 minus that chance."
