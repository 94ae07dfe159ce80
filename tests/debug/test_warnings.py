"""What loading a Python rule file warns of, and what it lets be."""

import re

import pytest

from agent import RuleError
from agent.debug import lint
from agent.engine.loader import compile_rules
from tests.support.fields import ROOT

HEAD = "from rules import *\nclass Pair(Fact): pass\nclass Mine(Agent):\n"
MAKES_PAIR = "    def make(self): self.declare(Pair(left=1))\n"


def rule(conditions, name="my_rule", takes="self"):
    return f"    @Rule({conditions})\n    def {name}({takes}): pass\n"


def warnings_of(text):
    return list(map(str, lint.warnings_of(compile_rules("mine.py", text))))


@pytest.mark.parametrize(
    ("body", "warning"),
    [
        (rule("number()") * 2, "7: .*two rules are named my-rule.* line 5 is dropped; give"),
        (rule("number()") + "    def my_rule(self): pass\n", "6: .*a rule and a method"),
        (rule("Fact(status=0)"), "4: .*no rule uses the board's templates; match"),
        (rule("number(), Pair()"), "4: .*nothing declares a Pair"),
        (rule("number(), Pair(lefy=1)") + MAKES_PAIR, "4: .*no slot lefy; did you mean left"),
        (rule("MineSquare(status='UNKNOWN')"), "4: .*did you mean UNKNOWN, with no quotes"),
        (rule("MineSquare(id=AS.square)"), "4: .*id=AS.square; did you mean MATCH.square"),
        (rule("MineSquare(row=1,\nstatus=L(0) | L(-1))"), r"5: .*FLAGGED_MINE \(-2\)"),
        (rule("MineSquare(status=lambda n: n > 0)"), r"4: .*inside P\("),
        (rule("MineSquare(surrounding_unknowns=0)"), "4: .*a tuple of ids"),
        (rule("AS.a << number(), AS.b << number(),\nOVERLAP('a', 'c')"), "5: .*c, .*you mean b"),
        (rule("TEST(lambda a: 1), AS.a << number()"), "4: .*TEST uses a, but no earlier"),
        (rule("AS.a << number()", takes="self, b"), "5: .*action takes b.*did you mean a"),
        (rule("number(), TEST(lambda b: 1), TEST(lambda b: 2)", takes="s, b"), "4: .*TEST uses b"),
        (rule("AS.a << number(), AS.a << number()", takes="self, b"), "4: .*a is bound twice"),
        (rule("number(),\nnumber()"), "5: .*written twice, so both must match the same fact"),
        (rule("AS.a << number(), AS.a << number()"), "4: .*a is bound twice"),
        (rule("number(), NOT(Group(), Remaining())"), "4: .*its first condition only"),
        (
            rule("Remaining(mines=MATCH.n), EXISTS(Group(most=MATCH.n))"),
            "4: .*ignores the value that n has",
        ),
        (rule("number()").replace("@", ""), "4: .*put @ before it"),
        ("    pass\n@Rule(number())\ndef lost(self): pass\n", "6: .*not a method of the class"),
    ],
)
def test_a_likely_mistake_is_named_with_its_line(body, warning):
    (said,) = warnings_of(HEAD + body)
    assert re.match(f"mine.py, line {warning}", said), said


@pytest.mark.parametrize(
    ("name", "advice"), [("MineSquare", "delete the class"), ("Minesquare", "you mean MineSquare")]
)
def test_a_template_of_ones_own_that_passes_for_the_boards(name, advice):
    (said,) = warnings_of(HEAD.replace("Pair", name) + rule(f"{name}(status=0)"))
    assert advice in said and "warning: no rule uses the board's templates" in said


@pytest.mark.parametrize(
    ("body", "error"),
    [
        (rule("MineSqare()"), "4: NameError.*did you mean MineSquare"),
        (rule("number(),\nsalence=3"), "5: TypeError.*[Dd]id you mean '?salience"),
        (rule("MineSquare(id=1,\nnumSurroundingFlags=0)"), "5: .*you mean num_surrounding_flags"),
        (rule("MineSquare(salience=3)"), "4: .*in the brackets of Rule"),
        (rule("Group(mots=0)"), "4: .*did you mean most"),
        (rule("number(),\nnumber"), "5: .*number is not a condition"),
        (rule("number(), TEST(1 == 0)"), "4: .*a TEST needs a function"),
    ],
)
def test_what_cannot_load_gets_a_suggestion_too(body, error):
    with pytest.raises(RuleError, match=f"mine.py, line {error}"):
        compile_rules("mine.py", HEAD + body)


def test_right_files_get_no_warning():
    techniques = [path for path in (ROOT / "rules").glob("*.py") if path.name != "__init__.py"]
    texts = [path.read_text(encoding="utf-8") for path in techniques]
    texts += [
        HEAD + "    pass\n",
        HEAD.replace("(Agent)", "(BuiltinRules)") + rule("Group()", "all_safe"),
        HEAD + rule("number(), Pair(left=MATCH.n), TEST(lambda n: n)") + MAKES_PAIR,
        HEAD + rule("OR(Remaining(mines=MATCH.n), Group(most=MATCH.n))", takes="self, n, m=0"),
        HEAD + rule("MineSquare(status=~L(UNKNOWN), surrounding_unknowns=[])", takes="s, **all"),
    ]
    assert len(texts) > 10 and [said for text in texts for said in warnings_of(text)] == []
