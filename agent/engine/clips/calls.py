"""Rewrites Jess's expressions for CLIPS, so that each gives the value that Jess gives.

Where the two differ, `prelude.clp` has Jess's version as `jess-NAME`. CLIPS's own, which is
several times as quick, is kept where the arguments are known to make no difference.
"""

import re
from collections.abc import Sequence

from agent.engine.api import WATCHABLE
from agent.engine.clips.program import (
    GLOBALS,
    QUERIES,
    Program,
    conditions,
    fields,
    patterns,
    slots_of,
)
from agent.engine.clips.refusals import check_call, check_fact, refuse_change
from agent.engine.clips.syntax import Form, Item, head_of, variable
from agent.engine.slots import JESS_SLOTS

RENAMED = {
    **{"list": "create$", "listp": "multifieldp", "long": "integer", "longp": "integerp"},
    **{"apply": "funcall", "str-assert": "assert-string", "exit": "halt", "clear": "reset"},
    **{"run-until-halt": "run", "<>": "!="},
}
_ARITHMETIC = {"+", "-", "*", "/", "**", "div", "mod", "abs", "min", "max", "length$", "integer"}
_NEUTRAL = {"and": "TRUE", "or": "FALSE", "+": "0", "*": "1"}  # CLIPS wants two arguments
# The arguments that Jess cuts to whole numbers.
_WHOLE = {
    **dict.fromkeys(("nth$", "evenp", "oddp"), (1,)),
    **dict.fromkeys(("mod", "sub-string"), (1, 2)),
    **dict.fromkeys(("subseq$", "delete$", "replace$"), (2, 3)),
    "insert$": (2,),
}
_LOOPS = ("foreach", "progn$", "loop-for-count", "while", "for")
_BINDING = ("bind", "++", "--", "foreach")
_DOTTED = re.compile(r"\$?(\?[\w-]+)\.([\w-]+)")
_NUMBER = re.compile(r"[-+]?\d+(\.\d*)?")
# CLIPS never returns to Python by itself, so a loop does it now and then, for Ctrl-C.
_TICK = "(if (> (bind ?*host-ticks* (+ ?*host-ticks* 1)) 200) then (host-tick))"


def function_name(program: Program, name: str) -> str:
    """What CLIPS knows it as. A file's own function never takes the place of a supplied one."""
    if name in program.functions:
        return f"own-{name}" if name in program.reserved else name
    name = RENAMED.get(name, name)
    return f"jess-{name}" if f"jess-{name}" in program.reserved else name


class Calls:
    """Translates the expressions of one construct or command."""

    def __init__(self, program: Program, whole: Form, left: Sequence[Item] = ()) -> None:
        self._program, self._whole = program, whole
        self._names = [variable(atom).partition(".")[0] for atom in whole.atoms()]
        self._plain = set(map(variable, whole.atoms()))
        rebound = _rebound(whole)
        self._board_facts = {p.address for p in patterns(left) if p.form.head in JESS_SLOTS}
        self._board_facts -= {"", *rebound}
        self._numbers: set[str] = set()
        self._sets: set[str] = set()  # lists that hold nothing twice
        for each in conditions(left, ("and", "logical")):
            for slot in slots_of(each.form) if each.form.head in JESS_SLOTS else ():
                many = program.templates[each.form.head].get(slot.head)
                for first, *_ in fields(slot[1:]):
                    if variable(first) not in ("", *rebound):
                        is_list = many and str(first).startswith("$")
                        (self._sets if is_list else self._numbers).add(variable(first))

    def dotted(self, item: Item) -> tuple[str, str] | None:
        """The variable and the slot in `?fact.slot`."""
        found = _DOTTED.fullmatch(item) if isinstance(item, str) else None
        return (found[1], found[2]) if found and found[1] in self._plain else None

    def value(self, item: Item, used: bool = True) -> Item:
        """`used` says whether anything reads its value."""
        if isinstance(item, Form):
            return self._call(item, used)
        if dotted := self.dotted(item):
            return Form(["fact-slot-value", *dotted])
        return item[1:] if item.startswith("$?") else item

    def body(self, items: Sequence[Item], used: bool = False) -> list[Item]:
        """Actions, of which only the last, or the last before an `else`, can give a value."""
        ends = [after in ("else", "elif") for after in items[1:]] + [True]
        return [self.value(item, used and last) for item, last in zip(items, ends)]

    def fact(self, item: Item) -> Item:
        """The forms in a template's fact are slots; in an ordered fact they are calls."""
        if isinstance(item, Form):
            check_fact(self._program, item)
            if item.head in self._program.templates:
                return item.like(*map(self._tagged, item))
        return self._tagged(item)

    def _tagged(self, item: Item) -> Item:
        """A form whose head is no function."""
        if isinstance(item, str):
            return self.value(item)
        return item.like(*item[:1], *map(self.value, item[1:]))

    def _call(self, form: Form, used: bool) -> Form:
        if form.head in self._program.functions:
            return form.like(function_name(self._program, form.head), *map(self.value, form[1:]))
        check_call(form)
        form = form.like(RENAMED.get(form.head, form[0]), *form[1:])
        head = form.head
        if head in _LOOPS or head in QUERIES:
            return self._loop(form, used)
        if head in ("if", "progn", "switch"):
            return self._branch(form, used)
        if head in ("assert", "retract", "modify", "duplicate"):
            return self._change(form, used)
        return self._function(form, [self.value(item) for item in form[1:]], used)

    def _branch(self, form: Form, used: bool) -> Form:
        if form.head == "progn":
            return form.like("progn", *self.body(form[1:], used))
        if form.head == "switch":
            cases = map(self._tagged, form[2:])
            return form.like("switch", *map(self.value, form[1:2]), *cases)
        if "elif" in form:
            at = form.index("elif")
            form = form.like(*form[:at], "else", form.like("if", *form[at + 1 :]))
        return form.like("if", *map(self.value, form[1:2]), *self.body(form[2:], used))

    def _loop(self, form: Form, used: bool) -> Form:
        head, like = form.head, form.like
        if len(form) < (4 if head == "for" else 3 if head == "foreach" else 2):
            return form  # for CLIPS to refuse
        first, rest = form[1], form[2:]
        if head == "for":
            loop = like("while", form[2], *form[4:], form[3])
            return like("progn", self.value(first, False), self._loop(loop, used))
        if head in ("while", "loop-for-count"):
            ranged = head != "while" and isinstance(first, Form) and variable(first.head)
            test = self._tagged(first) if ranged else self.value(first)
            return like(head, test, "do", _TICK, *self.body(rest[rest[:1] == ["do"] :]))
        if head in QUERIES:
            members = first.forms if isinstance(first, Form) else []
            tests = [self.value(test) for test in rest[:1]]
            if len(members) > 1:
                tests = [like("progn", _TICK, *tests)]
            members_too = like(*map(self._tagged, members)) if members else first
            return like(head, members_too, *tests, *self.body(rest[1:], used))
        if head == "progn$":
            named = isinstance(first, Form) and variable(first.head)
            items = self._tagged(first) if named else self.value(first)
            return like("progn", _TICK, like(head, items, *self.body(rest, used)))
        name, actions = variable(first), self.body(rest[1:], used)
        inside = [variable(atom).partition(".")[0] for atom in Form([first, *rest[1:]]).atoms()]
        if name and (self._names.count(name) > inside.count(name) or name in _rebound(Form(rest))):
            # In Jess it is a variable like any other. In CLIPS it is fixed, and the loop's own.
            first = f"{name}--each"
            index = [like("bind", f"{name}-index", f"{first}-index")] * (f"{name}-index" in inside)
            actions = [like("bind", name, first), *index, *actions]
        return like("progn", _TICK, like(head, self.value(first), self.value(rest[0]), *actions))

    def _change(self, form: Form, used: bool) -> Form:
        head, like = form.head, form.like
        if head == "assert":
            made = like(head, *map(self.fact, form[1:]))
            return like("host-if-new", like("host-newest"), made) if used else made
        targets = form[1:] if head == "retract" else form[1:2]
        if any(target == "*" or variable(target) in self._board_facts for target in targets):
            refuse_change(form)
        if head == "retract":
            return like("jess-retract", *map(self.value, targets))
        guard = "host-modifying" if head == "modify" else "host-own"
        guarded = [like(guard, self.value(target)) for target in targets]
        if targets and variable(targets[0]) and not self.dotted(targets[0]):
            # Left in place, a variable lets CLIPS check the slots on loading.
            return like("progn", *guarded, like(head, *targets, *map(self._tagged, form[2:])))
        return like(head, *guarded, *map(self._tagged, form[2:]))

    def _function(self, form: Form, values: list[Item], used: bool) -> Form:
        head, like, given = form.head, form.like, form[1:]
        for at in _WHOLE.get(head, ()):
            if at <= len(values) and not self._is_whole(form[at]):
                cut = "integer" if self._is_number(form[at]) else "host-whole"
                values[at - 1] = like(cut, values[at - 1])
        match head, values:
            case "++" | "--", [name]:
                return like("bind", name, like(head[0], name, "1"))
            case "return", []:
                return like("return", "nil")
            case _, [only] if head in _NEUTRAL:
                return like(head, only, _NEUTRAL[head])
            case "=" | "!=" | "eq*", [_, _, *_] if all(map(self._is_number, given)):
                return like(head.replace("eq*", "="), *values)
            case "member$", [_, _] if self._is_number(given[0]):
                return like(head, *values)
            case "complement$" | "intersection$", [first, second] if self._is_set(given[1]):
                return like(head.replace("complement", "difference"), second, first)
            case "intersection$", _ if len(values) != 2:
                return like(head, *values)
            case "str-cat" | "sym-cat", _:
                texts = [self._wrapped("host-text", *pair) for pair in zip(given, values)]
                return like(head, *texts)
            case "printout" | "format", [router, *rest]:
                router = router if router in ("t", "nil") else like("host-router", router)
                printing = like(head, router, *rest)
                return like("progn", printing, "nil") if used and head == "printout" else printing
            case "funcall" | "sort", [name, *rest]:
                return like(head, like("host-function", name), *rest)
            case "expand$", [items]:
                return like(head, like("host-few", items))
            case "watch" | "unwatch", [str(kind), *_] if kind not in ("all", *WATCHABLE):
                return like(f"jess-{head}" if kind[0] in '?"' else head, *values)
        return like(function_name(self._program, head) or form[0], *values)

    def _wrapped(self, function: str, item: Item, value: Item) -> Item:
        literal = isinstance(item, str) and "?" not in item[:2]
        return value if literal or self._is_number(item) else Form([function, value])

    def _builtin(self, item: Item) -> str:
        return "" if head_of(item) in self._program.functions else head_of(item)

    def _is_whole(self, item: Item) -> bool:
        if isinstance(item, str):
            return item.isdigit() or variable(item) in self._numbers
        if self._builtin(item) in ("+", "-", "*"):
            return all(map(self._is_whole, item[1:]))
        return self._builtin(item) in ("length$", "div", "mod", "integer")

    def _is_number(self, item: Item) -> bool:
        if isinstance(item, Form):
            return self._builtin(item) in _ARITHMETIC
        return bool(_NUMBER.fullmatch(item)) or variable(item) in self._numbers or item in GLOBALS

    def _is_set(self, item: Item) -> bool:
        if self._builtin(item) in ("complement$", "intersection$"):
            return self._is_set(item[-1])
        return variable(item) in self._sets or self._builtin(item) == "union$"


def _rebound(form: Form) -> set[str]:
    return {variable(each[1]) for each in form.walk() if each.head in _BINDING and len(each) > 1}
