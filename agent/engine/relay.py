"""An engine that passes every call on to another. The trace and the profile subclass it."""

from collections.abc import Collection, Mapping

from agent.engine.api import Activation, Asked, Engine, FactChange, FactRecord, Fired, Matching


class Relay:
    def __init__(self, engine: Engine) -> None:
        self.engine, self.board = engine, engine.board

    @property
    def halted(self) -> bool:
        return self.engine.halted

    def tell(self, changes: Mapping[int, int]) -> None:
        self.engine.tell(changes)

    def fire(self) -> Fired | None:
        return self.engine.fire()

    def upcoming(self) -> Activation | None:
        return self.engine.upcoming()

    def facts(self) -> list[FactRecord]:
        return self.engine.facts()

    def agenda(self) -> list[Activation]:
        return self.engine.agenda()

    def fact_changes(self) -> list[FactChange]:
        return self.engine.fact_changes()

    def asked(self) -> Asked:
        return self.engine.asked()

    def matching(self, rule: str, about: Collection[int] | None = None) -> Matching:
        return self.engine.matching(rule, about)
