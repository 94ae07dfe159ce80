"""The hooks that an action calls to make moves, and the data that they record.

All rules use them: the built-in ones and a user's, in Python and in Jess. Proofs, sentences and
drawings are made from the data later, and only if someone asks for them.
"""

import operator
from collections.abc import Iterable, Mapping
from typing import NamedTuple, Protocol

from rules.kit.board import TOTAL, Board, Clue
from rules.kit.layouts import odds_of, over_budget

_new = tuple.__new__  # This is twice as quick as calling a named tuple's class.


class Conclusion(NamedTuple):
    """The squares that a rule wants to flag and then to reveal, and the clues that it used."""

    mines: tuple[int, ...]
    safe: tuple[int, ...]
    clues: tuple[Clue, ...] = ()
    why: str = ""  # The rule's own reason, which is shown instead of a proof.
    certain: bool = True
    shortest: bool = False  # Whether a proof leaves out the clues that it does not need.


class Derived(NamedTuple):
    """A fact that a firing asserted, and the clues that it follows from."""

    fact: int
    template: str
    slots: Mapping[str, object]
    clues: tuple[Clue, ...]


class CurrentFiring(Protocol):
    """The parts of the agent's `Firing` that the hooks use while its action runs."""

    facts: tuple[int, ...]  # The numbers of the facts that it matched.
    premises: tuple[int, ...]  # The ids of the revealed squares that it used, and perhaps TOTAL.
    certain: bool  # The default for its conclusions.
    conclusions: list[Conclusion]
    note: str
    borrowed: tuple[str, ...]  # The built-in functions that it called.


class Hooks:
    """The methods with which an action makes moves.

    They only write the moves down, and the game plays them after the action has returned. So the
    engine holds nothing that leads to a hidden mine.
    """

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

        Without `why`, the reason is the shortest proof from the numbers that the rule matched.
        `numbers` names other revealed squares to use instead, and `total` adds the total of mines.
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
        """Add a remark to this firing. Unlike `why`, it belongs to no move."""
        self._firing.note = f"{self._firing.note} {text}".strip()

    def mine_odds(self) -> dict[int, float]:
        """Return the chance of a mine on each unknown. Over the budget, these are estimates."""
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
    """Record a conclusion. No hook calls another, since a user's class may redefine any of them."""
    board, firing = hooks.board, hooks._firing
    mines = square_ids(mines, board) if mines != () else ()
    safe = square_ids(safe, board) if safe != () else ()
    if mines or safe:
        certain = firing.certain if certain is None else bool(certain)
        clues = board.clues(premises) if certain else ()
        fields = mines, safe, clues, str(why), certain, shortest
        firing.conclusions.append(_new(Conclusion, fields))


def square_ids(values: Iterable[object], board: Board) -> tuple[int, ...]:
    """Return the values as square ids. Raise a ValueError for one that is not on this board."""
    size = len(board.status)
    if type(values) is tuple:  # This is the usual case, so it is checked without a copy.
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
