"""Reports firings, facts and activations as they happen, as Jess's `watch` does."""

import sys
from collections import Counter
from collections.abc import Callable, Collection
from typing import NamedTuple

from agent.engine.api import Activation, Engine, Listener, Phase, RuleSet
from agent.engine.dump import fact_line, fact_names
from agent.game.firing import Firing


class Event(NamedTuple):
    """One line of a trace. `step` is the firing that it belongs to or follows."""

    kind: str  # one of WATCHABLE
    step: int
    text: str


def print_event(event: Event) -> None:
    sys.stdout.flush()  # so that what a rule prints keeps its place between the lines
    print(event.text, file=sys.stderr)


class Trace(Listener):
    """Sends events to `sink`: those of the `kinds` watched, and those the rule file asks for."""

    def __init__(
        self, kinds: Collection[str] = (), sink: Callable[[Event], None] = print_event
    ) -> None:
        self.kinds = frozenset(kinds)
        self.sink = sink
        self._begun = False

    def follow(self, engine: Engine, rules: RuleSet, steps: Callable[[], int]) -> Engine:
        """Listen to this engine if anything may be watched. `steps` counts the game's firings."""
        if self in engine.listeners or not (self.kinds or rules.asks):
            return engine
        self._engine, self._asks, self._steps = engine, rules.asks, steps
        self._fired: list[Activation] = []  # These leave the agenda without a line of their own.
        self._reported = frozenset[str]()
        if self._begun or steps():
            self._skip_the_past()
        else:  # The first facts and activations of a game are worth showing.
            self._reported = self._watched()
            self._report(0)
        self._begun = True
        engine.listeners += (self,)
        return engine

    def before(self, phase: Phase) -> None:
        if phase != "match":
            self._skip_the_past()

    def will_fire(self, activation: Activation) -> None:
        if "rules" in self._reported:
            text = f"FIRE {self._steps() + 1} {activation.rule} {fact_names(activation.facts)}"
            self.sink(Event("rules", self._steps() + 1, text.rstrip()))
        self._fired = [activation]

    def after(self, phase: Phase, firing: Firing | None = None) -> None:
        if phase != "match":
            self._report(self._steps() + (phase == "fire"))

    def _watched(self) -> frozenset[str]:
        return self.kinds | self._engine.asked().watch if self._asks else self.kinds

    def _skip_the_past(self) -> None:
        """When a kind begins to be watched, report only what happens from now on."""
        before, self._reported = self._reported, self._watched()
        if "facts" in self._reported - before:
            self._engine.fact_changes()
        if "activations" in self._reported - before:
            self._engine.agenda_changes()
            self._fired = []

    def _report(self, step: int) -> None:
        if "facts" in self._reported:
            for asserted, record in self._engine.fact_changes():
                arrow = "==>" if asserted else "<=="
                self.sink(Event("facts", step, f" {arrow} {fact_line(record)}"))
        if "activations" in self._reported:
            before, now = map(Counter, self._engine.agenda_changes())
            before -= Counter(self._fired)
            self._fired = []
            for arrow, changed in (("<==", before - now), ("==>", now - before)):
                for each in changed.elements():
                    text = f"{arrow} Activation: {each.rule} : {fact_names(each.facts)}"
                    self.sink(Event("activations", step, text.rstrip()))
