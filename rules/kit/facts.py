"""The fact templates, and the patterns and set functions with which rules match them."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from inspect import Parameter, Signature
from operator import attrgetter, itemgetter

from experta import TEST, Fact, Field, P

from rules.odds import view

EMPTY_SQUARE = 0
FLAGGED_MINE = -2
BLANK = -3  # A safe square whose number is not shown. Only a position for analysis has one.
UNKNOWN = view.UNKNOWN


class MineSquare(Fact):
    """One square of the board.

    The last two slots are filled in only for a revealed square, or for all with --course.
    """

    id = Field(int)
    row = Field(int)
    col = Field(int)
    status = Field(int)
    surrounding_unknowns = Field(tuple)
    num_surrounding_flags = Field(int)

    # `unknowns` is the slot `surrounding_unknowns`, and `missing` is how many of them are mines.
    # Rules read both very often, so they are stored and not computed.
    __slots__ = ("missing", "unknowns")
    unknowns: tuple[int, ...]
    missing: int

    least = most = property(attrgetter("missing"))  # So that a number can be used as a Group.

    def __setitem__(self, key: object, value: object) -> None:
        super().__setitem__(key, value)
        if key == "surrounding_unknowns":
            self.unknowns = self[key]
        with suppress(KeyError, TypeError):
            self.missing = self["status"] - self["num_surrounding_flags"]

    @property
    def name(self) -> str:
        """The name of a revealed square in a sentence, such as "2 at (1, 3)"."""
        return f"{self['status']} at ({self['row']}, {self['col']})"


class MinefieldVariables(Fact):
    """The size of the board and its total of mines."""

    number_mines = Field(int)
    mine_height = Field(int)
    mine_width = Field(int)


class Remaining(Fact):
    """How many unknowns are mines, and how many are safe.

    It is asserted anew after every move, so a rule that matches it alone fires
    once per position.
    """

    mines = Field(int)
    safe = Field(int)


class Group(Fact):
    """A fact that rules derive: between `least` and `most` of these squares are mines."""

    squares = Field(tuple)
    least = Field(int)
    most = Field(int)

    unknowns = property(itemgetter("squares"), doc="The slot `squares`.")
    cut_from: Fact | None = None  # The number or group that these squares were taken from.

    def validate(self) -> None:
        """Check the slots directly. experta's general check takes longer than deriving a group."""
        squares, least, most = (self.get(slot) for slot in ("squares", "least", "most"))
        if not isinstance(squares, tuple) or not all(
            type(n) is int for n in (least, most, *squares)
        ):
            raise ValueError("a Group needs squares (ids), least and most (whole numbers)")


# Inside the class, these properties would replace the fields of the same names.
Group.least, Group.most = property(itemgetter("least")), property(itemgetter("most"))

TEMPLATES = (MineSquare, MinefieldVariables, Remaining)  # The engine alone asserts these.


_REVEALED = P(EMPTY_SQUARE.__le__)


def number() -> MineSquare:
    """Return the pattern for a revealed square that still touches an unknown."""
    return MineSquare(surrounding_unknowns=P(bool), status=_REVEALED)


# Jess's multifield functions, for sequences of square ids. The results keep their order.

length = len  # This is `length$`.


def subsetp(first: Iterable[int], second: Iterable[int]) -> bool:
    """Return whether every member of the first is in the second."""
    return set(second).issuperset(first)


def intersection(first: Iterable[int], second: Collection[int]) -> tuple[int, ...]:
    """Return the members that are in both, as `intersection$` does."""
    return tuple([square for square in first if square in second])


def complement(first: Collection[int], second: Iterable[int]) -> tuple[int, ...]:
    """Return the members of the second that are not in the first, as `complement$` does."""
    return tuple([square for square in second if square not in first])


def union(first: Iterable[int], second: Iterable[int]) -> tuple[int, ...]:
    """Return the members that are in either, each once, as `union$` does."""
    return tuple(dict.fromkeys((*first, *second)))


_SQUARES = (MineSquare, Group)


class SharesMember:
    """The test inside `OVERLAP`. The indexed matcher recognises it by its type."""

    def __init__(self, first: str, second: str) -> None:
        self.names = (first, second)
        self.__signature__ = Signature(
            [Parameter(name, Parameter.KEYWORD_ONLY) for name in self.names]
        )

    @staticmethod
    def members(value: MineSquare | Group | Iterable[int]) -> Iterable[int]:
        members: Iterable[int] = value.unknowns if isinstance(value, _SQUARES) else value
        return members

    def __call__(self, /, **bound: Iterable[int]) -> bool:
        first, second = self.names
        return not set(self.members(bound[first])).isdisjoint(self.members(bound[second]))


def OVERLAP(first: str, second: str) -> TEST:
    """Return the condition that two variables share a member.

    Each variable is bound to a list, or to a `MineSquare` or `Group`, which stands for its
    unknowns. Stock Rete tests every pair. The indexed matcher looks up only the pairs that pass.
    """
    return TEST(SharesMember(first, second))
