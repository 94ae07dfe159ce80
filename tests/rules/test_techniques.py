import re

import pytest

from agent import Position
from agent.engine.loader import builtin_rules, load_rules
from agent.engine.options import Options
from agent.proofs import prove
from rules import (
    OVERLAP,
    TECHNIQUE_OF,
    TECHNIQUES,
    BuiltinRules,
    complement,
    intersection,
    length,
    subsetp,
    union,
)
from tests.support.fields import CLP


def test_the_table_of_techniques_names_every_rule():
    assert set(builtin_rules().descriptions) == set(TECHNIQUE_OF)


@pytest.mark.parametrize("source", [None, CLP], ids=["python", "jess"])
@pytest.mark.parametrize("name", TECHNIQUE_OF)
def test_a_rule_concludes_what_its_docstring_draws(name, source):
    docstring = getattr(BuiltinRules, name.replace("-", "_")).__doc__
    mines, drawing = re.search(r"Mines: (\d+)\n(.*)", docstring, re.DOTALL).groups()
    lines = ["".join(line.replace("->", "").split()) for line in drawing.strip().splitlines()]
    cols = len(lines[0]) // 2
    before, after = [line[:cols] for line in lines], "".join(line[cols:] for line in lines)
    rules = load_rules(source)
    if name not in rules.descriptions:
        pytest.skip("it has no twin in Jess")
    # A rule of a chain concludes nothing alone.
    enabled = TECHNIQUES["chain"].rule_names if name.startswith("chain") else [name]
    engine = Options(rules).only(enabled).start(Position.from_rows(before, int(mines)))
    marked, acted = list("".join(before)), set()
    while fired := engine.fire():
        acted.add(fired.rule)
        for conclusion in fired.conclusions:
            for proof in prove(conclusion, engine.board.grid, name):
                for square in proof.squares:
                    marked[square] = "M" if proof.mine else "S"
                    assert source or str(divmod(square, cols)) in proof.why
    assert "".join(marked) == after != "".join(before)
    assert name in acted


def test_the_set_functions_are_those_of_jess():
    assert length((4, 5)) == 2
    assert subsetp((1, 2), (2, 3, 1)) and subsetp((), ()) and not subsetp((1, 4), (1, 2))
    assert intersection((3, 1, 2), (2, 3)) == (3, 2)
    assert complement((1, 2), (2, 3, 4)) == (3, 4)
    assert union((1, 2), (2, 3)) == (1, 2, 3)
    overlap = OVERLAP("a", "b")[0]
    assert overlap(a=(1, 2), b=(2, 3)) and not overlap(a=(1,), b=(2,))
