"""No line that holds a row is lost in silence, and no other line becomes a row in silence."""

import re
from pathlib import Path
from random import Random

import pytest

from agent import BadInput, analyse, load
from agent.formats.reading import read
from agent.formats.registry import ReadOptions
from agent.game.minefield import position_of
from tests.formats.test_any_mix import dealt, lines_of

BOARDS = Path(__file__).parent / "boards"
FIELD = "4x4x3 mHHH HHmH HHHH HmHH"


@pytest.mark.parametrize(
    ("file", "board", "note"),
    [
        ("note-row.txt", "3x3x? H1H 1HH HHH", "'<- stuck here' beside the squares of line 3"),
        ("note-field.txt", FIELD, "'(2 left)' beside the squares of line 1"),
        ("prefix-field.txt", FIELD, "'Board:' beside the squares of line 1"),
        ("stars.txt", FIELD, "line 6 as decoration"),
        ("remarks.csv", "4x3x? HHHH 1111 0000", "'Remarks' and 'top wall'"),
        ("lettered.txt", "4x2x? HHHH 1221", "the letters A to D as hidden squares"),
        ("percent-comment.mzn", "3x3x? 1H1 HHH 1H1", "'X' as a hidden square"),
    ],
)
def test_the_reported_files_are_read_whole(file, board, note, reads):
    found, notes = reads((BOARDS / file).read_bytes(), file)
    assert found == board and note in notes and "%" not in notes


def test_a_row_with_a_note_leaves_nothing_certain():
    analysis = analyse(load(BOARDS / "note-row.txt"))
    assert not analysis.safe and not analysis.mines


@pytest.mark.parametrize("mines", [None, 2])
@pytest.mark.parametrize(
    ("file", "cause"),
    [
        ("clue-facts.lp", "the file has no row of squares"),
        ("coords.mgb", "this JSON holds no board in a known form"),
        ("puzzle.link", "this kind of link cannot be read"),
    ],
)
def test_a_format_that_is_not_read_gets_a_true_refusal(file, cause, mines):
    with pytest.raises(BadInput, match=cause):
        load(BOARDS / file, mines=mines)


@pytest.mark.parametrize(
    ("text", "board", "note"),
    [
        ("?1? top\n1?? middle\n?1? bottom", "3x3x? H1H 1HH H1H", "lines 1, 2 and 3"),
        ("? 1 ?\n1 ? ? - stuck\n? ? 1  2 left", "3x3x? H1H 1HH HH1", "'- stuck' and '2 left'"),
        ("# # 1 <- here\n# 1 1", "3x2x? HH1 H11", "'<- here'"),
        ("Board: 121\n???", "3x2x? 121 HHH", "'Board:'"),
        ("Time: 120\n???\n121", "3x2x? HHH 121", "ignored line 1"),
        ("### Level one\n###\n121", "3x2x? HHH 121", "ignored line 1"),
        ("?1?\n1??\nand then ??? below", "3x2x? H1H 1HH", "ignored line 3"),
        ("zzz\n1?1", "3x1x? 1H1", "ignored line 1"),
        ("2024\n? ? ? ?\n1 1 1 1", "4x2x? HHHH 1111", "line 1 as a caption"),
        ("* . .\n---\n. . .", "3x2x1 mHH HHH", "line 2 as decoration"),
        ("*..\n...\n\n***", "3x2x1 mHH HHH", "line 4 as decoration"),
        ("…\n*..\n...", "3x3x1 HHH mHH HHH", "line 1 as a row"),
        ("[1]\n?1?\n1??", "3x2x? H1H 1HH", "line 1 as a caption"),
        ("E\n?1?\n1??", "3x2x? H1H 1HH", "line 1 as a caption"),
        ("=> 1;B;.\n2;.;.", "3x1x? 2HH", "ignored line 1"),
        ("#0\n00\n**", "2x3x3 mH HH mm", "and 3 as rows"),
        ("?\n\nA B C\n* . .\n. . .", "1x1x? H 3x2x1 mHH HHH", "line 1 as a separate board"),
        ("a b c\n1 2 d", "3x2x? HHH 12H", "the letters a to d"),
        ("   0  1\n0  ?  ?\n1  1  1\nso 2  ?  ?", "2x2x? HH 11", "line 4: ignored this line"),
    ],
    ids=ascii,
)
def test_a_doubtful_line_is_named(text, board, note, reads):
    found, notes = reads(text)
    assert found == board and note in notes


def test_a_line_that_is_spaced_unlike_the_rows_is_no_row(reads):
    assert reads("* . .\n. . .\n*******") == ("3x2x1 mHH HHH", "")
    with pytest.raises(BadInput, match="line 3: this line is spaced unlike the rows"):
        reads("* . .\n. . .\n.*.")


NOTES = ["  <- stuck here", " (2 left)", " 2 left", " - why?", " here", "\tsee this", ", top wall"]
NOTES += [" ← ?", " // mine", " # safe?", " [sic]", "<-- this", " % row", " I think", " ok", " (?)"]
PREFIXES = ["Board: ", "Start here: ", "top = ", "Row 1: ", "so ", "=> ", "Q: ", "(top) ", "Grid:"]
TITLES = [
    "…",
    "[1]",
    "E",
    "(2)",
    "A",
    "7",
    "?",
    "2024",
    "No. 5",
    "10 mines",
    "Time: 120",
    "Help ???",
]
TITLES += ["### Level 1", "*** Hard ***", "1. Corners", "3x3 (easy)", "Boom", "1-2-1", "??? why"]


def disturbed(random, lines, cols):
    """Return the lines with notes, a prefix, a separator or a title, and the lines changed."""
    lines, kind = list(lines), random.choice(["note", "notes", "prefix", "separator", "title"])
    at = random.choice([0, len(lines) - 1, random.randrange(len(lines))])
    if kind == "note":
        lines[at] += random.choice(NOTES)
    elif kind == "notes":
        changed = random.sample(range(len(lines)), random.randint(1, len(lines)))
        for index in changed:
            lines[index] += random.choice(NOTES)
        return lines, {index + 1 for index in changed}
    elif kind == "prefix":
        lines[at] = random.choice(PREFIXES) + lines[at]
    else:
        symbol, length = random.choice("*-=~#_+"), random.choice([cols, cols, 3, 20])
        separator = random.choice(["", "", " "]).join(symbol * length)
        extra = separator if kind == "separator" else random.choice(TITLES)
        if set(extra) <= set("".join(lines)) and len(extra) in [cols, *map(len, lines)]:
            return disturbed(random, lines, cols)  # nothing tells this line from a row
        gap = [""] * random.randrange(2)
        lines = random.choice([[extra, *gap, *lines], [*lines, *gap, extra]])
        at = 0 if lines[0] == extra else len(lines) - 1
    return lines, {at + 1}


def named_lines(notes):
    lists = re.findall(r"lines? (\d[\d, and]*)", " ".join(map(str, notes)))
    return {int(number) for number in re.findall(r"\d+", " ".join(lists))}


def outcome(seed):
    """Compare the reading of a disturbed board with the reading of the clean one."""
    random = Random(seed)
    board, total, cells = dealt(random)
    cols, options = position_of(board).cols, ReadOptions(random.choice([total, None]))
    clean = lines_of(random, [cells[at : at + cols] for at in range(0, len(cells), cols)])
    lines, changed = disturbed(random, clean, cols)
    text = "\n".join(lines)
    try:
        expected = read("\n".join(clean).encode(), "f", options)
        reading = read(text.encode(), "f", options)
    except BadInput as error:
        assert str(error).startswith(("f: ", "f, line "))
        return "refused", text, error
    if reading.boards in (expected.boards, [board]):
        return "same", text, reading.notes
    named = changed & named_lines(reading.notes)
    return "named" if named else "misread", text, (reading.boards, reading.notes)


@pytest.mark.parametrize("first", [0, 500])
def test_no_note_prefix_separator_or_title_changes_a_board_in_silence(first):
    outcomes = [outcome(seed) for seed in range(first, first + 500)]
    assert [each for each in outcomes if each[0] == "misread"] == []
    assert sum(each[0] == "same" for each in outcomes) > 340


@pytest.mark.parametrize("seed", [30402, 30655, 30968])
def test_a_short_separator_a_row_of_blanks_and_a_prefix_in_a_list_are_named(seed):
    assert outcome(seed)[0] != "misread"
