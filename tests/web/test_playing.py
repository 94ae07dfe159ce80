"""Playing and watching the engine, in a real browser."""

from playwright.sync_api import expect


def test_clicks_flag_chord_and_lose_and_undo_and_redo_retrace(bench):
    bench.case("1-subset")
    bench.click(0, "right")
    assert bench.board() == "FHHH1111" and bench.text("#left") == "1 mine left"
    bench.click(4)
    assert bench.board() == "F1HH1111"
    bench.click(3)
    assert (bench.board(), bench.text("#left")) == ("F1HX1111", "Lost")
    bench.press("Undo")
    bench.press("Undo")
    assert bench.board() == "FHHH1111"
    bench.press("Redo")
    bench.press("Flag mode")
    bench.click(3)
    bench.click(7, "middle")
    assert (bench.board(), bench.text("#left")) == ("F11F1111", "Solved")


def test_the_keyboard_alone_will_do(bench):
    bench.case("1-subset")
    while bench.page.evaluate("document.activeElement.id") != "board":
        bench.keys("Tab")
    bench.keys("f", "ArrowDown", "Enter")
    assert bench.board() == "F1HH1111"
    bench.keys("z", "z", "y", "h")
    assert bench.board() == "FHHH1111" and bench.text("#card-title").startswith("Hint")
    bench.keys("s", "ArrowUp", "ArrowRight", "ArrowRight", "ArrowRight", "f", "e")
    expect(bench.page.locator("#left")).to_have_text("Solved")


def test_the_engine_is_switched_on_and_off_in_mid_game(bench):
    page = bench.page
    bench.case("expert-1")
    page.get_by_label("Speed").select_option("Fast")
    page.get_by_role("switch").click()
    expect(page.locator(".turn").nth(4)).to_be_visible()
    bench.press("Engine on", "switch")
    paused = bench.board()
    page.wait_for_timeout(300)
    assert bench.board() == paused and "H" in paused
    page.get_by_label("Speed").select_option("Instant")
    page.get_by_role("switch").click()
    expect(page.locator("#left")).to_have_text("Solved")


def test_a_firing_shows_its_numbers_sets_conclusion_and_reason(bench):
    bench.case("4-overlap")
    bench.press("Step")
    labels = bench.labels()
    assert (labels[6], labels[7]) == ("3, number A", "4, number B")
    assert (labels[0], labels[1]) == ("1, A's set, safe", "hidden, overlap")
    assert labels[13] == "flag, B's set, mine"
    assert bench.text("#card-text").startswith("The 3 at (1, 1)")
    looks = "c => [getComputedStyle(c).backgroundColor, getComputedStyle(c, '::before').content]"
    colours, letters = zip(*(bench.page.eval_on_selector(f"#s{s}", looks) for s in (0, 13, 1, 4)))
    assert len(set(colours)) == 4 and letters == ('"a"', '"b"', '"ab"', "none")


def test_the_list_of_firings_goes_back_to_any_of_them(bench):
    bench.case("4-overlap")
    seen = []
    for _ in range(4):
        bench.press("Step")
        seen.append((bench.labels(), bench.text("#card")))
    for turn in (1, 3, 2):
        bench.page.locator(".turn").nth(turn).click()
        bench.rest()
        assert (bench.labels(), bench.text("#card")) == seen[turn - 1]


def test_a_rule_switched_off_shows_what_is_no_longer_solved(bench):
    bench.case("6-combinations")
    bench.press("Rules", "tab")
    bench.press("combinations", "checkbox")
    bench.press("Run the test cases")
    assert "6-combinations\tstalled" in bench.text("#score-result")
    bench.press("Step")
    assert "stalled" in bench.text("#card-title")
    bench.press("Try all combinations")
    assert bench.text("#card-title").endswith(". combinations") and bench.board()[4] == "3"


def test_facts_and_agenda_are_live_filtered_downloaded_and_linked_to_the_board(bench):
    page = bench.page
    bench.case("1-subset")
    bench.press("Facts", "tab")
    page.get_by_text("(id 5)").hover()
    expect(page.locator(".cell.lit")).to_have_id("s5")
    page.hover("#s2")
    expect(page.locator(".line.lit")).to_contain_text("(id 2)")
    page.get_by_label("Filter").fill("(status 1)")
    expect(page.locator(".line")).to_have_count(4)
    bench.press("Step")
    expect(page.locator(".line")).to_have_count(5)
    saved = bench.download("Download").path().read_text()
    assert saved.count("(MineSquare") == saved.count("\n") == 5
    bench.press("Agenda", "tab")
    expect(page.locator(".line").first).to_contain_text("all-mines")


def test_odds_show_as_a_heat_map_with_the_best_move(bench):
    bench.case("6-combinations")
    bench.press("Odds")
    assert bench.labels()[2:5] == [
        "10.0% chance of a mine",
        "90.0% chance of a mine",
        "certainly safe, best move",
    ]
    assert (bench.text("#s3"), bench.text("#card-title")) == ("90", "Best move: (0, 4)")
    bench.click(4)
    assert bench.text("#card-title") == "(0, 4) is safe" and bench.board()[4] != "3"
    bench.click(4)
    assert bench.labels()[3] == "certainly a mine"


def test_a_rule_file_is_reloaded_and_its_errors_are_shown(open_tab, serve, write):
    text = (
        "from rules import *\nclass Mine(Agent):\n  @Rule(Remaining())\n  def {}(self):\n    {}\n"
    )
    path = write("mine.py", text.format("first", "1 / 0"))
    bench = open_tab(serve("--rules", path))
    bench.case("1-subset")
    bench.press("Step")
    assert "mine.py, line 5: in rule first: ZeroDivisionError" in bench.text("#alert")
    bench.press("Rules", "tab")
    path.write_text("def (")
    bench.press("Reload rules")
    assert "line 1: syntax error" in bench.text("#rule-error") and "first" in bench.text(
        "#rule-rows"
    )
    path.write_text(text.format("second", "self.reveal_square(1)"))
    bench.press("Reload rules")
    bench.press("Step")
    assert bench.text("#card-title") == "1. second" and bench.page.is_hidden("#rule-error")


def test_a_letter_is_a_shortcut_after_a_case_or_a_speed_is_picked(bench):
    page = bench.page
    bench.case("expert-1")
    page.get_by_label("Test cases").focus()
    bench.keys("s")
    assert (bench.text("#name"), bench.text(".count")) == ("expert-1.mine", "1 turn")
    page.get_by_label("Speed").focus()
    bench.keys("s", "e", "e")
    assert bench.text(".count") != "1 turn" and page.get_by_label("Speed").input_value() == "400"


def test_a_move_is_listed_and_drawn_as_what_it_was_and_a_chord_that_fails_is_quiet(bench):
    bench.case("1-subset")
    bench.click(4)
    assert bench.text("#cue") == "The 1 at (1, 0) has 0 flags around it." and bench.page.is_hidden(
        "#alert"
    )
    bench.click(0, "right")
    bench.click(4)
    bench.click(3)
    bench.press("Firings", "tab")
    titles = bench.page.locator(".turn b").all_inner_texts()
    assert titles == ["start", "your flag", "your chord", "your reveal"]
    bench.page.get_by_text("your chord").click()
    bench.rest()
    assert (bench.text("#card-title"), bench.labels()[4]) == (
        "Your chord at (1, 0)",
        "1, your move",
    )
