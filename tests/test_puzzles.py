"""The puzzle maker, against brute force."""

import pytest

from agent import BadInput, analyse, load, new, solve
from agent.play.puzzles import puzzle, techniques
from agent.proofs import PATTERNS
from rules import TECHNIQUE_OF
from tests.support import brute


def first_technique(field):
    return TECHNIQUE_OF[solve(field).moves[0].rule]


@pytest.mark.parametrize("name", techniques())
def test_the_first_move_needs_the_technique_and_nothing_harder_follows(name):
    field = puzzle(name, 1)
    result = solve(field)
    assert (first_technique(field), result.hardest, result.outcome) == (name, name, "solved")
    assert False in brute.certain(field.position).values()


@pytest.mark.parametrize("name", [*PATTERNS, "1-3"])
def test_the_first_move_needs_the_pattern(name):
    field = puzzle(name, 1)
    found = analyse(field)
    first = next(iter(found.explain(*found.best).values()))
    assert first.proof.pattern == name and solve(field).outcome == "solved"


def test_a_seed_decides_the_puzzle():
    assert puzzle("subset", 4) == puzzle("subset", 4) != puzzle("subset", 5)
    assert puzzle("2-1", 4) == puzzle("1-2", 4)


def test_a_tiny_field_can_need_a_technique():
    field = new(2, 4, 2, seed=0, needs="subset")
    assert (field.position.rows, field.position.cols, field.mines) == (2, 4, 2)
    assert solve(field).hardest == "subset"
    assert new(2, 4, 2, seed=0, needs="subset", start=(0, 0)).position.status[0] >= 0


def test_the_command_saves_puzzles_by_name_and_seed(run):
    assert run("new", "--puzzle", "subset", "--seed", 7, "--count", 2, "--out", "p").status == 0
    assert load("p/subset-008.mine") == puzzle("subset", 8)
    ran = run("new", "--puzzle", "subset", "--preset", "expert")
    assert ran.status == 2 and "leave out --preset" in ran.err
    with pytest.raises(BadInput, match="Choose one of one-number"):
        puzzle("luck", 0)
