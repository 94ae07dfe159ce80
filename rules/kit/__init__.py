"""Everything that a rule is written with: facts, set functions, hooks and base classes."""

from rules.kit import _experta  # noqa: F401

# isort: split
from experta import AS, MATCH, TEST, P, Rule

from rules.kit.base import Technique
from rules.kit.facts import (
    OVERLAP,
    Group,
    MineSquare,
    Remaining,
    complement,
    intersection,
    length,
    number,
    subsetp,
)
from rules.kit.hooks import Hooks, borrow
from rules.kit.layouts import certain_squares, over_budget

__all__ = [
    "AS",
    "MATCH",
    "OVERLAP",
    "TEST",
    "Group",
    "Hooks",
    "MineSquare",
    "P",
    "Remaining",
    "Rule",
    "Technique",
    "borrow",
    "certain_squares",
    "complement",
    "intersection",
    "length",
    "number",
    "over_budget",
    "subsetp",
]
