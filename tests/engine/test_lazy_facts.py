"""Lazy facts read exactly as facts that are made at once."""

import json

import pytest

from agent import Session
from rules import (
    AS,
    FLAGGED_MINE,
    MATCH,
    NOT,
    TEST,
    BuiltinRules,
    MineSquare,
    Remaining,
    Rule,
    number,
)
from tests.support.fields import case


def numbers(facts):
    return range(-2, facts.last_index + 2)


READS = {
    "len": len,
    "iter": list,
    "reversed": lambda facts: list(reversed(facts)),
    "keys": lambda facts: list(facts.keys()),
    "values": lambda facts: list(reversed(facts.values())),
    "items": lambda facts: list(facts.items()),
    "dict": lambda facts: list(dict(facts).items()),
    "json": json.dumps,
    "str": str,
    "repr": repr,
    "in": lambda facts: [n in facts for n in (*numbers(facts), "a", None)],
    "get": lambda facts: [facts.get(n, "none") for n in numbers(facts)],
    "index": lambda facts: [facts[1], facts[facts.last_index - 2], facts[facts.last_index - 1]],
}


def played(rules, matcher):
    session = Session(case("beginner-3"), rules=rules, matcher=matcher)
    lazy = session.engine.knowledge.facts.is_lazy
    return lazy, [(firing.rule, firing.facts) for firing in session.run()], session.facts()


@pytest.mark.parametrize("read", READS.values(), ids=READS)
def test_an_action_reads_the_same_facts_as_under_stock_rete(read):
    seen = []

    class Reading(BuiltinRules):
        @Rule(AS.a << number(), TEST(lambda a: a.missing == 0 and a["status"] == 2))
        def look(self, a):
            seen.append(read(vars(self).setdefault("kept", self.facts)))

    lazy, *game = played(Reading, "indexed")
    ours, seen[:] = seen[:], []
    assert lazy and len(ours) > 1
    assert (game, ours) == (list(played(Reading, "stock")[1:]), seen)


def test_a_retracted_fact_is_missing():
    session = Session(case("beginner-3"))
    (matched, *_), facts = session.step().facts, session.engine.knowledge.facts
    with pytest.raises(KeyError):
        facts[matched]


@pytest.mark.parametrize(
    "conditions",
    [
        [MineSquare(status=-2)],
        [MineSquare(surrounding_unknowns=())],
        [Remaining()],
        [AS.a << number(), NOT(MineSquare(status=-2, row=0))],
        [MineSquare(status=-2, id=MATCH.id), Remaining(mines=3)],
    ],
)
@pytest.mark.parametrize("salience", [0, -100, -150])
def test_a_rule_on_any_fact_of_the_board_fires_as_under_stock_rete(conditions, salience):
    class More(BuiltinRules):
        @Rule(*conditions, salience=salience)
        def more(self):
            pass

    assert played(More, "indexed")[1:] == played(More, "stock")[1:]


seen_flags = set()
SLOTS = MineSquare(status=MATCH.s, surrounding_unknowns=MATCH.u, num_surrounding_flags=MATCH.f)


@pytest.mark.parametrize(
    ("test", "only_frontier"),
    [
        (lambda s, u: s > 0 and len(u) > 0, True),
        (lambda u: u != (), True),
        (lambda s, f: s == f == 2, False),
        (lambda s: s == FLAGGED_MINE, False),
        (lambda s, u: 1 / (s + 3) and u, False),  # It raises for a status that no game has.
        (
            lambda u: seen_flags and not u,
            False,
        ),  # It reads a variable that may change.
    ],
)
def test_squares_off_the_frontier_are_skipped_only_if_no_test_can_pass_them(test, only_frontier):
    class More(BuiltinRules):
        @Rule(SLOTS, TEST(test))
        def more(self):
            pass

    engine = Session(case("beginner-3"), rules=More).engine
    assert engine.knowledge.facts.is_lazy and engine._board_facts._only_frontier == only_frontier
    assert played(More, "indexed")[1:] == played(More, "stock")[1:]
