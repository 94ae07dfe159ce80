"""One firing of a rule. Its moves get their proofs and words only when they are asked for."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from agent.proofs import Proof, Voice, prove
from rules.kit.conclusion import TOTAL, Conclusion, Derived
from rules.kit.geometry import Grid
from rules.kit.hooks import Draft
from rules.kit.words import amount, places


class Move(NamedTuple):
    """A square that a rule acted on. `step` numbers the firing, from 1."""

    step: int
    action: str  # "reveal" or "flag"
    row: int
    col: int
    rule: str
    certain: bool
    why: str


class Act(NamedTuple):
    """A move without its words."""

    square: int
    mine: bool
    certain: bool


class Firing:
    """It may make no move. `facts` are the numbers of those it matched.

    `squares` are those it acted on, in the referee's order. `changes` is what they put on show,
    or None if they were not played, or one of them lost.
    """

    def __init__(
        self,
        step: int,
        rule: str,
        grid: Grid,
        draft: Draft,
        facts: tuple[int, ...],
        derived: tuple[Derived, ...],
        squares: Sequence[int],
        changes: Mapping[int, int] | None,
    ) -> None:
        self.step = step
        self.rule = rule
        self.grid = grid
        self.draft = draft
        self.facts = facts
        self.derived = derived
        self.squares = squares
        self._changes = changes

    @cached_property
    def played(self) -> list[Act]:
        """What it did to each of its `squares`: the first thing that it concluded of it."""
        acts: dict[int, Act] = {}
        for each in reversed(self.draft.conclusions):
            for mine, squares in ((False, each.safe), (True, each.mines)):
                acts |= {square: Act(square, mine, each.certain) for square in squares}
        return [acts[square] for square in self.squares]

    @property
    def guesses(self) -> int:
        """How many of its moves were not certain."""
        for conclusion in self.draft.conclusions:
            if not conclusion.certain:
                return sum(not act.certain for act in self.played)
        return 0

    @cached_property
    def proven(self) -> list[tuple[Act, Proof]]:
        """Its moves with their proofs, the easiest first. Each may build on those before."""
        flooded: set[int] = set()
        acts = (
            (Act(square, proof.mine, conclusion.certain), proof)
            for conclusion in _merged(self.draft.conclusions)
            for proof in prove(conclusion, self.grid, self.rule, flooded)
            for square in proof.squares
        )
        if self._changes is not None:
            return list(self._replayed(acts, self._changes, flooded))
        proofs = dict(reversed(list(acts)))
        return [(act, proofs[act]) for act in self.played]

    def _replayed(
        self, acts: Iterable[tuple[Act, Proof]], changes: Mapping[int, int], flooded: set[int]
    ) -> Iterator[tuple[Act, Proof]]:
        """In this order, the acts that a 0 has not `flooded` first. The outcome is the same."""
        left, around = set(changes), self.grid.neighbours
        for act, proof in acts:
            if act.square in left and act.mine == (changes[act.square] < 0):
                yield act, proof
                left.remove(act.square)
                opened = [act.square]
                while opened:
                    if changes[square := opened.pop()] == 0:
                        opened += (more := left.intersection(around[square]))
                        flooded |= more
                        left -= more

    @cached_property
    def moves(self) -> tuple[Move, ...]:
        return tuple(
            Move(
                self.step,
                "flag" if act.mine else "reveal",
                *self.grid.pair(act.square),
                self.rule,
                act.certain,
                proof.why,
            )
            for act, proof in self.proven
        )

    @property
    def reasons(self) -> list[Proof]:
        """The proofs of its moves, each once."""
        return list({id(proof): proof for _, proof in self.proven}.values())

    @property
    def numbers(self) -> tuple[int, ...]:
        """The numbers that it used, in the order that its words name them."""
        if not self.squares:
            return tuple(square for square in self.draft.grounds if square != TOTAL)
        return tuple(dict.fromkeys(number for proof in self.reasons for number in proof.numbers))

    @property
    def why(self) -> str:
        """Its reasons, each once."""
        said: set[str] = set()
        reasons = dict.fromkeys(proof.words(said) for proof in self.reasons)
        parts = [*reasons, self._derivation(), self.draft.note]
        return " ".join(filter(None, parts)) or "It made no move."

    def _derivation(self) -> str:
        if not self.derived:
            return ""
        names = Voice(self.grid).names(self.derived[0].clues)
        asserts = f"From {names}, it asserts" if names else "It asserts"
        return f"{asserts} {'; and '.join(map(self._told, self.derived))}."

    def _told(self, derived: Derived) -> str:
        match derived.template, derived.slots:
            case "Group", {"squares": [*squares], "least": int(least), "most": int(most)}:
                if ids := [square for square in squares if type(square) is int]:
                    held = amount(least, most, len(ids))
                    return f"f-{derived.fact}: {held} on {places(ids, self.grid)}"
        return f"f-{derived.fact} ({derived.template})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Firing) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> tuple[int, str, tuple[Move, ...], str]:
        return self.step, self.rule, self.moves, self.why

    def __repr__(self) -> str:
        return f"Firing(step={self.step}, rule={self.rule!r}, moves={self.moves!r})"


def _merged(conclusions: Iterable[Conclusion]) -> Iterator[Conclusion]:
    """A rule that goes through a list, square by square, has still come to one conclusion."""
    for _, run in groupby(conclusions, key=lambda each: (bool(each.safe), each[2:])):
        alike = list(run)
        yield alike[0]._replace(
            mines=tuple([square for each in alike for square in each.mines]),
            safe=tuple([square for each in alike for square in each.safe]),
        )
