"""The static site: its command, its editor for rules, Share, and Stop."""

import json
import shutil
import subprocess
import sys
import zipfile

import pytest
from playwright.sync_api import expect

from agent.web.site import build
from agent.web.site.highlight import highlighted
from tests.support.fields import CLP, ROOT
from tests.web.sites import PYODIDE, hosting

RULES = """from rules import *
class Mine(Agent):
    @Rule(
        AS.a << number(),
        TEST(lambda a: a.missing == {}),
    )
    def first(self, a):
        {}
"""


def test_the_command_writes_a_site_and_overwrites_only_with_force(run, write, tmp_path):
    other = write("public/CNAME", "mine")
    rules = write("own.py", "# coding: cp1251\r\n# дым\r\n".encode("cp1251"))
    ran = run("site", "public", "--rules", rules)
    assert ran.status == 0 and "error in its rules" in ran.err and "no rules found" in ran.err
    settings = json.loads((tmp_path / "public/site.json").read_text())
    text = "# coding: utf-8\n# дым\n"
    assert settings["rules"] == {"name": "own.py", "text": text, "inUse": True}
    pinned = json.loads((ROOT / "package.json").read_text())["devDependencies"]["pyodide"]
    assert settings["pyodide"] == f"https://cdn.jsdelivr.net/pyodide/v{pinned}/full/"
    names = zipfile.ZipFile(tmp_path / "public/python.zip").namelist()
    assert "testcases/1-subset.mine" in names
    assert not any(n.endswith((".pyc", ".npz")) for n in names)
    assert any(name.startswith("experta-") and "LICENSE" in name for name in names)

    again = run("site", "public")
    assert again.status == 2 and "index.html" in again.err and "--force" in again.err
    assert run("site", "public", "--force").status == 0 and other.read_text() == "mine"


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--rules", CLP], "minesweeper serve --rules"),
        (["--rules", "missing.py"], "missing.py: no such file"),
        (["--pyodide", "."], "npm install pyodide@"),
        (["--pyodide", ""], "npm install pyodide@"),
        (["--rules", ""], "end in .py"),
    ],
)
def test_a_bad_input_is_one_line_and_nothing_is_written(run, tmp_path, flags, said):
    ran = run("site", "public", *flags)
    assert ran.status == 2 and said in ran.err and ran.err.count("\n") == 1
    assert not (tmp_path / "public").exists()


@pytest.mark.parametrize("text", [RULES, "", "\n\n'''open\n\tx", "def f(:\n\n# é😀\x0c"])
def test_the_coloured_lines_are_the_lines_of_the_text(text):
    assert ["".join(part for _, part in line) for line in highlighted(text)] == text.split("\n")


def test_the_browser_need_not_compile_large_libraries_for_the_first_board():
    code = "import sys, agent.web.site.runtime as r; r.boards.choices(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert "experta" in loaded and not {"charset_normalizer", "pygments"} & set(loaded)


def open_editor(bench):
    bench.press("Rules")
    bench.press("Code", "tab")
    return bench.page.get_by_label("Your rules, in Python")


def test_a_rule_is_typed_fires_loops_is_stopped_and_all_is_there_after_a_reload(site_bench):
    """Stop ends the real worker, so all that follows it is in a Python that has started anew."""
    bench, page = site_bench, site_bench.page
    bench.case("1-subset")
    editor = open_editor(bench)
    assert "class MyRules" in editor.input_value()
    editor.press("Control+End")
    page.keyboard.press("Tab")
    page.keyboard.type("@Rule(salience=1)\ndef mine(self):\nself.reveal_square(1)\n")
    page.keyboard.press("Backspace")
    bench.press("Use these rules")
    bench.press("Step")
    assert (bench.text("#card-title"), bench.board()) == ("1. mine", "H1HH1111")

    editor.press("Control+End")
    page.keyboard.type("@Rule(salience=2)\ndef loop(self):\nprint('so far')\nwhile True: pass")
    bench.keys("Control+Enter")
    text = editor.input_value()
    assert text.endswith("\n    def loop(self):\n        print('so far')\n        while True: pass")
    bench.click(0, "right")
    page.click("#step")
    expect(page.locator("#busy")).to_contain_text("Rule loop is firing")
    bench.press("Stop")
    assert "loop did not finish" in bench.text("#alert") and "so far" in bench.text("#card")
    assert bench.board() == "F1HH1111"

    bench.reload()
    assert open_editor(bench).input_value() == text and bench.board() == "F1HH1111"
    assert "These rules are in use" in bench.text(".code")
    assert bench.download("Download").path().read_text() == text
    bench.press("Undo")
    assert bench.text("#card-title") == "1. mine"


def test_errors_and_why_not_are_shown_at_their_lines(site_bench):
    bench, page = site_bench, site_bench.page
    bench.case("1-subset")
    editor = open_editor(bench)

    def use(text):
        editor.fill(text)
        bench.press("Use these rules")

    def faults():
        rows = page.locator(".code-copy > div").evaluate_all("all => all.map(r => r.className)")
        notes = page.locator(".code-copy .fault i").all_inner_texts()
        return [line for line, name in enumerate(rows, 1) if name], " ".join(notes)

    use(RULES.format(1, "def ("))
    assert faults() == ([8], "syntax error: invalid syntax")
    assert "The built-in rules are still in use" in bench.text(".code-notes")
    assert "These rules have an error" in bench.text(".code")
    use(RULES.format(1, "1 / 0  # <b>"))
    expect(page.locator(".code-copy .comment")).to_have_text("# <b>")
    assert faults() == ([], "")
    bench.press("Step")
    assert faults() == ([8], "in rule first: ZeroDivisionError: division by zero")
    use(RULES.format(7, "pass"))
    page.get_by_label("Why does this rule not fire?").select_option("first")
    bench.rest()
    assert faults() == ([5], "0 matches") and "4 matches" in bench.text(".code-copy")
    editor.press("Control+a")
    bench.keys("Tab", "Shift+Tab", "Shift+Tab", "Control+z")
    assert editor.input_value() == RULES.format(7, "pass") and faults() == ([], "")

    bench.send("drop", "other.py", "\ufeffx = 1\r\n")
    expect(editor).to_have_value("x = 1\n")
    bench.press("Put it back")
    assert editor.input_value() == RULES.format(7, "pass")
    bench.press("Open")
    file = {"name": "chosen.py", "mimeType": "text/x-python", "buffer": b"x = 2"}
    page.get_by_label("A file").set_input_files(file)
    expect(editor).to_have_value("x = 2")
    bench.press("Use the built-in rules")
    bench.press("Step")
    assert bench.text("#card-title") == "1. subset-safe"


def test_what_cannot_run_says_what_does_and_the_rest_works(site_bench):
    bench = site_bench
    for name, content in [("a.clp", "()"), ("a.avf", "x"), ("a.webp", "RIFF1234WEBP")]:
        bench.send("drop", name, content)
        said = bench.text("#alert-text")
        assert "on this site" in said and "minesweeper serve" in said and "\n" not in said
    bench.deal("Expert", Seed=1)
    assert len(bench.labels()) == 480
    replay = "Width: 4\nHeight: 2\nMines: 2\nBoard:\n*000\n000*\n0.1 lr (20 3)\n0.2 lr (3 3)\n"
    bench.send("drop", "game.rawvf", replay)
    expect(bench.page.locator("#card")).to_contain_text("(0, 0)")


def test_pyodide_comes_from_another_host_and_its_absence_is_told(
    visitor, site_folder, write, tmp_path, monkeypatch
):
    """A second server on loopback stands in for Pyodide's public address."""
    copy = shutil.copytree(PYODIDE, tmp_path / "mirror")
    wasm = (copy / "pyodide.asm.wasm").rename(tmp_path / "pyodide.asm.wasm")
    rules = write("own.py", RULES.format(1, "print('given')"))
    with hosting(copy) as mirror, hosting(tmp_path) as address:
        monkeypatch.setattr(build, "PYODIDE_ADDRESS", mirror)
        build.write_site(str(tmp_path / "public"), str(rules), None, force=False)
        bench = visitor
        bench.page.goto(f"{address}public/")
        expect(bench.page.locator("#alert")).to_contain_text("wasm could not be downloaded")
        wasm.rename(copy / wasm.name)
        bench.page.reload()
        expect(bench.page.locator("#busy")).to_contain_text("Python")
        bench.rest()
        bench.press("Step")
        assert bench.text("#card-title") == "1. first" and "given" in bench.text("#card")


def link_of(bench):
    bench.press("Share")
    link = bench.page.get_by_label("Link", exact=True).input_value()
    bench.press("Copy link")
    bench.press("Copied")
    bench.keys("Escape")
    return link


def follow(bench, link):
    bench.page.goto("about:blank")
    bench.go(link)


@pytest.mark.parametrize("bench", ["serve", "site"], indirect=True)
def test_a_link_opens_the_position_and_explains_the_square(bench):
    bench.case("6-combinations")
    bench.press("Odds")
    bench.click(4)
    labels, card, link = bench.labels(), bench.text("#card-text"), link_of(bench)
    assert "&square=0,4&board=" in link and "m" not in link.partition("board=")[2]
    bench.press("Odds")
    bench.case("1-subset")
    follow(bench, link)
    assert (bench.labels(), bench.text("#card-text")) == (labels, card)
    assert (bench.text("#name"), bench.text("#card-title")) == ("Shared position", "(0, 4) is safe")

    bench.case("1-subset")
    bench.click(4, "middle")  # On Linux this must not paste the link, which was selected last.
    bench.reload()
    assert bench.text("#name") == "1-subset.mine"
    part = "https://example.org/site/#size=2x3&cut=left&board=H%3FF/1~2"
    bench.press("Open")
    bench.page.get_by_label("or a link to one").fill(part.replace("=", "%3D").replace("&", "&amp;"))
    bench.press("Open board")
    assert link_of(bench).partition("#")[2] == part.partition("#")[2]

    for damaged, cause in [
        (link.rpartition("/")[0], "copied the whole link"),
        ("#size=1x2&square=1,0&board=1H", "(1, 0) is not on its board"),
        ("#size=1x2&square=0,0&board=1H", "(0, 0) is not hidden"),
        ("#board=1H&size=1x2&mnes=1", 'unknown part, "mnes"'),
        ("#size=1x2&mines=-1&board=1H", '"mines" is damaged'),
        ("#size=1x2&board=3H", "(0, 0)"),
    ]:
        bench.send("paste", None, damaged)
        assert cause in bench.text("#alert") and len(bench.labels()) == 6
    bench.send("drop", None, link)
    assert bench.labels() == labels
