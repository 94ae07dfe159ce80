"""Finds the rule set that a user asks for."""

import os
from functools import cache
from pathlib import Path

from experta import KnowledgeEngine

from agent.bundled import locate
from agent.engine.api import RuleSet
from agent.engine.clips.syntax import bundle
from agent.engine.experta.rule_set import ExpertaRules, python_rules
from agent.errors import MissingExtra, RuleError, needing_extra
from agent.files import decode, decode_python, read_bytes
from rules import BuiltinRules

# A rule file, a class of rules, or None for the built-in ones.
Rules = str | os.PathLike[str] | type[KnowledgeEngine] | None

SUFFIXES = (".py", ".clp")


@cache
def builtin_rules() -> RuleSet:
    return ExpertaRules(BuiltinRules, "the built-in rules")


def load_rules(rules: Rules) -> RuleSet:
    """Load a rule set, reading its file afresh. It gets a `guess` rule if it has none."""
    if rules is None:
        return builtin_rules()
    if isinstance(rules, type):
        return ExpertaRules(rules, rules.__name__)
    name = os.fspath(rules)
    return compile_rules(name, read_rules(name))


def read_rules(name: str) -> str:
    """Return all the text that `compile_rules` needs, with any files that a Jess file batches."""
    if Path(name).suffix.lower() not in SUFFIXES and os.path.isfile(locate(name)):
        raise RuleError(
            f"{name}: the name of a rule file must end in .py (for experta) or .clp (for Jess)"
        )
    if Path(name).suffix.lower() == ".clp":
        return bundle(name, decode(read_bytes(name), name))
    return decode_python(read_bytes(name), name)


def compile_rules(name: str, text: str) -> RuleSet:
    if Path(name).suffix.lower() != ".clp":
        return python_rules(name, text)
    try:
        with needing_extra("clips", "running a .clp file"):
            from agent.engine.clips.engine import ClipsRules
    except MissingExtra as error:
        raise RuleError(f"{name}: {error}") from None
    return ClipsRules(name, text)
