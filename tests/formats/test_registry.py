import sys

import pytest

from agent import formats
from agent.formats import registry
from tests.support.fields import ROOT

BITS = """
from agent.formats.registry import Format, Reading, Writer
from agent.game.minefield import Minefield

def read(file):
    width, *ids = map(int, file.data.split()[1:])
    field = Minefield.from_mines(width, width, [divmod(square, width) for square in ids])
    return Reading([field], [file.note("took it to be square")])

def write(boards):
    return " ".join(map(str, ["IDS", boards[0].position.cols, *boards[0].mine_ids])).encode()

IDS = Format("ids", "", (".ids",), lambda file: file.data.startswith(b"IDS"), read, Writer(write))
"""


@pytest.fixture
def with_another_format(write, monkeypatch):
    monkeypatch.setattr(
        formats, "__path__", [*formats.__path__, str(write("new/ids.py", BITS).parent)]
    )
    registry.formats.cache_clear()
    yield
    registry.formats.cache_clear()
    del sys.modules["agent.formats.ids"], formats.ids


def test_a_format_added_in_one_file_works_everywhere(with_another_format, run, write):
    path = write("fields/a.ids", "IDS 3 8")
    ran = run("solve", path, "--json")
    assert ran.records[0]["outcome"] == "solved" and "took it to be square" in ran.err
    assert run("convert", path, "fields/b.mine").status == 0
    assert run("convert", "fields/b.mine", "fields/c.ids").status == 0
    assert run("convert", "fields/c.ids", "-", "--to", "ids", "--format", "ids").out == "IDS 3 8"
    assert [r["file"] for r in run("solve", "fields", "--json").records] == [
        "a.ids",
        "b.mine",
        "c.ids",
    ]


def test_the_manual_has_a_row_for_each_format():
    manual = (ROOT / "docs/files.md").read_text(encoding="utf-8")
    for format in registry.formats():
        (row,) = [line for line in manual.split("\n") if line.startswith(f"| `{format.name}` |")][
            :1
        ]
        assert all(extension in row for extension in format.extensions), format.name
        assert (f"| `{format.name}` | yes" in manual) == bool(format.writer), format.name


def test_a_directory_walk_says_what_it_skipped(run, write):
    for name in ("a.txt", ".hidden", "notes.md", "more/b.dat"):
        write(f"d/{name}", "*..\n...\n...")
    write("d/c.json", '[["M", "E", "E"], ["E", "E", "E"], ["E", "E", "E"]]')
    write("d/settings.json", '{"a": 1}')
    write("d/shot.png", b"\x89PNG\r\n\x1a\n")
    ran = run("solve", "d", "--json")
    assert [record["file"] for record in ran.records] == ["a.txt", "c.json", "more/b.dat"]
    assert ran.status == 0 and "d: skipped notes.md, settings.json, shot.png. To read" in ran.err


@pytest.mark.parametrize(
    ("name", "data", "kind"),
    [
        ("a.pdf", b"%PDF-1.4\n0 0\n", "a PDF document"),
        ("a", b"PK\x03\x04\0\0xl/workbook.xml", "a spreadsheet. Save it as CSV"),
        ("a.mbf", b"GIF89a\0\0", "a GIF picture"),
        ("a.txt", b"{\\rtf1 *..}", "RTF"),
        ("a.clp", b"(defrule a => )", "--rules"),
        ("a.bin", bytes(range(255, 0, -1)), "binary, not text"),
    ],
)
def test_a_file_of_another_kind_is_named_as_such(name, data, kind, run, write):
    ran = run("solve", write(name, data))
    assert ran.status == 2 and kind in ran.err and "valid .mbf" not in ran.err
