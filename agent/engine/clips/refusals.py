"""What a rule file may not do, and the parts of Jess that have no counterpart here."""

import re
from itertools import takewhile
from typing import NoReturn

from agent.engine.api import did_you_mean
from agent.engine.clips.program import CONSTRUCTS, GROUPINGS, Program, parent_of, slots_of
from agent.engine.clips.sources import JESS_INCLUDING
from agent.engine.clips.syntax import Form, Item, place, written
from agent.engine.slots import JESS_SLOTS

FOLLOW_THE_BOARD = "the board's facts follow the board: use reveal-square or flag-square"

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


def not_covered(item: Item, what: str, instead: str = "") -> NoReturn:
    raise place(item).error(f"not covered: {what}", instead)


def refuse_change(form: Form) -> NoReturn:
    raise form.at.error(FOLLOW_THE_BOARD)


def check_construct(form: Form) -> None:
    for inner in form.walk():
        if inner is not form and inner.head in CONSTRUCTS:
            cause = f"syntax error: a ) is missing before the {inner.head} on line {inner.at.line}"
            raise form.at.error(cause)


def check_command(program: Program, form: Form) -> None:
    """A call at the top level, which may be a construct with its keyword misspelt."""
    known = {*program.reserved, *program.functions}
    if form.head not in known and "build" not in program.heads:
        check_call(form)
        hint = did_you_mean(form.head, CONSTRUCTS) or did_you_mean(form.head, public(program))
        raise form.at.error(f"there is no construct or function named {form.head}", hint)


def check_call(form: Form) -> None:
    head = form.head
    if not head:
        raise form.at.error("syntax error: a function's name must follow this (")
    if head.startswith("host-"):
        raise form.at.error(f"there is no function named {head}")
    if head in _CLIPS and (head != "defclass" or form.forms):
        not_covered(form, f"CLIPS's {head}")
    is_method = head.startswith("?") and re.match(r"[a-z]", form.name)
    if head in _JAVA or is_method or re.match(r"[A-Za-z]\w*\.\w", head):
        not_covered(form, f"Java calls, such as this ({head} ...)", "there is no Java here")
    if head in _JESS:
        not_covered(form, f"Jess's {head}")
    if head == "try" and ("catch" in form or "finally" in form):
        not_covered(form, "Jess's try, with catch or finally")
    if head in JESS_INCLUDING:
        not_covered(form, f"a {head} inside another form", "put it at the top level")


def check_fact(program: Program, fact: Form) -> None:
    """One that is asserted."""
    if fact.head in JESS_SLOTS:
        refuse_change(fact)
    if fact.head in program.templates:
        _check_slots(program, fact)
    elif hint := did_you_mean(fact.head, program.templates):
        known = {*program.reserved, *program.functions}
        if any(call.head not in known for call in fact.forms):
            raise fact.at.error(f"there is no template named {fact.head}", hint)


def check_pattern(program: Program, pattern: Form) -> None:
    head = pattern.head
    if head == "accumulate":
        not_covered(pattern, "Jess's accumulate")
    for part in [pattern, *slots_of(pattern)]:
        if "{" in part:
            instead = "write (slot ?x&:(test ?x))"
            not_covered(part[part.index("{")], "the { } form of patterns", instead)
        atoms = [item for item in part if isinstance(item, str) and len(item) > 1]
        opens = [at for at, atom in enumerate(atoms) if atom.startswith("/")]
        if opens and (any(atom.endswith("/") for atom in atoms[opens[0] :]) or "/" in part):
            not_covered(atoms[opens[0]], "Jess's /regex/ fields", "test it with str-index")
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
    """One in a rule's `declare`."""
    if setting.head == "no-loop":
        not_covered(setting, "Jess's no-loop")
    if setting.head not in _RULE_SETTINGS:
        hint = did_you_mean(setting.head, _RULE_SETTINGS)
        raise setting.at.error(f"a rule cannot declare {setting.head}", hint)


def check_template(program: Program, form: Form) -> None:
    if parent := parent_of(form):
        if parent in JESS_SLOTS:
            not_covered(form, f"a template that extends {parent}", "its facts follow the board")
        if parent not in takewhile(form.name.__ne__, program.declared):
            hint = did_you_mean(parent, {*program.declared} - {form.name})
            raise form.at.error(f"{form.name} extends {parent}, which is not defined above", hint)
    for part in form.forms:
        if part.head not in _TEMPLATE_PARTS:
            hint = did_you_mean(part.head, _TEMPLATE_PARTS[:3])
            raise part.at.error(f"a template holds slots and multislots, not {part.head}", hint)
        for setting in part.forms if part.head == "declare" else ():
            if setting.head in ("from-class", "include-variables"):
                not_covered(setting, f"Java classes, as in {setting.head}", "there is no Java here")
            if setting.head != "ordered" and setting[1:] != ["FALSE"]:
                not_covered(setting, f"Jess's {setting.head}")


def public(program: Program) -> set[str]:
    """The functions that a file may call."""
    names = {name.removeprefix("jess-") for name in program.reserved}
    return {name for name in names if not name.startswith(("host-", "("))} | {*program.functions}
