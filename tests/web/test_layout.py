"""Every screen on a laptop and on a phone: what is in view, the size of controls, and axe-core."""

from tests.pictures.drawing import window
from tests.support.fields import ROOT, case
from tests.web.bench import Bench
from tests.web.conftest import lacking
from tests.web.test_picture import send
from tests.web.test_review import lost

AXE = ROOT / "node_modules/axe-core/axe.min.js"
LONG_CHAIN = ROOT / "tests/proofs/boards/long-chain.mine"
SERIOUS = """async (options) => (await axe.run(options)).violations
  .filter(({ impact }) => impact === "serious" || impact === "critical")
  .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.target}`))"""
UNCOVERED = """(node) => {
  const { left, top, right, bottom } = node.getBoundingClientRect();
  const points = [[(left + right) / 2, top + 3], [(left + right) / 2, bottom - 3]];
  return points.every(([x, y]) => node.contains(document.elementFromPoint(x, y)));
}"""
TOO_SMALL = """(all) => all.filter((node) => node.checkVisibility()).flatMap((node) => {
  const { width, height } = node.getBoundingClientRect();
  return Math.min(width, height) < 43.5 ? [node.outerHTML.slice(0, 80)] : [];
})"""
OVERFLOW = "(node) => [node.scrollWidth - node.clientWidth, node.scrollHeight - node.clientHeight]"


def visit_every_screen(bench):
    """Yield the name of each screen when it is on show."""

    def from_menu(name):
        if bench.page.is_visible("#menu-button"):
            bench.press("Menu")
        bench.press(name)

    yield "welcome"
    for name in ("New game", "Save", "Keys"):
        from_menu(name)
        yield name
        bench.keys("Escape")
    bench.send("drop", "game.rawvf", lost().rawvf())
    yield "review"
    bench.press("Odds")
    bench.press("Odds", "tab")
    yield "odds"
    bench.send("paste", None, "4x4x4\n1HHH\nHHHH\nHHHH\nHHHH")
    bench.click(5)
    bench.press("Facts", "tab")
    yield "two guesses, and the facts"
    bench.press("Undo")
    from_menu("Edit position")
    yield "editor"
    from_menu("Open")
    yield "dialog"
    bench.keys("Escape")
    bench.press("Cancel")
    bench.press("Rules")
    bench.press("Step")
    yield "proof"
    bench.press("Rules", "tab")
    yield "rules"
    bench.press("Debug", "tab")
    bench.page.get_by_label("Rule", exact=True).select_option("subset-safe")
    bench.rest()
    yield "debug"
    bench.press("Practice")
    bench.press("Answer")
    yield "practice"


def test_on_a_laptop_an_expert_board_fits_with_its_picture(bench):
    page = bench.page
    page.set_viewport_size({"width": 1280, "height": 800})
    bench.press("Open")
    send(bench, window(case("expert-1").position.to_rows()))
    assert page.get_by_role("dialog").count() == 0
    assert page.locator(".picture > svg").bounding_box()["height"] > 200
    assert [page.eval_on_selector(each, OVERFLOW) for each in ("html", "#board")] == [[0, 0]] * 2


def test_axe_finds_no_serious_fault_in_either_theme(bench):
    page = bench.page
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    bench.press("Dark")
    bench.reload()
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light
    if not AXE.exists():
        lacking("no axe-core: install Node.js and npm, and run `npm ci`")
    page.evaluate(AXE.read_text(encoding="utf-8"))
    for screen in visit_every_screen(bench):
        for theme, rules in [("light", {}), ("dark", {"runOnly": "color-contrast"})]:
            page.evaluate("(theme) => (document.documentElement.dataset.theme = theme)", theme)
            options = {**rules, "resultTypes": ["violations"]}
            assert page.evaluate(SERIOUS, options) == [], (screen, theme)


def test_on_a_phone_the_proof_and_the_controls_share_the_first_screen(browser, address):
    size = {"width": 390, "height": 720}
    with browser.new_context(viewport=size, has_touch=True, reduced_motion="reduce") as context:
        bench = Bench(page := context.new_page())
        bench.go(address)
        stage = page.locator("#stage").bounding_box()
        page.select_option("#cases", "expert-1.mine", force=True)
        for end in (0, 10_000):
            bench.rest()
            page.eval_on_selector("#board", "(node, end) => node.scrollTo(end, end)", end)
            page.tap("#step")
            bench.rest()
            wanted = "#board :is(.safe, .mine), #card-text, #engine, #step, [role=tab]:visible"
            assert all(each.evaluate(UNCOVERED) for each in page.locator(wanted).all())
        assert page.locator("#step").bounding_box()["y"] > 640
        assert page.locator("#stage").bounding_box() == stage

        # The board gives way to a long caption.
        bench.send("paste", None, LONG_CHAIN.read_text(encoding="utf-8"))
        bench.press("Odds")
        bench.click(13 * 30 + 4)
        assert "Step 3: (13, 4) is safe." in bench.text("#card-text")
        assert all(page.eval_on_selector(each, UNCOVERED) for each in ("#card-text", "#walk-on"))
        bench.press("Odds")
        controls = "button, select, summary, label, input:not([type=checkbox], [type=radio])"
        for screen in visit_every_screen(bench):
            assert page.eval_on_selector_all(controls, TOO_SMALL) == [], screen
            assert page.eval_on_selector("html", OVERFLOW)[0] == 0, screen
