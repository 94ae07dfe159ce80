"""Partial matches, against experta's own Rete, and the nearest miss of each kind of condition."""

from collections import Counter
from random import Random
from types import SimpleNamespace

import pytest

from agent import BadInput, RuleError, Session

# isort: split
from experta.matchers import ReteMatcher

from agent.debug import nearest
from agent.debug.experta_probe import ExpertaProbe
from agent.debug.why_not import past_of, rule_named, why_not
from agent.engine.experta.conditions import Sources
from rules.kit.base import rule_name
from tests.engine.test_matcher import Tally, change, engine_class, start
from tests.support.fields import case

HEAD = """from rules import *
from experta import DefFacts
class Pair(Fact): pass
class Mine(Agent):
    @DefFacts()
    def pairs(self):
        yield Pair(4, 5)
    @Rule(
"""


def why_not_now(session, name, square=None):
    rule = rule_named(name, session.options.rules)
    return why_not(session.engine, session.options, rule, square, past_of(session, rule))


def matching(knowledge, rule):
    rule_set = SimpleNamespace(source="", rules=[rule], sources=Sources())
    probe = ExpertaProbe(SimpleNamespace(knowledge=knowledge, rule_set=rule_set), rule_name(rule))
    return nearest.match(probe, {}, None, case(1).position.grid)


@pytest.mark.parametrize("block", range(2))
def test_the_whole_matches_of_random_rules_are_those_of_rete(block):
    matched = missed = 0
    for seed in range(block * 60, block * 60 + 60):
        engine, random = start(engine_class(seed), ReteMatcher, __strategy__=Tally), Random(seed)
        for _ in range(5):
            change(engine, random)
            engine.strategy.update_agenda(engine.agenda, *engine.get_activations())
        for rule in engine.get_rules():
            found = matching(engine, rule)
            expected = Counter()
            for (name, facts, _), times in engine.strategy.live.items():
                expected[facts - {0}] += times * (name == rule.__name__)
            assert set(map(frozenset, found.complete)) == set(+expected), seed
            assert len(found.complete) == found.conditions[-1].matches
            assert bool(found.miss) != bool(found.complete)
            matched, missed = matched + bool(found.complete), missed + bool(found.miss)
    assert matched > 40 and missed > 40


@pytest.fixture
def ask(write):
    def ask(conditions, square=None, minefield=1):
        lines = "".join(f"        {line}\n" for line in conditions.split(" ; "))
        path = write("mine.py", f"{HEAD}{lines}    )\n    def my_rule(self): pass\n")
        return why_not_now(Session(case(minefield), rules=path), "my_rule", square)

    return ask


@pytest.mark.parametrize(
    ("conditions", "counts", "line", "words"),
    [
        ("MineSquare(row=1, ; status=2),", [0], 10, "(1, 0): `status` is 1, so `status=2` on line"),
        (
            "MineSquare(row=1, status=MATCH.n, num_surrounding_flags=MATCH.n)",
            [0],
            9,
            "`num_surrounding_flags` is 0, `n` is 1",
        ),
        (
            "Pair(MATCH.a, MATCH.b), ; MineSquare(id=MATCH.b, col=0)",
            [1, 0],
            10,
            "f-1 (Pair 4 5) and square",
        ),
        (
            "AS.a << number(), ; TEST(lambda a: a.missing == 1 and ; length(a.unknowns) == 4)",
            [4, 0],
            11,
            "square 5 at (1, 1): `length(a.unknowns)` is 3",
        ),
        ("number(), ; NOT(Pair(4))", [4, 0], 10, "f-1 (Pair 4 5): a fact that it forbids exists"),
        ("Remaining(), ; Group()", [1, 0], 10, "there is no Group fact"),
        ("OR( ; Pair(9, 9), ; Pair(4, 6), ; )", [0], 11, "`slot 1` is 5, so `6` on line 11"),
        ("AND(Remaining(), ; Pair(size=2))", [0], 10, "`size` is missing"),
        ("(Pair(9, 9) | ; Pair(4, 6))", [0], 10, "so `6` on line 10"),
        ("Remaining(mines=MATCH.n), TEST(lambda n, k=3: n == k)", [1, 0], 9, "`k` is None"),
        ("AS.r << Remaining(), TEST(eval('lambda r: 0'))", [1, 0], 9, "`r` is {'mines': 2, 'sa"),
        ("EXISTS(MineSquare(status=8))", [0], 9, "`status` is 1"),
        (
            "FORALL(Pair(MATCH.a), MineSquare(id=MATCH.a, row=0))",
            [0],
            9,
            "f-1 (Pair 4 5): one fact matches",
        ),
        (
            'AS.a << MineSquare(id=4), AS.b << MineSquare(id=7), ; OVERLAP("a", "b")',
            [1, 1, 0],
            10,
            "`a` is [0, 1], `b` is [2, 3]",
        ),
        ("AS.a << number(), ; TEST(lambda b: b)", [4, 0], 10, "no earlier condition binds b"),
        ("AS.a << Remaining(), ; AS.a << number()", [1, 0], 10, "is also named a, and both"),
        ("*[Remaining(mines=MATCH.n), Pair(MATCH.n)]", [1, 0], 8, "`Pair(MATCH.n)` fails"),
    ],
)
def test_the_nearest_miss_names_the_part_that_fails(ask, conditions, counts, line, words):
    verdict = ask(conditions)
    assert [condition.matches for condition in verdict.conditions] == counts
    assert (verdict.state, verdict.blocked_by) == ("blocked", len(counts) - 1)
    assert verdict.miss.line == line and words in verdict.why


def test_a_square_narrows_the_matches_to_its_own_fact_and_the_numbers_that_touch_it(ask):
    rule = "AS.a << number(), TEST(lambda a: length(a.unknowns) == 3)"
    assert [ask(rule, square).activations for square in (None, 5, 4, 0, 1)] == [2, 1, 0, 1, 2]
    assert "square 7 at (1, 3): `length(a.unknowns)` is 2" in ask(rule, 7).why
    assert "square 3 at (0, 3)" in ask("MineSquare(row=0, status=FLAGGED_MINE)", 3).why


def test_asking_changes_nothing():
    asked, plain = Session(case(7)), Session(case(7))
    while not plain.outcome:
        for rule in asked.options.rules.descriptions:
            verdict = why_not_now(asked, rule)
            waiting = [line for line in plain.agenda() if f" {rule}:" in line]
            assert verdict.activations == len(waiting) <= verdict.conditions[-1].matches
        assert asked.step() == plain.step()


def test_a_test_that_raises_is_an_error_with_its_line(write):
    text = f"{HEAD}AS.a << number(), TEST(lambda a: a.mising))\n    def guess(self): pass\n"
    with pytest.raises(RuleError, match=r"line 9: in rule guess: .*did you mean missing"):
        why_not_now(Session(case(1), rules=write("mine.py", text)), "guess")


def test_too_many_partial_matches_are_refused(ask, monkeypatch):
    monkeypatch.setattr("agent.debug.experta_probe.MOST_MATCHES", 50)
    with pytest.raises(BadInput, match="partial matches"):
        ask("AS.a << MineSquare(), AS.b << MineSquare()")
