"""The rules that look at one number alone."""

from rules.kit import AS, TEST, MineSquare, Rule, Technique, length, number


class OneNumber(Technique, name="one-number", salience=-100):
    @Rule(AS.a << number(), TEST(lambda a: a.missing == 0))
    def all_safe(self, a: MineSquare) -> None:
        """If all of a number's mines are flagged, its unknowns are safe.

        Mines: 1
            F ?  ->  F S
            1 ?      1 S
        """
        self.conclude_that(safe=a.unknowns)

    @Rule(AS.a << number(), TEST(lambda a: a.missing == length(a.unknowns)))
    def all_mines(self, a: MineSquare) -> None:
        """If a number needs as many mines as it has unknowns, they are all mines.

        Mines: 2
            ? ?  ->  M M
            2 2      2 2
        """
        self.conclude_that(mines=a.unknowns)
