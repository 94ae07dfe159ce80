import subprocess
import sys

import pytest

from agent import Minefield, Position, new, solve
from rules.guess import why_guess
from rules.kit.board import Board
from rules.kit.layouts import count_layouts
from rules.odds.counting import Budget
from rules.odds.endgame import Endgame
from rules.odds.fifty_fifty import unavoidable, unseen_swaps
from rules.odds.guesser import Policy, choose, look_ahead
from rules.odds.outcomes import Outcomes
from rules.odds.view import SquareOdds
from tests.support import brute
from tests.support.fields import ROOT, small_field


@pytest.fixture(scope="module")
def stalls():
    results = [solve(small_field(seed, most_hidden=10)) for seed in range(700)]
    positions = [result.position for result in results if result.outcome == "stalled"]
    positions = [position for position in positions if len(brute.unknowns(position)) <= 9]
    assert len(positions) > 150
    return [(position, brute.wins_by_first_move(position)) for position in positions]


def odds_on(position):
    board = Board.of(position)
    return SquareOdds(board, count_layouts(board))


def test_the_end_game_search_wins_as_often_as_brute_force(stalls):
    for position, wins in stalls:
        odds, unknowns = odds_on(position), brute.unknowns(position)
        every = list(odds.layouts.each(unknowns))
        endgame = Endgame(every, unknowns, odds.around, Budget(10**7))
        assert endgame.best()[1] == max(wins.values())
        assert {square: endgame.after(square) for square in unknowns} == wins
        assert wins[choose(odds.board, odds.layouts).square] == max(wins.values())


def test_an_unavoidable_guess_is_never_worse_than_another(stalls):
    forced = 0
    for position, wins in stalls:
        odds = odds_on(position)
        for square, _ in unavoidable(odds, unseen_swaps(odds)):
            forced += 1
            assert wins[square] == max(wins.values()), position
    assert forced > 50


def shown_by(position, square):
    """The layouts in which the square is safe, by the number it shows."""
    groups = {}
    for mines in brute.layouts(position):
        if square not in mines:
            near = brute.around(position.rows, position.cols, square)
            groups.setdefault(len(mines.intersection(near)), []).append(mines)
    return groups


def test_a_dead_square_shows_one_number_only(stalls):
    dead = 0
    for position, _ in stalls:
        odds = odds_on(position)
        for square in odds.risk:
            if odds.is_dead(square):
                dead += 1
                assert len(shown_by(position, square)) == 1
    assert dead > 50


def test_the_odds_after_each_number_match_brute_force(stalls):
    dead = 0
    for position, _ in stalls[::2]:
        odds = odds_on(position)
        known = set(brute.unknowns(position)).difference(odds.risk)
        for square in odds.risk:
            around = odds.around(square)
            outcomes = Outcomes(odds.layouts, (square,), around)
            cases = {
                len(case[0].intersection(around)): case
                for case in shown_by(position, square).values()
            }
            assert [case.number for case in outcomes.cases()] == sorted(cases)
            for number, case in cases.items():
                counted = outcomes.case(number)
                assert counted.total == len(case)
                near, far = outcomes.near_odds(counted), outcomes.far_odds(counted)
                assert outcomes.empty_groups(counted) == [group for group, risk in near if not risk]
                groups = near + far.groups
                found = {other: risk for group, risk in groups for other in group}
                for other in {*odds.risk, *known} - {square}:
                    risk = sum(other in mines for mines in case) / len(case)
                    assert found.get(other, far.interior) == risk
                    if risk < 1 and odds.is_dead(other, square, number):
                        dead += 1
                        ring = odds.around(other)
                        assert len({len(m.intersection(ring)) for m in case if other not in m}) == 1
    assert dead > 50


def test_the_chance_to_survive_two_moves_matches_brute_force(stalls):
    checked = 0
    for position, _ in stalls:
        odds = odds_on(position)
        square = min(odds.risk)
        others = [other for other in odds.risk if other != square]
        safest = [
            max(sum(other not in mines for mines in group) for other in others)
            for group in shown_by(position, square).values()
        ]
        if odds.around(square) and all(safest):
            checked += 1
            scored = look_ahead(odds, square, worth=1, to_beat=0, skip_dead=False)
            assert scored.survival == pytest.approx(sum(safest) / odds.total)
    assert checked > 50


def test_a_fifty_fifty_is_taken_before_a_safer_square():
    position = Position.from_rows(["??F?????????", "??F?????????", "13F?????????"], mines=7)
    board = Board.of(position)
    choice = choose(board, count_layouts(board), Policy(endgame=False))
    assert choice.square in (12, 13) and "50/50" in why_guess(choice, board)


def test_a_guess_depends_only_on_what_is_on_show():
    position = Position.from_rows(["1???", "????", "????"], mines=3)
    first_moves = {
        solve(Minefield(position, m), guess=True).moves[0] for m in brute.layouts(position)
    }
    (move,) = first_moves
    assert (move.rule, move.certain) == ("guess", False) and "% chance of a mine" in move.why


def test_guessing_ends_every_game_and_loses_only_by_a_guess():
    results = [solve(new(16, 16, 50, seed=seed), guess=True) for seed in range(40)]
    assert {result.outcome for result in results} == {"solved", "lost"}
    for result in results:
        assert result.outcome == "solved" or not result.moves[-1].certain
        rules = [turn.firing for turn in result.turns]
        for before, firing in zip(rules, rules[1:]):  # noqa: RUF007
            assert firing.rule != "guess" or (before.rule, before.moves) == ("combinations", ())


def test_plain_solving_imports_nothing_heavy():
    heavy = "{'rules.odds.guesser', 'flask', 'clips', 'distributed', 'numpy'}"
    code = "import sys, agent.cli; agent.cli.main(['solve']); "
    code += f"sys.exit(len({heavy} & set(sys.modules)))"
    assert (
        subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True).returncode == 0
    )
