"""Runs the trial rules of the nearest-miss search on the matcher that plays Python rules."""

import ast
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from inspect import Parameter, Signature, signature
from itertools import count
from operator import itemgetter
from typing import Any

from experta import AND, EXISTS, NOT, OR, TEST, Fact, KnowledgeEngine, L, Rule, W

from agent.debug.nearest import NO_VALUE, Condition, Constraint, Row
from agent.engine.experta.conditions import Written, called, slots_of, variables_of
from agent.engine.experta.engine import ExpertaEngine
from agent.engine.experta.faults import fault
from agent.engine.experta.matcher.indexed import IndexedMatcher
from agent.errors import BadInput
from rules.kit.base import rule_name
from rules.kit.facts import Group, MineSquare, SharesMember

MOST_MATCHES = 1_000_000

Bindings = Mapping[str, Any]  # the values of a match's variables
Expression = Callable[[Bindings], Any]

_MISSING = object()  # the value of a slot that a fact does not have


class _TooMany(BaseException):
    """It is not an Exception, because the matcher puts off those that a test raises."""


class ExpertaProbe:
    """The `Probe` for one Python rule."""

    def __init__(self, engine: ExpertaEngine, rule: str) -> None:
        rule_set = engine.rule_set
        self._source, self._rule = rule_set.source, rule
        self._facts = dict(engine.knowledge.facts.items())
        self._names: dict[Fact, str] = {}  # for the patterns that the author did not name
        self._numbers = count()
        found = next(each for each in rule_set.rules if rule_name(each) == rule)
        written = rule_set.sources.written(found)
        self.file = written.source.name
        self.conditions = self._read_all(written.parts, set())

    def close(self) -> None:
        """Do nothing: it holds only Python objects."""

    # Reading the rule. `bound` is the variables that are bound so far, and each method adds to it.

    def _read_all(self, parts: Sequence[Written], bound: set[str]) -> list[Condition]:
        return [self._read(part, bound) for part in parts]

    def _read(self, part: Written, bound: set[str]) -> Condition:
        element = part.element
        if isinstance(element, Fact):
            return self._read_pattern(part, bound)
        if isinstance(element, TEST):
            return Condition("test", element, part.text, part.line, _clauses(part, bound))
        kind = next(k for k in type(element).__mro__ if k.__module__.startswith("experta."))
        if kind is OR:
            branches = [set(bound) for _ in part.parts]
            members = list(map(self._read, part.parts, branches))
            bound.update(*branches)
        else:
            # experta's NOT and EXISTS look at their first condition only.
            parts = part.parts[:1] if kind in (NOT, EXISTS) else part.parts
            members = self._read_all(parts, bound if kind is AND else set(bound))
        source = kind(*(member.source for member in members))
        return Condition(kind.__name__.lower(), source, part.text, part.line, members=members)

    def _read_pattern(self, part: Written, bound: set[str]) -> Condition:
        """The `source` of each constraint is its slot, and what to write there to drop it.

        A row lists its facts by the names of their patterns, so each pattern gets a name. Equal
        patterns get the same name, because experta makes them match the same fact.
        """
        pattern = part.element
        name = own_name = pattern.__bind__ or self._names.setdefault(pattern, self._new_name())
        constraints = []
        if name in bound:
            own_name = self._new_name()
            earlier = f"named {name}" if pattern.__bind__ else "equal to this one"
            remark = f"an earlier pattern is also {earlier}, and both must match the same fact"
            source = "__bind__", own_name
            constraints.append(Constraint(part.text, part.line, source, remark=remark))

        def fact(values: Bindings) -> Any:
            return values[own_name] if own_name in values else values[name]

        for slot, value in slots_of(pattern):
            if constraint := self._read_slot(part, slot, fact, bound):
                constraints.append(constraint)
            bound.update(variables_of(value))
        bound.add(name)
        return Condition(
            "pattern",
            _changed(pattern, {"__bind__": name}),
            part.text,
            part.line,
            constraints,
            template=type(pattern).__name__,
            address=lambda values: fact(values).__factid__,
        )

    def _read_slot(
        self, part: Written, slot: Any, fact: Expression, bound: set[str]
    ) -> Constraint | None:
        """Return None for a slot that only binds a new variable, and so cannot fail."""

        def actual(values: Bindings) -> Any:
            return _slot_value(fact(values), slot)

        value, template = part.element[slot], type(part.element)
        facts = (each for each in self._facts.values() if type(each) is template)
        all_have_it = all(_slot_value(each, slot) is not _MISSING for each in facts)
        known = [name for name in variables_of(value) if name in bound]
        new = [name for name in variables_of(value) if name not in bound]
        if all_have_it and isinstance(value, W) and not known:
            return None
        label = f"slot {slot}" if isinstance(slot, int) else slot
        shown = [(label, actual), *((name, itemgetter(name)) for name in known)]
        literal = value.value if isinstance(value, L) else value
        wanted = itemgetter(known[0]) if known else lambda _: literal
        loose = W(new[0]) if new and all_have_it else _MISSING
        return Constraint(*part.slot(slot), (slot, loose), shown, [actual, wanted])

    def _new_name(self) -> str:
        return f"_trial_fact_{next(self._numbers)}"

    # The methods of `Probe`.

    def relax(self, pattern: Condition, dropped: Collection[Constraint]) -> Condition:
        source = _changed(pattern.source, dict(each.source for each in dropped))
        left = [each for each in pattern.constraints if each not in dropped]
        return replace(pattern, source=source, constraints=left)

    def restrict(self, patterns: Sequence[Condition], to: set[tuple[int, ...]]) -> list[Condition]:
        # A test on each pattern alone lets the matcher drop most facts before it joins any.
        names = [pattern.source.__bind__ for pattern in patterns]
        alone = [_one_of([name], {(facts[at],) for facts in to}) for at, name in enumerate(names)]
        return [Condition("test", test) for test in (*alone, _one_of(names, to))]

    def format(self, value: Any) -> str:
        if isinstance(value, Fact):
            return f"f-{value.__factid__}"
        if isinstance(value, tuple):
            return f"[{', '.join(map(self.format, value))}]"
        return "missing" if value is _MISSING else repr(value)

    def rows(self, conditions: Sequence[Condition], values: Sequence[Expression] = ()) -> list[Row]:
        elements = [condition.source for condition in conditions]
        names = [each.source.__bind__ for each in conditions if each.kind == "pattern"]
        if len(names) > 1:
            elements.append(_limit(names))
        try:
            activations = self._activations(elements)
        except _TooMany:
            cause = f"rule {self._rule} has more than {MOST_MATCHES:,} partial matches here"
            raise BadInput(f"{cause}; ask about a smaller board") from None
        except (Exception, SystemExit) as error:
            raise fault(self._source, error, self._rule) from error
        rows = []
        for activation in activations:
            bindings = activation.context
            patterns = [each for each in activation.rule if isinstance(each, Fact)]
            facts = [bindings[each.__bind__].__factid__ for each in patterns if each.__bind__]
            rows.append(Row(tuple(facts), tuple([_evaluate(each, bindings) for each in values])))
        return rows

    def _activations(self, elements: Sequence[Any]) -> list[Any]:
        class Trial(KnowledgeEngine):
            __matcher__ = IndexedMatcher

            @Rule(*elements)
            def trial(self) -> None:
                """It never fires."""

        engine = Trial()
        engine.facts.update(self._facts)
        added, _ = engine.matcher.changes(list(self._facts.values()), [])
        return [*added, *engine.matcher.catch_up()]


def _changed(pattern: Fact, changes: Mapping[Any, Any]) -> Fact:
    """Return a copy of a pattern with these slots replaced, or left out if they are _MISSING."""
    copy = Fact.__new__(type(pattern))
    Fact.__init__(copy)
    copy.update({k: v for k, v in {**pattern, **changes}.items() if v is not _MISSING})
    return copy


def _slot_value(fact: Fact, slot: Any) -> Any:
    """Return the value of a slot. As in experta, `a__b` is item b of slot a."""
    value = fact
    try:
        for key in str(slot).split("__"):
            value = value[int(key) if key.isnumeric() else key]
    except (IndexError, KeyError, TypeError):
        return _MISSING
    return value


def _evaluate(expression: Expression, bindings: Bindings) -> Any:
    """A clause is evaluated even after the clause that guards it has failed, so it may raise."""
    try:
        return expression(bindings)
    except Exception:
        return NO_VALUE


def _test_of(names: Sequence[str], function: Callable[[Bindings], bool]) -> TEST:
    """Return a TEST that passes these variables to the function, in a mapping."""

    def test(**bindings: Any) -> bool:
        return function(bindings)

    parameters = [Parameter(name, Parameter.KEYWORD_ONLY) for name in dict.fromkeys(names)]
    test.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    return TEST(test)


def _one_of(names: Sequence[str], chosen: set[tuple[int, ...]]) -> TEST:
    """Return a TEST that the numbers of these facts are one of the chosen tuples."""
    return _test_of(names, lambda facts: tuple([facts[n].__factid__ for n in names]) in chosen)


def _limit(names: Sequence[str]) -> TEST:
    """Return a TEST that stops the matcher before the matches fill the memory."""
    calls = count()

    def passes(_: Bindings) -> bool:
        if next(calls) >= MOST_MATCHES:
            raise _TooMany
        return True

    return _test_of(names, passes)


def _clauses(test: Written, bound: Collection[str]) -> list[Constraint]:
    """Split a TEST at each `and`. That needs its source, so any other TEST is one clause."""
    function, call = test.element[0], test.call
    parameters = list(signature(function).parameters)

    def calling(inner: Callable[..., Any]) -> Expression:
        # experta passes None for a name that no condition binds.
        return lambda values: inner(**{name: values.get(name) for name in parameters})

    def remark(names: Collection[str]) -> str:
        unbound = [name for name in parameters if name in names and name not in bound]
        return f"no earlier condition binds {unbound[0]}" if unbound else ""

    node = call.args[0] if call and called(call) == "TEST" and call.args else None
    if not isinstance(node, ast.Lambda):
        shown = [(name, _argument(function, name)) for name in parameters]
        holds = calling(lambda **arguments: bool(function(**arguments)))
        return [Constraint(test.text, test.line, holds, shown, (), remark(parameters))]

    cells = zip(function.__code__.co_freevars, function.__closure__ or ())
    scope = {**function.__globals__, **{name: cell.cell_contents for name, cell in cells}}
    arguments = ast.arguments([], list(map(ast.arg, parameters)), None, [], [], None, [])

    def compiled(part: ast.expr) -> Expression:
        tree = ast.fix_missing_locations(ast.Expression(ast.Lambda(arguments, part)))
        return calling(eval(compile(tree, function.__code__.co_filename, "eval"), scope))

    def clause(part: ast.expr) -> Constraint:
        varying = [each for each in _operands(part) if not _names_in(each).isdisjoint(parameters)]
        shown = {test.source.text_of(each): compiled(each) for each in varying}
        sides = [part.left, *part.comparators] if isinstance(part, ast.Compare) else []
        return Constraint(
            test.source.text_of(part),
            part.lineno,
            compiled(ast.UnaryOp(ast.Not(), ast.UnaryOp(ast.Not(), part))),
            list(shown.items()),
            list(map(compiled, sides)),
            remark(_names_in(part)),
        )

    return list(map(clause, _conjuncts(node.body)))


def _argument(function: Callable[..., Any], name: str) -> Expression:
    """Show a fact by its unknowns in an OVERLAP. Any other function may read all its slots."""

    def shown(values: Bindings) -> Any:
        value = values.get(name)
        if isinstance(function, SharesMember) and isinstance(value, (MineSquare, Group)):
            return value.unknowns
        return dict(slots_of(value)) if isinstance(value, Fact) else value

    return shown


def _names_in(node: ast.expr) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def _conjuncts(node: ast.expr) -> list[ast.expr]:
    """Return the clauses of `a and b`, unless one assigns a name that another may read."""
    assigns = any(isinstance(inner, ast.NamedExpr) for inner in ast.walk(node))
    if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And) and not assigns:
        return [part for value in node.values for part in _conjuncts(value)]
    return [node]


def _operands(node: ast.expr, is_clause: bool = True) -> Iterator[ast.expr]:
    """Yield what is left of a clause without its logic, comparisons and arithmetic."""
    if isinstance(node, (ast.BoolOp, ast.UnaryOp, ast.Compare, ast.BinOp)):
        is_logic = isinstance(node, (ast.BoolOp, ast.UnaryOp)) and is_clause
        for inner in ast.iter_child_nodes(node):
            if isinstance(inner, ast.expr):
                yield from _operands(inner, is_logic)
    elif isinstance(node, ast.Call) and is_clause and node.args:
        if any(isinstance(each, ast.GeneratorExp) for each in node.args):
            loops = [each for each in ast.walk(node) if isinstance(each, ast.comprehension)]
            yield from (loop.iter for loop in loops)
        else:
            yield from (each for each in node.args if not isinstance(each, ast.Starred))
    else:
        yield node
