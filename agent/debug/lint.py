"""Warns of what loads, but is unlikely to do what its author meant, in Python and Jess rules."""

import ast
import inspect
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple, cast
from weakref import WeakKeyDictionary

from experta import AND, EXISTS, FORALL, NOT, OR, TEST, Fact, InitialFact, L, Rule
from experta.fieldconstraint import FieldConstraint

from agent.engine.api import RuleSet, did_you_mean
from agent.engine.clips import program as jess
from agent.engine.clips.program import GLOBALS, Program
from agent.engine.clips.syntax import BUNDLED, Form, Item, place, variable
from agent.engine.dump import JESS_SLOTS
from agent.engine.experta.compat import action_of, fields_of
from agent.engine.experta.conditions import (
    SUPPLIED,
    Mistake,
    SourceFile,
    Written,
    called,
    slots_of,
    terms_of,
    unknown_slots,
    variables_of,
)
from agent.engine.experta.rule_set import ExpertaRules
from agent.engine.options import Options
from agent.engine.worker import on_rules
from agent.errors import place_of
from rules.kit.base import rule_name
from rules.kit.facts import BLANK, TEMPLATES, MineSquare, SharesMember
from rules.kit.words import listing

_STATUSES = {name.strip("?*"): value for name, value in GLOBALS.items()}
_RENAME = "give one of them another name"


class RuleWarning(NamedTuple):
    file: str
    line: int
    cause: str
    suggestion: str = ""
    rule: str = ""
    other_lines: tuple[int, ...] = ()  # where the same cause appears again

    def __str__(self) -> str:
        within = f"in rule {self.rule}: " if self.rule else ""
        lines = "lines" if self.other_lines[1:] else "line"
        also = f" (also on {lines} {listing(list(map(str, self.other_lines)))})"
        advice = f"; {self.suggestion}" if self.suggestion else ""
        text = f"{within}{self.cause}{also if self.other_lines else ''}{advice}"
        return f"{place_of(self.file, self.line)}: warning: {text}"


_known = WeakKeyDictionary[RuleSet, list[RuleWarning]]()


def warnings_of(rules: RuleSet) -> list[RuleWarning]:
    """Return one warning for each cause, the most useful first. A child process is asked once."""
    if rules not in _known:
        _known[rules] = on_rules(rules, _find_warnings)
    return _known[rules]


def with_warnings(options: Options) -> Options:
    """Log the warnings for these options' rules, as the Python API does, and return the options."""
    for warning in () if options.source is None else warnings_of(options.rules):
        logging.getLogger("agent").warning("%s", warning)
    return options


def _find_warnings(rules: Any) -> list[RuleWarning]:
    if Path(rules.source).suffix.lower() == ".clp":
        found = _jess_warnings(rules.translation.program)
    else:
        found = _python_warnings(cast(ExpertaRules, rules))
    by_cause: dict[tuple[str, str, str], list[RuleWarning]] = {}
    for warning in found:
        by_cause.setdefault((warning.file, warning.cause, warning.suggestion), []).append(warning)
    return [
        first._replace(other_lines=tuple(sorted({each.line for each in rest} - {first.line})))
        for first, *rest in map(sorted, by_cause.values())
    ]


def _ignores_board(file: str, line: int, unmatched: Sequence[RuleWarning]) -> RuleWarning:
    """Return the warning for rules that match none of the board's facts.

    `unmatched` are the patterns that they use instead. Those are part of the same mistake.
    """
    cause = "no rule uses the board's templates"
    advice = f"match the facts that the program asserts: {listing(list(JESS_SLOTS))}"
    if not unmatched:
        return RuleWarning(file, line, cause, advice)
    first = min(unmatched, key=lambda each: (not each.suggestion, each))
    return first._replace(cause=f"{cause}: {first.cause}", suggestion=first.suggestion or advice)


# Python rules


def _python_warnings(rule_set: ExpertaRules) -> list[RuleWarning]:
    file = rule_set.sources.own
    if not file.tree.body:
        return []
    rules = list(map(rule_set.sources.written, rule_set.given))
    own = [rule for rule in rules if rule.source is file]  # the others are inherited

    def placed(mistakes: Iterable[Mistake], rule: str = "") -> list[RuleWarning]:
        return [RuleWarning(rule_set.source, *mistake, rule) for mistake in sorted(mistakes)]

    lost = placed([*_lost_rules(file, {rule.line for rule in own}), *_equal_names(rules)])
    unmatched = placed(_own_templates(file, own))
    # A repeated pattern usually leaves another name unbound, which is not a second mistake.
    within = [
        warning
        for rule in sorted(own, key=lambda rule: rule.line)
        for warning in placed(
            list(_repeated_patterns(rule)) or _check_variables(rule), rule_name(rule.element)
        )
    ]
    used = {type(part.element) for rule in rules for part in rule.walk()}
    if own and used.isdisjoint(TEMPLATES):
        line = min(rule.line for rule in own)
        return [_ignores_board(rule_set.source, line, unmatched), *lost, *within]
    return [*lost, *unmatched, *within]


def _check_variables(rule: Written) -> Iterator[Mistake]:
    """Check the conditions in order, and then the parameters of the action."""
    bound: set[str] = set()
    yield from _check_conditions(rule.parts, bound)
    function = rule.source.functions.get(rule.line)
    for each in list(inspect.signature(action_of(rule.element)).parameters.values())[1:]:
        gathers = each.kind in (each.VAR_KEYWORD, each.VAR_POSITIONAL)
        if each.default is each.empty and not gathers and each.name not in bound:
            cause = f"its action takes {each.name}, but no condition binds that name"
            line = function.lineno if function else rule.line
            yield Mistake(line, cause, _suggest_variable(each.name, bound))


def _check_conditions(parts: Iterable[Written], bound: set[str]) -> Iterator[Mistake]:
    """Check each condition, and add the variables that it binds to `bound`."""
    for part in parts:
        element = part.element
        if isinstance(element, Fact):
            yield from _impossible_values(part)
            bound.update(name for _, value in slots_of(element) for name in variables_of(value))
            bound.update(filter(None, [element.__bind__]))
        elif isinstance(element, TEST):
            kind = "OVERLAP" if isinstance(element[0], SharesMember) else "TEST"
            names = list(inspect.signature(element[0]).parameters)
            for name in (name for name in names if name not in bound):
                cause = f"{kind} uses {name}, but no earlier condition binds that name"
                advice = _suggest_variable(name, bound.difference(names) or bound)
                yield Mistake(part.line, cause, advice)
            bound.update(names)  # so that each name is reported once
        elif isinstance(element, (AND, OR)):
            yield from _check_conditions(part.parts, bound)
        elif isinstance(element, (NOT, EXISTS, FORALL)):
            kind = type(element).__name__
            if len(element) > 1 and kind != "FORALL":
                cause = f"experta's {kind} looks at its first condition only"
                yield Mistake(part.parts[1].line, cause, f"write one {kind} for each condition")
            inner = set(bound) if kind == "NOT" else set[str]()
            yield from _check_conditions(part.parts, inner)
            if kind != "NOT" and (shared := inner & bound):
                cause = f"experta's {kind} ignores the value that {min(shared)} has outside it"
                yield Mistake(part.line, cause, f"use an ordinary pattern instead of {kind}")


def _suggest_variable(name: str, bound: set[str]) -> str:
    if not bound:
        return "bind it with AS or MATCH"
    if len(bound) == 1:
        return f"did you mean {min(bound)}?"
    return did_you_mean(name, bound) or f"the bound names are {', '.join(sorted(bound))}"


def _repeated_patterns(rule: Written) -> Iterator[Mistake]:
    seen: list[Any] = []
    for part in rule.parts:
        if isinstance(part.element, Fact) and type(part.element) is not InitialFact:
            name = part.element.__bind__
            if (name or part.element) in seen:
                cause = f"{name} is bound twice" if name else "this pattern is written twice"
                advice = "give each pattern its own name with AS"
                yield Mistake(part.line, f"{cause}, so both must match the same fact", advice)
            seen.append(name or part.element)


def _impossible_values(pattern: Written) -> Iterator[Mistake]:
    template = type(pattern.element)
    for slot, constraint in slots_of(pattern.element):
        for term in terms_of(constraint):
            if isinstance(term, FieldConstraint) and not isinstance(term, L):
                continue
            if advice := _advice_on_value(
                term.value if isinstance(term, L) else term, template, slot
            ):
                text, line = pattern.slot(slot)
                yield Mistake(line, f"no {template.__name__} ever has {text}", advice)


def _advice_on_value(value: object, template: type[Fact], slot: Any) -> str:
    """Return what to write instead of a literal that the slot never holds, or else ""."""
    if inspect.isfunction(value):
        return "to test a slot with a function, put the function inside P(...)"
    if template not in SUPPLIED.values() or slot not in fields_of(template):
        return ""
    if isinstance(value, str):
        meant = did_you_mean(value, _STATUSES) if slot == "status" else ""
        return meant.replace("?", ", with no quotes?") or f"did you mean MATCH.{value}?"
    if slot in ("surrounding_unknowns", "squares"):
        return "" if isinstance(value, tuple) else "that slot holds a tuple of ids"
    if template is MineSquare and slot == "status":
        known = value in (*range(9), BLANK, *_STATUSES.values())
        return "" if known else "a status is 0 to 8, FLAGGED_MINE (-2) or UNKNOWN (-4)"
    return "" if isinstance(value, (int, float)) else "that slot holds a whole number"


def _is_rule(node: ast.AST) -> bool:
    decorators = node.decorator_list if isinstance(node, ast.FunctionDef) else []
    return any(called(each) == Rule.__name__ for each in decorators)


def _lost_rules(file: SourceFile, loaded: set[int]) -> Iterator[Mistake]:
    """Find the rules that are in the file but not in the class. `loaded` has the others' lines."""
    for scope in file.nodes:
        if not (isinstance(scope, (ast.Module, ast.ClassDef)) or _is_rule(scope)):
            continue
        in_class, lines = isinstance(scope, ast.ClassDef), dict[str, int]()
        for node in getattr(scope, "body", ()):
            if isinstance(node, ast.Expr) and called(node.value) == Rule.__name__:
                yield Mistake(node.lineno, "this Rule is not attached to a def", "put @ before it")
            if not isinstance(node, ast.FunctionDef):
                continue
            name = node.name.replace("_", "-")
            if in_class and name in lines:
                what = "two rules are" if _is_rule(node) else "a rule and a method are both"
                cause = f"{what} named {name}, so the rule on line {lines[name]} is dropped"
                yield Mistake(node.lineno, cause, _RENAME)
            if _is_rule(node):
                lines[name] = node.lineno
                if not in_class and node.decorator_list[0].lineno not in loaded:
                    cause = f"rule {name} is not a method of the class, so it is not loaded"
                    yield Mistake(node.lineno, cause, "indent it like the other rules")


def _equal_names(rules: Sequence[Written]) -> Iterator[Mistake]:
    first: dict[str, Written] = {}
    for rule in sorted(rules, key=lambda rule: rule.line):
        earlier = first.setdefault(name := rule_name(rule.element), rule)
        if action_of(earlier.element) is not action_of(rule.element):
            yield Mistake(rule.line, f"two rules are named {name}", _RENAME)


def _own_templates(file: SourceFile, rules: Sequence[Written]) -> Iterator[Mistake]:
    """Check the patterns on the file's own templates against the code that declares such facts."""
    defined = {node.name for node in file.tree.body if isinstance(node, ast.ClassDef)}
    patterns = {id(node) for rule in rules if rule.node for node in ast.walk(rule.node)}
    code = [node for node in file.nodes if id(node) not in patterns]
    named = {node.id for node in code if isinstance(node, ast.Name)}
    keywords = {node.arg for node in code if isinstance(node, ast.keyword) and node.arg}
    for part in (part for rule in rules for part in rule.walk()):
        template = type(part.element)
        if (name := template.__name__) not in defined or not issubclass(template, Fact):
            continue
        if name in named:  # Such a fact may have any slots, so only a near spelling is suspect.
            unknown = unknown_slots(part, [*map(str, fields_of(template)), *keywords])
            yield from (mistake for mistake in unknown if mistake.suggestion)
        elif name in SUPPLIED:
            cause = f"the file defines its own {name} class, which the board's facts do not use"
            yield Mistake(part.line, cause, f"delete the class, and import {name} from rules")
        else:
            cause = f"nothing declares a {name} fact, so this pattern never matches"
            yield Mistake(part.line, cause, did_you_mean(name, {*SUPPLIED, *defined} - {name}))


# Jess rules

_COMPARISONS = ("eq", "neq", "eq*", "=", "<>")
_FIRST_ACTION = {"if": 2, "while": 2, "foreach": 3, "for": 4, "progn": 1}  # its index in the form
_KEYWORDS = ("then", "else", "elif", "do")

_Warnings = Iterator[RuleWarning]


def _jess_warnings(program: Program) -> list[RuleWarning]:
    lost, unmatched = list(_repeated_names(program)), list(_unasserted(program))
    checks = (_board_values, _bare_statuses, _empty_helpers, _stray_words)
    others = [warning for check in checks for warning in sorted(check(program))]
    words = {atom for form in program.forms for atom in form.atoms()}
    if program.rules and words.isdisjoint(JESS_SLOTS):
        first_rule = next(iter(program.rules.values()))
        return [_ignores_board(*first_rule.at, unmatched), *lost, *others]
    return [*lost, *unmatched, *others]


def _at(item: Item, cause: str, suggestion: str) -> RuleWarning:
    return RuleWarning(*place(item), cause, suggestion)


def _patterns(program: Program) -> list[Form]:
    left_sides = (jess.sides(rule)[0] for rule in program.rules.values())
    return [each.form for left in left_sides for each in jess.patterns(left)]


def _board_slots(program: Program) -> list[Form]:
    on_board = (pattern for pattern in _patterns(program) if pattern.head in JESS_SLOTS)
    return [slot for pattern in on_board for slot in jess.slots_of(pattern)]


def _repeated_names(program: Program) -> _Warnings:
    kinds = {"defrule": "rules", "deffunction": "functions", "deffacts": "deffacts"}
    seen: dict[tuple[str, str], Form] = {}
    for form in program.constructs:
        first = seen.setdefault((form.head, form.name), form)
        # A file that is batched twice gives equal forms at the same place, which is harmless.
        if form.head in kinds and (first.at != form.at or first != form):
            where = f"line {first.at.line}"
            if first.at.file != form.at.file:
                where += f" of {first.at.file}"
            if first.at.file.startswith(BUNDLED):  # That is how a shipped rule is replaced.
                continue
            cause = f"two {kinds[form.head]} share the name {form.name}"
            yield _at(form, f"{cause}, so the one on {where} is dropped", _RENAME)


def _empty_helpers(program: Program) -> _Warnings:
    for name in jess.HELPERS:
        if name in program.functions and len(program.functions[name].forms) < 2:
            advice = "write its body, or delete it to use the supplied one, which earns no marks"
            yield _at(program.functions[name], f"{name} is empty, so it makes no move", advice)


def _global_meant(word: str) -> str:
    """Return `?*UNKNOWN*` for `UNKNOWN` or `?UNKNOWN`, and "" for a word that names no status."""
    return f"?*{name}*" if (name := word.strip("$?*")) in _STATUSES else ""


def _board_values(program: Program) -> _Warnings:
    """Check the literals in the board's slots, which hold only whole numbers."""
    for slot in _board_slots(program):
        for atom in (item for item in slot[1:] if isinstance(item, str)):
            if variable(atom) and (meant := _global_meant(atom)):
                cause = f"{atom} is a variable, so it matches any value"
                yield _at(atom, cause, f"did you mean {meant}?")
            elif re.fullmatch(r"[-+]?\d+", atom):
                if slot.head == "status" and int(atom) not in (*range(9), *_STATUSES.values()):
                    advice = "a status is 0 to 8, ?*FLAGGED_MINE* or ?*UNKNOWN*"
                    yield _at(atom, f"no square has the status {atom}", advice)
            elif "?" not in atom[:2] and atom not in ("&", "|", "~", ":", "="):
                hint = did_you_mean(f"?*{atom.strip('*')}*", GLOBALS)
                if not hint and atom.isidentifier():
                    hint = f"did you mean ?{atom}?"
                yield _at(atom, f"{slot.head} is a whole number, so it is never {atom}", hint)


def _bare_statuses(program: Program) -> _Warnings:
    """Find comparisons with a word such as UNKNOWN, unless the file uses that word elsewhere."""
    tests = [form for form in program.all_forms if form.head in _COMPARISONS]
    suspect = {id(form) for form in tests + _board_slots(program)}
    others = [form for form in program.all_forms if id(form) not in suspect]
    for atom in (item for form in tests for item in form[1:] if isinstance(item, str)):
        meant = "" if atom.startswith(("?", "$?")) else _global_meant(atom)
        if meant and not any(atom in form for form in others):
            cause = f"{atom} is a symbol, so it never equals a status"
            yield _at(atom, cause, f"did you mean {meant}?")


def _unasserted(program: Program) -> _Warnings:
    """Find patterns that no fact can match. Any word may begin one, so a misspelt one loads."""
    if program.heads & {*jess.INDIRECT - {"sort"}, "assert-string", "str-assert", "load-facts"}:
        return  # These can assert a fact that the file does not show.
    makers = [form for form in program.all_forms if form.head in ("assert", "deffacts")]
    made = {fact.head for form in makers for fact in form.forms} | {*JESS_SLOTS, "initial-fact"}
    for pattern in _patterns(program):
        name = pattern.head
        if made.isdisjoint(program.family(name)):
            hint = did_you_mean(name, {*made, *jess.GROUPINGS, "test"} - {name})
            if did_you_mean(name, ["salience"]):
                hint = "did you mean (declare (salience ...))?"
            elif name in program.reserved and pattern[1:]:
                hint = f"did you mean (test ({name} ...))?"
            cause = f"nothing asserts a fact named {name}, so this pattern never matches"
            yield _at(pattern, cause, hint)


def _stray_words(program: Program) -> _Warnings:
    """Find a misspelt `crlf`, and bare words among actions."""
    for form in program.all_forms:
        if form.head == "printout":
            for word in form[2:]:
                if isinstance(word, str) and word != "crlf" and sorted(word.lower()) == [*"cflr"]:
                    yield _at(word, f"{word} is printed as a word", "did you mean crlf?")
        elif form.head == "defrule":
            yield from _words_among([*jess.sides(form)[1], ""], ())
        elif form.head in _FIRST_ACTION and form.head not in program.functions:
            yield from _words_among(form[_FIRST_ACTION[form.head] :], _KEYWORDS)


def _words_among(actions: list[Item], keywords: tuple[str, ...]) -> _Warnings:
    """The last item of a block is its value, so it may be a word."""
    allowed = (*keywords, "TRUE", "FALSE")
    for word, after in pairwise(actions):
        is_word = isinstance(word, str) and word[0].isalpha() and word not in allowed
        if is_word and after not in keywords:
            hint = "did you mean elif?" if word == "if" else did_you_mean(str(word), keywords)
            advice = hint or "to call a function, put the call in ( )"
            yield _at(word, f"the word {word} does nothing here", advice)
