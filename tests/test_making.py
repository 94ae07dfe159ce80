import pytest

from agent import BadInput, Session, new, solve
from rules import TECHNIQUES
from tests.support import toollib


@pytest.mark.parametrize(("mines", "fields"), [(99, 25), (170, 5)])
def test_no_guess_fields_pass_ms_toollib(mines, fields):
    for seed in range(fields):
        minefield = new(16, 30, mines, seed=seed, no_guess=True)
        assert len(minefield.mine_ids) == mines
        assert toollib.is_solvable(minefield, (8, 15))
    assert not all(toollib.is_solvable(new(16, 30, mines, seed=s), (8, 15)) for s in range(fields))


@pytest.mark.parametrize(
    "size",
    [(1, 1, 0), (1, 30, 6), (30, 2, 12), (3, 3, 8), (5, 5, 16), (9, 9, 60), (100, 100, 2000)],
)
def test_no_guess_fields_come_in_any_shape(size):
    result = solve(new(*size, seed=1, no_guess=True))
    assert (result.outcome, result.position.mines, result.start) == ("solved", size[2], None)


@pytest.mark.parametrize("needs", ["subset", "intersection", "mine-count", "chain", "combinations"])
def test_a_field_stalls_without_the_technique_it_needs(needs):
    easier = list(TECHNIQUES)[: list(TECHNIQUES).index(needs)]
    for seed in range(4):
        minefield = new(9, 9, 14, seed=seed, needs=needs, start=(0, 0))
        assert solve(minefield).hardest == needs
        assert minefield.position.comments == (
            f"seed {seed}, opened at (0, 0), hardest technique: {needs}",
        )
        session = Session(minefield)
        rules = [rule for name in easier for rule in TECHNIQUES[name].rule_names]
        session.configure(session.options.only(rules))
        list(session.run())
        assert session.game.safe_left > 0


def test_a_seed_decides_the_field():
    assert new(9, 9, 10, seed=4) == new(9, 9, 10, seed=4) != new(9, 9, 10, seed=5)
    assert new(9, 9, 20, seed=4, no_guess=True) == new(9, 9, 20, seed=4, no_guess=True)


@pytest.mark.parametrize(
    ("size", "options", "message"),
    [
        ((9, 9, 81), {}, "81 squares cannot hold 81 mines"),
        ((600, 600, 1), {}, "over the limit"),
        ((9, 9, 10), {"start": (9, 0)}, "off the board"),
        ((9, 9, 75), {"no_guess": True}, "no room for a 0 at the start"),
        ((9, 9, 0), {"needs": "subset"}, "needs subset"),
        ((9, 9, 10), {"needs": "luck"}, "one of"),
    ],
)
def test_an_impossible_request_gives_its_reason(size, options, message):
    with pytest.raises(BadInput, match=message):
        new(*size, seed=0, **options)
