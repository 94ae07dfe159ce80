import subprocess
import sys

import pytest

from agent import RuleError, Session, new, solve
from agent.engine.options import Options
from agent.play.solving import play_out
from tests.support.fields import CLP, ROOT, case, case_path, small_field

AS_A_STUDENT_WRITES = """
/* Declares everything itself, and calls a function before defining it. */
(clear)
(deftemplate MineSquare "a square" (slot id (type INTEGER)) (slot row) (slot col)
  (slot status) (multislot surroundingUnknowns) (slot numSurroundingFlags))
(defglobal ?*EMPTY_SQUARE* = 0 ?*FLAGGED_MINE* = -2 ?*UNKNOWN* = -4)
(deffunction flagAllSurroundingUnknowns ($?ids) (foreach ?id $?ids (flag-square ?id)))
(deffunction revealAllSurroundingUnknowns (?ids) (reveal-each ?ids))
(deffunction reveal-each (?ids)
  (for (bind ?i 1) (<= ?i (length$ ?ids)) (++ ?i) (reveal-square (nth$ ?i ?ids))))

(defrule one-number
  (declare (salience 10))
  ?square <- (MineSquare (status ?n&~?*UNKNOWN*) (surroundingUnknowns $?u))
  (test (> (length$ $?u) 0))
  (not (finished))
  =>
  (bind ?missing (- ?n ?square.numSurroundingFlags))
  (if (eq ?missing 0) then (revealAllSurroundingUnknowns $?u)
   elif (eq ?missing (length$ $?u)) then (flagAllSurroundingUnknowns $?u)
   else (return)))

(defrule subset
  (MineSquare (status ?a) (numSurroundingFlags ?fa) (surroundingUnknowns $?ua))
  (MineSquare (status ?b) (numSurroundingFlags ?fb) (surroundingUnknowns $?ub))
  (test (and (> (length$ $?ua) 0) (subsetp $?ua $?ub) (= (- ?a ?fa) (- ?b ?fb))))
  =>
  (bind $?rest (complement$ (intersection$ $?ua $?ub) $?ub))
  (if (> (length$ $?rest) 0) then (printout t "safe: " (implode$ $?rest) crlf))
  (revealAllSurroundingUnknowns $?rest))
(reset)
(run)
"""


def one_rule(action, pattern="(Remaining)"):
    return f"; a comment\n(defrule my-rule\n  {pattern}\n  =>\n  {action})\n"


@pytest.mark.parametrize("combinations", [True, False])
def test_the_shipped_file_reaches_the_same_boards_as_the_python_rules(combinations):
    setups = [Options.of(rules, combinations=combinations) for rules in (None, CLP)]
    games = [new(16, 30, 99, seed=seed) for seed in range(5)]
    for minefield in [*map(case, range(1, 7)), *games, *map(small_field, range(300))]:
        ours, theirs = (play_out(setup, minefield)[0] for setup in setups)
        assert (ours.outcome, ours.position) == (theirs.outcome, theirs.position)


def test_jess_as_people_write_it_runs(write, capsys):
    result = solve(case(1), rules=write("student.clp", AS_A_STUDENT_WRITES))
    assert result.outcome == "solved"
    assert capsys.readouterr().out in ("safe: 1\n", "safe: 2\n")
    assert result.moves[0].why.startswith("The 1 at (1, ")


def test_facts_and_functions_of_a_files_own_work(write):
    text = """
(deftemplate plan (slot id (type ANY)) (multislot list))
(deffunction union$ (?a ?b) (+ ?a ?b))
(assert (plan (id (union$ 1 1)) (list (list a "b c"))) (phase one))
(defglobal ?*first* = one)
(defrule go (initial-fact) (phase ?*first*) (plan (id ?id))
  => (reveal-square ?id "Planned " ?id "."))
"""
    session = Session(case(1), rules=write("own.clp", text))
    assert session.facts()[-2:] == ['f-12 (plan (id 2) (list a "b c"))', "f-13 (phase one)"]
    assert session.step().why == "Planned 2."
    assert Session(case(1), rules=CLP).agenda()[-1] == "-500   combinations: f-10"


def test_many_idle_firings_that_change_no_fact_are_not_taken_for_a_loop(write):
    pairs = write("pairs.clp", one_rule("", "(MineSquare (id ?a)) (MineSquare (id ?b))"))
    assert solve(new(10, 16, 40, seed=1), rules=pairs).firings == {"my-rule": 160 * 160}


def test_two_games_at_once_do_not_share_working_memory():
    setup = Options.of(CLP)
    first, second = Session.using(setup, case(1)), Session.using(setup, case(6))
    for _ in range(200):
        first.step(), second.step()
    assert first.outcome == second.outcome == "solved"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n(defrule a (Remaining)\n =>", "line 2: syntax error: this . is never closed"),
        ("(defrule a =>))", "line 1: syntax error: this . closes nothing"),
        ("(defrule a =>\n(defrule b =>))", "line 1: .*missing before the defrule on line 2"),
        ('\n\n(printout t "x)', "line 3: .*string is never closed"),
        (one_rule("(+ 1 1)", "(Remaining (safe ?n))\n(test (> ?m 1))\n(a)"), r"line 4: .*\?m"),
        (one_rule("(+ ?m 1)\n(+ 1 1)", "(not (a ?m))"), r"line 5: .*\?m"),
        ("(deffunction f ()\n (+ ?b 1)\n 2)", r"line 2: .*\?b"),
        (one_rule("(no-such-function)"), "line 5: .*no-such-function"),
        (one_rule("(reveal-square ?nope)"), "line 5: .*nope"),
        (one_rule("", "(MineSquare (staus 1))"), "line 3: .*staus"),
        (one_rule("(reveal-square 99)"), "line 2: in rule my-rule: square id 99 is off the board"),
        (one_rule("(reveal-square abc)"), "in rule my-rule: .*abc.* is not a square id"),
        (one_rule("(div 1 0)"), "line 2: in rule my-rule: .*divide by zero"),
        (one_rule("", "(Remaining (mines ?m&:(> (div ?m 0) 1)))"), "in rule my-rule: .*by zero"),
        (one_rule("(retract ?f)", "?f <- (Remaining)"), "line 5: .*follow the board"),
        (one_rule("(new java.util.Vector)"), "line 5: .*not support Java calls"),
        (one_rule("(Math.abs 1)"), "line 5: .*not support Java calls"),
        (one_rule("(?list size)"), "line 5: .*not support Java calls"),
        ("(import java.util.*)", "line 1: .*not support Java calls"),
        ("(defquery q (Remaining))", "not support Jess's defquery"),
        (one_rule("", "(MineSquare {status > 0})"), "line 3: .*not support the"),
        ("(defglobal ?*UNKNOWN* = -1)", r"line 1: \?\*UNKNOWN\* is always -4"),
        ("(deftemplate MineSquare\n (slot mine))", "line 2: MineSquare has no slot mine"),
        ("\n(no-such-command)", "line 2: .*no-such-command"),
        (
            "(deffacts f (n 0))" + one_rule("(retract ?f) (assert (n (+ ?n 1)))", "?f <- (n ?n)"),
            "rule my-rule fires for ever",
        ),
    ],
)
def test_a_bad_file_is_named_with_its_line_and_cause(write, capfd, text, message):
    with pytest.raises(RuleError, match=f"bad.clp.*{message}"):
        solve(case(1), rules=write("bad.clp", text))
    assert capfd.readouterr() == ("", "")


def command(prelude, *arguments):
    code = f"import sys; {prelude}; from agent.cli import main; sys.exit(main())"
    line = [sys.executable, "-c", code, *arguments]
    return subprocess.run(line, cwd=ROOT, capture_output=True, text=True)


def test_clips_says_nothing_at_exit():
    done = command("pass", "solve", "--rules", CLP, "--facts", case_path(6))
    assert (done.returncode, done.stderr) == (0, "") and "ENVRNMNT" not in done.stdout


def test_without_the_extra_one_line_says_how_to_install_it():
    done = command("sys.modules['clips'] = None", "solve", "--rules", CLP)
    assert done.returncode == 2
    assert done.stderr.count("\n") == 1 and "needs the clips extra" in done.stderr
