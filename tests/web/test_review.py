"""The Review panel."""

import pytest

from tests.review.recorder import Recorder

SUBSET = "0000 0000 *00* 000*"
FIELD = "4x4x3\nHHHH\nHHHH\nmHHm\nHHHm\n"


def lost():
    """A flag, a needless guess, a certain click and a blunder."""
    return Recorder.of(SUBSET).click(0).flag(11).click(12, 10, 8)


def test_a_replay_opens_at_its_loss_and_every_control_acts_on_the_click_on_show(bench):
    page = bench.page
    bench.case("1-subset")
    bench.send("drop", "game.rawvf", lost().rawvf(Player="<b>Ada</b>", Mode="Lucky"))
    assert bench.text("#card-title") == "Click at (2, 0): a blunder"
    assert bench.board() == "00001111HH2F1HHH"
    assert bench.text(".review-verdict").startswith("You clicked (2, 0), which ")
    assert "by <b>Ada</b>" in bench.text("#panel") and "moves mines" in bench.text("#panel")
    assert page.get_by_role("button", name="Next mistake").is_disabled()
    bench.press("Next click")
    assert bench.board() == "00001111XH2F1HHm"
    bench.keys(",", ",")
    assert bench.text("#card-title") == "Click at (2, 2): provably safe"
    bench.press("Why?")
    assert "safe" in bench.text("#card-text")

    bench.press("Previous mistake")
    bench.reload()
    assert bench.text("#card-title") == "Click at (3, 0): a needless guess"
    assert bench.board() == "00001111HHHFHHHH" and "your click" in bench.labels()[12]
    bench.press("Odds")
    assert bench.labels()[8] == "certainly a mine"
    bench.press("Odds")
    bench.press("Hint")
    assert bench.text("#card-title").startswith("Hint")
    bench.press("Edit position")
    assert bench.board() == "00001111HHHFHHHH"
    bench.press("Cancel")

    # A move plays on from there, and Undo returns to the review.
    bench.click(9)
    assert bench.board() == "00001111H1HFHHHH"
    bench.press("Undo")
    assert bench.text("#card-title") == "Click at (3, 0): a needless guess"
    bench.press("Close the review")
    assert bench.board() == "HHHH1111" and page.get_by_role("tab", name="Review").is_hidden()

    # A game is reviewed when it ends, and again if it ends otherwise after Undo.
    bench.send("drop", "field.mine", FIELD)
    bench.click(8)
    assert bench.text(".review-verdict").startswith("You clicked (2, 0), which ")
    assert bench.text("#card-title") == "Lost"
    bench.press("Previous mistake")
    assert bench.text("#card-title") == "Click at (2, 0): a blunder"
    bench.press("Close the review")
    bench.keys("z")
    bench.click(15)
    assert bench.text(".review-verdict").startswith("You clicked (3, 3), which ")


@pytest.mark.parametrize("step", range(1, 6))
def test_each_request_is_about_the_step_on_show(client, step):
    client.act("open", lost().rawvf(), name="game.rawvf")
    review = client.get("review")
    symbols = list(review["start"])
    for square, symbol in (pair for each in review["steps"][:step] for pair in each["changes"]):
        symbols[square] = symbol
    client.act("review-show", step=0)
    state = client.act("review-show", step=step)
    assert state["board"] == "".join(symbols) and state["reviewed"]["step"] == step
    assert "".join(client.get("draft")["draft"]["lines"]) == state["board"]
    assert client.get("review") == review and len(state["sheets"]) == 2
    assert client.act("open", client.get("save"))["board"] == state["board"]


def test_a_wrong_flag_is_a_moment_of_the_review(client):
    client.act("open", Recorder.of(SUBSET).click(0).flag(9).click(10).rawvf(), name="game.rawvf")
    (moment,) = client.get("review")["steps"][1]["moments"]
    assert moment["label"] == "wrong flag" and 9 in moment["proofs"][-1]["squares"]


def test_a_played_game_and_a_line_tried_in_its_review_are_both_kept(connect, tmp_path):
    client = connect(folder=tmp_path)
    client.act("open", FIELD, name="field")
    client.act("step")
    played, review = client.act("reveal", row=3, col=3), client.get("review")
    client.act("review-show", step=0)
    tried = client.act("flag", row=2, col=0)
    assert tried["reviewed"] == {"game": played["reviewed"]["game"], "step": None}
    client.act("review-show", step=1)
    again = connect(folder=tmp_path, key=client.key)
    assert again.get("review") == review
    for state in (played, tried):
        assert again.act("goto", sheet=state["sheet"])["board"] == state["board"]
    assert again.act("review-play", step=0)["review"] is None


def test_a_replay_outlives_the_server(connect, tmp_path):
    client = connect(folder=tmp_path)
    assert client.act("open", lost().evf("Ada"), name="game.evf")["review"] == "replay"
    before = client.get("review")
    assert before["about"] == "4 x 4, 3 mines, lost, by Ada"
    assert connect(folder=tmp_path, key=client.key).get("review") == before


def test_bad_requests_get_clear_errors(client):
    assert "nothing to review" in str(client.get("review"))
    assert "it crashed" in str(client.act("open", lost().avf()[:40], name="game.avf"))
    client.act("open", lost().rawvf(), name="game.rawvf")
    assert "no step 99" in str(client.get("review-proof", step=99))
