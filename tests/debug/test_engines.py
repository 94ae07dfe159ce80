"""Engines of Python rules share nothing, and leave nothing behind."""

import gc
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from threading import Barrier

import pytest

from agent import RuleError, Session, solve
from rules import Agent, Fact, Remaining, Rule
from tests.support.fields import case

# isort: split
from experta import DefFacts

OWN = """from rules import *
class Seen(Fact): pass
class Mine(Agent):
    @Rule(AS.a << number(), NOT(Seen()), TEST(lambda a: a.missing == 0))
    def all_safe(self, a):
        self.conclude_that(safe=a.unknowns)
"""


def test_a_rule_that_calls_another_stays_with_its_own_engine():
    meeting = Barrier(2, timeout=60)

    class Base(Agent):
        @Rule(Fact("never"))
        def note(self):
            self.add_note(str(self.board.cols))

    class Both(Base):
        @DefFacts(order=-2)
        def wait(self):
            meeting.wait()
            yield Fact("waited")

        @DefFacts()
        def width(self):
            yield Fact(width=self.board.cols)

        @Rule(Remaining())
        def note(self):
            inherited = super().note
            meeting.wait()
            inherited()

    def play(name):
        session = Session(case(name), rules=Both)
        return session.step().why, session.facts()[2]

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(play, [1, "beginner-1"])) == [
            ("4", "f-2  (Fact (width 4))"),
            ("9", "f-2  (Fact (width 9))"),
        ]


@pytest.mark.parametrize("matcher", ["indexed", "stock"])
def test_memory_stays_flat_as_a_file_is_loaded_again_and_again(write, matcher):
    path, minefield = write("mine.py", OWN), case(1)

    def held_after(calls):
        for _ in range(calls):
            solve(minefield, rules=path, matcher=matcher)
        gc.collect()
        gc.collect()  # the first lets go of the module, and the second of what that holds
        return tracemalloc.get_traced_memory()[0], len(sys.modules)

    held_after(5)
    tracemalloc.start()
    try:
        sizes, modules = zip(*(held_after(8) for _ in range(4)))
    finally:
        tracemalloc.stop()
    # A leak grows in every round. A table of Python's own may grow in one of them.
    assert min(after - before for before, after in pairwise(sizes)) < 8 * 2000
    assert modules[-1] <= modules[0]


def test_a_file_that_does_not_load_leaves_no_module(write):
    with pytest.raises(RuleError):
        solve(case(1), rules=write("bad.py", "1 / 0"))
    assert "bad.py" not in str([vars(m).get("__file__") for m in list(sys.modules.values()) if m])


def test_deffacts_cannot_add_to_the_board(write):
    text = """from experta import DefFacts
from rules import BuiltinRules, MineSquare
class Mine(BuiltinRules):
    @DefFacts()
    def extra(self):
        yield MineSquare(id=4, row=1, col=0, status=0, surrounding_unknowns=(0,))
"""
    with pytest.raises(RuleError, match=r"deffacts\.py, line 6: .*follow the board"):
        solve(case(1), rules=write("deffacts.py", text))
