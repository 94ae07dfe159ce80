"""The steps of a proof. Each claims that some squares hold `least` to `most` mines."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from rules.kit.conclusion import Clue

Known = Mapping[int, bool]  # by square id: True for a mine, False for a safe square


@dataclass(frozen=True)
class ProofStep:
    """`suppose` holds the squares that the case it is part of takes for mines or for safe."""

    squares: tuple[int, ...]
    least: int
    most: int
    suppose: tuple[tuple[int, bool], ...] = field(default=(), kw_only=True)

    @property
    def settled(self) -> bool:
        return self.most == 0 or self.least == len(self.squares)

    @property
    def clues(self) -> tuple[Clue, ...]:
        """Those that its words name, in their order."""
        return ()


@dataclass(frozen=True)
class _OnClue(ProofStep):
    clue: Clue

    @property
    def clues(self) -> tuple[Clue, ...]:
        return (self.clue,)


class ClueNeeds(_OnClue):
    """What a clue says."""


class Clash(_OnClue):
    """A clue that the case cannot satisfy. `clue` is what the case has left of it."""


@dataclass(frozen=True)
class BoundOnSubset(ProofStep):
    """What `whole` allows, or forces, on some of its squares."""

    whole: ProofStep

    @property
    def clues(self) -> tuple[Clue, ...]:
        return self.whole.clues if isinstance(self.whole, ClueNeeds) else ()


@dataclass(frozen=True)
class BoundOnRest(BoundOnSubset):
    """What `whole` has left for its squares outside `part`."""

    part: ProofStep


@dataclass(frozen=True)
class ClueSum(ProofStep):
    """Box logic: the clues, each taken so many times, and what is left of each square."""

    terms: tuple[tuple[Clue, int], ...]
    left: tuple[tuple[int, int], ...]

    @property
    def clues(self) -> tuple[Clue, ...]:
        return tuple(clue for clue, _ in self.terms)


class SumClash(ClueSum):
    """A sum that the case cannot satisfy: it counts more mines than it has room for."""


class Suppose(ProofStep):
    """Opens a case."""


@dataclass(frozen=True)
class Otherwise(ProofStep):
    """The opposite was supposed, and led to a clash in each of so many cases."""

    cases: int


@dataclass(frozen=True)
class Unexplained(ProofStep):
    """The search for a proof ran out of budget."""

    rests_on: tuple[Clue, ...]

    @property
    def clues(self) -> tuple[Clue, ...]:
        return self.rests_on


def needs(clue: Clue) -> ClueNeeds:
    return ClueNeeds(clue.unknowns, clue.missing, clue.missing, clue)


def given(clues: Iterable[Clue], known: Known) -> list[Clue]:
    """The clues, with what is known counted as flags and as open squares."""
    return [
        clue
        if known.keys().isdisjoint(clue.unknowns)
        else clue._replace(
            unknowns=tuple([square for square in clue.unknowns if square not in known]),
            missing=clue.missing - sum([known.get(square, 0) for square in clue.unknowns]),
        )
        for clue in clues
    ]


from agent.proofs.steps import BoundOnRest as Rest  # noqa: F401, E402  # FORWARD
