"""A timeout costs one field, one mistake costs once, and added rules are judged as additions."""

import os
from pathlib import Path

import pytest

import agent
from agent.check import exam, report
from agent.check.report import TooSlow, check_rules
from tests.check.students import BASIC, ONE_NUMBER, jess_before, python, rule_file
from tests.support.fields import case, field

WIDE = agent.load(Path(__file__).with_name("files") / "wide-frontier.mine")
EASY = case("1-subset")
NEEDS_COMBINATIONS = field(
    "9x9x10 00001HHHH 00013mHHH 0001mmHHH 000122HHH 000001HmH 000113mHH 0001mHmmm 1111HHHHH "
    "HmHHHHHHH"
)


@pytest.fixture
def checked(quick, write):
    return lambda name, text, **options: agent.check(write(name, text), **options).to_json()


def test_a_field_that_runs_out_of_time_costs_only_that_field(checked, monkeypatch):
    monkeypatch.setattr(exam, "unscored", list)
    record = checked(
        "a.py", rule_file("brute-force.py"), fields=[EASY, WIDE, EASY, EASY], timeout=2
    )
    assert [each["outcome"] for each in record["fields"]] == ["solved", "timeout", *["solved"] * 2]
    assert (record["points"]["helpers"], record["points"]["tests"]) == (5, 7.5)
    assert record["next"] == "Make the rules finish in time"


def test_a_file_that_always_hangs_is_given_up_before_the_scored_fields(
    short_exam, tmp_path, monkeypatch
):
    monkeypatch.setattr(report, "_MOST_TIMEOUTS", 1)
    spin = f"open({str(tmp_path / 'log')!r}, 'a').write('.')\n        while True: pass"
    text = python(f"    @Rule(Remaining())\n    def spin(self):\n        {spin}")
    line = "" if os.name == "nt" else ", line 6"
    with pytest.raises(TooSlow, match=rf"a\.py{line}: in rule spin: it did not finish"):
        check_rules(("a.py", text), short_exam._replace(timeout=1.5))
    assert len((tmp_path / "log").read_text()) <= 2


@pytest.mark.parametrize(
    ("name", "rule", "suspects", "fact"),
    [
        ("blame-group.clp", "make-set", ["make-set"], "make-set asserted (Group (squares "),
        ("blame.clp", "set-mines", ["make-set", "set-mines"], "make-set asserted (S (cells "),
    ],
)
def test_blame_follows_the_derivation(checked, name, rule, suspects, fact):
    (found,) = checked(name, rule_file(name), fields=EASY)["counterexamples"]
    assert (found["rule"], found["derived_by"], found["suspects"]) == (rule, ["make-set"], suspects)
    assert found["moved_by"] == "set-mines" and found["facts"][0].startswith(fact)


FAULTY_HELPER = "    def flag_all_surrounding_unknowns(self, ids): self.conclude_that(safe=ids)\n"
PAIR = """
    @Rule(AS.a << number(), AS.b << number(), OVERLAP("a", "b"), salience=9)
    def pair(self, a, b):
        if b.missing - a.missing == len(rest := complement(a.unknowns, b.unknowns)):
            self.flag_all_surrounding_unknowns(rest)
"""
ON_TRUE_GROUPS = """
    @Rule(AS.a << number())
    def make(self, a):
        self.declare_logical(Group(squares=a.unknowns, least=a.missing, most=a.missing))

    @Rule(AS.g << Group(most=1))
    def first(self, g): self.reveal_square(g.unknowns[0])

    @Rule(AS.g << Group(most=2))
    def last(self, g): self.flag_square(g.unknowns[-1])
"""
CAUSES = {
    "a typo in a fact": (rule_file("own-sets.py").replace("s - f", "s"), ["make-set"]),
    "two rules that misuse true facts": (
        rule_file("own-sets.py")
        .replace("len(c) == m", "len(c) == m + 1 == 2")
        .replace("a < b", "a != b"),
        ["set-mines", "subset"],
    ),
    "a helper": (python(FAULTY_HELPER, ONE_NUMBER, PAIR), ["flag_all_surrounding_unknowns"]),
    "two rules that misuse true groups": (python(ON_TRUE_GROUPS), ["first", "last"]),
}


@pytest.mark.parametrize("name", CAUSES)
def test_each_cause_counts_once(short_exam, name):
    text, culprits = CAUSES[name]
    counterexamples = check_rules(("a.py", text), short_exam._replace(questions=[])).counterexamples
    assert [found.culprit for found in counterexamples] == culprits
    assert len(culprits) == 2 or counterexamples[0].others


def test_chain_is_extra_and_comes_after_combinations(checked):
    record = checked("a.clp", jess_before("chain-start"), fields=EASY)
    assert record["next"].endswith(" combinations") and list(record["techniques"])[-1] == "chain"


def test_added_rules_are_told_which_stalls_they_end(run, write, quick):
    path = write("packing.py", rule_file("packing.py"))
    assert agent.solve(NEEDS_COMBINATIONS, rules=path, combinations=False).hardest == "pack-safe"
    agent.save(NEEDS_COMBINATIONS, "hard.mine")
    ran = run("check", path, "--fields", "hard.mine")
    assert "pack-safe is sound, and ends" in ran.out and ": hard.mine" in ran.out
    assert "Next step: End more stalls" in ran.out and "Stop borrowing" not in ran.out


def test_a_jess_file_may_add_to_the_shipped_rules_too(checked):
    text = '(batch "rules/minesweeper.clp") (defrule x (Remaining (mines 0)) => (add-note hi))'
    record = checked("a.clp", text, fields=EASY)
    assert record["extension"]["added"] == ["x"] and record["extension"]["ended"] == []
    assert (record["points"]["total"], record["similar"]) == (0, [])


def test_the_function_gives_what_the_command_gives(run, write, quick):
    path = write("b&b.py" if os.name == "nt" else "<b>.py", BASIC)
    result = agent.check(path, fields="testcases/beginner-1.mine", allow="combinations")
    (record,) = run("check", path, "--fields", "testcases/beginner-1.mine", "--json").records
    assert result.sound and result.points > 14 and result.to_json().keys() == record.keys()
    assert result.to_json()["firings"] == record["firings"]
    assert "Learn subset" in result._repr_html_() and "<b>" not in result._repr_html_()
    with pytest.raises(agent.RuleError, match="line 1"):
        agent.check(write("b.py", "def ("), fields=EASY)
    with pytest.raises(agent.BadInput, match="path of a rule file"):
        agent.check(object)
