"""Writes facts and activations as Jess prints them, and as JSON."""

import json
import re
from collections.abc import Iterable, Mapping

from agent.engine.api import Activation, FactRecord
from agent.engine.experta.compat import fields_of
from rules.kit.facts import TEMPLATES


def _camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.title() for word in rest)


# The names that dumps and `.clp` files give the slots of the built-in templates.
JESS_SLOTS = {
    template.__name__: {name: _camel_case(name) for name in fields_of(template)}
    for template in TEMPLATES
}


def fact_line(record: FactRecord) -> str:
    parts = [record.template]
    for name, value in record.slots.items():
        # A slot named by its position belongs to an ordered fact.
        parts += _fields(value) if name.isdigit() else [f"({' '.join([name, *_fields(value)])})"]
    return f"{f'f-{record.fact}':<4} ({' '.join(parts)})"


def activation_line(activation: Activation) -> str:
    return f"{activation.salience:<6} {activation.rule}: {fact_names(activation.facts)}"


def fact_names(numbers: Iterable[int]) -> str:
    return ", ".join(f"f-{number}" for number in numbers)


def fact_json(record: FactRecord) -> dict[str, object]:
    return {"fact": record.fact, "template": record.template, "slots": _plain(record.slots)}


def activation_json(activation: Activation) -> dict[str, object]:
    return {
        "activation": activation.rule,
        "salience": activation.salience,
        "facts": list(activation.facts),
    }


def _plain(value: object) -> object:
    """Return the value in types that JSON can hold."""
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
