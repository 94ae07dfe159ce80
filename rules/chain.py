"""The rules that pass bounds on mines from one number to the next, as `Group` facts.

Suppose that A overlaps B. A limits the mines on the squares that they share, and that limits
the mines on the rest of B. If this does not settle the rest, the subset and intersection rules
give up. These rules assert the limits as a group, and go on from there. A group is retracted
together with any fact that it came from.
"""

from functools import cached_property

from rules.kit import (
    AS,
    OVERLAP,
    TEST,
    Group,
    MineSquare,
    Rule,
    Technique,
    complement,
    length,
    number,
)

Bounded = MineSquare | Group


def rest_of(b: Bounded, a: Bounded) -> tuple[tuple[int, ...], int, int] | None:
    """Return the unknowns of B that A does not touch, with their least and most mines.

    Return None if B alone says as much about them.
    """
    # A adds something only if it allows fewer mines, or fewer safe squares, than B must have.
    a_safe, b_safe = length(a.unknowns) - a.least, length(b.unknowns) - b.most
    if a.most >= b.least and a_safe >= b_safe:
        return None
    rest = complement(a.unknowns, b.unknowns)
    room = length(rest)
    shared = length(b.unknowns) - room
    fewer_mines = a.most < b.least and a.most < shared
    fewer_safe = a_safe < b_safe and a_safe < shared
    if not room or not (fewer_mines or fewer_safe):
        return None
    # What B must have, and the shared squares cannot hold, lies on the rest.
    least = max(b.least - a.most, b.least - shared, 0)
    most = room - max(b_safe - a_safe, b_safe - shared, 0)
    return (rest, least, most) if least <= most else None


def is_open(group: Group) -> bool:
    """Return whether the group is neither all safe nor all mines."""
    return bool(group.most > 0 and group.least < length(group.unknowns))


class Chain(Technique, name="chain", salience=-450):
    @Rule(AS.a << number(), AS.b << number(), OVERLAP("a", "b"), TEST(lambda a, b: rest_of(b, a)))
    def chain_start(self, a: MineSquare, b: MineSquare) -> None:
        """One number bounds the mines on the rest of another.

        Mines: 3
            1 ? 2 1  ->  1 ? 2 1
            ? ? ? ?      S ? ? ?
            ? ? ? ?      ? ? ? ?
        """
        self._assert_rest_of(b, a)

    @Rule(
        AS.a << Group(),
        TEST(lambda a: is_open(a)),
        AS.b << number(),
        OVERLAP("a", "b"),
        TEST(lambda a, b: a.cut_from is not b and rest_of(b, a)),  # Going back adds nothing.
    )
    def chain_link(self, a: Group, b: MineSquare) -> None:
        """A group bounds the mines on the rest of a number.

        Mines: 3
            ? ? ?  ->  ? ? S
            2 3 ?      2 3 ?
            ? 2 ?      M 2 ?
        """
        self._assert_rest_of(b, a)

    @Rule(
        AS.a << number(),
        AS.b << Group(),
        TEST(lambda b: is_open(b)),
        OVERLAP("a", "b"),
        TEST(lambda a, b: rest_of(b, a)),
    )
    def chain_narrow(self, a: MineSquare, b: Group) -> None:
        """A number bounds the mines on the rest of a group.

        Mines: 2
            1 ? ?  ->  1 ? S
            ? 2 ?      ? 2 ?
            ? ? 1      S ? 1
        """
        self._assert_rest_of(b, a)

    @Rule(AS.group << Group(most=0))
    def chain_safe(self, group: Group) -> None:
        """A group that holds no mine is safe.

        Mines: 3
            1 ? 2 1  ->  1 ? 2 1
            ? ? ? ?      S ? ? ?
            ? ? ? ?      ? ? ? ?
        """
        self.conclude_that(safe=group.unknowns)

    @Rule(AS.group << Group(), TEST(lambda group: group.least == length(group.unknowns)))
    def chain_mines(self, group: Group) -> None:
        """A group that holds as many mines as it has squares is all mines.

        Mines: 5
            1 ? ? ?  ->  1 ? M ?
            ? 4 ? ?      ? 4 ? S
            ? ? 1 ?      M ? 1 S
        """
        self.conclude_that(mines=group.unknowns)

    @cached_property
    def _asserted(self) -> dict[tuple[int, ...], list[Group]]:
        return {}

    def _assert_rest_of(self, b: Bounded, a: Bounded) -> None:
        """Assert the bounds on the rest of B, unless a group in working memory is as strict."""
        squares, least, most = rest_of(b, a) or ((), 0, 0)
        known = self._asserted.setdefault(squares, [])
        standing = [group for group in known if self.facts.get(group.__factid__) is group]
        if not any(least <= group.least and group.most <= most for group in standing):
            known.append(group := Group(squares=squares, least=least, most=most))
            group.cut_from = b
            self.declare_logical(group)
