"""Boards from bug reports, forums, puzzle sites and spreadsheets."""

import logging
import shlex
from pathlib import Path

import pytest

from agent import BadInput, load
from agent.cli.inputs import joined
from agent.formats.lines import TextLine

BOARDS = Path(__file__).parent / "boards"


@pytest.mark.parametrize(
    ("file", "mines", "board", "note"),
    [
        ("blank-cells.csv", None, "4x3x1 mHHH HHHH HHHH", "a blank as 0"),
        ("underlined-title.txt", None, "8x2x1 mHHHHHHH HHHHHHHH", "line 2 as decoration"),
        ("ellipsis.txt", None, "4x4x3 HHHH mHmH HmHH HHHH", ""),
        ("column-numbers.txt", 2, "4x2x2 HHHH 1111", "line 1 as column labels"),
        (
            "dot-is-zero.txt",
            2,
            "4x4x2 HHHH 111H 001H 001H",
            "'.' as 0. If '.' is a hidden square, add",
        ),
        ("x-is-hidden.txt", 3, "3x2x3 mmm HHH", "as a mine. If 'x' is a hidden square, add"),
        ("x-is-hidden.txt", 7, "3x2x3 mmm HHH", "the total given, 7, is not used"),
        ("hill-js-game.mine", None, "4x2x2 MHHm 1111", "JSMinesweeper"),
        ("own-drawing.txt", 2, "4x2x2 HHHH 1111", ""),
        ("labelled.txt", 2, "3x2x2 HHH 121", "row labels"),
        ("with-index.csv", None, "4x2x1 mHHH HHHH", "column labels and a column as row labels"),
        ("nested-list.txt", None, "3x2x1 mHH HHH", ""),
        ("leetcode.json", None, "3x2x1 HHH HHm", ""),
        ("discord.txt", None, "2x2x1 Hm HH", ""),
        ("emoji.txt", 2, "3x2x2 HHH 121", ""),
        ("blank-is-zero.txt", 2, "4x3x2 001H 111H HHHH", "a blank as 0"),
        ("star-and-question.txt", 1, "3x2x1 1F1 1HH", "'*' as a mine"),
        ("x-hidden-bang-flag.txt", 2, "3x3x2 HHH 1FH 11H", "'!' as a flag and 'x' as a hidden"),
        (
            "coordinates.txt",
            None,
            "4x4x2 HHHH HHHH HHHH mHmH",
            "x, y (column, row), counted from 0",
        ),
        ("cp1251-comment.mine", None, "4x2x2 mHHm 1111", ""),
        ("no-total.txt", None, "5x2x? HHHHH H121H", ""),
    ],
)
def test_each_sample_is_read_and_what_was_assumed_is_said(file, mines, board, note, reads):
    found, notes = reads((BOARDS / file).read_bytes(), file, mines=mines)
    assert found == board
    assert note in notes and bool(notes) == bool(note)


@pytest.mark.parametrize(
    ("command", "mines", "safe"),
    [
        ("x-is-hidden.txt --mines 3 --symbols x=hidden", [[0, 0], [0, 1], [0, 2]], []),
        ("labelled.txt --mines 2", [[0, 0], [0, 2]], [[0, 1]]),
        ("emoji.txt --mines 2", [[0, 0], [0, 2]], [[0, 1]]),
        ("star-and-question.txt --mines 1", [], [[1, 1], [1, 2]]),
        ("x-hidden-bang-flag.txt --mines 2", [[0, 2]], [[0, 0], [0, 1], [1, 2], [2, 2]]),
        ("no-total.txt", [[0, 1], [0, 3]], [[0, 0], [0, 2], [0, 4], [1, 0], [1, 4]]),
        ("cropped-wall.txt --cut left,right", [], []),
    ],
)
def test_the_samples_are_analysed_rightly(command, mines, safe, run):
    file, *flags = shlex.split(command)
    ran = run("analyse", BOARDS / file, *flags, "--json")
    assert (ran.status, ran.records[0]["mines"], ran.records[0]["safe"]) == (0, mines, safe)


FIELD, POSITION = "3x2x1 mHH HHH", "3x2x? HHH 121"


@pytest.mark.parametrize(
    ("text", "board"),
    [
        ("#..\n...", FIELD),
        ("1 0 0\n0 0 0", FIELD),
        ("9,1,0\n1,1,0", FIELD),
        ("Xoo\nooo", FIELD),
        ("B1_\n11_", FIELD),
        ("*—\n—-", FIELD),
        ("\\*..\n...", FIELD),
        ("*1-\n11-", FIELD),
        ("[[True, False, False], [False, False, False]]", FIELD),
        ("board = np.array([[-1.,  1.,  0.],\n   [ 1.,  1.,  0.]], dtype=float32)", FIELD),
        ("[[-1  1  0]\n [ 1  1  0]]", FIELD),
        ("int b[2][3] = {\n  {9, 1, 0}, // top\n  {1, 1, 0},\n};", FIELD),
        ("[-1 1 0; 1 1 0]", FIELD),
        ('[["*", 1, null], [1, 1, null]]', FIELD),
        ('["*..", "..."]', FIELD),
        ("['*', '1', '0']\n['1', '1', '0']", FIELD),
        ("-1,0;1,0;0,0\n1,0;1,0;0,0", FIELD),
        (">!💣!< >!1!< >!0!<\n>!1!< >!1!< >!0!<", FIELD),
        ("||`*`|| ||`1`|| :zero:\n||`1`|| ||`1`|| :zero:", FIELD),
        ("2 3 1\n*..\n...", FIELD),
        ("3x2\n*..\n...", FIELD),
        ("1\n2 3\n*..\n...", FIELD),
        ("3x2x1\n* . .\n. . .", FIELD),
        ("0|x|1|0|\n1|1|1|0|\n|0|1|2|", FIELD),
        ("2024-05-01\n*..\n...\nSeed = 124241201860646466", FIELD),
        ('{"name": "a", "mines": 1, "board": ["*..", "..."]}', FIELD),
        ('{"width": 3, "height": 2, "mines": [{"x": 0, "y": 0}]}', FIELD),
        ("3 2\n1\n0 0", FIELD),
        ("Field #1:\n*1\n11\n\nField #2:\n1*\n11", "2x2x1 mH HH 2x2x1 Hm HH"),
        ("EM1B\nEE1B", "4x2x1 Hm10 HH10"),
        ("***\n121", POSITION),
        ("---\n121", POSITION),
        ("Stuck\n-----\n■■■\n121", POSITION),
        ("-1 -1 -1\n1 2 1", POSITION),
        ("???/121", POSITION),
        ("| - | - |\n|---|---|\n| - | - |\n| 1 | 1 |\n| x | 1 |", "2x4x1 HH HH HH mH"),
        (" 1-1\n121\n-11", "3x3x2 HHm HHH mHH"),
        ("3x2x?\n  0 1 2\n0 H H H\n1 1 2 1", POSITION),
        ("Size: 3x2\nMines: 1\n0, 0", FIELD),
        ("Notes,,\n,,\n*,1,\n1,1,\n,,", "3x3x1 mHH HHH HHH"),
        ("*, 1, , \n1, 1, , ", "4x2x1 mHHH HHHH"),
        ("  #FF#\n  #22#", "4x2x? HFFH H22H"),
        ("[ ][ ][ ]\n[1][2][1]", POSITION),
        ("┌───┬───┬───┐\n│ ? │ ? │ ? │\n├───┼───┼───┤\n│ 1 │ 2 │ 1 │\n└───┴───┴───┘", POSITION),
        ("|   | A | B | C |\n|:-:|:-:|:-:|:-:|\n| 1 | ? | ? | ? |\n| 2 | 1 | 2 | 1 |", POSITION),
        ("Row 1: ???\nRow 2: 121", POSITION),
        ("2 ? ? ? 2\n1 1 2 1 1\n  a b c", POSITION),
        (" 012\n0???\n1121", POSITION),
        ("   1 2 3\n  +-----+\nA |? ? ?|\nB |1 2 1|\n  +-----+", POSITION),
        ("> \x1b[2m???\x1b[0m\n> \x1b[94m121\x1b[0m", POSITION),
        ("I am stuck.\n\n1.\nHere:\n\n???\n121\n\nThanks", POSITION),
        ("-1*?\n-12?\n--1?", "4x3x? 01FH 012H 001H"),
        ("?1\n11\n\n111\n1?1", "3x5x? H10 110 000 111 1H1"),
        ("? 1   1 ?\n1 1   1 1", "5x2x? H101H 11011"),
        ("?\t1\t\n1\t1\n\t\t", "3x3x? H10 110 000"),
    ],
    ids=ascii,
)
def test_other_ways_to_write_a_board(text, board, reads):
    assert reads(text)[0] == board


@pytest.mark.parametrize(
    "text", ["*..\n...", "*10\n110", "2 3\nx--\n---", "???\n121", "...\n121", "3x1x1\nm1H\n# a"]
)
def test_the_plain_forms_need_no_note(text, reads):
    assert reads(text)[1] == ""


def test_readings_that_fit_equally_are_refused_and_each_remedy_gives_one(reads):
    text = "⬜1⬛\n⬜1⬛"
    with pytest.raises(BadInput, match="fit equally well") as refusal:
        reads(text)
    found = {reads(text, symbols=remedy.value) for remedy in refusal.value.note.remedies}
    assert found == {("3x2x? H10 H10", ""), ("3x2x? 01H 01H", "")}


@pytest.mark.parametrize(
    ("text", "symbols", "board"),
    [
        ("aab\n1cb", "a=1,b=hidden, c=flag", "3x2x? 11H 1FH"),
        ("x?\n1?", {"x": "safe"}, "2x2x? ~H 1H"),
        ("⬜1⬛", "⬜\ufe0f=hidden,:black_large_square:=0", "3x1x? H10"),
        ("==\n11", "==hidden", "2x2x? HH 11"),
        ("*1\n11", "*=flag", "2x2x? F1 11"),
        ("1,,\n1,,", "blank=hidden", "3x2x? 1HH 1HH"),
        ("Title\n-----\n*....", "dash=0", "5x2x1 HHHHH mHHHH"),
        ("un,un\n1,1", "un=hidden", "2x2x? HH 11"),
        ("2x2x1\nzz\n11", "z=hidden", "2x2x1 HH 11"),
        ("4x2x2\nFHH?\n1111", "?=hidden", "4x2x2 FHHH 1111"),
    ],
)
def test_symbols_say_what_is_meant(text, symbols, board, reads):
    assert reads(text, symbols=symbols) == (board, "")


def test_symbols_that_make_no_sense_are_refused(run):
    for symbols, cause in [
        ("x", "write symbols as"),
        ("x=9", "not '9'"),
        ("x=0,x=1", "two meanings"),
    ]:
        ran = run("analyse", "-", "--symbols", symbols, stdin="x\n1")
        assert ran.status == 2 and cause in ran.err
    assert joined(["a", "--symbols", "-1=mine", "--json"]) == ["a", "--symbols=-1=mine", "--json"]


def test_a_position_that_cannot_be_is_left_for_the_analysis_to_explain(reads):
    assert reads("???\n131", mines=2) == ("3x2x2 HHH 131", "")
    assert reads("x!xx\n1111", mines=2)[0] == "4x2x2 HFHH 1111"


def test_numbers_at_a_cut_edge_may_count_mines_beyond_it(reads):
    assert reads("xx\n33", cut="left,right")[0] == "2x2x? HH 33"
    with pytest.raises(BadInput, match="touches 2 mines"):
        reads("xx\n33")


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("Title\n.....\n*....", "also fits as 1 x 5, with line 2 as decoration"),
        ("Top\n---\n---\n121", "also fits as 2 x 3, with line 2 as decoration"),
        ("1 ? ?\n2 ? 2", "read a column as row labels"),
        ("  1?\n  11", "is 2 x 4, add --symbols blank=0"),
        ("*;.;;\n.;.;;", "read the empty cells around the board as padding"),
        ("||:one:||||:bomb:||\n||oops||||:one:||", "ignored line 2"),
        ("??\n11\n\n11\n??", "before and after the gap"),
    ],
)
def test_what_may_be_a_row_or_column_is_never_passed_over_in_silence(text, note, reads):
    assert note in reads(text)[1]


def test_a_total_in_the_text_is_offered_and_not_taken(reads):
    board, notes = reads("Mines: 2\n???\n121")
    assert board == POSITION and "--mines 2" in notes


def test_the_api_logs_what_it_assumed(caplog):
    with caplog.at_level(logging.WARNING, "agent"):
        load(BOARDS / "x-is-hidden.txt")
    assert "read 'x' as a mine" in caplog.text


@pytest.mark.parametrize(
    ("unit", "cause"),
    [
        ("Some prose, and {} more.\n", "no row of squares"),
        ("." * 1000, "limit"),
        ("." * 79 + "\n", "limit"),
    ],
)
def test_a_huge_file_is_refused_without_a_look_at_each_line(unit, cause, reads, monkeypatch):
    looks, cells = [], TextLine.cells
    monkeypatch.setattr(TextLine, "cells", lambda line: looks.append(len(line.text)) or cells(line))
    with pytest.raises(BadInput, match=cause):
        reads("".join(map(unit.format, range(130_000 if "{" in unit else 4_000_000 // len(unit)))))
    assert sum(looks) < 400_000
