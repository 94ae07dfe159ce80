"""Lets the built-in rules say what they would do next, and leaves their engine as it was.

A firing of theirs leaves only three marks: its activation is used up, it may assert facts,
and those may have activations. All three can be taken back. Of a user's rule that is not
known, so these functions give None for any other engine.
"""

from typing import Any

from agent.engine.api import Engine, Fired
from agent.engine.experta.engine import ExpertaEngine
from agent.engine.experta.matcher.indexed import IndexedMatcher
from rules import BuiltinRules
from rules.guess import Guess, best_guess
from rules.kit.board import Board
from rules.kit.facts import UNKNOWN
from rules.kit.hooks import Draft, Hooks


def moves(fired: Fired, board: Board) -> bool:
    """Whether it acts on a square that is still unknown."""
    return any(board.status[square] == UNKNOWN for square in fired.draft.squares())


def foresee(engine: Engine, most: int) -> list[Fired] | None:
    """The next firings, up to the first that moves, a stall or `most` of them."""
    if not isinstance(engine, ExpertaEngine) or not _is_built_in(engine):
        return None
    first_new = engine.knowledge.facts.last_index
    used, firings = [], list[Fired]()
    try:
        while len(firings) < most and engine.upcoming():
            used.append(engine.knowledge.agenda.activations[-1])
            if fired := engine.fire():
                firings.append(fired)
                if moves(fired, engine.board):
                    break
    finally:
        _take_back(engine, used, first_new)
    return firings


def foresee_guess(engine: Engine) -> Fired | None:
    """What `guess` would conclude. This spares starting an engine in which it is switched on."""
    if not _is_built_in(engine):
        return None
    hooks = Hooks()
    hooks.board, hooks._draft = engine.board, Draft(certain=False)
    best_guess(hooks)
    return Fired(Guess.technique, (), hooks._draft, (), False)


def _is_built_in(engine: Engine) -> bool:
    return (
        type(engine) is ExpertaEngine
        and BuiltinRules in type(engine.knowledge).__bases__
        and isinstance(engine.knowledge.matcher, IndexedMatcher)
    )


def _take_back(engine: ExpertaEngine, used: list[Any], first_new: int) -> None:
    knowledge, facts = engine.knowledge, engine.knowledge.facts
    for number in range(first_new, facts.last_index):
        if number in facts:
            knowledge.retract(number)
    engine.upcoming()  # the matcher lets go of them
    facts.last_index = first_new
    knowledge.matcher.rewind(first_new)
    standing = [activation for activation in used if activation.active]
    knowledge.strategy.update_agenda(knowledge.agenda, standing, [])
