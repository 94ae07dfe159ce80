"""What the first release fixed, with the values that it gave."""

from hashlib import sha256

import pytest

import agent
import rules
from agent import Session, new, solve
from agent.bench import Trial
from agent.game.minefield import PRESETS
from tests.support.fields import case

DEALS = [
    ((9, 9, 10), False, "4b5b5ec8 3e1061f1 b0d964a9 cef9357c cb4335b4 9a6d832e"),
    ((9, 9, 10), True, "4b5b5ec8 da659f23 b0d964a9 cef9357c cb4335b4 9a6d832e"),
    ((16, 16, 40), False, "9b010125 739fc1c7 db3ffe09 a3647b1d 5f3e16e6 98c0ac29"),
    ((16, 16, 40), True, "9b010125 5a2d77b9 db3ffe09 a3647b1d 5f3e16e6 98c0ac29"),
    ((16, 30, 99), False, "28a9a3a6 54f0c8d5 3fd945e3 2634863c 0df0c878 248401de"),
    ((16, 30, 99), True, "28a9a3a6 a535ddc5 4b6efa09 30e25ecb ede811cd 4552be24"),
    ((16, 30, 150), False, "141256f2 c75a0ba0 bb03f337 fdd331e1 bb7da5be bf0701ad"),
    ((16, 30, 150), True, "63855c04 f9a319c7 d5040b23 5d37b28a c8423fbb ff7303f3"),
    ((5, 5, 17), False, "671f71e4 e85d2cc9 9ac7910f 2f57471a 780326a4 64920c8e"),
    ((1, 30, 6), False, "e6b06cbc 4246a048 9cab398d b52eb4b0 93b55be2 a7fada44"),
    ((1, 30, 6), True, "4b164e8a 4b164e8a 4b164e8a 4b164e8a 77a7cad3 d5832d4d"),
    ((40, 40, 330), False, "b4e43d1a c25e9494 0a08da14 b437927f 1edfa192 c72f8aa9"),
    ((40, 40, 330), True, "8f0875de 0ca5dec2 9fd0538c cd23e6ee b1f95f08 2f44508d"),
]


def digest(minefield):
    text = repr((minefield.mine_squares, minefield.position.to_rows()))
    return sha256(text.encode()).hexdigest()[:8]


@pytest.mark.parametrize(("size", "no_guess", "digests"), DEALS)
def test_a_seed_deals_the_same_field_in_new(size, no_guess, digests):
    assert [digest(new(*size, seed=s, no_guess=no_guess)) for s in range(6)] == digests.split()


@pytest.mark.parametrize(
    ("first", "digests"),
    [
        ("corner", "518b62f0 8e8c4073 c6a3b081 1382fade"),
        ("opening", "19c9e8db 31b8a04e ce79fb2a ec8de570"),
    ],
)
def test_a_seed_deals_the_same_field_in_bench(first, digests):
    assert [digest(Trial(PRESETS["expert"], first).deal(s)) for s in range(4)] == digests.split()


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("needs", [name for name in rules.SALIENCE if name != "guess"])
def test_needs_works_for_every_preset(preset, needs):
    result = solve(new(*PRESETS[preset], seed=0, needs=needs))
    assert (result.outcome, result.hardest) == ("solved", needs)


def test_the_saliences_stay():
    released = {"one-number": -100, "subset": -200, "intersection": -300, "mine-count": -400}
    released |= {"chain": -450, "combinations": -500, "guess": -10_000}
    assert released.items() <= rules.SALIENCE.items()


def test_the_dump_lines_stay():
    lines = Session(case(1)).facts()
    assert [lines[1], lines[7], lines[10]] == [
        "f-1  (MinefieldVariables (numberMines 2) (mineHeight 2) (mineWidth 4))",
        "f-7  (MineSquare (id 5) (row 1) (col 1) (status 1) (surroundingUnknowns 0 1 2) "
        "(numSurroundingFlags 0))",
        "f-10 (Remaining (mines 2) (safe 2))",
    ]


def test_case_6_needs_combinations_for_its_first_move():
    stalled = solve(case(6), combinations=False)
    assert (stalled.outcome, stalled.moves) == ("stalled", [])
    assert solve(case(6)).moves[0].rule == "combinations"


def test_every_public_name_still_imports():
    names = """Analysis BadInput Firing Impossible Minefield MinesweeperError Move Position Result
        RuleError Session analyse load load_all new save solve"""
    assert set(names.split()) <= set(agent.__all__) & set(vars(agent))
    names = """AND AS EMPTY_SQUARE EXISTS FLAGGED_MINE FORALL MATCH NOT OR OVERLAP SALIENCE TEST
        UNKNOWN Agent BuiltinRules Fact L MineSquare MinefieldVariables P Remaining Rule W
        complement intersection length number subsetp union"""
    assert set(names.split()) <= set(rules.__all__) & set(vars(rules))
    assert rules.intersection((1, 2), (2, 3)) == (2,)


def test_moves_and_reasons_are_still_the_same_tuples():
    assert solve(case(1)).moves[0][:6] == (1, "reveal", 0, 1, "subset-safe", True)
    assert agent.analyse(case(1)).reasons[0, 1][:2] == (False, "subset-safe")


def test_the_flags_of_each_command_stay(run):
    released = {
        "solve": "engine no-combinations guess explain facts start ignore-flags rules matcher "
        "budget mines format jobs json",
        "facts": "after agenda start rules matcher budget mines format json",
        "play": "seed start rules matcher budget mines format",
        "analyse": "svg force ignore-flags budget mines format json",
        "analyze": "svg json",
        "new": "preset rows cols mines seed start no-guess needs count out force",
        "convert": "to force mines format",
        "bench": "preset rows cols mines first games seed jobs scheduler out rules matcher json",
        "check": "out force timeout json",
        "serve": "port no-browser rules matcher budget mines format",
        "menu": "seed",
    }
    for command, flags in released.items():
        offered = run(command, "--help").out.replace(",", " ").split()
        assert [flag for flag in flags.split() if f"--{flag}" not in offered] == []
