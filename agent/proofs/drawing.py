"""Says what to draw for a proof. The terminal, SVG and the page all draw from this.

A square here is a (row, col), since a box may reach beyond the cut edge of a board.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from agent.proofs.prover import Proof
from agent.proofs.steps import ProofStep, Suppose
from agent.proofs.wording import amount
from rules.kit.board import TOTAL, Visible
from rules.kit.facts import UNKNOWN
from rules.kit.geometry import Grid, Square

LETTER = re.compile(r"\{(\w+)\}")

_MOST_MARKS_IN_VIEW = 60  # the rest of a large board need not all be shown


class Number(NamedTuple):
    name: str
    square: Square
    shown: int
    needs: int

    @property
    def label(self) -> str:
        return f"{self.name}:{self.needs}"


class Box(NamedTuple):
    name: str
    squares: tuple[Square, ...]
    holds: str  # such as "1" or "at most 1". Inside a case, it is what the case would lead to.
    in_case: bool


@dataclass(frozen=True)
class Drawing:
    title: str
    caption: str  # each letter is in braces
    numbers: tuple[Number, ...]
    boxes: tuple[Box, ...]
    marks: Mapping[Square, str]  # the conclusion: S for safe, M for a mine, G for a guess
    earlier: Mapping[Square, str]  # the same, for what earlier proofs settled
    hidden: frozenset[Square]  # the squares that were unknown to the proof

    @classmethod
    def of(cls, proof: Proof, position: Visible | None = None) -> "Drawing":
        """Describe a proof. `position` is the board before the move."""
        proof = proof.on(position) if position else proof
        pair, letters = proof.grid.pair, proof.writer.letters
        settled = proof.steps[-1].squares if proof.steps else proof.squares
        mark = "M" if proof.mine else "S" if proof.certain else "G"
        numbers = [clue for clue in proof.clues if clue.square != TOTAL]
        unknowns = [square for clue in numbers for square in clue.unknowns]
        return cls(
            proof.title,
            proof.marked_caption,
            tuple(Number(letters[n.square], pair(n.square), n.shown, n.missing) for n in numbers),
            tuple(
                Box(name, tuple(map(pair, step.squares)), _count(step), bool(step.suppose))
                for name, step in proof.boxes.items()
            ),
            dict.fromkeys(map(pair, settled), mark),
            {pair(s): "M" if proof.earlier[s] else "S" for s in proof.among(proof.earlier)},
            frozenset(map(pair, (*settled, *proof.ignored, *unknowns))),
        )

    @property
    def phrases(self) -> list[tuple[str, bool]]:
        """The caption in pieces. A piece that is a letter comes with True."""
        pieces = enumerate(LETTER.split(self.caption))
        return [(piece, bool(at % 2)) for at, piece in pieces if piece]

    @staticmethod
    def colour(letter: str) -> int:
        """Return the index of a letter's colour. Number A shares its colour with box a."""
        return ord(letter[-1].lower()) - ord("a")

    def status(self, position: Visible, square: Square) -> int:
        """Return what a square showed before the move."""
        if square in self.hidden or square in self.earlier or not position.grid.holds(*square):
            return UNKNOWN
        return position.status[position.grid.id(*square)]

    def near(self, grid: Grid) -> tuple[list[int], list[int]]:
        """Return the rows and the columns that it needs, with one more on each side."""
        squares = [*(n.square for n in self.numbers), *(s for b in self.boxes for s in b.squares)]
        squares += [*self.marks, *self.earlier][:_MOST_MARKS_IN_VIEW]

        def lines(used: set[int], size: int) -> list[int]:
            beside = {line + step for line in used for step in (-1, 1) if 0 <= line + step < size}
            return sorted(used | beside)

        rows, cols = zip(*squares)
        return lines(set(rows), grid.rows), lines(set(cols), grid.cols)


def _count(step: ProofStep) -> str:
    if not step.suppose:
        return amount(step, exactly="")
    state = "safe" if not step.most else "mine" + "s" * (step.most > 1)
    lead = "if" if isinstance(step, Suppose) else "then"
    return f"{lead} {state if step.settled else amount(step, exactly='')}"
