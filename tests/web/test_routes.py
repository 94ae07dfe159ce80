"""The page's requests get the same guards and answers as the commands."""

import re
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from tests.support.fields import case_path


def deal(client, seed, *flags):
    client.act("new", rows=9, cols=9, mines=10, noGuess=True, needs="subset", seed=seed)
    for row, col in flags:
        client.act("flag", row=row, col=col)


def run_engine(client, anyway=False):
    """Ask for steps as the page does with the engine on, and return the reply that ends them."""
    state = client.act("step", running=True, anyway=anyway)
    while not any(map(state.get, ("outcome", "doubt", "paused", "stalled"))):
        state = client.act("step", running=True)
    return state


def test_all_combinations_asks_about_a_flag_before_it_moves_on_it(client):
    deal(client, 5, (5, 0))
    state = client.act("combinations")
    assert (state["outcome"], state["turn"], state["doubt"]["flags"]) == (None, 1, [45])
    assert state["doubt"]["canGoOn"] and "flag at (5, 0)" in state["doubt"]["text"]
    assert client.act("combinations", anyway=True)["outcome"] == "lost"


def test_all_combinations_names_a_flag_that_no_layout_fits(client):
    deal(client, 5, (0, 5))
    for anyway in (False, True):
        doubt = client.act("combinations", anyway=anyway)["doubt"]
        assert (doubt["flags"], doubt["wrong"], doubt["canGoOn"]) == ([5], [5], False)
        assert "The flag at (0, 5) is wrong" in doubt["text"]
    client.act("lift", squares=5)
    assert client.act("combinations")["firing"]["rule"] == "combinations"


def test_run_until_asks_the_same_question_as_step(client):
    client.act("case", name="1-subset.mine")
    client.act("flag", row=0, col=1)
    state = client.act("debug-run", row=0, col=0)
    assert state["outcome"] is None and state["doubt"] == client.act("step")["doubt"]
    assert state["doubt"]["flags"] == [1]


def test_run_until_stays_where_it_stopped(client):
    client.act("case", name="1-subset.mine")
    first, second = (client.act("debug-run", row=0, col=0) for _ in range(2))
    assert "about to change (0, 0)" in first["paused"] and first == second


def test_consent_covers_only_the_flags_that_were_named(client):
    deal(client, 4, (6, 1), (2, 2))
    first = run_engine(client)["doubt"]["flags"]
    state = run_engine(client, anyway=True)
    assert state["outcome"] is None and sorted(first + state["doubt"]["flags"]) == [20, 55]


def test_consent_ends_with_the_players_next_move(client):
    client.act("case", name="1-subset.mine")
    client.act("flag", row=0, col=1)
    assert client.act("step", anyway=True)["doubt"], "nothing was asked yet"
    assert client.act("step", anyway=True)["outcome"] == "lost"
    client.act("undo")
    assert client.act("step")["doubt"]


def test_the_flags_that_came_with_a_minefield_are_trusted(client):
    client.act("case", name="3-intersection.mine")
    assert not client.act("hint")["doubt"]
    assert client.act("step")["firing"]["rule"] == "intersection"
    assert run_engine(client)["outcome"] == "solved"


def test_a_minefield_with_a_wrong_flag_has_its_flags_doubted(client):
    client.act("open", "4x2x2\nmFHm\n1111\n")
    assert client.act("step")["doubt"]["wrong"] == [1]


@pytest.mark.parametrize("burst", [False, True])
def test_a_breakpoint_on_the_very_first_rule_stops_the_engine_once(client, burst):
    client.act("case", name="1-subset.mine")
    client.act("debug-break", rule="subset-safe", on=True)
    state = client.act("step", running=True, burst=burst)
    assert state["turn"] == 0 and "subset-safe is next" in state["paused"]
    assert run_engine(client)["outcome"] == "solved"


SILENT = """from rules import *
class Mine(BuiltinRules):
    @Rule(
        AS.group << Group(),
        TEST(lambda group: group.least > length(group.unknowns)),
    )
    def full_group(self, group):
        self.conclude_that(mines=group.unknowns)
    @Rule(MineSquare(id=1, status=UNKNOWN))
    def group_of_one(self):
        self.declare_logical(Group(squares=(1,), least=1, most=1))
"""


def test_why_not_names_the_faulty_test_of_a_silent_rule_at_any_moment(connect, run, write):
    path, field = write("mine.py", SILENT), case_path(2)
    question = "why-not", "full-group", field, "--rules", path, "--json", "--after", 1
    (expected,) = run(*question).records
    client = connect(rules=path)
    client.act("case", name=field.name)
    while True:
        before = client.get("facts")
        verdict = client.get("debug-why-not", rule="full-group")
        assert (verdict["blocked_by"], verdict["miss"]["text"]) == (1, expected["miss"]["text"])
        assert client.get("facts") == before
        if client.get("state")["outcome"]:
            break
        client.act("step", derivations=True)
    typed = run("play", field, "--rules", path, stdin="why-not full-group")
    assert re.search(r"^> +5 +0 +TEST", typed.out, re.MULTILINE)


PRINTS = """import os, time
from rules import *
class Mine(BuiltinRules):
    @Rule(MinefieldVariables(), salience=9)
    def first(self):
        print("from the first")
    @Rule(MinefieldVariables(), salience=8)
    def second(self):
        print("from the second")
        open({started!r}, "w").close()
        {ending}
"""


@pytest.mark.parametrize("ending", ["time.sleep(600)", "os._exit(3)", "exit()", "1 / 0"])
def test_what_a_rule_printed_before_it_failed_is_shown_under_that_rule(
    connect, write, tmp_path, ending
):
    started = tmp_path / "started"
    client = connect(rules=write("prints.py", PRINTS.format(started=str(started), ending=ending)))
    client.act("step")
    with ThreadPoolExecutor(1) as pool:
        reply = pool.submit(client.act, "step")
        while "sleep" in ending and not wait([reply], 0.05).done:
            if started.exists():
                client.http.application.test_client().post(f"{client.url}/stop")
    assert (reply.result()["rule"], reply.result()["printed"]) == ("second", "from the second\n")
    state = client.get("state")
    assert (state["firing"]["printed"], state["printed"]) == ("from the first\n", "")
