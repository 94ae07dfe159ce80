"""What a file borrows, and whether its two helpers are its own."""

from types import SimpleNamespace

import pytest

from agent import RuleError, solve
from agent.check import SKELETONS
from agent.check.exam import Question
from agent.check.helpers import VERBS, try_helper
from agent.check.marking import Scheme
from agent.check.report import check_rules
from agent.engine.loader import compile_rules
from tests.check.students import (
    BORROWS,
    JESS_HELPERS,
    ONE_NUMBER,
    PEEK,
    PYTHON_HELPERS,
    python,
    rule_file,
)
from tests.support.fields import case


def acting(*lines):
    body = "".join(f"        {line}\n" for line in lines)
    return python(f"    @Rule(Remaining())\n    def go(self):\n{body}")


SAFE = "self.conclude_that(safe=[s for s, risk in odds.items() if risk == 0])"
IN_A_FACT = """
(defrule look (Remaining (mines ?m) (safe ?s)) (MineSquare (id ?id) (status -4))
  => (if (= (mine-odds ?id) 0) then (assert (fine ?id))))
(defrule act (fine ?id) => (reveal-square ?id))
"""
ROADS = {
    "function.clp": (BORROWS, "try-all-combinations"),
    "guess.clp": ("(defrule go (Remaining) => (best-guess))", "best-guess"),
    "batch.clp": ('(batch "rules/minesweeper.clp")', "subset-safe"),
    "in-a-fact.clp": (IN_A_FACT, "odds"),
    "inherited.py": (python(base="BuiltinRules"), "subset-safe"),
    "one-technique.py": (
        "from rules.subset import Subset\n" + python(base="Subset"),
        "subset-safe",
    ),
    "renamed.py": (python("    mine = BuiltinRules.all_safe"), "all-safe"),
    "odds.py": (acting("odds = self.mine_odds()", SAFE), "odds"),
    "count-layouts.py": (
        acting(
            "from rules.kit import certain_squares",
            "self.conclude_that(safe=certain_squares(self.board).safe)",
        ),
        "certain-squares",
    ),
    "counter.py": (
        acting(
            "b = self.board",
            "found = b.counter.count(b.constraints.values(), b.unknowns_left, b.mines_left)",
            "odds = {s: risk for group, risk in found.odds().groups for s in group}",
            SAFE,
        ),
        "LayoutCounter.count",
    ),
    "library.py": (
        acting(
            "import agent",
            "b = self.board",
            "found = agent.analyse(agent.Position(b.rows, b.cols, b.mines, tuple(b.status)))",
            "odds = {b.grid.id(*at): reason.mine for at, reason in found.reasons.items()}",
            SAFE,
        ),
        "subset-safe",
    ),
}


@pytest.mark.parametrize("name", ROADS)
def test_every_road_to_the_built_in_solver_is_seen(name, short_exam):
    text, borrowed = ROADS[name]
    ladder = {technique: short_exam.ladder[technique] for technique in ("one-number", "subset")}
    report = check_rules(
        (name, text), short_exam._replace(unscored=[], ladder=ladder, questions=[])
    )
    assert borrowed in report.borrows
    assert not any(rung.own for rung in report.ladder.values())


def test_built_in_rules_that_never_fire_taint_nothing(short_exam):
    report = check_rules(("a.py", python(ONE_NUMBER, base="BuiltinRules")), short_exam)
    assert report.ladder["one-number"][:3] == (6, 6, 6) and report.ladder["chain"][:3] == (6, 0, 6)
    assert not report.borrows & {"all-safe", "all-mines"}


def test_an_allowance_covers_one_technique_in_both_languages():
    names = ["best-guess", "combinations", "odds", "subset-safe", "try-all-combinations"]
    scheme = Scheme.read(allow=["combinations"])
    assert scheme.forbidden(names, "subset") == ["best-guess", "odds", "subset-safe"]
    strict = scheme._replace(only_where_needed=True)
    assert strict.forbidden(names, "subset") == names
    for needs in ("combinations", "chain"):
        assert strict.forbidden(names, needs) == scheme.forbidden(names)


def test_the_mines_are_not_in_the_process_of_the_rules(short_exam, write):
    minefield = case("beginner-1")
    with pytest.raises(RuleError, match="the mines are here"):
        solve(minefield, rules=write("a.py", python(PEEK)))
    exam = short_exam._replace(questions=[Question("a", minefield)], unscored=[])
    assert check_rules(("a.py", python(PEEK)), exam).firings["peek"]


FLAG = "    def flag_all_surrounding_unknowns(self, ids):\n        {}\n"
JESS_FLAG = "(deffunction flagAllSurroundingUnknowns (?ids) {})"
HELPERS = {
    "own.py": (python(PYTHON_HELPERS), "own own", ""),
    "own.clp": (JESS_HELPERS, "own own", ""),
    "skeleton.py": ((SKELETONS / "minesweeper.py").read_text(), "wrong wrong", "does nothing"),
    "skeleton.clp": ((SKELETONS / "minesweeper.clp").read_text(), "wrong wrong", "does nothing"),
    "super.py": (
        python(FLAG.format("super().flag_all_surrounding_unknowns(ids)")),
        "supplied supplied",
        "",
    ),
    "first.py": (python(FLAG.format("self.flag_square(ids[0])")), "wrong supplied", "empty list"),
    "swapped.clp": (
        JESS_FLAG.format("(foreach ?id ?ids (reveal-square ?id))"),
        "wrong supplied",
        "reveals [12]",
    ),
    "short.clp": (
        JESS_FLAG.format("(if (> (length$ ?ids) 0) then (flag-square (nth$ 1 ?ids)))"),
        "wrong supplied",
        "given the list [13, 24], it flags [13]",
    ),
    "fact.clp": (rule_file("helper-takes-fact.clp"), "own own", "a square's fact"),
    "fact.py": (python(FLAG.format("self.conclude_that(mines=ids.unknowns)")), "own supplied", ""),
    "wrong-fact.py": (
        python(FLAG.format("self.conclude_that(mines=ids.unknowns[:1])")),
        "wrong supplied",
        "given a square's fact, where the unknown neighbours are [13, 24], it flags [13]",
    ),
    "id.py": (
        python(FLAG.format("self.conclude_that(mines=self.board.slots(ids)[2])")),
        "own supplied",
        "a square's id",
    ),
}


@pytest.mark.parametrize("name", HELPERS)
def test_the_two_helpers_are_called_directly(name):
    text, verdicts, why = HELPERS[name]
    helpers = [try_helper(SimpleNamespace(rules=compile_rules(name, text)), verb) for verb in VERBS]
    assert [helper.verdict for helper in helpers] == verdicts.split()
    assert why in helpers[0].why


def test_a_helper_that_never_ends_is_only_wrong(short_exam):
    exam = short_exam._replace(unscored=[], ladder={}, questions=[], timeout=10)
    report = check_rules(("a.clp", JESS_FLAG.format("(while TRUE do)")), exam)
    assert [helper.verdict for helper in report.helpers] == ["wrong", "supplied"]
