"""Guesses that can be compared, and what is said past the budget."""

import pytest

from agent import Position, analyse, solve
from rules.odds import counting
from tests.rules.test_counting import lattice
from tests.support import brute
from tests.support.fields import case, small_field


def test_an_empty_4_by_4_gets_the_published_best_play(run, write):
    path = write("a.mine", "4x4x4\n" + "HHHH\n" * 4)
    (record,) = run("analyse", "--json", path).records
    wins = {(each["row"], each["col"]): each["wins"] for each in record["candidates"]}
    assert (record["best"], wins[0, 1], wins[0, 0]) == ([0, 1], 961, 949)
    assert list(wins.values()) == sorted(wins.values(), reverse=True)
    (record,) = run("analyse", "--json", "--budget", "10000", path).records
    assert "wins" not in record["candidates"][0]


def test_wins_safety_and_dead_squares_match_brute_force():
    checked = dead = 0
    for seed in range(250):
        position = solve(small_field(seed, most_hidden=10)).position
        if 0 < len(brute.unknowns(position)) <= 8:
            analysis, grid = analyse(position), position.grid
            wins, fitting = brute.wins_by_first_move(position), brute.layouts(position)
            assert analysis.candidates[0][:2] == analysis.best
            for candidate in analysis.candidates:
                square = grid.id(candidate.row, candidate.col)
                assert candidate.wins == wins[square]
                spared = sum(square not in mines for mines in fitting)
                assert candidate.safety == pytest.approx(spared / len(fitting))
                checked += 1
            near = {s: brute.around(position.rows, position.cols, s) for s in wins}
            shown = {s: {len(m.intersection(near[s])) for m in fitting if s not in m} for s in near}
            assert list(analysis.dead) == [grid.pair(s) for s in shown if len(shown[s]) == 1]
            dead += len(analysis.dead)
    assert checked > 200 and dead > 20


def test_a_fifty_fifty_is_marked(run, write):
    out = run("analyse", write("a.mine", "2x2x1\nHH\n11\n")).out
    assert "50/50s: (0, 0) and (0, 1)" in out and "in advance: (0, 0) and (0, 1)" in out


def test_safe_squares_are_the_candidates_where_there_are_any():
    analysis = analyse(case(1))
    assert sorted(each[:3] for each in analysis.candidates) == [(0, 1, 1.0), (0, 2, 1.0)]
    assert analyse(Position.from_rows(["1?"], 1)).candidates == []


def test_past_the_budget_odds_are_marked_as_estimates(run, write):
    position = lattice(9).position
    path = write("a.mine", f"9x9x{position.mines}\n{position}\n")
    ran = run("analyse", "--json", "--budget", "1", path)
    (record,) = ran.records
    assert (ran.status, record["probability"], record["exact"]) == (1, None, False)
    flat = {(r, c): risk for r, row in enumerate(record["estimates"]) for c, risk in enumerate(row)}
    assert [list(square) for square in flat if flat[square] == 0] == record["safe"] != []
    assert [list(square) for square in flat if flat[square] == 1] == record["mines"]
    assert "ESTIMATED" in run("analyse", "--budget", "1", path).out
    assert run("analyse", "--json", path).records[0]["estimates"] is None


def test_counting_stops_at_its_cap_on_memory_whatever_the_budget(monkeypatch):
    monkeypatch.setattr(counting, "MOST_BYTES", 10**6)
    assert analyse(lattice(21), budget=10**12).over_budget
