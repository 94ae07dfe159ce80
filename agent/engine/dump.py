"""Facts and activations as Jess prints them, and as JSON."""

import json
import re
from collections.abc import Iterable, Mapping

from agent.engine.api import Activation, FactRecord


def fact_line(record: FactRecord) -> str:
    parts = [record.template]
    for name, value in record.slots.items():
        # A slot named by its position belongs to an ordered fact.
        parts += _fields(value) if name.isdigit() else [f"({' '.join([name, *_fields(value)])})"]
    return f"{f'f-{record.fact}':<4} ({' '.join(parts)})"


def activation_line(waiting: Activation) -> str:
    return f"{waiting.salience:<6} {waiting.rule}: {fact_names(waiting.facts)}"


def fact_names(numbers: Iterable[int]) -> str:
    return ", ".join(f"f-{number}" for number in numbers)


def fact_json(record: FactRecord) -> dict[str, object]:
    return {"fact": record.fact, "template": record.template, "slots": _plain(record.slots)}


def activation_json(waiting: Activation) -> dict[str, object]:
    return {"activation": waiting.rule, "salience": waiting.salience, "facts": list(waiting.facts)}


def _plain(value: object) -> object:
    """The value in types that JSON holds."""
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, (set, frozenset)):
        return sorted(map(_plain, value), key=lambda item: (len(repr(item)), repr(item)))
    if isinstance(value, (list, tuple)):
        return [_plain(item) for item in value]
    if isinstance(value, float) and value - value != 0:
        return repr(value)
    return value if value is None or isinstance(value, (int, float, str)) else repr(value)


def _fields(value: object) -> list[str]:
    if type(value) is int:
        return [str(value)]
    plain = _plain(value)
    if isinstance(plain, list):
        return [field for item in plain for field in _fields(item)]
    if plain is None or isinstance(plain, bool):
        return [{None: "nil", True: "TRUE", False: "FALSE"}[plain]]
    if isinstance(plain, str) and re.fullmatch(r"[A-Za-z][\w-]*", plain):
        return [plain]
    return [json.dumps(plain, ensure_ascii=False)]
