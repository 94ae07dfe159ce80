"""A picture as a position to the commands and the library."""

import subprocess
import sys
from base64 import b64decode
from xml.etree import ElementTree

import pytest

from agent import Position, load
from tests.benchmarks import pictures
from tests.pictures.drawing import CORNER, game, saved, window
from tests.support.fields import ROOT

ROWS = game(3, flags=0)
TYPED = "9x9x10\n" + "\n".join(ROWS) + "\n"


@pytest.fixture
def shot(write):
    return write("shot.png", saved(window(ROWS, size=32)))


def test_a_picture_gets_the_same_analysis_as_its_position(run, write, shot):
    seen, typed = (run("analyse", path, "--json") for path in (shot, write("a.mine", TYPED)))
    assert seen.status == 0
    assert seen.records[0]["safe"]
    assert {**seen.records[0], "file": ""} == {**typed.records[0], "file": ""}
    assert "shot.png: read a board of 9 x 9, and took it to have 10 mines" in seen.err


def test_convert_writes_what_was_read(run, shot):
    assert run("convert", shot, "-", "--to", "mine").out == TYPED
    assert run("convert", shot, "-", "--to", "mine", "--mines", 11).out.startswith("9x9x11\n")


def test_a_picture_is_known_by_its_content(write, shot):
    assert load(write("board.mine", shot.read_bytes())) == Position.from_rows(ROWS, 10)


def test_no_advice_rests_on_a_square_in_doubt(run, write):
    rows = ["00001HHH", "00001HHH", "11111HHH", *["HHHHHHHH"] * 5]
    clear = run("analyse", write("a.png", saved(window(rows))), "--json").records[0]
    rows[2] = "x1111HHH"
    ran = run("analyse", write("b.png", saved(window(rows))), "--json")
    assert "1 square could not be read: (2, 0)" in ran.err
    assert any([2, 0] in reason["proof"]["numbers"] for reason in clear["reasons"])
    for reason in ran.records[0]["reasons"]:
        assert [2, 0] not in [*reason["proof"]["numbers"], [reason["row"], reason["col"]]]


def test_advice_is_drawn_over_the_picture(run, shot, tmp_path):
    (record,) = run("analyse", shot, "--svg", "advice.svg", "--json").records
    drawing = ElementTree.parse(tmp_path / "advice.svg")
    image = drawing.find(".//{*}image")
    assert b64decode(image.get("href").partition(",")[2]) == shot.read_bytes()
    scale = float(image.get("width")) / window(ROWS, size=32).width
    safe = []
    for text in drawing.findall(".//{*}g/{*}g/{*}text"):
        x, y = ((float(text.get(axis)) - float(image.get(axis))) / scale for axis in "xy")
        row, col = int(y - CORNER[1]) // 32, int(x - CORNER[0]) // 32
        assert ROWS[row][col] == "H"
        safe += [[row, col]] * (text.text == "S")
    assert safe == record["safe"]


@pytest.mark.parametrize(
    ("kind", "message"), [("PNG", "no Minesweeper board"), ("BMP", "Save it as PNG")]
)
def test_a_refusal_names_the_file(run, write, kind, message):
    ran = run("analyse", write("cat.img", saved(window(ROWS).crop((0, 0, 300, 60)), kind)))
    assert (ran.status, ran.out) == (2, "")
    assert "cat.img: " in ran.err
    assert message in ran.err


def test_without_the_extra_one_line_says_how_to_install_it_and_the_rest_works(shot):
    code = f"""
import sys
sys.modules.update(numpy=None, PIL=None, scipy=None)
from agent.cli import main
assert main(["solve", "testcases"]) == 0
sys.exit(main(["analyse", {str(shot)!r}]))
"""
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 2
    (line,) = done.stderr.splitlines()
    assert "the pictures extra" in line


def test_the_benchmark_tells_a_right_reading_from_a_wrong_one(capsys, write, tmp_path):
    for name, text in (("right", TYPED), ("other", TYPED.replace("H", "F", 1))):
        write(f"{name}-1.png", saved(window(ROWS)))
        write(f"{name}-1.mine", text)
    pictures.main([str(tmp_path), "--scales"])
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["right", "JPEG", "80", "1", "exact"] in lines
    assert ["other", "JPEG", "80", "1", "WRONG"] in lines


def test_a_drawing_over_a_picture_reads_back_as_the_position(run, shot, tmp_path):
    run("analyse", shot, "--svg", "advice.svg")
    assert load(tmp_path / "advice.svg") == Position.from_rows(ROWS, 10)
