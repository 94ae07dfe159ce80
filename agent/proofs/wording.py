"""Writes the steps of a proof as sentences.

Every clue is named. Two lists of squares never follow each other without words between them.
"""

from collections.abc import Sequence

from agent.proofs.steps import (
    BoundOnRest,
    BoundOnSubset,
    Clash,
    ClueNeeds,
    ClueSum,
    Otherwise,
    ProofStep,
    SumClash,
    Suppose,
    Unexplained,
)
from rules.kit.board import TOTAL, Clue
from rules.kit.geometry import Grid
from rules.kit.words import MOST_LISTED, amount, count, joined, places


class ProofWriter:
    def __init__(self, grid: Grid) -> None:
        self._grid = grid

    def argument(self, steps: Sequence[ProofStep], said: set[str]) -> str:
        """Return a sentence for each step that concludes something, with the steps it needs."""
        if isinstance(steps[-1], ClueSum):
            steps = steps[-1:]  # it names its clues itself
        sentences, lead = [], []
        for step in steps:
            lead.append(self._clause(step))
            if type(step) is BoundOnSubset or (
                isinstance(step, ClueNeeds) and not _ends(step, steps)
            ):
                continue
            sentence, lead = _sentence("; ".join(lead)), []
            if sentence in said and step is not steps[-1] and not step.suppose:
                lead = [f"as above, {self.claim(step)}"]
            else:
                sentences.append(sentence)
        said.update(sentences)
        return " ".join(sentences)

    def each(self, steps: Sequence[ProofStep]) -> list[str]:
        """Return one sentence for each step."""
        return [_sentence(self._clause(step)) for step in steps]

    def name(self, clue: Clue) -> str:
        if clue.square == TOTAL:
            return f"the total of {count(clue.missing, 'mine')} left"
        return f"the {clue.shown} at {self._grid.pair(clue.square)}"

    def names(self, clues: Sequence[Clue]) -> str:
        return joined([self.name(clue) for clue in clues])

    def verdict(self, squares: Sequence[int], mine: bool) -> str:
        one = len(squares) == 1
        verb = ("is a mine" if one else "are mines") if mine else "is safe" if one else "are safe"
        return f"{self._list(squares)} {verb}"

    def claim(self, step: ProofStep) -> str:
        if step.settled:
            return self.verdict(step.squares, step.most > 0)
        return f"{self._list(step.squares)} hold {_bound(step)}"

    def _list(self, squares: Sequence[int]) -> str:
        """Name the squares. More than a number can touch are always the rest of the board."""
        if len(squares) > MOST_LISTED:
            return f"the {len(squares):,} unknowns left over"
        return places(squares, self._grid)

    def _clause(self, step: ProofStep) -> str:
        match step:
            case ClueNeeds():
                return self._needs(step)
            case BoundOnRest():
                return f"{self._rest(step)}, so {self.claim(step)}"
            case BoundOnSubset():
                return self._part(step)
            case SumClash():
                return f"but {self._overdrawn(step)}"
            case ClueSum():
                return f"{self._sum(step)}, so {self.claim(step)}"
            case Suppose() if len(step.suppose) == 1:
                return f"suppose that {self.claim(step)}"
            case Suppose():
                label = ".".join("1" if mine else "2" for _, mine in step.suppose[1:])
                return f"in case {label}, {self.claim(step)}"
            case Clash(clue=clue) if clue.square == TOTAL:
                fault = "takes more than" if clue.missing < 0 else "leaves too little room for"
                return f"but that {fault} the total of {count(step.most, 'mine')} left"
            case Clash(clue=clue):
                fault = "too many" if clue.missing < 0 else "too few"
                return f"but that gives {self.name(clue)} {fault} mines"
            case Otherwise():
                lead = "that cannot be" if step.cases == 1 else "every case fails"
                return f"{lead}, so {self.claim(step)}"
        assert isinstance(step, Unexplained)
        return (
            f"no short proof was found within its budget, but {self.names(step.clues)} "
            f"fit only if {self.claim(step)}"
        )

    def _needs(self, step: ClueNeeds) -> str:
        clue, room = step.clue, len(step.squares)
        if clue.square == TOTAL:
            fact = f"{_left(clue)} for {count(room, 'unknown')}"
        elif not step.settled:
            fact = f"{self.name(clue)} needs {_wants(clue)} among {self._list(step.squares)}"
        else:
            fact = f"{self.name(clue)} needs {_wants(clue)}"
            if step.most:
                fact += f" and has just {count(room, 'unknown')} left"
        return f"{fact}, so {self.claim(step)}" if step.settled else fact

    def _part(self, step: BoundOnSubset) -> str:
        whole, where = step.whole, self._list(step.squares)
        elsewhere = count(whole.least - step.least, "other unknown")
        if not isinstance(whole, ClueNeeds):
            room = f", as there is room for only {whole.least - step.least} elsewhere"
            return f"that puts {_bound(step)} on {where}" + (room if step.least else "")
        if not step.least:
            return f"{self.name(whole.clue)} allows {_bound(step)} on {where}"
        wants = _left(whole.clue) if whole.clue.square == TOTAL else self._wanting(whole.clue)
        return f"{wants}, and with only {elsewhere} that puts {_bound(step)} on {where}"

    def _rest(self, step: BoundOnRest) -> str:
        whole = step.whole
        if not isinstance(whole, ClueNeeds):
            return f"the group of {len(whole.squares)} squares above holds {_bound(whole)} in all"
        if whole.clue.square == TOTAL:
            return f"{_left(whole.clue)} in all"
        touches = "touches it" if len(step.part.squares) == 1 else "touches them all"
        wants = "no more than that" if step.most == 0 else _wants(whole.clue)
        return f"{self.name(whole.clue)} {touches} and needs {wants}"

    def _wanting(self, clue: Clue) -> str:
        return f"{self.name(clue)} needs {_wants(clue)}"

    def _sum(self, step: ClueSum) -> str:
        added, taken = (self._side(step, sign) for sign in (1, -1))
        mines = sum(clue.missing * times for clue, times in step.terms)
        full, empty = (self._weighed(step, sign) for sign in (1, -1))
        start = f"start from {added}, and take away {taken}. What they share cancels, and leaves"
        if not mines:
            return f"{start} no mine for the rest"
        if not empty:
            return f"{start} {count(mines, 'mine')}, just enough to fill the rest"
        return (
            f"{start} {count(mines, 'more mine')} on {full} than on {empty}. "
            "That takes mines on all the first and on none of the second"
        )

    def _overdrawn(self, step: ClueSum) -> str:
        mines = sum(clue.missing * times for clue, times in step.terms)
        room = sum(weight for _, weight in step.left if weight > 0)
        return (
            f"start from {self._side(step, 1)}, and take away {self._side(step, -1)}: that leaves "
            f"{count(mines, 'mine')} with {f'room for only {room}' if room else 'nowhere to go'}"
        )

    def _side(self, step: ClueSum, sign: int) -> str:
        terms = [(clue, times * sign) for clue, times in step.terms if times * sign > 0]
        names = joined([self.name(clue) + _times(times) for clue, times in terms])
        if [(clue.square, times) for clue, times in terms] == [(TOTAL, 1)]:
            return names
        mines = sum(clue.missing * times for clue, times in terms)
        return f"{names}, which {'needs' if len(terms) == 1 else 'together need'} {mines}"

    def _weighed(self, step: ClueSum, sign: int) -> str:
        left = [(square, weight * sign) for square, weight in step.left if weight * sign > 0]
        if len(left) > MOST_LISTED:
            return f"the {len(left):,} squares left on the {'first' if sign > 0 else 'second'} side"
        return joined([f"{self._grid.pair(square)}{_times(times)}" for square, times in left])


def _ends(step: ProofStep, steps: Sequence[ProofStep]) -> bool:
    """Return whether the step concludes something itself, and does not just lead to the next."""
    return (
        not any(isinstance(other, BoundOnRest) and other.part == step for other in steps)
        and step.settled
    )


def _sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}."


def _bound(step: ProofStep) -> str:
    return amount(step.least, step.most, len(step.squares))


def _wants(clue: Clue) -> str:
    if not clue.missing:
        return "no more mines"
    return count(clue.missing, "mine" if clue.missing == clue.shown else "more mine")


def _left(total: Clue) -> str:
    return {0: "no mine is left", 1: "1 mine is left"}.get(
        total.missing, f"{total.missing:,} mines are left"
    )


def _times(times: int) -> str:
    return {1: "", 2: " counted twice"}.get(times, f" counted {times} times")
