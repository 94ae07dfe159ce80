"""Proofs that pass a bound on mines from one clue to the next. One or two clues need no more."""

from collections.abc import Container, Iterator, Sequence

from agent.proofs.steps import Needs, Part, Rest, Step, needs
from rules.kit.conclusion import Clue
from rules.odds.counting import Budget


def by_bounds(
    clues: Sequence[Clue], wanted: Container[tuple[int, bool]], links: int, budget: Budget
) -> list[Step] | None:
    """The shortest chain of at most `links` that shows a wanted (square, is a mine)."""
    first = [needs(clue) for clue in clues if clue.unknowns]
    newest: list[Step] = list(first)
    seen = {(step.squares, step.least, step.most) for step in newest}
    for link in range(links + 1):
        for step in newest:
            if step.settled and any((square, step.most > 0) in wanted for square in step.squares):
                return _in_order(step)
        budget.spend(len(newest) * len(first))
        further = [rest for step in newest for rest in _onward(step, first)] if link < links else []
        newest = []
        for step in further:
            if (claim := (step.squares, step.least, step.most)) not in seen:
                seen.add(claim)
                newest.append(step)
    return None


def _onward(step: Step, numbers: Sequence[Needs]) -> Iterator[Rest]:
    for number in numbers:
        if number is not step:
            yield from _rests(step, number)
            if not isinstance(step, Needs):
                yield from _rests(number, step)


def _rests(other: Step, whole: Step) -> Iterator[Rest]:
    """What `other` says of the squares of `whole` that it lacks, if that is anything new."""
    inside = set(other.squares)
    shared = tuple([square for square in whole.squares if square in inside])
    if not 0 < len(shared) < len(whole.squares):
        return
    rest = tuple([square for square in whole.squares if square not in inside])
    parts = [other]
    if elsewhere := len(other.squares) - len(shared):
        parts = [
            Part(shared, 0, min(other.most, len(shared)), other),
            Part(shared, max(other.least - elsewhere, 0), len(shared), other),
        ]
    for part in parts:
        least, most = max(whole.least - part.most, 0), min(whole.most - part.least, len(rest))
        tighter = least > max(whole.least - len(shared), 0) or most < min(whole.most, len(rest))
        if tighter and least <= most:
            yield Rest(rest, least, most, whole, part)


def _in_order(step: Step) -> list[Step]:
    """Parents first. A clue that a step names needs no step of its own."""
    if not isinstance(step, Part):
        return [step]
    before = [] if isinstance(step.whole, Needs) else _in_order(step.whole)
    return [*before, *(_in_order(step.part) if isinstance(step, Rest) else ()), step]
