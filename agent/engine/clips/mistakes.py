"""Finds what loads but is unlikely to do what its author meant."""

import re
from collections.abc import Iterator
from itertools import pairwise

from agent.engine.api import RuleWarning, did_you_mean
from agent.engine.clips.program import (
    GLOBALS,
    GROUPINGS,
    HELPERS,
    INDIRECT,
    Program,
    fields,
    patterns,
    sides,
    slots_of,
)
from agent.engine.clips.syntax import Form, Item, place, variable
from agent.engine.slots import JESS_SLOTS

_STATUSES = {*range(9), *GLOBALS.values()}
_COMPARING = ("eq", "neq", "eq*", "=", "<>")
_BLOCKS = {"if": 2, "while": 2, "foreach": 3, "for": 4, "progn": 1}  # where their actions begin
_KEYWORDS = ("then", "else", "elif", "do")

_Found = Iterator[tuple[Item, str, str]]  # where, the cause and a suggestion


def warnings_of(program: Program, source: str) -> list[RuleWarning]:
    finders = (_twins, _empty_helpers, _board_values, _comparisons, _unasserted, _stray_words)
    found = [(*place(item), *words) for find in finders for item, *words in find(program)]
    warnings = [RuleWarning(*each) for each in sorted(set(found))]  # type: ignore[arg-type]
    words = {atom for form in program.forms for atom in form.atoms()}
    if program.rules and words.isdisjoint(JESS_SLOTS):
        cause = "no rule uses any of the board's templates"
        first = next(iter(program.rules.values())).at
        warnings.append(RuleWarning(*first, cause, f"they are {', '.join(JESS_SLOTS)}"))
    return warnings


def _patterns(program: Program) -> list[Form]:
    return [each.form for rule in program.rules.values() for each in patterns(sides(rule)[0])]


def _twins(program: Program) -> _Found:
    seen: dict[tuple[str, str], Form] = {}
    for form in program.constructs:
        first = seen.setdefault((form.head, form.name), form)
        if form.head in ("defrule", "deffunction", "deffacts") and first.at != form.at:
            kind = {"defrule": "rules", "deffunction": "functions"}.get(form.head, form.head)
            where = f"line {first.at.line}" + f" of {first.at.file}" * (
                first.at.file != form.at.file
            )
            cause = f"two {kind} share the name {form.name}, so the one on {where} is dropped"
            yield form, cause, "rename one"
        elif form.head == "defrule" and first is not form and first != form:
            yield (
                form,
                f"two rules share the name {form.name}, so the first is dropped",
                "rename one",
            )


def _empty_helpers(program: Program) -> _Found:
    for name in HELPERS:
        if name in program.functions and len(program.functions[name].forms) < 2:
            cause = f"{name} is empty, so it makes no move"
            yield (
                program.functions[name],
                cause,
                "fill it in; left out, it is supplied but earns no marks",
            )


def _status_meant(word: str) -> str:
    """The global that a word or a variable is a slip for, if any."""
    return next((name for name in GLOBALS if word.strip("$?*") == name.strip("?*")), "")


def _board_values(program: Program) -> _Found:
    """The board's slots hold whole numbers and nothing else."""
    for pattern in _patterns(program):
        for slot in slots_of(pattern) if pattern.head in JESS_SLOTS else ():
            for atom in (a for field in fields(slot[1:]) for a in field if isinstance(a, str)):
                meant = _status_meant(atom)
                if variable(atom) and meant:
                    yield (
                        atom,
                        f"{atom} is a variable, which matches anything",
                        f"did you mean {meant}?",
                    )
                elif re.fullmatch(r"[-+]?\d+", atom):
                    if slot.head == "status" and int(atom) not in _STATUSES:
                        yield (
                            atom,
                            f"no status is {atom}",
                            f"it is 0 to 8, {' or '.join(list(GLOBALS)[1:])}",
                        )
                elif "?" not in atom[:2] and atom not in ("&", "|", "~", ":", "="):
                    hint = did_you_mean(f"?*{atom.strip('*')}*", GLOBALS)
                    hint = hint or f"did you mean ?{atom}?" * atom.isidentifier()
                    yield atom, f"{slot.head} is a whole number, so it is never {atom}", hint


def _comparisons(program: Program) -> _Found:
    """A status's name without its stars, unless the file has that word as a value of its own."""
    tests = [form for form in program.all_forms if form.head in _COMPARING]
    board = [slot for p in _patterns(program) if p.head in JESS_SLOTS for slot in slots_of(p)]
    suspect = {id(form) for form in tests + board}
    others = [form for form in program.all_forms if id(form) not in suspect]
    for atom in (item for form in tests for item in form[1:] if isinstance(item, str)):
        meant = "" if atom.startswith(("?", "$?")) else _status_meant(atom)
        if meant and not any(atom in form for form in others):
            yield (
                atom,
                f"{atom} is only a word here, which no status equals",
                f"did you mean {meant}?",
            )


def _unasserted(program: Program) -> _Found:
    """Any word can begin an ordered pattern, so a misspelt one loads."""
    if program.heads & {*INDIRECT - {"sort"}, "assert-string", "str-assert", "load-facts"}:
        return
    makers = [form for form in program.all_forms if form.head in ("assert", "deffacts")]
    made = {fact.head for form in makers for fact in form.forms} | {*JESS_SLOTS, "initial-fact"}
    for pattern in _patterns(program):
        name = pattern.head
        if made.isdisjoint(program.family(name)):
            hint = did_you_mean(name, {*made, *GROUPINGS, "test"} - {name})
            if did_you_mean(name, ["salience"]):
                hint = "did you mean (declare (salience ...))?"
            elif name in program.reserved and pattern[1:]:
                hint = f"did you mean (test ({name} ...))?"
            yield pattern, f"nothing asserts a fact named {name}", hint


def _stray_words(program: Program) -> _Found:
    """A bare word among actions does nothing, and `printout` prints one as it is."""
    for form in program.all_forms:
        if form.head == "printout":
            for word in form[2:]:
                if isinstance(word, str) and word != "crlf" and sorted(word.lower()) == [*"cflr"]:
                    yield word, f"{word} is printed as it stands", "did you mean crlf?"
        elif form.head == "defrule":
            yield from _among_actions([*sides(form)[1], ""], ())
        elif form.head in _BLOCKS and form.head not in program.functions:
            yield from _among_actions(form[_BLOCKS[form.head] :], _KEYWORDS)


def _among_actions(actions: list[Item], allowed: tuple[str, ...]) -> _Found:
    for word, after in pairwise(actions):
        is_word = (
            isinstance(word, str) and word[0].isalpha() and word not in (*allowed, "TRUE", "FALSE")
        )
        if is_word and after not in allowed:
            hint = "did you mean elif?" if word == "if" else did_you_mean(str(word), allowed)
            yield word, f"the word {word} does nothing here", hint or "a call goes in ( )"
