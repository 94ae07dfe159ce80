"""The one search for the nearest miss gives the same answer for both languages."""

import pytest

from agent import Session, new
from agent.debug.why_not import matching
from tests.support.fields import case

PYTHON = "from rules import *\nclass Mine(Agent):\n    @Rule({})\n    def a(self): pass\n"

# The same conditions in Python and in Jess.
SAME = [
    ("MineSquare(row=1, status=2)", "(MineSquare (row 1) (status 2))"),
    ("MineSquare(row=7, col=1, status=5)", "(MineSquare (row 7) (col 1) (status 5))"),
    (
        "MineSquare(status=MATCH.n, row=1, num_surrounding_flags=MATCH.n)",
        "(MineSquare (status ?n) (row 1) (numSurroundingFlags ?n))",
    ),
    (
        "MineSquare(id=MATCH.i, status=8), TEST(lambda i: i > 6)",
        "(MineSquare (id ?i) (status 8)) (test (> ?i 6))",
    ),
    (
        "MineSquare(id=MATCH.i, col=MATCH.c), TEST(lambda i, c: c == 2 and i == 9)",
        "(MineSquare (id ?i) (col ?c)) (test (and (= ?c 2) (= ?i 9)))",
    ),
    (
        "Remaining(mines=MATCH.m), NOT(MineSquare(id=MATCH.m))",
        "(Remaining (mines ?m)) (not (MineSquare (id ?m)))",
    ),
    (
        "OR(MineSquare(row=5), MineSquare(col=4))",
        "(or (MineSquare (row 5)) (MineSquare (col 4)))",
    ),
    (
        "Remaining(), FORALL(MineSquare(id=MATCH.i), MineSquare(id=MATCH.i, row=0))",
        "(Remaining) (forall (MineSquare (id ?i)) (MineSquare (id ?i) (row 0)))",
    ),
]


@pytest.fixture
def misses(write):
    """For each language: the counts, and the square of each fact in the nearest miss."""

    def misses(python, jess, minefield):
        files = write("a.py", PYTHON.format(python)), write("a.clp", f"(defrule a {jess} =>)")
        for file in files:
            engine = Session(minefield, rules=file).engine
            found, facts = matching(engine, "a"), {each.fact: each for each in engine.facts()}
            ids = [facts[number].slots.get("id") for number in found.miss.facts]
            yield [condition.matches for condition in found.conditions], ids

    return misses


@pytest.mark.parametrize(("python", "jess"), SAME)
def test_both_languages_give_the_same_nearest_miss(misses, python, jess):
    in_python, in_jess = misses(python, jess, case(1))
    assert in_python == in_jess and in_python[1]


def test_with_too_many_rows_the_search_keeps_the_numbers_that_have_unknowns(misses, monkeypatch):
    monkeypatch.setattr("agent.debug.nearest.MOST_RANKED", 100)
    minefield = new(9, 9, 10, seed=1)
    python = "AS.a << MineSquare(), AS.b << MineSquare(row=99)"
    facts = Session(minefield).engine.facts()
    numbers = [fact.slots["id"] for fact in facts if fact.slots.get("surroundingUnknowns")]
    for counts, (first, second) in misses(python, "(MineSquare) (MineSquare (row 99))", minefield):
        assert counts == [81, 0] and first == numbers[0] and second in numbers[1:]
