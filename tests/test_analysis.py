"""Flags, partial boards, and how `analyse` words what it finds."""

import re
from dataclasses import replace
from itertools import product
from random import Random

import pytest

from agent import Impossible, Position, Session, analyse, new, solve
from agent.play.analysis import advise, judge_flags
from tests.support import brute
from tests.support.fields import case_path, small_field


def with_a_random_flag(seed):
    position, random = small_field(seed, most_hidden=10).position, Random(seed)
    status = list(position.status)
    for square in random.sample(brute.unknowns(position), 1 + seed % 2 * (status.count(-4) > 1)):
        status[square] = -2
    return replace(position, status=tuple(status))


def test_flags_are_judged_as_brute_force_judges_them():
    kinds = set()
    for position in map(with_a_random_flag, range(150)):
        certain = brute.certain(position.without_flags())
        flags = judge_flags(position)
        for square in (s for s, shown in enumerate(position.status) if shown == -2):
            kind = {True: "proven", None: "unproven", False: "wrong"}[certain.get(square)]
            assert square in getattr(flags, kind)
            kinds.add(kind)
        advice, grid = advise(position), position.grid
        assert {grid.id(*s) for s in advice.safe} == {s for s in certain if not certain[s]}
        if brute.layouts(position):
            for square, reason in analyse(position).reasons.items():
                assert bool(reason.assumes) == (grid.id(*square) not in certain)
        else:
            with pytest.raises(Impossible, match=r"the flags? at.*--ignore-flags") as caught:
                analyse(position)
            blamed = {grid.id(*square) for square in caught.value.squares}
            only = [-4 if n == -2 and s not in blamed else n for s, n in enumerate(position.status)]
            assert blamed and not brute.layouts(replace(position, status=tuple(only)))
    assert len(kinds) == 3


def test_the_flags_of_a_played_expert_board_are_all_proven():
    position = solve(new(16, 30, 99, seed=4)).position
    assert len(judge_flags(position).proven) == position.status.count(-2) > 30


def test_advice_that_rests_on_an_unproven_flag_says_so(run, write):
    path = write("a.mine", "3x2x1\nFmH\n11H\n")
    (record,) = run("analyse", "--json", path).records
    assert record["flags"] == {"proven": [], "unproven": [[0, 0]], "wrong": []}
    assumes = {(each["row"], each["col"]): each["proof"]["assumes"] for each in record["reasons"]}
    assert assumes == {(0, 2): [], (1, 2): [], (0, 1): [[0, 0]]}
    assert record["best"] == [0, 2] and "unproven flag at (0, 0)" in record["why"]
    assert "(0, 1) is safe. [rests on the unproven flag at (0, 0)]" in run("analyse", path).out


def test_a_wrong_flag_is_blamed_and_not_the_numbers(run, write):
    path = write("a.mine", "4x2x2\nHFHH\n1111\n")
    ran = run("analyse", "--json", path)
    assert (
        ran.status == 2
        and "the flag at (0, 1) is wrong. To analyse it without the flags, add --ignore-flags"
        in ran.err
    )
    assert ran.records[0]["flags"]["wrong"] == [[0, 1]]
    assert run("analyse", "--ignore-flags", path).status == 0
    with pytest.raises(Impossible, match=r"\(0, 0\) and \(0, 1\) cannot both be right"):
        analyse(Position.from_rows(["FF???", "11???"], 3))


def forced_by_the_numbers(position, shown):
    """Brute force on a whole board, from the numbers in `shown` alone."""
    near = {s: brute.around(position.rows, position.cols, s) for s in shown}
    unknowns = sorted({o for s in near for o in near[s] if o not in shown})
    seen = {square: set() for square in unknowns}
    for bits in product((0, 1), repeat=len(unknowns)):
        mines = {square for square, bit in zip(unknowns, bits) if bit}
        if all(len(mines.intersection(near[s])) == position.status[s] for s in near):
            for square in unknowns:
                seen[square].add(square in mines)
    return {square: values.pop() for square, values in seen.items() if len(values) == 1}


def test_part_of_a_board_gives_just_what_its_numbers_prove():
    found = 0
    for seed in range(120):
        whole = small_field(seed, most_hidden=8).position.without_flags()
        left, right = seed % 2, whole.cols - seed // 2 % 2
        cut = ["left"] * left + ["right"] * (right < whole.cols)
        part = Position.from_rows([row[left:right] for row in whole.to_rows()], cut=cut)
        inside = {s for s in range(len(whole.status)) if left <= s % whole.cols < right}
        certain = forced_by_the_numbers(whole, {s for s in inside if whole.status[s] >= 0})
        analysis = analyse(part)
        ours = {r * whole.cols + c + left: each.mine for (r, c), each in analysis.reasons.items()}
        assert ours == {square: mine for square, mine in certain.items() if square in inside}
        assert (analysis.exact, analysis.probability, analysis.over_budget) == (False, None, False)
        found += len(ours)
    assert found > 200


def test_with_no_total_the_status_is_0_and_there_is_no_guess(run, write):
    ran = run("analyse", "--json", write("a.mine", "4x2x?\nHHHH\n1111\n# cut left,right\n"))
    (record,) = ran.records
    assert (ran.status, record["exact"], record["best"], record["safe"]) == (0, False, None, [])


def test_nothing_is_said_of_a_square_in_doubt():
    analysis = analyse(Position.from_rows(["????", "1111"], 2, doubt=[(0, 1)]))
    assert (analysis.safe, analysis.best, analysis.exact) == ([(0, 2)], (0, 2), False)


def test_it_leads_with_the_simplest_safe_move_and_reuses_the_mines_it_found(run, write):
    path = write("a.mine", "7x2x3\nHHHHHHH\nHH121HH\n")
    _, lead, drawn, last, *_ = run("analyse", path).out.split("\n\n")
    assert lead.startswith("Best move: (0, 3), which is safe.") and "(0, 4) is a mine" in lead
    assert drawn.startswith("1-2-1\n")
    assert last.startswith("  all-safe: The 1 at (1, 4) needs no more mines, so (0, 3) is safe.")
    (record,) = run("analyse", "--json", "--square", "0,3", path).records
    assert [(each["row"], each["col"]) for each in record["reasons"]] == [(0, 4), (0, 3)]


def test_no_reason_is_said_twice(run, write):
    for seed in range(12):
        session = Session(new(16, 30, 99, seed=seed, no_guess=True))
        for _ in range(60):
            session.step()
        position = session.position.without_flags()
        out = run("analyse", write("a.mine", f"30x16x99\n{position}\n")).out
        reasons = re.findall(r"^  [\w-]+: (.*)", out, re.MULTILINE)
        assert len(reasons) == len(set(reasons)) > 0


@pytest.mark.parametrize(
    ("square", "status", "text"),
    [
        ("0,4", 0, "(0, 4) is safe.\n  combinations: Suppose"),
        ("0,0", 0, "a 30.0% chance of a mine"),
        ("1,4", 0, "(1, 4) is a mine.\n  all-mines: The 1 at (2, 3)"),
        ("1,1", 2, "already revealed"),
        ("9,9", 2, "off the board"),
    ],
)
def test_one_square_gets_its_proof_or_its_odds(run, square, status, text):
    ran = run("analyse", "--square", square, case_path(6))
    assert ran.status == status and text in ran.out + ran.err and "Best move" not in ran.out
