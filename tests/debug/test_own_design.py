"""A student's own facts are shown with their slots, and each mistake is named once."""

import re
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import agent
from agent.debug.lint import warnings_of
from agent.engine.loader import compile_rules, load_rules
from agent.game.facts import fact_text, squares_in
from agent.web.server import create_app
from agent.web.workbench import Workbench
from tests.support.fields import ROOT, STUDENTS, case

FILES = Path(__file__).with_name("files")
OWN_SETS = pytest.mark.parametrize("rules", [STUDENTS / "own-sets.py", STUDENTS / "own-sets.clp"])


@OWN_SETS
def test_explain_shows_the_slots(run, rules):
    out = run("solve", "--explain", "--rules", rules, "testcases/1-subset.mine").out
    assert re.search(r"asserts f-\d+ \(MineSet \(owner \d\) \(cells \d \d\) \(mines 1\)\)", out)


@OWN_SETS
@pytest.mark.parametrize(("square", "cells"), [((0, 0), "0 1"), ((0, 3), "2 3")])
def test_why_not_shows_the_slots_of_a_fact_about_the_square(run, rules, square, cells):
    asked = agent.why_not("set-mines", case(1), rules=rules, after=4, square=square)
    assert asked.state == "blocked" and f"(cells {cells}) (mines 1))" in asked.why
    line = ["why-not", "set-mines", "testcases/1-subset.mine", "--rules", rules, "--after", 4]
    line += ["--square", "{},{}".format(*square)]
    assert run(*line, "--json").records[0]["why"] == asked.to_json()["why"]
    assert "[?][?]" in run(*line).out


@OWN_SETS
def test_the_page_shows_the_slots_and_marks_the_squares(rules):
    with closing(Workbench(str(rules), "indexed", 10**6, ("case", case(1)))) as workbench:
        http = create_app(workbench).test_client()
        url = f"/api/games/{http.post('/api/games').json['key']}"
        firing = http.post(f"{url}/step?derivations=true").json["firing"]
        asked = http.get(f"{url}/debug-why-not?rule=set-mines").json
    assert "(MineSet (owner " in firing["why"] and "(MineSet (owner " in asked["why"]
    assert firing["asserted"] == asked["drawn"][0]["unknowns"] != []


def test_a_long_list_is_shortened_and_only_ids_count_as_squares():
    slots = {"cells": frozenset(range(400)), "mines": 3}
    assert fact_text("All", slots) == "(All (cells 0 1 2 3 4 5 6 7 and 392 more) (mines 3))"
    slots = {"a": (1, 2), "b": {2, 7}, "far": (3, 8), "names": ("x",), "0": (4,), "mines": 5}
    assert squares_in(slots, case(1).position.grid) == [1, 2, 7]


@pytest.mark.parametrize("options", [{"after": -1}, {"after": "2"}, {"square": (9, 9)}])
def test_why_not_refuses_a_bad_question(options):
    with pytest.raises(agent.BadInput):
        agent.why_not("all-safe", case(1), **options)


def test_rules_that_ignore_the_board_get_one_warning(run):
    (said,) = run("solve", "--rules", FILES / "other-facts.clp").err.splitlines()
    assert "line 2: warning: no rule uses the board's templates: " in said and "cell" in said


def test_each_cause_is_given_once_and_the_most_useful_comes_first():
    text = """(defrule a (Remaining) => (printout t crfl))
    (defrule b (MineSquare (status UNKNOWN)) (cell ?x) =>)
    (defrule c (MineSquare (status UNKNOWN)) (cell ?x) =>)
    (defrule d (cell ?x) =>)"""
    first, second, third = map(str, warnings_of(compile_rules("a.clp", text)))
    assert "line 2: " in first and "never matches (also on lines 3 and 4)" in first
    assert "UNKNOWN (also on line 3); did you mean" in second and "crfl" in third


@pytest.mark.parametrize(
    "call",
    [agent.solve, agent.Session, lambda board, rules: agent.why_not("r0", board, rules=rules)],
)
def test_the_api_logs_the_warnings(caplog, call):
    call(case(1), rules=FILES / "other-facts.clp")
    (said,) = caplog.messages
    assert "no rule uses the board's templates" in said


def test_exists_ignores_its_second_pattern_as_in_stock_experta_and_is_warned_of():
    text = (FILES / "exists-order.py").read_text(encoding="utf-8")
    both = f"{text}\n{text.replace('__matcher__ = IndexedMatcher', '')}"
    out = subprocess.run([sys.executable, "-c", both], cwd=ROOT, capture_output=True, text=True)
    assert out.stdout == "tea_first fired, with no milk\n" * 2
    _, said = map(str, warnings_of(load_rules(FILES / "exists-order.py")))
    assert "line 8: " in said and "EXISTS looks at its first condition only (also on" in said


STRINGS = """(defrule a "Say it."
  (Remaining (mines ?m))
  =>
  (printout t "There are " ?m " mines; " crlf)
  (printout t "A banner (of two
lines)" crlf))

(defrule b
  "A comment
   of two lines."
  (Remaining)   ; a "quoted" word
  =>
  (add-note "done"))
"""


@pytest.mark.parametrize("text", [STRINGS, (ROOT / "rules/minesweeper.clp").read_text("utf-8")])
def test_an_unclosed_string_is_reported_where_it_opens(text):
    compile_rules("a.clp", text)
    strings = [found for found in re.finditer(r';.*|("[^"]*")', text) if found[1]]
    assert len(strings) > 5
    for found in strings:
        line = text[: found.start()].count("\n") + 1
        with pytest.raises(agent.RuleError, match=f"line {line}: .*string is never closed"):
            compile_rules("a.clp", text[: found.end() - 1] + text[found.end() :])


def test_two_unclosed_strings_do_not_hide_each_other():
    text = '(defrule a "One.\n (Remaining) =>)\n(defrule b "Two.\n (Remaining) =>)'
    with pytest.raises(agent.RuleError, match=r"line 1: .*string is never closed"):
        compile_rules("a.clp", text)
