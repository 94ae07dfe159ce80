"""Rewrites a Jess file for CLIPS, so that each expression has the value that it has in Jess.

Where a function differs, `prelude.clp` has Jess's version as `jess-NAME`. CLIPS's own version is
several times faster, so it is kept wherever the arguments are known to make no difference.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from agent.engine.api import WATCHABLE
from agent.engine.clips.program import (
    BOARD_IS_READ_ONLY,
    CONSTRUCTS,
    COURSE_SLOT,
    GLOBALS,
    QUERIES,
    ConditionForm,
    Program,
    check_call,
    check_command,
    check_construct,
    check_fact,
    check_pattern,
    check_setting,
    check_slot,
    check_template,
    conditions,
    declarations,
    fields,
    parent_of,
    patterns,
    sides,
    slots_of,
    unsupported,
)
from agent.engine.clips.syntax import Form, Item, head_of, parse, unparse, variable
from agent.engine.dump import JESS_SLOTS
from rules.guess import Guess

RENAMED = {
    **{"list": "create$", "listp": "multifieldp", "long": "integer", "longp": "integerp"},
    **{"apply": "funcall", "str-assert": "assert-string", "exit": "halt", "clear": "reset"},
    **{"run-until-halt": "run", "<>": "!="},
}
_ARITHMETIC = {"+", "-", "*", "/", "**", "div", "mod", "abs", "min", "max", "length$", "integer"}
_NEUTRAL = {"and": "TRUE", "or": "FALSE", "+": "0", "*": "1"}  # CLIPS wants two arguments
# For each function, the positions of the arguments that Jess truncates to whole numbers.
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
# Python can handle Ctrl-C only while it runs, so every loop calls into Python now and then.
_TICK = "(if (> (bind ?*host-ticks* (+ ?*host-ticks* 1)) 200) then (host-tick))"


def function_name(program: Program, name: str) -> str:
    """Return a function's name in CLIPS. A file's own is renamed if a supplied one has its name."""
    if name in program.functions:
        return f"own-{name}" if name in program.reserved else name
    name = RENAMED.get(name, name)
    return f"jess-{name}" if f"jess-{name}" in program.reserved else name


class Expressions:
    """Translates the expressions of one construct or command."""

    def __init__(self, program: Program, whole: Form, left: Sequence[Item] = ()) -> None:
        self._program, self._whole = program, whole
        self._names = [variable(atom).partition(".")[0] for atom in whole.atoms()]
        self._plain = set(map(variable, whole.atoms()))
        rebound = _rebound(whole)
        self._board_facts = {p.address for p in patterns(left) if p.form.head in JESS_SLOTS}
        self._board_facts -= {"", *rebound}
        self._numbers: set[str] = set()
        self._sets: set[str] = set()  # variables for lists with no repeated member
        for each in conditions(left, ("and", "logical")):
            for slot in slots_of(each.form) if each.form.head in JESS_SLOTS else ():
                many = program.templates[each.form.head].get(slot.head)
                for first, *_ in fields(slot[1:]):
                    if variable(first) not in ("", *rebound):
                        is_list = many and str(first).startswith("$")
                        (self._sets if is_list else self._numbers).add(variable(first))

    def dotted(self, item: Item) -> tuple[str, str] | None:
        """Return the variable and the slot of `?fact.slot`, or None for any other item."""
        found = _DOTTED.fullmatch(item) if isinstance(item, str) else None
        return (found[1], found[2]) if found and found[1] in self._plain else None

    def value(self, item: Item, used: bool = True) -> Item:
        """Translate an expression. `used` is False if nothing reads its value."""
        if isinstance(item, Form):
            return self._call(item, used)
        if dotted := self.dotted(item):
            return Form(["fact-slot-value", *dotted])
        return item[1:] if item.startswith("$?") else item

    def body(self, items: Sequence[Item], used: bool = False) -> list[Item]:
        """Translate a list of actions. Only the last one of a branch can give a value."""
        ends = [after in ("else", "elif") for after in items[1:]] + [True]
        return [self.value(item, used and last) for item, last in zip(items, ends)]

    def fact(self, item: Item) -> Item:
        """Translate a fact. Its forms are slots if it has a template, and otherwise calls."""
        if isinstance(item, Form):
            check_fact(self._program, item)
            if item.head in self._program.templates:
                return item.like(*map(self._tagged, item))
        return self._tagged(item)

    def _tagged(self, item: Item) -> Item:
        """Translate a form whose first item is not a function, such as a slot."""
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
            return form  # It is too short, and CLIPS will report that.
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
            # Jess lets a file rebind the loop's variable, or read it later. CLIPS does not.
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
            raise form.at.error(BOARD_IS_READ_ONLY)
        if head == "retract":
            return like("jess-retract", *map(self.value, targets))
        guard = "host-modifying" if head == "modify" else "host-own"
        guarded = [like(guard, self.value(target)) for target in targets]
        if targets and variable(targets[0]) and not self.dotted(targets[0]):
            # CLIPS checks the slots while it loads, but only if the target is a bare variable.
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


_HOOKS = ("reveal-square", "flag-square")
_HINTS = ("node-index-hash", "combine-rules")  # They tune Jess's matcher and change no result.
_MOST_SALIENCE = 10_000  # CLIPS takes a salience from minus this to plus this.
_GUESS = f"""(defrule {Guess.technique} "Reveal the square that gives the best chance to win."
    (declare (salience {Guess.salience})) (Remaining (safe ?safe&:(> ?safe 0)))
    => (best-guess))"""


class Translation:
    """A program rewritten for CLIPS. It is given the `guess` rule if it has none."""

    def __init__(self, program: Program) -> None:
        self.program = program
        supplied = [] if Guess.technique in program.rules else parse(_GUESS, "")
        self.rules = program.rules | {rule.name: rule for rule in supplied}
        for form in program.constructs:
            check_construct(form)
        self._ranks = self._rank_saliences()
        self.saliences = {rank: salience for salience, rank in self._ranks.items()}
        forms = [*program.constructs, *supplied]
        self.constructs = [*self._preamble(), *(c for form in forms for c in self._construct(form))]
        self.commands = list(map(self._command, program.commands))

    def of_text(self, text: str) -> str:
        """Translate the string that a file passes to `eval` or `build`."""
        (whole,) = parse(f"(progn {text}\n)", "")
        if len(whole) > 1 and isinstance(whole[1], Form) and whole[1].head in CONSTRUCTS:
            return unparse(self._construct(whole[1]))[0]
        return unparse(Expressions(self.program, whole).body(whole[1:2], used=True))[0]

    def _preamble(self) -> list[Form]:
        """Declare templates, globals and functions first, since CLIPS needs that before a use."""
        program, forms = self.program, list[Form]()
        templates = [*JESS_SLOTS, *["Group"] * program.supplies_group]
        for name in templates:
            slots = []
            for slot, many in program.templates[name].items():
                if slot != COURSE_SLOT:
                    slots.append(Form(["multislot" if many else "slot", slot]))
                elif slot in program.heads:
                    slots.append(Form(["slot", slot, "(default 0)"]))
            forms.append(Form(["deftemplate", name, *slots]))
        for form in program.constructs:
            names = [name for name, sign in pairwise(form) if sign == "="]
            if form.head == "defglobal":
                forms += [
                    form.like("defglobal", n, "=", "nil") for n in names if n not in (*GLOBALS,)
                ]
        return forms + [self._signature(form) for form in program.functions.values() if form.forms]

    def _command(self, form: Form) -> Form:
        check_command(self.program, form)
        return form.like("progn", Expressions(self.program, form).value(form, used=False), "TRUE")

    def _construct(self, form: Form) -> list[Form]:
        if form.head == "defrule":
            return [self._rule(form)]
        calls = Expressions(self.program, form)
        if form.head == "deftemplate":
            return self._template(form, calls)
        if form.head == "deffacts":
            return [form.like(*map(calls.fact, form))]
        if form.head == "defglobal":
            for name, value in zip(map(str, form), form[2:]):
                if name in GLOBALS and value != str(GLOBALS[name]):
                    cause = f"{name} is always {GLOBALS[name]}"
                    raise form.at.error(cause, "give it that value, or remove this definition")
            return [form.like(*calls.body(form))]
        if form.name in _HOOKS:
            raise form.at.error(
                f"{form.name} is supplied and cannot be replaced", "remove this definition"
            )
        signature = self._signature(form)
        poll = ["(host-poll)"] * self.program.may_recur(form)
        return [form.like(*signature, *poll, *calls.body(form[len(signature) :] or ["nil"], True))]

    def _signature(self, function: Form) -> Form:
        """Return a function without its body. In CLIPS, only the last parameter may be `$?x`."""
        if not function.name or not function.forms:
            cause = "syntax error: a function needs a name and a list of parameters"
            raise function.at.error(cause, "write it as (deffunction name (?x) ...)")
        names = function.forms[0]
        plain = names.like(*(variable(name) or name for name in names[:-1]), *names[-1:])
        name, comment = (
            function_name(self.program, function.name),
            function[2 : function.index(names)],
        )
        return function.like("deffunction", name, *comment, plain)

    def _template(self, form: Form, calls: Expressions) -> list[Form]:
        check_template(self.program, form)
        if form.name in JESS_SLOTS:
            for slot in form.forms:
                if slot.head != "declare" and slot.name:
                    check_slot(self.program, form.name, slot[1])
            return []
        if ["ordered", "TRUE"] in declarations(form):
            return []
        slots = []
        for slot in self._slots(form):
            # Jess does not enforce a slot's type, and CLIPS would.
            kept = [item for item in slot if head_of(item) != "type"]
            slots.append(slot.like(*(_attribute(item, calls) for item in kept)))
        words = [item for item in form if isinstance(item, str)]
        return [form.like(*words[:2], *words[4 if parent_of(form) else 2 :], *slots)]

    def _slots(self, template: Form) -> list[Form]:
        own = [part for part in template.forms if part.head != "declare"]
        if not (parent := parent_of(template)):
            return own
        slots = [*self._slots(self.program.declared[parent]), *own]
        return list({slot.name: slot for slot in slots}.values())

    def _rule(self, form: Form) -> Form:
        left, right = sides(form)
        calls = Expressions(self.program, form, left)
        return form.like(*self.left_side(left, calls), "=>", *calls.body(right))

    def left_side(self, items: Sequence[Item], calls: Expressions) -> list[Item]:
        found: list[Item] = []
        for index, item in enumerate(items):
            if isinstance(item, Form) and item.head == "declare":
                found += self._declare(item, calls)
            elif isinstance(item, Form):
                *_, condition = conditions(items[max(index - 2, 0) : index + 1])
                del found[len(found) + 1 - len(condition.items) :]
                found += self._condition(condition, calls)
            else:
                found.append(item)
        return found

    def _declare(self, form: Form, calls: Expressions) -> list[Item]:
        if len(form.forms) != len(form) - 1:
            raise form.at.error("syntax error in declare", "write it as (declare (salience 10))")
        settings = []
        for setting in form.forms:
            if setting.head not in _HINTS:
                check_setting(setting)
                values = list(map(calls.value, setting[1:]))
                if setting.head == "salience" and self._ranks:
                    values = [str(self._ranks.get(self._salience(setting) or 0, *values[:1]))]
                settings.append(setting.like(setting.head, *values))
        return [form.like("declare", *settings)] if settings else []

    def _condition(self, condition: ConditionForm, calls: Expressions) -> list[Item]:
        form, address = condition.form, condition.items[:-1]
        if form.head == "test":
            return [*address, form.like("test", *map(calls.value, form[1:]))]
        if not condition.is_pattern:
            if form.head == "unique":  # It only tunes Jess's matcher.
                return self.left_side([*address, *form[1:]], calls)
            return [*address, form.like(*self.left_side(form, calls))]
        check_pattern(self.program, form)
        for atom in form.atoms():
            if condition.address and condition.address == (calls.dotted(atom) or [atom])[0]:
                what = f"{atom} inside the pattern that binds {condition.address}"
                unsupported(atom, what, "use it in a (test ...) after the pattern")
        if (slots := self.program.templates.get(form.head)) is None:
            return [*address, form.like(*_constraints(form, calls))]
        parts = [
            part.like(*_constraints(part, calls, single=not slots.get(part.head, True)))
            if isinstance(part, Form)
            else part
            for part in form[1:]
        ]
        kinds = [[*address, form.like(name, *parts)] for name in self.program.family(form.head)]
        return [form.like("or", *(i for kind in kinds for i in kind))] if kinds[1:] else kinds[0]

    def _salience(self, setting: Form) -> int | None:
        """Return the salience if it is a number, or a global that is set to a number."""
        value = setting.name if len(setting) == 2 else ""
        for form in self.program.constructs:
            if form.head == "defglobal" and setting.name in form[:-2]:
                value = str(form[form.index(setting.name) + 2])
        return int(value) if re.fullmatch(r"[-+]?\d+", value) else None

    def _rank_saliences(self) -> dict[int, int]:
        """If a salience is too large for CLIPS, map each salience to its rank. 0 stays 0."""
        settings = [each for rule in self.rules.values() for each in declarations(rule)]
        values = [self._salience(each) for each in settings if each.head == "salience"]
        known = sorted({0, *(value for value in values if value is not None)})
        if None in values or max(map(abs, known)) <= _MOST_SALIENCE:
            return {}
        return {value: index - known.index(0) for index, value in enumerate(known)}


def _attribute(item: Item, calls: Expressions) -> Item:
    if isinstance(item, Form) and item.head in ("default", "default-dynamic"):
        return item.like(item.head, *map(calls.value, item[1:]))
    return item


def _constraints(items: Form, calls: Expressions, single: bool = False) -> list[Item]:
    """Translate a slot or an ordered pattern.

    Jess can match a field against a global or `?fact.slot`. CLIPS needs a call for those.
    """
    found: list[Item] = items[:1]
    for item in items[1:]:
        if isinstance(item, Form):
            found.append(calls.value(item))
        elif item in GLOBALS:
            found.append(str(GLOBALS[item]))
        elif calls.dotted(item) or item.startswith(("?*", "$?*")):
            found += ["=", items.like("progn", calls.value(item))]
        else:
            found.append(item[1:] if single and item.startswith("$?") else item)
    return found
