"""Finds the rule that a user names."""

from agent.engine.api import RuleSet, did_you_mean
from agent.errors import BadInput


def rule_named(name: str, rules: RuleSet) -> str:
    """A Python rule may be given as it is written, with underscores."""
    known = rules.descriptions
    for spelling in (name, name.replace("_", "-"), name.removeprefix("MAIN::")):
        if spelling in known:
            return spelling
    advice = did_you_mean(name, known) or f"there are {', '.join(known)}"
    raise BadInput(f"there is no rule {name} in {rules.source}; {advice}")
