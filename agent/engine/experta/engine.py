"""The engine for Python rules: assert the board's facts, fire a rule, and update the facts."""

import weakref
from collections.abc import Mapping
from logging import INFO
from operator import attrgetter
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from experta import Fact, KnowledgeEngine, watchers
from experta.agenda import Agenda

from agent.engine.api import Activation, Asked, Engine, FactChange, FactRecord
from agent.engine.dump import JESS_SLOTS
from agent.engine.experta.board_facts import BoardFacts
from agent.engine.experta.compat import recording_watches, watched_by_program
from agent.engine.experta.faults import fault
from agent.game.firing import Firing
from rules.kit.board import TOTAL, Clue
from rules.kit.facts import TEMPLATES, MineSquare, Remaining
from rules.kit.hooks import Derived
from rules.kit.layouts import Contradiction

if TYPE_CHECKING:
    from agent.engine.experta.rule_set import ExpertaRules


class ExpertaEngine(Engine):
    """Drives one experta `KnowledgeEngine`, and keeps its facts true of the board."""

    alive = True

    def __init__(self, knowledge: KnowledgeEngine, rule_set: "ExpertaRules") -> None:
        """Assert: put a fact for each square into working memory."""
        self.knowledge, self.rule_set, self.board = knowledge, rule_set, knowledge.board
        self._memory = knowledge.facts
        self._board_facts = BoardFacts(self.board, self._memory, knowledge.matcher)
        self._support = knowledge._support
        self._agenda = knowledge.agenda = _FiringAgenda(knowledge)
        if rule_set.is_built_in:  # A user's rule may keep its engine, to look at it later.
            weakref.finalize(self, _take_apart, knowledge, knowledge.matcher, self._board_facts)

    def _fire(self) -> Firing | None:
        """Fire: let experta match the facts, take the first activation, and run its action.

        The action only writes its conclusions into the firing. The game plays them afterwards.
        """
        knowledge, agenda = self.knowledge, self._agenda
        if knowledge._halted:
            return None
        agenda.firing, first_new = None, self._memory.last_index
        try:
            knowledge.run(1)
        except Contradiction:
            raise
        except (Exception, SystemExit) as error:
            rule = agenda.firing.rule if agenda.firing else ""
            raise fault(self.rule_set.source, error, rule) from error
        firing: Firing | None = agenda.firing
        if firing is not None and self._memory.last_index > first_new:
            self._record_derived(firing, first_new)
        return firing

    def _tell(self, changes: Mapping[int, int]) -> None:
        """Update: replace the facts that the moves made false, and retract what rested on them."""
        self.knowledge._halted = False
        retracted = self._board_facts.renew(self.board.update(changes))
        if self._support.ways:
            self._support.withdraw(retracted, self._memory)

    def _record_derived(self, firing: Firing, first_new: int) -> None:
        """Add to a firing the facts that its action asserted."""
        premises, memory = firing.premises, self._memory
        clues = self.board.clues(premises[1:] if TOTAL in premises else premises)
        facts = []
        for number in range(first_new, memory.last_index):
            self._agenda.premises_of[number] = premises
            facts.append(dict.get(memory, number))
        firing.deriving = _derived, clues, first_new, *facts
        firing.changed_facts = True

    # The methods below only look at the engine, for the debugger.

    @property
    def halted(self) -> bool:
        return bool(self.knowledge._halted)

    def _upcoming(self) -> Activation | None:
        activations = self._match()
        return _describe(activations[-1]) if activations and not self.halted else None

    def agenda(self) -> list[Activation]:
        return list(map(_describe, reversed(self._match(fully=True))))

    def agenda_changes(self) -> tuple[list[Activation], list[Activation]]:
        waiting = self._match(fully=True)
        if isinstance(waiting, _NotingList):
            return waiting.take_changes()
        self.knowledge.agenda.activations = _NotingList(waiting)
        return [], self.agenda()

    def _match(self, fully: bool = False) -> list[Any]:
        """Bring the agenda up to date. `fully` adds the activations that cannot fire next."""
        knowledge = self.knowledge
        try:
            added, removed = knowledge.get_activations()
            if fully:
                added += knowledge.matcher.catch_up()
            knowledge.strategy.update_agenda(knowledge.agenda, added, removed)
        except (Exception, SystemExit) as error:
            raise fault(self.rule_set.source, error) from error
        activations: list[Any] = knowledge.agenda.activations
        return activations

    def facts(self) -> list[FactRecord]:
        return [_record(number, fact) for number, fact in self.knowledge.facts.items()]

    def fact_changes(self) -> list[FactChange]:
        log = self.knowledge.facts.take_log()
        return [FactChange(asserted, _record(number, fact)) for asserted, number, fact in log]

    def asked(self) -> Asked:
        return Asked(frozenset(watched_by_program()))


class _FiringAgenda(Agenda):
    """Starts a `Firing` whenever experta takes an activation, so that the hooks can write to it."""

    def __init__(self, knowledge: KnowledgeEngine) -> None:
        self.activations, self._knowledge = knowledge.agenda.activations, knowledge
        self._grid = knowledge.board.grid
        self.firing: Firing | None = None
        # experta writes out an activation's facts for a log line, even if nobody will see it.
        # In that case it is given the same rule and variables without the facts.
        self._unlogged = SimpleNamespace(facts=())
        self._was_logging = watchers.RULES.isEnabledFor(INFO)
        self.premises_of: dict[int, tuple[int, ...]] = {}  # For each fact that a rule asserted.

    def get_next(self) -> Any:
        if not self.activations:
            return None
        activation = self.activations.pop()
        # The premises are the revealed squares that the rule matched, and TOTAL if it matched
        # `Remaining`. A derived fact passes on the premises of the firing that asserted it.
        premises: tuple[int, ...] = ()
        for fact in activation.facts:
            if (template := type(fact)) is MineSquare:
                if fact["status"] >= 0:
                    premises += (fact["id"],)
            elif template is Remaining:
                premises += (TOTAL,)
            else:
                premises += self.premises_of.get(fact["__factid__"], ())
        if len(matched := tuple(activation.key[1])) > 1:
            premises, matched = tuple(sorted(set(premises))), matched[::-1]
        firing = Firing(activation.rule.name, matched, premises, self._grid)
        self.firing = self._knowledge._firing = firing
        if self._was_logging or watchers.RULES.level:
            return activation
        unlogged = self._unlogged
        unlogged.rule, unlogged.context = activation.rule, activation.context
        return unlogged


class _NotingList(list[Any]):
    """The agenda's list while it is traced. It notes what goes and comes, as it may be long."""

    def __init__(self, activations: list[Any]) -> None:
        super().__init__(activations)
        self._gone: list[Any] = []
        self._new: list[Any] = []

    def take_changes(self) -> tuple[list[Activation], list[Activation]]:
        changes, self._gone, self._new = (self._gone, self._new), [], []
        gone, new = (sorted(each, key=attrgetter("key"), reverse=True) for each in changes)
        return list(map(_describe, gone)), list(map(_describe, new))

    def append(self, activation: Any) -> None:
        self.insert(len(self), activation)

    def insert(self, index: Any, activation: Any) -> None:
        self._new.append(activation)
        super().insert(index, activation)

    def pop(self, index: Any = -1) -> Any:
        self._gone.append(super().pop(index))
        return self._gone[-1]

    def __delitem__(self, index: Any) -> None:
        self.pop(index)


class WatchingEngine(ExpertaEngine):
    """The engine for rules that call experta's `watch`. The call affects only this engine."""

    def __init__(
        self, knowledge: KnowledgeEngine, rule_set: "ExpertaRules", watches: set[str]
    ) -> None:
        super().__init__(knowledge, rule_set)
        self._watches = watches

    def _fire(self) -> Firing | None:
        with recording_watches(self._watches):
            return super()._fire()

    def asked(self) -> Asked:
        return Asked(super().asked().watch | self._watches)


def _take_apart(*parts: object) -> None:
    """Break the cycles in a finished engine. Leaving them to the garbage collector costs 4%."""
    for part in parts:
        vars(part).clear()


def _derived(clues: tuple[Clue, ...], first: int, *facts: Fact | None) -> tuple[Derived, ...]:
    """Describe the facts that an action asserted. None stands for one that it also retracted."""
    numbered = [(number, fact) for number, fact in enumerate(facts, first) if fact is not None]
    return tuple([Derived(*_record(number, fact), clues) for number, fact in numbered])


def _record(number: int, fact: Fact) -> FactRecord:
    template = type(fact).__name__
    names = JESS_SLOTS[template] if type(fact) in TEMPLATES else {}
    slots = {names.get(k, str(k)): v for k, v in fact.items() if not Fact.is_special(k)}
    return FactRecord(number, template, slots)


def _describe(activation: Any) -> Activation:
    salience, facts, _ = activation.key
    return Activation(salience, activation.rule.name, tuple(reversed(facts)))
