"""Finds the flags of a player that the numbers do not prove. The engine trusts every flag."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from agent.game.firing import Firing
from agent.game.game import Game, Turn
from agent.play.analysis.flags import certain_without_flags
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
    return f"flag{'s' * (len(ids) > 1)} at {places(ids, grid)}"


def are_wrong(flags: tuple[int, ...], grid: Grid) -> str:
    return f"The {flags_at(flags, grid)} {'are' if len(flags) > 1 else 'is'} wrong."


class Trust:
    """Keeps track of which flags in a game are in doubt.

    A rule's flag is never in doubt, since a rule loses the game by flagging a safe square. The
    flags that came with the minefield are checked together, as `solve` checks them: if one is
    wrong, all are in doubt. That leaves the player's flags, until the numbers prove them.
    """

    def __init__(self, record: Game, budget: int) -> None:
        self._game, self._budget = record, budget
        self._seen: list[Turn] | None = None
        self._suspects: set[int] = set()
        self._certain: dict[int, bool] = {}  # True for a proven mine, False for a safe square
        self._counted = False  # whether `_certain` is complete for the numbers now revealed

    def suspects(self) -> set[int]:
        """Return the flags that may be in doubt. This is quick, as it counts no layouts."""
        self._follow()
        status, around = self._game.status, self._game.grid.neighbours

        def is_proven(flag: int) -> bool:
            return self._certain.get(flag) or any(
                status[number] == sum(status[other] < 0 for other in around[number])
                for number in around[flag]
                if status[number] > 0
            )

        standing = (flag for flag in self._suspects if status[flag] == FLAGGED_MINE)
        self._suspects = {flag for flag in standing if not is_proven(flag)}
        return self._suspects

    def doubted(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """Return the flags that are not proven, and those of them that are wrong."""
        if self.suspects() and not self._counted:
            position = self._game.position()
            self._certain |= certain_without_flags(position, self._budget, self._suspects)
            self._counted = True
        flags = tuple(sorted(self.suspects()))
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
        grid = self._game.grid
        if wrong:
            return Doubt(wrong, wrong, f"No layout of mines fits. {are_wrong(wrong, grid)}")
        if flags:
            text = f"No layout of mines fits. At least one of the {flags_at(flags, grid)} is wrong."
            return (
                Doubt(flags, (), text) if flags[1:] else Doubt(flags, flags, are_wrong(flags, grid))
            )
        return None

    def learn(self, firing: Firing) -> None:
        """Remember the mines that a hint has proven, so that flagging them needs no count."""
        self._follow()
        if any(firing.verdicts.values()):
            proven = (square for square, proof in firing.proven if proof.mine and proof.steps)
            self._certain.update(dict.fromkeys(proven, True))

    def _follow(self) -> None:
        """Take in the turns since the last call. After an undo, start from the first turn."""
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
        for turn in turns[len(seen) :]:
            flags = [square for square, shown in turn.changes.items() if shown == FLAGGED_MINE]
            if turn.firing:
                self._suspects.difference_update(flags)
            else:
                self._suspects.update(flags)
            if turn.changes and (turn.firing or max(turn.changes.values()) >= 0):
                self._counted = False
            seen.append(turn)


def _depends_on(firing: Firing, flags: set[int]) -> tuple[int, ...]:
    """Return those of the flags that a firing's moves depend on.

    A guess, or a move that its own numbers do not prove, may depend on any flag.
    """
    used: set[int] = set()
    for proof in firing.reasons if flags else ():
        near = proof.among(flags)
        used.update(near or (() if proof.conclusion.certain and proof.holds else flags))
    return tuple(sorted(used))
