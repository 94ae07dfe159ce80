from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent import BadInput, Minefield, MinesweeperError, Position, analyse, load, solve
from agent.files import MAX_BYTES, decode, decode_python
from agent.formats.reading import parse
from agent.formats.registry import readable

SAMPLES = {
    "mine": ("4x3x2", ["mHHm", "1111", "00H0"], None),
    "position": ("4x3x3", ["H?Fh", "1111", "00H0"], None),
    "grid": (None, ["*..*", "....", "...."], None),
    "contest": ("3 4", ["*..*", "....", "...."], None),
    "full": (None, ["x11x", "1111", "0000"], None),
    "typed": (None, ["#??F", "1111", "00.0"], 2),
    "tatham": ("9x9:4,4,mb071b49fbd1cb6a0d5868", [], None),
}


def joined(header, rows, between="", end="\n", indent=""):
    lines = [header] * bool(header) + [between.join(row) for row in rows]
    return "".join(f"{indent}{line}{end}" for line in lines)


VARIANTS = {
    "crlf": lambda *s: joined(*s, end="\r\n").encode(),
    "cr": lambda *s: joined(*s, end="\r").encode(),
    "bom": lambda *s: joined(*s).encode("utf-8-sig"),
    "utf-16": lambda *s: joined(*s, end="\r\n").encode("utf-16"),
    "utf-16-be": lambda *s: joined(*s).encode("utf-16-be"),
    "no last newline": lambda *s: joined(*s).strip().encode(),
    "blank lines": lambda *s: b"\n \n" + joined(*s, end="\n\n").encode(),
    "indented": lambda *s: joined(*s, indent="\t  ", end=" \xa0\n").encode(),
    "title": lambda *s: b"Puzzle 12 from the caf\xe9\n" + joined(*s).encode(),
    "comments": lambda *s: f"# week 3\n{joined(*s)}# by the 1-2-1 pattern\n".encode(),
    "remarks": lambda *s: joined(*s, end="  # note this\n").encode(),
    "fenced": lambda *s: f"```\n{joined(*s)}```\n".encode(),
    "spaces": lambda *s: joined(*s, between=" ").encode(),
    "tabs": lambda *s: joined(*s, between="\t").encode(),
    "commas": lambda *s: joined(*s, between=", ").encode(),
    "spreadsheet": lambda *s: joined(*s, between=";", end=";;\r\n").encode() + b";;;;\r\n",
    "quoted": lambda *s: joined(*s, between='","', indent='"', end='"\n').encode(),
    "bars": lambda *s: joined(*s, between=" | ", indent="| ", end=" |\n|---|---|\n").encode(),
}


def read(text, mines=None, format=None):
    return parse(text.encode() if isinstance(text, str) else text, "f", mines, format)


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("form", SAMPLES)
def test_a_file_as_people_save_it_reads_like_the_clean_one(form, variant):
    header, rows, mines = SAMPLES[form]
    assert read(VARIANTS[variant](header, rows), mines) == read(joined(header, rows), mines)


def corners(rows=3):
    return Minefield.from_mines(rows, 4, [(0, 0), (0, 3)])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("4 X 2 × 2\nmHHm\nHhH?", [corners(2)]),
        ("4x2x2\nmHHm\nHHHH\nCreated by a solver, version 2", [corners(2)]),
        ("x--X\n0000\n----", [corners()]),
        ("-1 1 1 -1\n 1 1 1 1", [corners(2)]),
        ("-1.0e+00 1.0e+00 1.0e+00 -1.0e+00\n1. 1. 1. \uff11", [corners(2)]),
        ("*11*\n1111\n....", [corners()]),
        ("####\n*..*\n....\n####", [corners(2)]),
        ("2 4\n*..*\n....\n3 4\n*..*\n....\n....\n0 0", [corners(2), corners()]),
        ("4x1x2\nmHHm\n# one\n\n4x2x2\nmHHm\nHHHH", [corners(1), corners(2)]),
        ("1x2x1", [Minefield.from_mines(1, 5, [(0, 1), (0, 3)])]),
        ("1 1\n* 1", [Minefield.from_mines(2, 2, [(1, 0)])]),
        ("..\n..", [Minefield.from_mines(2, 2, [])]),
        ("4x1x3\nm?MF", [Position.from_rows(["HHFF"], 3)]),
        (bytes([4, 3, 0, 2, 0, 0, 3, 0]), [corners()]),
    ],
)
def test_each_form_is_told_by_its_content(text, expected):
    assert read(text) == expected


def test_a_typed_position_takes_its_total_from_the_caller():
    assert read("# # #\n1 ⚑\ufe0f .", 2) == [Position.from_rows(["HHH", "1FH"], 2)]
    assert read("..\n.0", 1) == [Position.from_rows(["HH", "H0"], 1)]


def test_the_masked_tatham_id_equals_the_plain_one():
    masked = load("9x9:4,4,mb071b49fbd1cb6a0d5868")
    assert masked == load("9x9:4,4,004000007c00010022080") == load("9x9:4,4,u004000007c00010022080")
    assert (masked.start, masked.position.mines, masked.mine_squares[0]) == ((4, 4), 10, (1, 0))
    assert load("4x2:1,0,81").start == (0, 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "f: the file is empty"),
        (" \n\n", "f: the file is empty"),
        (b"\x89\x01\x02\x03\0\0", "f: the file is binary"),
        ("hello there", "line 1: .* no row of squares, and no header"),
        ("4x2x2\nmHHm\n111", "line 3: the row has 3 squares, but the header says 4"),
        ("4x3x2\nmHHm\n1111", "line 1: the header says 3 rows, but the grid has 2"),
        ("4x1x2\nmHHm\n1111", "line 3: the header says 1 row, but the grid has 2"),
        ("2x4x2\nmHHm\n1111", "line 1: the width comes first, so this grid needs the header 4x2x2"),
        ("4x2x1\nmHHm\n1111", "line 1: the header says 1 mine, but the grid has 2"),
        ("4x2x2\nmHHm\n\n1121", r"line 4: the 2 at \(1, 2\) touches 1 mine"),
        ("4x2x2\nmHZm\n1111", "line 2: column 2 has 'Z'"),
        ("501x500x1\n", "line 1: .* over the limit of 250,000"),
        ("9" * 5000 + "x9x9\n", "line 1: .* over the limit"),
        ("2x1x2\nmm", "line 1: .* 2 squares cannot hold 2 mines"),
        ("0x1x0\n", "line 1: .* at least 1 row"),
        ("mHHm\n1111", "line 1: .* need a header"),
        ("*..\n..", "line 2: the row has 2 squares, but line 1 has 3"),
        ("oo*o\n....\n*...", "line 1: column 0 has 'o'"),
        ("*...\noooo\n*...", "line 2: column 0 has 'o'"),
        ("x,#DIV/0!,1,x\n1,1,1,1", "line 1: column 1 has '#DIV/0!'"),
        (".,.\n*,.\nabout,.", "line 3: column 0 has 'about'"),
        ("*,,.\n.,,.", "line 1: column 1 has an empty cell"),
        (",*,.\n.,.,", "line 2: empty cells shift"),
        ("*2\n11", r"line 1: the 2 at \(0, 1\) touches 1 mine"),
        ("120\n000", "line 1: the rows have only numbers"),
        ("0.\n..", "line 1: .*--mines N.*--format grid"),
        ("2 2\n* *\n2 2", "line 1: .*--format contest"),
        ("*.\n..\n\n.*\n..", "line 4: .*--format grid"),
        ("3 2\n*.\n..", "line 1: the header says 3 rows"),
        ("1 2\n*.\n0 0\n1 2\n*.", "line 4: .*after its closing 0 0"),
        ("9x9n10#12345", "line 1: .*copy the other ID"),
        ("9x9:4,4,mb071", "line 1: .*21 hex digits, not 4"),
        ("4x2:0,0,81", r"line 1: .*\(0, 0\) is a mine"),
        ("4x2:9,0,81", r"line 1: \(0, 9\) is off the board"),
        (bytes([4, 3, 0, 2, 0, 0, 9, 0]), r"at byte 6, the mine at \(0, 9\) is off"),
        (bytes([4, 3, 0, 2, 1, 1, 1, 1]), "at byte 6, .* listed twice"),
        (bytes([4, 3, 0, 2, 1, 1]), "2 mines, which take 8 bytes"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_bad_file_is_named_with_its_line_and_cause(content, message):
    with pytest.raises(BadInput, match=message):
        read(content)


def test_the_format_flag_settles_what_is_ambiguous():
    assert read("2 2\n* *\n2 2", format="contest")[0].position.rows == 2
    assert read("2 2\n* *\n2 2", format="grid")[0].position.rows == 3
    assert read("*.\n..\n\n.*\n..", format="grid")[0].position.rows == 4


def test_missing_and_oversized_files_are_refused(tmp_path, write):
    with pytest.raises(BadInput, match=r"gone\.mine: no such file"):
        load(tmp_path / "gone.mine")
    with pytest.raises(BadInput, match=r"big\.mine: .* limit of 4 MB"):
        load(write("big.mine", b"H" * (4 * 2**20 + 1)))


@st.composite
def damaged(draw):
    header, rows, _ = draw(st.sampled_from(list(SAMPLES.values())))
    data = bytearray(draw(st.sampled_from(list(VARIANTS.values())))(header, rows))
    pieces = st.sampled_from([c.encode() for c in '0129*xmMFH?#.-,| \n\t:×⚑²٣"\0'] + [b"", b"-1"])
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(data)))
        data[at : at + draw(st.integers(0, 3))] = draw(pieces)
    return bytes(data)


@settings(max_examples=1500)
@given(
    st.one_of(
        damaged(), damaged(), st.binary(max_size=12), st.text("012x*.?F# ,\n").map(str.encode)
    ),
    st.sampled_from([None, 0, 2]),
    st.sampled_from(
        [None] * 24 + [name for name, each in readable().items() if each.limit == MAX_BYTES]
    ),
)
def test_only_the_products_own_error_comes_out(data, mines, format):
    try:
        boards = read(data, mines, format)
    except BadInput as error:
        assert str(error).startswith(("f: ", "f, line "))
        return
    for board in boards:
        with suppress(MinesweeperError):
            solve(board) if isinstance(board, Minefield) else analyse(board)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
@pytest.mark.parametrize("text", ["⬛1o\n⬛1o\nThanks!\n", "·1\n", "×1\n11", "# Zoë\n*.\n"])
def test_a_short_board_is_decoded_as_it_was_written(text, encoding):
    assert decode(text.encode(encoding), "f") == text


def test_a_python_file_is_decoded_by_its_coding_line():
    source = "# coding: cp1251\nname = 'Юля'\n"
    assert decode_python(source.encode("cp1251"), "f.py") == source
    with pytest.raises(BadInput, match=r"f\.py: .*Save it as UTF-8"):
        decode_python(b"# coding: cp932\nname = '\x81'", "f.py")
