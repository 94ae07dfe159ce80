"""Playing and watching the engine, in a real browser."""

from playwright.sync_api import expect


def test_a_game_is_played_with_the_mouse_and_with_the_keyboard_alone(bench):
    page = bench.page
    bench.case("1-subset")
    bench.click(4)
    assert bench.text("#cue") == "The 1 at (1, 0) has 0 flags around it."
    bench.click(0, "right")
    assert bench.board() == "FHHH1111" and bench.text("#left") == "1 mine left"
    bench.click(4)
    bench.click(3)
    assert (bench.board(), bench.text("#left")) == ("F1HX1111", "Lost")
    bench.press("Moves", "tab")
    titles = page.locator(".turn b").all_inner_texts()
    assert titles == ["start", "your flag", "your chord", "your reveal"]
    page.get_by_text("your chord").click()
    bench.rest()
    assert bench.text("#card-title") == "Your chord at (1, 0)" and "your move" in bench.labels()[4]
    bench.press("Undo")
    assert bench.board() == "FHHH1111"
    bench.press("Redo")
    bench.press("Flag mode")
    bench.click(3)
    bench.click(7, "middle")
    assert (bench.board(), bench.text("#left")) == ("F11F1111", "Solved")
    bench.press("Flag mode")

    bench.case("1-subset")  # The case that is on show starts again.
    while page.evaluate("document.activeElement.id") != "board":
        page.keyboard.press("Tab")
    bench.keys("ArrowUp", "ArrowLeft", "ArrowLeft", "ArrowLeft", "f", "ArrowDown", "Enter")
    assert bench.board() == "F1HH1111"
    bench.keys("z", "z", "y", "h")
    assert bench.board() == "FHHH1111" and bench.text("#card-title").startswith("Hint")
    page.get_by_label("Speed").focus()  # A letter is a shortcut here too.
    bench.keys("s", "e")
    expect(page.locator("#left")).to_have_text("Solved")
    assert page.get_by_label("Speed").input_value() == "400"


def test_a_proof_is_drawn_before_its_move_and_the_odds_explain_a_square(bench):
    page = bench.page
    bench.case("7-chain")
    bench.press("Step")
    played = bench.board()
    assert (played[4].isdigit(), bench.text("#s4")) == (True, "")
    assert "f-" not in bench.text("main") and page.locator(".turn").count() == 2
    bench.press("Show the steps")
    bench.click(played.index("H"), "right")
    assert bench.board() == played
    bench.keys("[")
    bench.click(4)  # A click on a square that is drawn as it was only shows it as it is.
    assert (bench.board(), bench.text("#s4")) == (played, played[4])

    bench.case("4-overlap")
    seen = []
    for _ in range(3):
        bench.press("Step")
        seen.append((bench.labels(), bench.text("#card")))
    for turn in (1, 3, 2):
        page.locator(".turn").nth(turn).click()
        bench.rest()
        assert (bench.labels(), bench.text("#card")) == seen[turn - 1]

    bench.case("6-combinations")
    bench.press("Odds")
    page.get_by_label("Speed").select_option("Fast")
    bench.reload()
    assert page.get_by_label("Speed").input_value() == "60"
    assert bench.labels()[3:5] == ["90.0% chance of a mine", "certainly safe, best move"]
    assert (bench.text("#s3"), bench.text("#card-title")) == ("90", "Best move: (0, 4)")
    bench.click(4)
    assert bench.text("#card-title") == "(0, 4) is safe" and bench.board()[4] != "3"
    bench.click(4)
    assert bench.labels()[3] == "certainly a mine"


def test_the_engine_runs_and_its_facts_agenda_and_rules_are_live(bench):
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
    bench.press("Rules")
    bench.press("Agenda", "tab")
    expect(page.locator(".line").first).to_contain_text("all-mines")

    bench.case("expert-1")
    bench.press("Firings", "tab")
    bench.run("Fast")
    expect(page.locator(".turn").nth(4)).to_be_visible()
    bench.press("Engine", "switch")
    paused = bench.board()
    page.wait_for_timeout(200)
    assert bench.board() == paused and "H" in paused
    bench.run("Slow")
    bench.press("Save")  # The position stays as it is behind a dialog.
    assert page.get_attribute("#engine", "aria-checked") == "false"
    bench.keys("Escape")
    bench.run("Slow")
    bench.case("6-combinations")
    expect(page.get_by_role("switch")).not_to_be_checked()

    bench.press("Rules", "tab")
    bench.press("combinations", "checkbox")
    bench.press("Run the test cases")
    assert "6-combinations\tstalled" in bench.text("#score-result")
    bench.press("Step")
    assert "stalled" in bench.text("#card-title")
    bench.press("Try all combinations")
    assert bench.text("#card-title").endswith(". combinations") and bench.board()[4] == "3"
