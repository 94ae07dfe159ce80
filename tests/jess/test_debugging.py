"""What the debugger asks of the CLIPS engine."""

import pytest

from agent import Session
from agent.debug.why_not import matching
from agent.engine.api import Asked
from agent.engine.options import Options
from tests.support.fields import CLP, case


@pytest.fixture
def engine_for(write):
    return lambda text, number=1: Session(case(number), rules=write("a.clp", text)).engine


@pytest.mark.parametrize(
    ("left", "counts", "facts", "part", "values"),
    [
        ("(MineSquare\n (status 2))", [0], (6,), "(status 2)", {"status": "1"}),
        ("(MineSquare\n (status 7) (row 9) (col 1))", [0], (7,), "(status 7)", {"status": "1"}),
        (
            "(MineSquare (status ?n)\n (numSurroundingFlags ?n)) (Remaining)",
            [0, 0],
            (6,),
            "(numSurroundingFlags ?n)",
            {"?n": "1", "numSurroundingFlags": "0"},
        ),
        (
            "(MineSquare (id ?i)\n (status ?n&:(> ?n 3))) (test (> ?i 6))",
            [0, 0],
            (9,),
            "(status ?n&:(> ?n 3))",
            {"?n": "1", "status": "1"},
        ),
        (
            "(MineSquare (id ?i) (status ?n)) (test (and (> ?n 0)\n (= (div ?i ?n) 9)))",
            [8, 0],
            (9,),
            "(= (div ?i ?n) 9)",
            {"?i": "7", "?n": "1"},
        ),
        (
            "(logical (Remaining (mines ?m)))\n (not (MineSquare (id ?m)))",
            [1, 0],
            (10, 4),
            "(not (MineSquare (id ?m)))",
            {"?m": "2"},
        ),
        (
            "?a <- (MineSquare (id 7)) (MineSquare (id 2)\n (row ?a.col))",
            [1, 0],
            (9, 4),
            "(row ?a.col)",
            {"?a.col": "3", "row": "0"},
        ),
        ("?f <- (Remaining)\n (pair ?x)", [1, 0], (10,), "(pair ?x)", {}),
        ("(Remaining) (exists (MineSquare\n (row 2)))", [1, 0], (10, 6), "(row 2)", {"row": "1"}),
        ("(Remaining)\n (or (x) (y))", [1, 0], (10,), "(x)", {}),
    ],
)
def test_the_nearest_miss_names_the_part_that_fails(engine_for, left, counts, facts, part, values):
    found = matching(engine_for(f"(defrule a (declare (salience 1)) {left} =>)"), "a")
    assert [condition.matches for condition in found.conditions] == counts
    miss = found.miss
    assert (miss.facts, miss.part, miss.line, dict(miss.values)) == (facts, part, 2, values)


def test_conditions_are_given_as_written(engine_for):
    text = "(defrule a\n ?f<-(Remaining ; both\n (mines ?m&~0))\n (test (> ?m 1)) =>)"
    assert matching(engine_for(text), "a").conditions == (
        ("?f<-(Remaining (mines ?m&~0))", 2, 1),
        ("(test (> ?m 1))", 4, 1),
    )


def test_matching_sees_globals_and_facts_that_point_to_facts(engine_for):
    text = """(defglobal ?*n* = 0) (bind ?*n* 2) (assert (link (fact-id 3) "a b" 1.5))
    (defrule a ?s <- (MineSquare) (link ?s "a b" 1.5) (Remaining (mines ?*n*)) =>)"""
    assert matching(engine_for(text), "a").complete == ((3, 11, 10),)


def test_it_can_be_asked_about_one_square(engine_for):
    engine = engine_for("(defrule a (MineSquare (status 1)) =>)")
    assert matching(engine, "a", about=[7]).complete == ((7,),)
    assert matching(engine, "a", about=[2]).miss[:2] == ((2,), "(status 1)")


def test_whole_matches_are_the_activations_and_asking_changes_nothing():
    setup = Options.of(CLP)
    asked, left_alone = Session.using(setup, case(7)), Session.using(setup, case(7))
    for rule in setup.enabled:
        waiting = [each.facts for each in asked.engine.agenda() if each.rule == rule]
        assert sorted(matching(asked.engine, rule).complete) == sorted(waiting)
    assert matching(asked.engine, "guess").complete
    assert list(asked.run()) == list(left_alone.run())


def test_the_changes_add_up_to_working_memory():
    session, memory = Session(case(7), rules=CLP), {}
    for _ in session.run():
        for asserted, record in session.engine.fact_changes():
            if asserted:
                assert memory.setdefault(record.fact, record) is record
            else:
                assert memory.pop(record.fact) == record
        assert sorted(memory.values()) == session.engine.facts()


def test_watch_and_set_break_are_passed_on(engine_for):
    text = """(watch all) (unwatch facts) (set-break a) (set-break b) (remove-break a)
    (defrule a (Remaining) => (remove-break) (unwatch all) (halt)) (defrule b (x) =>)"""
    engine = engine_for(text)
    assert engine.asked() == ({"rules", "activations"}, {"b"})
    engine.fire()
    assert engine.asked() == Asked() and engine.halted
