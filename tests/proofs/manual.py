"""Draws the manual's page of patterns. To bring it up to date: `python -m tests.proofs.manual`."""

import re

from agent import Position
from agent.proofs import PATTERNS, prove
from agent.views.svg import board_svg, proof_svg
from rules.kit.board import TOTAL, Board
from rules.kit.hooks import Conclusion
from tests.support.fields import ROOT

DOCS = ROOT / "docs"

INTRODUCTION = """# Patterns

These are the names that a [proof](proofs.md) can have, from the simplest to the hardest. The
program draws this page from its own table of patterns.

A pattern goes by what each number *still needs*, so a 3 that touches two flags counts as a 1. It
may be rotated or reflected. The squares that only one of its numbers touches may lie anywhere round
that number. Any other pair of numbers is named by what they need, as `1-3` or `2-2` is.

In a drawing, `A:1` is the number A, which still needs 1 mine, and `a: 1` is the box a, which holds
exactly 1. A tick is a safe square, and a star is a mine. Where a pattern settles more than its
first proof does, a second picture shows all of it.
"""


def marks_of(pattern):
    return {at: mark for at, mark in enumerate("".join(pattern.drawing)) if mark in "SM"}


def plainest_proof(pattern, position):
    """Prefer a proof whose boxes all meet at one number, as players tell it."""
    board, marks = Board.of(position), marks_of(pattern)
    clues = board.clues([*sorted(board.constraints), *[TOTAL] * bool(pattern.mines)])
    proofs = []
    for square, mark in marks.items():
        mines, safe = ((square,), ()) if mark == "M" else ((), (square,))
        (proof,) = prove(Conclusion(mines, safe, clues, shortest=True), position.grid, "")
        proofs += [proof] * (proof.on(position).pattern == pattern.name)
    return min(proofs, key=lambda p: (-len(getattr(p.steps[-1], "parts", ())), len(p.caption)))


def files():
    """Return the text of each file, by its path in docs/."""
    page, pictures = INTRODUCTION, {}
    for name, pattern in PATTERNS.items():
        position = Position.from_rows(pattern.rows, pattern.mines)
        proof = plainest_proof(pattern, position)
        stem = "patterns/" + re.sub(r"\W", "-", name.replace(">", "-into-").replace("<", "-from-"))
        pictures[f"{stem}.svg"] = proof_svg(position, proof)
        page += f"\n## `{name}`\n\n{pattern.line}\n\n![{proof.caption}]({stem}.svg)\n"
        if set(proof.steps[-1].squares) != marks_of(pattern).keys():
            pictures[f"{stem}-all.svg"] = board_svg(position, marks_of(pattern))
            page += f"![All that it settles]({stem}-all.svg)\n"
    return {"patterns.md": page, **pictures}


if __name__ == "__main__":
    (DOCS / "patterns").mkdir(exist_ok=True)
    for path, text in files().items():
        (DOCS / path).write_text(text, encoding="utf-8")
