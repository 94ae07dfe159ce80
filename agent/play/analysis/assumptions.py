"""The unproven flags that the moves of a game rested on."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from agent.errors import Impossible
from agent.game.position import Position
from agent.game.record import Turn, replay, rewound
from agent.play.analysis.flags import certain_without_flags
from agent.proofs import Proof
from rules.kit.facts import FLAGGED_MINE
from rules.odds.counting import DEFAULT_BUDGET


def assumptions(last: Position, turns: Sequence[Turn]) -> Iterator[tuple[Proof, list[int]]]:
    """For each move of a rule, in order: its proof, and those flags.

    A flag that is proved from proven flags is proven, and stays so. Only the others are
    ever counted for, which in most games is none.
    """
    first = rewound(last, turns).status
    doubtful = {square for square, shown in enumerate(first) if shown == FLAGGED_MINE}
    for turn, before in replay(last, turns):
        certain: dict[int, bool] | None = None
        for act, proof in turn.firing.proven if turn.firing else ():
            if doubtful and proof.among(doubtful):
                if certain is None:
                    certain = {}
                    with suppress(Impossible):
                        certain = certain_without_flags(before, DEFAULT_BUDGET)
                doubtful = {flag for flag in doubtful if not certain.get(flag)}
            assumed = proof.among(doubtful) if doubtful else []
            yield proof, assumed
            if act.mine and (assumed or not proof.holds):
                doubtful.add(act.square)
        for square, shown in turn.changes.items():
            if shown != FLAGGED_MINE:
                doubtful.discard(square)
            elif not turn.firing:
                doubtful.add(square)
