"""In the transcripts, what the user types is in [brackets]."""

import re

import pytest

from agent.classroom import boards, menu
from agent.classroom.menu import bruteForce, check, play

MENU = """\
What would you like to do?
1- Read board
2- New board
3- Mine count
4- Play
5- Brute force
6- Quit
?"""


def board(*rows):
    lines = [f"{number}|{'|'.join(row)}|\n" for number, row in enumerate(rows)]
    return "".join(lines) + f"|{'|'.join(map(str, range(len(rows))))}|\n"


def new_board(size, mines):
    asked = f"board size from 2 to 10: [{size}]number of mines less than size^2: [{mines}]"
    return f"{MENU}[2]{asked}{board(*[' ' * size] * size)}{MENU}"


def candidates(*tried):
    verdicts = ["Incorrect"] * (len(tried) - 1) + ["correct"]
    return "".join(f"==>\n{board(*t.split('/'))}> {v}\n" for t, v in zip(tried, verdicts))


TRANSCRIPTS = {
    "a win": (
        [(1, 1)],
        f"{new_board(2, 1)}[4]row: [0]col: [0]0|1| |\n1| | |\n|0|1|\n"
        f"row: [0]col: [1]{board('11', '  ')}row: [1]col: [0]{board('11', '1 ')}"
        f"you win\n{board('11', '1x')}",
    ),
    "a loss": (
        [(0, 0), (2, 1), (2, 2)],
        f"{new_board(3, 3)}[4]row: [0]col: [0]{board('x  ', '   ', '   ')}"
        f"you lose\n{board('x10', '232', '1xx')}",
    ),
    "brute force on 3": (
        [(0, 0), (0, 1), (0, 2), (1, 1), (2, 0)],
        f"{new_board(3, 5)}[5]"
        + candidates(
            *("xxx/xx /   ", "xxx/x x/   ", "xxx/x  /x  ", "xxx/x  / x ", "xxx/x  /  x"),
            *("xxx/ xx/   ", "xxx/ x /x  "),
        )
        + f"{MENU}[3]{board('xxx', '4x3', 'x21')}",
    ),
    "brute force on 2": (
        [(0, 1), (1, 1)],
        f"{new_board(2, 2)}[5]{candidates('xx/  ', 'x /x ', 'x / x', ' x/x ', ' x/ x')}"
        f"{MENU}[3]{board('2x', '2x')}",
    ),
}


@pytest.mark.parametrize("name", TRANSCRIPTS)
def test_a_transcript(name, run, monkeypatch):
    mines, transcript = TRANSCRIPTS[name]
    places = iter(mines)
    monkeypatch.setattr(boards, "new_mine_position", lambda _: next(places))
    transcript += f"{MENU}[6]"
    typed = "\n".join(re.findall(r"\[(\d)\]", transcript))
    assert run("menu", stdin=typed) == (0, re.sub(r"\[\d\]", "", transcript), "")


def test_play_floods_and_check_judges():
    mines, user = [[0, 0, 0], [0, 1, 1], [0, 1, "x"]], []
    assert check(user, mines) == 0
    assert play(user, mines, 1, 1) == 0
    assert play(userBoard=user, mineBoard=mines, row=0, col=0) == check(user, mines) == 1
    assert user == [[0, 0, 0], [0, 1, 1], [0, 1, " "]]
    assert play(user, mines, 2, 2) == -1
    assert bruteForce(mineBoard=[["x", 1], [1, 1]]) == [["x", " "], [" ", " "]]


def test_bad_answers_are_asked_again_and_the_end_of_input_quits(run, write):
    write("wide.txt", "*..\n...\n")
    write("good.txt", "x,-\n-,-\n")
    ran = run("menu", stdin="7\nfour\n4\n2\n11\n2\n4\n0\n1\ngone\nwide.txt\ngood.txt\n3\n4\n2\n")
    assert ran.status == 0 and ran.out.count("from 1 to 6.") == 2
    for said in ("no board yet", "from 2 to 10.", "from 0 to 3.", "no such file", "must be square"):
        assert said in ran.out
    assert board("x1", "11") in ran.out and ran.out.endswith("from 0 to 1.\nrow: \n")


def test_a_hopeless_search_is_announced_and_ctrl_c_returns_to_the_menu(run, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(menu, "combinations", interrupted)
    ran = run("menu", "--seed", 1, stdin="2\n10\n10\n5\n6\n")
    assert ran.status == 0 and ran.out.endswith(MENU)
    assert "There are 17,310,309,456,440 candidates" in ran.out
