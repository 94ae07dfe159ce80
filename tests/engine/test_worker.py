import gc
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from operator import attrgetter

import pytest

from agent import Position, Session
from agent.bundled import TESTCASES
from agent.engine.options import Options
from agent.engine.worker import FiringError, Interrupted, SubprocessRules, on_engine
from agent.errors import Impossible, RuleError
from agent.formats.reading import load
from agent.game.minefield import Minefield

FIELD = load(TESTCASES / "7-chain.mine")
RULES = """import enum, gc, os, signal
from rules import *
class Colour(str, enum.Enum):
    RED = "red"
class Mine(Agent):
    @Rule(MinefieldVariables(mine_width=MATCH.width))
    def first(self, width):
        if width == 2:
            while True: pass
        if width == 3:
            os.abort()
        if width == 4:
            sum(range(10**15))
        kinds = {type(each).__name__ for each in gc.get_objects()}
        print("sees", kinds & {"Minefield", "Game"})
        self.declare(Fact(colour=Colour.RED, kind=Colour))
"""


def row(width):
    return Position.from_rows(["1" + "H" * (width - 1)], 1)


def wait_for(condition):
    end = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.01)


@pytest.fixture(scope="module")
def mine():
    with SubprocessRules(("mine.py", RULES)) as rules:
        yield rules


@pytest.mark.parametrize("path", [None, TESTCASES.parent / "rules/minesweeper.clp"])
def test_a_game_is_the_same_in_a_child_process(path):
    with SubprocessRules.of(path) as rules:
        here, there = Session(FIELD, rules=path), Session.using(Options(rules), FIELD)
        while not here.outcome:
            assert (there.facts(), there.agenda()) == (here.facts(), here.agenda())
            assert there.step() == here.step()
        assert there.outcome == "solved"
        assert on_engine(there.engine, attrgetter("board.status")) == list(here.position.status)
        wrong = Session.using(Options(rules), Minefield.from_mines(1, 5, [(0, 1)], (0, 0)))
        wrong.flag(0, 3)
        with pytest.raises(Impossible, match="no layout of mines fits"):
            list(wrong.run())


def test_a_firing_brings_its_text_and_the_child_holds_no_mine(mine):
    engine = Session.using(Options(mine), Minefield.from_mines(1, 5, [(0, 1)])).engine
    assert engine.fire().printed == "sees set()\n"
    assert engine.facts()[-1].slots["colour"] == "red"
    assert mine.call(attrgetter("source")) == "mine.py"


def test_a_crash_and_a_hang_name_the_rule_and_the_next_start_works(mine):
    with pytest.raises(Interrupted, match=r"mine.py, line 11: in rule first: it crashed Python"):
        Options(mine).start(row(3)).fire()
    engine = Options(mine).start(row(2))
    with ThreadPoolExecutor() as pool:
        firing = pool.submit(engine.fire)
        wait_for(lambda: mine.firing == "first")
        mine.stop()
        with pytest.raises(Interrupted, match="in rule first: stopped"):
            firing.result()
    assert not engine.alive
    engine = Options(mine).start(row(4))
    line = "" if os.name == "nt" else "line 13: "
    with (
        pytest.raises(Interrupted, match=f"{line}in rule first: .*not finish within 1 s") as error,
        mine.limit(1),
    ):
        engine.fire()
    assert (error.value.how, error.value.rule) == ("timeout", "first")
    assert Options(mine).start(row(5)).fire().rule == "first"


def test_a_hang_in_clips_names_the_rule():
    with SubprocessRules(("loop.clp", "(defrule spin (Remaining) => (while TRUE))")) as rules:
        engine = Options(rules).start(row(2))
        rules.timeout = 1
        with pytest.raises(RuleError, match="in rule spin: it did not finish"):
            engine.fire()


def test_a_file_that_does_not_load_says_where():
    with pytest.raises(RuleError, match=r"bad.py, line 2: ZeroDivisionError"):
        SubprocessRules(("bad.py", "\n1/0"))


def engines(rules):
    gc.collect()
    return sum(type(each).__name__ == "ExpertaEngine" for each in gc.get_objects())


def test_the_child_lets_go_of_finished_games(mine):
    for _ in range(20):
        Options(mine).start(row(5))
    assert mine.call(engines) < 5


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_stuck_child_dies_with_its_parent():
    script = f"""
import os, threading, time
from agent import Position
from agent.engine.worker import SubprocessRules
from agent.engine.options import Options
rules = SubprocessRules(("mine.py", {RULES!r}))
engine = Options(rules).start(Position.from_rows(["1HHH"], 1))
threading.Thread(target=engine.fire).start()
while not rules.firing: time.sleep(0.01)
print(engine._child._worker._process.pid, flush=True)
os._exit(0)
"""
    pid = int(
        subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=90).stdout
    )

    def ended():
        try:
            with open(f"/proc/{pid}/stat") as stat:
                return stat.read().split()[2] == "Z"
        except OSError:
            return True

    try:
        wait_for(ended)
    finally:
        if not ended():
            os.kill(pid, 9)


TALKS = """import os, sys
from rules import *
print("loading")
class Mine(Agent):
    @Rule(Remaining(), salience=1)
    def before(self):
        print("first")
    @Rule(Remaining())
    def talks(self):
        print("so fär")
        {}
"""
TALKS_IN_JESS = """
(defrule before (declare (salience 1)) (Remaining) => (printout t "first" crlf))
(defrule talks (Remaining) => (printout t "so fär" crlf) (while TRUE))
"""
ENDINGS = ["while True: pass", "sum(range(10**15))", "os._exit(3)", "sys.exit(3)", "1 / 0"]


@pytest.mark.parametrize(
    "rule_file",
    [*(("a.py", TALKS.format(ending)) for ending in ENDINGS), ("a.clp", TALKS_IN_JESS)],
    ids=[*ENDINGS, "jess"],
)
def test_what_a_rule_printed_before_it_failed_comes_with_the_error(rule_file):
    with SubprocessRules(rule_file) as rules:
        engine = Options(rules).start(row(5))
        assert engine.fire().printed == "first\n"
        with pytest.raises(FiringError) as error, rules.limit(1):
            engine.fire()
        assert (error.value.rule, error.value.printed) == ("talks", "so fär\n")
        assert rules.take_printed() == ("loading\n" if rule_file[0] == "a.py" else "")
        assert rules.firing == ""


def test_endless_output_is_cut_short():
    with SubprocessRules(("a.py", TALKS.format("while True: print('é' * 99)"))) as rules:
        engine = Options(rules).start(row(5))
        engine.fire()
        with pytest.raises(Interrupted) as error, rules.limit(1):
            engine.fire()
    printed = error.value.printed
    assert printed.startswith("so fär\né") and "not shown" in printed and len(printed) < 20_000
