"""Indexes the constructs of a Jess file, and refuses what cannot run here."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple, NoReturn

from agent.engine.api import did_you_mean
from agent.engine.clips.syntax import JESS_INCLUDING, Form, Item, head_of, place, variable, written
from agent.engine.dump import JESS_SLOTS
from rules.kit.facts import EMPTY_SQUARE, FLAGGED_MINE, UNKNOWN

CONSTRUCTS = ("defrule", "deffunction", "defglobal", "deftemplate", "deffacts")
GLOBALS = {"?*EMPTY_SQUARE*": EMPTY_SQUARE, "?*FLAGGED_MINE*": FLAGGED_MINE, "?*UNKNOWN*": UNKNOWN}
HELPERS = ("flagAllSurroundingUnknowns", "revealAllSurroundingUnknowns")
GROUPINGS = ("and", "or", "not", "exists", "forall", "logical", "unique")
QUERIES = (
    *("any-factp", "find-fact", "find-all-facts"),
    *("do-for-fact", "do-for-all-facts", "delayed-do-for-all-facts"),
)
# The course's program has this slot, and leaves it at 0. Dumps leave it out.
COURSE_SLOT = "mineSquaresKnown"

INDIRECT = frozenset({"eval", "build", "funcall", "apply", "sort"})  # these may call anything
_CHANGING = INDIRECT | {
    *("assert", "assert-string", "str-assert", "modify", "duplicate", "retract"),
    *("refresh", "load-facts", "bload-facts"),
}
_IGNORED_COMMANDS = ("reset", "run", "clear", "run-until-halt", "provide")
_GROUP = {"squares": True, "least": False, "most": False}

Slots = dict[str, bool]  # by slot name, True for a multislot


class ConditionForm(NamedTuple):
    """A conditional element, with any `?f <-` before it."""

    items: Sequence[Item]
    form: Form

    @property
    def address(self) -> str:
        return variable(self.items[0])

    @property
    def is_pattern(self) -> bool:
        head = self.form.head
        grouping = head in GROUPINGS and (head != "unique" or isinstance(self.form[-1], Form))
        return not grouping and head not in ("test", "declare")


def conditions(items: Sequence[Item], within: Collection[str] = ()) -> Iterator[ConditionForm]:
    """Yield the conditions of a left side. A grouping in `within` is replaced by its members."""
    for index, item in enumerate(items):
        if isinstance(item, Form):
            bound = index > 1 and items[index - 1] == "<-"
            condition = ConditionForm(items[index - 2 * bound : index + 1], item)
            if item.head in within and not condition.is_pattern:
                yield from conditions(item, within)
            elif item.head != "declare":
                yield condition


def sides(rule: Form) -> tuple[list[Item], list[Item]]:
    """Return the items before and after a rule's `=>`."""
    if "=>" not in rule:
        advice = "put it between the conditions and the actions, with spaces around it"
        raise rule.at.error("syntax error: this rule has no =>", advice)
    return rule[: rule.index("=>")], rule[rule.index("=>") + 1 :]


def patterns(left: Sequence[Item], within: Collection[str] = GROUPINGS) -> list[ConditionForm]:
    return [each for each in conditions(left, within) if each.is_pattern]


def fields(items: Sequence[Item]) -> list[list[Item]]:
    """Split the constraints of a slot or an ordered pattern into one list for each field."""
    found: list[list[Item]] = []
    for item in items:
        last = found[-1][-1] if found else ""
        calls = last in (":", "=") and isinstance(item, Form)
        if found and (calls or item in ("&", "|") or last in ("&", "|", "~")):
            found[-1].append(item)
        else:
            found.append([item])
    return found


def slots_of(pattern: Form) -> list[Form]:
    return [field[0] for field in fields(pattern[1:]) if isinstance(field[0], Form)]


def declarations(construct: Form) -> list[Form]:
    declared = [form for form in construct.forms if form.head == "declare"]
    return [each for form in declared for each in form.forms]


def parent_of(template: Form) -> str:
    return str(template[3]) if template[2:3] == ["extends"] and len(template) > 3 else ""


class Program:
    """The forms of a rule file. `reserved` names the functions that CLIPS and the host define."""

    def __init__(self, forms: list[Form], reserved: Collection[str]) -> None:
        self.forms, self.reserved = forms, reserved
        self.constructs = [form for form in forms if form.head in CONSTRUCTS]
        self.rules, self.functions = self._named("defrule"), self._named("deffunction")
        self.declared = self._named("deftemplate")
        ignored = (*CONSTRUCTS, *(name for name in _IGNORED_COMMANDS if name not in self.functions))
        self.commands = [form for form in forms if form.head not in ignored]  # run before a game
        self.all_forms = [inner for form in forms for inner in form.walk()]
        self.heads = {form.head for form in self.all_forms}
        self._calls = {name: _heads(form) for name, form in self.functions.items()}

    def _named(self, kind: str) -> dict[str, Form]:
        return {str(form.name): form for form in self.constructs if form.head == kind and form.name}

    @cached_property
    def supplies_group(self) -> bool:
        """True if the file uses `Group`, and not as its own template or ordered fact."""
        if "Group" in self.declared:
            return False
        given = [item for form in self.all_forms if form.head == "Group" for item in form[1:]]
        if not given:
            queries = [form for form in self.all_forms if form.head in QUERIES]
            return any("Group" in Form(query[1:2]).atoms() for query in queries)
        calls = {*self.reserved, *self.functions}
        return all(map(head_of, given)) and any(head_of(item) not in calls for item in given)

    @cached_property
    def templates(self) -> dict[str, Slots]:
        known = {"Group": _GROUP} if self.supplies_group else {}
        for name, form in self.declared.items():
            if ["ordered", "TRUE"] not in declarations(form):
                own = {s.name: s.head == "multislot" for s in form.forms if s.head.endswith("slot")}
                known[name] = known.get(parent_of(form), {}) | own
        for name, slots in JESS_SLOTS.items():
            known[name] = {slot: slot == "surroundingUnknowns" for slot in slots.values()}
        known["MinefieldVariables"][COURSE_SLOT] = False
        return known

    def family(self, template: str) -> list[str]:
        """Return the template and those that extend it."""
        found = [template]
        for name, form in self.declared.items():
            if parent_of(form) in found and name not in found:
                found.append(name)
        return found

    def reach(self, form: Form) -> set[str]:
        """Return every function that the form may call, also through the file's functions."""
        found, pending = set[str](), _heads(form)
        while pending:
            found.add(name := pending.pop())
            pending |= self._calls.get(name, found) - found
        return found

    def may_recur(self, function: Form) -> bool:
        """Return True if it may call itself. That is assumed of a function that `build` makes."""
        if self.functions.get(function.name) is not function:
            return True
        return function.name in self.reach(function) or not INDIRECT.isdisjoint(_heads(function))

    @cached_property
    def rules_that_change_no_fact(self) -> set[str]:
        """These rules cannot keep firing without a move, so their facts need no tracking."""
        if self.heads & {"build", "eval"}:
            return set()
        return {name for name, rule in self.rules.items() if _CHANGING.isdisjoint(self.reach(rule))}

    @cached_property
    def outlasts_reset(self) -> bool:
        """True if a game may change CLIPS in a way that `reset` does not undo."""
        lasting = (head.startswith(("undef", "set-")) for head in self.heads & {*self.reserved})
        return any(lasting) or not self.heads.isdisjoint({"eval", "build", "funcall", "open"})


def _heads(construct: Form) -> set[str]:
    return {form.head for form in construct.walk()}


BOARD_IS_READ_ONLY = (
    "a rule cannot change the board's facts, because they follow the board; "
    "to make a move, call reveal-square or flag-square"
)

_JAVA = {
    *("import", "new", "call", "defclass", "definstance", "undefinstance", "instanceof", "engine"),
    *("get-member", "set-member", "load-function", "load-package", "implement", "throw"),
    *("context", "synchronized", "java-objectp", "call-on-engine"),
}
_JESS = {
    *("defquery", "run-query", "run-query*", "count-query-results", "defadvice", "undefadvice"),
    *("defmodule", "focus", "lambda", "map", "filter", "continue", "do-backward-chaining"),
    *("store", "fetch", "clear-storage", "bag", "regexp", "asc", "as-list", "add", "update"),
    *("bit-and", "bit-or", "bit-not", "view", "socket", "set-node-index-hash"),
}
_CLIPS = {"defclass", "definstances", "defgeneric", "defmethod", "defmessage-handler"}
_RULE_SETTINGS = ("salience", "auto-focus")
_TEMPLATE_PARTS = ("slot", "multislot", "declare", "field", "multifield")


def unsupported(item: Item, what: str, instead: str = "") -> NoReturn:
    raise place(item).error(f"this program does not support {what}", instead)


def check_construct(form: Form) -> None:
    for inner in form.walk():
        if inner is not form and inner.head in CONSTRUCTS:
            cause = f"syntax error: a ) is missing before the {inner.head} on line {inner.at.line}"
            raise form.at.error(cause)


def check_command(program: Program, form: Form) -> None:
    """Check a call at the top level. It may be a construct whose keyword is misspelt."""
    known = {*program.reserved, *program.functions}
    if form.head not in known and "build" not in program.heads:
        check_call(form)
        hint = did_you_mean(form.head, CONSTRUCTS) or did_you_mean(
            form.head, callable_names(program)
        )
        raise form.at.error(f"there is no construct or function named {form.head}", hint)


def check_call(form: Form) -> None:
    head = form.head
    if not head:
        raise form.at.error("syntax error: a function's name must follow this (")
    if head.startswith("host-"):
        raise form.at.error(f"there is no function named {head}")
    if head in _CLIPS and (head != "defclass" or form.forms):
        unsupported(form, f"CLIPS's {head}")
    is_method = head.startswith("?") and re.match(r"[a-z]", form.name)
    if head in _JAVA or is_method or re.match(r"[A-Za-z]\w*\.\w", head):
        unsupported(form, f"Java calls such as ({head} ...)", "use a deffunction instead")
    if head in _JESS:
        unsupported(form, f"Jess's {head}")
    if head == "try" and ("catch" in form or "finally" in form):
        unsupported(form, "Jess's try with catch or finally")
    if head in JESS_INCLUDING:
        unsupported(form, f"a {head} inside another form", "put it at the top level of the file")


def check_fact(program: Program, fact: Form) -> None:
    """Check a fact that the file asserts."""
    if fact.head in JESS_SLOTS:
        raise fact.at.error(BOARD_IS_READ_ONLY)
    if fact.head in program.templates:
        _check_slots(program, fact)
    elif hint := did_you_mean(fact.head, program.templates):
        known = {*program.reserved, *program.functions}
        if any(call.head not in known for call in fact.forms):
            raise fact.at.error(f"there is no template named {fact.head}", hint)


def check_pattern(program: Program, pattern: Form) -> None:
    head = pattern.head
    if head == "accumulate":
        unsupported(pattern, "Jess's accumulate")
    for part in [pattern, *slots_of(pattern)]:
        if "{" in part:
            instead = "write a test in this form: (status ?n&:(> ?n 0))"
            unsupported(part[part.index("{")], "the { } form of patterns", instead)
        atoms = [item for item in part if isinstance(item, str) and len(item) > 1]
        opens = [at for at, atom in enumerate(atoms) if atom.startswith("/")]
        if opens and (any(atom.endswith("/") for atom in atoms[opens[0] :]) or "/" in part):
            unsupported(atoms[opens[0]], "Jess's /regex/ fields", "use str-index in a test instead")
    if head in program.templates:
        _check_slots(program, pattern)
    elif slots_of(pattern):
        hint = did_you_mean(head, [*program.templates, *GROUPINGS, "test", "declare"])
        raise pattern.at.error(f"there is no template named {head}", hint)


def _check_slots(program: Program, form: Form) -> None:
    for slot in slots_of(form):
        check_slot(program, form.head, slot[0] if slot.head else slot)


def check_slot(program: Program, template: str, slot: Item) -> None:
    known = program.templates[template]
    if isinstance(slot, Form) or slot not in known:
        shown = JESS_SLOTS[template].values() if template in JESS_SLOTS else known
        hint = did_you_mean(written(slot), known) or f"it has {', '.join(shown) or 'none'}"
        raise place(slot).error(f"{template} has no slot {written(slot)}", hint)


def check_setting(setting: Form) -> None:
    """Check one setting in a rule's `declare`."""
    if setting.head == "no-loop":
        unsupported(setting, "Jess's no-loop")
    if setting.head not in _RULE_SETTINGS:
        hint = did_you_mean(setting.head, _RULE_SETTINGS)
        advice = hint or f"it can declare {' or '.join(_RULE_SETTINGS)}"
        raise setting.at.error(f"a rule cannot declare {setting.head}", advice)


def check_template(program: Program, form: Form) -> None:
    if parent := parent_of(form):
        if parent in JESS_SLOTS:
            unsupported(form, f"a template that extends {parent}", "define a separate template")
        if parent not in takewhile(form.name.__ne__, program.declared):
            hint = did_you_mean(parent, {*program.declared} - {form.name})
            raise form.at.error(f"{form.name} extends {parent}, which is not defined above", hint)
    for part in form.forms:
        if part.head not in _TEMPLATE_PARTS:
            hint = did_you_mean(part.head, _TEMPLATE_PARTS[:3])
            raise part.at.error(f"a template holds slots and multislots, not {part.head}", hint)
        for setting in part.forms if part.head == "declare" else ():
            if setting.head in ("from-class", "include-variables"):
                unsupported(
                    setting, f"Java classes, as in {setting.head}", "list the slots instead"
                )
            if setting.head != "ordered" and setting[1:] != ["FALSE"]:
                unsupported(setting, f"Jess's {setting.head}")


def callable_names(program: Program) -> set[str]:
    """Return the names of the functions that a file may call."""
    names = {name.removeprefix("jess-") for name in program.reserved}
    return {name for name in names if not name.startswith(("host-", "("))} | {*program.functions}
