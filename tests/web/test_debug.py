"""The Debug panel."""

from playwright.sync_api import expect

from tests.support.fields import ROOT

CLP = ROOT / "rules/minesweeper.clp"


def open_case(client, name):
    return client.act("open", data=(ROOT / "testcases" / name).read_bytes(), name=name)


def test_why_not_breakpoints_the_trace_and_the_profile(bench):
    page, title = bench.page, bench.page.locator("#card-title")

    def choose(rule):
        page.get_by_label("Rule", exact=True).select_option(rule)
        expect(title).to_contain_text(rule)

    bench.case("1-subset")
    bench.press("Rules")
    bench.press("Debug", "tab")
    choose("all-mines")
    assert "a.missing == length" in bench.text(".conditions .blocks")
    assert "nearest miss" in bench.labels()[4] and "A's set" in bench.labels()[1]

    # No click makes a move while a square is being picked.
    bench.press("Pick a square")
    bench.click(3, "right")
    bench.click(3)
    assert "square 7 at (1, 3)" in bench.text("#card-text") and bench.board() == "HHHH1111"
    bench.press("Forget (0, 3)")
    bench.press("Step")
    assert title.inner_text() == "all-mines fires next"

    # The panel hides neither a hint nor a question.
    bench.press("Pick a square")
    bench.press("Hint")
    assert title.inner_text().startswith("Hint")
    bench.case("1-subset")
    bench.click(1, "right")
    bench.press("Step")
    assert title.inner_text() == "Wrong flag: (0, 1)"
    bench.press("Lift the flag")
    assert page.locator("#card:focus-within").count() == 1

    bench.press("Time the rules on this game")
    assert "subset-safe" in bench.text(".profile") and "Match ms" in bench.text(".profile")
    bench.press("rules", "checkbox")
    bench.press("Pick a square")
    bench.click(0)
    bench.press("Run until (0, 0) is about to change")
    assert "is about to change (0, 0)" in bench.text("#card") and bench.board()[0] == "H"
    assert "FIRE 1 subset-safe" in bench.text(".trace")
    before = bench.text(".trace")
    bench.press("Step")
    after = bench.text(".trace")
    assert bench.board()[0] == "F" and after != before
    for button, trace in [("Undo", before), ("Redo", after)]:
        bench.press(button)
        assert bench.text(".trace") == trace

    bench.case("1-subset")
    choose("all-safe")
    bench.press("Stop before this rule", "checkbox")
    bench.run()
    expect(page.locator("#card")).to_contain_text("breakpoint: all-safe is next")
    assert "H" in bench.board() and bench.board() != "HHHH1111"
    bench.run()
    expect(page.locator("#left")).to_have_text("Solved")


def test_the_trace_follows_undo_and_redo_and_has_the_players_moves(client):
    open_case(client, "1-subset.mine")
    for kind in ("rules", "facts"):
        client.act("debug-watch", kind=kind, on=True)
    start = client.get("debug-trace")["lines"]
    client.act("step")
    once = client.get("debug-trace")["lines"]
    assert once[len(start)].startswith("FIRE 1 ") and len(once) > len(start) + 2
    client.act("undo")
    assert client.get("debug-trace")["lines"] == start
    client.act("step")
    assert client.get("debug-trace")["lines"] == once
    client.act("flag", row=0, col=0)
    flagged = client.get("debug-trace")["lines"]
    assert "(status -2)" in "".join(flagged[len(once) :])
    for action, lines in [("undo", once), ("undo", start), ("redo", once), ("redo", flagged)]:
        client.act(action)
        assert client.get("debug-trace")["lines"] == lines
    client.act("goto", turn=0)
    client.act("flag", row=0, col=3)
    assert "FIRE" not in "".join(client.get("debug-trace")["lines"])


def test_a_jess_file_is_debugged_too_and_its_own_break_and_watch_hold(connect, write):
    text = CLP.read_text(encoding="utf-8") + "(set-break all-safe) (watch rules)"
    client = connect(rules=write("break.clp", text))
    open_case(client, "1-subset.mine")
    assert client.get("debug-why-not", rule="all-safe")["drawn"][0]["unknowns"]
    while not (state := client.act("step", running=True)).get("paused"):
        assert not state["outcome"]
    assert "all-safe is next" in state["paused"]
    assert len(client.get("debug-trace")["lines"]) == state["turn"]
    assert sum(row["moves"] for row in client.get("debug-profile")["rules"]) > 0


def test_bad_requests_are_refused_in_words(client):
    assert "did you mean all-safe" in client.get("debug-why-not", rule="alsafe")["text"]
    assert "cannot be watched" in client.act("debug-watch", kind="mines", on=True)["text"]
    assert "(99, 0)" in client.act("debug-run", row=99, col=0)["text"]
