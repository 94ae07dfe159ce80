"""The profile charges matching to each rule, and names a join that no index helps."""

import re

import pytest

from tests.support.fields import CLP, STUDENTS, case_path

FIELD = case_path("beginner-3")
TRIPLE = (STUDENTS / "three-numbers.py").read_text(encoding="utf-8")


def profile(run, *flags):
    (record,) = run("solve", FIELD, "--profile", "--json", *flags).records
    return {row["rule"]: row for row in record["profile"]["rules"]}, record


def advised(rows):
    return {rule for rule, row in rows.items() if row["advice"]}


def test_a_join_of_every_triple_is_named_and_both_mends_work(run, write):
    rows, record = profile(run, "--rules", STUDENTS / "three-numbers.py")
    assert advised(rows) == {"triple"} and "every triple" in rows["triple"]["advice"]
    assert rows["triple"]["tried"] > 100 * rows["subset-safe"]["tried"]
    charged, whole = sum(row["matching"] for row in rows.values()), record["profile"]
    assert charged + whole["shared"] == pytest.approx(whole["matching"], abs=1e-4)
    assert rows["triple"]["matching"] > 0

    linked = TRIPLE.replace("TEST(", 'OVERLAP("a", "c"), OVERLAP("b", "c"), TEST(')
    after, again = profile(run, "--rules", write("linked.py", linked))
    assert not advised(after) and after["triple"]["tried"] < rows["triple"]["tried"] / 2
    assert again["moves"] == record["moves"]
    after, _ = profile(
        run, "--rules", write("low.py", TRIPLE.replace("))\n", "), salience=-350)\n", 1))
    )
    assert after["triple"]["tried"] < rows["triple"]["tried"] / 10

    out = run("solve", FIELD, "--profile", "--rules", STUDENTS / "three-numbers.py").out
    assert re.search(rf"^triple +\d+ +\d+ +{rows['triple']['tried']:,} ", out, re.MULTILINE)
    assert rows["triple"]["advice"] in out


@pytest.mark.parametrize("flags", [(), ("--rules", CLP), ("--matcher", "stock")])
def test_the_shipped_rules_get_no_advice_and_play_the_same_when_timed(run, flags):
    rows, record = profile(run, *flags)
    assert not advised(rows)
    assert record["moves"] == run("solve", FIELD, "--json", *flags).records[0]["moves"]
    assert (rows["all-safe"]["matching"] is None) == bool(flags)


def test_rules_with_not_or_left_to_rete_are_timed_too(run, write):
    text = """from rules import *
class Mine(BuiltinRules):
    @Rule(Remaining(mines=MATCH.m), NOT(MineSquare(id=MATCH.m, status=0)), Fact("phase"))
    def gated(self): pass
    @Rule(FORALL(Fact(MATCH.x), Remaining(mines=MATCH.x)))
    def every(self): pass
"""
    rows, _ = profile(run, "--rules", write("mine.py", text))
    assert rows["gated"]["matching"] > 0 and rows["every"]["matching"] > 0
    assert advised(rows) == {"every"} and "stock Rete" in rows["every"]["advice"]


def test_a_jess_rule_gets_its_count_of_comparisons_for_each_game_alone(run):
    flags = "--profile", "--json", "--rules", STUDENTS / "own-sets.clp"
    first, *_, last = (
        {row["rule"]: row for row in record["profile"]["rules"]}
        for record in run("solve", FIELD, FIELD, FIELD, *flags).records
    )
    assert first["overlap"]["tried"] == last["overlap"]["tried"] > 0
    assert "every pair" in first["overlap"]["advice"] and not first["make-set"]["advice"]
