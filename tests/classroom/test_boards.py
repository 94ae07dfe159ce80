import doctest
import random

import pytest

from agent.classroom import boards
from agent.classroom.boards import (
    count_neighbours,
    count_total,
    flag,
    generate_helper_board,
    get_neighbour_positions,
    init_board,
    is_valid_position,
    new_mine,
    new_mine_position,
    print_board,
    reveal,
    solve,
)


def test_the_docstrings_hold():
    failed, attempted = doctest.testmod(boards)
    assert failed == 0 and attempted > 12


def test_the_nested_list_examples():
    board = init_board(nb_rows=3, nb_cols=3, value=0)
    assert board == [[0, 0, 0]] * 3 and len(set(map(id, board))) == 3
    assert init_board(4, 4, "202") == [["202"] * 4] * 4
    assert count_total([["?", "4", "?"], ["2", "?", "?"]], "?") == 4
    assert count_total([[0, 1, 2], [3, 4, 6], [7, 8, 9]], 5) == 0
    tried = [is_valid_position(init_board(5, 5, 0), *place) for place in [(2, 2), (5, 5), (-1, 2)]]
    assert tried == [True, False, False]
    everywhere = [[r, c] for r in range(3) for c in range(3)]
    assert get_neighbour_positions(board, 1, 1) == everywhere[:4] + everywhere[5:]
    assert get_neighbour_positions(board, 1, 2) == [[0, 1], [0, 2], [1, 1], [2, 1], [2, 2]]
    helper = [[1, 1, 0, 0], [-1, 2, 1, 1], [1, 3, -1, 2], [0, 2, -1, 2]]
    assert count_neighbours(helper, 2, 1, -1) == 3


def test_the_seeded_examples():
    random.seed(202)
    assert new_mine_position(init_board(3, 3, 0)) == (1, 2)
    random.seed(202)
    assert new_mine_position([[0, 1, 1], [0, 1, -1], [0, 1, 1]]) == (1, 1)
    random.seed(202)
    board = init_board(3, 3, 0)
    assert new_mine(board) is None and board == [[0, 1, 1], [0, 1, -1], [0, 1, 1]]
    new_mine(board)
    assert board == [[1, 2, 2], [1, -1, -1], [1, 2, 2]]
    random.seed(202)
    assert generate_helper_board(5, 5, 7) == [
        [0, 0, 2, -1, -1],
        [1, 1, 3, -1, 3],
        [2, -1, 4, 2, 2],
        [2, -1, 3, -1, 2],
        [1, 1, 2, 2, -1],
    ]
    assert generate_helper_board(7, 7, 0) == init_board(7, 7, 0)
    with pytest.raises(ValueError, match="every position"):
        generate_helper_board(2, 2, 5)


def test_the_game_board_examples(capsys):
    helper, game = [[2, -1, 1], [-1, 4, 3], [2, -1, -1]], init_board(3, 3, "?")
    reveal(helper, game, 1, 1)
    for place in [(0, 0), (0, 1), (0, 1), (1, 1)]:
        flag(game, *place)
    print_board(game)
    assert capsys.readouterr().out == "\u2691 ? ?\n? 4 ?\n? ? ?\n"
    with pytest.raises(AssertionError, match=r"^BOOM! You lost\.$"):
        reveal(helper, game, 2, 2)


def test_the_bot_plays_on_the_lists():
    random.seed(202)
    solved = 0
    for _ in range(30):
        helper, game = generate_helper_board(6, 7, 6), init_board(6, 7, "?")
        flag(game, 3, 3)
        done = solve(helper, game)
        solved += done
        assert done == (count_total(game, "?") == 0)
        for truths, seen in zip(helper, game):
            assert all(s in ("?", "\u2691" if t == -1 else str(t)) for t, s in zip(truths, seen))
    assert 10 < solved < 30
    with pytest.raises(AssertionError, match="BOOM"):
        solve([[-1, 1], [1, 1]], [["?", "?"], ["1", "1"]], guess=True)
