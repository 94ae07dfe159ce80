"""Reports firings, facts and activations as they happen, as Jess's `watch` does."""

import sys
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from agent.engine.api import Activation, Engine, Fired, RuleSet
from agent.engine.dump import fact_line, fact_names
from agent.engine.relay import Relay


class Event(NamedTuple):
    """One line of a trace. `step` is the firing that it belongs to or follows."""

    kind: str  # one of WATCHABLE
    step: int
    text: str


def print_event(event: Event) -> None:
    sys.stdout.flush()  # what a rule prints keeps its place between the lines
    print(event.text, file=sys.stderr)


class Trace:
    """What is watched, besides what the rule file asks for, and where the events go."""

    def __init__(
        self, kinds: Collection[str] = (), sink: Callable[[Event], None] = print_event
    ) -> None:
        self.kinds = frozenset(kinds)
        self.sink = sink
        self._begun = False

    def follow(self, engine: Engine, rules: RuleSet, steps: Callable[[], int]) -> Engine:
        """The engine, traced if need be. `steps` gives how many firings the game has had."""
        if isinstance(engine, _Traced) or not (self.kinds or rules.asks):
            return engine
        traced = _Traced(engine, self, rules.asks, steps)
        traced.begin(with_past=not (self._begun or steps()))  # only a game's start is news
        self._begun = True
        return traced


class _Traced(Relay):
    def __init__(self, engine: Engine, trace: Trace, asks: bool, steps: Callable[[], int]) -> None:
        super().__init__(engine)
        self._trace, self._asks, self._steps = trace, asks, steps
        self._waiting: list[Activation] = []
        self._kinds = frozenset[str]()

    def begin(self, with_past: bool) -> None:
        if with_past:
            self._kinds = self._watched()
            self._report(0)
        else:
            self._catch_up()

    def _watched(self) -> frozenset[str]:
        return self._trace.kinds | self.engine.asked().watch if self._asks else self._trace.kinds

    def _catch_up(self) -> None:
        """Of a kind that was not watched until now, the past is not news."""
        before, self._kinds = self._kinds, self._watched()
        if "facts" in self._kinds - before:
            self.engine.fact_changes()
        if "activations" in self._kinds - before:
            self._waiting = self.engine.agenda()

    def _report(self, step: int) -> None:
        sink = self._trace.sink
        if "facts" in self._kinds:
            for asserted, record in self.engine.fact_changes():
                sink(Event("facts", step, f" {'==>' if asserted else '<=='} {fact_line(record)}"))
        if "activations" in self._kinds:
            before, self._waiting = Counter(self._waiting), self.engine.agenda()
            now = Counter(self._waiting)
            for arrow, changed in (("<==", before - now), ("==>", now - before)):
                for each in changed.elements():
                    text = f"{arrow} Activation: {each.rule} : {fact_names(each.facts)}"
                    sink(Event("activations", step, text.rstrip()))

    def tell(self, changes: Mapping[int, int]) -> None:
        self._catch_up()
        self.engine.tell(changes)
        self._report(self._steps())

    def fire(self) -> Fired | None:
        self._catch_up()
        if not (upcoming := self.engine.upcoming()):
            return None
        step = self._steps() + 1
        if "rules" in self._kinds:
            text = f"FIRE {step} {upcoming.rule} {fact_names(upcoming.facts)}"
            self._trace.sink(Event("rules", step, text.rstrip()))
        if upcoming in self._waiting:
            self._waiting.remove(upcoming)
        fired = self.engine.fire()
        self._report(step)
        return fired
