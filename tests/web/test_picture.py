"""A picture pasted or dropped on the page."""

import pytest
from PIL import Image, ImageDraw
from playwright.sync_api import expect

from agent import Position, analyse
from tests.pictures.drawing import CORNER, desktop, game, saved, window

ROWS = game(3, flags=0)
SEND = """([kind, text]) => {
  const data = new DataTransfer();
  const bytes = Uint8Array.from(text, (letter) => letter.charCodeAt(0));
  data.items.add(new File([bytes], "image.png", { type: "image/png" }));
  const options = { bubbles: true, cancelable: true, dataTransfer: data, clipboardData: data };
  document.body.dispatchEvent(new (kind === "drop" ? DragEvent : ClipboardEvent)(kind, options));
}"""


def send(bench, image, kind="paste"):
    bench.page.evaluate(SEND, [kind, saved(image).decode("latin-1")])
    bench.rest()


def marked(bench, selector):
    script = "all => all.map(mark => Number(mark.dataset.square))"
    return bench.page.eval_on_selector_all(f".picture {selector}", script)


def test_advice_is_drawn_over_the_picture(bench):
    send(bench, window(ROWS))
    best = bench.page.locator(".picture .over-best rect")
    expect(best).to_be_visible()
    advice = analyse(Position.from_rows(ROWS, 10))
    assert marked(bench, ".over-risk:has-text('S')") == [9 * r + c for r, c in advice.safe]
    corner = [float(best.get_attribute(axis)) for axis in "yx"]
    assert corner == pytest.approx([a + 24 * b for a, b in zip(CORNER[::-1], advice.best)], abs=1)
    assert "took it to have 10 mines" in bench.text("#alert")
    assert bench.page.evaluate("document.querySelector('.picture image').decode().then(() => true)")


def group(bench, square):
    return bench.page.locator(f".grid-dialog .group[data-square='{square}']")


def wait_for_groups(bench):
    expect(bench.page.get_by_role("button", name="Done")).to_be_enabled()


def test_a_square_in_doubt_is_asked_about_and_can_be_named_by_keys(bench):
    square = "".join(ROWS).index("2")
    smudged = "".join(ROWS).replace("2", "x", 1)
    send(bench, window([smudged[start : start + 9] for start in range(0, 81, 9)]), "drop")
    expect(bench.page.get_by_role("dialog")).to_contain_text("1 group to name")
    assert marked(bench, ".over-doubt") == [square]
    bench.page.get_by_label("Bottom right corner").focus()
    before = bench.page.get_attribute(".grid-corner:focus", "d")
    bench.keys("ArrowRight")
    assert bench.page.get_attribute(".grid-corner:focus", "d") != before
    wait_for_groups(bench)
    group(bench, square).get_by_label("Hidden").focus()
    bench.keys("2", "Enter")
    expect(bench.page.locator("#edit-mines")).to_have_value("10")
    bench.press("Use this board")
    expect(bench.page.locator("body:not([data-screen=editor]) .picture")).to_be_visible()
    assert bench.board() == "".join(ROWS)


def with_no_digits(rows):
    """Each symbol is a dot of its own colour, on tiles that have no lines between them."""
    image = Image.new("RGB", (460, 420), "white")
    pen = ImageDraw.Draw(image)
    for square, symbol in enumerate("".join(rows)):
        x, y = 80 + square % 9 * 36, 60 + square // 9 * 32
        pen.rectangle((x, y, x + 35, y + 31), "#567" if symbol in "HF" else "#edc")
        if symbol not in "H0":
            pen.ellipse(
                (x + 10, y + 8, x + 25, y + 23), f"hsl({'F12345'.index(symbol) * 60},90%,45%)"
            )
    return image


def test_a_skin_with_no_digits_is_read_by_the_grid_and_the_groups_on_a_phone(bench):
    page, rows = bench.page, game(3)
    symbols = "".join(rows)
    page.set_viewport_size({"width": 390, "height": 800})
    send(bench, with_no_digits(rows))
    bench.press("Name the squares")
    touch = page.context.new_cdp_session(page)

    def drag(*pixels):
        script = "(view, [x, y]) => new DOMPoint(x, y).matrixTransform(view.getScreenCTM())"
        for kind, pixel in zip(["touchStart", "touchMove"], pixels):
            point = page.eval_on_selector(
                ".grid-view", f"(...all) => ({script})(...all).toJSON()", pixel
            )
            touch.send(
                "Input.dispatchTouchEvent",
                {"type": kind, "touchPoints": [{"x": point["x"], "y": point["y"]}]},
            )
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    for corner, goal in zip(page.locator(".grid-corner").all(), [(83, 58), (401, 351)]):
        drag([float(n) for n in corner.get_attribute("d")[1:].split("h")[0].split()], goal)
    dialog = page.get_by_role("dialog")
    for label in ("Rows", "Columns"):
        dialog.get_by_label(label).fill("9")
    wait_for_groups(bench)
    expect(dialog.get_by_role("status")).to_contain_text(f"{len(set(symbols))} groups to name")
    for symbol in set(symbols):
        name = {"H": "Hidden", "F": "Flag"}.get(symbol, symbol)
        group(bench, symbols.index(symbol)).get_by_label(name, exact=True).click()
    bench.press("Done")
    bench.press("Use this board")
    assert bench.board() == symbols


@pytest.mark.parametrize(
    ("grid", "said"),
    [
        ({"box": "0,0,9999,50", "rows": 3, "cols": 3}, "inside the picture"),
        ({"box": "0,0,50", "rows": 3, "cols": 3}, "inside the picture"),
        ({"box": "0,0,50,50", "rows": 0, "cols": 3}, "from 1 to 20,000 squares"),
        ({"box": "50,0,50,50", "rows": 3, "cols": 3}, "too small"),
    ],
)
def test_a_grid_that_cannot_be_used_is_refused(client, grid, said):
    assert said in client.act("groups", saved(window(ROWS)), **grid)["text"]


def test_in_the_editor_the_picture_goes_when_its_draft_does(bench):
    picture = bench.page.locator(".picture")
    bench.page.evaluate("document.getElementById('edit').click()")
    bench.rest()
    send(bench, window(ROWS), "drop")
    expect(picture).to_be_visible()
    bench.page.click("#edit-undo")
    expect(picture).to_be_hidden()
    bench.page.click("#edit-redo")
    expect(picture).to_be_visible()
    bench.press("Clear the board")
    expect(picture).to_be_hidden()


def test_the_picture_stays_with_its_own_board(bench):
    picture = bench.page.locator(".picture")
    send(bench, window(ROWS))
    expect(picture.locator(".over-best rect")).to_be_visible()
    bench.press("Hide")
    expect(picture).to_be_hidden()
    bench.press("Picture")
    expect(picture).to_be_visible()
    bench.send("paste", None, "9x9x10\n" + "HHHHHHHHH\n" * 9)
    expect(picture).to_be_hidden()
    bench.press("Undo")
    expect(picture).to_be_visible()


def test_a_picture_with_no_board_leaves_the_game_alone(bench):
    before = bench.board()
    send(bench, desktop(size=(720, 440)))
    expect(bench.page.locator("#alert")).to_contain_text("no Minesweeper board was found")
    assert bench.board() == before
