"""The page shows each stop that the server makes, and offers the ways to continue."""

import pytest
from playwright.sync_api import expect

from agent import new
from agent.formats import native

PRINTS_THEN = """import os
from rules import *
class Mine(Agent):
    @Rule(Remaining(), salience=1)
    def first(self):
        print("from first")
    @Rule(Remaining())
    def second(self):
        print("from second")
        {}
"""


def start_with_flags(bench, seed, *flags):
    field = new(9, 9, 10, seed=seed, needs="subset")
    bench.send("drop", "field.mine", native.write([field]).decode())
    for row, col in flags:
        bench.click(9 * row + col, "right")


def buttons(bench):
    return bench.page.locator("#card-buttons button").all_inner_texts()


def test_try_all_combinations_asks_about_a_flag_and_is_repeated_on_consent(bench):
    start_with_flags(bench, 5, (5, 0))
    before = bench.board()
    bench.press("Try all combinations")
    assert bench.text("#card-title").endswith("flag: (5, 0)") and bench.board() == before
    bench.press("Go on anyway")
    assert bench.text("#card-title") == "Lost" and "combinations" in bench.text("#card-note")

    start_with_flags(bench, 5, (0, 5))
    bench.press("Try all combinations")
    assert (bench.text("#card-title"), buttons(bench)) == ("Wrong flag: (0, 5)", ["Lift the flag"])
    bench.press("Lift the flag")
    assert "F" not in bench.board()


def test_run_until_asks_about_a_flag_and_the_debug_panel_does_not_hide_the_question(bench):
    bench.case("1-subset")
    bench.click(1, "right")
    bench.press("Debug", "tab")
    bench.press("Pick a square")
    bench.click(0)
    bench.press("Run until (0, 0) is about to change")
    assert bench.text("#card-title") == "Wrong flag: (0, 1)" and bench.board() == "HFHH1111"
    bench.press("Go on anyway")
    assert bench.text("#card-title") == "Lost"

    bench.press("Undo")
    bench.page.get_by_label("Rule", exact=True).select_option("all-safe")
    bench.press("Step")
    assert buttons(bench) == ["Lift the flag", "Go on anyway"]


def test_consent_covers_only_the_flags_that_were_named(bench):
    start_with_flags(bench, 4, (6, 1), (2, 2))
    title = bench.page.locator("#card-title")
    bench.run()
    expect(title).to_contain_text("flag: ")
    first = title.inner_text()
    bench.press("Go on anyway")
    expect(title).not_to_have_text(first)
    expect(title).to_contain_text("flag: ")
    assert {first[-6:], title.inner_text()[-6:]} == {"(6, 1)", "(2, 2)"}
    expect(bench.page.get_by_role("switch")).not_to_be_checked()


def test_the_flags_that_come_with_a_minefield_are_not_questioned(bench):
    bench.case("3-intersection")
    bench.press("Step")
    assert bench.text("#card-title")[0].isdigit() and not buttons(bench)
    bench.run()
    expect(bench.page.locator("#left")).to_have_text("Solved")


def test_a_breakpoint_on_the_first_rule_stops_the_engine_once(bench):
    bench.case("1-subset")
    bench.press("Debug", "tab")
    bench.page.get_by_label("Rule", exact=True).select_option("subset-safe")
    bench.press("Stop before this rule", "checkbox")
    bench.run()
    expect(bench.page.locator("#card")).to_contain_text("reakpoint")
    assert bench.board() == "HHHH1111"
    bench.run()
    expect(bench.page.locator("#s1")).to_have_text("1")


@pytest.mark.parametrize("action", ["os._exit(3)", "while True: pass"])
def test_what_a_rule_printed_before_it_exited_or_hung_is_shown_under_its_name(
    open_tab, serve, write, action
):
    bench = open_tab(serve("--rules", write("mine.py", PRINTS_THEN.format(action))))
    bench.press("Step")
    assert (bench.text("#card-title"), bench.text("#card-printed")) == ("1. first", "from first\n")
    bench.page.keyboard.press("s")
    if "while" in action:
        expect(bench.page.locator("#busy")).to_contain_text("second")
        bench.press("Stop")
    expect(bench.page.locator("#card-title")).to_have_text("second did not finish")
    assert bench.text("#card-printed") == "from second\n"
