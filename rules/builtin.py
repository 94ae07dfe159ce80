"""The techniques, put together."""

from rules.techniques.combinations import Combinations
from rules.techniques.guess import Guess
from rules.techniques.intersection import Intersection
from rules.techniques.mine_count import MineCount
from rules.techniques.one_number import OneNumber
from rules.techniques.subset import Subset


class BuiltinRules(OneNumber, Subset, Intersection, MineCount, Combinations, Guess):
    """Every built-in rule. `guess` stays off unless it is asked for."""
