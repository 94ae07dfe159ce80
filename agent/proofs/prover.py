"""Finds the proofs of a conclusion: the easiest first, and each building on those before."""

from collections.abc import Container, Iterator, Sequence
from contextlib import suppress

from agent.proofs.bounds import by_bounds
from agent.proofs.boxes import by_sum, smallest_sum
from agent.proofs.cases import by_cases
from agent.proofs.forcing import STEPS, forced
from agent.proofs.proof import Proof
from agent.proofs.steps import Known, Step, Unexplained, given
from rules.kit.conclusion import TOTAL, Clue, Conclusion
from rules.kit.geometry import Grid
from rules.odds.counting import Budget, OverBudget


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

    def easiest(self, known: Known, wanted: Known) -> list[Step] | None:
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

    def give_up(self, known: Known, wanted: Known) -> list[Step]:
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
