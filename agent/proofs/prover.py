"""Finds the proofs of a conclusion."""

from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from agent.proofs.arguments import by_bounds, by_cases, by_sum, smallest_sum
from agent.proofs.steps import Known, ProofStep, Unexplained, given
from agent.proofs.wording import ProofWriter
from rules.kit.conclusion import TOTAL, Clue, Conclusion
from rules.kit.geometry import Grid
from rules.odds.counting import Budget, LayoutCounter, OverBudget


@dataclass(frozen=True)
class Proof:
    """The last step concludes `squares`. A guess, or a rule's own reason, has no steps."""

    squares: tuple[int, ...]
    mine: bool
    steps: tuple[ProofStep, ...]
    conclusion: Conclusion
    grid: Grid
    rule: str

    @cached_property
    def _argued(self) -> dict[int, Clue]:
        """The clues that its steps name, each as it was first named."""
        named: dict[int, Clue] = {}
        for step in self.steps:
            for clue in step.clues:
                named.setdefault(clue.square, clue)
        return named

    @cached_property
    def clues(self) -> list[Clue]:
        """What it rests on, in the order that its words name them."""
        argued, conclusion = self._argued, self.conclusion
        others = () if argued and conclusion.shortest else conclusion.clues
        return [*argued.values(), *(clue for clue in others if clue.square not in argued)]

    @property
    def certain(self) -> bool:
        return self.conclusion.certain

    @property
    def numbers(self) -> list[int]:
        return [clue.square for clue in self.clues if clue.square != TOTAL]

    @property
    def total(self) -> bool:
        return any(clue.square == TOTAL for clue in self.clues)

    @cached_property
    def holds(self) -> bool:
        """Whether its clues are seen to force its squares. A user's rule may be wrong."""
        if self.steps:
            return True
        try:
            certain = forced(self.clues, Budget(STEPS))
        except OverBudget:
            return False
        return all(certain.get(square) == self.mine for square in self.squares)

    def among(self, squares: Collection[int]) -> list[int]:
        """Those that it leans on, if they are flags or were concluded before it."""
        if self.total:
            return sorted(squares)
        around = self.grid.neighbours
        return sorted({s for number in self.numbers for s in around[number] if s in squares})

    @cached_property
    def why(self) -> str:
        return self.words()

    def words(self, said: set[str] | None = None) -> str:
        """Its reason. Sentences in `said` are recalled rather than repeated; its own are added."""
        writer = ProofWriter(self.grid)
        if self.steps:
            also = writer.names(self.clues[len(self._argued) :])
            text = writer.argument(self.steps, set() if said is None else said)
            return text + f" The rule also matched {also}." * bool(also)
        if self.conclusion.why:
            return self.conclusion.why
        if not self.conclusion.certain:
            return f"Rule {self.rule} guesses that {writer.verdict(self.squares, self.mine)}."
        return f"Rule {self.rule} concludes this from {writer.names(self.clues) or 'the facts'}."

    def step_words(self) -> list[str]:
        return ProofWriter(self.grid).each(self.steps)

    def to_json(self, assumes: Iterable[int] = ()) -> dict[str, object]:
        """`assumes` are the unproven flags that it rests on."""
        pair = self.grid.pair
        steps = []
        for step, why in zip(self.steps, self.step_words()):
            claim = {"squares": list(map(pair, step.squares)), "least": step.least}
            steps.append({**claim, "most": step.most, "why": why})
            if step.suppose:
                steps[-1]["suppose"] = [
                    {"squares": [pair(square)], "least": int(mine), "most": int(mine)}
                    for square, mine in step.suppose
                ]
        return {
            "numbers": list(map(pair, self.numbers)),
            "total": self.total,
            "assumes": list(map(pair, assumes)),
            "steps": steps,
        }


def prove(
    conclusion: Conclusion, grid: Grid, rule: str, moot: Container[int] = ()
) -> Iterator[Proof]:
    """Proofs that cover each of its squares once. What cannot be proved gets one with no steps.

    A caller that plays each proof as it comes may add to `moot` the squares that then need no
    move. No later proof is of those, or builds on them.
    """
    wanted = dict.fromkeys(conclusion.mines, True) | dict.fromkeys(conclusion.safe, False)
    known: dict[int, bool] = {}
    search = _Search(conclusion.clues) if conclusion.certain and not conclusion.why else None
    while search and wanted:
        try:
            steps = search.easiest(known, wanted)
        except OverBudget:
            steps = search.give_up(known, wanted) if conclusion.shortest else None
        if not steps:
            break
        mine = steps[-1].most > 0
        squares = tuple([square for square in steps[-1].squares if wanted.get(square) == mine])
        yield Proof(squares, mine, tuple(steps), conclusion, grid, rule)
        known.update({square: mine for square in squares if square not in moot})
        wanted = {s: is_mine for s, is_mine in wanted.items() if s not in known and s not in moot}
    for mine, said in ((True, conclusion.mines), (False, conclusion.safe)):
        if left := tuple([s for s in said if known.get(s) != mine and s not in moot]):
            yield Proof(left, mine, (), conclusion, grid, rule)


class _Search:
    def __init__(self, clues: Sequence[Clue]) -> None:
        self._clues = self._kept = clues
        self._certain: Known | None = None

    def easiest(self, known: Known, wanted: Known) -> list[ProofStep] | None:
        """None if the clues force no wanted square. Raises OverBudget."""
        clues = self._kept = [clue for clue in given(self._clues, known) if clue.unknowns]
        if len(self._clues) <= 2:
            first = [next(iter(wanted.items()))]  # so that they keep their order
            found = by_bounds(clues, first, 1, Budget(STEPS))
            return found or by_bounds(clues, wanted.items(), 1, Budget(STEPS))
        if self._certain is None:
            self._certain = dict(wanted)  # past the budget, a sum still checks itself
            with suppress(OverBudget):
                self._certain = forced(clues, Budget(STEPS))
        if not (wanted := _agreed(wanted, self._certain)):
            return None
        terms = smallest_sum(clues, self._certain, wanted, Budget(STEPS))
        if terms and known and len(terms) > 2:  # only the first proof is worth a case split
            self._kept = sorted(terms)
        else:
            wanted = self._shrink(sorted(terms) if terms else clues, wanted)
        clues = self._kept
        if not wanted:
            return None
        if len(clues) <= 2 or all(clue.square != TOTAL for clue in clues):
            with suppress(OverBudget):
                if steps := by_bounds(clues, wanted.items(), len(clues), Budget(STEPS // 20)):
                    return steps
        if not terms or len(terms) > len(clues):
            terms = smallest_sum(clues, forced(clues, Budget(STEPS)), wanted, Budget(STEPS))
        return (terms and by_sum(terms, wanted)) or by_cases(clues, wanted, Budget(STEPS))

    def _shrink(self, clues: Sequence[Clue], wanted: Known) -> Known:
        """Keep clues of which none can be dropped, and return the squares that they force."""
        budget, self._kept = Budget(STEPS), clues
        wanted = _agreed(wanted, forced(clues, budget))
        near = {square for clue in clues if _touches(clue, wanted) for square in clue.unknowns}
        # The total goes first if it can, and then the clues that are farthest away.
        order = sorted(clues, key=lambda c: (_touches(c, wanted), not near.isdisjoint(c.unknowns)))
        for dropped in order if wanted and len(clues) > 1 else ():
            rest = [clue for clue in self._kept if clue is not dropped]
            if still := _agreed(wanted, forced(rest, budget)):
                self._kept, wanted = rest, still
        return wanted

    def give_up(self, known: Known, wanted: Known) -> list[ProofStep]:
        """One bare step, on as few clues as the search had got down to."""
        clues: Sequence[Clue] = self._kept
        shown: Known
        try:
            shown = _agreed(wanted, forced(clues, Budget(STEPS)))
        except OverBudget:
            clues, shown = given(self._clues, known), wanted
        mine = all(shown.values())
        squares = tuple(square for square in shown if shown[square] == mine)
        held = len(squares) * mine
        return [Unexplained(squares, held, held, tuple(clues))] if squares else []


def _agreed(wanted: Known, certain: Known) -> dict[int, bool]:
    return {square: mine for square, mine in wanted.items() if certain.get(square) == mine}


def _touches(clue: Clue, squares: Known) -> bool:
    return clue.square != TOTAL and not squares.keys().isdisjoint(clue.unknowns)


STEPS = 150_000  # for each stage of the search for one proof: about a tenth of a second


def forced(clues: Sequence[Clue], budget: Budget) -> dict[int, bool]:
    """The squares that these clues alone make certain: True for a mine. Empty if nothing fits."""
    total = next((clue for clue in clues if clue.square == TOTAL), None)
    constraints = [(c.unknowns, c.missing) for c in clues if c.unknowns and c is not total]
    if any(not 0 <= clue.missing <= len(clue.unknowns) for clue in clues):
        return {}
    unknowns, mines = (len(total.unknowns), total.missing) if total else (0, None)
    layouts = LayoutCounter(budget.steps).count(constraints, unknowns, mines)
    if not layouts.uncounted and not layouts.possible():
        return {}
    found = layouts.certain(total.unknowns if total else ())
    budget.steps = layouts.budget.steps
    if layouts.uncounted:
        raise OverBudget
    return {square: certain.mine for certain in found for square in certain.squares}
