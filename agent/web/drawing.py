"""Converts firings and proofs to what the page draws: words, and the ids of their squares."""

from collections.abc import Iterable, Mapping

from agent.engine.api import FactRecord
from agent.game.facts import squares_in
from agent.game.firing import Firing
from agent.game.position import Position, Square
from agent.proofs import Drawing, Proof
from agent.views.shapes import ink_of, shapes
from agent.web.params import Json
from rules.kit.board import TOTAL, Clue
from rules.kit.geometry import Grid
from rules.kit.hooks import Derived


def firing_state(
    firing: Firing, before: Position, changes: Mapping[int, int], lost_at: int | None = None
) -> Json:
    """Describe a firing. `changes` are the statuses it set, and `lost_at` its wrong square."""
    why = firing.why
    clues = [clue for proof in firing.reasons for clue in proof.clues]
    clues = clues or [clue for derived in firing.derived for clue in derived.clues]
    moves = [
        {
            "square": square,
            "action": "flag" if proof.mine else "reveal",
            "certain": proof.certain,
            "wrong": square == lost_at,
        }
        for square, proof in firing.proven
    ]
    return {
        "step": firing.step,
        "rule": firing.rule,
        "why": why,
        **_numbers(clues, why, firing.grid, firing.grid),
        "moves": moves,
        "asserted": [s for derived in firing.derived for s in squares_of(derived, firing.grid)],
        "proofs": [proof_state(proof.on(before)) for proof in firing.drawn],
        "changed": list(changes),
        "flooded": len(changes.keys() - {move["square"] for move in moves}),
    }


def proof_state(proof: Proof, grid: Grid | None = None) -> Json:
    """Describe a proof. Give `grid` if the proof's own grid has a margin beyond cut edges."""
    shown, drawing = grid or proof.grid, Drawing.of(proof)

    def ids(squares: Iterable[Square]) -> list[int]:
        return [shown.id(*square) for square in squares if shown.holds(*square)]

    named = {number.name: [number.square] for number in drawing.numbers}
    named |= {box.name: list(box.squares) for box in drawing.boxes}
    return {
        "why": proof.why,
        "mine": proof.mine,
        "squares": ids(drawing.marks),
        **_numbers(proof.clues, proof.why, proof.grid, shown),
        "title": drawing.title,
        "caption": drawing.caption,
        "letters": {
            name: {"squares": ids(squares), "ink": ink_of(name)} for name, squares in named.items()
        },
        "shapes": list(shapes(drawing, range(shown.rows), range(shown.cols))),
        "ignored": ids(map(proof.grid.pair, proof.ignored)),
        "earlierMines": ids(square for square, mark in drawing.earlier.items() if mark == "M"),
        "earlierSafe": ids(square for square, mark in drawing.earlier.items() if mark == "S"),
        "steps": [
            {"caption": sentence, "letters": list(proof.writer.letters_of(steps))}
            for steps, sentence in proof.writer.sentences(proof.steps)
        ],
    }


def _numbers(clues: Iterable[Clue], words: str, grid: Grid, shown: Grid) -> Json:
    """Return the numbers in the order that the words name them, and the unknowns of each."""
    sets: dict[int, tuple[int, ...]] = {}
    for clue in clues:
        if clue.square != TOTAL:
            sets.setdefault(clue.square, clue.unknowns)
    numbers = sorted(sets, key=lambda n: words.find(str(grid.pair(n))) % (len(words) + 1))
    return {
        "numbers": _on(shown, grid, numbers),
        "sets": [_on(shown, grid, sets[number]) for number in numbers],
    }


def _on(shown: Grid, grid: Grid, squares: Iterable[int]) -> list[int]:
    """Convert ids on `grid` to ids on `shown`, leaving out the squares that it lacks."""
    return [shown.id(*pair) for pair in map(grid.pair, squares) if shown.holds(*pair)]


def squares_of(fact: FactRecord | Derived, grid: Grid) -> list[int]:
    """Return the id of a MineSquare, or the squares that any other fact lists."""
    is_square = fact.template == "MineSquare"
    return squares_in({"id": [fact.slots.get("id")]} if is_square else fact.slots, grid)
