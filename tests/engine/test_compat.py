"""experta's private parts are used in one module, and a user's rules are left as they were."""

import ast
import gc
from pathlib import Path
from typing import Generic, TypeVar

import pytest

from agent import IndexedMatcher, Session, solve
from rules import AS, TEST, Agent, BuiltinRules, Fact, Remaining, Rule, number
from tests.support.fields import ROOT, case

# isort: split
import experta
from experta import DefFacts, KnowledgeEngine

COMPAT = ROOT / "agent/engine/experta/compat.py"
SOURCES = [path for top in ("agent", "rules") for path in (ROOT / top).rglob("*.py")]
# experta asks its users to read or to define these.
OFFERED = {"__factid__", "__bind__", "__matcher__", "__strategy__", "_update_agenda"}


def private_names():
    """Return the methods and attributes in experta's source whose names begin with `_`."""
    names = {"__fields__"}
    for path in Path(experta.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ClassDef):
                for inner in ast.walk(node):
                    name = getattr(inner, "attr", None) or getattr(inner, "name", None) or ""
                    if name.startswith("_") and not name.endswith("_"):
                        names.add(f"_{node.name}{name}" if name.startswith("__") else name)
    return names - OFFERED


def private_uses(text, private):
    """Return each use of a private name, of Rete's modules, or of the fact list's bookkeeping."""
    tree, found = ast.parse(text), []
    # A class that does not extend one of experta's may have a private name of its own.
    on_self = private if "experta" in text else set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute):
            owner = ast.unparse(node.value)
            if (
                node.attr in (on_self if owner == "self" else private)
                or (node.attr in ("added", "removed") and owner.endswith(("facts", "memory")))
                or (node.attr in ("last_index", "__class__") and isinstance(node.ctx, ast.Store))
            ):
                found.append(node.attr)
        elif isinstance(node, ast.FunctionDef) and node.name in on_self:
            found.append(node.name)
        elif isinstance(node, ast.Constant) and node.value in private:
            found.append(node.value)
        elif isinstance(node, (ast.Import, ast.ImportFrom)):
            found += [ast.unparse(node)] * ("experta.matchers" in ast.unparse(node))
    return found


def test_only_compat_uses_the_private_parts_of_experta():
    private = private_names()
    uses = {path: private_uses(path.read_text(encoding="utf-8"), private) for path in SOURCES}
    in_compat = set(uses.pop(COMPAT))
    assert {"_wrapped", "_get_by_type", "_instances", "last_index"} <= in_compat
    assert "__class__" not in in_compat
    assert {str(path): found for path, found in uses.items() if found} == {}


@pytest.mark.parametrize(
    "line",
    [
        "rule._wrapped",
        "getattr(rule, '_wrapped_args')",
        "template.__fields__",
        "engine._KnowledgeEngine__declare(fact)",
        "engine.facts.added.append(fact)",
        "facts.last_index = 3",
        "rule.__class__ = Mine",
        "from experta.matchers.rete.dnf import dnf",
    ],
)
def test_each_kind_of_private_use_is_found(line):
    assert private_uses(line, private_names())


def state_of(rules):
    """Return everything that a class and its ancestors hold, with the insides of their rules."""
    return [
        (name, id(member), type(member), isinstance(member, (Rule, DefFacts)) and {**vars(member)})
        for base in rules.__mro__
        for name, member in vars(base).items()
    ]


@pytest.mark.parametrize("matcher", ["indexed", "stock"])
def test_playing_changes_neither_a_users_class_nor_its_rules(matcher):
    class Mine(BuiltinRules):
        @DefFacts()
        def start(self):
            yield Fact("started")

        @Rule(AS.a << number(), TEST(lambda a: a.missing == 0))
        def all_safe(self, a):
            super().all_safe(a)

        @Rule(Fact("started"))
        def first(self):
            self.second()

        @Rule(Fact("never"))
        def second(self):
            self.add_note("It was called.")

    before = state_of(Mine)
    session = Session(case("beginner-1"), rules=Mine, matcher=matcher)
    first, *_ = session.run()
    assert first.why == "It was called."
    assert session.outcome == "solved" and state_of(Mine) == before
    assert {type(member) for member in vars(Mine).values() if isinstance(member, Rule)} == {Rule}


def test_the_indexed_matcher_stores_nothing_in_a_users_class():
    class Plain(KnowledgeEngine):
        __matcher__ = IndexedMatcher

        @Rule(Fact())
        def anything(self):
            pass

    before = set(vars(Plain))
    Plain().reset()
    assert set(vars(Plain)) == before


def test_a_subclass_of_rule_keeps_its_own_way_of_calling():
    calls = []

    class Counted(Rule):
        def __call__(self, *arguments, **named):
            calls.append(arguments)
            return super().__call__(*arguments, **named)

    class Mine(Agent):
        @Counted(Remaining())
        def look(self):
            pass

    session = Session(case(1), rules=Mine)
    session.step()
    assert calls[-1] == (session.engine.knowledge,)


def test_rules_may_come_from_any_kind_of_base_class():
    class Mixin(Generic[TypeVar("T")]):
        @Rule(Remaining())
        def mixed_in(self):
            self.add_note(self.replaced())

        @Rule(Remaining())
        def replaced(self):
            raise AssertionError

    class Between(KnowledgeEngine, Mixin[int]):
        def replaced(self):
            return "The plain method was found."

    class Mine(Between):
        pass

    assert list(solve(case(1), rules=Mine).firings) == ["mixed-in"]


def test_the_log_keeps_the_number_that_a_fact_had_at_the_time():
    class Again(Agent):
        @Rule(Remaining())
        def again(self):
            self.retract(fact := self.declare(Fact("twice")))
            self.declare(fact)

    session = Session(case(1), rules=Again)
    first = len(session.engine.fact_changes())
    session.step()
    changes = [(each.asserted, each.record.fact) for each in session.engine.fact_changes()]
    assert changes == [(True, first), (False, first), (True, first + 1)]


def test_a_program_that_logs_everything_still_gets_the_facts_of_a_firing(caplog):
    with caplog.at_level("INFO"):
        Session(case(1)).step()
    (line,) = [message for message in caplog.messages if message.startswith("FIRE")]
    assert line.startswith("FIRE 1 subset_safe: ") and "<f-8>" in line and "<f-9>" in line


def test_a_game_of_the_built_in_rules_leaves_no_garbage_but_a_users_engine_stays_whole():
    kept = []

    class Keeps(BuiltinRules):
        @Rule(Remaining(), salience=1)
        def keep(self):
            kept.append(self)

    solve(case(1), rules=Keeps)
    solve(case(1))
    gc.collect()
    result = solve(case(1))
    assert gc.collect() == 0 and result.moves[0].rule == "subset-safe"
    assert any(type(fact) is Remaining for fact in kept[0].facts.values())
