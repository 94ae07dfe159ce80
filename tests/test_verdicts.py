"""One judge of guesses: its verdicts, and the figures that explain its order."""

import re
from collections import Counter
from itertools import pairwise
from math import prod

import pytest

from agent import Position, Session, analyse, new, solve
from agent.play.analysis.guesses import Judge
from rules.kit.words import chance_of_mine, rounded
from rules.odds import guesser
from tests.support import brute
from tests.support.fields import small_field

# The top left has a 50/50, between (1, 0) and (1, 1).
FIFTY = ["??F?????????", "??F?????????", "13F?????????"]


@pytest.fixture(scope="module")
def small():
    """Small positions, stalled or not, with the layouts that best play wins from each square."""
    fields = [small_field(seed, most_hidden=10) for seed in range(500)]
    positions = [field.position for field in fields[:200]] + [solve(f).position for f in fields]
    positions = [each for each in positions if 0 < len(brute.unknowns(each)) <= 8]
    return [(position, brute.wins_by_first_move(position)) for position in positions]


@pytest.fixture(scope="module")
def guesses():
    """The positions in which the agent guessed on dense fields, each with its guess."""
    found = []
    for seed in range(60):
        session = Session(new(9, 12, 22, seed=seed), guess=True)
        before = session.position
        for firing in session.run():
            if firing.rule == "guess":
                found.append((before, before.grid.id(firing.moves[0].row, firing.moves[0].col)))
            before = session.position
    return found


def test_verdicts_agree_with_best_play_by_brute_force(small):
    seen = Counter()
    for position, wins in small:
        judge, certain, most = Judge(position), brute.certain(position), max(wins.values())
        any_safe = False in certain.values()
        for square, won in wins.items():
            if square in certain:
                expected = "worse" if certain[square] else "best"
            elif any_safe:
                expected = "fine" if won == most else "worse"
            else:
                expected = "best" if won == most else "fine" if won >= 0.95 * most else "worse"
            assert judge.compare(square).verdict == expected, (position, square)
            seen[any_safe, expected] += square not in certain
    assert min(seen[False, "best"], seen[False, "worse"], seen[True, "fine"]) > 5


def test_a_fifty_fifty_is_a_swap_that_no_number_can_see(small):
    found = 0
    for position, wins in small:
        fitting, judge = set(brute.layouts(position)), Judge(position)
        near = [brute.around(position.rows, position.cols, s) for s in range(len(position.status))]

        def looks_the_same(one, other):
            clear = set(range(len(near))) - one - other  # noqa: B023
            return all(len(one & set(near[s])) == len(other & set(near[s])) for s in clear)  # noqa: B023

        swaps = {one ^ other for one in fitting for other in fitting if one != other}
        unseen = [
            tuple(sorted(swap))
            for swap in swaps
            if all(m ^ swap in fitting and looks_the_same(m, m ^ swap) for m in fitting)
            and len({m & swap for m in fitting}) == 2
        ]
        assert judge.fifty_fifties() == sorted(unseen), position
        for square in wins:
            assert bool(judge.compare(square).fifty_fifty) == any(square in s for s in unseen)
        found += len(unseen)
    assert found > 20


def test_a_fifty_fifty_is_no_mistake_even_beside_a_safe_square():
    stalled = Position.from_rows(FIFTY, mines=9)
    assert Judge(stalled).compare(13).verdict == "best"
    early = Position.from_rows([*FIFTY[:2], "13F????0????"], mines=9)
    fifty, other = Judge(early).compare(13), Judge(early).compare(11)
    assert (fifty.verdict, fifty.fifty_fifty) == ("fine", (12, 13))
    assert (other.verdict, other.fifty_fifty) == ("worse", ())


def test_a_guess_elsewhere_is_not_blamed_for_leaving_a_pocket():
    # The 4 needs one mine among five squares that are walled in. The rest has far worse odds.
    position = Position.from_rows(["???F" + "?" * 8, "?4?F" + "?" * 8, "FFFF" + "?" * 8], mines=15)
    judge = Judge(position)
    assert judge.best.idea.value == "pocket" and judge.best.safety == 0.8
    corner = judge.compare(11)
    assert corner.own.safety < 0.7 and corner.verdict == "fine" and "can wait" in corner.reason


def test_advice_is_never_faulted_and_a_far_riskier_guess_is(guesses):
    risky = 0
    for position, square in guesses:
        judge, analysis = (
            Judge(position.without_flags(), 200_000),
            analyse(position, budget=200_000),
        )
        assert judge.compare(square).verdict == "best"
        assert judge.compare(position.grid.id(*analysis.best)).verdict != "worse"
        risks = analysis.risks()
        worst = max((s for s in risks if risks[s] < 1), key=risks.get)
        if risks[worst] > max(risks[square] + 0.25, 0.5):
            risky += 1
            assert judge.compare(worst).verdict == "worse"
    assert len(guesses) > 50 and risky > 10


def test_where_a_deeper_search_differs_from_the_agent_neither_advice_is_faulted():
    position = Position.from_rows(["?" * 11], mines=6)
    judge, analysis = Judge(position), analyse(position)
    assert (judge.best.square, analysis.best) == (0, (0, 3))
    assert judge.compare(0).verdict == "best" and judge.compare(3).verdict != "worse"
    agents = analysis.compare(0, 0)
    assert agents.verdict == "worse" and "Hint" in agents.reason


def test_the_figures_shown_explain_the_order(guesses):
    ideas = Counter()
    for position, _ in guesses:
        analysis = analyse(position, budget=30_000)
        listed = analysis.candidates
        assert listed[0][:2] == analysis.best and analysis.compare(*analysis.best).verdict == "best"
        ideas.update(each.idea for each in listed)
        for idea in ideas:
            assert all(a >= b for a, b in pairwise(c.score for c in listed if c.idea == idea))
        for each in listed[::4]:
            asked = analysis.compare(each.row, each.col).to_json()
            assert (asked["idea"], asked["score"]) == (each.idea, each.score)
            assert chance_of_mine(1 - each.safety) in each.why
            if each.idea == "lookahead":
                survival = float(re.search(r"the next \(([\d.]+)%", each.why)[1]) / 100
                factors = map(float, re.findall(r"times ([\d.]+)", each.why))
                assert survival * prod(factors) == pytest.approx(each.score, abs=0.002)
    assert ideas.keys() >= {"search", "lookahead", "fifty-fifty", "safest", "dead"}


def test_any_square_can_be_questioned(run, write):
    path = write("a.mine", "4x2x2\nH1HH\nHHHH\n")
    wins = brute.wins_by_first_move(Position.from_rows(["?1??", "????"], mines=2))
    (record,) = run("analyse", path, "--square", "1,1", "--json").records
    square, best = record["square"], record["candidates"][0]
    assert square.keys() == {*best, "verdict"} and str(tuple(record["best"])) in square["why"]
    assert (square["wins"], square["verdict"]) == (wins[5], "worse")
    out = run("analyse", path, "--square", "1,1").out
    assert re.search(rf"Layouts won, of 10 +{wins[5]} +{best['wins']}\n", out)
    assert "a 20.0% chance of a mine" in out and "Verdict: worse." in out
    assert (
        "square"
        not in run("analyse", "testcases/1-subset.mine", "--square=0,1", "--json").records[0]
    )


def test_odds_do_not_wait_for_a_guess(monkeypatch):
    monkeypatch.setattr(guesser, "Endgame", None)
    analysis = analyse(Position.from_rows(["????"] * 4, mines=4))
    assert analysis.probability[0][0] == 0.25 and analysis.safe == [] and repr(analysis)
    with pytest.raises(TypeError):
        _ = analysis.best


def test_a_candidate_still_unpacks_as_five_values():
    row, col, safety, _, wins = analyse(Position.from_rows(["??"], mines=1)).candidates[0]
    assert (row, col, safety, wins) == (0, 0, 0.5, 1)


def test_chances_are_named_and_long_counts_are_rounded():
    said = [chance_of_mine(risk).removesuffix(" chance of a mine") for risk in (0.11, 0.01, 1e-5)]
    assert said == ["an 11.0%", "a 1.0%", "less than a 0.1%"]
    amounts = [1820, 996 * 10**7, 32 * 10**5000]
    assert list(map(rounded, amounts)) == ["1,820", "about 1.0 x 10^10", "about 3.2 x 10^5001"]
