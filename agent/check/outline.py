"""Reduce a rule file to the shapes of its rules and functions, without running it.

A shape has none of the author's names, comments, strings, saliences, layout or order. So a file
and a disguised copy of it have the same shapes.
"""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from agent.check import SKELETONS
from agent.engine.clips.program import GLOBALS, HELPERS
from agent.engine.clips.syntax import BUNDLED, Form, Item, place, read_forms, written
from agent.engine.dump import JESS_SLOTS
from agent.errors import MinesweeperError

_NAME = "?"  # stands for every name that the author chose
_SLOTS = {"squares", "least", "most"}.union(
    *({*slots, *slots.values()} for slots in JESS_SLOTS.values())
)
_GIVEN = {*_SLOTS, *GLOBALS, *HELPERS}
_GIVEN |= {"flag_all_surrounding_unknowns", "reveal_all_surrounding_unknowns"}
_JESS_SYNTAX = re.compile(r"-?[\d.]+|[&|~:=]|<-|else|TRUE|FALSE")
# Comparisons that say the same with their sides swapped, or in another spelling.
_SAME = {">": "<", ">=": "<=", "eq": "=", "neq": "<>", "!=": "<>", "Gt": "Lt", "GtE": "LtE"}
_REMARKS = ("declare", "printout", "add-note", "print", "add_note")
_PYTHON_REMARKS = ("ctx", "annotation", "returns", "type_comment")


class Shape(NamedTuple):
    """A syntax tree whose branches are sorted."""

    label: str
    branches: tuple["Shape", ...] = ()

    @classmethod
    def of(cls, label: str, branches: Iterable["Shape | None"] = ()) -> "Shape":
        return cls(_SAME.get(label, label), tuple(sorted(filter(None, branches))))


class Part(NamedTuple):
    """One rule, function or template."""

    text: str
    shape: Shape


def outline(name: str, text: str) -> list[Part]:
    """Return the parts of a file. It has none if its syntax is broken."""
    try:
        return list(_jess(name, text) if name.lower().endswith(".clp") else _python(text))
    except (MinesweeperError, SyntaxError, ValueError, RecursionError, MemoryError):
        return []


@cache
def skeleton(suffix: str) -> list[Part]:
    path = SKELETONS / f"minesweeper{suffix}"
    return outline(path.name, path.read_text(encoding="utf-8"))


def is_skeleton(name: str, text: str) -> bool:
    shapes = [part.shape for part in outline(name, text)]
    return any(shapes == [part.shape for part in skeleton(each)] for each in (".clp", ".py"))


def _jess(name: str, text: str) -> Iterator[Part]:
    forms = [form for form in read_forms(name, text) if not form.at.file.startswith(BUNDLED)]
    lines = text.partition("\0")[0].split("\n")  # The files that it includes follow a NUL.
    own = {form.name for form in forms if form.head in ("deffunction", "deftemplate")}
    for inner in (inner for form in forms for inner in form.walk()):
        if inner.head.endswith("slot"):
            own.add(inner.name)
        elif inner.head in ("assert", "deffacts"):
            own.update(fact.head for fact in inner.forms)
    own -= {*_GIVEN, *JESS_SLOTS, "Group"}

    def shape(item: Item) -> Shape | None:
        if not isinstance(item, Form):
            given = item in _GIVEN or _JESS_SYNTAX.fullmatch(item)
            return None if item.startswith('"') else Shape(str(item) if given else _NAME)
        if item.head in _REMARKS:
            return None
        head = _NAME if item.head in own or "?" in item.head else str(item.head)
        named = item.head.startswith("def") and item.head != "defglobal"
        return Shape.of(head, map(shape, item[bool(item.head) + named :]))

    for form in forms:
        last = max([form.at.line, *(place(atom).line for atom in form.atoms())])
        here = "\n".join(lines[form.at.line - 1 : last])
        if found := shape(form):
            yield Part(here if form.at.file == name else written(form), found)


def _python(text: str) -> Iterator[Part]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        tree = ast.parse(text)
    nodes, lines = list(ast.walk(tree)), text.split("\n")
    stored = [node for node in nodes if isinstance(getattr(node, "ctx", None), ast.Store)]
    methods = {m for c in nodes if isinstance(c, ast.ClassDef) for m in c.body}
    defined = [node for node in nodes if isinstance(node, (ast.FunctionDef, ast.ClassDef))]
    names = {node.arg for node in nodes if isinstance(node, ast.arg)}
    names |= {node.id for node in stored if isinstance(node, ast.Name)}
    names |= {node.name for node in defined if node not in methods}
    attributes = {node.attr for node in stored if isinstance(node, ast.Attribute)} - _GIVEN
    attributes |= {node.name for node in defined if node in methods} - _GIVEN
    aliases = {node.asname: node.name for node in nodes if isinstance(node, ast.alias)}

    def shape(node: ast.AST) -> Shape | None:
        label = type(node).__name__
        match node:
            case ast.Name(id):
                return Shape(_NAME if id in names else aliases.get(id, id))
            case ast.Constant(str(word)):
                return Shape(word) if word in _SLOTS else None
            case ast.Constant(value):
                return Shape(repr(value))
            case ast.JoinedStr() | ast.keyword("salience" | "why") | ast.Expr(ast.Constant()):
                return None
            case ast.Expr(ast.Call(ast.Name(word) | ast.Attribute(_, word))) if word in _REMARKS:
                return None
            case ast.Expr(inner):
                return shape(inner)
            case ast.Attribute(ast.Name("MATCH" | "AS" as word)):
                return Shape(word)
            case ast.Attribute(_, word):
                label = _NAME if word in attributes else word
            case ast.keyword(slot):
                label = str(slot) if slot in _SLOTS else _NAME
        fields = (value for key, value in ast.iter_fields(node) if key not in _PYTHON_REMARKS)
        inside = (each for value in fields for each in (value if type(value) is list else [value]))
        return Shape.of(label, (shape(each) for each in inside if isinstance(each, ast.AST)))

    for top in tree.body:
        for node in top.body if isinstance(top, ast.ClassDef) else [top]:
            first = min(each.lineno for each in [node, *getattr(node, "decorator_list", ())])
            if not isinstance(node, (ast.Import, ast.ImportFrom)) and (found := shape(node)):
                yield Part("\n".join(lines[first - 1 : node.end_lineno]), found)
