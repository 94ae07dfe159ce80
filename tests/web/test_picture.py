"""A picture pasted or dropped on the page."""

import pytest
from playwright.sync_api import expect

from agent import Position, analyse
from agent.formats.picture.reader import read_picture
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


def test_squares_in_doubt_are_mended_in_the_editor_beside_the_picture(bench):
    square = "".join(ROWS).index("2")
    smudged = "".join(ROWS).replace("2", "x", 1)
    image = window([smudged[start : start + 9] for start in range(0, 81, 9)])
    assert read_picture(saved(image))[0].doubt == {square}
    send(bench, image, "drop")
    expect(bench.page.locator("body.editing .picture")).to_contain_text(
        "1 square could not be read"
    )
    assert marked(bench, ".over-doubt") == [square]
    assert bench.labels()[square] == "could not be read"

    bench.press("2")
    bench.click(square)
    assert marked(bench, ".over-doubt") == []
    bench.page.click("#edit-use")
    expect(bench.page.locator("body:not(.editing) .picture")).to_be_visible()
    assert bench.board() == "".join(ROWS)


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
