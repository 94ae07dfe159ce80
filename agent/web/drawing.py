"""Firings and proofs as the page draws them: words, with the ids of the squares they are about."""

from collections.abc import Iterable, Mapping

from agent.engine.api import FactRecord
from agent.game.firing import Firing
from agent.proofs import Proof
from agent.proofs.steps import Rest
from agent.web.params import Json
from rules.kit.conclusion import TOTAL, Clue, Derived
from rules.kit.geometry import Grid


def firing_state(firing: Firing, changes: Mapping[int, int], lost_at: int | None = None) -> Json:
    """`changes` are the statuses that it set, and `lost_at` the square that it got wrong."""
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
        "proofs": [proof_state(proof) for proof in firing.reasons],
        "changed": list(changes),
        "flooded": len(changes.keys() - {move["square"] for move in moves}),
    }


def proof_state(proof: Proof, grid: Grid | None = None) -> Json:
    """`grid` is the one on show, where the proof's own has a margin beyond cut edges."""
    shown = grid or proof.grid

    def ids(squares: Iterable[int]) -> list[int]:
        return _on(shown, proof.grid, squares)

    steps = [
        {
            "why": why,
            "squares": ids(step.squares),
            "given": ids(step.part.squares if isinstance(step, Rest) else ()),
            "numbers": ids(clue.square for clue in step.clues if clue.square != TOTAL),
            "mine": step.most > 0 if step.settled else None,
            "supposedMines": ids(square for square, mine in step.suppose if mine),
            "supposedSafe": ids(square for square, mine in step.suppose if not mine),
        }
        for step, why in zip(proof.steps, proof.step_words())
    ]
    return {
        "why": proof.why,
        "mine": proof.mine,
        "squares": ids(proof.squares),
        **_numbers(proof.clues, proof.why, proof.grid, shown),
        "steps": steps,
    }


def _numbers(clues: Iterable[Clue], words: str, grid: Grid, shown: Grid) -> Json:
    """The numbers in the order that the words name them, and the unknowns of each."""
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
    return [shown.id(*pair) for pair in map(grid.pair, squares) if shown.holds(*pair)]


def squares_of(fact: FactRecord | Derived) -> list[int]:
    """A square's own id, or the `squares` of a Group or of any fact that has that slot."""
    slots = fact.slots
    named = [slots.get("id")] if fact.template == "MineSquare" else slots.get("squares")
    if not isinstance(named, (list, tuple, set, frozenset)):
        return []
    return [square for square in named if type(square) is int]
