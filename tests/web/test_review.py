"""The Review panel."""

from playwright.sync_api import expect

from tests.review.recorder import Recorder

SUBSET = "0000 0000 *00* 000*"
FIELD = "4x4x3\nHHHH\nHHHH\nmHHm\nHHHm\n"


def lost():
    """A flag, a needless guess, a certain click and a blunder."""
    return Recorder.of(SUBSET).click(0).flag(11).click(12, 10, 8)


def test_a_replay_is_stepped_through_and_its_mistakes_jumped_to(bench):
    bench.send("drop", "game.rawvf", lost().rawvf(Player="<b>Ada</b>", Mode="Lucky"))
    expect(bench.page.locator("#card-title")).to_have_text("Click at (0, 0): the first click")
    assert bench.text(".review-verdict").startswith("You clicked (2, 0), which ")
    assert "by <b>Ada</b>" in bench.text("#panel")
    assert "moves mines" in bench.text("#panel")
    assert bench.board() == "H" * 16

    bench.press("Next mistake")
    assert bench.board() == "00001111HHHFHHHH"
    assert bench.text("#card-title") == "Click at (3, 0): a needless guess"
    assert "The simplest move was (2, 1)" in bench.text("#card-text")
    assert "your click" in bench.labels()[12]
    assert "best move" in bench.labels()[9]

    bench.press("Next click")
    assert bench.text("#card-title") == "Click at (2, 2): provably safe"
    bench.press("Why?")
    expect(bench.page.locator("#card-text")).to_contain_text("so (2, 2) is safe")

    bench.press("Next mistake")
    assert bench.text("#card-title") == "Click at (2, 0): a blunder"
    assert bench.page.get_by_role("button", name="Next mistake").is_disabled()
    bench.press("Next click")
    assert bench.board() == "00001111XH2F1HHm"

    bench.page.get_by_role("button", name="missed (2, 1)").first.click()
    assert bench.text("#card-title") == "Click at (3, 0): a needless guess"
    bench.press("Close the review")
    assert bench.board() == "00001111HHHHHHHH"


def test_a_position_of_a_replay_can_be_played_on(bench):
    bench.send("drop", "game.rawvf", lost().rawvf())
    bench.page.get_by_role("button", name="blunder").click()
    bench.press("Play from here")
    bench.click(9)
    assert bench.board() == "00001111H12F1HHH"
    bench.keys("z", "z")
    expect(bench.page.locator("#card-title")).to_have_text("Click at (0, 0): the first click")


def test_a_game_is_reviewed_when_it_ends_and_again_after_undo(bench):
    verdict = bench.page.locator(".review-verdict")
    bench.send("drop", "field.mine", FIELD)
    assert not bench.page.get_by_role("tab", name="Review").is_visible()
    bench.click(8)
    expect(verdict).to_contain_text("You clicked (2, 0), which ")
    assert bench.text("#card-title") == "Lost"
    bench.press("Previous mistake")
    assert bench.text("#card-title") == "Click at (2, 0): a blunder"
    bench.keys("z")
    assert not bench.page.get_by_role("tab", name="Review").is_visible()
    bench.click(15)
    expect(verdict).to_contain_text(
        "You clicked (3, 3), which was 75% safe. You did not need to guess"
    )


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
