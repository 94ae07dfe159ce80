"""The rules that use the total of mines, alone or together with one number."""

from rules.kit import (
    AS,
    MATCH,
    TEST,
    MineSquare,
    P,
    Remaining,
    Rule,
    Technique,
    complement,
    length,
    number,
)

# A number touches at most 8 squares. With this test, the rules match nothing until late in a game.
FEW = P(lambda squares: 0 < squares <= 8)
SOME = P(lambda squares: squares > 0)


class MineCount(Technique, name="mine-count", salience=-400):
    @Rule(Remaining(mines=0, safe=SOME))
    def no_mines_left(self) -> None:
        """When every mine is flagged, every unknown is safe.

        Mines: 1
            1 F ? ?  ->  1 F S S
        """
        self.conclude_that(safe=self.board.unknowns())

    @Rule(Remaining(mines=SOME, safe=0))
    def only_mines_left(self) -> None:
        """When as many mines are left as unknowns, every unknown is a mine.

        Mines: 3
            1 F ? ?  ->  1 F M M
        """
        self.conclude_that(mines=self.board.unknowns())

    @Rule(
        Remaining(mines=MATCH.mines & FEW, safe=MATCH.safe),
        AS.a << number(),
        TEST(lambda a, mines, safe: a.missing == mines and length(a.unknowns) < mines + safe),
    )
    def count_safe(self, a: MineSquare) -> None:
        """If one number needs every mine that is left, all unknowns away from it are safe.

        Mines: 1
            ? 1 ? ?  ->  ? 1 ? S
        """
        self.conclude_that(safe=complement(a.unknowns, self.board.unknowns()))

    @Rule(
        Remaining(mines=MATCH.mines, safe=MATCH.safe & FEW),
        AS.a << number(),
        TEST(lambda a, mines, safe: length(a.unknowns) - a.missing == safe and a.missing < mines),
    )
    def count_mines(self, a: MineSquare) -> None:
        """If the mines that a number does not need fill all other unknowns, those are mines.

        Mines: 2
            ? 1 ? ?  ->  ? 1 ? M
        """
        self.conclude_that(mines=complement(a.unknowns, self.board.unknowns()))
