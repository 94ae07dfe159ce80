"""No crash, hang or leak."""

import gc
import os
import signal
import subprocess
import sys
import threading

import pytest

from agent import RuleError, Session, load, new, solve
from agent.engine.clips.machine import Callbacks, Machine
from tests.support.fields import CLP, ROOT, case, case_path


def test_a_board_of_more_squares_than_a_call_has_arguments_is_solved():
    assert solve(new(260, 260, 30, seed=1), rules=CLP).outcome == "solved"


def test_long_lists_pass_through_hooks_and_set_functions(write):
    text = """(defrule a (Remaining (mines 0)) =>
      (bind ?all (explode$ (implode$ (all-unknowns))))
      (revealAllSurroundingUnknowns (intersection$ ?all (complement$ (list 0) ?all)))
      (list (expand$ ?all)))"""
    board = write("wall.mine", "70002x1x1\n1M" + "H" * 70_000)
    with pytest.raises(RuleError, match=r"expand\$ takes at most 60,000"):
        solve(load(board), rules=write("a.clp", text))


ENDLESS = [
    "(deffunction f () (g)) (deffunction g () (+ 1 (f)))",
    "(deffunction f () (funcall f))",
    '(defglobal ?*s* = "(eval ?*s*)") (deffunction f () (eval ?*s*))',
    "(deffunction f () " + "(foreach ?x (list 1) " * 90 + "(f)" + ")" * 91,
]


@pytest.mark.parametrize("text", ENDLESS, ids=["mutual", "funcall", "eval", "nested"])
def test_endless_recursion_is_an_error_on_any_thread(write, text):
    rules, errors = write("a.clp", f"{text} (defrule a (Remaining) => (f))"), []

    def play():
        with pytest.raises(RuleError, match=r"in function [fg].*go too deep") as caught:
            solve(case(1), rules=rules)
        errors.append(caught)

    play()
    thread = threading.Thread(target=play)
    thread.start(), thread.join()
    assert len(errors) == 2


def test_deep_recursion_that_ends_is_allowed(prints):
    text = "(deffunction f (?n) (if (= ?n 0) then 0 else (+ 1 (f (- ?n 1))))) (printout t (f 500))"
    assert prints(text) == "500"


@pytest.mark.skipif(os.name == "nt", reason="needs an interval timer")
@pytest.mark.parametrize(
    "action",
    [
        "(while TRUE)",
        "(while TRUE (try (while TRUE)))",
        "(for (bind ?i 0) TRUE (++ ?i))",
        "(loop-for-count 99999999999)",
        "(foreach ?a ?*l* " * 14 + ")" * 14,
        "(do-for-all-facts (" + "".join(f"(?s{n} MineSquare)" for n in range(14)) + ") FALSE)",
        "(fib 99)",
        "(while TRUE (printout nil a) (printout t))",
    ],
    ids=range(8),
)
def test_any_loop_gives_way_to_a_signal(write, capfd, action):
    text = f"""(defglobal ?*l* = (list 1 2 3 4 5 6 7 8 9))
    (deffunction fib (?n) (if (< ?n 2) then 1 else (+ (fib (- ?n 1)) (fib (- ?n 2)))))
    (defrule a (Remaining (mines 2)) => {action})"""
    session = Session(case(1), rules=write("a.clp", text))
    assert session.agenda()
    before = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)
    try:
        with pytest.raises(KeyboardInterrupt):
            session.step()
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
    assert capfd.readouterr() == ("", "")


@pytest.mark.skipif(os.name == "nt", reason="sends SIGINT")
def test_ctrl_c_ends_a_looping_rule_with_status_130(write):
    rules = write("a.clp", "(defrule spin (Remaining) => (printout stderr go crlf) (while TRUE))")
    line = [sys.executable, "-m", "agent", "solve", "--rules", rules, case_path(1)]
    process = subprocess.Popen(line, cwd=ROOT, stderr=subprocess.PIPE, text=True)
    assert process.stderr.readline() == "go\n"
    process.send_signal(signal.SIGINT)
    assert (process.wait(50), process.stderr.read()) == (130, "minesweeper: interrupted\n")


def test_no_engine_outlives_its_game():
    def alive():
        gc.collect()
        return sum(isinstance(each, (Machine, Callbacks)) for each in gc.get_objects())

    before = alive()
    for _ in range(5):
        solve(case(7), rules=CLP)
    assert alive() <= before
