import subprocess
import sys

import pytest

from agent import Session
from agent.engine.api import FactRecord
from agent.engine.dump import fact_json, fact_line
from tests.support import brute
from tests.support.fields import CLP, ROOT, case, small_field


def true_facts(position):
    facts = [("MinefieldVariables", position.mines, position.rows, position.cols)]
    for square, shown in enumerate(position.status):
        near = brute.around(position.rows, position.cols, square) if shown >= 0 else ()
        unknowns = tuple(other for other in near if position.status[other] == -4)
        flags = sum(position.status[other] == -2 for other in near)
        facts.append(("MineSquare", square, *divmod(square, position.cols), shown, unknowns, flags))
    mines = position.mines - position.status.count(-2)
    return sorted([*facts, ("Remaining", mines, position.status.count(-4) - mines)])


@pytest.mark.parametrize("rules", [None, CLP], ids=["python", "jess"])
def test_working_memory_is_true_of_the_position_after_every_turn(rules):
    def held(session):
        facts = [
            fact for fact in session.engine.facts() if fact.template not in ("InitialFact", "Group")
        ]
        return sorted((fact.template, *fact.slots.values()) for fact in facts)

    for minefield in [case("beginner-3"), *map(small_field, range(15))]:
        session = Session(minefield, rules=rules, guess=True)
        for square in brute.unknowns(session.position)[:1] * 2 * (not session.outcome):
            session.flag(*divmod(square, session.position.cols))
            assert held(session) == true_facts(session.position)
        for _ in session.run():
            assert held(session) == true_facts(session.position)
        session.undo()
        assert held(session) == true_facts(session.position)


@pytest.mark.parametrize("rules", [None, CLP], ids=["python", "jess"])
def test_a_dump_line_reads_as_in_jess(rules):
    assert (
        "f-7  (MineSquare (id 5) (row 1) (col 1) (status 1) (surroundingUnknowns 0 1 2) "
        "(numSurroundingFlags 0))"
    ) in Session(case(1), rules=rules).facts()


def test_facts_of_a_users_own_dump_whatever_they_hold():
    record = FactRecord(12, "Note", {"0": "a b", "ids": frozenset({10, 9}), "on": True, "by": None})
    assert fact_line(record) == 'f-12 (Note "a b" (ids 9 10) (on TRUE) (by nil))'
    assert fact_json(record)["slots"] == {"0": "a b", "ids": [9, 10], "on": True, "by": None}


def python(code, **environment):
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=ROOT, env=environment, capture_output=True, text=True
    )
    assert done.stderr == ""
    return done.stdout


def test_moves_do_not_depend_on_the_hash_seed():
    code = "import agent; print(agent.solve(agent.new(16, 30, 99, seed=5), guess=True).moves)"
    first, second = (python(code, PYTHONHASHSEED=seed) for seed in "12")
    assert first == second and "guess" in first


def test_importing_leaves_collections_and_logging_as_they_were():
    code = "import collections, logging, agent; print(logging.root.handlers, dir(collections))"
    assert python(code).startswith("[] ") and "'Mapping'" not in python(code)
