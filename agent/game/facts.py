"""Reads the slots of any fact, also one whose template a user has defined."""

import json
import re
from collections.abc import Mapping

from rules.kit.geometry import Grid
from rules.kit.words import MOST_LISTED

Slots = Mapping[str, object]


def fact_text(template: str, slots: Slots, whole: bool = False) -> str:
    """Return a fact as Jess prints it. A long list is shortened, unless `whole` is true."""
    parts = [template]
    for name, value in slots.items():
        fields = _fields(value)
        if not whole and len(fields) > MOST_LISTED + 1:
            fields[MOST_LISTED:] = [f"and {len(fields) - MOST_LISTED:,} more"]
        # A slot named by its position belongs to an ordered fact.
        parts += fields if name.isdigit() else [f"({' '.join([name, *fields])})"]
    return f"({' '.join(parts)})"


def squares_in(slots: Slots, grid: Grid) -> list[int]:
    """Return the squares that a fact lists, such as a number's unknowns or a group's squares.

    A named slot is taken to list squares if everything in it is the id of a square.
    """
    found, ids = set[int](), range(grid.rows * grid.cols)
    for name, value in slots.items():
        if name.isdigit() or not isinstance(value, (list, tuple, set, frozenset)):
            continue
        if all(type(item) is int and item in ids for item in value):
            found.update(value)
    return sorted(found)


def plain_value(value: object) -> object:
    """Return the value in types that JSON can hold."""
    if isinstance(value, Mapping):
        return {str(key): plain_value(item) for key, item in value.items()}
    if isinstance(value, (set, frozenset)):
        return sorted(map(plain_value, value), key=lambda item: (len(repr(item)), repr(item)))
    if isinstance(value, (list, tuple)):
        return [plain_value(item) for item in value]
    if isinstance(value, float) and value - value != 0:
        return repr(value)
    return value if value is None or isinstance(value, (int, float, str)) else repr(value)


def _fields(value: object) -> list[str]:
    if type(value) is int:
        return [str(value)]
    plain = plain_value(value)
    if isinstance(plain, list):
        return [field for item in plain for field in _fields(item)]
    if plain is None or isinstance(plain, bool):
        return [{None: "nil", True: "TRUE", False: "FALSE"}[plain]]
    if isinstance(plain, str) and re.fullmatch(r"[A-Za-z][\w-]*", plain):
        return [plain]
    return [json.dumps(plain, ensure_ascii=False)]
