"""Runs a `.clp` rule set on a board."""

import weakref
from collections.abc import Collection, Iterable, Iterator, Mapping

from agent.engine.api import Activation, Asked, FactChange, FactRecord, Fired, Matching
from agent.engine.clips.calls import Calls, function_name
from agent.engine.clips.environment import Environment, reserved_names
from agent.engine.clips.host import GameHost
from agent.engine.clips.matching import matching
from agent.engine.clips.memory import Memory
from agent.engine.clips.mistakes import warnings_of
from agent.engine.clips.probe import Probe
from agent.engine.clips.program import Program, declarations
from agent.engine.clips.sources import read_forms
from agent.engine.clips.syntax import Form, unparse, unquoted
from agent.engine.clips.translate import Translation
from rules.guess import Guess
from rules.kit.board import Board
from rules.kit.hooks import Draft

_ASKING = {"watch", "unwatch", "set-break", "remove-break", "eval", "build", "funcall"}


class ClipsRules:
    """A rule set written in Jess. Loading is slow, so environments serve game after game."""

    def __init__(self, source: str, text: str) -> None:
        self.source = source
        program = Program(read_forms(source, text), reserved_names())
        self.translation = Translation(program)
        first = Environment(self.translation, source, ())
        self._idle: dict[frozenset[str], list[Environment]] = {frozenset(): [first]}
        rules = sorted(self.translation.rules.values(), key=lambda r: -self._salience(r, first))
        self.descriptions = {str(rule.name): _comment(rule) for rule in rules}
        self.warnings = warnings_of(program, source)
        self.asks = not _ASKING.isdisjoint(program.heads)

    def _salience(self, rule: Form, environment: Environment) -> int:
        calls = Calls(self.translation.program, rule)
        values = [each[-1] for each in declarations(rule) if each.head == "salience"]
        value = environment.machine.eval(unparse(map(calls.value, values or ["0"]))[0])
        return value if isinstance(value, int) else 0

    def defines(self, function: str) -> bool:
        """Whether the file has a function of this name, rather than the supplied one."""
        return function in self.translation.program.functions

    def start(self, board: Board, disabled: Collection[str], matcher: str) -> "ClipsEngine":
        idle = self._idle.setdefault(frozenset(disabled), [])
        environment = idle.pop() if idle else Environment(self.translation, self.source, disabled)
        engine = ClipsEngine(self, environment, board)
        return engine.begin(None if self.translation.program.leaves_traces else idle)


def _comment(rule: Form) -> str:
    comment = rule[2]
    return unquoted(comment) if isinstance(comment, str) and comment.startswith('"') else ""


def _put_back(environment: Environment, idle: list[Environment] | None) -> None:
    environment.serve(None)
    if idle is not None:
        idle.append(environment)


class ClipsEngine:
    def __init__(self, rules: ClipsRules, environment: Environment, board: Board) -> None:
        self.board = board
        self._source, self._translation = rules.source, rules.translation
        self._environment, self._machine = environment, environment.machine
        self._memory = Memory(self._machine, board)
        self._host = GameHost(rules.translation, self._memory)

    def begin(self, idle: list[Environment] | None) -> "ClipsEngine":
        """The environment joins `idle` when this engine is dropped."""
        environment, machine = self._environment, self._machine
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

    def tell(self, changes: Mapping[int, int]) -> None:
        self._host.halted = False
        self._memory.renew(self.board.update(changes))
        self._environment.check()

    def fire(self) -> Fired | None:
        if not (waiting := self.upcoming()):
            return None
        _, rule, facts = waiting
        draft = Draft(self._memory.grounds_of(facts), rule != Guess.technique)
        self._host.begin(draft)
        try:
            self._machine.fire()
        finally:
            self._host.end()
        self._environment.check(rule)
        if rule in self._translation.program.calm_rules:
            return Fired(rule, facts, draft, (), False)
        try:
            return Fired(rule, facts, draft, self._memory.derived(draft.grounds), True)
        except ValueError as error:
            raise self._environment.fault(str(error), rule) from None

    def call_helper(self, function: str, ids: Iterable[int]) -> Draft:
        """Call the file's function, or the supplied one, with a list. Nothing is played."""
        name = function_name(self._translation.program, function)
        self._host.begin(draft := Draft())
        try:
            self._machine.eval(f"({name} (create$ {' '.join(map(str, ids))}))")
        finally:
            self._host.end()
        own = self._translation.program.functions.get(function)
        self._environment.check(at=own.at if own else None)
        return draft

    def _waiting(self) -> Iterator[Activation]:
        written = self._translation.saliences
        for salience, rule, facts in self._machine.activations():
            yield Activation(written.get(salience, salience), rule, facts)

    def upcoming(self) -> Activation | None:
        return None if self._host.halted else next(self._waiting(), None)

    def agenda(self) -> list[Activation]:
        return list(self._waiting())

    def facts(self) -> list[FactRecord]:
        return self._memory.facts()

    def fact_changes(self) -> list[FactChange]:
        return self._memory.changes()

    def asked(self) -> Asked:
        return self._host.asked

    def matching(self, rule: str, about: Collection[int] | None = None) -> Matching:
        with Probe(self._translation, self._source, self._machine, self.board) as probe:
            return matching(probe, self._translation.rules[rule], about)
