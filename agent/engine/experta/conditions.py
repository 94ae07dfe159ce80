"""Pairs the conditions of an experta rule with their source text, and refuses invalid ones."""

import ast
import inspect
import linecache
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from experta import TEST, Fact, Rule
from experta.fieldconstraint import FieldConstraint

from agent.engine.api import did_you_mean
from agent.engine.experta.compat import action_of, fields_of
from agent.errors import RuleError, place_of
from rules.kit.base import rule_name
from rules.kit.facts import TEMPLATES, Group, SharesMember

SUPPLIED = {template.__name__: template for template in (*TEMPLATES, Group)}


class SourceFile:
    """The source of one Python file. Its `name` is empty if it is the rule file itself."""

    def __init__(self, text: str, name: str = "") -> None:
        self._text, self.name = text, name

    @cached_property
    def tree(self) -> ast.Module:
        try:
            return ast.parse(self._text)
        except (SyntaxError, ValueError):  # the file has changed since it was imported
            return ast.Module([], [])

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return list(ast.walk(self.tree))

    @cached_property
    def functions(self) -> dict[int, ast.FunctionDef]:
        """The decorated functions, by the line of the first decorator."""
        return {
            node.decorator_list[0].lineno: node
            for node in self.nodes
            if isinstance(node, ast.FunctionDef) and node.decorator_list
        }

    def text_of(self, node: ast.expr) -> str:
        """Return the source of an expression, on one line."""
        text = ast.get_source_segment(self._text, node)
        return text if text and "\n" not in text else ast.unparse(node)


_source_file = lru_cache(maxsize=16)(SourceFile)  # A program may load one file for each game.


@dataclass
class Written:
    """A condition or a whole rule, with its syntax tree. `node` is None if that is not known."""

    element: Any
    node: ast.expr | None
    line: int
    source: SourceFile

    @property
    def text(self) -> str:
        return self.source.text_of(self.node) if self.node else _rebuild_text(self.element)

    @property
    def call(self) -> ast.Call | None:
        """The call `MineSquare(...)`, without any `AS.a <<` before it."""
        node = self.node
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.LShift):
            node = node.right
        return node if isinstance(node, ast.Call) else None

    @cached_property
    def parts(self) -> list["Written"]:
        """The conditions inside a Rule, AND, OR, NOT, EXISTS or FORALL."""
        if isinstance(self.element, TEST) or not isinstance(self.element, tuple):
            return []
        nodes = self._arguments() or _operands(self.node)
        if len(nodes) == len(self.element):
            return [Written(e, n, n.lineno, self.source) for e, n in zip(self.element, nodes)]
        return [Written(each, None, self.line, self.source) for each in self.element]

    def _arguments(self) -> list[ast.expr]:
        """Return the call's positional arguments, if each of them is one item of the element.

        They are not if the call has a `*`, or if it calls a helper that the author wrote.
        """
        call, element = self.call, self.element
        if not call or any(isinstance(argument, ast.Starred) for argument in call.args):
            return []
        is_direct = isinstance(element, Rule) or called(call) == type(element).__name__
        return call.args if is_direct else []

    def walk(self) -> Iterator["Written"]:
        """Yield the conditions inside it, at any depth."""
        for part in self.parts:
            yield part
            yield from part.walk()

    def slot(self, slot: object) -> tuple[str, int]:
        """Return the text and line of a pattern's slot, or of the pattern if it is not found."""
        for keyword in self.call.keywords if self.call else ():
            if keyword.arg == slot:
                return f"{slot}={self.source.text_of(keyword.value)}", keyword.value.lineno
        if isinstance(slot, int) and slot < len(arguments := self._arguments()):
            return self.source.text_of(arguments[slot]), arguments[slot].lineno
        return self.text, self.line


class Sources:
    """Finds the source of each rule, in the rule file or in a file that it inherits from."""

    def __init__(self, name: str = "", text: str = "") -> None:
        self.own = _source_file(text)
        self._files = {name: self.own}

    def written(self, rule: Rule) -> Written:
        code = getattr(inspect.unwrap(action_of(rule)), "__code__", None)
        file, line = (code.co_filename, code.co_firstlineno) if code else ("", 0)
        if file not in self._files:
            name = "/".join(Path(file).parts[-2:])
            self._files[file] = _source_file("".join(linecache.getlines(file)), name)
        source = self._files[file]
        function = source.functions.get(line)
        decorators = function.decorator_list if function else []
        node = next((each for each in decorators if called(each) == "Rule"), None)
        return Written(rule, node, line, source)


def called(node: ast.AST) -> str:
    """Return the name of the function that the node calls, or "" if it is not a call."""
    function = node.func if isinstance(node, ast.Call) else None
    return str(getattr(function, "id", None) or getattr(function, "attr", ""))


def slots_of(fact: Fact) -> list[tuple[Any, Any]]:
    """Return the slots of a fact or a pattern, with their values."""
    return [(slot, value) for slot, value in fact.items() if not Fact.is_special(slot)]


def terms_of(constraint: Any) -> Iterator[Any]:
    """Yield the simple constraints and literals that `&`, `|` and `~` combine."""
    if isinstance(constraint, FieldConstraint) and not hasattr(constraint, "__bind__"):
        for inner in constraint:
            yield from terms_of(inner)
    else:
        yield constraint


def variables_of(constraint: Any) -> list[str]:
    """Return the names of the variables in one slot of a pattern."""
    terms = [term for term in terms_of(constraint) if isinstance(term, FieldConstraint)]
    return [term.__bind__ for term in terms if isinstance(term.__bind__, str)]


def _operands(node: ast.expr | None) -> list[ast.expr]:
    """Return the operands of `a | b`, `a & b` or `~a`, which stand for OR, AND and NOT."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, (ast.BitOr, ast.BitAnd)):
        return [node.left, node.right]
    return [node.operand] if isinstance(node, ast.UnaryOp) else []


def _rebuild_text(element: Any) -> str:
    """Return an element much as it would be written. Unlike `repr`, it shows no memory address."""
    name = type(element).__name__
    if isinstance(element, Fact):
        slots = [
            _rebuild_text(value) if isinstance(slot, int) else f"{slot}={_rebuild_text(value)}"
            for slot, value in slots_of(element)
        ]
        named = f"AS.{element.__bind__} << " if element.__bind__ else ""
        return f"{named}{name}({', '.join(slots)})"
    if isinstance(element, TEST) and isinstance(element[0], SharesMember):
        return f"OVERLAP{element[0].names}"
    if type(element).__module__.startswith("experta.") and isinstance(element, tuple):
        bound = getattr(element, "__bind__", None)
        text = f"{name}({', '.join(map(_rebuild_text, element))})"
        return text if not bound else f"MATCH.{bound}" if name == "W" else f"{bound!r} << {text}"
    return str(getattr(element, "__name__", name)) if callable(element) else repr(element)


class Mistake(NamedTuple):
    line: int
    cause: str
    suggestion: str = ""


def check_rule(rule: Rule, sources: Sources, file: str) -> None:
    """Raise RuleError if the rule cannot be loaded."""
    if action_of(rule) is None:
        raise RuleError(f"{file}: a Rule has no action; write @Rule(...) on the line above a def")
    # Parsing the source is slow, so it is done only to give the line of a known error.
    if any(_errors(Written(rule, None, 0, sources.own))):
        line, cause, suggestion = next(_errors(sources.written(rule)))
        raise RuleError(f"{place_of(file, line)}: in rule {rule_name(rule)}: {cause}; {suggestion}")


def _errors(rule: Written) -> Iterator[Mistake]:
    if not isinstance(salience := rule.element.salience, (int, float)):
        cause = f"its salience, {salience!r}, is not a number"
        yield Mistake(rule.slot("salience")[1], cause, "write a number, as in salience=-10")
    for part in rule.walk():
        element = part.element
        if type(element) in SUPPLIED.values():
            known = list(map(str, fields_of(type(element))))
            for each in unknown_slots(part, known):
                yield each._replace(suggestion=each.suggestion or f"it has {', '.join(known)}")
        elif not isinstance(element, (Fact, tuple)):
            advice = "write a pattern such as MineSquare(...), or a TEST"
            yield Mistake(part.line, f"{part.text} is not a condition", advice)
        elif isinstance(element, TEST) and not _has_signature(*element[:1]):
            yield Mistake(part.line, "a TEST needs a function", "write TEST(lambda a: ...)")


def _has_signature(function: Any = None) -> bool:
    try:
        inspect.signature(function)
    except (TypeError, ValueError):
        return False
    return True


def unknown_slots(pattern: Written, known: Sequence[str]) -> Iterator[Mistake]:
    """Yield each slot of the pattern that is not known. The suggestion may be empty."""
    for slot, _ in slots_of(pattern.element):
        if str(slot).split("__")[0] not in known:
            suggestion = did_you_mean(str(slot), known)
            if slot == "salience":
                suggestion = "put it in the brackets of Rule, after the conditions"
            cause = f"{type(pattern.element).__name__} has no slot {slot}"
            yield Mistake(pattern.slot(slot)[1], cause, suggestion)
