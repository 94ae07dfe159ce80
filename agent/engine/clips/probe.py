"""A copy of a game's facts, on which trial rules run without disturbing the game."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from agent.engine.api import FactRecord
from agent.engine.clips.engine import Environment
from agent.engine.clips.host import GameHost, WorkingMemory
from agent.engine.clips.machine import Address, Machine, Symbol
from agent.engine.clips.syntax import Form, Item, quoted, unparse
from agent.engine.clips.translate import Expressions, Translation
from rules.kit.board import Board

_RULE = "host-probe"


class Row(NamedTuple):
    """A match. Facts have the numbers that they have in the game."""

    facts: tuple[int, ...]
    values: tuple[Any, ...]  # None for an expression that fails


class Probe:
    def __init__(self, translation: Translation, source: str, live: Machine, board: Board) -> None:
        self.translation, self.source = translation, source
        self._environment = Environment(translation, source, translation.rules)
        machine = self._machine = self._environment.machine
        machine.callbacks.quiet = True
        self._host = GameHost(translation, WorkingMemory(machine, board))
        machine.reset()
        machine.eval("(progn (retract *) (set-fact-duplication TRUE))")
        self.records: dict[int, FactRecord] = {}
        self._copy_of: dict[int, int] = {}
        for fact in live.facts():
            record = self.records[int(fact)] = live.record(fact)
            self._copy_of[int(fact)] = int(machine.eval(f"(assert {self._text(record)})") or 0)
        self._original = {copy: fact for fact, copy in self._copy_of.items()}
        self.counts = Counter(record.template for record in self.records.values())
        for name in live.eval("(get-defglobal-list)"):
            machine.eval(f"(bind ?*{name}* {self._literal(live.eval(f'?*{name}*'))})")
        self._environment.forget_errors()

    def __enter__(self) -> "Probe":
        self._environment.serve(self._host)
        return self

    def __exit__(self, *_: object) -> None:
        self._environment.serve(None)

    def _text(self, record: FactRecord) -> str:
        slots = [
            self._literal(value) if name.isdigit() else f"({name} {self._literal(value)})"
            for name, value in record.slots.items()
        ]
        return f"({record.template} {' '.join(slots)})"

    def _literal(self, value: object) -> str:
        if isinstance(value, tuple):
            return f"(create$ {' '.join(map(self._literal, value))})"
        if isinstance(value, Address):
            return f"(fact-index-to-fact {self._copy_of.get(value, 0)})"
        if isinstance(value, str):
            return f"(sym-cat {quoted(value)})" if isinstance(value, Symbol) else quoted(value)
        return repr(value)

    def choosing(self, addresses: Sequence[str], chosen: Sequence[tuple[int, ...]]) -> str:
        """A test that these variables are bound to one of the chosen tuples of facts."""
        self._host.chosen = {tuple(self._copy_of[fact] for fact in facts) for facts in chosen}
        return f"(test (host-chosen {' '.join(addresses)}))"

    def count(self, rule: Form, left: Sequence[Item]) -> int:
        """How many matches these conditions, from this rule, have. One that fails has none."""
        self._define(rule, left, ())
        self._environment.forget_errors()
        return self._machine.waiting()

    def matches(self, rule: Form, left: Sequence[Item]) -> list[tuple[int, ...]]:
        """The facts of each. Raises RuleError if a condition fails."""
        self._define(rule, left, ())
        self._environment.check(rule.name)
        return [self._in_game(facts) for *_, facts in self._machine.activations()]

    def rows(self, rule: Form, left: Sequence[Item], values: Sequence[Item]) -> list[Row]:
        """Each match, with the values of these expressions."""
        self._define(rule, left, values)
        matches = [self._in_game(facts) for *_, facts in self._machine.activations()]
        self._host.rows = []
        self._machine.fire(len(matches))
        self._environment.forget_errors()
        return [Row(f, tuple(map(self._value, row))) for f, row in zip(matches, self._host.rows)]

    def _in_game(self, facts: tuple[int, ...]) -> tuple[int, ...]:
        return tuple([self._original[fact] for fact in facts])

    def _value(self, value: Any) -> Any:
        if isinstance(value, Address):
            return Address(self._original.get(value, -1))
        return None if value == "host-failed" else value

    def _define(self, rule: Form, left: Sequence[Item], values: Sequence[Item]) -> None:
        calls = Expressions(self.translation.program, rule)
        names = [f"?host-value-{index}" for index in range(len(values))]
        actions = [
            f"(bind {name} host-failed) (try (bind {name} {unparse([calls.value(value)])[0]}))"
            for name, value in zip(names, values)
        ]
        conditions = unparse(self.translation.left_side(left, calls))[0]
        self._machine.undefine(_RULE)
        self._machine.build(
            f"(defrule {_RULE} {conditions} => {' '.join(actions)} (host-row {' '.join(names)}))"
        )
