"""The steps of a proof. Each claims that some squares hold `least` to `most` mines."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from rules.kit.board import Clue

Known = Mapping[int, bool]  # by square id: True for a mine, False for a safe square


@dataclass(frozen=True)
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
    def clues(self) -> tuple[Clue, ...]:
        """The clues that its sentence names, in that order."""
        return ()


@dataclass(frozen=True)
class _OnClue(ProofStep):
    clue: Clue

    @property
    def clues(self) -> tuple[Clue, ...]:
        return (self.clue,)


class ClueNeeds(_OnClue):
    """States how many mines a clue needs."""


class Clash(_OnClue):
    """Ends a case, because a clue cannot be satisfied. `clue` is as the case leaves it."""


@dataclass(frozen=True)
class BoundOnSubset(ProofStep):
    """Bounds the mines on some of the squares of the step `whole`."""

    whole: ProofStep

    @property
    def clues(self) -> tuple[Clue, ...]:
        return self.whole.clues if isinstance(self.whole, ClueNeeds) else ()


@dataclass(frozen=True)
class BoundOnRest(BoundOnSubset):
    """Bounds the mines on the squares of `whole` that are outside the step `part`."""

    part: ProofStep


@dataclass(frozen=True)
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


@dataclass(frozen=True)
class Otherwise(ProofStep):
    """Concludes a proof by cases: the opposite led to a clash in each of the `cases`."""

    cases: int


@dataclass(frozen=True)
class Unexplained(ProofStep):
    """States the conclusion alone, because the search for a proof ran out of budget."""

    rests_on: tuple[Clue, ...]

    @property
    def clues(self) -> tuple[Clue, ...]:
        return self.rests_on


def needs(clue: Clue) -> ClueNeeds:
    return ClueNeeds(clue.unknowns, clue.missing, clue.missing, clue)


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
