"""Finds the flags of a player that the numbers do not prove. The engine trusts every flag."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from agent.game.firing import Firing
from agent.game.game import Game, Turn
from agent.proofs.certain import CertainSquares
from rules.kit.board import Board
from rules.kit.facts import FLAGGED_MINE
from rules.kit.geometry import Grid
from rules.kit.words import places


class Doubt(NamedTuple):
    """The ids of flags that the numbers do not prove, and of those that they prove wrong."""

    flags: tuple[int, ...]
    wrong: tuple[int, ...]
    text: str


def flags_at(flags: Iterable[int], grid: Grid) -> str:
    ids = sorted(flags)
    return f"flag{'s' if len(ids) > 1 else ''} at {places(ids, grid)}"


def are_wrong(flags: tuple[int, ...], grid: Grid) -> str:
    return f"The {flags_at(flags, grid)} {'are' if len(flags) > 1 else 'is'} wrong."


class Trust:
    """Keeps track of which flags in a game are in doubt.

    A rule's flag is never in doubt, since a rule loses the game by flagging a safe square. The
    flags that came with the minefield are checked together, as `solve` checks them: if one is
    wrong, all are in doubt. That leaves the player's flags, until the numbers prove them.
    """

    def __init__(self, game: Game, budget: int) -> None:
        self._game, self._budget = game, budget
        self._seen: list[Turn] | None = None
        self._suspects: set[int] = set()
        self._certain: dict[int, bool] = {}  # True for a proven mine, False for a safe square
        self._counted = False  # whether `_certain` is complete for the numbers now revealed

    def suspects(self) -> set[int]:
        """Return the flags that may be in doubt. This is quick, as it counts no layouts."""
        if self._follow() and self._still_suspect():
            self._settle(by_counting=False)
        return self._still_suspect()

    def doubted(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """Return the flags that are not proven, and those of them that are wrong."""
        if self.suspects() and not self._counted:
            self._settle(by_counting=True)
            self._counted = True
        flags = tuple(sorted(self._still_suspect()))
        return flags, tuple([flag for flag in flags if flag in self._certain])

    def doubt(self, firing: Firing, accepted: Collection[int] = ()) -> Doubt | None:
        """Return the flags in doubt that a firing depends on, except the `accepted` ones."""
        if not _depends_on(firing, self.suspects().difference(accepted)):
            return None
        doubted, wrong = self.doubted()
        if not (flags := _depends_on(firing, set(doubted).difference(accepted))):
            return None
        wrong = tuple([flag for flag in flags if flag in wrong])
        grid = self._game.grid
        text = f"The next move of rule {firing.rule} depends on the {flags_at(flags, grid)}, "
        text += f"which the numbers {'rule out' if wrong == flags else 'do not prove'}."
        if wrong and wrong != flags:
            text += f" {are_wrong(wrong, grid)}"
        return Doubt(flags, wrong, text)

    def conflict(self) -> Doubt | None:
        """Return the flags to blame when no layout of mines fits the board."""
        flags, wrong = self.doubted()
        if not flags:
            return None
        grid = self._game.grid
        if wrong or len(flags) == 1:
            wrong = wrong or flags
            return Doubt(wrong, wrong, f"No layout of mines fits. {are_wrong(wrong, grid)}")
        text = f"No layout of mines fits. At least one of the {flags_at(flags, grid)} is wrong."
        return Doubt(flags, (), text)

    def learn(self, firing: Firing) -> None:
        """Remember the mines that a hint has proven, so that flagging them needs no count."""
        self.suspects()
        if any(firing.verdicts.values()):
            proven = (square for square, proof in firing.proven if proof.mine and proof.steps)
            self._certain.update(dict.fromkeys(proven, True))

    def _still_suspect(self) -> set[int]:
        standing = (flag for flag in self._suspects if self._game.status[flag] == FLAGGED_MINE)
        self._suspects = {flag for flag in standing if not self._certain.get(flag)}
        return self._suspects

    def _settle(self, by_counting: bool) -> None:
        """Find the squares that are certain when the suspect flags are lifted."""
        position = self._game.position().without_flags(self._suspects)
        found = CertainSquares(Board.of(position, self._budget))
        (found.settle_by_counting if by_counting else found.settle_by_one_number)()
        self._certain |= dict.fromkeys(found.safe, False) | dict.fromkeys(found.mines, True)

    def _follow(self) -> bool:
        """Take in the turns since the last call, and say whether they brought a new suspect.

        After an undo, this starts again from the first turn.
        """
        known = self._suspects.copy()
        turns, seen = self._game.turns, self._seen
        if (
            seen is None
            or len(seen) > len(turns)
            or (seen and seen[-1] is not turns[len(seen) - 1])
        ):
            given = self._game.given
            unchecked = given.position.status if given.wrong_flags() else ()
            self._suspects = {s for s, shown in enumerate(unchecked) if shown == FLAGGED_MINE}
            self._certain, self._counted = {}, False
            seen = self._seen = []
            known = set()
        for turn in turns[len(seen) :]:
            flags = [square for square, shown in turn.changes.items() if shown == FLAGGED_MINE]
            if turn.firing:
                self._suspects.difference_update(flags)
            else:
                self._suspects.update(flags)
            if turn.changes and (turn.firing or max(turn.changes.values()) >= 0):
                self._counted = False
            seen.append(turn)
        return not self._suspects <= known


def _depends_on(firing: Firing, flags: set[int]) -> tuple[int, ...]:
    """Return those of the flags that a firing's moves depend on.

    A guess, or a move that its own numbers do not prove, may depend on any flag.
    """
    used: set[int] = set()
    for proof in firing.reasons if flags else ():
        near = proof.among(flags)
        used.update(near or (() if proof.conclusion.certain and proof.holds else flags))
    return tuple(sorted(used))
