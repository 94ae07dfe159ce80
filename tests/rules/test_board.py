from random import Random

import pytest

from rules.kit.board import Board
from rules.kit.layouts import Contradiction, count_layouts
from tests.support import brute


def true_slots(rows, cols, status, course):
    for square, shown in enumerate(status):
        near = brute.around(rows, cols, square) if shown >= 0 or course else ()
        unknowns = tuple(other for other in near if status[other] == -4)
        yield square, shown, unknowns, sum(status[other] == -2 for other in near)


@pytest.mark.parametrize("course", [False, True])
@pytest.mark.parametrize(("rows", "cols"), [(1, 1), (1, 6), (5, 1), (2, 2), (2, 5), (4, 5)])
def test_a_board_is_true_after_any_changes_however_seldom_it_is_read(rows, cols, course):
    random, squares = Random(rows * cols), range(rows * cols)
    board, status = Board(rows, cols, 3, course=course), [-4] * len(squares)
    for _ in range(300):
        before = list(true_slots(rows, cols, status, course))
        chosen = random.sample(squares, random.randint(1, min(3, len(squares))))
        changes = {square: random.choice([-4, -4, -4, -3, -2, 0, 1, 2]) for square in chosen}
        status = [changes.get(square, shown) for square, shown in enumerate(status)]
        outdated = board.update(changes)
        slots = list(true_slots(rows, cols, status, course))
        assert list(map(board.slots, squares)) == slots
        assert outdated == sorted(set(outdated))
        assert {square for square in squares if slots[square] != before[square]} <= set(outdated)
        assert (board.mines_left, board.unknowns_left) == (3 - status.count(-2), status.count(-4))
        if random.random() < 0.3:
            assert board.constraints == {
                square: (unknowns, shown - flags)
                for square, shown, unknowns, flags in slots
                if shown >= 0 and (unknowns or shown != flags)
            }


@pytest.mark.parametrize(
    ("shown", "mines", "cause"),
    [
        ({0: -2, 1: 1, 2: -2}, 2, "the 1 at (0, 1) touches 2 flags"),
        ({0: 1, 1: 0}, 1, "the 1 at (0, 0) needs 1 more mine, but has no unknown neighbour"),
        ({0: 2}, 2, "the 2 at (0, 0) needs 2 more mines, but has only 1 unknown neighbour"),
        ({0: 0, 1: 1}, 2, "the total needs 2 more mines, but only (0, 2) can still hold one"),
    ],
)
def test_a_contradiction_says_what_does_not_fit(shown, mines, cause):
    board = Board(1, 3, mines)
    board.update(shown)
    with pytest.raises(Contradiction) as raised:
        count_layouts(board)
    assert str(raised.value) == f"no layout of mines fits: {cause}"
