"""What a review blames and what it teaches: faults, missed moves, pauses, flags and the plan."""

from math import dist
from pathlib import Path
from random import Random

import pytest

from agent import analyse, load, new
from agent.review.plan import Plan
from tests.review.players import begun, blind_game, own_game, reviewed
from tests.review.recorder import Recorder, seeded_game
from tests.support import brute

GAMES = Path(__file__).with_name("games")
WALL = "00000 00000 0*0*0"  # The first click shows 1 1 2 1 1 along a wall.


@pytest.mark.parametrize("name", ["needless-fifty", "early-fifty", "own-game"])
def test_bad_luck_is_no_fault(run, name):
    (record,) = run("review", GAMES / f"{name}.rawvf", "--json").records
    assert record["verdict"].startswith("Bad luck") and record["missed"] == {}
    assert not any(click["fault"] for click in record["clicks"])
    assert "needless" not in run("review", GAMES / f"{name}.rawvf").out.replace(name, "")


def test_the_agents_own_guesses_are_no_faults():
    clicks = [click for seed in range(6) for click in reviewed(own_game(seed)).clicks]
    assert sum(click.kind == "forced" for click in clicks) > 8
    assert not any(click.fault for click in clicks)


def test_the_advice_of_analyse_is_no_fault_and_a_far_riskier_guess_is():
    tried = 0
    for seed in range(5):
        game = own_game(seed)
        for click in [each for each in reviewed(game).clicks if each.kind == "forced"][:1]:
            found = analyse(click.view.position)
            risks = {square: risk for square, risk in found.risks().items() if risk < 1}
            best, worst = found.position.grid.id(*found.best), max(risks, key=risks.get)
            for square in [best, worst] if risks[worst] > risks[best] + 0.3 else [best]:
                again = Recorder(16, 30, game.mines)
                again.click(*[aimed[0] for _, aimed in game.reveals[: click.step]], square)
                assert reviewed(again).clicks[-1].fault == (square != best), seed
                tried += square != best
    assert tried > 1


def test_faults_agree_with_best_play_by_brute_force():
    seen = set()
    for game in map(seeded_game, range(70)):
        for click in reviewed(game).clicks:
            if click.verdict and len(brute.unknowns(before := click.view.position)) <= 8:
                wins = brute.wins_by_first_move(before)
                share = wins[click.square] / max(wins.values())
                assert click.fault == (share < 1) or 0.95 <= share < 1, game.rawvf()
                seen.add((click.kind, click.fault))
    assert len(seen) == 4


def test_the_missed_move_is_near_the_click_and_is_not_flagged():
    field, random = new(16, 30, 99, seed=3), Random(3)
    game = begun(field)
    for _ in range(30):
        edge = sorted({s for shown in game.shown for s in game.near(shown)} - set(game.shown))
        game.flag(random.choice([square for square in edge if square not in game.flags]))
        game.click(*random.sample(sorted(set(edge) - game.mines - game.flags), 1))
    missed = [click for click in reviewed(game).clicks if click.missed]
    assert len(missed) > 5
    for click in missed:
        free = set(click.safe) - click.view.flags
        away = {s: dist(divmod(s, 30), divmod(click.square, 30)) for s in free}
        assert not free or away[click.missed.square] <= 5 or min(away.values()) > 5


def test_a_lesson_builds_on_proven_flags_only():
    game = Recorder.of("000*0000 00000*00").click(0)
    bare = reviewed(Recorder.of("000*0000 00000*00").click(0, 11, 7)).clicks[-1].missed
    click = reviewed(game.click(11).flag(3, 5).click(7)).clicks[-1]
    assert (len(bare.reasons), len(click.missed.reasons)) == (2, 1)
    assert click.view.position.to_rows()[0] == "001FHHHH"


def test_a_pause_comes_with_what_was_there_to_see():
    game = Recorder.of(WALL).click(0).wait(4).click(12).wait(7).flag(11).click(10)
    longer, shorter = reviewed(game).to_json()["pauses"]
    assert (longer["length"], longer["lesson"]["pattern"]) == (7.1, None)
    assert (shorter["length"], shorter["row"], shorter["col"]) == (4.3, 2, 2)
    assert shorter["why"].startswith("You waited 4.3 s, and then found the safe square (2, 2)")
    assert shorter["lesson"]["technique"] == "subset"
    (stuck,) = reviewed(Recorder.of("00 00 *0").click(0).wait(5).click(5)).to_json()["pauses"]
    assert stuck["why"].endswith("No square was certainly safe.")
    assert reviewed(Recorder.of(WALL).flag(11).wait(9).click(0, 12)).pauses == []


def test_wrong_flags_are_named(run, write):
    game = Recorder.of(WALL).click(0).flag(12, 11, 12, 10)
    lifted, left = reviewed(game).to_json()["wrong_flags"]
    assert (lifted["col"], lifted["lifted"], left["col"], left["lifted"]) == (2, True, 0, False)
    out = run("review", write("a.rawvf", game.rawvf()), "--explain").out
    assert "Your flag at (2, 0) was wrong. The square was certainly safe" in out
    (hunch,) = reviewed(Recorder.of("00 00 *0").click(0).flag(5)).to_json()["wrong_flags"]
    assert hunch["lesson"] is None and "did not prove" in hunch["why"]


@pytest.mark.parametrize(("pattern", "pauses"), [("1-2-1", False), ("1-2", True)])
def test_the_pattern_that_a_player_never_sees_tops_the_plan(pattern, pauses):
    plan = Plan()
    for seed in range(3):
        plan.add(reviewed(blind_game(pattern, seed, pauses=pauses)))
    assert plan.advice()[0].startswith(f"1. {pattern}: you ")


def test_the_plan_tells_luck_from_mistakes(run, write):
    write("games/luck.rawvf", Recorder.of("00 00 *0").click(0, 4).rawvf())
    write("games/first.rawvf", Recorder.of("*000").click(0).rawvf())
    write("games/blunder.rawvf", Recorder.of(WALL).click(0, 11).rawvf())
    out = run("review", "games").out
    assert "3 games: 3 lost. You lost 2 by bad luck, and 1 by a mistake." in out
    command = out.split("`minesweeper ")[1].split("`")[0]
    assert run(*command.replace("10", "1").split()).status == 0


def test_mistakes_are_saved_to_practise_on(run, write, tmp_path):
    game = Recorder.of("0000 0000 *00* 000*").click(0).flag(9).click(12, 8)
    write("games/a.rawvf", game.rawvf())
    for _ in range(2):  # The same positions are not in the way of a second run.
        ran = run("review", "games", "--practice", "mine")
        assert (ran.status, "Saved 2 positions" in ran.err) == (0, True)
    first, second = map(load, sorted((tmp_path / "mine").iterdir()))
    assert first.position.to_rows() == ["0000", "1111", "HHHH", "HHHH"]
    assert second.mine_ids == game.mines and second.position.status[12] == 1
    assert "You got 2 of 2" in run("play", "mine", stdin="r 2 1\nr 2 1").out
    write("games/a.rawvf", Recorder.of(WALL).click(0, 11).rawvf())
    assert "--force" in run("review", "games", "--practice", "mine").err
    assert run("review", "games", "--practice", "mine", "--force").status == 0
