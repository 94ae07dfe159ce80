"""Writes facts and activations as Jess prints them, and as JSON."""

from collections.abc import Iterable

from agent.engine.api import Activation, FactRecord
from agent.engine.experta.compat import fields_of
from agent.game.facts import fact_text, plain_value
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
    return f"{f'f-{record.fact}':<4} {fact_text(record.template, record.slots, whole=True)}"


def activation_line(activation: Activation) -> str:
    return f"{activation.salience:<6} {activation.rule}: {fact_names(activation.facts)}"


def fact_names(numbers: Iterable[int]) -> str:
    return ", ".join(f"f-{number}" for number in numbers)


def fact_json(record: FactRecord) -> dict[str, object]:
    return {"fact": record.fact, "template": record.template, "slots": plain_value(record.slots)}


def activation_json(activation: Activation) -> dict[str, object]:
    return {
        "activation": activation.rule,
        "salience": activation.salience,
        "facts": list(activation.facts),
    }
