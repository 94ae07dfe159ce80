"""Minesweeper rules, in Python.     Name:

    minesweeper solve --rules minesweeper.py --explain     plays the test cases
    minesweeper check minesweeper.py                       says what to do next

Your rules can match these facts. They are updated whenever the board changes:

    MineSquare(id=12, row=1, col=3, status=2,
               surrounding_unknowns=(3, 4, 13), num_surrounding_flags=1)
    MinefieldVariables(number_mines=10, mine_height=9, mine_width=9)
    Remaining(mines=7, safe=40)

A status is a revealed square's number, or UNKNOWN, or FLAGGED_MINE.
Make a move with self.reveal_square(id) or self.flag_square(id).
To work with lists, `rules` has length, subsetp, intersection, complement and union.
"""

from collections.abc import Iterable

from rules import AS, Agent, MineSquare, Rule, number


class MyRules(Agent):
    def flag_all_surrounding_unknowns(self, ids: Iterable[int], why: str = "") -> None:
        """1. Flag every square in a list of ids. The list may be empty."""

    def reveal_all_surrounding_unknowns(self, ids: Iterable[int], why: str = "") -> None:
        """2. Reveal every square in a list of ids."""

    # 3. Write rules that make only certain moves. Begin with the moves that a single number
    #    proves. This rule matches every number that touches an unknown, and does nothing yet.
    #    `a.unknowns` are those squares, and `a.missing` is how many mines are among them.
    @Rule(AS.a << number())
    def one_number(self, a: MineSquare) -> None:
        """Explain here why the move is certain."""
