"""One firing of a rule. Its moves get their proofs and words only when they are asked for."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

from agent.game.facts import fact_text
from agent.proofs import Proof, ProofWriter, prove
from rules import TECHNIQUE_OF
from rules.guess import Guess
from rules.kit.board import TOTAL
from rules.kit.facts import UNKNOWN
from rules.kit.geometry import Grid
from rules.kit.hooks import Conclusion, Derived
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


class Firing:
    """One rule, fired once on some facts. It may make no move.

    The engine creates it, the rule's action adds `conclusions` to it, and a game plays it.
    """

    # The action and the engine set these.
    note = ""  # what the rule says besides its moves
    borrowed: tuple[str, ...] = ()  # the built-in functions that the action called
    _derived: tuple[Derived, ...] = ()
    # The engine may leave a function and its arguments, to make `derived` when it is first read.
    deriving: tuple[Any, ...] = ()
    changed_facts = False  # True if it may have asserted a fact, even one that is gone again
    printed = ""

    # The game sets these.
    step = 0
    squares: Sequence[int] = ()  # the squares that it acted on, in the order of play
    changes: Mapping[int, int] | None = None  # None if it was not played, or lost the game

    # A hint sets this if its reason joins the proofs of several firings.
    joined_proofs: Sequence[Proof] = ()

    def __init__(
        self, rule: str, facts: tuple[int, ...], premises: tuple[int, ...], grid: Grid
    ) -> None:
        self.rule = rule
        self.facts = facts  # the numbers of the facts that it matched
        self.premises = premises  # the revealed squares behind those facts, and perhaps TOTAL
        self.grid = grid
        self.certain = rule != Guess.technique  # the default for its conclusions
        self.conclusions: list[Conclusion] = []

    @property
    def derived(self) -> tuple[Derived, ...]:
        """The facts that it asserted."""
        if self.deriving:
            make, *arguments = self.deriving
            self.derived = make(*arguments)
        return self._derived

    @derived.setter
    def derived(self, facts: tuple[Derived, ...]) -> None:
        self._derived, self.deriving = facts, ()

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_derived": self.derived, "deriving": ()}

    def targets(self, status: Sequence[int]) -> list[int]:
        """Return the squares that it concludes something about and that are still unknown."""
        named = (square for each in self.conclusions for square in each.mines + each.safe)
        return [square for square in dict.fromkeys(named) if status[square] == UNKNOWN]

    def preview(self, step: int, status: Sequence[int]) -> "Firing":
        """Return an unplayed copy, as it would act on this board. No mine is looked at."""
        copy = Firing(self.rule, self.facts, self.premises, self.grid)
        copy.conclusions, copy.derived, copy.note = self.conclusions, self.derived, self.note
        copy.borrowed, copy.printed = self.borrowed, self.printed
        copy.step, copy.squares = step, self.targets(status)
        return copy

    @property
    def verdicts(self) -> dict[int, bool]:
        """For each of its `squares`, True if it was flagged and False if it was revealed."""
        return {square: mine for square, (mine, _) in self._claims.items()}

    @cached_property
    def _claims(self) -> dict[int, tuple[bool, bool]]:
        """For each of its `squares`, what it first concluded: (is a mine, is certain)."""
        claims: dict[int, tuple[bool, bool]] = {}
        for each in reversed(self.conclusions):
            claims |= dict.fromkeys(each.safe, (False, each.certain))
            claims |= dict.fromkeys(each.mines, (True, each.certain))
        return {square: claims[square] for square in self.squares}

    @property
    def guesses(self) -> int:
        """How many of its moves were not certain."""
        for conclusion in self.conclusions:
            if not conclusion.certain:
                return sum(not certain for _, certain in self._claims.values())
        return 0

    @property
    def is_derivation(self) -> bool:
        """True if it only asserted facts, or is a built-in rule that found nothing new."""
        idle = not self.squares and not self.note
        return idle and (bool(self.derived) or self.rule in TECHNIQUE_OF)

    @cached_property
    def proven(self) -> list[tuple[int, Proof]]:
        """Each move's square with its proof, easiest first. A proof may use earlier ones."""
        flooded: set[int] = set()
        proven = (
            (square, proof)
            for conclusion in _merged(self.conclusions)
            for proof in prove(conclusion, self.grid, self.rule, flooded)
            for square in proof.squares
        )
        if self.changes is not None:
            return list(self._not_flooded(proven, self.changes, flooded))
        proofs = {(s, proof.mine, proof.certain): proof for s, proof in reversed(list(proven))}
        return [(square, proofs[(square, *claim)]) for square, claim in self._claims.items()]

    def _not_flooded(
        self, proven: Iterable[tuple[int, Proof]], changes: Mapping[int, int], flooded: set[int]
    ) -> Iterator[tuple[int, Proof]]:
        """Leave out the squares that an earlier 0 would have opened, and add them to `flooded`."""
        left, around = set(changes), self.grid.neighbours
        for move, proof in proven:
            if move in left and proof.mine == (changes[move] < 0):
                yield move, proof
                left.remove(move)
                opened = [move]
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
                "flag" if proof.mine else "reveal",
                *self.grid.pair(square),
                self.rule,
                proof.certain,
                proof.why,
            )
            for square, proof in self.proven
        )

    @property
    def reasons(self) -> list[Proof]:
        """The proofs of its moves, each once."""
        return list({id(proof): proof for _, proof in self.proven}.values())

    @property
    def drawn(self) -> Sequence[Proof]:
        """The proofs to draw for it, in order."""
        return self.joined_proofs or self.reasons

    @property
    def numbers(self) -> tuple[int, ...]:
        """The numbers that it used, in the order that `why` names them."""
        if not self.squares:
            return tuple(square for square in self.premises if square != TOTAL)
        return tuple(dict.fromkeys(number for proof in self.reasons for number in proof.numbers))

    @property
    def why(self) -> str:
        """The reasons for its moves, the facts that it asserted, and its note."""
        reasons = dict.fromkeys(proof.why for proof in self.reasons)
        parts = [*reasons, self._describe_derived(), self.note]
        return " ".join(filter(None, parts)) or "It made no move."

    def _describe_derived(self) -> str:
        if not self.derived:
            return ""
        names = ProofWriter(self.grid).names(self.derived[0].clues)
        asserts = f"From {names}, it asserts" if names else "It asserts"
        return f"{asserts} {'; and '.join(map(self._describe_fact, self.derived))}."

    def _describe_fact(self, derived: Derived) -> str:
        match derived.template, derived.slots:
            case "Group", {"squares": [*squares], "least": int(least), "most": int(most)}:
                if ids := [square for square in squares if type(square) is int]:
                    held = amount(least, most, len(ids))
                    return f"f-{derived.fact}: {held} on {places(ids, self.grid)}"
        return f"f-{derived.fact} {fact_text(derived.template, derived.slots)}"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Firing) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> tuple[int, str, tuple[Move, ...], str]:
        return self.step, self.rule, self.moves, self.why

    def __repr__(self) -> str:
        return f"Firing(step={self.step}, rule={self.rule!r}, moves={self.moves!r})"


def _merged(conclusions: Iterable[Conclusion]) -> Iterator[Conclusion]:
    """Join the conclusions of an action that goes through a list one square at a time."""
    for _, run in groupby(conclusions, key=lambda each: (bool(each.safe), each[2:])):
        alike = list(run)
        yield alike[0]._replace(
            mines=tuple([square for each in alike for square in each.mines]),
            safe=tuple([square for each in alike for square in each.safe]),
        )


def chains(firings: Sequence[Firing]) -> dict[int, list[int]]:
    """For each firing that moved, list the earlier ones that asserted its facts, all by index."""
    asserted_by: dict[int, int] = {}  # by fact number
    parents: dict[int, list[int]] = {}
    found = {}
    for index, firing in enumerate(firings):
        parents[index] = [asserted_by[fact] for fact in firing.facts if fact in asserted_by]
        asserted_by.update({derived.fact: index for derived in firing.derived})
        if firing.squares:
            seen: set[int] = set()
            pending = parents[index][:]
            while pending:
                if (parent := pending.pop()) not in seen:
                    seen.add(parent)
                    pending += () if firings[parent].squares else parents[parent]
            found[index] = sorted(seen)
    return found
