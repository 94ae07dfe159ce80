"""The Practice screen and its requests."""

import pytest

from agent.play.puzzles import puzzle
from agent.proofs import PATTERNS
from tests.support import brute
from tests.web.test_review import lost


def test_every_pattern_is_offered_with_a_line_about_it(client):
    topics = client.get("practice-topics")["topics"]
    assert {topic["name"] for topic in topics} == {"one-number", *PATTERNS}
    assert all(topic["about"] for topic in topics)
    assert "no puzzle" in client.get("practice-puzzle", name="nothing")["text"]


@pytest.mark.parametrize("seed", range(2))
def test_only_a_certain_move_is_right_and_the_page_is_sent_no_mine(client, seed):
    before = client.get("state")
    draft = client.get("practice-puzzle", name="subset", seed=seed)["draft"]
    position = puzzle("subset", seed).position
    symbols = "".join(draft["lines"])
    assert draft["kind"] == "position" and "m" not in symbols.lower()
    layouts = list(brute.layouts(position.without_flags()))
    for square in (at for at, symbol in enumerate(symbols) if symbol == "H"):
        row, col = position.grid.pair(square)
        for flag in (False, True):
            answer = client.act("practice-answer", draft, row=row, col=col, flag=flag)
            assert answer["right"] == all((square in mines) == flag for mines in layouts)
            assert answer["proofs"]
    assert client.get("state") == before


@pytest.mark.parametrize("name", ["1-3-1 corner", "2-2-2 corner"])
def test_the_answer_shows_the_pattern_that_is_practised(client, name):
    draft = client.get("practice-puzzle", name=name, seed=0)["draft"]
    for near in (0, len("".join(draft["lines"])) - 1):
        answer = client.act("practice-answer", draft, near=near)
        assert answer["text"].endswith(f"by the pattern {name}.")
        assert name in [proof["title"] for proof in answer["proofs"]]


def test_puzzle_follows_puzzle_with_a_tally_and_the_game_waits(bench):
    page = bench.page
    bench.send("drop", "game.rawvf", lost().rawvf())
    game = bench.board()
    bench.press("Practise your mistakes")
    assert bench.board() == "00001111HHHFHHHH" and page.is_hidden("#step")
    bench.click(9)
    assert (bench.text("#card-title"), bench.text("#left")) == ("Well done", "1 of 1 right")
    bench.click(10)
    bench.press("Next puzzle")
    assert bench.board() == game
    bench.click(8)
    assert bench.text("#card-title") == "Not this time" and "mine" in bench.labels()[8]

    page.locator(".topic[value='1-2-1']").click()
    bench.rest()
    dealt = bench.board()
    bench.reload()
    assert bench.board() == dealt and "1 of 2 right" in bench.text("#topics")
    bench.press("Answer")
    assert (bench.text("#card-title"), bench.text("#left")) == ("The answer", "0 of 1 right")
    bench.press("Reset the tally")
    assert "right" not in bench.text("#status")
    bench.press("Play")
    assert bench.board() == game
    bench.press("Practice")
    bench.press("Analyse")
    assert bench.text("#card-title").startswith("Best move")
