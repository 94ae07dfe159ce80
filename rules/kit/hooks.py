"""The one door through which rules conclude: ours and users', in Python and in Jess."""

import operator
from collections.abc import Iterable
from typing import Protocol

from rules.kit.board import Board
from rules.kit.conclusion import TOTAL, Conclusion
from rules.kit.survey import odds_of, over_budget

_new = tuple.__new__  # twice as quick as calling a named tuple


class CurrentFiring(Protocol):
    """What the hooks use of the firing whose action is running."""

    premises: tuple[int, ...]  # the numbers that it matched, and perhaps TOTAL
    certain: bool  # the default for its conclusions
    conclusions: list[Conclusion]
    note: str
    borrowed: tuple[str, ...]  # the built-in functions that it called


class Hooks:
    """The hooks only write moves down. The referee plays them when the action returns, so
    the engine holds nothing that leads to a hidden mine."""

    board: Board
    _firing: CurrentFiring

    def conclude_that(
        self,
        *,
        safe: Iterable[int] = (),
        mines: Iterable[int] = (),
        why: str = "",
        certain: bool | None = None,
        numbers: Iterable[int] | None = None,
        total: bool = False,
    ) -> None:
        """Say that some squares are safe and some are mines.

        Without `why`, the reason is the shortest proof from the numbers that the rule
        matched; or from `numbers`, and the `total` of mines, if those are given.
        """
        premises = self._firing.premises
        if numbers is not None:
            premises = square_ids(numbers, self.board)
        if total and TOTAL not in premises:
            premises += (TOTAL,)
        _write(self, mines, safe, why, certain, premises, shortest=True)

    def reveal_square(self, id: int, why: str = "") -> None:
        """Say that a square is safe."""
        _write(self, (), (id,), why, None, self._firing.premises)

    def flag_square(self, id: int, why: str = "") -> None:
        """Say that a square is a mine."""
        _write(self, (id,), (), why, None, self._firing.premises)

    def reveal_all_surrounding_unknowns(self, ids: Iterable[int], why: str = "") -> None:
        """Say that all these squares are safe."""
        _write(self, (), ids, why, None, self._firing.premises)

    def flag_all_surrounding_unknowns(self, ids: Iterable[int], why: str = "") -> None:
        """Say that all these squares are mines."""
        _write(self, ids, (), why, None, self._firing.premises)

    def add_note(self, text: str) -> None:
        """Say something of this firing that is the reason for no move."""
        self._firing.note = f"{self._firing.note} {text}".strip()

    def mine_odds(self) -> dict[int, float]:
        """The chance of a mine on each unknown. Past the budget, an estimate, with a note."""
        borrow(self, "odds")
        risks, exact = odds_of(self.board)
        if not exact:
            Hooks.add_note(self, f"{over_budget(self.board)} The odds are estimates.")
        return risks


def borrow(hooks: Hooks, name: str) -> None:
    """Record that the firing used a part of the built-in solver."""
    hooks._firing.borrowed += (name,)


def _write(
    hooks: Hooks,
    mines: Iterable[int],
    safe: Iterable[int],
    why: str,
    certain: bool | None,
    premises: tuple[int, ...],
    shortest: bool = False,
) -> None:
    """Not a method, since a student's class may define any of the hooks in terms of another."""
    board, firing = hooks.board, hooks._firing
    mines = square_ids(mines, board) if mines != () else ()
    safe = square_ids(safe, board) if safe != () else ()
    if mines or safe:
        certain = firing.certain if certain is None else bool(certain)
        clues = board.clues(premises) if certain else ()
        fields = mines, safe, clues, str(why), certain, shortest
        firing.conclusions.append(_new(Conclusion, fields))


def square_ids(values: Iterable[object], board: Board) -> tuple[int, ...]:
    """The values as ids on this board, or a ValueError that names the one that is not."""
    size = len(board.status)
    if type(values) is tuple:
        for value in values:
            if type(value) is not int or not 0 <= value < size:
                break
        else:
            return values
    if not isinstance(values, Iterable):
        raise ValueError(f"expected a list of square ids, not {values!r}")
    ids = []
    for value in values:
        if isinstance(value, bool) or not hasattr(value, "__index__"):
            raise ValueError(f"{value!r} is not a square id")
        square = operator.index(value)
        if not 0 <= square < size:
            raise ValueError(f"square id {square} is off the board, whose ids are 0 to {size - 1}")
        ids.append(square)
    return tuple(ids)
