"""Runs a Jess rule set on a board, and reports CLIPS's errors in terms of the user's file."""

import re
import tempfile
import weakref
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path

from agent.engine.api import (
    Activation,
    Asked,
    Engine,
    FactChange,
    FactRecord,
    did_you_mean,
)
from agent.engine.clips.host import FUNCTIONS, GameHost, Host, WorkingMemory
from agent.engine.clips.machine import Machine
from agent.engine.clips.program import (
    GLOBALS,
    GROUPINGS,
    Program,
    callable_names,
    conditions,
    declarations,
    sides,
)
from agent.engine.clips.syntax import BUNDLED, Form, Location, place, read_forms, unparse, unquoted
from agent.engine.clips.translate import RENAMED, Expressions, Translation, function_name
from agent.errors import RuleError
from agent.game.firing import Firing
from rules.kit.board import Board


def _supplied() -> Machine:
    """Return a machine that has the functions and globals which every rule file is given."""
    machine = Machine(FUNCTIONS)
    machine.load(str(Path(__file__).with_name("prelude.clp")))
    for name, value in GLOBALS.items():
        machine.build(f"(defglobal {name} = {value})")
    return machine


@cache
def reserved_names() -> frozenset[str]:
    """Return the names of the functions that every rule file is given."""
    names = list(map(str, _supplied().eval("(create$ (get-function-list) (get-deffunction-list))")))
    return frozenset(
        [*names, *(n.removeprefix("jess-") for n in names), *RENAMED, "++", "--", "for"]
    )


class Environment:
    """A machine with a program loaded into it."""

    def __init__(self, translation: Translation, source: str, disabled: Collection[str]) -> None:
        self.machine = _supplied()
        self._translation, self._source = translation, source
        self._callbacks = self.machine.callbacks
        self.serve(Host(translation))
        self._load(translation.constructs)
        for rule in disabled:
            self.machine.undefine(rule)

    def serve(self, host: Host | None) -> None:
        self._callbacks.host = host or Host(self._translation)

    def _load(self, constructs: Iterable[Form]) -> None:
        text, places = unparse(constructs)
        with tempfile.TemporaryDirectory() as directory:
            path = Path(directory, "rules.clp")  # CLIPS gives line numbers only for a file.
            path.write_text(text, encoding="utf-8")
            self.machine.load(str(path))
        said, program, at = "".join(self._callbacks.errors), self._translation.program, None
        if line := re.search(r"rules\.clp, Line (\d+)", said):
            at = places[min(int(line[1]), len(places)) - 1]
            at = _place_in_loading(program, _first_message(said), at)
        self.check(at=at)

    def forget_errors(self) -> None:
        """Drop the errors that CLIPS has reported. A Ctrl-C is raised, not dropped."""
        callbacks = self._callbacks
        raised, callbacks.raised = callbacks.raised, None
        callbacks.errors.clear()
        callbacks.warnings.clear()
        if raised and not isinstance(raised, Exception):
            raise raised

    def check(self, rule: str = "", at: Location | None = None) -> None:
        """Raise RuleError if anything has gone wrong in CLIPS since the last check."""
        callbacks = self._callbacks
        if not callbacks.errors and not callbacks.raised:
            callbacks.warnings.clear()
            return
        raised, said = callbacks.raised, "".join(callbacks.errors)
        warned = "".join(callbacks.warnings)
        self.forget_errors()
        if raised and not isinstance(raised, ValueError):
            raise raised
        named = re.search(r"in rule '?([^\s']+)|rule\(s\):\s+(\S+)", said)  # if a pattern failed
        callers = re.findall(r"actions of deffunction '(\S+)'", said + warned)
        cause = str(raised) if raised else _cause_in(said, self._translation.program)
        raise self.fault(cause, named[1] or named[2] if named else rule, callers, at)

    def fault(
        self, cause: str, rule: str = "", callers: Iterable[str] = (), at: Location | None = None
    ) -> RuleError:
        at = at if at and at.file else Location(self._source)
        return _fault(self._translation.program, cause, rule, callers, at)


_ADDED = re.compile(r"(?<![\w-])(?:own|jess)-(?=\S)|--each\b")  # what translation adds to names
_UNBOUND = re.compile(r"ariable '?\$?(\?[^\s']+?)'?\.?(?:\s|$)")
_ARGUMENT = re.compile(r"'(\S+)' expected argument #\d+")
_WRONG_TYPE = re.compile(r"Previous variable bindings of (\S+) .* argument #(\d+) of .*?\((\S+)")
# CLIPS names only the kind of form that has a syntax error. This says how to write each kind.
_SYNTAX = {
    "deftemplate patterns": "a slot takes one value, or a test as in (status ?n&:(> ?n 0))",
    "defrule": "a test in a slot is written as in (status ?n&:(> ?n 0))",
    "defglobal": "write it as (defglobal ?*name* = value)",
    "function calls": "write a call as (name arguments ...)",
    "if function": "write it as (if (condition) then ... else ...)",
}


def _first_message(said: str) -> str:
    """Return CLIPS's first message, without its code, its line and its echo of the source."""
    first = re.split(r"\n\s*(?:\n|ERROR:|\[)", said.strip(), maxsplit=1)[0]
    message = " ".join(re.sub(r"^\[\w+\] (.*rules\.clp, Line \d+: )?", "", first).split())
    return _ADDED.sub("", message)


def _cause_in(said: str, program: Program) -> str:
    """Return CLIPS's first message. The commonest are reworded, and get a suggestion."""
    cause, hint = _first_message(said), ""
    if missing := re.match(r"Missing function declaration for '(.*)'", cause):
        if missing[1] in callable_names(program):  # a call that was not translated
            return f"syntax error: this {missing[1]} has the wrong number of arguments"
        cause = f"there is no function named {missing[1]}"
        hint = did_you_mean(missing[1], callable_names(program))
    elif (unbound := _UNBOUND.search(cause)) and re.search("efined|nbound", cause):
        atoms = {atom.removeprefix("$") for form in program.forms for atom in form.atoms()}
        names = {atom for atom in atoms if atom.startswith("?")} | {*GLOBALS}
        cause = f"the variable {unbound[1]} has no value here"
        advice = "define it with defglobal" if "*" in unbound[1] else "bind it before you use it"
        hint = did_you_mean(unbound[1], names - {unbound[1]}) or advice
    elif syntax := re.search(r"Check appropriate syntax for (.*)\.", cause):
        cause, hint = f"syntax error ({syntax[1]})", _SYNTAX.get(syntax[1], "")
    elif wrong := _WRONG_TYPE.match(cause):
        cause = f"{wrong[1]} has the wrong type for argument {wrong[2]} of {wrong[3]}"
        hint = "check whether it holds a list or a single value"
    if "'difference$'" in cause and "difference$" not in program.heads:
        cause = _blamed_on("complement$", cause)
    return f"{cause.rstrip('.')}; {hint}" if hint else cause


def _blamed_on(function: str, cause: str) -> str:
    return _ARGUMENT.sub(f"'{function}' expected an argument", cause)


def _place_in_loading(program: Program, cause: str, at: Location) -> Location:
    """Return where a loading error is. For some, CLIPS gives only the end of the construct."""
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


def _fault(
    program: Program, cause: str, rule: str, callers: Iterable[str], at: Location
) -> RuleError:
    """Return an error at the most exact line that is known, or else at `at`.

    `callers` are the functions that were running, innermost first.
    """
    failed = re.match(r"Function '(\S+)'|.*? in '(\S+)' function", cause)
    culprit = failed[1] or failed[2] if failed else ""
    for caller in callers:
        name = _ADDED.sub("", caller)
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


def _calls(construct: Form, function: str) -> set[Location]:
    return {form.at for form in construct.walk() if function and form.head == function}


_ASKING = {"watch", "unwatch", "set-break", "remove-break", "eval", "build", "funcall"}


class ClipsRules:
    """A rule set written in Jess. Loading is slow, so an environment is used for many games."""

    def __init__(self, source: str, text: str) -> None:
        self.source = source
        program = Program(read_forms(source, text), reserved_names())
        self.translation = Translation(program)
        first = Environment(self.translation, source, ())
        self._idle: dict[frozenset[str], list[Environment]] = {frozenset(): [first]}
        rules = sorted(self.translation.rules.values(), key=lambda r: -self._salience(r, first))
        self.descriptions = {str(rule.name): _comment(rule) for rule in rules}
        # The rules that come from the shipped file by `batch`, and that the file does not replace.
        self.inherited = frozenset(
            name for name, rule in program.rules.items() if rule.at.file.startswith(BUNDLED)
        )
        self.asks = not _ASKING.isdisjoint(program.heads)

    def _salience(self, rule: Form, environment: Environment) -> int:
        calls = Expressions(self.translation.program, rule)
        values = [each[-1] for each in declarations(rule) if each.head == "salience"]
        value = environment.machine.eval(unparse(map(calls.value, values or ["0"]))[0])
        return value if isinstance(value, int) else 0

    def defines(self, function: str) -> bool:
        """Return True if the file has its own function of this name."""
        return function in self.translation.program.functions

    def start(self, board: Board, disabled: Collection[str], matcher: str) -> "ClipsEngine":
        idle = self._idle.setdefault(frozenset(disabled), [])
        environment = idle.pop() if idle else Environment(self.translation, self.source, disabled)
        engine = ClipsEngine(self, environment, board)
        return engine.begin(None if self.translation.program.outlasts_reset else idle)


def _comment(rule: Form) -> str:
    comment = rule[2]
    return unquoted(comment) if isinstance(comment, str) and comment.startswith('"') else ""


def _put_back(environment: Environment, idle: list[Environment] | None) -> None:
    environment.serve(None)
    if idle is not None:
        idle.append(environment)


class ClipsEngine(Engine):
    def __init__(self, rules: ClipsRules, environment: Environment, board: Board) -> None:
        self.board = board
        self.rule_set, self._translation = rules, rules.translation
        self._environment, self.machine = environment, environment.machine
        self._memory = WorkingMemory(self.machine, board)
        self._host = GameHost(rules.translation, self._memory)
        self._next: Activation | None = None  # what `upcoming` found, until CLIPS next runs

    def begin(self, idle: list[Environment] | None) -> "ClipsEngine":
        """Start the game. The environment is added to `idle` when this engine is freed."""
        environment, machine = self._environment, self.machine
        weakref.finalize(self, _put_back, environment, idle).atexit = False
        environment.serve(self._host)
        environment.forget_errors()
        machine.eval("(setgen 1)")
        machine.reset()
        environment.check()
        self._memory.fill()
        environment.check()
        if "initial-fact" in self._translation.program.heads:
            machine.eval("(assert (initial-fact))")
            environment.check()
        for command in self._translation.commands:
            machine.eval(unparse([command])[0])
            environment.check(at=command.at)
        self._memory.derived(())
        return self

    @property
    def halted(self) -> bool:
        return self._host.halted

    def _tell(self, changes: Mapping[int, int]) -> None:
        self._host.halted, self._next = False, None
        self._memory.renew(self.board.update(changes))
        self._environment.check()

    def _fire(self) -> Firing | None:
        if not (waiting := self._upcoming()):
            return None
        (_, rule, facts), self._next = waiting, None
        firing = Firing(rule, facts, self._memory.premises_of(facts), self.board.grid)
        self._host.begin(firing)
        try:
            self.machine.fire()
        finally:
            self._host.end()
        self._environment.check(rule)
        if rule in self._translation.program.rules_that_change_no_fact:
            return firing
        try:
            firing.changed_facts, firing.derived = True, self._memory.derived(firing.premises)
        except ValueError as error:
            raise self._environment.fault(str(error), rule) from None
        return firing

    def call_helper(self, function: str, argument: Iterable[int] | str) -> Firing:
        """Call a function with a list, or with an expression for CLIPS. Nothing is played."""
        if not isinstance(argument, str):
            argument = f"(create$ {' '.join(map(str, argument))})"
        name, self._next = function_name(self._translation.program, function), None
        self._host.begin(firing := Firing(function, (), (), self.board.grid))
        try:
            self.machine.eval(f"({name} {argument})")
        finally:
            self._host.end()
        own = self._translation.program.functions.get(function)
        self._environment.check(at=own.at if own else None)
        return firing

    def _as_written(self, activation: Activation) -> Activation:
        written = self._translation.saliences.get(activation.salience, activation.salience)
        return (
            activation if written == activation.salience else Activation(written, *activation[1:])
        )

    def _upcoming(self) -> Activation | None:
        if not (self._next or self._host.halted):
            for first in self.machine.activations(1):
                self._next = self._as_written(first)
        return self._next

    def agenda(self) -> list[Activation]:
        return list(map(self._as_written, self.machine.activations()))

    def facts(self) -> list[FactRecord]:
        return self._memory.facts()

    def fact_changes(self) -> list[FactChange]:
        return self._memory.changes()

    def asked(self) -> Asked:
        return self._host.asked
