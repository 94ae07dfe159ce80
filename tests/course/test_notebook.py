"""What a notebook shows for each kind of object. `test_round_trip.py` runs a real one."""

from functools import partial

import pytest

import agent
from tests.support.fields import STUDENTS, case


def test_a_board_is_drawn_without_its_mines():
    assert "<svg" in case(1)._repr_html_() == case(1).position._repr_html_()


def test_a_game_shows_each_proof_after_the_facts_that_led_to_it():
    result = agent.solve(case(1), rules=STUDENTS / "own-sets.py")
    html = result._repr_html_()
    assert html.index("(MineSet (owner") < html.index("subset:") < html.index("Solved.")
    assert html.count("<svg") == len(result.moves) + 1


def test_a_long_game_is_cut_short_and_keeps_its_hard_moves():
    html = agent.solve(agent.load("testcases/expert-1.mine"))._repr_html_()
    assert html.count("<b>") == 13 and ". subset-" in html and len(html) < 10**6


def test_a_session_shows_its_last_firing():
    session = agent.Session(case(1))
    assert session._repr_html_().count("<svg") == 1
    firing = session.step()
    assert firing.why in firing._repr_html_() and firing.why in session._repr_html_()


def test_text_from_a_rule_file_stays_text(write):
    rules = write(
        "a.clp", '(defrule a (Remaining (mines ?m)) (test (neq ?m "<i>")) => (add-note "<i>"))'
    )
    for shown in agent.solve(case(1), rules=rules), agent.why_not("a", case(1), rules=rules):
        assert "&lt;i&gt;" in shown._repr_html_() and "<i>" not in shown._repr_html_()


def test_an_error_is_one_line(write):
    with pytest.raises(agent.RuleError) as raised:
        agent.solve(case(1), rules=write("a.clp", "(defrule"))
    assert raised.value._render_traceback_() == [f"RuleError: {raised.value}"]


@pytest.mark.parametrize("call", [agent.solve, agent.analyse, partial(agent.why_not, "all-safe")])
def test_a_path_in_the_place_of_a_board_gets_advice(call):
    with pytest.raises(agent.BadInput, match=r"Use agent\.load\('a\.mine'\)"):
        call("a.mine")
