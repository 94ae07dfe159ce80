from functools import partial
from pathlib import Path

import pytest

from agent import Session, load
from agent.check import exam
from agent.check.audit import audit, shrink
from agent.check.probes import metered
from agent.check.report import check_rules
from agent.engine.options import Options
from agent.engine.worker import SubprocessRules
from tests.support import brute
from tests.support.fields import CLP, case, field

ONE_FIELD = "--fields", "testcases/1-subset.mine"
HEAD = "from rules import *\nclass Mine(BuiltinRules):\n"
ONE = "AS.a << number(), TEST(lambda a: {})"
PAIR = "AS.a << number(), AS.b << number(), OVERLAP('a', 'b'), TEST(lambda a, b: {})"
REVEAL, FLAG = "self.reveal_all_surrounding_unknowns", "self.flag_all_surrounding_unknowns"
SUBSET = "subsetp(a.unknowns, b.unknowns)"


def python_rule(pattern, action, salience=0):
    rule = f"    @Rule({pattern}, salience={salience})\n    def planted(self, a=None, b=None):\n"
    return f"{HEAD}{rule}        {action}\n"


MISTAKES = {
    "off-by-one.py": python_rule(
        ONE.format("a.missing == length(a.unknowns) - 1 > 0"), f"{FLAG}(a.unknowns)"
    ),
    "forgets-flags.py": python_rule(
        ONE.format("a['status'] == length(a.unknowns)"), f"{FLAG}(a.unknowns)"
    ),
    "swapped-complement.py": python_rule(
        PAIR.format("b.missing - a.missing == length(complement(a.unknowns, b.unknowns))"),
        f"{FLAG}(complement(b.unknowns, a.unknowns))",
    ),
    "overlap-for-subset.py": python_rule(
        PAIR.format("a.missing == b.missing"), f"{REVEAL}(complement(a.unknowns, b.unknowns))"
    ),
    "wrong-hook.py": python_rule(
        PAIR.format(f"{SUBSET} and a.missing == b.missing"),
        f"{FLAG}(complement(a.unknowns, b.unknowns))",
    ),
    "lucky-guess.py": python_rule(
        ONE.format("a.missing == 1 and length(a.unknowns) > 5"),
        "self.reveal_square(a.unknowns[0])",
        -900,
    ),
    "off-by-one.clp": CLP.read_text()
    .replace("(defrule all-mines", "(defrule planted")
    .replace("(= (length$ ?unknowns) (- ?n ?flags))", "(<= (length$ ?unknowns) (- ?n ?flags -1))"),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_a_planted_mistake_gets_a_small_counterexample(name, write, short_exam):
    path = str(write(name, MISTAKES[name]))
    (found,) = check_rules(
        (path, MISTAKES[name]), short_exam._replace(questions=[])
    ).counterexamples
    assert found.move.rule == "planted" and len(found.position.status) <= 20
    session = Session(found.minefield, rules=path)
    *_, last = session.run()
    assert (session.outcome, last.rule) == ("lost", "planted")


def test_a_move_that_was_right_by_luck_is_unsound():
    text = python_rule(ONE.format("True"), "self.reveal_square(a.unknowns[-1])", -900)
    minefield = field("2x2x1 mH 11")
    with SubprocessRules(("luck.py", text), compiler=metered) as rules:
        result = audit(Options(rules), minefield)
    assert result.outcome == "solved" and result.counterexample.minefield.mine_ids == {1}
    assert result.counterexample.minefield.mine_ids in brute.layouts(minefield.position)


def test_a_mistake_found_on_an_expert_field_shrinks():
    with SubprocessRules(("big.py", MISTAKES["overlap-for-subset.py"]), compiler=metered) as rules:
        found = audit(Options(rules), case("expert-1")).counterexample
        small = shrink(found, partial(audit, Options(rules)))
    assert len(found.position.status) == 480 and len(small.position.status) <= 8


def test_the_shipped_rules_are_sound_and_miss_nothing(run, monkeypatch):
    monkeypatch.setattr(exam, "_PUZZLES", 200)
    monkeypatch.setattr(exam, "_GAMES", {"beginner": 2})
    ran = run("check", CLP, "--json")
    (record,) = ran.records
    assert (ran.status, record["sound"], record["counterexamples"]) == (0, True, [])
    assert record["solved"] == record["total"] > 20
    assert record["similar"] == [{"to": "shipped", "share": 1}]
    assert (record["never_fired"], record["missed"]) == ([], None)
    assert set(map(tuple, record["techniques"].values())) == {(40, 40)}


def test_a_counterexample_is_drawn_and_saved_and_solve_loses_it(run, write, quick):
    write("bad.py", MISTAKES["off-by-one.py"])
    ran = run("check", "bad.py", "--out", "found", *ONE_FIELD)
    assert ran.status == 1 and "UNSOUND" in ran.out and "[?]" in ran.out and " * " in ran.out
    (saved,) = Path("found").iterdir()
    assert run("solve", "--rules", "bad.py", saved, "--json").records[0]["outcome"] == "lost"
    saved.write_text("mine now")
    (record,) = run("check", "bad.py", "--out", "found", "--json", *ONE_FIELD).records
    (found,) = record["counterexamples"]
    assert saved.read_text() == "mine now"
    assert (found["row"], found["col"]) not in load(found["file"]).mine_squares


def test_weak_rules_are_shown_what_they_miss_and_what_never_fired(run, write, quick):
    write("weak.py", python_rule("MineSquare(status=9)", "pass").replace("BuiltinRules", "Agent"))
    ran = run("check", "weak.py")
    assert ran.status == 0 and "Never fired: planted" in ran.out and "rules miss" in ran.out


def test_in_a_directory_a_crash_costs_only_its_own_line(run, write, quick):
    write("class/b.py", python_rule("Remaining()", "import os; os._exit(7)"))
    write("class/d.py", "def (")
    write("class/e/rules.clp", "(defrule a (MineSquare (id ?i) (status -4)) => (flag-square ?i))")
    ran = run("check", "class", *ONE_FIELD, "--jobs", 1)
    assert ran.status == 2
    assert [line.split()[:2] for line in ran.out.splitlines()] == [
        *([name, "error"] for name in ("b.py", "d.py")),
        ["e/rules.clp", "UNSOUND"],
    ]
    assert "status 7" in ran.err and "d.py, line 1" in ran.err
