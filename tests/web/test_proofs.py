"""Firings as they are drawn and listed: letters, steps, and derivations folded away."""

import re

from playwright.sync_api import expect


def firings(client, case, **params):
    state = client.act("case", name=case)
    while not state["outcome"]:
        state = client.act("step", **params)
        yield state["firing"]


def test_numbers_are_lettered_in_the_order_that_the_words_name_them(client):
    pairs = 0
    for firing in firings(client, "expert-1.mine"):
        named = re.findall(r"[Tt]he \d at \((\d+), (\d+)\)", firing["why"])
        ids = list(dict.fromkeys(int(row) * 30 + int(col) for row, col in named))
        assert firing["numbers"] == ids and len(firing["sets"]) == len(ids)
        pairs += len(ids) == 2
    assert pairs > 5


def test_step_and_undo_pass_over_derivations_unless_they_are_asked_for(client):
    every = list(firings(client, "7-chain.mine", derivations=True))
    moves = [firing for firing in every if firing["moves"]]
    assert len(moves) < len(every) and list(firings(client, "7-chain.mine")) == moves
    assert all(firing["asserted"] for firing in every if "asserts" in firing["why"])
    client.act("goto", turn=moves[0]["step"])
    assert client.act("undo")["turn"] == 0 and client.act("redo")["firing"] == moves[0]

    link = client.get("history")["entries"][0]
    assert link["derivation"] and not link["idle"]


def test_derivations_that_led_nowhere_share_one_line(client):
    every = list(firings(client, "6-combinations.mine", derivations=True))
    entries = client.get("history")["entries"]
    assert entries[0]["idle"] and entries[0]["turn"] > 1 and entries[1]["rule"] == "combinations"
    covered = [turn for each in entries for turn in range(each["first"], each["turn"] + 1)]
    assert covered == list(range(1, len(every) + 1))
    assert len(client.get("history", derivations=True)["entries"]) == len(every)


def test_after_undo_a_step_repeats_itself_and_the_hint_is_that_step(client):
    client.act("case", name="expert-1.mine")
    for _ in range(8):
        hint, firing = client.act("hint")["hint"], client.act("step")["firing"]
        facts = client.get("facts")
        assert all(hint[key] == firing[key] for key in ("step", "rule", "numbers"))
        client.act("undo")
        assert client.act("step")["firing"] == firing and client.get("facts") == facts


def test_a_filter_takes_a_line_as_the_page_shows_it(client):
    client.act("case", name="1-subset.mine")
    ((line, _),) = client.get("facts", filter="f-6 (MineSquare")["lines"]
    assert line.startswith("f-6 ")


def test_a_proof_is_drawn_step_by_step_and_a_group_lights_its_squares(bench):
    page = bench.page

    def marked(label):
        return [square for square, each in enumerate(bench.labels()) if label in each]

    bench.case("7-chain")
    bench.press("Step")
    whole = bench.labels()
    bench.press("Show the steps")
    assert bench.text("#card-text") == "A puts exactly 1 mine in a."
    assert (marked("number A"), marked("box a"), marked("box b")) == ([3], [6, 7], [])
    bench.keys("Enter", "]")  # The button keeps the focus.
    assert (marked("number C"), marked("box b"), marked("safe")) == ([0], [1, 5], [4])
    assert bench.text("#s4") == "" and bench.text("#card-chip") == "chain"
    bench.press("Whole proof")
    assert bench.labels() == whole
    assert page.locator(".layer text").all_text_contents() == ["A:1", "B:2", "C:1", "a: 1", "b: 1"]
    page.locator("#card-text .letter").get_by_text("b", exact=True).hover()
    assert page.eval_on_selector_all(".cell.lit", "all => all.map(c => c.id)") == ["s1", "s5"]
    bench.press("Rules")
    page.locator(".turn.derivation", has_text="chain-start").first.click()
    bench.press("Facts", "tab")
    page.locator(".line", has_text="(Group (squares 1 5)").hover()
    expect(page.locator(".cell.lit")).to_have_count(2)
    assert marked("group") == [1, 5]


def test_why_a_square_is_safe_gives_every_step_that_it_builds_on(client):
    client.act("open", b"7x2x3\nHHHHHHH\nHH121HH\n", name="wall.mine")
    first, last = client.get("odds", square=3)["proofs"]
    assert (first["title"], first["squares"], first["mine"]) == ("1-2-1", [4], True)
    assert (last["title"], last["squares"], last["earlierMines"]) == ("one number", [3], [4])


def test_the_hint_about_a_wrong_flag_is_drawn_with_boxes(client):
    client.act("case", name="7-chain.mine")
    client.act("flag", square=4)
    (proof,) = client.act("hint")["hint"]["proofs"]
    assert (proof["title"], proof["squares"]) == ("chain", [4])
