"""Writes the steps of a proof as sentences, in two ways.

`ProofWriter` uses coordinates, so its text stands alone. It names every clue, and two lists of
squares never follow each other without words between them. `CaptionWriter` uses the letters of the
drawing.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from agent.proofs.steps import (
    Bound,
    Clash,
    ClueSum,
    Otherwise,
    ProofStep,
    SumClash,
    Suppose,
    Unexplained,
)
from rules.kit.board import TOTAL, Clue
from rules.kit.geometry import Grid
from rules.kit.words import MOST_LISTED, count, joined, places

_MOST_BOXES_LISTED = 3  # the counts of more boxes are written as a sum


class ProofWriter:
    def __init__(self, grid: Grid) -> None:
        self._grid = grid

    def argument(self, steps: Sequence[ProofStep]) -> str:
        return " ".join([text for _, text in self.sentences(steps)])

    def sentences(self, steps: Sequence[ProofStep]) -> Iterator[tuple[list[ProofStep], str]]:
        """Yield the text in pieces, each with the steps that it tells."""
        if len(steps) == 1 or (steps and isinstance(steps[-1], ClueSum)):
            last = steps[-1]
            clause = self._end(last, []) if isinstance(last, Bound) else self._clause(last)
            yield list(steps), _sentence(clause)
            return
        parts = [part for step in steps if isinstance(step, Bound) for part in step.parts]
        counted = [box for step in steps for box in _counted(step)]
        before: list[ProofStep] = []
        told = [step for step in steps if step not in counted]

        def joint_writer(step: ProofStep) -> Callable[[Sequence[ProofStep]], str] | None:
            """Return the method that tells a run of such steps in one sentence, if there is one."""
            if not _is_plain(step):
                return None
            return self._plain_bounds if step in parts else self._run if step.suppose else None

        for write, run in groupby(told, key=joint_writer):
            for group in [list(run)] if write else [[step] for step in run]:
                if write:
                    clause = write(group)
                elif isinstance(step := group[0], Bound):
                    clause = self._part(step) if step in parts else self._end(step, before)
                else:
                    clause = self._clause(step)
                yield [*_counted(group[0]), *group], _sentence(clause)
                before = group

    def each(self, steps: Sequence[ProofStep]) -> list[str]:
        """Return one sentence for each step."""
        return [_sentence(self._alone(step)) for step in steps]

    def name(self, clue: Clue) -> str:
        if clue.square == TOTAL:
            return f"the total of {count(clue.missing, 'mine')} left"
        return f"the {clue.shown} at {self._grid.pair(clue.square)}"

    def names(self, clues: Sequence[Clue]) -> str:
        return joined([self.name(clue) for clue in clues])

    def verdict(self, squares: Sequence[int], mine: bool) -> str:
        return f"{self._list(squares)} {_is(mine, len(squares))}"

    def _list(self, squares: Sequence[int]) -> str:
        """Name the squares. More than a number can touch are always the rest of the board."""
        if len(squares) > MOST_LISTED:
            return f"the other {len(squares):,} unknowns"
        return places(squares, self._grid)

    def _place(self, step: ProofStep) -> str:
        if len(step.squares) > MOST_LISTED and not step.settled:
            return joined([str(self._grid.pair(square)) for square in step.squares])
        return self._list(step.squares)

    def _holds(self, step: ProofStep) -> str:
        return f"{self._place(step)} hold{'s' * (len(step.squares) == 1)} {amount(step)}"

    def _outcome(self, step: ProofStep) -> str:
        """Say that the squares of a settled step are safe, or are mines."""
        return self.verdict(step.squares, step.most > 0)

    def _alone(self, step: ProofStep) -> str:
        if not isinstance(step, Bound):
            return self._clause(step)
        if step.settled:
            return f"{self._needs(step)}, so {self._outcome(step)}"
        return self._plain_bounds([step]) if _is_plain(step) else self._part(step)

    def _needs(self, step: Bound) -> str:
        """Say what the sources of a step need. "More" shows that they have some mines already."""
        if step.by_total:
            return _left(step)
        several, shown = len(step.sources) > 1, sum([clue.shown for clue in step.sources])
        verb = "together need" if several else "then needs" if step.suppose else "needs"
        needed = step.needed
        wants = f"{needed or 'no'}{' more' * (needed < shown or not needed)}"
        noun = "" if needed and (step.parts or step.outside) else " mine" + "s" * (needed != 1)
        return f"{self.names(step.sources)} {verb} {wants}{noun}"

    def _plain_bounds(self, steps: Sequence[ProofStep]) -> str:
        """Tell bounds that can be read from one number each, as "A puts 1 in a, and B 2 in b"."""
        first, *others = steps
        verb = "then " * bool(first.suppose) + ("puts" if first.exact else "allows")
        mines = f"{amount(first)} mine{'s' * (first.most != 1)}"
        clauses = [f"{self.names(first.clues)} {verb} {mines} in {self._place(first)}"]
        clauses += [f"{self.names(s.clues)} {amount(s)} in {self._place(s)}" for s in others]
        return ", ".join(clauses[:-1]) + ", and " * bool(others) + clauses[-1]

    def _run(self, steps: Sequence[ProofStep]) -> str:
        """Tell what single numbers settle inside a case, one after another."""
        made = (f"{self.names(s.clues)} makes {self._place(s)} {_state(s)}" for s in steps)
        return f"then {joined(list(made))}"

    def _part(self, step: Bound) -> str:
        """Tell a bound that takes some working out."""
        if step.by_total and step.parts:
            return f"{self._count(step)}{self._spare(step)}, so {self._holds(step)}"
        return f"{self._needs(step)}{self._spare(step)}, so {self._holds(step)}"

    def _spare(self, step: Bound) -> str:
        spare = count(step.outside, "other square")
        verb = ", with" if step.by_total or len(step.sources) > 1 else " and has"
        return f"{verb} only {spare}" if step.least and step.outside else ""

    def _end(self, step: Bound, before: Sequence[ProofStep]) -> str:
        """Tell a step that settles its squares. `before` are the steps of the last sentence."""
        outcome, room = self._outcome(step), len(step.squares)
        if step.by_total and step.parts:
            rest = f"that leaves {step.least}" if step.most else "that is all of them"
            return f"{self._count(step)}. {self._with_earlier(step, rest)}, so {outcome}"
        if step.parts and not step.most:
            return f"{self._filler(step, before)} {self.names(step.sources)}, so {outcome}"
        if step.parts or not step.most:
            return f"{self._needs(step)}, so {outcome}"
        has = "for" if step.by_total else "and has"
        return f"{self._needs(step)} {has} just {count(room, 'unknown')}, so {outcome}"

    def _filler(self, step: Bound, before: Sequence[ProofStep]) -> str:
        return "that fills" if len(before) == len(step.parts) else "together these fill"

    def _count(self, step: Bound) -> str:
        """Count the mines that are left, region by region."""
        if not (boxes := _counted(step)):
            return _left(step)
        numbers = _capital(self.names([clue for box in boxes for clue in box.sources]))
        need = "share no square and need" if len(boxes) > 1 else "needs"
        return f"{_left(step)}. {numbers} {need} {_added(boxes)}"

    def _with_earlier(self, step: Bound, clause: str) -> str:
        earlier = sum(_used(part) for part in step.parts if part not in _counted(step))
        return f"With the {earlier} above, {clause}" if earlier else _capital(clause)

    def _clause(self, step: ProofStep) -> str:
        match step:
            case SumClash():
                return f"but {self._overdrawn(step)}"
            case ClueSum():
                return f"{self._sum(step)} {self._remainder(step)}, so {self._outcome(step)}"
            case Suppose() if len(step.suppose) == 1:
                return f"suppose that {self._outcome(step)}"
            case Suppose():
                label = ".".join("1" if mine else "2" for _, mine in step.suppose[1:])
                return f"in case {label}, {self._outcome(step)}"
            case Clash(clue=clue) if clue.square == TOTAL:
                fault = "takes more than" if clue.missing < 0 else "leaves too little room for"
                return f"but that {fault} the total of {count(step.most, 'mine')} left"
            case Clash(clue=clue):
                fault = "too many" if clue.missing < 0 else "too few"
                return f"but that gives {self.name(clue)} {fault} mines"
            case Otherwise():
                lead = "so" if step.cases == 1 else "every case fails, so"
                return f"{lead} {self._outcome(step)}"
        assert isinstance(step, Unexplained)
        return (
            f"no short proof was found within its budget, but {self.names(step.clues)} "
            f"fit only if {self._outcome(step)}"
        )

    def _overdrawn(self, step: SumClash) -> str:
        room = sum(weight for _, weight in step.left if weight > 0)
        total = next((clue for clue in step.clues if clue.square == TOTAL), None)
        numbers = [clue for clue, times in step.terms if total and (total, -times) in step.terms]
        squares = [square for clue in numbers for square in clue.unknowns]
        if total and len(numbers) == len(step.terms) - 1 and len({*squares}) == len(squares):
            needed = sum(clue.missing for clue in numbers)
            elsewhere = f", with room for {room} elsewhere" * (needed < total.missing)
            need = f"{self.names(numbers)} need{'s' * (len(numbers) == 1)} {needed}"
            return f"then {need}{elsewhere}, against {self.name(total)}"
        space = f"room for only {room}" if room else "nowhere to go"
        return f"{self._sum(step)} {count(_mines(step), 'mine')} with {space}"

    def _sum(self, step: ClueSum) -> str:
        added, taken = (self._side(step, sign) for sign in (1, -1))
        return f"start from {added}, and take away {taken}. What they share cancels, and leaves"

    def _side(self, step: ClueSum, sign: int) -> str:
        terms = [(clue, times * sign) for clue, times in step.terms if times * sign > 0]
        names = joined([self.name(clue) + _times(times) for clue, times in terms])
        if [(clue.square, times) for clue, times in terms] == [(TOTAL, 1)]:
            return names
        mines = sum(clue.missing * times for clue, times in terms)
        return f"{names}, which {'needs' if len(terms) == 1 else 'together need'} {mines}"

    def _remainder(self, step: ClueSum) -> str:
        if not (mines := _mines(step)):
            return "no mine for the rest"
        if all(weight > 0 for _, weight in step.left):
            return f"{count(mines, 'mine')}, just enough to fill the rest"
        return f"{count(mines, 'mine')}, just enough to fill the rest of the first side"


class CaptionWriter(ProofWriter):
    """Each letter is written in braces, so that a drawing can tell the box a from the word "a"."""

    def __init__(self, grid: Grid, numbers: Sequence[int], steps: Sequence[ProofStep]) -> None:
        super().__init__(grid)
        self.letters = {square: _letter(at).upper() for at, square in enumerate(numbers)}
        boxed = [step for step in steps[:-1] if isinstance(step, (Bound, Suppose))]
        self.boxes: dict[str, ProofStep] = {_letter(at): step for at, step in enumerate(boxed)}
        self._is_short = len(numbers) <= 2

    def name(self, clue: Clue) -> str:
        return super().name(clue) if clue.square == TOTAL else f"{{{self.letters[clue.square]}}}"

    def letter_of(self, step: ProofStep) -> str:
        """Return the letter of a step's box, or "" if it has none."""
        same = [name for name, box in self.boxes.items() if box is step]
        return "a" if isinstance(step, Otherwise) else "".join(same[:1])

    def letters_of(self, steps: Sequence[ProofStep]) -> Iterator[str]:
        """Yield the letters of the numbers and the boxes of these steps."""
        for step in steps:
            yield from (self.letters[clue.square] for clue in step.clues if clue.square != TOTAL)
            yield from filter(None, [self.letter_of(step)])

    def _place(self, step: ProofStep) -> str:
        return f"{{{self.letter_of(step)}}}"

    def _holds(self, step: ProofStep) -> str:
        return f"{self._place(step)} holds {amount(step)}"

    def _needs(self, step: Bound) -> str:
        """The drawing shows what each number still needs, so "more" is left out."""
        needs = super()._needs(step)
        return needs if step.suppose or not step.needed else needs.replace(" more", "")

    def _spare(self, step: Bound) -> str:
        return "" if self._is_short else super()._spare(step)

    def _outcome(self, step: ProofStep) -> str:
        mine, size = step.most > 0, len(step.squares)
        if self.letter_of(step):
            return f"{self._place(step)} is {_state(step)}"
        if not isinstance(step, Bound):
            return f"the marked square{'s' * (size > 1)} {_is(mine, size)}"
        if step.by_total and not mine:
            return "the rest is safe"
        if mine and not step.parts:
            return f"{'it' if size == 1 else 'they'} {_is(mine, size)}"
        whose = "the" if step.by_total else "its" if len(step.sources) == 1 else "their"
        squares = "last square" if size == 1 else f"other {f'{size:,} ' * mine}squares"
        return f"{whose} {squares} {_is(mine, size)}"

    def _filler(self, step: Bound, before: Sequence[ProofStep]) -> str:
        if len(before) == len(step.parts):
            return "that fills"
        return f"boxes {joined([self._place(part) for part in step.parts])} fill"

    def _count(self, step: Bound) -> str:
        boxes = step.parts
        if len(boxes) <= _MOST_BOXES_LISTED:
            held = [f"{self._place(box)} holds {amount(box, '')}" for box in boxes]
            return f"{_left(step)}. Box {joined(held)}"
        kind = "" if all(box.exact for box in boxes) else "at most " if step.most else "at least "
        names = joined([self._place(box) for box in boxes])
        return f"{_left(step)}. Boxes {names} hold {kind}{_added(boxes)}"

    def _with_earlier(self, step: Bound, clause: str) -> str:
        return _capital(clause)

    def _side(self, step: ClueSum, sign: int) -> str:
        """In a sum that is drawn, each number has a box, and the caption speaks of those."""
        side = super()._side(step, sign)
        if step.suppose:
            return side
        return re.sub(r"{\w+}", lambda letter: letter[0].lower(), side).replace(" need", " hold")


def amount(step: ProofStep, exactly: str = "exactly ") -> str:
    """Return the count of a step, such as "at most 1". A step has one bound, or is exact."""
    if step.exact:
        return f"{exactly}{step.most}"
    return f"at least {step.least}" if step.least else f"at most {step.most}"


def without_braces(caption: str) -> str:
    return caption.replace("{", "").replace("}", "")


def _letter(index: int) -> str:
    """Return a to z, and then aa, ab and so on."""
    return (_letter(index // 26 - 1) if index >= 26 else "") + chr(ord("a") + index % 26)


def _is_plain(step: ProofStep) -> bool:
    """Return whether the step says no more than what one number needs."""
    if not isinstance(step, Bound) or step.by_total or step.parts or len(step.sources) > 1:
        return False
    return not (step.least and step.outside)


def _counted(step: ProofStep) -> list[Bound]:
    """Return the whole numbers that a step counts against the total. They need no sentence."""
    if isinstance(step, Bound) and step.by_total:
        return [part for part in step.parts if part.is_whole]
    return []


def _used(step: ProofStep) -> int:
    return step.least or step.most


def _added(boxes: Sequence[ProofStep]) -> str:
    terms = [_used(box) for box in boxes]
    return " + ".join(map(str, terms)) + f" = {sum(terms)}" * (len(terms) > 2)


def _mines(step: ClueSum) -> int:
    return sum(clue.missing * times for clue, times in step.terms)


def _is(mine: bool, squares: int) -> str:
    if squares == 1:
        return "is a mine" if mine else "is safe"
    return "are mines" if mine else "are safe"


def _state(step: ProofStep) -> str:
    return "safe" if not step.most else "a mine" if len(step.squares) == 1 else "all mines"


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]


def _sentence(clause: str) -> str:
    return f"{_capital(clause)}."


def _left(step: Bound) -> str:
    """Say how many mines are left. After a sentence that ends in a figure, a word comes first."""
    follows = len(_counted(step)) < len(step.parts)
    lead = "then " if step.suppose else "in all, " * follows
    mines = count(step.needed, "mine") if step.needed else "no mine"
    return f"{lead}{mines} {'are' if step.needed > 1 else 'is'} left"


def _times(times: int) -> str:
    return {1: "", 2: " counted twice"}.get(times, f" counted {times} times")
