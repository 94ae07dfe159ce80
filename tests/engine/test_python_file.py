import pytest

from agent import RuleError, Session, solve
from rules import Agent, Remaining, Rule
from tests.support.fields import case, field

HEAD = "from rules import *\nclass Mine(Agent):\n"


def one_rule(action, pattern="Remaining()"):
    return f"{HEAD}    @Rule({pattern})\n    def my_rule(self, f=None):\n        {action}\n"


def test_a_file_can_extend_the_built_in_rules(write):
    text = one_rule("self.reveal_square(2, 'I say so.')").replace("(Agent)", "(BuiltinRules)")
    result = solve(case(1), rules=write("more.py", text))
    assert result.outcome == "solved"
    assert result.moves[0][4:] == ("my-rule", True, "I say so.")
    assert {move.rule for move in result.moves[1:]} <= {"all-safe", "all-mines"}


@pytest.mark.parametrize(
    ("first_line", "word", "encoding"),
    [
        ("# -*- coding: cp932 -*-", "機能", "cp932"),  # its last byte is a backslash
        ("# coding: utf-8", "café", "cp1252"),
        ("", "café", "cp1252"),
        ("", "機能", "utf-16"),
    ],
)
def test_a_file_runs_in_the_encoding_that_it_was_saved_in(first_line, word, encoding, tmp_path):
    text = one_rule(f"self.reveal_square(2, '{word}')").replace("(Agent)", "(BuiltinRules)")
    (tmp_path / "r.py").write_bytes(f"{first_line}\n{text}".encode(encoding))
    assert solve(case(1), rules=tmp_path / "r.py").moves[0].why == word


def test_a_file_can_replace_them_and_the_stall_says_what_it_missed(write):
    result = solve(case(1), rules=write("idle.py", one_rule("pass")))
    assert result.outcome == "stalled" and "(0, 1) is certainly safe" in result.reason


def test_a_plain_knowledge_engine_with_facts_of_its_own_works(write):
    text = """
from experta import *
from rules import MineSquare
class Safe(Fact): pass
class Plain(KnowledgeEngine):
    @DefFacts()
    def known(self):
        yield Safe(1)
    @Rule(AS.safe << Safe(MATCH.id), MineSquare(id=MATCH.id, status=-4), NOT(Safe(9)))
    def use(self, safe, id):
        self.reveal_square(id)
        self.modify(safe, _0=id + 1)
    @Rule(Safe(3), salience=5)
    def enough(self):
        self.halt()
"""
    for matcher in ("indexed", "stock"):
        result = solve(case(1), rules=write("plain.py", text), matcher=matcher)
        assert result.position.to_rows() == ["H11H", "1111"]


def test_rules_without_a_guess_rule_get_the_built_in_one():
    class Idle(Agent):
        @Rule(Remaining(), salience=-5000)
        def wait(self):
            pass

    result = solve(field("3x1x1 HmH"), rules=Idle, guess=True)
    assert list(result.firings) == ["wait", "guess"]


def test_nothing_within_reach_of_a_rule_holds_the_mines():
    import gc
    import types

    session = Session(case("beginner-1"))
    session.step()
    seen, pending = {}, [session.engine.knowledge]
    while pending:
        item = pending.pop()
        if id(item) not in seen and not isinstance(item, (type, types.ModuleType)):
            seen[id(item)] = item
            is_function = isinstance(item, types.FunctionType)
            pending += item.__closure__ or () if is_function else gc.get_referents(item)
    assert id(session.engine.board) in seen
    assert not {id(session), id(session.game), id(session.game._mines)} & seen.keys()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + "    def broken(:\n", "line 3: syntax error"),
        ("import no_such_module\n", "line 1: ModuleNotFoundError"),
        ("import sys\nsys.exit(3)\n", "line 2: SystemExit"),
        ("x = 1\n", "no rules found"),
        (HEAD + "    pass\nclass Other(Agent):\n    pass\n", "which rule set is meant"),
        (one_rule("1 / 0"), "line 5: in rule my-rule: ZeroDivisionError"),
        (one_rule("self.reveal_square(8)"), "line 5: in rule my-rule: .*8 is off the board"),
        (one_rule("self.flag_square(-1)"), "-1 is off the board"),
        (one_rule("self.flag_square((0, 1))"), r"\(0, 1\) is not a square id"),
        (one_rule("self.flag_all_surrounding_unknowns(3)"), "expected a list of square ids"),
        (one_rule("pass", "MineSquare(staus=1)"), "line 3: .*no slot staus; did you mean status"),
        (one_rule("pass", "lambda: 1"), "line 3: .*is not a condition"),
        (one_rule("pass", "Remaining(), salience='high'"), "line 3: .*salience"),
        (one_rule("pass", "AS.f << Remaining(), TEST(lambda f: f.nope)"), "line 3: AttributeError"),
        (one_rule("self.retract(f)", "AS.f << Remaining()"), "line 5: .*follow the board"),
        (one_rule("self.declare(MineSquare(id=1))"), "follow the board"),
        (one_rule("self.reset()"), "cannot reset"),
        (
            one_rule("self.declare(Fact(len(self.facts)))", "OR(Remaining(), Fact(W()))"),
            "rule my-rule fires for ever",
        ),
    ],
)
def test_a_bad_file_is_named_with_its_line_and_cause(write, text, message):
    with pytest.raises(RuleError, match=f"bad.py.*{message}"):
        solve(case(1), rules=write("bad.py", text))
