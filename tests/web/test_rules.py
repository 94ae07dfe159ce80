"""A user's rules in the page: their faults, what they print, and stopping them."""

from concurrent.futures import ThreadPoolExecutor
from time import sleep

import pytest
from playwright.sync_api import expect

from rules import TECHNIQUE_OF, TECHNIQUES
from tests.support.fields import CLP
from tests.web.bench import SEND

PYTHON = """import os
from rules import *
class Mine(Agent):
    @Rule(Remaining())
    def first(self):
        {}
"""
JESS = "({} first (Remaining) => {})"
STUCK = {
    "mine.py": PYTHON.format("while True: pass"),
    "mine.clp": JESS.format("defrule", "(while TRUE do 1)"),
}


@pytest.fixture
def with_action(connect, write):
    def with_action(action):
        client = connect(write("mine.py", PYTHON.format(action)))
        client.act("case", name="1-subset.mine")
        client.act("reveal", row=0, col=1)
        return client

    return with_action


def stop_when(client, doing, request):
    """The answer to a request that is stopped once its progress says `doing`."""
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(request)
        while doing not in client.http.get(client.url).json["doing"] and not answer.done():
            sleep(0.02)
        client.act("stop")
        return answer.result()


@pytest.mark.parametrize("name", STUCK)
def test_a_stuck_rule_is_named_and_stopped_wherever_it_runs(connect, write, name):
    client = connect(write(name, STUCK[name]))
    client.act("case", name="1-subset.mine")
    board = client.act("reveal", row=0, col=1)["board"]
    for job in ("step", "hint", "score"):
        answer = stop_when(client, "first is firing", lambda job=job: client.act(job))
        assert "in rule first: stopped" in answer["text"]
        assert client.get("state")["board"] == board and client.get("facts")["total"] > 8


def test_a_huge_deal_is_stopped_and_the_game_is_kept(client):
    board = client.get("state")["board"]
    size = {"rows": 500, "cols": 500, "mines": 55_000, "noGuess": True}
    assert stop_when(client, "Dealing", lambda: client.act("new", **size))["text"] == "Stopped."
    assert client.get("state")["board"] == board and "risks" in client.get("odds")


def test_a_crash_names_the_rule_and_keeps_the_game(with_action):
    client = with_action("os.abort()")
    assert "in rule first: it crashed" in client.act("step")["text"]
    assert client.act("flag", row=0, col=0)["board"] == "F1HH1111"
    assert {case["outcome"] for case in client.get("score")["cases"][:2]} == {"failed"}


def test_what_a_failed_action_printed_is_still_shown(with_action):
    client = with_action("print('so far'); 1 / 0")
    reply = client.act("step")
    assert "ZeroDivisionError" in reply["text"]
    assert (reply["rule"], reply["printed"]) == ("first", "so far\n")


def test_a_halt_is_not_called_a_stall(with_action):
    client = with_action("self.halt()")
    client.act("step")
    assert "halt" in client.act("step")["stalled"]


def test_a_file_that_no_longer_loads_leaves_the_old_rules(connect, write):
    client = connect(write("mine.clp", JESS.format("defrule", "(reveal-square 1)")))
    write("mine.clp", JESS.format("defrul", "(reveal-square 2)"))
    assert "mine.clp, line 1" in client.act("reload")["text"]
    client.act("case", name="1-subset.mine")
    state = client.act("step")
    assert state["board"] == "H1HH1111" and "line 1" in state["ruleError"]


def test_a_file_is_loaded_again_when_it_is_saved(with_action, write):
    client = with_action("print('old')")
    before = client.act("step")
    assert client.http.get(client.url).json["ruleVersion"] == before["ruleVersion"]
    write("mine.py", PYTHON.format("print('the new one')"))
    assert client.http.get(client.url).json["ruleVersion"] is None
    after = client.act("step")
    assert (before["firing"]["printed"], after["firing"]["printed"]) == ("old\n", "the new one\n")
    write("mine.py", "def (")
    state = client.get("state")
    assert "line 1: syntax error" in state["ruleError"] and "earlier" in state["ruleFallback"]
    assert client.http.get(client.url).json["ruleVersion"] == state["ruleVersion"]


@pytest.mark.parametrize(
    ("name", "broken", "mended"),
    [
        ("mine.py", "def (", PYTHON.format("self.reveal_square(1)")),
        ("mine.clp", '(defrule a "open', JESS.format("defrule", "(reveal-square 1)")),
    ],
)
def test_no_rule_plays_until_a_broken_file_is_mended(connect, write, name, broken, mended):
    client = connect(write(name, broken))
    client.act("case", name="1-subset.mine")
    state = client.act("step")
    assert f"{name}, line 1" in state["ruleError"] and state["stalled"] and not state["turn"]
    write(name, mended)
    state = client.act("step")
    assert (state["board"], state["ruleError"]) == ("H1HH1111", None)


def test_a_rule_file_that_is_missing_or_misnamed_ends_the_command(run, write):
    for path in ("missing.py", write("rules.txt", "")):
        ran = run("serve", "--keep", ".", "--no-browser", "--port", 0, "--rules", path)
        assert ran.status == 2 and str(path) in ran.err


@pytest.mark.parametrize("rules", [None, CLP])
def test_the_test_cases_show_which_rules_took_over(connect, rules):
    client = connect(rules)
    listed = client.act("rule", technique="subset", on=False)["rules"]
    assert list(dict.fromkeys(rule["technique"] for rule in listed)) == list(TECHNIQUES)
    assert {rule["technique"] for rule in listed if not rule["on"]} == {"subset", "guess"}
    cases = {case["name"]: case for case in client.get("score")["cases"]}
    assert {case["outcome"] for case in cases.values()} == {"solved"}
    took_over = {TECHNIQUE_OF[rule] for rule, _ in cases["1-subset.mine"]["rules"]}
    assert took_over and not took_over & {"one-number", "subset"}
    assert cases["shape-row.mine"]["rules"] == []


def test_one_tab_is_stuck_another_plays_on_and_stop_recovers_the_first(open_tab, serve, write):
    markup = "<img id=planted>"
    path = write("mine.py", STUCK["mine.py"])
    address = serve("--rules", path)
    stuck, other = open_tab(address), open_tab(address)
    stuck.case("1-subset")
    stuck.click(1)
    stuck.page.keyboard.press("s")
    expect(stuck.page.locator("#busy")).to_contain_text("Rule first is firing")
    other.case("4-overlap")
    other.press("Try all combinations")
    assert other.text("#card-title") == "1. combinations"
    stuck.page.reload()
    stuck.press("Stop")
    assert stuck.board() == "H1HH1111"

    other.press("Debug", "tab")
    path.write_text(PYTHON.format("pass"))
    expect(other.page.locator("#alert")).to_contain_text("The rules were loaded again")
    other.press("Time the rules on this game")
    assert "first" in other.text(".profile")
    renamed = PYTHON.replace("first", "second")
    path.write_text(renamed.format(f"print({markup!r}); self.reveal_square(0)"))
    expect(other.page.locator(".profile")).to_contain_text("second")
    expect(stuck.page.locator("#alert")).to_contain_text("The rules were loaded again")
    stuck.press("Step")
    stuck.press("Firings", "tab")
    assert stuck.text("#card-printed").strip() == stuck.text(".turn pre").strip() == markup
    assert stuck.labels()[0] == "the mine that was hit, wrong move"
    assert stuck.page.locator("#planted, #board .safe").count() == 0

    serve.started[-1].kill()
    serve.started[-1].wait()
    stuck.press("Rules", "tab")
    stuck.press("Reload rules")
    assert "does not answer" in stuck.text("#alert")
    serve("--port", address.rstrip("/").rpartition(":")[2])
    stuck.reload()
    stuck.press("Firings", "tab")
    assert stuck.text("#card-title") == "Lost" and stuck.text(".count") == "2 turns"


def test_while_the_engine_runs_fast_a_rule_is_unticked_and_an_error_stays(bench):
    bench.case("expert-1")
    bench.press("Rules")
    bench.press("Rules", "tab")
    bench.run("Fast")
    box = bench.page.get_by_role("checkbox", name="combinations", exact=True)
    box.click(delay=400)
    bench.page.evaluate(SEND, ["drop", "empty.mine", ""])
    expect(bench.page.locator("#alert")).to_contain_text("empty")
    bench.page.wait_for_timeout(300)
    assert bench.page.is_visible("#alert")
    bench.keys("e")
    bench.reload()
    bench.press("Rules", "tab")
    expect(box).not_to_be_checked()
