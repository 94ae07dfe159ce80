"""The page's requests get the same guards and answers as the commands."""

import pytest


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
