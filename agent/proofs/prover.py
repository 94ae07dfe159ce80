"""Finds the proofs of a conclusion. The easiest comes first, and later ones build on it."""

from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from agent.proofs.arguments import (
    by_cases,
    by_chain,
    by_one_case,
    by_one_or_two,
    by_sum,
    links_of,
    smallest_sum,
)
from agent.proofs.patterns import name_of, numbers_beside
from agent.proofs.steps import Known, Otherwise, ProofStep, Unexplained, given
from agent.proofs.wording import CaptionWriter, ProofWriter, without_braces
from rules.kit.board import TOTAL, Clue, Visible
from rules.kit.geometry import Grid
from rules.kit.hooks import Conclusion
from rules.kit.words import places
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
    earlier: Known = field(default_factory=dict, compare=False)  # what earlier proofs settled
    ignored: tuple[int, ...] = ()  # the unproven flags that it treats as unknowns
    beside: tuple[Clue, ...] = field(default=(), compare=False)  # see `on`

    @cached_property
    def _named_clues(self) -> dict[int, Clue]:
        """The clues that the steps name, by square, in that order."""
        named = {clue.square: clue for step in self.steps for clue in step.clues}
        if named and isinstance(last := self.steps[-1], Otherwise):
            named.update({clue.square: clue for clue in last.given if clue.square in named})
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

    def on(self, position: Visible) -> "Proof":
        """Return it with the numbers beside its own, which may complete a pattern such as 1-2-1.

        `position` is the board before the move.
        """
        if not 2 <= len(self._named_clues) <= 4 or self.beside or self.total:
            return self
        numbers = numbers_beside(self.numbers, self.grid, position, self.ignored)
        beside = tuple(given(numbers, self.earlier))
        if beside not in self._placed:  # Each of its moves asks, and the words are made only once.
            self._placed[beside] = replace(self, beside=beside)
        return self._placed[beside]

    @cached_property
    def _placed(self) -> dict[tuple[Clue, ...], "Proof"]:
        return {}

    def with_flags(self, flags: Collection[int]) -> "Proof":
        """Restate it for a board that shows these flags, which it took for unknowns.

        If the flags would make one of its numbers needless, it says that it ignores them. That
        way it never comes to depend on them.
        """
        met = {square for clue in self.clues for square in clue.unknowns if square in flags}
        if not met or not self.steps:
            return self
        clues = tuple(given(self.clues, dict.fromkeys(met, True)))
        mines, safe = (self.squares, ()) if self.mine else ((), self.squares)
        again = next(prove(Conclusion(mines, safe, clues, shortest=True), self.grid, self.rule))
        if again.steps and (again.squares, len(again.clues)) == (self.squares, len(clues)):
            return replace(self, steps=again.steps)
        return replace(self, ignored=tuple(sorted(met)))

    @cached_property
    def pattern(self) -> str | None:
        """The most specific name for it. It is None for one number, and if there are no steps."""
        clues = list(self._named_clues.values())
        return name_of(self.steps, clues, self.beside, self.grid) if clues else None

    @property
    def title(self) -> str:
        return self.pattern or ("one number" if self.steps else self.rule)

    @cached_property
    def writer(self) -> CaptionWriter:
        """It gives the numbers and the boxes their letters."""
        return CaptionWriter(self.grid, self.numbers, self.steps)

    @property
    def boxes(self) -> dict[str, ProofStep]:
        """The steps that are drawn as boxes, by letter."""
        return self.writer.boxes

    @cached_property
    def marked_caption(self) -> str:
        """The caption, with each letter in braces."""
        text = self.writer.argument(self.steps)
        if self.ignored:
            return f"Ignore the unproven flag{'s' * (len(self.ignored) > 1)}. {text}"
        return text

    @property
    def caption(self) -> str:
        """Its text for a reader who sees the drawing. It is empty if there are no steps."""
        return without_braces(self.marked_caption)

    @cached_property
    def why(self) -> str:
        writer = ProofWriter(self.grid)
        if self.steps:
            text = writer.argument(self.steps)
            if self.ignored:
                flags = f"flag{'s' * (len(self.ignored) > 1)} at {places(self.ignored, self.grid)}"
                text = f"Ignore the unproven {flags}. {text}"
            also = writer.names(self.clues[len(self._named_clues) :])
            return f"{text} The rule also matched {also}." if also else text
        if self.conclusion.why:
            return self.conclusion.why
        if not self.conclusion.certain:
            return f"Rule {self.rule} guesses that {writer.verdict(self.squares, self.mine)}."
        return f"Rule {self.rule} concludes this from {writer.names(self.clues) or 'the facts'}."

    def to_json(self, assumes: Iterable[int] = ()) -> dict[str, object]:
        """`assumes` are the unproven flags that it rests on."""
        pair, whys = self.grid.pair, self._step_whys
        return {
            "numbers": list(map(pair, self.numbers)),
            "total": self.total,
            "assumes": list(map(pair, assumes)),
            "steps": [{**self._claim(step), "why": why} for step, why in zip(self.steps, whys)],
            "pattern": self.pattern,
            "boxes": [{"name": name, **self._claim(box)} for name, box in self.boxes.items()],
            "caption": self.caption,
        }

    @cached_property
    def _step_whys(self) -> list[str]:
        return ProofWriter(self.grid).each(self.steps)

    def _claim(self, step: ProofStep) -> dict[str, object]:
        squares = list(map(self.grid.pair, step.squares))
        claim: dict[str, object] = {"squares": squares, "least": step.least, "most": step.most}
        if step.suppose:
            claim["suppose"] = [
                {"squares": [self.grid.pair(square)], "least": int(mine), "most": int(mine)}
                for square, mine in step.suppose
            ]
        return claim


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
        yield Proof(squares, mine, tuple(steps), conclusion, grid, rule, dict(known))
        known.update({square: mine for square in squares if square not in skip})
        wanted = {s: is_mine for s, is_mine in wanted.items() if s not in known and s not in skip}
    for mine, said in ((True, conclusion.mines), (False, conclusion.safe)):
        if left := tuple([s for s in said if known.get(s) != mine and s not in skip]):
            yield Proof(left, mine, (), conclusion, grid, rule)


class _ProofSearch:
    def __init__(self, clues: Sequence[Clue]) -> None:
        self._clues = self._kept = clues
        self._certain: Known | None = None

    def easiest(self, known: Known, wanted: Known) -> Sequence[ProofStep] | None:
        """Return the easiest proof of a wanted square, or None. Raises OverBudget."""
        clues = self._kept = [clue for clue in given(self._clues, known) if clue.unknowns]
        if len(self._clues) <= 2:
            first = dict([next(iter(wanted.items()))])  # so that the squares keep their order
            found = by_one_or_two(clues, first, Budget(STEPS))
            return found or by_one_or_two(clues, wanted, Budget(STEPS))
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
        certain = forced(clues, Budget(STEPS))
        wanted = _agreed(wanted, certain)
        if steps := by_chain([(clue,) for clue in clues], certain, wanted, Budget(STEPS // 3)):
            return steps
        if not terms or len(terms) > len(clues):
            terms = smallest_sum(clues, certain, wanted, Budget(STEPS))
        if not terms:
            return by_cases(clues, wanted, Budget(STEPS))
        return (
            by_chain(links_of(terms), certain, wanted, Budget(STEPS // 10))
            or by_one_case(clues, wanted, Budget(STEPS // 10))
            or by_sum(terms, wanted)
        )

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
