import tracemalloc
from dataclasses import replace
from math import comb
from random import Random

import ms_toollib
import pytest

from agent import Impossible, Minefield, Position, analyse, new, solve
from agent.game.minefield import mine_counts
from rules.kit.board import Board
from rules.kit.layouts import count_layouts
from rules.odds import sweep
from tests.support import brute
from tests.support.fields import case, small_field


def lattice(size, seed=0):
    """Numbers spread over a board, so that the frontier is wide in both directions."""
    squares = [s for s in range(size * size) if s // size % 2 == 0 or s % size % 2 == 0]
    mines = frozenset(Random(seed).sample(squares, len(squares) * 2 // 5))
    status = mine_counts(size, size, mines)
    for square in squares:
        status[square] = -4
    return Minefield(Position(size, size, len(mines), tuple(status)), mines)


def test_layouts_odds_and_certain_squares_match_brute_force():
    for seed in range(400):
        position = small_field(seed).position
        fitting, analysis = brute.layouts(position), analyse(position)
        assert analysis.layouts == len(fitting)
        odds = {s: sum(s in m for m in fitting) / len(fitting) for s in brute.unknowns(position)}
        assert analysis.risks() == pytest.approx(odds, abs=1e-12)
        found = {r * position.cols + c: why.mine for (r, c), why in analysis.reasons.items()}
        assert found == brute.certain(position)


def test_listed_layouts_match_brute_force():
    for seed in range(200):
        position = small_field(seed).position
        unknowns, layouts = brute.unknowns(position), count_layouts(Board.of(position))
        expected = sorted(sorted(mines.intersection(unknowns)) for mines in brute.layouts(position))
        assert sorted(map(sorted, layouts.each(unknowns))) == expected
        for square in unknowns:
            given = layouts.given([((square,), 1)])
            assert given.total() == sum(square in mines for mines in expected)
            if given.possible():
                example = sorted(given.example(unknowns))
                assert square in example and example in expected


def test_a_position_is_refused_just_when_no_layout_fits():
    refused = 0
    for seed in range(500):
        position, random = small_field(seed).position, Random(seed)
        status = list(position.status)
        status[random.randrange(len(status))] = random.choice([-2, 0, 1, 2, 3])
        position = replace(position, status=tuple(status), mines=position.mines + seed % 3 - 1)
        if fitting := brute.layouts(position):
            assert analyse(position).layouts == len(fitting)
        else:
            refused += 1
            with pytest.raises(Impossible, match="no layout"):
                analyse(position)
    assert 100 < refused < 450


def test_a_conflict_names_only_the_numbers_at_fault():
    with pytest.raises(Impossible, match=r"the 1 at \(1, 0\) and the 3 at \(1, 1\)") as caught:
        analyse(Position.from_rows(["???????", "1322221"], mines=4))
    assert caught.value.squares == [(1, 0), (1, 1)]


def test_expert_odds_match_ms_toollib():
    stalls = [solve(new(16, 30, 99, seed=seed)) for seed in range(12)]
    positions = [result.position for result in stalls if result.outcome == "stalled"]
    assert len(positions) >= 8
    for position in positions:
        rows = [[10 if c in "HF" else int(c) for c in row] for row in position.to_rows()]
        theirs, _ = ms_toollib.cal_probability_onboard(rows, 99)
        for square, risk in analyse(position).risks().items():
            assert risk == pytest.approx(theirs[square // 30][square % 30], abs=1e-6)


def test_a_count_of_many_thousand_digits_is_exact():
    analysis = analyse(Position(150, 150, 9000, (-4,) * 22_500))
    assert analysis.layouts == comb(22_500, 9000)
    digits = analysis.to_json()["layouts"]
    assert len(digits) > 4300 and int(digits[-30:]) == analysis.layouts % 10**30


def test_past_the_budget_nothing_is_passed_off_as_exact():
    minefield = lattice(11)
    assert analyse(minefield).exact
    analysis = analyse(minefield, budget=500)
    assert (analysis.exact, analysis.layouts, analysis.probability) == (False, None, None)
    assert analysis.safe and not set(analysis.safe) & set(minefield.mine_squares)
    stalled = solve(case(6), budget=5)
    assert stalled.outcome == "stalled" and "--budget" in stalled.reason
    guess = solve(case(6), budget=5, guess=True).moves[0]
    assert "estimated" in guess.why and not guess.certain


def test_the_default_budget_stops_a_hopeless_count():
    assert count_layouts(Board.of(lattice(41).position)).uncounted


def test_a_hopeless_count_keeps_little_in_memory(monkeypatch):
    monkeypatch.setattr(sweep, "_FEW_STEPS", 1000)
    board = Board.of(lattice(41).position, budget=100_000)
    tracemalloc.start()
    try:
        assert count_layouts(board).uncounted
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 100_000 * 30  # To keep the edges would take 130 bytes a step.


def test_a_large_part_is_counted_in_the_same_way_as_a_small_one(monkeypatch):
    def counted():
        layouts = count_layouts(Board.of(lattice(7).position))
        return layouts.total(), layouts.odds(), layouts.budget.steps

    small = counted()
    monkeypatch.setattr(sweep, "_FEW_STEPS", 10)
    assert counted() == small
