from agent.proofs.certain import CertainSquares
from rules.kit.board import Board
from tests.support import brute
from tests.support.fields import small_field


def certain_on(position):
    board = Board(position.rows, position.cols, position.mines)
    board.update(dict(enumerate(position.status)))
    return CertainSquares(board)


def by_square(found):
    return dict.fromkeys(found.safe, False) | dict.fromkeys(found.mines, True)


def by_one_number(position):
    known, size = {}, (position.rows, position.cols)
    for _ in position.status:
        for number, shown in enumerate(position.status):
            hidden = [s for s in brute.around(*size, number) if position.status[s] < 0]
            left = [s for s in hidden if s not in known]
            missing = shown - sum(known.get(s, 0) for s in hidden)
            if shown >= 0 and missing in (0, len(left)):
                known |= dict.fromkeys(left, missing > 0)
    return known


def test_certain_squares_match_brute_force():
    needed_counting = 0
    for seed in range(150):
        position = small_field(seed, most_hidden=10).position.without_flags()
        found = certain_on(position)
        found.settle_by_one_number()
        assert by_square(found) == by_one_number(position)
        assert found.settle_by_counting()
        assert by_square(found) == brute.certain(position)
        needed_counting += by_square(found) != by_one_number(position)
    assert needed_counting > 30
