"""Puts CLIPS's errors in terms of the user's file: its names, its lines and a suggestion."""

import re
from collections.abc import Iterable, Iterator

from agent.engine.api import did_you_mean
from agent.engine.clips.program import GLOBALS, GROUPINGS, Program, conditions, sides
from agent.engine.clips.refusals import public
from agent.engine.clips.syntax import Form, Place, place
from agent.errors import RuleError

_OURS = re.compile(r"(?<![\w-])(?:own|jess)-(?=\S)|--each\b")  # the marks of translation on names
_UNBOUND = re.compile(r"ariable '?\$?(\?[^\s']+?)'?\.?(?:\s|$)")
_ARGUMENT = re.compile(r"'(\S+)' expected argument #\d+")


def cause_in(said: str, program: Program) -> str:
    """CLIPS's first message, without its code, its place and the echo of the source."""
    first = re.split(r"\n\s*(?:\n|ERROR:|\[)", said.strip(), maxsplit=1)[0]
    cause = " ".join(re.sub(r"^\[\w+\] (.*rules\.clp, Line \d+: )?", "", first).split())
    cause, hint = _OURS.sub("", cause), ""
    if missing := re.match(r"Missing function declaration for '(.*)'", cause):
        if missing[1] in public(program):  # one that only translation knows
            return f"syntax error: this {missing[1]} has the wrong number of arguments"
        hint = did_you_mean(missing[1], public(program))
    elif (unbound := _UNBOUND.search(cause)) and re.search("efined|nbound", cause):
        atoms = {atom.removeprefix("$") for form in program.forms for atom in form.atoms()}
        names = {atom for atom in atoms if atom.startswith("?")} | {*GLOBALS}
        hint = did_you_mean(unbound[1], names - {unbound[1]})
    if "'difference$'" in cause and "difference$" not in program.heads:
        cause = _blamed_on("complement$", cause)
    return f"{cause.rstrip('.')}; {hint}" if hint else cause


def _blamed_on(function: str, cause: str) -> str:
    return _ARGUMENT.sub(f"'{function}' expected an argument", cause)


def place_in_loading(program: Program, cause: str, at: Place) -> Place:
    """CLIPS finds some faults only when it has read the whole construct, which ends `at`."""
    around = (form for form in program.constructs if at in map(place, _items(form)))
    if not (construct := next(around, None)):
        return at
    part = construct
    if (number := re.search(r"CE #(\d+)", cause)) and construct.head == "defrule":
        every = [each.form for each in conditions(sides(construct)[0], GROUPINGS)]
        part = every[int(number[1]) - 1] if int(number[1]) <= len(every) else construct
    elif "RHS" in cause and construct.head == "defrule":
        part = Form(sides(construct)[1])
    if unbound := _UNBOUND.search(cause):
        uses = (atom for atom in part.atoms() if atom.removeprefix("$") == unbound[1])
        return next(map(place, uses), at)
    return part.at if number and part is not construct else at


def _items(form: Form) -> Iterator[Form | str]:
    yield from form.walk()
    yield from form.atoms()


def fault(program: Program, cause: str, rule: str, callers: Iterable[str], at: Place) -> RuleError:
    """`callers` are the functions that were running, innermost first. `at` is a last resort."""
    failed = re.match(r"Function '(\S+)'|.*? in '(\S+)' function", cause)
    culprit = failed[1] or failed[2] if failed else ""
    for caller in callers:
        name = _OURS.sub("", caller)
        if name in program.functions and not caller.startswith("jess-"):
            function = program.functions[name]
            calls = _calls(function, culprit)
            context = f"in function {name}" + f", called from rule {rule}" * bool(rule)
            return (calls.pop() if len(calls) == 1 else function.at).error(f"{context}: {cause}")
        if not name.startswith("host-"):
            culprit, cause = name, _blamed_on(name, cause)
    if not rule and not at.line:  # CLIPS does not always say whose pattern it was matching
        suspects = [n for n, form in program.rules.items() if _calls(Form(sides(form)[0]), culprit)]
        rule = suspects[0] if len(suspects) == 1 else ""
    if not (form := program.rules.get(rule)):
        return at.error(cause)
    calls = _calls(form, culprit)
    where = f" (line {min(calls).line})" if len(calls) == 1 and form.at not in calls else ""
    return form.at.error(f"in rule {rule}: {cause}{where}")


def _calls(construct: Form, function: str) -> set[Place]:
    return {form.at for form in construct.walk() if function and form.head == function}
