"""Finds what experta would take in silence, and then never match or match otherwise."""

import ast
import inspect
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from experta import AND, EXISTS, FORALL, NOT, OR, TEST, Fact, InitialFact, L, Rule
from experta.fieldconstraint import FieldConstraint

from agent.engine.api import did_you_mean
from agent.engine.experta.partial import bound_by, slots_of
from agent.engine.experta.written import Written, called
from rules.kit import facts
from rules.kit.facts import TEMPLATES, Group, MineSquare
from rules.kit.sets import SharesMember
from rules.kit.technique import rule_name

_SUPPLIED = {template.__name__: template for template in (*TEMPLATES, Group)}
_STATUSES = {name: getattr(facts, name) for name in ("EMPTY_SQUARE", "FLAGGED_MINE", "UNKNOWN")}


class Finding(NamedTuple):
    line: int | None
    cause: str
    suggestion: str = ""


def errors(rule: Written) -> Iterator[Finding]:
    """What no rule can be loaded with."""
    if not isinstance(salience := rule.element.salience, (int, float)):
        yield Finding(rule.slot("salience")[1], f"its salience, {salience!r}, is not a number")
    for part in rule.walk():
        element = part.element
        if type(element) in _SUPPLIED.values():
            yield from _unknown_slots(part, list(element.__fields__), certain=True)
        elif not isinstance(element, (Fact, tuple)):
            advice = "write a pattern such as MineSquare(...) or a TEST"
            yield Finding(part.line, f"{part.text} is not a condition", advice)
        elif isinstance(element, TEST) and not _has_parameters(*element[:1]):
            yield Finding(part.line, "a TEST needs a function", "write TEST(lambda a: ...)")


def _has_parameters(function: Any = None) -> bool:
    try:
        inspect.signature(function)
    except (TypeError, ValueError):
        return False
    return True


def _unknown_slots(pattern: Written, known: Sequence[Any], certain: bool) -> Iterator[Finding]:
    names = list(map(str, known))
    for slot, _ in slots_of(pattern.element):
        if str(slot).split("__")[0] not in names:
            hint = did_you_mean(str(slot), names)
            if slot == "salience":
                hint = "it goes in the brackets of Rule"
            if hint or certain:
                cause = f"{type(pattern.element).__name__} has no slot {slot}"
                yield Finding(pattern.slot(slot)[1], cause, hint or f"it has {', '.join(names)}")


def in_rule(rule: Written) -> Iterator[Finding]:
    bound: set[str] = set()
    yield from _in_order(rule.parts, bound)
    for each in list(inspect.signature(rule.element._wrapped).parameters.values())[1:]:
        needed = each.default is each.empty and each.kind not in (
            each.VAR_KEYWORD,
            each.VAR_POSITIONAL,
        )
        if needed and each.name not in bound:
            function = rule.source.functions.get(rule.line)
            cause = f"its action takes {each.name}, which no condition binds"
            yield Finding(function.lineno if function else rule.line, cause, _of(each.name, bound))
    seen: list[Any] = []
    for part in rule.parts:
        if isinstance(part.element, Fact) and type(part.element) is not InitialFact:
            name = part.element.__bind__
            if (name or part.element) in seen:
                cause = f"{name} is bound twice" if name else "this pattern is written twice"
                advice = "give each a name of its own with AS"
                yield Finding(part.line, f"{cause}, so both must match the same fact", advice)
            seen.append(name or part.element)


def _in_order(parts: Iterable[Written], bound: set[str]) -> Iterator[Finding]:
    for part in parts:
        element = part.element
        if isinstance(element, Fact):
            yield from _in_pattern(part)
            bound.update(_names(element))
        elif isinstance(element, TEST):
            yield from _in_test(part, bound)
        elif isinstance(element, (AND, OR)):
            yield from _in_order(part.parts, bound)
        elif isinstance(element, (NOT, EXISTS, FORALL)):
            kind = type(element).__name__
            if len(element) > 1 and kind != "FORALL":
                cause = f"experta's {kind} looks at its first condition only"
                yield Finding(part.parts[1].line, cause, f"write one {kind} for each")
            inner: set[str] = set(bound) if kind == "NOT" else set()
            yield from _in_order(part.parts, inner)
            if kind != "NOT" and (shared := inner & bound):
                cause = f"experta's {kind} does not see the {min(shared)} that is bound before it"
                yield Finding(part.line, cause, "match the fact with a plain pattern")


def _names(pattern: Fact) -> list[str]:
    ways = [way for _, value in slots_of(pattern) for way in _leaves(value)]
    names = [*bound_by(pattern), *(getattr(way, "__bind__", None) for way in ways)]
    return [name for name in names if isinstance(name, str)]


def _leaves(constraint: Any) -> Iterator[Any]:
    if isinstance(constraint, FieldConstraint) and not hasattr(constraint, "__bind__"):
        for inner in constraint:
            yield from _leaves(inner)
    else:
        yield constraint


def _in_test(test: Written, bound: set[str]) -> Iterator[Finding]:
    function = test.element[0]
    kind = "OVERLAP" if isinstance(function, SharesMember) else "TEST"
    names = list(inspect.signature(function).parameters)
    for name in names:
        if name not in bound:
            cause = f"{kind} names {name}, which no condition before it binds"
            yield Finding(test.line, cause, _of(name, bound.difference(names) or bound))


def _of(name: str, bound: set[str]) -> str:
    if len(bound) == 1:
        return f"did you mean {min(bound)}?"
    listed = f"the names are {', '.join(sorted(bound))}" if bound else "bind it with AS or MATCH"
    return did_you_mean(name, bound) or listed


def _in_pattern(pattern: Written) -> Iterator[Finding]:
    template = type(pattern.element)
    for slot, constraint in slots_of(pattern.element):
        for leaf in _leaves(constraint):
            if isinstance(leaf, FieldConstraint) and not isinstance(leaf, L):
                continue
            value = leaf.value if isinstance(leaf, L) else leaf
            if (advice := _instead_of(value, template, slot)) is not None:
                text, line = pattern.slot(slot)
                yield Finding(line, f"no {template.__name__} ever has {text}", advice)


def _instead_of(value: object, template: type[Fact], slot: Any) -> str | None:
    """What to write, if this literal can never be in the slot."""
    if inspect.isfunction(value):
        return "put a function inside P(...)"
    if template not in _SUPPLIED.values() or slot not in template.__fields__:
        return None
    if isinstance(value, str):
        meant = did_you_mean(value, _STATUSES) if slot == "status" else ""
        return meant.replace("?", ", with no quotes?") or f"did you mean MATCH.{value}?"
    if slot in ("surrounding_unknowns", "squares"):
        return None if isinstance(value, tuple) else "it holds a tuple of ids"
    if template is MineSquare and slot == "status":
        known = value in (*range(9), facts.BLANK, *_STATUSES.values())
        return None if known else "a status is 0 to 8, FLAGGED_MINE (-2) or UNKNOWN (-4)"
    return None if isinstance(value, (int, float)) else "it holds a whole number"


def in_file(
    tree: ast.Module, rules: Sequence[Written], own: Sequence[Written]
) -> Iterator[Finding]:
    """`rules` are all that the class has, and `own` are those written in the file."""
    yield from _lost_rules(tree, {rule.line for rule in own})
    yield from _own_templates(tree, own)
    first: dict[str, Written] = {}
    for rule in sorted(rules, key=lambda rule: rule.line):
        earlier = first.setdefault(name := rule_name(rule.element), rule)
        if earlier is not rule and earlier.element._wrapped is not rule.element._wrapped:
            yield Finding(rule.line, f"two rules are named {name}", "rename one")
    used = {type(part.element) for rule in rules for part in rule.walk()}
    if own and used.isdisjoint(TEMPLATES):
        cause = (
            "no rule matches MineSquare, MinefieldVariables or Remaining, so none sees the board"
        )
        yield Finding(min(rule.line for rule in own), cause, "import them from rules")


def _is_rule(node: ast.AST) -> bool:
    decorators = node.decorator_list if isinstance(node, ast.FunctionDef) else []
    return any(called(each) == Rule.__name__ for each in decorators)


def _lost_rules(tree: ast.Module, loaded: set[int]) -> Iterator[Finding]:
    for scope in ast.walk(tree):
        if not (isinstance(scope, (ast.Module, ast.ClassDef)) or _is_rule(scope)):
            continue
        in_class, lines = isinstance(scope, ast.ClassDef), dict[str, int]()
        for node in getattr(scope, "body", ()):
            if isinstance(node, ast.Expr) and called(node.value) == Rule.__name__:
                yield Finding(node.lineno, "this Rule is on no action", "put @ before it")
            if not isinstance(node, ast.FunctionDef):
                continue
            name = node.name.replace("_", "-")
            if in_class and name in lines:
                what = "two rules are" if _is_rule(node) else "a rule and a method are both"
                cause = f"{what} named {name}, so the rule at line {lines[name]} is dropped"
                yield Finding(node.lineno, cause, "rename one")
            if _is_rule(node):
                lines[name] = node.lineno
                if not in_class and node.decorator_list[0].lineno not in loaded:
                    cause = f"rule {name} is not a method of the class, so it is not loaded"
                    yield Finding(node.lineno, cause, "indent it as the other rules are")


def _own_templates(tree: ast.Module, rules: Sequence[Written]) -> Iterator[Finding]:
    """Those that the file defines, and that no code of it names outside a pattern."""
    defined = {node.name for node in tree.body if isinstance(node, ast.ClassDef)}
    patterns = {id(node) for rule in rules if rule.node for node in ast.walk(rule.node)}
    code = [node for node in ast.walk(tree) if id(node) not in patterns]
    named = {node.id for node in code if isinstance(node, ast.Name)}
    slots = {node.arg for node in code if isinstance(node, ast.keyword) and node.arg}
    for part in (part for rule in rules for part in rule.walk()):
        template = type(part.element)
        if (name := template.__name__) not in defined or not issubclass(template, Fact):
            continue
        if name in named:
            yield from _unknown_slots(part, [*template.__fields__, *slots], certain=False)
        elif name in _SUPPLIED:
            cause = f"this {name} is the file's own class, and nothing declares one"
            yield Finding(part.line, cause, f"drop the class, and import {name} from rules")
        else:
            meant = did_you_mean(name, {*_SUPPLIED, *defined} - {name})
            yield Finding(part.line, f"nothing declares a {name} fact", meant)
