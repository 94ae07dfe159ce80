from dataclasses import replace
from pathlib import Path

import pytest

from agent import BadInput, Minefield, Position, Session, analyse, load, load_all, new, save
from agent.formats.reading import parse, read
from agent.formats.registry import ReadOptions
from agent.formats.writing import encode, warnings
from agent.views.terminal import draw, draw_odds
from tests.support.fields import ROOT, case, case_path, field, small_field

BOARDS = Path(__file__).parent / "boards"
ID = "9x9:4,4,mb071b49fbd1cb6a0d5868"


def test_the_closing_text_of_hills_programs_is_a_comment():
    game, position = load(BOARDS / "hill-java-game.mine"), load(BOARDS / "hill-js-message.mine")
    assert len(game.mine_ids) == 10 and game.position.comments[1].startswith("Seed = 1242")
    assert (position.rows, position.comments) == (9, ("MSG:Efficiency of 213.33333333333334",))


@pytest.mark.parametrize(
    ("text", "board", "note"),
    [
        ("4x2x2\n?HHM\n1111", "4x2x2 mHHM 1111", "JSMinesweeper"),
        ("2x2x2\n??\n22", "2x2x2 HH 22", "--format mine-js"),
        ("4x2x2\nFHHF\n1111", "4x2x2 FHHF 1111", ""),
        ("4x2x2\n?FH?\n1111", "4x2x2 HFHH 1111", "both ? and H"),
        ("4x2x3\nMhhh\n1111", "4x2x3 FHHH 1111", ""),
        ("4x1x2\nmhhm\n111", "4x1x2 mHHm", "line 3: read this line as a comment"),
    ],
)
def test_the_dialect_is_told_by_what_adds_up(text, board, note, reads):
    found, notes = reads(text)
    assert found == board and note in notes and bool(notes) == bool(note)


@pytest.mark.parametrize(
    ("format", "letters", "mines"), [("mine-js", "H?F", "?F"), ("mine-java", "hmM", "mM")]
)
def test_each_dialect_is_written_as_its_program_reads_it(format, letters, mines):
    for minefield in map(small_field, range(100)):
        data, lost = encode([minefield], format)
        header, *lines = data.decode().split("\n")
        cols, rows, _ = map(int, header.split("x"))
        squares = "".join(lines[:rows])
        assert len(squares) == rows * cols and set(squares) <= set(letters + "012345678")
        assert {at for at, letter in enumerate(squares) if letter in mines} == minefield.mine_ids
        assert lost or parse(data, "f") == [minefield]
    assert encode([field("3x1x1 FHm")], format)[1] == ["the flags on safe squares"]
    position = Position.from_rows(["1F?", "???"], 2)
    assert parse(encode([position], format)[0], "f") == [position]
    with pytest.raises(BadInput, match="total"):
        encode([replace(position, mines=None)], format)


def test_a_link_is_read_from_an_argument_or_from_prose(write):
    corners = Minefield.from_mines(2, 4, [(0, 0), (0, 3), (1, 3)])  # 10010 001(00)
    assert load("https://example.org/#/editor?b=42&m=i4") == load("?m=I4&x=1&b=42") == corners
    assert load(write("post.txt", "Try [this](https://example.org/?b=42&amp;m=i4).")) == corners
    assert encode([corners], "link")[0].endswith(b"?b=42&m=i4\n")
    for rows, cols, size in [(9, 9, "1"), (16, 30, "3"), (30, 16, "1630"), (5, 120, "120005")]:
        dealt = Minefield.from_mines(rows, cols, new(rows, cols, 20, seed=1).mine_squares)
        link = encode([dealt], "link")[0].decode().strip()
        assert f"?b={size}&" in link and load(link) == dealt


@pytest.mark.parametrize(
    ("link", "cause"),
    [
        ("?b=42&m=i", "must have 2 digits, not 1"),
        ("?b=42&m=i5", "past the last square"),
        ("?b=42&m=iz", "'z'"),
        ("?b=123&m=0", "equal halves"),
        ("https://example.org/game/123", "no page is downloaded"),
    ],
)
def test_a_bad_link_is_refused(link, cause):
    with pytest.raises(BadInput, match=cause):
        load(link)


def test_every_form_of_a_tatham_id(write):
    for size in ("9", "9n10", "9x9n10X4Y4", "9x9n10aX4Y4"):
        assert load(ID.replace("9x9", size)) == load(ID)
    assert load(ID.replace(":", "%3A").replace(",", "%2C")) == load(ID)
    assert load(write("post.txt", f"My game: `{ID}`, any ideas?")) == load(ID)
    assert load(write("grid.txt", f"# from {ID}\n*.\n..")).position.rows == 2


def test_an_id_that_tathams_program_may_refuse_gets_a_warning(run):
    ran = run("convert", case_path(1), "-", "--to", "tatham")
    assert ran.status == 0 and "may refuse the size 4x2" in ran.err
    assert warnings([load(ID)], "tatham") == []


def saved(*moves, undone=0, description="1,1,8001"):
    entries = [("GAME", "Mines"), ("PARAMS", "4x4n2"), ("DESC", description)]
    entries += [("STATEPOS", str(len(moves) + 1 - undone)), *moves]
    lines = [f"{key:8}:{len(value)}:{value}" for key, value in entries]
    text = "\n".join(["SAVEFILE:41:Simon Tatham's Portable Puzzle Collection", *lines])
    return read(text.encode(), "f", ReadOptions())


def test_a_tatham_save_is_read_as_the_game_stands():
    assert load(BOARDS / "tatham.sav") == load("9x9:2,1,m9c4f5f83515827fb82cb0")
    assert load(BOARDS / "tatham.sav").position.mines == 10
    moves = [("MOVE", "O1,1"), ("MOVE", "F0,0;O1,0"), ("MOVE", "C1,1"), ("MOVE", "O3,3")]
    reading = saved(*moves, undone=2)
    assert reading.boards[0].position.to_rows() == ["F1HH", "H1HH", "HHHH", "HHHH"]
    assert [click[1:] for click in reading.games[0].clicks][1:] == [
        ("flag", 0, 0),
        ("reveal", 0, 1),
    ]
    assert saved(*moves, undone=1).boards[0].position.to_rows() == ["F100", "1100", "0011", "001H"]
    assert saved(*moves).boards[0].lost_at == (3, 3)
    assert saved(*moves, ("RESTART", "1,1,8001")).boards == saved().boards
    assert "before Solve" in str(saved(*moves[:2], ("SOLVE", "S")).notes[0])
    with pytest.raises(BadInput, match="line 4: no mines are laid yet"):
        saved(description="r10,u,abc")
    with pytest.raises(BadInput, match=r"line 6: \(0, 9\) is off the board"):
        saved(("MOVE", "O9,0"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3\n1\n3 1", "3x3x1 HHm HHH HHH"),
        ("3 1 2\n(0, 0)\n(2, 0)", "3x1x2 mHm"),
        ('{"rows": 2, "cols": 3, "mines": [[0, 2]]}', "3x2x1 HHm HHH"),
    ],
)
def test_a_list_of_mines_says_which_way_it_was_counted(text, expected, reads):
    board, notes = reads(text)
    assert board == expected and "counted from" in notes


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("4\n3\n1 1\n2 2", "line 2: this says 3 mines, but .* give 2"),
        ("4\n2\n1 1\n1 1", "listed twice"),
        ("4\n2\n0 0\n1 4", "one is at 1, 4"),
        ('{"a": 1}', "holds no board"),
        ('{"board": ["*..", "*z."]}', "in row 1, column 1 has 'z'"),
        ('{"board":\n [}', "line 2: this is not valid JSON"),
    ],
)
def test_a_bad_list_or_record_is_refused(text, cause, reads):
    with pytest.raises(BadInput, match=cause):
        reads(text)


def test_what_this_program_draws_it_reads_back():
    wide = [new(12, 14, 30, seed=seed) for seed in range(5)]
    for minefield in [*map(small_field, range(60)), *wide]:
        position = Session(minefield).position
        if minefield.wrong_flags():
            continue
        analysis = analyse(position)
        numbers = [square for square, shown in enumerate(position.status) if shown > 0]
        marks = {position.grid.id(*square): "S" for square in analysis.safe}
        for text in (
            draw(position),
            draw(position, marks, numbers[::2]),
            draw_odds(position, analysis.risks(), analysis.best),
        ):
            assert parse(text.plain.encode(), "f", position.mines) == [position], text.plain


def test_what_the_commands_print_is_read_back(run, write):
    position = Session(case(5)).position
    assert load(write("odds.txt", run("analyse", case_path(5), "--svg", "a.svg").out)) == position
    assert load("a.svg") == position
    steps = load_all(write("steps.txt", run("solve", case_path(5), "--explain").out), mines=2)
    end = load(write("end.json", run("solve", case_path(5), "--json").out))
    assert steps[-1] == end and len(steps) == 3  # The first firing is drawn as a proof.
    assert steps[0].to_rows() == ["111", "2HH", "F21"]


@pytest.mark.parametrize("path", sorted(ROOT.glob("testcases/*.mine")), ids=lambda path: path.stem)
def test_a_drawn_proof_is_not_read_as_a_second_board(path, run, write):
    assert load(write("odds.txt", run("analyse", path).out)) == Session(load(path)).position


@pytest.mark.parametrize(
    ("top", "left", "cut"), [(0, 0, "right,bottom"), (5, 8, "all"), (28, 22, "top,left")]
)
def test_part_of_a_large_drawing_has_cut_edges(top, left, cut, reads):
    position = Session(new(40, 40, 100, seed=1)).position
    hidden = next(
        r * 40 + c
        for r in range(top, 40)
        for c in range(left, left + 18)
        if position.status[r * 40 + c] < 0
    )
    text = draw(
        position, {hidden: "S"}, window=(range(top, top + 12), range(left, left + 18))
    ).plain
    rows = [row[left : left + 18] for row in position.to_rows()[top : top + 12]]
    assert read(text.encode(), "f", ReadOptions()).boards == [Position.from_rows(rows, cut=cut)]
    assert f"is ({top}, {left}) of the whole" in reads(text)[1]


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_an_analysis_of_part_of_a_board_is_read_back(flags, run, write):
    part = Position.from_rows(["????", "1121"], 9, cut="left,top", doubt=[(0, 3)])
    save(part, "part.mine")
    assert load(write("out.txt", run("analyse", "part.mine", *flags).out)) == part
