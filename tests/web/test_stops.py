"""The page shows each stop that the server makes, and offers the ways to continue."""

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
    def {}(self):
        print("from second")
        {}
"""
TWICE = """from rules import *
class Mine(BuiltinRules):
    @Rule(AS.a << number(), TEST(lambda a: "<b>" == a.missing))
    def mine(self): pass
    @Rule(AS.a << number(), TEST(lambda a: "<i>" == a.missing))
    def mine(self): pass
"""


def start_with_flags(bench, seed, *flags):
    field = new(9, 9, 10, seed=seed, needs="subset")
    bench.send("drop", "field.mine", native.write([field]).decode())
    for row, col in flags:
        bench.click(9 * row + col, "right")


def buttons(bench):
    return bench.page.locator("#card-buttons button").all_inner_texts()


def test_the_engine_asks_about_flags_and_each_answer_is_followed(bench):
    page, title = bench.page, bench.page.locator("#card-title")
    bench.press("Rules")
    start_with_flags(bench, 5, (5, 0))
    before = bench.board()
    bench.press("Try all combinations")
    assert title.inner_text().endswith("flag: (5, 0)") and bench.board() == before
    bench.press("Go on anyway")
    assert title.inner_text() == "Lost" and "combinations" in bench.text("#card-note")

    start_with_flags(bench, 5, (0, 5))
    bench.press("Try all combinations")
    assert (title.inner_text(), buttons(bench)) == ("Wrong flag: (0, 5)", ["Lift the flag"])
    bench.press("Lift the flag")
    assert "F" not in bench.board() and page.evaluate("document.activeElement.id") == "card"

    # Consent covers only the flags that were named, and the focus stays on the button.
    start_with_flags(bench, 4, (6, 1), (2, 2))
    bench.run()
    expect(title).to_contain_text("flag: ")
    first = title.inner_text()
    bench.rest()
    bench.press("Go on anyway")
    expect(title).not_to_have_text(first)
    expect(title).to_contain_text("flag: ")
    assert {first[-6:], title.inner_text()[-6:]} == {"(6, 1)", "(2, 2)"}
    expect(page.get_by_role("switch")).not_to_be_checked()
    assert page.evaluate("document.activeElement.closest('#card') !== null")


def test_a_rule_file_fails_is_mended_and_is_debugged(open_tab, serve, write):
    path = write("mine.py", PRINTS_THEN.format("second", "os._exit(3)"))
    bench = open_tab(serve("--rules", path))
    page, title = bench.page, bench.page.locator("#card-title")

    def reload(text):
        path.write_text(text)
        bench.press("Rules", "tab")
        bench.press("Reload rules")

    bench.case("1-subset")
    bench.press("Step")
    assert (title.inner_text(), bench.text("#card-printed")) == ("1. first", "from first\n")
    bench.press("Step")
    assert title.inner_text() == "second did not finish" and "second" in bench.text("#alert")
    assert bench.text("#card-printed") == "from second\n"

    reload("def (")
    assert "line 1: syntax error" in bench.text("#rule-error")
    assert "second" in bench.text("#rule-rows")
    reload(PRINTS_THEN.format("mended", "self.reveal_square(1)"))
    assert page.is_hidden("#rule-error")
    bench.press("Debug", "tab")
    bench.press("Time the rules on this game")
    assert "mended" in bench.text(".profile")

    # The profile follows the rules, and a rule's text stays text.
    reload(TWICE)
    bench.press("1 warning")
    assert "line 6: warning: two rules" in bench.text(".debug .error")
    assert "mended" not in bench.text(".profile") and "subset" in bench.text(".profile")
    page.get_by_label("Rule", exact=True).select_option("mine")
    expect(page.locator(".debug .why")).to_contain_text('"<i>" == a.missing')
