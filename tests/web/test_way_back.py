"""Nothing replaces a game or a draft without a way back."""

import pytest

from agent import load
from tests.support.fields import case

MINES_ONLY = "3x2x1\nHHH\nHHm\n# a corner"


def in_mid_game(client):
    client.act("case", name="expert-1.mine")
    return [client.act("step") for _ in range(3)][-1]


def same_game(one, other):
    return all(one[key] == other[key] for key in ("name", "board", "turn", "firing"))


@pytest.mark.parametrize(
    ("action", "request_"),
    [
        ("case", {"name": "1-subset.mine"}),
        ("new", {"rows": 9, "cols": 9, "mines": 10, "seed": 1}),
        ("open", {"data": MINES_ONLY}),
        ("open", {"data": "3x1x1\nH1H"}),
    ],
)
def test_undo_goes_back_to_the_board_before_and_redo_returns(client, action, request_):
    before = in_mid_game(client)
    opened = client.act(action, **request_)
    assert opened["board"] != before["board"] and opened["canUndo"]
    assert same_game(client.act("undo"), before)
    assert client.act("undo")["turn"] == 2 and same_game(client.act("redo"), before)
    assert client.act("redo")["board"] == opened["board"]


def test_a_played_board_outlasts_many_that_were_only_looked_at(client):
    before = in_mid_game(client)
    for _ in range(30):
        sheets = client.act("case", name="1-subset.mine")["sheets"]
    assert len(sheets) < 30 and same_game(client.act("goto", sheet=before["sheet"]), before)


def test_a_stray_paste_or_an_unchanged_draft_leaves_the_game(client):
    before = in_mid_game(client)
    for scrap in ("0", "...", "1x1x0\n0"):
        assert "no mine to find" in client.act("open", scrap, stray=True)["text"]
    for kind in ("position", "minefield"):
        draft = client.get("draft", kind=kind)["draft"]
        assert same_game(client.act("use", draft, name=draft["name"]), before)


def test_a_minefield_is_saved_as_it_was_drawn(client):
    client.act("open", MINES_ONLY, name="corner.mine")
    draft = client.get("draft", kind="minefield")["draft"]
    state = client.act("use", {**draft, "lines": ["mHH", "HHH"]}, name=draft["name"])
    assert state["name"] == "corner.mine" and state["board"] != "HHHHHH"
    assert client.get("save") == b"3x2x1\nmHH\nHHH\n# a corner\n"


@pytest.mark.parametrize(
    "change",
    [{"mines": 99}, {"lines": ["H9"]}, {"lines": []}, {"mines": "x"}, {"cut": ["up"]}, {"kind": 0}],
)
def test_a_fault_in_a_draft_names_no_flag_and_no_line(client, change):
    client.act("case", name="1-subset.mine")
    draft = {**client.get("draft")["draft"], "lines": ["HH", "H"], **change}
    if "lines" not in change and "kind" not in change:
        draft["lines"] = ["HH"]
    text = client.act("use", draft)["text"]
    assert "--" not in text and "line" not in text


def test_a_file_is_checked_in_the_editor_as_it_is_outside_it(client):
    assert "no mine to find" in client.act("draft", "...", stray=True)["text"]
    impossible = "4x2x2\nHHHH\n1411"
    conflict = client.act("draft", impossible)["conflict"]
    assert conflict == client.act("open", impossible)["conflict"] and [1, 1] in conflict["squares"]


@pytest.mark.parametrize(
    "comment", ["cut left", "start 9,9", " lost at 0,0", "doubt 0,0", "\\cut top", "\\other"]
)
@pytest.mark.parametrize("kind", ["position", "minefield"])
def test_a_comment_stays_a_comment(client, kind, comment):
    client.act("case", name="1-subset.mine")
    draft = {**client.get("draft", kind=kind)["draft"], "comment": comment}
    client.act("use", draft, name="commented")
    for format in ("mine", "mine-js", "mine-java"):
        state = client.act("open", client.get("save", format=format), format=format)
        assert (state["comments"], state["cut"]) == ([comment.strip()], [])
        assert state["board"] == "HHHH1111" and not state.get("outcome")
        client.act("undo")


def test_the_editor_keeps_the_game_and_the_draft(bench):
    page = bench.page

    def columns(count):
        page.locator("#edit-cols").fill(str(count))
        page.locator("#edit-cols").blur()

    # An impossible position opens in the editor, and the game waits.
    bench.case("4-overlap")
    bench.press("Step")
    played = bench.labels()
    bench.send("paste", None, "4x2x2\nHHHH\n1411")
    assert bench.labels()[5] == "4, in conflict" and "4 at (1, 1)" in bench.text("#card-text")
    bench.press("Cancel")
    bench.case("1-subset")
    page.locator(".sheet", has_text="4-overlap").click()
    bench.rest()
    assert bench.labels() == played

    # A position is edited and analysed.
    bench.case("1-subset")
    bench.press("Edit position")
    bench.press("3")
    bench.click(5)
    bench.press("Analyse")
    assert "No layout" in bench.text("#card-text") and bench.labels()[5] == "3, in conflict"
    bench.click(5)
    bench.keys("2", "ArrowRight", "2", "a")
    assert bench.labels()[1:3] == ["certainly a mine"] * 2
    columns(2)
    assert bench.board() == "HH12"
    columns(5)
    assert bench.board() == "HHHHH1221H"

    # Files become the draft, and the draft outlasts a reload with its undo.
    bench.send("drop", "impossible.mine", "4x2x2\nHHHH\n1411\n# a comment")
    assert bench.labels()[5] == "4, in conflict"
    bench.press("Clear the board")
    assert [page.input_value(each) for each in ("#edit-name", "#edit-comment")] == ["", ""]
    bench.send("paste", None, "3x1x1\nH1H")
    bench.send("paste", None, "...")
    assert "no mine to find" in bench.text("#alert")
    page.get_by_label("Comment").fill("a row")
    bench.click(0, "right")
    bench.keys("f")
    bench.reload()
    assert bench.board() == "F1H"
    bench.keys("z")
    bench.press("Save")
    assert bench.download("Save file").path().read_text() == "3x1x1\nH1H\n# a row\n"
    bench.press("Cancel")
    assert bench.board() == "HHHH1111"
    bench.press("Edit position")
    bench.press("Undo")
    assert bench.board() == "H1H"

    # A position keeps its numbers as a guide to a minefield.
    bench.send("drop", "guide.mine", "4x2x2\nHHHH\n1111")
    bench.press("Edit minefield")
    bench.click(0)
    assert ["does not match" in label for label in bench.labels()[4:]] == [False, False, True, True]
    bench.click(3)
    bench.press("Use this board")
    bench.press("Save")
    saved = bench.download("Save file")
    assert saved.suggested_filename == "guide.mine" and load(saved.path()) == case(1)

    # The game's own minefield is edited and played.
    bench.press("Edit position")
    bench.press("Edit minefield")
    assert bench.board() == "mHHm1111"
    columns(3)
    bench.click(2)
    bench.press("Use this board")
    bench.keys("c")
    assert bench.board() == "F2F121"
