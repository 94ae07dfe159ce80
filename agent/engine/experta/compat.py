"""Every use of experta's private parts, and every repair of one of its faults, with the reason.

This file is written for experta 1.9.4, and it is the one to check against another version.
What is needed only to import experta is in `rules/kit/_experta.py`.
"""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from operator import attrgetter
from threading import Lock, RLock
from typing import Any

from experta import AND, OR, DefFacts, Fact, Field, KnowledgeEngine, Rule, watchers
from experta.activation import Activation
from experta.factlist import FactList
from experta.matchers import ReteMatcher
from experta.matchers.rete.check import FactCapture, FeatureCheck, TypeCheck, WhereCheck
from experta.matchers.rete.dnf import dnf as dnf  # Why-not expands ORs exactly as Rete does.
from experta.matchers.rete.utils import prepare_rule
from experta.utils import freeze, frozenlist

from agent.engine.experta.strategy import agenda_key
from rules.kit.base import rule_name

# Reading rules and templates. experta has no public way to do this.

ACTION_ATTRIBUTE = "_wrapped"  # Where a Rule or a DefFacts keeps the function that it decorates.


def action_of(rule: Rule | DefFacts) -> Any:
    """Return the function that the rule decorates, or None if it decorates nothing."""
    return rule._wrapped


def fields_of(template: type[Fact]) -> Mapping[Any, Field]:
    """Return the slots that a template declares, by name."""
    fields: Mapping[Any, Field] = template.__fields__
    return fields


def split_into_branches(rules: Iterable[Rule]) -> list[Rule]:
    """Return a new rule for each way through the ORs of these rules.

    Rete's own normal form is used, so that both matchers see the same branches. Each branch
    gets a `name`, and a `rank` that orders activations with the same salience and facts.
    """
    branches: list[Rule] = []
    for rule in rules:
        # experta inspects a rule's action whenever it copies the rule, so this one has none.
        prepared, blank = prepare_rule(Rule(*rule)), rule.new_conditions()
        blank.name = rule_name(blank)
        for way in prepared[0] if isinstance(prepared[0], OR) else [AND(*prepared)]:
            branch = tuple.__new__(type(blank), way if isinstance(way, AND) else [way])
            vars(branch).update(vars(blank), rank=-len(branches))
            branches.append(branch)
    return branches


class _DirectRule(Rule):
    __call__ = property(attrgetter("_wrapped"))


def with_direct_call(branch: Rule, variables: Iterable[str]) -> Rule:
    """Return an equal branch that calls its action directly, if that is safe.

    On every firing, a Rule drops the variables that its action does not take. Most actions
    take them all, and then that step only costs time.
    """
    if type(branch) is Rule and set(branch._wrapped_args).issuperset(variables):
        return _copy_of(branch, _DirectRule)
    return branch


def _copy_of(rule: Rule, kind: type[Rule], **changes: object) -> Rule:
    duplicate = tuple.__new__(kind, rule)
    vars(duplicate).update(vars(rule), **changes)
    return duplicate


# Working memory.

# `Fact(...)` freezes each value, and `declare` then validates and hashes the fact. That takes
# longer than all the matching. The board's facts are known to be valid, so they are built as
# plain dictionaries are, and go straight into the fact list.
empty_fact, fill_fact, _set_slot = dict.__new__, dict.update, dict.__setitem__

FactMaker = Callable[[int], Fact | None]  # Makes the fact with this number, if there is one.
LoggedChange = tuple[bool, int, Fact]  # True if asserted, False if retracted; then the number.

# The types of value that experta's `freeze` leaves as they are.
_FROZEN = frozenset([bool, int, float, str, tuple, type(None)])
# For the usual types of value in a fact, the type that a `Field` is shown.
_UNFROZEN = {kind: kind for kind in _FROZEN} | {frozenset: set, frozenlist: list}

_stock_init, _stock_update, _stock_setitem = Fact.__init__, Fact.update, Fact.__setitem__
_STOCK_FREEZERS = 7  # A program may register more, with `freeze.register`.


def _quick_init(self: Fact, /, *values: object, **slots: Any) -> None:
    """Build the same fact as experta's `Fact.__init__` does, but several times as fast.

    experta makes six calls for each slot, and four more for each member of a set.
    """
    template = type(self)
    is_usual = template.__setitem__ is _stock_setitem and template.update is _stock_update
    if self or not is_usual or "__factid__" in slots or len(freeze.registry) != _STOCK_FREEZERS:
        _stock_init(self, *values, **slots)
        return
    filled: dict[Any, Any] = dict([*enumerate(values), *slots.items()]) if values else slots
    for slot, value in filled.items():
        if type(value) in _FROZEN:
            continue
        if type(value) is frozenset and _FROZEN.issuperset(map(type, value)):
            filled[slot] = frozenset(iter(value))  # A copy has the same order as experta's.
        else:
            filled[slot] = freeze(value)
    fill_fact(self, filled)
    if template.__fields__:  # Only a field can have a default.
        self._Fact__defaults = {}


# This is the one change to experta itself, because a user's templates extend `Fact` directly.
Fact.__init__ = _quick_init


def _passes_every_check(fact: Fact) -> bool:
    """Return True if experta would accept any fact with this template, slots and types of value."""
    if type(fact).validate is not Fact.validate or any("__" in str(slot) for slot in fact):
        return False
    kinds = {slot: _UNFROZEN.get(type(value)) for slot, value in fact.items()}
    return all(kinds.values()) and all(
        type(field) is Field
        and (field.validator._schema is kinds[slot] if slot in kinds else not field.mandatory)
        for slot, field in fields_of(type(fact)).items()
    )


def _reading_all(name: str) -> Callable[..., Any]:
    def method(memory: "WorkingMemory", *arguments: object) -> Any:
        if memory.is_lazy:
            memory.stop_being_lazy()
        return getattr(FactList, name)(memory, *arguments)

    return method


class WorkingMemory(FactList):
    """A fact list that can hold lazy facts, and can log its changes for a trace.

    A lazy fact has its number, but it is made only when something reads it. A reader sees no
    difference. Once the list is read as a whole, every fact is made and none is lazy again.
    """

    # Every move reads these, and slots are quicker to read than other attributes.
    __slots__ = (
        "_identities",
        "_log",
        "_make",
        "_make_all",
        "_numbers",
        "_passes",
        "added",
        "duplication",
        "is_lazy",
        "last_index",
        "removed",
    )

    def __init__(self) -> None:
        self.added: list[Fact] = []
        self.removed: list[Fact] = []
        self.last_index, self.duplication, self.is_lazy = 0, False, False
        self._log: list[LoggedChange] | None = None
        self._passes: dict[tuple[object, ...], bool] = {}  # The answers of `_passes_every_check`.
        # Equal facts have the same identity. It is kept by number, and the number by identity.
        self._identities: dict[int, Any] = {}
        self._numbers: dict[Any, int] = {}

    def replace(self, gone: Sequence[int], added: Sequence[Fact], next_number: int) -> None:
        """Retract facts that bypassed `declare`, and do its bookkeeping for more such facts."""
        if self._log is not None:
            self._log += [(False, number, self[number]) for number in gone]
            self._log += [(True, fact.__factid__, fact) for fact in added]
        for number in gone:
            self.removed.append(self.pop(number))
        if added:
            self.added += added
        self.last_index = next_number

    def declare(self, fact: Fact) -> Fact | None:
        if not isinstance(fact, Fact):
            return super().declare(fact)  # It raises the error.
        fact.validate()
        return self._insert(fact, self._get_fact_id(fact))

    def declare_in_action(self, engine: KnowledgeEngine, fact: Fact) -> Fact | None:
        """Do what experta's `engine.declare(fact)` does, but quickly if the fact is a usual one."""
        if isinstance(fact, Fact) and engine.running:
            form = (type(fact), *fact, *map(type, fact.values()))
            if (passes := self._passes.get(form)) is None:
                passes = self._passes[form] = _passes_every_check(fact)
            if passes:
                return self._insert(fact, frozenset((form[0], *fact.items())))
        return KnowledgeEngine.declare(engine, fact)

    def _insert(self, fact: Fact, identity: Any) -> Fact | None:
        number = self.last_index
        if self._numbers.setdefault(identity, number) != number and not self.duplication:
            return None
        _set_slot(fact, "__factid__", number)
        self[number] = fact
        self._identities[number] = identity
        self.last_index = number + 1
        self.added.append(fact)
        if _FACTS.isEnabledFor(logging.INFO):
            _FACTS.info(" ==> %s: %r", fact, fact)
        if self._log is not None:
            self._log.append((True, number, fact))
        return fact

    def retract(self, idx_or_fact: int | Fact) -> int:
        number: int = idx_or_fact if isinstance(idx_or_fact, int) else idx_or_fact.__factid__
        if identity := self._identities.pop(number, None):
            self._numbers.pop(identity, None)
            if len(self._numbers) < len(self._identities):  # `duplication` has allowed equal facts.
                self._numbers = {same: each for each, same in self._identities.items()}
        elif number not in self:
            raise IndexError("Fact not found.")
        self.removed.append(fact := self.pop(number))
        if _FACTS.isEnabledFor(logging.INFO):
            _FACTS.info(" <== %s: %r", fact, fact)
        if self._log is not None:
            self._log.append((False, number, fact))
        return number

    def number_of_equal(self, fact: Fact) -> int | None:
        """Return the number of the declared fact that is equal to this one, if there is one."""
        return self._numbers.get(self._get_fact_id(fact))

    def take_log(self) -> list[LoggedChange]:
        """Return the changes since the last call. The first call gives every fact as asserted."""
        log, self._log = self._log, []
        return [(True, number, fact) for number, fact in self.items()] if log is None else log

    def become_lazy(self, make: FactMaker, make_all: Callable[[], object]) -> None:
        """Take the functions that put one lazy fact, or all of them, into this list."""
        self.is_lazy, self._make, self._make_all = True, make, make_all

    def stop_being_lazy(self) -> None:
        self.is_lazy = False
        self._make_all()
        for number in sorted(self):
            self.move_to_end(number)

    def __bool__(self) -> bool:
        return self.is_lazy or dict.__len__(self) > 0

    def __contains__(self, number: object) -> bool:
        if dict.__contains__(self, number):
            return True
        return self.is_lazy and isinstance(number, int) and self._make(number) is not None

    def __missing__(self, number: int) -> Fact:
        if number not in self:
            raise KeyError(number)
        return self[number]

    def get(self, number: int, default: object = None) -> Any:
        return self[number] if number in self else default  # noqa: SIM401 (this is `get`)

    keys, values, items, __len__ = map(_reading_all, ("keys", "values", "items", "__len__"))
    __iter__, __reversed__ = map(_reading_all, ("__iter__", "__reversed__"))
    __eq__, __ne__, __repr__ = map(_reading_all, ("__eq__", "__ne__", "__repr__"))


class _AlwaysWorkingMemory:
    """Stores a WorkingMemory whenever experta gives an engine a new, empty FactList.

    An engine can name its matcher and its strategy, but not the class of its fact list.
    """

    def __set__(self, engine: KnowledgeEngine, _: FactList) -> None:
        vars(engine)["facts"] = WorkingMemory()


class QuickEngine(KnowledgeEngine):
    """Does two of experta's steps in fewer calls. It goes behind a user's class."""

    def get_activations(self) -> Any:
        memory = self.facts
        adding, deleting = memory.added, memory.removed
        memory.added, memory.removed = [], []
        return self.matcher.changes(adding, deleting)

    def declare(self, *facts: Fact) -> Any:
        if len(facts) == 1:
            return self.facts.declare_in_action(self, *facts)
        return super().declare(*facts)


# Engines that share nothing. A Rule belongs to a class, yet experta stores in it the engine that
# last looked it up. With two games at once, one could then run an action on the other's engine.


class _RuleOfEachEngine:
    """Stands in for a Rule, and gives each engine that looks it up a copy of its own."""

    def __init__(self, rule: Rule) -> None:
        self._rule = rule

    def __get__(self, engine: object, owner: type | None = None) -> Rule:
        if engine is None:
            return self._rule
        return _copy_of(self._rule, type(self._rule), _wrapped_self=engine, ke=engine)


class _IsolatedEngine(KnowledgeEngine):
    facts: Any = _AlwaysWorkingMemory()
    _rules: Sequence[Rule]
    _deffacts: Sequence[DefFacts]

    def _get_by_type(self, wanted_type: type) -> Iterator[Any]:
        """Replace experta's search of all attributes, which writes the engine into each rule."""
        if wanted_type is Rule:
            yield from self._rules
            return
        for deffacts in map(copy, self._deffacts):
            deffacts._wrapped_self = deffacts.ke = self
            yield deffacts


def isolated_subclass(base: type, rules: Sequence[Rule], deffacts: Sequence[DefFacts]) -> Any:
    """Return a subclass whose engines share no state, and leave `base` and its rules unchanged.

    In front of each ancestor that defines rules goes a class of stand-ins for them. So both
    `self.some_rule` and `super().some_rule` find a stand-in first.
    """
    bases: list[type] = [_IsolatedEngine]
    for ancestor in base.__mro__:
        own = {name: each for name, each in vars(ancestor).items() if isinstance(each, Rule)}
        if own:
            stand_ins = {name: _RuleOfEachEngine(rule) for name, rule in own.items()}
            bases += [type(f"{ancestor.__name__}StandIns", (), stand_ins), ancestor]
        elif ancestor is base:
            bases.append(base)
    return type(base.__name__, tuple(bases), {"_rules": rules, "_deffacts": deffacts})


# Stock Rete.

_building_network = Lock()


class StockMatcher(ReteMatcher):
    """experta's own Rete network, for the given `branches` or else for all the engine's rules."""

    def __init__(self, engine: KnowledgeEngine, branches: list[Rule] | None = None) -> None:
        self._branches = split_into_branches(engine.get_rules()) if branches is None else branches
        super().__init__(engine)

    def build_network(self) -> None:
        # experta caches every check that it builds, for ever. That would keep each rule file
        # that was ever loaded in memory, so the new entries are removed again.
        caches = [kind._instances for kind in (FactCapture, FeatureCheck, TypeCheck, WhereCheck)]
        with _building_network:
            sizes = list(map(len, caches))
            try:
                terminals = self.build_alpha_part(set(self._branches), self.root_node)
                self.build_beta_part(self._branches, terminals)
            finally:
                for cache, size in zip(caches, sizes):
                    while len(cache) > size:
                        cache.popitem()
        self._end_nodes = ReteMatcher._get_conflict_set_nodes.__wrapped__(self)

    def _get_conflict_set_nodes(self) -> Any:
        # experta caches these for one matcher only, and searches again when two take turns.
        return self._end_nodes

    def changes(
        self, adding: Sequence[Fact] = (), deleting: Sequence[Fact] = ()
    ) -> tuple[list[Activation], list[Activation]]:
        # Rete deletes before it adds, so it fails on a fact that one action both declared and
        # retracted. Such a fact is left out.
        in_both = set(map(id, adding)).intersection(map(id, deleting))
        added, removed = super().changes(
            [fact for fact in adding if id(fact) not in in_both],
            [fact for fact in deleting if id(fact) not in in_both],
        )
        for activation in (*added, *removed):
            numbers = [fact.__factid__ for fact in activation.facts]
            activation.key = agenda_key(activation.rule, numbers)
        return added, removed

    def catch_up(self) -> list[Activation]:
        """Return no activations, because Rete never postpones one."""
        return []


# Watching. experta's `watch` and `unwatch` set the levels of loggers, for the whole process.
# A call in one rule file would then also trace every other game.

_RULES, _FACTS = watchers.RULES, watchers.FACTS
_ACTIVATIONS, _AGENDA = watchers.ACTIVATIONS, watchers.AGENDA
_WATCH_KINDS = {
    _RULES: "rules",
    _FACTS: "facts",
    _ACTIVATIONS: "activations",
    _AGENDA: "activations",
}
_LOGGERS = [getattr(watchers, name) for name in watchers.ALL]
_changing_levels = RLock()


def may_be_watching() -> bool:
    """Return whether any `watch` is on. This runs at every step, so it takes no lock."""
    if _RULES.level or _FACTS.level or _ACTIVATIONS.level or _AGENDA.level:
        return any(0 < logger.level <= logging.INFO for logger in _WATCH_KINDS)
    return False


def watched_by_program() -> set[str]:
    """Return what calls of `watch` outside any rule file have asked for."""
    with _changing_levels:
        return {kind for logger, kind in _WATCH_KINDS.items() if 0 < logger.level <= logging.INFO}


@contextmanager
def recording_watches(kinds: set[str] | None) -> Iterator[None]:
    """Make `watch` and `unwatch` change only the set `kinds`. With None, do nothing."""
    if kinds is None:
        yield
        return
    with _changing_levels:
        before = [logger.level for logger in _LOGGERS]
        for logger in _LOGGERS:
            logger.level = logging.NOTSET
        try:
            yield
        finally:
            for logger, kind in _WATCH_KINDS.items():
                if logger.level:
                    (kinds.add if logger.level <= logging.INFO else kinds.discard)(kind)
            for logger, level in zip(_LOGGERS, before):
                if logger.level or level:
                    logger.setLevel(level)
