"""Converts firings and proofs to what the page draws: words, and the ids of their squares."""

from collections.abc import Iterable, Mapping

from agent.engine.api import FactRecord
from agent.game.firing import Firing
from agent.game.position import Position
from agent.proofs import Proof, ProofWriter
from agent.web.params import Json
from rules.kit.board import TOTAL, Clue
from rules.kit.geometry import Grid
from rules.kit.hooks import Derived


def firing_state(
    firing: Firing,
    changes: Mapping[int, int],
    lost_at: int | None = None,
    before: Position | None = None,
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
        "asserted": [s for derived in firing.derived for s in squares_of(derived)],
        "proofs": [proof_state(proof.on(before) if before else proof) for proof in firing.reasons],
        "changed": list(changes),
        "flooded": len(changes.keys() - {move["square"] for move in moves}),
    }


def proof_state(proof: Proof, grid: Grid | None = None) -> Json:
    """Describe a proof. Give `grid` if the proof's own grid has a margin beyond cut edges."""
    shown = grid or proof.grid

    def ids(squares: Iterable[int]) -> list[int]:
        return _on(shown, proof.grid, squares)

    steps = [
        {
            "why": why,
            "squares": ids(step.squares),
            "given": [],
            "numbers": ids(clue.square for clue in step.clues if clue.square != TOTAL),
            "mine": step.most > 0 if step.settled else None,
            "supposedMines": ids(square for square, mine in step.suppose if mine),
            "supposedSafe": ids(square for square, mine in step.suppose if not mine),
        }
        for step, why in zip(proof.steps, ProofWriter(proof.grid).each(proof.steps))
    ]
    return {
        "why": proof.why,
        "mine": proof.mine,
        "squares": ids(proof.squares),
        **_numbers(proof.clues, proof.why, proof.grid, shown),
        "steps": steps,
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


def squares_of(fact: FactRecord | Derived) -> list[int]:
    """Return the id of a MineSquare, or the `squares` slot of any other fact that has one."""
    slots = fact.slots
    named = [slots.get("id")] if fact.template == "MineSquare" else slots.get("squares")
    if not isinstance(named, (list, tuple, set, frozenset)):
        return []
    return [square for square in named if type(square) is int]
