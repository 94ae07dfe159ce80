"""Each pattern is true, and is recognised however it lies on the board."""

import json
from itertools import product

import pytest

from agent import Position, analyse, solve
from agent.proofs import PATTERNS
from tests.proofs import manual
from tests.support.fields import field
from tests.support.proofs import Checker

each_pattern = pytest.mark.parametrize("pattern", PATTERNS.values(), ids=PATTERNS)


def forced(rows, total):
    """Try every layout, and return the mark of each square that is the same in all that fit."""
    symbols = {(r, c): symbol for r, row in enumerate(rows) for c, symbol in enumerate(row)}
    hidden = [at for at, symbol in symbols.items() if symbol in "?SM"]
    numbers = {at: int(symbol) for at, symbol in symbols.items() if symbol.isdigit()}
    seen = {at: set() for at in hidden}
    for layout in product("SM", repeat=len(hidden)):
        mines = [at for at, mark in zip(hidden, layout) if mark == "M"]
        if total in (None, len(mines)) and all(
            number == sum(abs(r - row) < 2 and abs(c - col) < 2 for r, c in mines)
            for (row, col), number in numbers.items()
        ):
            for at, mark in zip(hidden, layout):
                seen[at].add(mark)
    found = {at: marks.pop() if len(marks) == 1 else "?" for at, marks in seen.items()}
    return ["".join(found.get((r, c), s) for c, s in enumerate(row)) for r, row in enumerate(rows)]


def turns(rows):
    for _ in range(4):
        rows = ["".join(column) for column in zip(*rows[::-1])]
        yield rows
        yield rows[::-1]


def with_flags(rows):
    """Put a flag on each open square, and raise the numbers to match."""

    def shown(row, col):
        if not (symbol := rows[row][col]).isdigit():
            return symbol.replace("~", "F")
        near = (line[max(col - 1, 0) : col + 2] for line in rows[max(row - 1, 0) : row + 2])
        return str(int(symbol) + "".join(near).count("~"))

    return ["".join(shown(r, c) for c in range(len(row))) for r, row in enumerate(rows)]


def names(rows, mines=None):
    return [
        each.proof.pattern for each in analyse(Position.from_rows(rows, mines)).reasons.values()
    ]


@each_pattern
def test_its_pictures_mark_just_what_is_forced(pattern):
    for picture in pattern.pictures:
        assert forced(picture.split(), pattern.mines) == picture.split()
        assert set(picture) & set("SM")


@each_pattern
def test_it_is_named_in_every_rotation_and_reflection_and_through_flags(pattern):
    for rows in [*turns(pattern.rows), with_flags(pattern.rows)]:
        mines = pattern.mines and pattern.mines + "".join(rows).count("F")
        position = Position.from_rows(rows, mines)
        first = json.loads(json.dumps(analyse(position).to_json()))["reasons"][0]
        assert first["proof"]["pattern"] == pattern.name, rows
        Checker(position).check(first, first["mine"])


@pytest.mark.parametrize(
    ("rows", "name"),
    [
        ("??? 121", "1-2-1"),  # The squares at its ends are off the board.
        ("????? ?121?", "1-2-1"),
        ("????? ~122~", "1-2"),
        ("??? ?4? ~1~", "hole"),
        ("??? 22? ~??", "triangle"),
        ("???? ?14? ????", "1-4"),
        ("?? 22", None),
    ],
)
def test_the_most_specific_name_that_fits_is_given(rows, name):
    assert names(rows)[0] == name


def test_a_move_in_a_game_is_named_with_the_number_beside_its_proof():
    proof = solve(field("3x2x2 mHm 121")).to_json()["moves"][0]["proof"]
    assert (proof["pattern"], len(proof["numbers"])) == ("1-2-1", 2)


def test_the_manual_shows_every_pattern_as_the_program_draws_it():
    kept = [manual.DOCS / "patterns.md", *(manual.DOCS / "patterns").iterdir()]
    texts = {p.relative_to(manual.DOCS).as_posix(): p.read_text(encoding="utf-8") for p in kept}
    assert texts == manual.files(), "run python -m tests.proofs.manual"
