import pytest

from agent import BadInput, Impossible, Position, Session, solve
from tests.support.fields import case, field


@pytest.mark.parametrize(
    ("text", "start", "opened", "rows"),
    [
        ("5x1x1 HmHHH", None, (0, 3), ["HH100"]),
        ("3x1x2 mHm", None, (0, 1), ["H2H"]),
        ("5x1x1 HmHHH", (0, 0), (0, 0), ["1HHHH"]),
        ("5x1x1 HmHH0", (0, 0), None, ["HH100"]),
    ],
)
def test_the_referee_opens_a_start_and_floods_on_loading(text, start, opened, rows):
    session = Session(field(text), start=start)
    assert (session.start, session.position.to_rows()) == (opened, rows)


def test_a_bad_start_a_wrong_flag_and_a_position_are_refused():
    with pytest.raises(BadInput, match=r"\(0, 1\) is a mine"):
        Session(field("3x1x1 HmH"), start=(0, 1))
    with pytest.raises(BadInput, match=r"safe square, \(0, 2\).*--ignore-flags"):
        solve(field("3x1x1 1mF"))
    with pytest.raises(BadInput, match="analyse"):
        solve(Position.from_rows(["1H"], 1))


def test_a_player_wins_by_revealing_and_chording():
    session = Session(case(1))
    with pytest.raises(BadInput, match="flags"):
        session.reveal(1, 1)
    session.flag(0, 0)
    with pytest.raises(BadInput, match="has a flag"):
        session.reveal(0, 0)
    session.reveal(1, 1)
    assert (session.outcome, session.position.to_rows()) == ("solved", ["F11F", "1111"])
    with pytest.raises(BadInput, match="solved"):
        session.flag(0, 0)


def test_undo_and_redo_retrace_player_and_engine_alike():
    session = Session(case("beginner-2"))
    seen = [session.position]
    session.flag(*case("beginner-2").mine_squares[0])
    seen += [session.position, *(session.position for _ in session.run())]
    for position in reversed(seen[:-1]):
        assert session.undo() and session.position == position
    assert not session.undo() and session.firings == []
    for position in seen[1:]:
        assert session.redo() and session.position == position
    assert session.outcome == "solved" and not session.redo()


def test_a_loss_can_be_undone_and_a_new_move_drops_the_redo():
    session = Session(case(1))
    session.reveal(0, 0)
    assert session.outcome == "lost" and session.step() is None
    session.undo()
    assert session.step().step == 1
    assert not session.redo()


def test_a_flood_lifts_a_wrong_flag_and_undo_puts_it_back():
    session = Session(field("6x1x1 1mHFHH"))
    session.reveal(0, 5)
    assert session.position.to_rows() == ["1F1000"]
    session.undo()
    assert session.position.to_rows() == ["1HHFHH"]


def test_a_hint_is_the_next_move_or_a_guess_and_changes_nothing():
    session = Session(case(4))
    before, hint = session.facts(), session.hint()
    assert session.facts() == before and hint == session.step()
    assert Session(field("2x2x1 mH 11")).hint().rule == "guess"


def test_all_combinations_can_be_tried_out_of_turn():
    session = Session(case(1), combinations=False)
    assert session.try_all_combinations().rule == "combinations"
    assert session.outcome == "solved"
    session = Session(case(1))
    session.flag(0, 0)
    session.flag(0, 1)
    with pytest.raises(Impossible, match="touches 2 flags"):
        session.try_all_combinations()


def test_the_repr_of_a_position_rebuilds_it():
    assert eval(repr(case(5).position)) == case(5).position
