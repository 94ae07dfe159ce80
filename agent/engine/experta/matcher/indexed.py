"""The default matcher. It runs compiled joins over indexes, and only when the result can matter.

Rules are matched one salience level at a time, from the highest down. While an activation of a
higher level is on the agenda, a lower level is not shown the new facts. Most of them are retracted
before it ever is. A level is matched from the newest fact back, and only as far as its first
match. The same activation fires as under Rete, and `catch_up` finds the rest.
"""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache
from typing import Any

from experta import Fact, KnowledgeEngine, Rule
from experta.abstract import Matcher
from experta.activation import Activation
from experta.factlist import FactList
from experta.strategies import DepthStrategy

from agent.engine.experta.compat import (
    FactMaker,
    StockMatcher,
    split_into_branches,
    with_direct_call,
)
from agent.engine.experta.matcher.codegen import compile_pattern, compile_prefilter, shapes_of
from agent.engine.experta.matcher.dormant import compile_level
from agent.engine.experta.matcher.plan import (
    Gate,
    Plan,
    Slot,
    Unindexable,
    graphviz_lines,
    plan_of,
)
from agent.engine.experta.strategy import OrderedStrategy, remove_from

Key = tuple[Any, ...]  # The values of a gate's variables.
Cases = Callable[[], Sequence[Mapping[Slot, object]]]  # Gives the values of some slots.


class Match(Activation):
    """An activation that is cheap to make. It is `active` while its conditions hold."""

    __eq__ = object.__eq__
    __hash__ = object.__hash__

    __slots__ = ("active", "context", "facts", "held_in", "key", "plan", "rule")

    plan: Plan
    active: bool
    held_in: list[dict["Match", None]]  # Where its gates keep it, if its rule has any.


class _GateMemory:
    """The facts that one gate looks at, and the matches that depend on it, under the same keys."""

    def __init__(self, gate: Gate, accepts: Callable[[Fact], bool]) -> None:
        self._gate = gate
        self._accepts = accepts
        self._key_slots = [gate.pattern.binds[name] for name in gate.keys]
        self._facts: dict[Key, dict[int, Fact]] = {}
        self._keys: dict[int, Key] = {}
        self._matches: dict[Key, dict[Match, None]] = {}

    def add(self, fact: Fact) -> Iterable[Match]:
        """Take a new fact, and return the matches that it may affect."""
        if not self._accepts(fact):
            return ()
        key = tuple([fact if slot is None else fact[slot] for slot in self._key_slots])
        self._keys[number := fact["__factid__"]] = key
        self._facts.setdefault(key, {})[number] = fact
        return self._matches.get(key, ())

    def remove(self, fact: Fact) -> Iterable[Match]:
        """Forget a retracted fact, and return the matches that this may affect."""
        if (key := self._keys.pop(number := fact["__factid__"], None)) is None:
            return ()
        del self._facts[key][number]
        return self._matches.get(key, ())

    def hold(self, match: Match) -> dict[Match, None]:
        """Keep a match that depends on this gate, and return the dictionary that has it."""
        matches = self._matches.setdefault(self._key(match.context), {})
        matches[match] = None
        return matches

    def is_open(self, context: Mapping[str, Any]) -> bool:
        facts = self._facts.get(self._key(context))
        if facts and (differs := self._gate.pattern.differs):
            return self._gate.wanted == any(
                all(fact[slot] != context[name] for slot, name in differs)
                for fact in facts.values()
            )
        return self._gate.wanted == bool(facts)

    def _key(self, context: Mapping[str, Any]) -> Key:
        return tuple([context[name] for name in self._gate.keys])


class _CompiledRules:
    """Everything that depends only on the rules, and so can be shared by many engines."""

    def __init__(self, rules: Sequence[Rule], timed: bool) -> None:
        self.rules = rules  # The cache goes by their ids, so they must stay alive.
        self.unindexable: list[Rule] = []
        gated: list[Plan] = []
        levels: dict[int, list[Plan]] = {}
        for branch in split_into_branches(rules):
            try:
                plan = plan_of(branch)
            except Unindexable:
                self.unindexable.append(branch)
            else:
                variables = [name for pattern in plan.patterns for name in pattern.binds]
                plan.rule = with_direct_call(branch, variables)
                (gated if plan.later else levels.setdefault(branch.salience, [])).append(plan)
        self.plans = [*(plan for level in levels.values() for plan in level), *gated]
        saliences = sorted(levels, reverse=True)
        self.levels = [(salience, compile_level(levels[salience], timed)) for salience in saliences]
        self.prefilter = compile_prefilter([plan for s in saliences[1:] for plan in levels[s]])
        # A gate that shuts and opens lets its rule fire again, so these rules are never postponed.
        self.gated = compile_level(gated, timed) if gated else None
        gates = [gate for plan in gated for gate in plan.gates]
        shapes = shapes_of(gate.pattern for gate in gates)
        tests = {shape: compile_pattern(g.pattern) for shape, g in dict(zip(shapes, gates)).items()}
        self.gates = [(gate, tests[shape]) for gate, shape in zip(gates, shapes)]
        patterns = [p for plan in levels[max(levels)] for p in plan.patterns] if levels else []
        self.top_templates = {pattern.template for pattern in patterns}
        self.may_accept: Callable[[Any, Cases], bool] = cache(self._may_accept)
        # The facts of these templates must be matched as soon as they are declared.
        self.gated_templates = {p.template for plan in gated for p in plan.all_patterns}

    def _may_accept(self, template: type[Fact], cases: Cases) -> bool:
        return template in self.gated_templates or any(
            plan.may_accept(pattern, cases())
            for plan in self.plans
            for pattern in plan.patterns
            if pattern.template is template
        )


_MOST_CACHED = 64  # One class may need several entries, as its rules are switched on and off.
_shared_cache: dict[object, _CompiledRules] = {}


def _compile_once(engine: KnowledgeEngine, timed: bool) -> _CompiledRules:
    """Return the engine's compiled rules, from a cache if they were compiled before.

    A class may bring its own `_matcher_cache`, so that the entries are freed with the class.
    """
    rules = engine.get_rules()
    cached = getattr(engine, "_matcher_cache", _shared_cache)
    key = timed, *[(id(rule), rule.salience) for rule in rules]  # Hashing a Rule is slow.
    if (compiled := cached.get(key)) is None:
        if len(cached) >= _MOST_CACHED:
            cached.clear()
        compiled = cached[key] = _CompiledRules(rules, timed)
    return compiled


class IndexedMatcher(Matcher):
    """A replacement for Rete, as the `__matcher__` of any engine. See docs/matcher.md."""

    _is_timed = False
    _charge: Callable[..., None] | None = None

    def __init__(self, engine: KnowledgeEngine) -> None:
        super().__init__(engine)
        self._compiled = _compile_once(engine, self._is_timed)
        rest = self._compiled.unindexable
        self._stock = self._rete_for(rest) if rest else None
        # Only these strategies are known to fire the highest salience first.
        self._may_postpone = engine.__strategy__ in (OrderedStrategy, DepthStrategy)
        # experta's strategy can fail to remove an activation that ties with several others.
        self._loses_ties = engine.__strategy__ is DepthStrategy
        self._is_usual = self._may_postpone and not (
            self._loses_ties or rest or self._compiled.gated
        )
        self.reset()

    def _rete_for(self, branches: list[Rule]) -> StockMatcher:
        return StockMatcher(self.engine, branches)

    def reset(self) -> None:
        compiled = self._compiled
        # For each fact number, the buckets of the indexes and the matches that hold the fact.
        self._buckets: dict[int, list[dict[int, Fact]]] = defaultdict(list)
        self._matches: dict[int, list[Match]] = defaultdict(list)
        self._recheck_tests = False
        self._facts = self.engine.facts
        self._get = super(FactList, self._facts).get  # This makes no lazy fact.
        self._make: FactMaker = self._get
        self._make_others: Callable[[], object] = lambda: None
        callbacks = self._get, self._buckets, self._emit, self._test_raised, self._charge
        # A level is its salience, its joins, and the numbers of the facts that it has yet to see.
        self._levels: list[tuple[int, Callable[..., None], list[int]]] = [
            (salience, make(*callbacks), []) for salience, make in compiled.levels
        ]
        self._top_unseen = self._levels[0][2] if self._levels else []
        self._next_fact: dict[int, int] = {}  # By salience, the first fact not yet passed on.
        self._candidates: list[int] = []  # The facts that a lower level may use.
        self._next_to_filter = 0
        self._take_gated: Callable[..., None] | None = compiled.gated and compiled.gated(*callbacks)
        self._gates = {id(gate): _GateMemory(gate, test) for gate, test in compiled.gates}
        self._gates_on: dict[type[Fact], list[_GateMemory]] = {}
        for gate, _ in compiled.gates:
            self._gates_on.setdefault(gate.pattern.template, []).append(self._gates[id(gate)])
        if self._stock:
            self._stock.reset()

    def changes(
        self, adding: Sequence[Fact] | None = None, deleting: Sequence[Fact] | None = None
    ) -> tuple[list[Activation], list[Activation]]:
        if adding:
            templates, unseen = self._compiled.top_templates, self._top_unseen
            for fact in adding:
                if type(fact) in templates:
                    insort(unseen, fact["__factid__"])
        removed = self._forget(deleting) if deleting else []
        added: list[Activation] = []
        if self._is_usual and not self.engine.agenda.activations and self._levels:
            # This is the usual case of what follows: the highest level has the next match.
            self._levels[0][1](self._top_unseen, self._make, added, True, 0)
            return added or self._match_levels(None, True), removed
        if self._take_gated:
            self._update_gates(adding or (), deleting or (), added, removed)
        if self._loses_ties:
            remove_from(self.engine.agenda.activations, removed)
        if self._stock:
            # Rete's activations have no `active` mark, so nothing can be postponed.
            more, fewer = self._stock.changes(adding or (), deleting or ())
            return added + more + self.catch_up(), removed + fewer
        if not self._may_postpone:
            return added + self.catch_up(), removed
        best = None  # The key of the activation that would fire next.
        for activation in reversed(self.engine.agenda.activations):
            if activation.active:
                best = activation.key
                break
        for match in added:
            best = max(best, match.key) if best else match.key
        return added + self._match_levels(best, True), removed

    def catch_up(self) -> list[Activation]:
        """Return the activations that were postponed."""
        return self._match_levels(None, stop_early=False)

    def fill_agenda(self) -> None:
        """Put every activation on the engine's agenda, as stock Rete has them."""
        engine = self.engine
        added, removed = engine.get_activations()
        engine.strategy.update_agenda(engine.agenda, added + self.catch_up(), removed)

    def print_network(self) -> str:
        """Return a Graphviz graph of the rules. Stock Rete draws those that are left to it."""
        lines = list(graphviz_lines(self._compiled.plans))
        if self._stock:
            lines.append(self._stock.print_network().replace("digraph", "subgraph stock", 1))
        return "\n".join(["digraph {", *(f"  {line}" for line in lines), "}"])

    def allows_lazy_facts(self, templates: Collection[type[Fact]]) -> bool:
        """Return whether facts of these templates may be made only when the matcher asks."""
        return not self._stock and self._compiled.gated_templates.isdisjoint(templates)

    def is_at_top(self, template: type[Fact]) -> bool:
        """Return whether a rule of the highest salience has a pattern for this template."""
        return template in self._compiled.top_templates

    def may_accept(self, template: type[Fact], cases: Cases) -> bool:
        """Return False if no rule can match a fact that has the values of one of the cases."""
        return self._compiled.may_accept(template, cases)

    def use_lazy_facts(self, make: FactMaker, make_others: Callable[[], object]) -> list[int]:
        """Return a list, to which the caller appends the number of each new lazy fact.

        The matcher calls `make` when it needs one of them, and gets None if that fact is gone.
        Before it turns to a lower level it calls `make_others`, to make the other lazy facts.
        """
        self._make, self._make_others = make, make_others
        return self._top_unseen

    def _match_levels(self, best: Any, stop_early: bool) -> list[Activation]:
        """Find the matches that may fire before an activation with the key `best`, or None.

        With `stop_early`, stop at the first fact that has a match.
        """
        found: list[Activation] = []
        for salience, take, unseen in self._levels:
            if best and salience < best[0]:
                break
            if unseen is not self._top_unseen:
                unseen += self._new_candidates(salience)
            oldest = best[1][0] if best and salience == best[0] else 0
            take(unseen, self._make, found, stop_early, oldest)
            if found and stop_early:
                break
        return found

    def _new_candidates(self, salience: int) -> list[int]:
        """Return the numbers of the facts that are new to this lower level, and may fit it.

        Most facts fit no pattern, so they are filtered out once for all the lower levels.
        """
        facts, candidates = self._facts, self._candidates
        if self._next_to_filter < facts.last_index:
            self._make_others()
            if len(candidates) > 2 * dict.__len__(facts):
                candidates[:] = filter(self._get, candidates)
            fresh = map(self._get, range(self._next_to_filter, facts.last_index))
            candidates += self._compiled.prefilter(filter(None, fresh))
            self._next_to_filter = facts.last_index
        first, self._next_fact[salience] = self._next_fact.get(salience, 0), self._next_to_filter
        return candidates[bisect_left(candidates, first) :]

    def _emit(
        self,
        found: list[Match],
        plan: Plan,
        facts: Collection[Fact],
        number: int | None,
        context: dict[str, Any],
    ) -> None:
        """Record a match that a join has found. `number` is given if it has only one fact."""
        if self._recheck_tests and not all(test.passes(context) for test in plan.tests):
            return
        match = object.__new__(Match)
        if number is None:
            by_id = {fact["__factid__"]: fact for fact in facts}
            facts, ids = by_id.values(), sorted(by_id, reverse=True)
            for fact_id in ids:
                self._matches[fact_id].append(match)
        else:
            ids = [number]
            self._matches[number].append(match)
        match.plan = plan
        match.rule = plan.rule
        match.facts = facts
        match.context = context
        match.key = plan.salience, ids, plan.rank  # This is `agenda_key`, without the call.
        match.active = not plan.later
        found.append(match)

    def _test_raised(self) -> bool:
        self._recheck_tests = True
        return True

    def _forget(self, facts: Sequence[Fact]) -> list[Activation]:
        """Drop retracted facts from the indexes, and return the activations that held them."""
        buckets, matches = self._buckets, self._matches
        removed = []
        for fact in facts:
            fact_id = fact["__factid__"]
            if fact_id in buckets:
                for bucket in buckets.pop(fact_id):
                    bucket.pop(fact_id, None)
            if fact_id in matches:
                for match in matches.pop(fact_id):
                    if match.active:
                        match.active = False
                        removed.append(match)
                    if match.plan.later:
                        for matches_of_gate in match.held_in:
                            matches_of_gate.pop(match, None)
        return removed

    def _update_gates(
        self,
        adding: Sequence[Fact],
        deleting: Sequence[Fact],
        added: list[Activation],
        removed: list[Activation],
    ) -> None:
        """Match the rules with NOT or EXISTS, and append the results to `added` and `removed`."""
        assert self._take_gated
        affected: list[Match] = []
        numbers = []
        for fact in deleting:
            for gate in self._gates_on.get(type(fact), ()):
                affected += gate.remove(fact)
        for fact in adding:
            if type(fact) in self._compiled.gated_templates and self._get(fact["__factid__"]):
                numbers.append(fact["__factid__"])
                for gate in self._gates_on.get(type(fact), ()):
                    affected += gate.add(fact)
        if numbers:
            found: list[Match] = []
            self._take_gated(numbers, self._get, found, False, 0)
            for match in found:
                match.held_in = [self._gates[id(gate)].hold(match) for gate in match.plan.gates]
            affected += found
        for match in dict.fromkeys(affected) if affected else ():
            if (holds := self._passes_gates(match)) != match.active:
                match.active = holds
                (added if holds else removed).append(match)

    def _passes_gates(self, match: Match) -> bool:
        for check in match.plan.later:
            if isinstance(check, Gate):
                if not self._gates[id(check)].is_open(match.context):
                    return False
            elif not check.passes(match.context):
                return False
        return True
