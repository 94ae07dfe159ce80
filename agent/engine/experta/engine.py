"""Runs a class of experta rules on a board."""

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any

from experta import Fact, KnowledgeEngine

from agent.engine.api import Activation, Asked, Engine, FactChange, FactRecord, Matching
from agent.engine.experta import nearest
from agent.engine.experta.agenda import PlayingAgenda
from agent.engine.experta.board_facts import BoardFacts
from agent.engine.experta.compat import recording_watches, watched_by_program
from agent.engine.experta.faults import fault
from agent.engine.experta.partial import MOST_STEPS, TooMany
from agent.engine.slots import JESS_SLOTS
from agent.errors import BadInput
from agent.game.firing import Firing
from rules.kit.conclusion import TOTAL, Derived
from rules.kit.facts import TEMPLATES
from rules.kit.survey import Contradiction
from rules.kit.technique import rule_name

if TYPE_CHECKING:
    from agent.engine.experta.rule_set import ExpertaRules


class ExpertaEngine(Engine):
    """One `KnowledgeEngine`, with its facts kept in step with its board."""

    def __init__(self, knowledge: KnowledgeEngine, rule_set: "ExpertaRules") -> None:
        self.knowledge = knowledge
        self.board = board = knowledge.board
        self.rule_set = rule_set
        self._board_facts = BoardFacts(board, knowledge.facts, knowledge.matcher)
        self._support = knowledge._support
        self._agenda = knowledge.agenda = PlayingAgenda(knowledge)

    @property
    def halted(self) -> bool:
        return bool(self.knowledge._halted)

    def _tell(self, changes: Mapping[int, int]) -> None:
        self.knowledge._halted = False
        retracted = self._board_facts.renew(self.board.update(changes))
        if self._support.ways:
            numbers = [fact["__factid__"] for fact in retracted]
            self._support.withdraw(numbers, self.knowledge.facts)

    def _match(self, fully: bool = False) -> list[Any]:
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

    def _fire(self) -> Firing | None:
        knowledge, agenda = self.knowledge, self._agenda
        if knowledge._halted:
            return None
        agenda.fired, before = None, knowledge.facts.last_index
        try:
            knowledge.run(1)
        except Contradiction:
            raise
        except (Exception, SystemExit) as error:
            rule = agenda.fired.rule.name if agenda.fired else ""
            raise fault(self.rule_set.source, error, rule) from error
        if agenda.fired is None:
            return None
        firing: Firing = knowledge._firing
        if knowledge.facts.last_index > before:
            firing.changed_facts, firing.derived = True, self._derived_since(before, firing)
        return firing

    def _derived_since(self, before: int, firing: Firing) -> tuple[Derived, ...]:
        facts = self.knowledge.facts
        numbers = [number for number in range(before, facts.last_index) if number in facts]
        self._agenda.premises.update(dict.fromkeys(numbers, firing.premises))
        clues = self.board.clues([square for square in firing.premises if square != TOTAL])
        return tuple([Derived(*_record(number, facts[number]), clues) for number in numbers])

    def _upcoming(self) -> Activation | None:
        waiting = self._match()
        return _waiting(waiting[-1]) if waiting and not self.knowledge._halted else None

    def facts(self) -> list[FactRecord]:
        return [_record(number, fact) for number, fact in self.knowledge.facts.items()]

    def agenda(self) -> list[Activation]:
        return list(map(_waiting, reversed(self._match(fully=True))))

    def fact_changes(self) -> list[FactChange]:
        changes = self.knowledge.facts.take_log()
        return [FactChange(asserted, _record(fact.__factid__, fact)) for asserted, fact in changes]

    def asked(self) -> Asked:
        return Asked(frozenset(watched_by_program()))

    def matching(self, rule: str, about: Collection[int] | None = None) -> Matching:
        found = next(each for each in self.knowledge._rules if rule_name(each) == rule)
        facts = self.knowledge.facts.values()
        try:
            return nearest.matching(self.rule_set.sources.written(found), facts, about)
        except TooMany:
            cause = f"rule {rule} has over {MOST_STEPS:,} partial matches here; try a smaller board"
            raise BadInput(cause) from None
        except (Exception, SystemExit) as error:
            raise fault(self.rule_set.source, error, rule) from error


class WatchingEngine(ExpertaEngine):
    """For rules that call experta's `watch`, which then holds for this engine alone."""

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


def _record(number: int, fact: Fact) -> FactRecord:
    template = type(fact).__name__
    names = JESS_SLOTS[template] if type(fact) in TEMPLATES else {}
    slots = {names.get(k, str(k)): v for k, v in fact.items() if not Fact.is_special(k)}
    return FactRecord(number, template, slots)


def _waiting(activation: Any) -> Activation:
    salience, facts, _ = activation.key
    return Activation(salience, activation.rule.name, tuple(reversed(facts)))
