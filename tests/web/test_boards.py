"""Getting boards in and out, and the page as a whole, in a real browser."""

import pytest
from playwright.sync_api import expect

from agent import load, new
from agent.formats.registry import readable, writable
from tests.support.fields import case, case_path


def test_a_new_game_comes_from_a_preset_or_any_size(bench):
    bench.deal("Expert", Seed=3)
    assert bench.board() == "".join(new(16, 30, 99, seed=3, no_guess=True).position.to_rows())
    bench.deal(guessing=True, Rows=5, Columns=7, Mines=35)
    assert "cannot hold 35 mines" in bench.text("#new-dialog .error")
    bench.page.get_by_role("dialog").get_by_label("Mines").fill("9")
    bench.press("Start")
    assert bench.board() == "".join(new(5, 7, 9, seed=3).position.to_rows())


def test_a_file_opens_by_dialog_drop_or_paste_and_saves(bench):
    bench.press("Open")
    bench.page.get_by_label("A file").set_input_files(case_path(5))
    bench.press("Open board")
    assert bench.board() == "1HH2HHF21"
    bench.press("Save")
    saved = bench.download("Save file")
    assert saved.suggested_filename == "5-mine-count.mine" and load(saved.path()) == case(5)
    bench.send("drop", "row.mine", "3x1x1\n1mH")
    assert (bench.text("#name"), bench.board()) == ("row.mine", "1HH")
    bench.send("paste", None, "9x9:4,4,mb071b49fbd1cb6a0d5868")
    assert bench.text("#size") == "9 × 9, 10 mines"


@pytest.mark.parametrize(
    ("text", "message"),
    [("4x2x2\nmHHm\n111", "line 3"), ("600x600x1", "250,000"), ("H" * (4 * 2**20 + 1), "4 MB")],
    ids=["ragged", "too many squares", "too many bytes"],
)
def test_a_bad_upload_shows_its_message_and_leaves_the_game(bench, text, message):
    bench.case("1-subset")
    bench.press("Step")
    bench.send("drop", "bad.mine", text)
    expect(bench.page.locator("#alert")).to_contain_text(message)
    bench.reload()
    assert (bench.text("#name"), bench.board()) == ("1-subset.mine", "H1HH1111")


def test_names_and_comments_stay_text(bench):
    markup = "<img src=x id=planted>"
    bench.send("drop", markup, f"3x1x1\nHm1\n# {markup}")
    assert bench.text("#name") == bench.text("#card-note") == markup
    bench.send("drop", markup, "")
    assert markup in bench.text("#alert") and bench.page.locator("#planted").count() == 0


def test_a_position_is_edited_and_analysed(bench):
    bench.case("1-subset")
    bench.press("Edit position")
    assert bench.board() == "HHHH1111"
    bench.press("3")
    bench.click(5)
    bench.press("Analyse")
    assert "No layout" in bench.text("#card-text") and bench.labels()[5] == "3, in conflict"
    bench.click(5)
    bench.keys("2", "ArrowRight", "2")
    bench.press("Analyse")
    assert bench.labels()[1:3] == ["certainly a mine"] * 2
    bench.press("Cancel")
    assert bench.board() == "HHHH1111"


def test_a_minefield_is_edited_and_played(bench):
    bench.case("1-subset")
    bench.press("Edit minefield")
    assert bench.board() == "mHHm1111"
    bench.page.locator("#edit-cols").fill("3")
    bench.page.locator("#edit-cols").blur()
    bench.click(2)
    assert bench.board() == "mHm121"
    bench.press("Use this board")
    assert bench.board() == "HHH121"
    bench.press("Try all combinations")
    assert bench.board() == "F2F121"


def test_a_reload_keeps_the_game_and_two_tabs_are_two_games(bench, open_tab, address):
    bench.case("1-subset")
    bench.press("Step")
    other = open_tab()
    other.case("5-mine-count")
    with bench.page.expect_popup() as opened:  # it inherits sessionStorage, like a duplicated tab
        bench.page.evaluate("window.open(location.href)")
    twin = type(bench)(opened.value)
    twin.rest()
    twin.press("Try all combinations")
    bench.reload()
    assert (bench.board(), twin.board(), other.board()) == ("H1HH1111", "F11F1111", "1HH2HHF21")
    bench.press("Undo")
    assert bench.board() == "HHHH1111"


def test_light_and_dark_follow_the_system_until_one_is_chosen(bench):
    def theme():
        bench.reload()
        return bench.page.evaluate("getComputedStyle(document.body).backgroundColor")

    light = theme()
    bench.page.emulate_media(color_scheme="dark")
    assert theme() != light
    bench.press("Light")
    assert theme() == light


def test_the_page_fits_a_laptop_and_a_phone(bench):
    overflow = "n => [n.scrollWidth - n.clientWidth, n.scrollHeight - n.clientHeight]"
    bench.case("expert-1")
    assert [bench.page.eval_on_selector(s, overflow) for s in ("html", "#board")] == [[0, 0]] * 2
    bench.page.set_viewport_size({"width": 360, "height": 700})
    bench.case("beginner-1")
    bench.press("Step")
    assert [bench.page.eval_on_selector(s, overflow)[0] for s in ("html", "#board")] == [0, 0]


def test_on_100_by_100_a_step_redraws_little_and_lists_come_in_pages(bench):
    page = bench.page
    bench.deal(Rows=100, Columns=100, Mines=2000, Seed=1)
    page.evaluate("""() => {
      window.redrawn = new Set();
      new MutationObserver((all) => all.forEach((change) => redrawn.add(change.target)))
        .observe(document.getElementById("board"), { subtree: true, attributes: true });
    }""")
    bench.press("Step")
    assert 0 < page.evaluate("redrawn.size") < 200
    bench.press("Facts", "tab")
    assert page.locator(".line").count() == 600 and "10,003 facts" in bench.text(".count")
    page.hover("#s5055")
    expect(page.locator(".line.lit")).to_contain_text("(id 5055)")
    bench.press("Firings", "tab")
    page.get_by_label("Speed").select_option("Instant")
    page.get_by_role("switch").click()
    expect(page.locator("#left")).to_have_text("Solved")
    bench.rest()
    bench.press("Earlier")
    assert page.locator(".turn").count() == 100


def test_the_dialogs_offer_every_format_and_a_link_goes_out_and_in(bench):
    def offered(dialog):
        options = bench.page.locator(f"#{dialog}-dialog [name=format] option")
        return options.evaluate_all("all => all.map((option) => option.value)")

    assert (offered("open"), offered("save")) == (["", *readable()], list(writable()))
    bench.case("beginner-1")
    bench.press("Save")
    bench.page.get_by_role("dialog").get_by_label("Format").select_option("link")
    link = bench.download("Save file").path().read_text()
    assert "cannot hold" in bench.text("#alert")
    bench.send("paste", None, link)
    bench.press("Save")
    bench.page.get_by_role("dialog").get_by_label("Format").select_option("mine")
    assert load(bench.download("Save file").path()).mine_ids == case("beginner-1").mine_ids


def test_what_was_assumed_is_told_and_a_remedy_is_a_field_of_the_page(bench):
    bench.send("paste", None, "? 1 ?")
    assert bench.board() == "H1H" and "--" not in bench.text("#alert")
    bench.press("Total of mines")
    bench.keys("1", "Enter")
    expect(bench.page.locator("#size")).to_have_text("1 × 3, 1 mine")
    bench.send("paste", None, "x1x\nxxx")
    assert "read 'x' as a hidden square" in bench.text("#alert")
    bench.send("paste", None, "? 1 q\n? 1 q")
    assert "--" not in bench.text("#alert") and bench.board() == "H1HHHH"
    bench.press("Symbols: q=hidden")
    bench.press("Open board")
    assert bench.board() == "H1HH1H"


def test_a_huge_deal_shows_its_progress_in_the_dialog_and_is_stopped_there(bench):
    board, dialog = bench.board(), bench.page.get_by_role("dialog")
    bench.press("New game")
    for label, value in {"Rows": "500", "Columns": "500", "Mines": "55000"}.items():
        dialog.get_by_label(label).fill(value)
    bench.page.keyboard.press("Enter")
    expect(dialog).to_contain_text("Dealing")
    bench.press("Stop")
    assert bench.text("#new-dialog .error") == "Stopped." and bench.board() == board
