"""The rule for two numbers that share some unknowns, while each also has others of its own."""

from rules.kit import (
    AS,
    OVERLAP,
    TEST,
    MineSquare,
    Rule,
    Technique,
    complement,
    intersection,
    length,
    number,
    subsetp,
)


class Intersection(Technique, name="intersection", salience=-300):
    @Rule(
        AS.a << number(),
        AS.b << number(),
        OVERLAP("a", "b"),
        TEST(lambda a, b: 0 < b.missing - a.missing == length(complement(a.unknowns, b.unknowns))),
        TEST(lambda a, b: not subsetp(a.unknowns, b.unknowns)),
    )
    def intersection(self, a: MineSquare, b: MineSquare) -> None:
        """If B's extra mines over A fill B's own unknowns, they are mines and A's own are safe.

        Mines: 4
            ? ? ? ?  ->  S ? ? M
            ? 1 4 ?      S 1 4 M
            ? ? ? ?      S ? ? M
        """
        shared = intersection(a.unknowns, b.unknowns)
        self.conclude_that(
            mines=complement(shared, b.unknowns), safe=complement(shared, a.unknowns)
        )
