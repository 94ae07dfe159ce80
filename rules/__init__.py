"""The rules of the agent. This package never imports `agent`, so it cannot see a hidden mine.

These words have one meaning throughout:

square     one place on the board; its id is `row * width + col`
unknown    a square that is hidden and not flagged
number     a revealed square; it is *missing* the mines not yet flagged around it
frontier   the numbers that still touch an unknown
interior   the unknowns that no number touches
layout     one placing of the remaining mines that fits everything that is shown
"""

from typing import Any

from rules.kit.base import Agent, discover  # This comes first, as it makes experta importable.

# This imports the file intersection.py. It must do so before the function `intersection` is
# imported below, or the file would replace the function.
TECHNIQUES = discover(__name__)

from experta import AND, AS, EXISTS, FORALL, MATCH, NOT, OR, TEST, Fact, L, P, Rule, W

from rules.combinations import try_all_combinations
from rules.kit.facts import (
    EMPTY_SQUARE,
    FLAGGED_MINE,
    OVERLAP,
    UNKNOWN,
    Group,
    MinefieldVariables,
    MineSquare,
    Remaining,
    complement,
    intersection,
    length,
    number,
    subsetp,
    union,
)

SALIENCE = {name: technique.salience for name, technique in TECHNIQUES.items()}
TECHNIQUE_OF = {rule: name for name, each in TECHNIQUES.items() for rule in each.rule_names}

_AllTechniques: Any = type("AllTechniques", tuple(TECHNIQUES.values()), {})


class BuiltinRules(_AllTechniques, Agent):
    """Every built-in rule. `guess` stays off unless it is asked for."""


__all__ = [
    "AND",
    "AS",
    "EMPTY_SQUARE",
    "EXISTS",
    "FLAGGED_MINE",
    "FORALL",
    "MATCH",
    "NOT",
    "OR",
    "OVERLAP",
    "SALIENCE",
    "TEST",
    "UNKNOWN",
    "Agent",
    "BuiltinRules",
    "Fact",
    "Group",
    "L",
    "MineSquare",
    "MinefieldVariables",
    "P",
    "Remaining",
    "Rule",
    "W",
    "complement",
    "intersection",
    "length",
    "number",
    "subsetp",
    "try_all_combinations",
    "union",
]
