import pickle
from dataclasses import replace

import pytest

from agent import BadInput, Impossible, Minefield, Position, load, save
from agent.errors import Remedy

PARTS = [
    Position.from_rows(["1?", "??"]),
    Position.from_rows(["1?", "~F"], 99, cut="left,top"),
    Position.from_rows(["1?", "??"], 1, doubt=[(1, 1), (0, 1)]),
    Position.from_rows(["0?"], 0, cut="all"),
]


@pytest.mark.parametrize("position", PARTS, ids=repr)
def test_part_of_a_board_is_saved_whole(position, tmp_path):
    assert position.partial and eval(repr(position)) == position
    assert save(position, tmp_path / "a.mine") == []
    assert load(tmp_path / "a.mine") == position


def test_the_total_and_the_edges_may_come_from_the_caller(write):
    path = write("a.txt", "1?\n??")
    assert load(path) == PARTS[0]
    assert load(path, mines=40, cut=["top"]) == replace(PARTS[0], mines=40, cut={"top"})
    with pytest.raises(BadInput, match=r"a\.txt.* 4 squares cannot hold 40 mines"):
        load(path, mines=40)
    assert load(write("b.mine", "2x1x40\n1H"), cut="top").mines == 40
    with pytest.raises(BadInput, match="not 'up'"):
        load(path, cut="up")


def test_a_command_that_needs_the_total_says_so(run):
    ran = run("facts", "-", stdin="1?\n??")
    assert ran.status == 2 and "the total number of mines" in ran.err and "--mines N" in ran.err
    ran = run("solve", "-", stdin="1?\n??")
    assert ran.status == 2 and "cannot be played" in ran.err and "--mines" not in ran.err


def test_a_lost_game_keeps_the_square_that_lost_it(tmp_path):
    lost = replace(Minefield.from_mines(2, 2, [(0, 0)]), lost_at=(0, 0))
    save(lost, tmp_path / "a.mine")
    assert load(tmp_path / "a.mine").lost_at == (0, 0)
    assert save(lost, tmp_path / "a.mbf") == ["the move that lost the game"]


def test_an_error_keeps_its_remedy_as_data_wherever_it_goes():
    remedy = Remedy("ignore_flags", None, "To lift them")
    error = pickle.loads(pickle.dumps(Impossible("no fit", [(0, 1)], remedy).within("a.txt")))
    assert str(error) == "a.txt: no fit. To lift them, add --ignore-flags."
    assert (error.note.text, error.note.remedies) == ("a.txt: no fit", (remedy,))
    assert error.squares == [(0, 1)]
