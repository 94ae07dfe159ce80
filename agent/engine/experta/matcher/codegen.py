"""Compiles plans into Python functions.

`compile_joins` writes a function that takes new facts, from a list of their numbers. It stores
each fact in the memories of the patterns that accept it. Then it joins each with the facts that
are older, so every match is found once, from its newest fact. Equal variables are looked up in a
hash index, and `OVERLAP` in an index from each member to its facts.

The match with the newest fact is the one to fire. So the function starts from the newest fact,
and it can `stop_early`, at the first that has a match. It also stops before a fact that is older
than `oldest`. The facts that are left wait for a later call. If no plan has a join there is
nothing to store, and those facts are not even looked at.

A test runs as soon as its variables are bound. That may be before another test, which the author
wrote to guard it. So a test that raises an error counts as passed, and calls `test_raised`. From
then on, the matcher runs the tests of each match again, in their written order.

In the written code, `f` is the new fact and `n` is its number. `c0` is a constant, `m0` a memory,
`s0` says whether `f` has a pattern's shape, and `a0` whether the pattern accepts it.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from time import perf_counter
from typing import Any, NamedTuple

from experta import Fact, Field, L, P, W
from experta.fieldconstraint import ANDFC, NOTFC, FieldConstraint

from agent.engine.experta.compat import fields_of
from agent.engine.experta.matcher.plan import Pattern, Plan, Slot, Test
from rules.kit.facts import SharesMember

# Takes the matcher's callbacks, makes empty memories, and returns the function that joins.
JoinFactory = Callable[..., Callable[..., None]]


def compile_joins(plans: Sequence[Plan], timed: bool = False) -> JoinFactory:
    """If `timed`, the code calls `charge` with the names of the rules that each step is for."""
    factory: JoinFactory = _JoinWriter(plans, timed).write().define("factory")
    return factory


def linked_patterns(plan: Plan) -> list[list[Pattern]]:
    """Split the patterns into the sets that indexes link. Between two sets, all pairs are tried."""
    sets: list[list[Pattern]] = []
    for index, names in [(0, ()), *((step.pattern, step.names) for step in _route(plan, 0))]:
        if not names:
            sets.append([])
        sets[-1].append(plan.patterns[index])
    return sets


def compile_prefilter(plans: Sequence[Plan]) -> Callable[[Iterable[Fact]], list[int]]:
    """Return a function that gives the numbers of the facts that may fit any of these plans."""
    out = _Source()
    shapes: dict[Any, dict[str, None]] = {}
    for pattern in (pattern for plan in plans for pattern in plan.patterns):
        shapes.setdefault(pattern.template, {})[out.shape(pattern, quick=True)] = None
    fits = [
        f"type(f) is {out.constant(template)} and ({' or '.join(each)})"
        for template, each in shapes.items()
    ]
    with out.scope("def prefilter(facts)"):
        out.line("kept = []")
        with out.scope("for f in facts"):
            out.line(f"try: fits = {' or '.join(fits) or False}")
            out.line("except Exception: fits = True  # The joins will look at it more carefully.")
            out.line("if fits: kept.append(f['__factid__'])")
        out.line("return kept")
    prefilter: Callable[[Iterable[Fact]], list[int]] = out.define("prefilter")
    return prefilter


def shapes_of(patterns: Iterable[Pattern]) -> list[tuple[type[Fact], str]]:
    """Return a value for each pattern. Two patterns with the same value accept the same facts."""
    out = _Source()
    return [(pattern.template, out.shape(pattern)) for pattern in patterns]


def compile_pattern(pattern: Pattern) -> Callable[[Fact], bool]:
    """Return a function that says whether a fact passes the pattern's own checks."""
    out = _Source()
    template = out.constant(pattern.template)
    out.line(f"accepts = lambda f: type(f) is {template} and {out.shape(pattern)}")
    accepts: Callable[[Fact], bool] = out.define("accepts")
    return accepts


_compile = lru_cache(maxsize=128)(compile)  # A rule file that is loaded again gives the same text.


class _Source:
    """Python source that is being written.

    A value from a rule never becomes text. The source refers to it by a name from `constant`.
    """

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._depth = 0
        self._constants: dict[str, Any] = {}
        self._names: dict[int, str] = {}

    def constant(self, value: object) -> str:
        if id(value) not in self._names:
            name = self._names[id(value)] = f"c{len(self._names)}"
            self._constants[name] = value
        return self._names[id(value)]

    def line(self, text: str) -> None:
        self.lines.append("    " * self._depth + text)

    def open(self, head: str) -> None:
        """Begin a block, which lasts until the `scope` around it ends."""
        self.line(head + ":")
        self._depth += 1

    @contextmanager
    def scope(self, head: str = "") -> Iterator[None]:
        depth = self._depth
        if head:
            self.open(head)
        yield
        self._depth = depth

    def define(self, name: str) -> Any:
        """Run the source, and return the value that it gives to `name`."""
        namespace = dict(self._constants)
        exec(_compile("\n".join(self.lines), "<indexed matcher>", "exec"), namespace)
        return namespace[name]

    def shape(self, pattern: Pattern, quick: bool = False) -> str:
        """Return an expression for whether the fact `f` passes the pattern's own checks.

        A `quick` one does not ask whether a slot is there before reading it, so it may raise.
        """
        checks = sorted(pattern.checks, key=lambda check: _cost(check[1]))
        if quick:
            read = {slot for slot, term in checks if isinstance(term, (L, P))}
            checks = [(slot, term) for slot, term in checks if _cost(term) or slot not in read]
        terms = [self._check(pattern.template, slot, term) for slot, term in checks]
        terms += [f"{_value_of('f', a)} == {_value_of('f', b)}" for a, b in pattern.repeats]
        return " and ".join(dict.fromkeys(term for term in terms if term)) or "True"

    def _check(self, template: type[Fact], slot: Slot, term: FieldConstraint) -> str:
        if not isinstance(term, W):
            return self._condition(term, _value_of("f", slot))
        declared = fields_of(template).get(slot)
        has_default = getattr(declared, "default", Field.NODEFAULT) is not Field.NODEFAULT
        return "" if has_default else f"{slot!r} in f"

    def _condition(self, term: object, value: str) -> str:
        if not isinstance(term, FieldConstraint):
            return f"{self.constant(term)} == {value}"
        if isinstance(term, L):
            return f"{self.constant(term.value)} == {value}"
        if isinstance(term, P):
            return value if term.match is bool else f"{self.constant(term.match)}({value})"
        if isinstance(term, W):
            return "True"
        inner = [self._condition(part, value) for part in term]
        if isinstance(term, NOTFC):
            return f"(not {inner[0]})"
        return f"({(' and ' if isinstance(term, ANDFC) else ' or ').join(inner)})"


def _value_of(fact: str, slot: Slot) -> str:
    return fact if slot is None else f"{fact}[{slot!r}]"


def _cost(term: FieldConstraint) -> int:
    """Order the checks: first that the slot is there, then literals, and then calls."""
    return 0 if isinstance(term, W) else 1 if isinstance(term, L) else 2


class _Memory(NamedTuple):
    """An index of the facts that a pattern accepts, by some slots or by the members of one."""

    accepted: str
    slots: tuple[Slot, ...] = ()
    by_member: bool = False


class _Lookup(NamedTuple):
    """One step of a join: find the facts for a pattern in a memory, by these variables.

    `answered` is the `OVERLAP` test that the look-up makes unnecessary, if there is one.
    """

    pattern: int
    memory: _Memory
    names: tuple[str, ...]
    answered: Test | None = None


class _JoinWriter:
    """Writes the source of the function that `compile_joins` returns."""

    def __init__(self, plans: Sequence[Plan], timed: bool) -> None:
        self.plans, self.timed = plans, timed
        self.out = _Source()
        # The name of each result, by template, shape expression and calls of one-fact tests.
        self.filters: dict[Any, dict[str, dict[tuple[str, ...], str]]] = {}
        self.patterns: dict[str, Pattern] = {}  # One pattern for each shape expression.
        self.accepted = [[self._filter(plan, p) for p in plan.patterns] for plan in plans]
        self.routes = [
            [_route(plan, seed, accepted) for seed in range(len(accepted))]
            for plan, accepted in zip(plans, self.accepted)
        ]
        steps = [step for routes in self.routes for route in routes for step in route]
        memories = dict.fromkeys(step.memory for step in steps)
        self.memories = {memory: f"m{number}" for number, memory in enumerate(memories)}

    def _filter(self, plan: Plan, pattern: Pattern) -> str:
        values = {name: _value_of("f", slot) for name, slot in pattern.binds.items()}
        calls = tuple(self._call_of(test, values) for test in plan.tests if _within(test, pattern))
        shapes = self.filters.setdefault(pattern.template, {})
        made = sum(len(tests) for known in self.filters.values() for tests in known.values())
        self.patterns.setdefault(shape := self.out.shape(pattern), pattern)
        return shapes.setdefault(shape, {}).setdefault(calls, f"a{made}")

    def _call_of(self, test: Test, values: dict[str, str]) -> str:
        arguments = ", ".join(f"{name}=" * test.by_name + values[name] for name in test.names)
        return f"{self.out.constant(test.function)}({arguments})"

    def write(self) -> _Source:
        out = self.out
        with out.scope("def factory(get, buckets_of, emit, test_raised, charge)"):
            for name in self.memories.values():
                out.line(f"{name} = {{}}")
            out.line("stored = []")
            with out.scope("def take(numbers, make, found, stop_early, oldest)"):
                if self.memories:
                    self._write_with_memories()
                else:
                    self._write_without_memories()
                out.line("if found and stop_early: return")
            out.line("return take")
        return out

    def _write_without_memories(self) -> None:
        out = self.out
        out.open("while numbers and numbers[-1] >= oldest")
        out.line("template = type(f := get(n := numbers.pop()) or make(n))")
        for template, shapes in self.filters.items():
            with out.scope(f"if template is {out.constant(template)}"):
                self._write_joins(self._write_filters(shapes))

    def _write_with_memories(self) -> None:
        out, results = self.out, {}
        with out.scope("for n in numbers"):
            out.line("template = type(f := get(n) or make(n))")
            for template, shapes in self.filters.items():
                with out.scope(f"if template is {out.constant(template)}"):
                    names = results[template] = self._write_filters(shapes)
                    for memory in self.memories:
                        if memory.accepted in names:
                            with self._charging(self._users_of(memory.accepted)):
                                self._write_storing(memory)
                    out.line(f"if {' or '.join(names)}: stored.append((n, {', '.join(names)}))")
        out.line("numbers.clear()")
        out.open("while stored and stored[-1][0] >= oldest")
        out.line("template = type(f := get((entry := stored.pop())[0]))")
        for memory, name in self.memories.items():
            if memory.by_member:
                out.line(f"near_{name} = None")
        for template, names in results.items():
            with out.scope(f"if template is {out.constant(template)}"):
                out.line(f"n, {', '.join(names)} = entry")
                self._write_joins(names)

    def _write_filters(self, shapes: dict[str, dict[tuple[str, ...], str]]) -> list[str]:
        """Find which patterns accept `f`, and return the names of the results.

        The lines that follow run only if `f` has one of the shapes.
        """
        out = self.out
        for number, shape in enumerate(shapes):
            out.line(f"try: s{number} = {out.shape(self.patterns[shape], quick=True)}")
            out.line(f"except Exception: s{number} = {shape}")
        out.open("if " + " or ".join(f"s{number}" for number in range(len(shapes))))
        names = []
        for number, filters in enumerate(shapes.values()):
            for calls, name in filters.items():
                with self._charging(self._users_of(name)):
                    self._write_test(name, " and ".join([f"s{number}", *calls]), bool(calls))
                names.append(name)
        return names

    def _write_joins(self, names: list[str]) -> None:
        """Join `f` in the place of each pattern that has accepted it."""
        for number, accepted in enumerate(self.accepted):
            for seed, name in enumerate(accepted):
                if name in names:
                    with self.out.scope(f"if {name}"), self._charging([self.plans[number]]):
                        self._write_join(number, seed)

    def _users_of(self, name: str) -> Iterator[Plan]:
        return (plan for plan, accepted in zip(self.plans, self.accepted) if name in accepted)

    @contextmanager
    def _charging(self, plans: Iterable[Plan]) -> Iterator[None]:
        """Charge the lines that are written meanwhile to these plans, if the code is timed."""
        out = self.out
        if self.timed:
            out.line(f"tried = 0; began = {out.constant(perf_counter)}()")
        with out.scope():
            yield
        if self.timed:
            rules = tuple({plan.rule.name: None for plan in plans})
            out.line(f"charge({out.constant(rules)}, began, tried)")

    def _write_test(self, name: str, expression: str, may_raise: bool = True) -> None:
        if not may_raise:
            self.out.line(f"{name} = {expression}")
            return
        self.out.line(f"try: {name} = {expression}")
        self.out.line(f"except Exception: {name} = test_raised()")

    def _write_storing(self, memory: _Memory) -> None:
        out, name = self.out, self.memories[memory]
        with out.scope(f"if {memory.accepted}"):
            out.line("buckets = buckets_of[n]")
            values = [_value_of("f", slot) for slot in memory.slots]
            if memory.by_member:
                out.open(f"for key in {out.constant(SharesMember.members)}({values[0]})")
            else:
                out.line(f"key = {_key(values)}")
            out.line(f"bucket = {name}.get(key)")
            out.line(f"if bucket is None: bucket = {name}[key] = {{}}")
            out.line("bucket[n] = f; buckets.append(bucket)")

    def _write_join(self, number: int, seed: int) -> None:
        out, plan = self.out, self.plans[number]
        values = {name: _value_of("f", slot) for name, slot in plan.patterns[seed].binds.items()}
        facts = {seed: "f"}
        tests = [t for t in plan.tests if not any(_within(t, p) for p in plan.patterns)]
        differs = [(i, *pair) for i, p in enumerate(plan.patterns) for pair in p.differs]
        for step in self.routes[number][seed]:
            fact = facts[step.pattern] = f"f{step.pattern}"
            self._write_loop(step, fact, [values[name] for name in step.names], step.pattern < seed)
            if self.timed and len(facts) == len(plan.patterns):
                out.line("tried += 1")
            unfit = []
            for name, slot in plan.patterns[step.pattern].binds.items():
                values.setdefault(name, _value_of(fact, slot))
            for index, slot, name in differs[:]:
                if index in facts and name in values:
                    differs.remove((index, slot, name))
                    unfit.append(f"{_value_of(facts[index], slot)} == {values[name]}")
            if unfit:
                out.line(f"if {' or '.join(unfit)}: continue")
            ready = [test for test in tests if values.keys() >= set(test.names)]
            tests = [test for test in tests if test not in ready]
            if calls := [
                self._call_of(test, values) for test in ready if test is not step.answered
            ]:
                self._write_test("passed", " and ".join(calls))
                out.line("if not passed: continue")
        matched = "".join(f"{facts[index]}, " for index in sorted(facts))
        context = ", ".join(f"{name!r}: {value}" for name, value in values.items())
        alone = "n" if len(facts) == 1 else "None"
        out.line(f"emit(found, {out.constant(plan)}, ({matched}), {alone}, {{{context}}})")

    def _write_loop(self, step: _Lookup, fact: str, values: list[str], is_before: bool) -> None:
        """Go through the facts that are older than `f`, and `f` too unless the pattern `is_before`.

        So a match that holds `f` twice is found from its first place only.
        """
        out, memory, nothing = self.out, self.memories[step.memory], self.out.constant({})
        too_new = "k >= n" if is_before else "k > n"
        if step.memory.by_member:
            # All joins from the same new fact overlap the same facts, so those are found once.
            near = f"near_{memory}" if values[0] == "f" else "near"
            with out.scope(f"if {near} is None" if values[0] == "f" else ""):
                out.line(f"{near} = {{}}")
                members = f"{out.constant(SharesMember.members)}({values[0]})"
                out.line(f"for key in {members}: {near} |= {memory}.get(key, {nothing})")
            out.open(f"for k, {fact} in {near}.items()")
            out.line(f"if {too_new}: continue")
        else:
            out.open(f"for k, {fact} in {memory}.get({_key(values)}, {nothing}).items()")
            out.line(f"if {too_new}: break")


def _route(plan: Plan, seed: int, accepted: Sequence[str] = ()) -> list[_Lookup]:
    """Return the steps that join pattern `seed` to the others. Indexed steps go first."""
    bound = set(plan.patterns[seed].binds)
    left = [index for index in range(len(plan.patterns)) if index != seed]
    route = []
    while left:
        options = [_lookup(plan, i, accepted[i] if accepted else "", bound) for i in left]
        route.append(next((step for step in options if step.names), options[0]))
        left.remove(route[-1].pattern)
        bound.update(plan.patterns[route[-1].pattern].binds)
    return route


def _lookup(plan: Plan, index: int, accepted: str, bound: set[str]) -> _Lookup:
    binds = plan.patterns[index].binds
    if shared := tuple(name for name in binds if name in bound):
        return _Lookup(index, _Memory(accepted, tuple(binds[name] for name in shared)), shared)
    for test in plan.tests:
        if isinstance(test.function, SharesMember):
            for here, there in (test.names, test.names[::-1]):
                if here in binds and there in bound:
                    return _Lookup(index, _Memory(accepted, (binds[here],), True), (there,), test)
    return _Lookup(index, _Memory(accepted), ())


def _within(test: Test, pattern: Pattern) -> bool:
    return pattern.binds.keys() >= set(test.names)


def _key(values: list[str]) -> str:
    return values[0] if len(values) == 1 else f"({', '.join(values)})"
