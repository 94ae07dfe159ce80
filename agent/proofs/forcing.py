"""What some clues force, by counting."""

from collections.abc import Sequence

from rules.kit.conclusion import TOTAL, Clue
from rules.odds.counting import Budget, Counter, OverBudget

STEPS = 150_000  # for each stage of the search for one proof: about a tenth of a second


def forced(clues: Sequence[Clue], budget: Budget) -> dict[int, bool]:
    """The squares that these clues alone make certain: True for a mine. Empty if nothing fits."""
    total = next((clue for clue in clues if clue.square == TOTAL), None)
    constraints = [(c.unknowns, c.missing) for c in clues if c.unknowns and c is not total]
    if any(not 0 <= clue.missing <= len(clue.unknowns) for clue in clues):
        return {}
    unknowns, mines = (len(total.unknowns), total.missing) if total else (0, None)
    layouts = Counter(budget.steps).count(constraints, unknowns, mines)
    if not layouts.uncounted and not layouts.possible():
        return {}
    found = layouts.certain(total.unknowns if total else ())
    budget.steps = layouts.budget.steps
    if layouts.uncounted:
        raise OverBudget
    return {square: certain.mine for certain in found for square in certain.squares}
