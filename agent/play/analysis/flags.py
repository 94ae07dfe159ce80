"""Judges a player's flags: which ones the numbers prove, and which ones they rule out."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from agent.errors import Impossible, Remedy
from agent.game.game import Turn, replay, rewound
from agent.game.position import Position
from agent.proofs import Proof
from agent.proofs.certain import CertainSquares
from rules.kit.board import Board
from rules.kit.facts import FLAGGED_MINE
from rules.kit.layouts import Contradiction, count_layouts
from rules.kit.words import places
from rules.odds.counting import DEFAULT_BUDGET

_MOST_SQUARES_TRIED = 2_000_000  # summed over all the boards that `_conflicting_flags` counts


class Flags(NamedTuple):
    """The ids of a position's flags, sorted by what the numbers and the total say of them.

    If counting is over its budget, a flag may be left unproven.
    """

    proven: tuple[int, ...] = ()
    unproven: tuple[int, ...] = ()
    wrong: tuple[int, ...] = ()

    def to_json(self, position: Position) -> dict[str, object]:
        return {kind: list(map(position.grid.pair, ids)) for kind, ids in self._asdict().items()}


class WrongFlags(Impossible):
    """Some layout fits the numbers, but no layout has mines under the flags at `squares`."""

    flags = Flags()


def judge_flags(position: Position, budget: int = DEFAULT_BUDGET) -> Flags:
    """Judge every flag. Raises Impossible if no layout fits even without the flags."""
    flags = [square for square, shown in enumerate(position.status) if shown == FLAGGED_MINE]
    certain = certain_without_flags(position, budget) if flags else {}
    proven, unproven, wrong = (
        tuple([flag for flag in flags if certain.get(flag) is verdict])
        for verdict in (True, None, False)
    )
    return Flags(proven, unproven, wrong)


def certain_without_flags(
    position: Position, budget: int, flags: Collection[int] | None = None
) -> dict[int, bool]:
    """Return the squares that are certain without these flags: True for a mine, False if safe.

    The other flags count as mines. By default all flags are lifted.
    """
    bare = position.without_flags(flags)
    found = CertainSquares(Board.of(bare, budget))
    try:
        found.settle_by_counting()
    except Contradiction as error:
        raise _impossible(bare, budget, error) from None
    certain = dict.fromkeys(found.safe, False) | dict.fromkeys(found.mines, True)
    if not position.cut:
        return certain
    # Beyond a cut edge the board has a margin, so its ids differ from the position's.
    own = {found.board.grid.pair(square): mine for square, mine in certain.items()}
    return {position.grid.id(*at): mine for at, mine in own.items() if position.grid.holds(*at)}


def _impossible(bare: Position, budget: int, error: Contradiction) -> Impossible:
    """Return the error in terms of the position as it was given, before any deduction."""
    board = Board.of(bare, budget)
    try:
        count_layouts(board)
    except Contradiction as plainer:
        error = plainer
    squares = [board.grid.pair(square) for square in error.squares]
    return Impossible(str(error), [square for square in squares if bare.grid.holds(*square)])


def blame(position: Position, budget: int, error: Contradiction) -> Impossible:
    """Return the error for a position that no layout fits. It names any flags at fault."""
    if FLAGGED_MINE not in position.status:
        return _impossible(position, budget, error)
    flags = judge_flags(position, budget)
    at_fault = flags.wrong or _conflicting_flags(position, budget, flags.unproven)
    if not at_fault:
        return _impossible(position, budget, error)
    where, several = places(at_fault, position.grid), len(at_fault) > 1
    if flags.wrong or not several:
        cause = f"the flags at {where} are wrong" if several else f"the flag at {where} is wrong"
    else:
        cause = f"the flags at {where} cannot {'both' if len(at_fault) == 2 else 'all'} be right"
    refusal = WrongFlags(
        f"no layout of mines fits: {cause}",
        list(map(position.grid.pair, at_fault)),
        Remedy("ignore_flags", None, "To analyse it without the flags"),
    )
    refusal.flags = flags
    return refusal


def _conflicting_flags(position: Position, budget: int, unproven: tuple[int, ...]) -> list[int]:
    """Return flags that cannot all be right. On a huge board it may list too many."""
    at_fault, not_needed = list(unproven), list[int]()
    for flag in unproven[: _MOST_SQUARES_TRIED // len(position.status)]:
        try:
            count_layouts(Board.of(position.without_flags([*not_needed, flag]), budget))
        except Contradiction:
            not_needed.append(flag)
            at_fault.remove(flag)
    return at_fault


def assumptions(last: Position, turns: Sequence[Turn]) -> Iterator[tuple[Proof, list[int]]]:
    """Yield each rule move's proof, with the unproven flags that the move rests on.

    A flag that is proved from proven flags is proven, and stays so. Layouts are counted only for
    the other flags, and most games have none.
    """
    first = rewound(last, turns).status
    doubtful = {square for square, shown in enumerate(first) if shown == FLAGGED_MINE}
    for turn, before in replay(last, turns):
        certain: dict[int, bool] | None = None
        for square, proof in turn.firing.proven if turn.firing else ():
            if doubtful and proof.among(doubtful):
                if certain is None:
                    certain = {}
                    with suppress(Impossible):
                        certain = certain_without_flags(before, DEFAULT_BUDGET)
                doubtful = {flag for flag in doubtful if not certain.get(flag)}
            assumed = proof.among(doubtful) if doubtful else []
            yield proof.on(before), assumed
            if proof.mine and (assumed or not proof.holds):
                doubtful.add(square)
        for square, shown in turn.changes.items():
            if shown != FLAGGED_MINE:
                doubtful.discard(square)
            elif not turn.firing:
                doubtful.add(square)
