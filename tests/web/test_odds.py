"""Advice from the numbers: the odds, their reasons, and a player's flags."""

import re

import pytest
from playwright.sync_api import expect

from agent import Position, new
from agent.formats import native
from tests.support import brute


@pytest.mark.parametrize("seed", range(1, 11))
def test_with_any_one_wrong_flag_neither_hint_nor_odds_calls_a_mine_safe(client, seed):
    field = new(9, 9, 10, seed=seed, no_guess=True)
    status = field.position.status
    beside = {s for n in range(81) if status[n] > 0 for s in brute.around(9, 9, n) if status[s] < 0}
    client.act("open", native.write([field]))
    assert beside - field.mine_ids
    for square in beside - field.mine_ids:
        client.act("flag", row=square // 9, col=square % 9)
        told, odds = client.act("hint"), client.get("odds")
        moves = told["hint"]["moves"]
        safe = {move["square"] for move in moves if move["action"] == "reveal" and move["certain"]}
        safe |= {int(each) for each, risk in odds["risks"].items() if risk == 0}
        assert safe and safe.isdisjoint(field.mine_ids) and odds["best"] not in field.mine_ids
        assert odds["wrong"] + odds["unproven"] == [square]
        assert not odds["wrong"] or told["doubt"]["wrong"] == [square]
        client.act("undo")


def test_every_reason_is_listed_with_the_safe_squares_first(client):
    client.act("open", native.write([Position.from_rows(["H" * 91, "1" * 91], 31)]))
    reasons = client.get("odds")["reasons"]
    kinds = [reason["mine"] for reason in reasons]
    assert len(reasons) > 20 and kinds == sorted(kinds)
    assert sorted(square for reason in reasons for square in reason["squares"]) == list(range(91))


def test_guesses_are_ranked_and_a_50_50_is_marked(client):
    client.act("open", "4x2x2\nH1HH\nH1HH")
    odds = client.get("odds")
    assert odds["guesses"][0]["squares"] == [odds["best"]] and len(odds["guesses"]) > 1
    client.act("open", "2x2x1\nH1\nH1")
    odds = client.get("odds")
    assert odds["fifties"] == [[0, 2]] and odds["dead"] == [0, 2]
    assert "50/50" in client.get("odds", square=0)["why"]


def test_the_odds_come_before_the_guess_and_any_square_can_be_questioned(client):
    client.act("open", "4x4x4\n" + "HHHH\n" * 4)
    quick, odds = client.get("odds", quick=True), client.get("odds")
    assert quick["pending"] and quick["best"] is None and quick["risks"] == odds["risks"]
    assert not odds["pending"] and odds["best"] == 1
    corner = client.get("odds", square=0)
    assert (corner["verdict"], corner["rival"]) == ("fine", 1)
    assert corner["table"][0] == ["", "(0, 0)", "(0, 1)"]
    assert ["Layouts won, of 1,820", "949", "961"] in corner["table"]


def test_past_the_budget_the_odds_are_marked_as_estimates(connect):
    client = connect(budget=1)
    client.act("case", name="6-combinations.mine")
    odds = client.get("odds")
    assert odds["estimated"] and "estimates" in odds["summary"]
    assert odds["risks"] and all(0 < risk < 1 for risk in odds["risks"].values())
    assert "estimated" in client.get("odds", square=0)["why"]


def test_flags_count_as_mines_only_when_they_are_trusted(client):
    client.act("open", "3x1x1\nF1H")
    assert client.get("odds")["risks"] == {"0": 0.5, "2": 0.5}
    trusting = client.get("odds", trust=True)
    assert trusting["risks"] == {"2": 0} and "unproven flag at (0, 0)" in trusting["why"]


def test_part_of_a_board_is_explained_in_its_own_squares(client):
    client.act("open", "5x2x?\nHHHHH\n~121~\n# cut top,left")
    odds, told = client.get("odds"), client.get("odds", square=2)
    assert (
        odds["risks"] == {"0": 0, "1": 1, "2": 0, "3": 1, "4": 0} and "no odds" in odds["summary"]
    )
    assert told["title"] == "(0, 2) is safe" and 2 in told["proofs"][-1]["squares"]
    assert {number for proof in told["proofs"] for number in proof["numbers"]} <= {6, 7, 8}


def test_the_odds_do_not_wait_for_the_guess_and_a_late_answer_is_dropped(bench):
    page, held = bench.page, []

    def answer_after(button):
        page.click(button)
        held.pop().continue_()
        bench.rest()

    def wait_for_request():
        while not held:
            page.wait_for_timeout(10)

    bench.send("paste", None, "4x4x4\n" + "HHHH\n" * 4)
    page.route(re.compile(r"/odds\?(?!.*quick)"), lambda route: held.append(route))
    page.click("#odds")
    expect(page.locator("#s0")).to_have_text("25")
    assert "Looking for the best guess" in bench.text("#card")
    wait_for_request()
    answer_after("#size")
    assert bench.text("#card-title") == "Best move: (0, 1)"

    page.click("#s0")
    wait_for_request()
    answer_after("#odds")
    assert bench.text("#card-title") == "A position"

    bench.press("Edit position")
    bench.send("paste", None, "4x2x2\nHHHH\n1411")
    page.route("**/odds?*", lambda route: held.append(route))
    page.click("#edit-analyse")
    wait_for_request()
    answer_after("#edit-cancel")
    assert bench.board() == "H" * 16 and bench.text("#card-title") == "A position"


def test_advice_puts_a_wrong_flag_first_and_compares_two_guesses(bench):
    page, title = bench.page, bench.page.locator("#card-title")
    bench.deal(Seed=8)
    bench.click(38, "right")
    for advice in ("Hint", "Odds", "Odds"):
        bench.press(advice)
        assert title.inner_text().endswith("flag: (4, 2)")

    # With the odds on, a firing and a stall are still shown.
    bench.case("4-overlap")
    bench.press("Odds")
    bench.press("Step")
    assert title.inner_text().startswith("1. ") and "Best move" in bench.text("#card-note")
    bench.send("paste", None, "2x2x1\nm1\nH1")
    bench.keys("s", "s")
    assert "stalled" in title.inner_text() and "50.0% chance of a mine" in bench.labels()[0]

    bench.send("paste", None, "4x4x4\n1HHH\nHHHH\nHHHH\nHHHH")
    best = page.locator("#board .best").get_attribute("aria-label")[:6]
    bench.click(5)
    assert page.locator(".compare tr:first-child th").all_inner_texts() == ["(1, 1)", best]

    # A drawn proof names the flags that it trusts.
    bench.send("paste", None, "3x1x1\nF1H")
    bench.press("Odds", "tab")
    page.check("#trust")
    bench.press("Draw the proof")
    assert title.inner_text() == "(0, 2) is safe" and "flag at (0, 0)" in bench.text("#card")
    page.uncheck("#trust")

    # A hint at a stall stays, though the engine is on.
    bench.press("Odds")
    bench.send("paste", None, "2x2x1\nm1\nH1")
    bench.run()
    expect(title).to_have_text("The engine has stalled")
    bench.press("Hint")
    page.wait_for_timeout(200)
    assert title.inner_text() == "Hint: guess"
    expect(page.get_by_role("switch")).to_be_checked()

    # The editor has its own odds, and takes part of a board.
    bench.press("Edit position")
    bench.send("paste", None, "4x2x2\nHHHH\n1111")
    bench.press("Analyse")
    page.hover("#s3")
    assert bench.text("#where") == "(0, 3), certainly a mine"
    page.locator("#edit-mines").fill("")
    page.get_by_label("right", exact=True).check()
    bench.press("Analyse")
    assert bench.labels()[2:4] == ["certainly safe, best move", "hidden"]
    page.locator(".reason").first.click()
    expect(title).to_have_text("(0, 2) is safe")
    bench.press("Use this board")
    assert bench.text("#size") == "2 × 4, total of mines not known, cut off at the right"
    bench.press("Facts", "tab")
    assert "need a whole board" in bench.text("#panel-error") and not page.locator(".line").count()
