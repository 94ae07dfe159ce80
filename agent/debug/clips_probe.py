"""Runs the trial rules of the nearest-miss search in CLIPS, on a copy of a game's facts."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

from agent.debug.nearest import NO_VALUE, Condition, Constraint, Row
from agent.engine.api import FactRecord
from agent.engine.clips.engine import ClipsEngine, Environment
from agent.engine.clips.host import GameHost, WorkingMemory
from agent.engine.clips.machine import Address, Symbol
from agent.engine.clips.program import ConditionForm, conditions, fields, sides, slots_of
from agent.engine.clips.syntax import Form, Item, place, quoted, unparse, variable, written
from agent.engine.clips.translate import Expressions

_TRIAL = "host-trial"
_COMPARISONS = ("=", "<", ">", "<=", ">=", "eq", "eq*")
_KINDS = {"logical": "and", "unique": "and"}


class _Source(NamedTuple):
    """A condition as it goes into a trial rule, and the variables that it binds."""

    items: Sequence[Item]
    binds: frozenset[str] = frozenset()


class _Expression(NamedTuple):
    """CLIPS refuses a whole rule that uses an unbound variable, so each lists those it needs."""

    item: Item
    needs: frozenset[str] = frozenset()


class ClipsProbe:
    """The `Probe` for one Jess rule."""

    def __init__(self, engine: ClipsEngine, rule: str) -> None:
        translation, source = engine.rule_set.translation, engine.rule_set.source
        self._translation, self._rule = translation, translation.rules[rule]
        written_in = self._rule.at.file
        self.file = "" if written_in == source else written_in or "the built-in rules"
        self._numbers = count()
        self.conditions = self._read_all(sides(self._rule)[0], frozenset())

        self._environment = Environment(translation, source, disabled=translation.rules)
        self._machine = self._environment.machine
        self._machine.callbacks.quiet = True
        self._host = GameHost(translation, WorkingMemory(self._machine, engine.board))
        self._copy_of: dict[int, int] = {}
        self._copy_state(engine)
        self._original = {copy: fact for fact, copy in self._copy_of.items()}
        self._environment.serve(self._host)

    def close(self) -> None:
        self._environment.serve(None)

    def _copy_state(self, engine: ClipsEngine) -> None:
        """Copy the game's facts and globals."""
        live, machine = engine.machine, self._machine
        machine.reset()
        machine.eval("(progn (retract *) (set-fact-duplication TRUE))")
        for fact in live.facts():
            copy = machine.eval(f"(assert {self._fact_text(live.record(fact))})")
            self._copy_of[int(fact)] = int(copy or 0)
        for name in live.eval("(get-defglobal-list)"):
            machine.eval(f"(bind ?*{name}* {self._literal(live.eval(f'?*{name}*'))})")
        self._environment.forget_errors()

    def _fact_text(self, record: FactRecord) -> str:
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

    # Reading the rule. `bound` is always the variables that the earlier conditions bind.

    def _read_all(self, items: Sequence[Item], bound: frozenset[str]) -> list[Condition]:
        found = []
        for each in conditions(items, ("logical", "and")):
            found.append(self._read(each, bound))
            bound |= found[-1].source.binds
        return found

    def _read(self, given: ConditionForm, bound: frozenset[str]) -> Condition:
        form = given.form
        kind = "pattern" if given.is_pattern else _KINDS.get(form.head, form.head)
        text, line = written(*given.items), _line(given.items[0])
        condition = Condition(kind, _Source(given.items), text, line, shown=_shown(form))
        if kind == "pattern":
            return self._read_pattern(condition, given, bound)
        if kind == "test":
            return replace(condition, constraints=[_clause(c, bound) for c in _conjuncts(form)])
        if kind == "or":
            members = [self._read(each, bound) for each in conditions(form)]
            binds = frozenset.intersection(*(each.source.binds for each in members))
        else:
            members = self._read_all([*given.items[:-1], *form[1:]], bound)
            binds = _bound_by(members if kind == "and" else [])
        return replace(condition, source=_Source(given.items, binds), members=members)

    def _read_pattern(
        self, condition: Condition, given: ConditionForm, bound: frozenset[str]
    ) -> Condition:
        """The `source` of each constraint is its slot, and what to write there to drop it."""
        form, name = given.form, given.address or f"?host-fact-{next(self._numbers)}"
        constraints = []
        if form.head not in self._translation.program.templates:  # an ordered pattern is one part
            source = form, form.like(form.head, "$?")
            constraints.append(Constraint(written(form), _line(form), source, _shown(form)))
        for slot in slots_of(form):
            if (loose := self._loosened(form.head, slot, bound)) != slot:
                actual = _Expression(Form(["fact-slot-value", name, slot.head]))
                shown = [*_shown(slot), (slot.head, actual)]
                wanted = slot[1] if len(slot) == 2 and isinstance(slot[1], str) else "nil"
                compared = [actual, _expression(wanted)]
                constraint = Constraint(written(slot), _line(slot), (slot, loose), shown, compared)
                constraints.append(constraint)
            bound |= _variables_bound(form.like(form.head, slot))
        return replace(
            condition,
            source=_pattern_source(name, form),
            constraints=constraints,
            template=form.head,
            address=_Expression(name),
        )

    def _loosened(self, template: str, slot: Form, bound: frozenset[str]) -> Form:
        """Return a slot that tests nothing. It keeps a new variable that takes the whole slot."""
        (first, *_), *others = fields(slot[1:]) or [[""]]
        is_multislot = self._translation.program.templates[template][slot.head]
        takes_all = not others and (not is_multislot or str(first).startswith("$"))
        is_new = variable(first) and _owner(variable(first)) not in bound
        return slot.like(slot.head, first if takes_all and is_new else "$?")

    # The methods of `Probe`.

    def relax(self, pattern: Condition, dropped: Collection[Constraint]) -> Condition:
        name, _, form = pattern.source.items
        loose = {id(each.source[0]): each.source[1] for each in dropped}
        form = loose.get(id(form)) or form.like(*(loose.get(id(item), item) for item in form))
        left = [each for each in pattern.constraints if each not in dropped]
        return replace(pattern, source=_pattern_source(name, form), constraints=left)

    def restrict(self, patterns: Sequence[Condition], to: set[tuple[int, ...]]) -> list[Condition]:
        self._host.chosen = {tuple([self._copy_of[fact] for fact in facts]) for facts in to}
        names = " ".join(pattern.address.item for pattern in patterns)
        return [Condition("test", _Source([f"(test (host-chosen {names}))"]))]

    def format(self, value: Any) -> str:
        if isinstance(value, tuple):
            return f"({' '.join(map(self.format, value))})"
        if isinstance(value, bool):
            return str(value).upper()
        return quoted(value) if type(value) is str else str(value)

    def rows(
        self, conditions: Sequence[Condition], values: Sequence[_Expression] = ()
    ) -> list[Row]:
        self._define_trial(conditions, values)
        self._environment.check(self._rule.name)
        matches = [
            tuple([self._original[fact] for fact in facts])
            for *_, facts in self._machine.activations()
        ]
        if not values:
            return list(map(Row, matches))
        self._host.rows = []
        self._machine.fire(len(matches))
        self._environment.forget_errors()
        rows = zip(matches, self._host.rows)
        return [Row(facts, tuple(map(self._value, row))) for facts, row in rows]

    def _define_trial(self, conditions: Sequence[Condition], values: Sequence[_Expression]) -> None:
        """Define a rule whose action passes the values to the host."""
        calls, bound = Expressions(self._translation.program, self._rule), _bound_by(conditions)
        names, actions = [f"?host-value-{at}" for at in range(len(values))], []
        for name, (item, needs) in zip(names, values):
            actions.append(f"(bind {name} host-failed)")
            if needs <= bound:
                actions.append(f"(try (bind {name} {unparse([calls.value(item)])[0]}))")
        items = [item for condition in conditions for item in condition.source.items]
        left = unparse(self._translation.left_side(items, calls))[0]
        self._machine.undefine(_TRIAL)
        self._machine.build(
            f"(defrule {_TRIAL} {left} => {' '.join(actions)} (host-row {' '.join(names)}))"
        )

    def _value(self, value: Any) -> Any:
        if isinstance(value, Address):
            return Address(self._original.get(value, -1))
        if isinstance(value, Symbol):
            return {"host-failed": NO_VALUE, "TRUE": True, "FALSE": False}.get(value, value)
        return value


def _line(item: Item) -> int:
    return place(item).line if place(item).file else 0


def _pattern_source(address: str, form: Form) -> _Source:
    return _Source([address, "<-", form], _variables_bound(form) | {address})


def _variables_bound(pattern: Form) -> frozenset[str]:
    parts = slots_of(pattern) or [pattern]
    return frozenset(variable(field[0]) for part in parts for field in fields(part[1:])) - {""}


def _bound_by(conditions: Sequence[Condition]) -> frozenset[str]:
    return frozenset(name for condition in conditions for name in condition.source.binds)


def _owner(name: str) -> str:
    """Return `?fact` for `?fact.slot`, and any other variable as it is."""
    return name.partition(".")[0]


def _expression(item: Item) -> _Expression:
    names = map(variable, Form([item]).atoms())
    return _Expression(item, frozenset(map(_owner, names)) - {""})


def _shown(part: Item) -> list[tuple[str, _Expression]]:
    """Return the variables and globals in a part of a rule, each once."""
    atoms = dict.fromkeys(atom.removeprefix("$") for atom in Form([part]).atoms())
    return [(atom, _expression(atom)) for atom in atoms if atom.startswith("?") and atom != "?"]


def _conjuncts(test: Item) -> list[Item]:
    if isinstance(test, Form) and test.head in ("test", "and"):
        return [clause for item in test[1:] for clause in _conjuncts(item)]
    return [test]


def _clause(clause: Item, bound: frozenset[str]) -> Constraint:
    def within(item: Item) -> _Expression:
        """A variable that no condition binds is the clause's own, as in a `foreach`."""
        return _Expression(item, _expression(item).needs & bound)

    compares = isinstance(clause, Form) and clause.head in _COMPARISONS and len(clause) == 3
    compared = list(map(within, clause[1:])) if compares else []
    holds = within(Form(["neq", clause, "FALSE"]))  # in CLIPS, 0 and nil are true
    return Constraint(written(clause), _line(clause), holds, _shown(clause), compared)
