"""Lets the rules prove all that they can about a position, without revealing any square."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from agent.engine.api import Engine
from agent.game.firing import Firing
from agent.game.position import Position, Square
from agent.proofs import Proof, prove
from rules.guess import Guess
from rules.kit.board import TOTAL
from rules.kit.facts import BLANK, FLAGGED_MINE


class _ReasonTuple(NamedTuple):
    mine: bool
    rule: str
    why: str


class Reason(_ReasonTuple):
    """Why a square is certain. It unpacks as a tuple of `mine`, `rule` and `why`."""

    proof: Proof
    firing: Firing  # the one that found it
    builds_on: tuple[Square, ...]  # the squares whose earlier reasons this one uses
    assumes: tuple[Square, ...]  # the unproven flags that it or those reasons rest on
    effort: int  # how many clues it and those reasons use

    def to_json(self) -> dict[str, object]:
        assumes = [self.proof.grid.id(*flag) for flag in self.assumes]
        return {**self._asdict(), "proof": self.proof.to_json(assumes)}


def with_support(reasons: dict[Square, Reason], square: Square) -> dict[Square, Reason]:
    """Return a square's reason, after all those that it uses. It is empty if there is none."""
    needed, pending = set(), [square] if square in reasons else []
    while pending:
        if (next_one := pending.pop()) not in needed:
            needed.add(next_one)
            pending += reasons[next_one].builds_on
    return {other: reason for other, reason in reasons.items() if other in needed}


def distinct(reasons: Iterable[Reason]) -> list[Reason]:
    """Return each reason once, in order. Squares that one proof settles share their reason."""
    return list({id(reason): reason for reason in reasons}.values())


class Reasoner:
    """Fires the rules, and tells the engine their findings as flags and as blank safe squares.

    The engine is told only when a technique has found all that it can. So a reason builds on other
    reasons only where it must. For the same purpose, the engine starts without the `unproven` flags
    and is told of them last.
    """

    def __init__(self, engine: Engine, position: Position, unproven: Iterable[int]) -> None:
        self._engine, self._position, self._board = engine, position, engine.board
        grid = self._board.grid
        self._unproven = {grid.id(*position.grid.pair(flag)) for flag in unproven}
        self._found: dict[int, Reason] = {}
        self._assumed: set[int] = set()
        self._told: set[int] = set()

    def reasons(self) -> dict[Square, Reason]:
        """Return the reasons, such that each uses only those before it. No guess is fired."""
        self._fire_all()
        if self._unproven:
            self._engine.tell(dict.fromkeys(self._unproven, FLAGGED_MINE))
            self._assumed = self._unproven
            self._fire_all()
        return {self._board.grid.pair(square): why for square, why in self._found.items()}

    def _fire_all(self) -> None:
        engine, salience = self._engine, None
        untold: dict[int, int] = {}
        while True:
            activation = engine.upcoming()
            if untold and (activation is None or activation.salience != salience):
                engine.tell(untold)
                self._told.update(untold)
                untold = {}
            elif (
                activation and activation.rule not in Guess.rule_names and (fired := engine.fire())
            ):
                untold.update(self._record(fired))
                # What follows from a long proof is better left to the easier techniques.
                is_long = any(len(each.clues) > 2 for each in fired.conclusions)
                salience = None if is_long else activation.salience
            else:
                return

    def _record(self, fired: Firing) -> dict[int, int]:
        """Keep the reasons of a firing, and return the new status of each square that it proved."""
        new: dict[int, int] = {}
        for conclusion in fired.conclusions:
            if self._board.has_total or all(clue.square != TOTAL for clue in conclusion.clues):
                mines, safe = (
                    self._new_squares(conclusion.mines),
                    self._new_squares(conclusion.safe),
                )
                conclusion = conclusion._replace(mines=mines, safe=safe)
                for proof in prove(conclusion, self._board.grid, fired.rule):
                    # The rules for one or two numbers will find this, and it gets their name.
                    if new and len(conclusion.clues) > 2 >= len(proof.clues) and not proof.total:
                        break
                    self._found.update(
                        dict.fromkeys(proof.squares, self._reason(fired, proof, new))
                    )
                    new.update(dict.fromkeys(proof.squares, FLAGGED_MINE if proof.mine else BLANK))
        return new

    def _new_squares(self, squares: Sequence[int]) -> tuple[int, ...]:
        """Leave out the squares that are known already, beyond a cut edge, or in doubt."""
        fresh = [s for s in squares if s not in self._found and s not in self._unproven]
        grid, pair, doubt = self._position.grid, self._board.grid.pair, self._position.doubt
        if self._position.cut or doubt:
            fresh = [s for s in fresh if grid.holds(*pair(s)) and grid.id(*pair(s)) not in doubt]
        return tuple(fresh)

    def _reason(self, firing: Firing, proof: Proof, just_found: Collection[int]) -> Reason:
        found, pair = self._found, self._board.grid.pair
        used = proof.among(self._told) + proof.among(just_found)
        # A number that has all its mines does not depend on which other squares are safe.
        if len(proof.clues) == 1 and not proof.mine:
            used = [square for square in used if found[square].mine]
        parents = {id(found[square]): found[square] for square in used}.values()
        assumes = {flag for parent in parents for flag in parent.assumes}
        proof = replace(proof, earlier={square: found[square].mine for square in used})
        proof = proof.with_flags(self._unproven - self._assumed).on(self._position)
        reason = Reason(proof.mine, proof.rule, proof.why)
        reason.firing = firing
        reason.proof, reason.builds_on = proof, tuple(map(pair, used))
        reason.assumes = tuple(sorted(assumes.union(map(pair, proof.among(self._assumed)))))
        reason.effort = len(proof.clues) + sum(parent.effort for parent in parents)
        return reason
