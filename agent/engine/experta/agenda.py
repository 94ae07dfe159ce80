"""The agenda of an engine in play."""

from logging import INFO
from typing import Any

from experta import KnowledgeEngine, Rule, watchers
from experta.agenda import Agenda

from agent.game.firing import Firing
from rules.kit.conclusion import TOTAL
from rules.kit.facts import MineSquare, Remaining


class _Taken:
    """An activation, less the facts that `run` would name in a log line that nobody reads."""

    __slots__ = ("context", "rule")
    context: dict[str, Any]
    rule: Rule
    facts = ()


class PlayingAgenda(Agenda):
    """Readies the hooks for the activation that `run` takes, before its action starts."""

    def __init__(self, knowledge: KnowledgeEngine) -> None:
        self.activations, self._knowledge = knowledge.agenda.activations, knowledge
        self.fired: Any = None  # the activation that it last gave out
        self.premises: dict[int, tuple[int, ...]] = {}  # of each fact that a rule asserted
        self._taken, self._support = _Taken(), knowledge._support

    def get_next(self) -> Any:
        """Its premises are the numbers it matched, also through derived facts, and the total."""
        if not self.activations:
            return None
        self.fired = activation = self.activations.pop()
        premises: tuple[int, ...] = ()
        for fact in activation.facts:
            if type(fact) is MineSquare:
                if fact["status"] >= 0:
                    premises += (fact["id"],)
            else:
                premises += (TOTAL,) if type(fact) is Remaining else ()
                premises += self.premises.get(fact["__factid__"], ())
        if len(premises) > 1:
            premises = tuple(sorted(set(premises)))
        matched, knowledge = tuple(activation.key[1])[::-1], self._knowledge
        knowledge._firing = Firing(activation.rule.name, matched, premises, knowledge.board.grid)
        self._support.premises = activation.key[1]
        if watchers.RULES.isEnabledFor(INFO):
            return activation
        taken = self._taken
        taken.rule, taken.context = activation.rule, activation.context
        return taken
