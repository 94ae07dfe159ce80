"""The steps of a proof. Each claims that some squares hold `least` to `most` mines."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from rules.kit.board import TOTAL, Clue

Known = Mapping[int, bool]  # by square id: True for a mine, False for a safe square


@dataclass(frozen=True, eq=False)
class ProofStep:
    """One claim. If it is inside a case, `suppose` lists the squares that the case assumes."""

    squares: tuple[int, ...]
    least: int
    most: int
    suppose: tuple[tuple[int, bool], ...] = field(default=(), kw_only=True)

    @property
    def settled(self) -> bool:
        """Whether its squares are all safe or all mines."""
        return self.most == 0 or self.least == len(self.squares)

    @property
    def exact(self) -> bool:
        return self.least == self.most

    @property
    def clues(self) -> tuple[Clue, ...]:
        """The clues that its sentence names, in that order."""
        return ()


@dataclass(frozen=True, eq=False)
class Bound(ProofStep):
    """Bounds the mines on some squares of its `sources`, which are clues that share no square.

    The `parts` are earlier steps, which bound the mines on other squares of those clues.
    """

    sources: tuple[Clue, ...]
    parts: tuple["Bound", ...] = ()

    @property
    def clues(self) -> tuple[Clue, ...]:
        return self.sources

    @property
    def needed(self) -> int:
        return sum([clue.missing for clue in self.sources])

    @property
    def outside(self) -> int:
        """How many squares of its sources are neither its own nor in one of its parts."""
        outside = -len(self.squares)
        for clue in self.sources:
            outside += len(clue.unknowns)
        for part in self.parts:
            outside -= len(part.squares)
        return outside

    @property
    def by_total(self) -> bool:
        return self.sources[0].square == TOTAL

    @property
    def is_whole(self) -> bool:
        """Whether it is just one number, with all its squares."""
        return len(self.sources) == 1 and not (self.by_total or self.parts or self.outside)

    def in_order(self) -> list["Bound"]:
        """Return it after all the steps that it uses."""
        return [*(step for part in self.parts for step in part.in_order()), self]


@dataclass(frozen=True, eq=False)
class Clash(ProofStep):
    """Ends a case, because a clue cannot be satisfied. `clue` is as the case leaves it."""

    clue: Clue

    @property
    def clues(self) -> tuple[Clue, ...]:
        return (self.clue,)


@dataclass(frozen=True, eq=False)
class ClueSum(ProofStep):
    """Box logic. `terms` has each clue's factor, and `left` the weights that do not cancel."""

    terms: tuple[tuple[Clue, int], ...]
    left: tuple[tuple[int, int], ...]

    @property
    def clues(self) -> tuple[Clue, ...]:
        return tuple(clue for clue, _ in self.terms)


class SumClash(ClueSum):
    """Ends a case, because a sum of clues counts more mines than it has room for."""


class Suppose(ProofStep):
    """Opens a case."""


@dataclass(frozen=True, eq=False)
class Otherwise(ProofStep):
    """Concludes a proof by cases: the opposite led to a clash in each of the `cases`."""

    cases: int
    given: tuple[Clue, ...]  # the clues as they are outside the cases


@dataclass(frozen=True, eq=False)
class Unexplained(ProofStep):
    """States the conclusion alone, because the search for a proof ran out of budget."""

    rests_on: tuple[Clue, ...]

    @property
    def clues(self) -> tuple[Clue, ...]:
        return self.rests_on


def given(clues: Iterable[Clue], known: Known) -> list[Clue]:
    """Return the clues as they are once the known squares have been flagged or revealed."""
    return [
        clue
        if known.keys().isdisjoint(clue.unknowns)
        else clue._replace(
            unknowns=tuple([square for square in clue.unknowns if square not in known]),
            missing=clue.missing - sum([known.get(square, 0) for square in clue.unknowns]),
        )
        for clue in clues
    ]
