"""The patterns that players know. They give a proof its name, and are not rules.

To add a pattern, add an entry to `PATTERNS`. A test proves its drawings by brute force.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations, product
from typing import Literal, NamedTuple

from agent.proofs.steps import Bound, Otherwise, ProofStep, Unexplained
from rules.kit.board import TOTAL, Clue, Visible
from rules.kit.facts import FLAGGED_MINE, UNKNOWN
from rules.kit.geometry import Grid, Square


class _Number(NamedTuple):
    needs: int
    unknowns: frozenset[Square]


_Shape = Mapping[Square, _Number]


@dataclass(frozen=True)
class Pattern:
    """A named shape. Its pictures have digits, ? for hidden, S for safe, M for mine, . for open.

    `fit` says what a board must have in common with a picture, in any rotation or reflection:
    where the numbers stand, what they need, or both. It is None for a kind of argument, whose
    picture is only an example. The first picture is the one that people are shown.
    """

    name: str
    line: str
    pictures: tuple[str, ...]  # spaces separate the rows
    fit: Literal["places", "needs", "both"] | None = "both"
    mines: int | None = None  # the total, if the picture needs it

    @property
    def drawing(self) -> list[str]:
        return self.pictures[0].split()

    @property
    def rows(self) -> list[str]:
        """The drawing in the form that `Position.from_rows` reads."""
        return [row.translate(str.maketrans("SM.", "??~")) for row in self.drawing]

    def is_in(self, board: _Shape, used: Collection[Square]) -> bool:
        """Return whether it is among these numbers, and holds all the `used` ones."""
        if self.fit == "needs":
            return _shares_alike(self._turns[0], [board[at] for at in used])
        top, left = min(used)
        wanted = {_shift(at, -top, -left) for at in used}
        for shape, (row, col), places in self._placings:
            is_there = wanted <= places and all(_shift(at, top, left) in board for at in places)
            if is_there and self._fits(shape, board, top - row, left - col):
                return True
        return False

    def _fits(self, shape: _Shape, board: _Shape, down: int, right: int) -> bool:
        """The numbers must share the same squares. One with squares of its own may have any."""
        for at, number in shape.items():
            found = board[_shift(at, down, right)]
            unknowns = {_shift(square, -down, -right) for square in found.unknowns}
            shared = {square for other in shape if other != at for square in _around(other)}
            if number.unknowns - shared:
                unknowns &= shared
            if unknowns != number.unknowns & shared:
                return False
            if self.fit == "both" and found.needs != number.needs:
                return False
        return True

    @cached_property
    def _placings(self) -> list[tuple[_Shape, Square, set[Square]]]:
        """Each turn with each of its numbers, and the places of all its numbers from that one."""
        return [
            (shape, (row, col), {_shift(at, -row, -col) for at in shape})
            for shape in self._turns
            for row, col in shape
        ]

    @cached_property
    def _turns(self) -> list[_Shape]:
        """The numbers of each picture, in each rotation and reflection."""
        turns: list[_Shape] = []
        for picture, down, right, swap in product(self.pictures, (1, -1), (1, -1), (False, True)):
            symbols = {
                (col * right, row * down) if swap else (row * down, col * right): symbol
                for row, line in enumerate(picture.split())
                for col, symbol in enumerate(line)
            }
            hidden = frozenset(at for at, symbol in symbols.items() if symbol in "?SM")
            numbers = {at: int(symbol) for at, symbol in symbols.items() if symbol.isdigit()}
            turn = {at: _Number(n, hidden & {*_around(at)}) for at, n in numbers.items()}
            if turn not in turns:
                turns.append(turn)
        return turns


# The simplest come first. If several fit a proof, the last of them is its name.
PATTERNS = {
    pattern.name: pattern
    for pattern in [
        Pattern(
            "1-1",
            "If one 1 touches every square of another 1, its other squares are safe.",
            ("??S 11.",),
            "needs",
        ),
        Pattern(
            "1-2",
            "If a 2 has only one square that the 1 beside it does not touch, that is a mine.",
            ("S??M .12.",),
            "needs",
        ),
        Pattern(
            "hole",
            "The number behind a hole counts the mines at its sides, which settles the far end.",
            ("SSS ?1? .1.",),
            "places",
        ),
        Pattern(
            "triangle",
            "Two numbers at a corner share three squares. One counts them for the other.",
            ("??S 11S .?S", "S??M S14M S.?M"),
            "places",
        ),
        Pattern(
            "1-2-1",
            "Along a wall, the mines are next to the 1s, and the square next to the 2 is safe.",
            ("SMSMS .121.",),
        ),
        Pattern(
            "1-2-2-1",
            "Along a wall, the mines are next to the 2s, and the squares next to the 1s are safe.",
            ("SSMMSS .1221.",),
        ),
        Pattern(
            "1>2<1",
            "A 2 that takes one mine from each of two 1s is full, so its other squares are safe.",
            ("1?S ?2? S?1",),
            "needs",
        ),
        Pattern(
            "1-3-1 corner",
            "Each 1 gives the 3 at most one mine, so the corner is a mine.",
            ("M??S ?31. ?1.. S...",),
        ),
        Pattern(
            "2-2-2 corner",
            "Each outer 2 gives the middle 2 at least one mine, so the corner is safe.",
            ("S??M ?22. ?2.. M...",),
        ),
        Pattern(
            "mine count",
            "If boxes that share no square hold all the mines that are left, the rest is safe.",
            ("?1?S?1?",),
            None,
            mines=2,
        ),
        Pattern(
            "chain",
            "Each number passes a count to the next, until the last one is settled.",
            ("1?21 S???",),
            None,
        ),
        Pattern(
            "box logic",
            "Several boxes are counted together against one number, or against several.",
            (".1... .???1 .?3?. 1?S..",),
            None,
        ),
        Pattern(
            "cases",
            "Suppose the opposite, and follow it until some number cannot be satisfied.",
            (".1S. ??1? .1S.",),
            None,
        ),
    ]
}


def name_of(
    steps: Sequence[ProofStep], clues: Sequence[Clue], beside: Sequence[Clue], grid: Grid
) -> str | None:
    """Return the most specific name for a proof from these clues. One number has no name."""
    if isinstance(steps[-1], (Otherwise, Unexplained)):
        return "cases"
    if any(clue.square == TOTAL for clue in clues):
        return "mine count"
    if len(clues) == 1:
        return None
    board = {
        grid.pair(clue.square): _Number(clue.missing, frozenset(map(grid.pair, clue.unknowns)))
        for clue in (*beside, *clues)
    }
    used = [grid.pair(clue.square) for clue in clues]
    for pattern in reversed(PATTERNS.values()):
        if pattern.fit and pattern.is_in(board, used):
            return pattern.name
    if len(clues) == 2:
        return "-".join(map(str, sorted(clue.missing for clue in clues)))
    return "chain" if _is_one_line(steps) else "box logic"


def numbers_beside(
    numbers: Sequence[int], grid: Grid, position: Visible, ignored: Collection[int]
) -> Iterator[Clue]:
    """Yield the numbers within two squares of these. `grid` may have a margin beyond `position`."""
    shown = position.grid

    def through_margin(square: int) -> int:
        is_seen = shown.holds(*grid.pair(square)) and square not in ignored
        return position.status[shown.id(*grid.pair(square))] if is_seen else UNKNOWN

    is_plain = shown == grid and not ignored
    status: Callable[[int], int] = position.status.__getitem__ if is_plain else through_margin
    around = grid.neighbours
    for square in {far for number in numbers for near in around[number] for far in around[near]}:
        if (number := status(square)) > 0:
            seen = list(map(status, around[square]))
            unknowns = tuple([near for near, it in zip(around[square], seen) if it == UNKNOWN])
            yield Clue(square, number, unknowns, number - seen.count(FLAGGED_MINE))


def _is_one_line(steps: Sequence[ProofStep]) -> bool:
    """Return whether each number links to at most two others."""
    return all(
        isinstance(step, Bound)
        and len(step.sources) == 1
        and len(step.parts) <= (2 if step is steps[-1] else 1)
        for step in steps
    )


def _shares_alike(shape: _Shape, numbers: Sequence[_Number]) -> bool:
    """Return whether the numbers need the same as those of the shape, and overlap the same way."""
    if sorted(each.needs for each in shape.values()) != sorted(each.needs for each in numbers):
        return False
    drawn = _regions(list(shape.values()))
    return any(_regions(order) == drawn for order in permutations(numbers))


def _regions(numbers: Sequence[_Number]) -> tuple[list[int], set[tuple[bool, ...]]]:
    squares = {square for number in numbers for square in number.unknowns}
    regions = {tuple(square in number.unknowns for number in numbers) for square in squares}
    return [number.needs for number in numbers], regions


def _shift(square: Square, down: int, right: int) -> Square:
    return square[0] + down, square[1] + right


def _around(square: Square) -> list[Square]:
    row, col = square
    return list(product((row - 1, row, row + 1), (col - 1, col, col + 1)))
