"""Finds the proofs of a conclusion. The easiest comes first, and later ones build on it."""

from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from agent.proofs.arguments import by_bounds, by_cases, by_sum, smallest_sum
from agent.proofs.steps import Known, ProofStep, Unexplained, given
from agent.proofs.wording import ProofWriter
from rules.kit.board import TOTAL, Clue
from rules.kit.geometry import Grid
from rules.kit.hooks import Conclusion
from rules.odds.counting import Budget, LayoutCounter, OverBudget

STEPS = 150_000  # the budget for each stage of the search: about a tenth of a second


@dataclass(frozen=True)
class Proof:
    """Why some squares are safe, or are mines. The last of the `steps` concludes that.

    There are no steps for a guess, for a rule that gave its own reason, or if the clues do not
    force the squares.
    """

    squares: tuple[int, ...]
    mine: bool
    steps: tuple[ProofStep, ...]
    conclusion: Conclusion
    grid: Grid
    rule: str

    @cached_property
    def _named_clues(self) -> dict[int, Clue]:
        """The clues that the steps name, by square, each as it was when first named."""
        named: dict[int, Clue] = {}
        for step in self.steps:
            for clue in step.clues:
                named.setdefault(clue.square, clue)
        return named

    @cached_property
    def clues(self) -> list[Clue]:
        """The clues that it rests on, in the order in which its text names them."""
        named, conclusion = self._named_clues, self.conclusion
        others = () if named and conclusion.shortest else conclusion.clues
        return [*named.values(), *(clue for clue in others if clue.square not in named)]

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
        """Whether its clues were shown to force its squares. A user's rule may be wrong."""
        if self.steps:
            return True
        try:
            certain = forced(self.clues, Budget(STEPS))
        except OverBudget:
            return False
        return all(certain.get(square) == self.mine for square in self.squares)

    def among(self, squares: Collection[int]) -> list[int]:
        """Return those of these flags, or squares concluded earlier, that the proof depends on."""
        if self.total:
            return sorted(squares)
        around = self.grid.neighbours
        return sorted({s for number in self.numbers for s in around[number] if s in squares})

    @cached_property
    def why(self) -> str:
        return self.words()

    def words(self, said: set[str] | None = None) -> str:
        """Return its text. Sentences already in `said` are shortened, and new ones are added."""
        writer = ProofWriter(self.grid)
        if self.steps:
            also = writer.names(self.clues[len(self._named_clues) :])
            text = writer.argument(self.steps, set() if said is None else said)
            return f"{text} The rule also matched {also}." if also else text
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
    conclusion: Conclusion, grid: Grid, rule: str, skip: Container[int] = ()
) -> Iterator[Proof]:
    """Yield proofs that cover each square once. A square with no proof gets one with no steps.

    A caller that plays each proof as it comes may add to `skip` the squares that then need no move.
    No later proof is about those squares, or builds on them.
    """
    wanted = dict.fromkeys(conclusion.mines, True) | dict.fromkeys(conclusion.safe, False)
    known: dict[int, bool] = {}
    search = _ProofSearch(conclusion.clues) if conclusion.certain and not conclusion.why else None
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
        known.update({square: mine for square in squares if square not in skip})
        wanted = {s: is_mine for s, is_mine in wanted.items() if s not in known and s not in skip}
    for mine, said in ((True, conclusion.mines), (False, conclusion.safe)):
        if left := tuple([s for s in said if known.get(s) != mine and s not in skip]):
            yield Proof(left, mine, (), conclusion, grid, rule)


class _ProofSearch:
    def __init__(self, clues: Sequence[Clue]) -> None:
        self._clues = self._kept = clues
        self._certain: Known | None = None

    def easiest(self, known: Known, wanted: Known) -> list[ProofStep] | None:
        """Return the easiest proof of a wanted square, or None. Raises OverBudget."""
        clues = self._kept = [clue for clue in given(self._clues, known) if clue.unknowns]
        if len(self._clues) <= 2:
            first = [next(iter(wanted.items()))]  # so that the squares keep their order
            found = by_bounds(clues, first, 1, Budget(STEPS))
            return found or by_bounds(clues, wanted.items(), 1, Budget(STEPS))
        if self._certain is None:
            self._certain = dict(wanted)  # a safe fallback, because `by_sum` checks each sum
            with suppress(OverBudget):
                self._certain = forced(clues, Budget(STEPS))
        if not (wanted := _agreed(wanted, self._certain)):
            return None
        terms = smallest_sum(clues, self._certain, wanted, Budget(STEPS))
        if terms and known and len(terms) > 2:  # after the first proof, any sum will do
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
        """Drop every clue that is not needed, and return the squares that the others force."""
        budget, self._kept = Budget(STEPS), clues
        wanted = _agreed(wanted, forced(clues, budget))
        near = {square for clue in clues if _touches(clue, wanted) for square in clue.unknowns}
        # Try to drop the total first, and then the clues that are farthest away.
        order = sorted(clues, key=lambda c: (_touches(c, wanted), not near.isdisjoint(c.unknowns)))
        for dropped in order if wanted and len(clues) > 1 else ():
            rest = [clue for clue in self._kept if clue is not dropped]
            if still := _agreed(wanted, forced(rest, budget)):
                self._kept, wanted = rest, still
        return wanted

    def give_up(self, known: Known, wanted: Known) -> list[ProofStep]:
        """Return a single unexplained step, which names the clues that the search had kept."""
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


def forced(clues: Sequence[Clue], budget: Budget) -> dict[int, bool]:
    """Return the squares that these clues force: True for a mine. It is empty if nothing fits."""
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
