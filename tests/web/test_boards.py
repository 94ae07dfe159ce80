"""Getting boards in and out of the page, in a real browser."""

from playwright.sync_api import expect

from agent import load, new
from agent.formats.registry import readable, writable
from tests.support.fields import case, case_path


def rows_of(field):
    return "".join(field.position.to_rows())


def test_a_new_game_has_any_size_and_the_next_one_is_like_it(bench):
    page, dialog = bench.page, bench.page.get_by_role("dialog")
    bench.deal("Expert", Seed=3)
    assert bench.board() == rows_of(new(16, 30, 99, seed=3, no_guess=True))
    bench.deal(guessing=True, Rows=12, Columns=20, Mines=240)
    assert "cannot hold 240 mines" in bench.text("#new-dialog .error")
    dialog.get_by_label("Mines").fill("40")
    bench.press("Start")
    field = new(12, 20, 40, seed=3)
    assert bench.board() == rows_of(field)
    bench.reload()
    bench.click(min(field.mine_ids))
    bench.press("Start a new game")
    assert (bench.text("#card-title"), bench.text("#size")) == ("Your move", "12 × 20, 40 mines")
    assert page.input_value("#new-dialog [name=cols]") == "20"

    # A huge deal shows its progress in the dialog, and is stopped there.
    board = bench.board()
    bench.press("New game")
    for label, value in {"Rows": "500", "Columns": "500", "Mines": "55000"}.items():
        dialog.get_by_label(label).fill(value)
    page.keyboard.press("Enter")
    expect(dialog).to_contain_text("Dealing")
    bench.press("Stop")
    assert bench.text("#new-dialog .error") == "Stopped." and bench.board() == board


def test_a_file_opens_by_dialog_drop_or_paste_and_saves(bench, write):
    page, dialog = bench.page, bench.page.get_by_role("dialog")

    def offered(name):
        options = page.locator(f"#{name}-dialog :is(option, [type=radio])")
        return options.evaluate_all("all => all.map((option) => option.value)")

    def saved(format):
        bench.press("Save")
        dialog.locator(f"[value={format}]").check()
        return bench.download("Save file")

    assert (offered("open"), offered("save")) == (["", *readable()], list(writable()))

    # A total that was typed and cancelled is forgotten.
    bench.press("Open")
    page.get_by_label("Total of mines").fill("7")
    bench.press("Cancel")
    bench.press("Open")
    assert page.get_by_label("Total of mines").input_value() == ""

    # A refused file that is then mended is asked for again.
    path = write("5-mine-count.mine", "4x2x2\nmHHm\n111")
    page.get_by_label("A file").set_input_files(path)
    bench.press("Open board")
    assert "line 3" in bench.text("#open-dialog .error")
    path.write_bytes(case_path(5).read_bytes())
    bench.press("Open board")
    expect(page.locator("#open-dialog .error")).to_contain_text("Choose it again")
    page.get_by_label("A file").set_input_files(path)
    bench.press("Open board")
    assert bench.board() == "1HH2HHF21"
    file = saved("mine")
    assert file.suggested_filename == "5-mine-count.mine" and load(file.path()) == case(5)

    # A drop closes the dialog, and names and comments stay text.
    markup = "<img src=x id=planted>"
    bench.press("Open")
    bench.send("drop", markup, f"3x1x1\nHm1\n# {markup}")
    assert dialog.count() == 0 and bench.text("#name") == bench.text("#card-note") == markup
    for text, message in [("", markup), ("600x600x1", "250,000"), ("H" * (2**22 + 1), "4 MB")]:
        bench.send("drop", markup, text)
        expect(page.locator("#alert")).to_contain_text(message)
    assert bench.board() == "HH1" and page.locator("#planted").count() == 0

    bench.case("beginner-1")
    link = saved("link").path().read_text()
    assert "cannot hold" in bench.text("#alert")
    bench.send("drop", None, link)
    assert load(saved("mine").path()).mine_ids == case("beginner-1").mine_ids

    # What was assumed is told, and a remedy is a field of the dialog.
    bench.send("paste", None, "? 1 ?")
    assert bench.board() == "H1H" and "--" not in bench.text("#alert")
    bench.press("Total of mines")
    expect(page.get_by_label("Total of mines")).to_be_focused()
    bench.keys("1", "Enter")
    assert bench.text("#size") == "1 × 3, 1 mine"
    bench.send("paste", None, "? 1 q\n? 1 q")
    assert "--" not in bench.text("#alert") and bench.board() == "H1H"
    bench.press("Symbols: q=hidden")
    bench.press("Open board")
    assert bench.board() == "H1HH1H"


def test_a_reload_keeps_the_game_and_a_duplicated_tab_has_its_own(bench):
    bench.case("1-subset")
    bench.press("Step")
    with bench.page.expect_popup() as opened:  # it inherits sessionStorage, like a duplicated tab
        bench.page.evaluate("window.open(location.href)")
    twin = type(bench)(opened.value)
    twin.rest()
    twin.keys("c")
    bench.reload()
    assert (bench.board(), twin.board()) == ("H1HH1111", "F11F1111")
    bench.press("Undo")
    assert bench.board() == "HHHH1111"


def test_on_a_large_board_a_step_redraws_little_and_lists_come_in_pages(bench):
    page = bench.page
    bench.deal(Rows=50, Columns=50, Mines=400, Seed=1)
    page.evaluate("""() => {
      window.redrawn = new Set();
      new MutationObserver((all) => all.forEach((change) => redrawn.add(change.target)))
        .observe(document.getElementById("board"), { subtree: true, attributes: true });
    }""")
    page.click("#step")
    bench.rest()
    assert 0 < page.evaluate("redrawn.size") < 200
    bench.press("Facts", "tab")
    assert page.locator(".line").count() == 600 and "2,503 facts" in bench.text(".count")
    page.hover("#s1275")
    expect(page.locator(".line.lit")).to_contain_text("(id 1275)")
    bench.press("Moves", "tab")
    bench.run()
    expect(page.locator("#left")).to_have_text("Solved")
    bench.rest()
    bench.press("Earlier")
    assert page.locator(".turn").count() == 100
