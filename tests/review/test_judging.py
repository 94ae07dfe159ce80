"""Every kind, risk and proof against brute force."""

from collections import Counter
from fractions import Fraction
from random import Random

import ms_toollib
import pytest

from agent import new
from tests.benchmarks import reviewing
from tests.review.players import reviewed
from tests.review.recorder import Recorder, seeded_game
from tests.support import brute, toollib

DIALECTS = [{}, {"cells_from": 1}, {"size": 24}, {"size": 64, "cells_from": 0}]


def truth(game):
    """By square, its kind and all the risks then; and the chance of surviving every guess."""
    expected, survival = {}, Fraction(1)
    for number, (position, aimed) in enumerate(game.reveals):
        layouts = brute.layouts(position)
        risks = {
            square: Fraction(sum(square in mines for mines in layouts), len(layouts))
            for square in brute.unknowns(position)
        }
        guess = "needless" if 0 in risks.values() else "forced"
        for square in aimed:
            kind = {0: "certain", 1: "blunder"}.get(risks[square], guess) if number else "first"
            expected[square] = kind, risks
        guessed = {square for square in aimed if expected[square][0] == guess}
        survival *= Fraction(sum(not guessed & mines for mines in layouts), len(layouts))
    return expected, survival


def test_each_click_agrees_with_brute_force():
    seen = Counter()
    for seed in range(160):
        game = seeded_game(seed)
        found = reviewed(game, **DIALECTS[seed % 4]).to_json()
        expected, survival = truth(game)
        assert found["outcome"] == game.outcome, seed
        assert len(found["clicks"]) == len(expected), seed
        assert found["survival"] == pytest.approx(survival), seed
        for click in found["clicks"]:
            square = click["row"] * game.cols + click["col"]
            kind, risks = expected[square]
            assert (click["kind"], click["risk"]) == (kind, pytest.approx(risks[square])), seed
            assert risks[click["best"][0] * game.cols + click["best"][1]] == min(risks.values())
            assert click["hit"] == (square in game.mines)
            assert ("missed" in click) == (0 in risks.values() and kind != "certain"), seed
            assert ("refuted" in click) == (kind == "blunder"), seed
            seen[kind, bool(click["chord"])] += 1
        seen[game.outcome] += 1
    assert len(seen) == 12, seen  # each outcome, and each kind by click and by chord


def test_the_numbers_that_a_lesson_names_prove_it():
    checked = 0
    for game in map(seeded_game, range(120)):
        found = reviewed(game)
        for click in found.clicks:
            for lesson, mine in ((click.missed, False), (click.refuted, True)):
                if lesson:
                    position = game.position()
                    position.status = [
                        shown if shown < 0 or square in lesson.numbers else -3
                        for square, shown in enumerate(click.view.position.status)
                    ]
                    totals = [position.mines] if lesson.total else range(6)
                    for position.mines in totals:
                        assert all((lesson.square in m) == mine for m in brute.layouts(position))
                    assert lesson.square in lesson.reasons[-1].proof.squares
                    checked += 1
    assert checked > 50


@pytest.mark.parametrize("budget", [1, 15, 40, 100])
def test_past_the_budget_a_kind_is_right_or_withheld(budget):
    withheld = 0
    for seed in range(40):
        game = seeded_game(seed)
        found, (expected, _) = reviewed(game, budget), truth(game)
        for click in found.clicks:
            kind, risks = expected[click.square]
            assert click.kind in (kind, "unjudged"), seed
            assert click.risk in (None, pytest.approx(risks[click.square])), seed
            withheld += click.kind == "unjudged"
        lacking = any(click["risk"] is None for click in found.to_json()["clicks"])
        assert lacking == any("budget" in caution for caution in found.cautions)
    assert withheld


def test_expert_risks_and_3bv_agree_with_ms_toollib():
    for seed in range(2):
        minefield, random = new(16, 30, 99, seed=seed), Random(seed)
        game = Recorder(16, 30, minefield.mine_ids)
        game.click(minefield.position.status.index(0))
        while len(game.reveals) < 25:
            edge = {other for square in game.shown for other in game.near(square)}
            game.click(random.choice(sorted(edge - game.mines - set(game.shown))))
        found = reviewed(game)
        assert found.score.bbbv == ms_toollib.cal_bbbv(toollib.board_of(minefield))
        for click, (position, _) in list(zip(found.clicks, game.reveals))[1:]:
            cells = [10 if shown < 0 else shown for shown in position.status]
            board = [cells[at : at + 30] for at in range(0, 480, 30)]
            risks = ms_toollib.cal_probability_onboard(board, 99)[0]
            assert click.risk == pytest.approx(risks[click.square // 30][click.square % 30])


@pytest.mark.parametrize(
    ("board", "clicks", "verdict"),
    [
        (
            "000*00*0",
            [0, 3],
            "You clicked (0, 3), which the 1 at (0, 2) shows to be a mine; "
            "no square was certainly safe.",
        ),
        (
            "0000 0000 *00* 000*",
            [0, 8],
            "You clicked (2, 0), which the 1 at (1, 1), the 1 at (1, 0), the 1 at (1, 3) and "
            "the 1 at (1, 2) show to be a mine; 2 squares were certainly safe.",
        ),
        (
            "*0000*0",
            [1, 0],
            "You clicked (0, 0), which had a 50.0% chance of a mine. You had to guess, "
            "but (0, 6) was better, with a 25.0% chance of a mine.",
        ),
        (
            "00 00 *0",
            [0, 4],
            "Bad luck. You clicked (2, 0), which had a 50.0% chance of a mine. "
            "No number could settle that 50/50.",
        ),
        (
            "*000",
            [1, 0],
            "You clicked (0, 0), which had a 50.0% chance of a mine. You did not need to guess: "
            "1 square was certainly safe.",
        ),
        ("*000", [0], "Bad luck: your first click, (0, 0), was a mine."),
        ("*000", [3], "You won, with no guess."),
        ("*000", [1, 2], "You won, with 1 needless guess."),
        ("*0000*0", [1, 6], "The game is unfinished, with 1 forced guess."),
        ("*000", [], "You opened no square."),
    ],
)
def test_verdicts(board, clicks, verdict):
    assert reviewed(Recorder.of(board).click(*clicks)).verdict == verdict


def test_a_chord_on_a_wrong_flag_names_the_flag():
    found = reviewed(Recorder.of("*000").click(1).flag(2).chord(1))
    assert found.verdict.startswith("Your chord at (0, 1) opened (0, 0), which had a 50.0%")
    assert found.verdict.endswith("Your flag at (0, 2) was wrong.")


@pytest.mark.parametrize(
    ("board", "clicks", "technique"),
    [
        ("000*0000 00000*00", [0, 11, 7], "one-number"),
        ("0000 0000 *00* 000*", [0, 12], "subset"),
        ("*000", [1, 2], "mine-count"),
    ],
)
def test_the_easiest_technique_is_the_one_missed(board, clicks, technique):
    found = reviewed(Recorder.of(board).click(*clicks))
    assert found.clicks[-1].missed.technique == technique


def test_the_benchmark_still_runs(capsys):
    reviewing.times(1)
    reviewing.plans(1, ["1-1"])
    assert "reckless" in capsys.readouterr().out
