"""Proofs by cases: suppose the opposite, and follow it until some clue cannot be met."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from agent.proofs.bounds import by_bounds
from agent.proofs.boxes import overdrawn, weights_of
from agent.proofs.steps import Clash, Known, Otherwise, Overdrawn, Step, Suppose, given
from rules.kit.conclusion import Clue
from rules.odds.counting import Budget, OverBudget

_MOST_STEPS = 60  # that anyone would read
_MOST_TRIED = 8  # squares, to find the one with the shortest proof
_MOST_SUMMED = 7  # clues, among which to look for a sum that clashes

Supposed = tuple[tuple[int, bool], ...]


def by_cases(clues: Sequence[Clue], wanted: Known, budget: Budget) -> list[Step]:
    """The shortest proof found of one wanted square. The clues must force them all."""
    proofs = []
    for square, mine in list(wanted.items())[:_MOST_TRIED]:
        try:
            steps = _refute(clues, {}, ((square, not mine),), budget)
        except OverBudget:
            break
        cases = sum(isinstance(step, (Clash, Overdrawn)) for step in steps)
        proofs.append([*steps, Otherwise((square,), int(mine), int(mine), cases)])
    shortest = min(proofs, key=len, default=[])
    if not 0 < len(shortest) <= _MOST_STEPS:
        raise OverBudget
    return shortest


def _refute(clues: Sequence[Clue], known: Known, supposed: Supposed, budget: Budget) -> list[Step]:
    """From the last of `supposed` to a clash in every case, without the steps that led nowhere."""
    square, mine = supposed[-1]
    known = {**known, square: mine}
    trail: list[list[Step]] = []
    while True:
        left = given(clues, known)
        if ending := _clash(clues, left, supposed):
            break
        unknowns = Counter(other for clue in left for other in clue.unknowns)
        steps = by_bounds(left, set(product(unknowns, (False, True))), 1, budget)
        if steps is None:
            if ending := _overdrawn(clues, left, supposed, budget):
                break
            ((pivot, _),) = unknowns.most_common(1)
            for case in (True, False):
                ending += _refute(clues, known, (*supposed, (pivot, case)), budget)
            break
        trail.append([replace(step, suppose=supposed) for step in steps])
        known.update(dict.fromkeys(steps[-1].squares, steps[-1].most > 0))
    touched = {clue.square: clue.unknowns for clue in clues}
    for steps in reversed(trail):
        needed = {s for step in ending for clue in step.clues for s in touched[clue.square]}
        if not needed.isdisjoint(steps[-1].squares):
            ending = steps + ending
    return [Suppose((square,), int(mine), int(mine), suppose=supposed), *ending]


def _clash(clues: Sequence[Clue], left: Sequence[Clue], supposed: Supposed) -> list[Step]:
    for clue, now in zip(clues, left):
        if not 0 <= now.missing <= len(now.unknowns):
            return [Clash(clue.unknowns, clue.missing, clue.missing, now, suppose=supposed)]
    return []


def _overdrawn(
    clues: Sequence[Clue], left: Sequence[Clue], supposed: Supposed, budget: Budget
) -> list[Step]:
    live = [clue for clue in left if clue.unknowns]
    if len(live) > _MOST_SUMMED or not (terms := overdrawn(live, budget)):
        return []
    _, _, squares, missing = clues[left.index(next(iter(terms)))]
    summed = tuple(terms.items()), weights_of(terms)
    return [Overdrawn(squares, missing, missing, *summed, suppose=supposed)]
