"""The rules for two numbers, `a` and `b`, where every unknown of `a` also touches `b`."""

from rules.kit import (
    AS,
    OVERLAP,
    TEST,
    MineSquare,
    Rule,
    Technique,
    complement,
    length,
    number,
    subsetp,
)


class Subset(Technique, name="subset", salience=-200):
    @Rule(
        AS.a << number(),
        AS.b << number(),
        OVERLAP("a", "b"),
        TEST(lambda a, b: length(a.unknowns) < length(b.unknowns) and a.missing == b.missing),
        TEST(lambda a, b: subsetp(a.unknowns, b.unknowns)),
    )
    def subset_safe(self, a: MineSquare, b: MineSquare) -> None:
        """If A's unknowns all touch B, and both need as many mines, B's others are safe.

        Mines: 2
            ? ? ? ?  ->  ? S S ?
            1 1 1 1      1 1 1 1
        """
        self.conclude_that(safe=complement(a.unknowns, b.unknowns))

    @Rule(
        AS.a << number(),
        AS.b << number(),
        OVERLAP("a", "b"),
        TEST(lambda a, b: 0 < length(b.unknowns) - length(a.unknowns) == b.missing - a.missing),
        TEST(lambda a, b: subsetp(a.unknowns, b.unknowns)),
    )
    def subset_mines(self, a: MineSquare, b: MineSquare) -> None:
        """If A's unknowns all touch B, and B's extra mines fill its others, those are mines.

        Mines: 2
            ? ? ?  ->  M ? M
            1 2 1      1 2 1
        """
        self.conclude_that(mines=complement(a.unknowns, b.unknowns))
