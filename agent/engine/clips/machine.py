"""One CLIPS engine, through the C functions that clipspy exposes.

clipspy's classes will not do here. They never release a fact that they have handled, they
free no engine that calls back into its owner, and they lose a Ctrl-C that falls in a callback.
"""

import weakref
from collections.abc import Iterable, Iterator
from typing import Any

from agent.engine.api import FactRecord
from agent.engine.clips.line import ROUTER, Line
from agent.engine.clips.values import Address, address_of, ffi, lib, read, text_of

_integer, _put = lib.CreateInteger, lib.FBPutSlot


class Machine:
    """Facts go by their numbers. A method that runs CLIPS leaves any error in `line`."""

    def __init__(self, functions: Iterable[str]) -> None:
        env = self._env = lib.CreateEnvironment()
        self.line = Line(env, functions)
        self._value = ffi.new("CLIPSValue *")
        self._string = lib.CreateStringBuilder(env, 0)
        self._items = lib.CreateMultifieldBuilder(env, 8)
        self._fact, self._template = lib.CreateFactBuilder(env, ffi.NULL), b""
        self._held: dict[int, Any] = {}  # the facts that CLIPS must not free yet
        builders = self._string, self._items, self._fact
        weakref.finalize(self, _destroy, env, self.line, self._held, *builders).atexit = False

    def load(self, path: str) -> None:
        lib.Load(self._env, path.encode())

    def build(self, construct: str) -> bool:
        return bool(lib.Build(self._env, construct.encode()) == lib.BE_NO_ERROR)

    def eval(self, expression: str) -> Any:
        failed = lib.Eval(self._env, expression.encode(), self._value) != lib.EE_NO_ERROR
        return None if failed else read(self._value)

    def reset(self) -> None:
        self.release(*self._held)
        lib.MBReset(self._items)  # in case Ctrl-C left a fact half built
        self._template = b""
        lib.Reset(self._env)

    def fire(self, most: int = 1) -> None:
        lib.Run(self._env, most)

    def waiting(self) -> int:
        count, activation = 0, ffi.NULL
        while activation := lib.GetNextActivation(self._env, activation):
            count += 1
        return count

    def undefine(self, rule: str) -> None:
        if found := lib.FindDefrule(self._env, rule.encode()):
            lib.Undefrule(found, self._env)

    def activations(self) -> Iterator[tuple[int, str, tuple[int, ...]]]:
        """The salience, rule and facts of each, the next to fire first."""
        activation = ffi.NULL
        while activation := lib.GetNextActivation(self._env, activation):
            lib.SBReset(self._string)
            try:  # or else CLIPS asks Python, piece by piece, whether it wants this text
                lib.DeactivateRouter(self._env, ROUTER)
                lib.ActivationPPForm(activation, self._string)  # the only way to its facts
            finally:
                lib.ActivateRouter(self._env, ROUTER)
            front, _, basis = text_of(self._string.contents).rpartition(":")
            salience, rule = front.split(None, 1)
            facts = [int(fact[2:]) for fact in basis.strip().split(",") if fact.startswith("f-")]
            yield int(salience), rule, tuple(facts)

    def add(self, template: bytes, slots: Iterable[tuple[bytes, int | tuple[int, ...]]]) -> int:
        """Assert a fact and hold it. Returns 0 if that fails."""
        env, fact, items, cell = self._env, self._fact, self._items, self._value
        if template != self._template:
            lib.FBSetDeftemplate(fact, template)
            self._template = template
        for name, value in slots:
            if type(value) is tuple:
                for item in value:
                    cell.integerValue = _integer(env, item)
                    lib.MBAppend(items, cell)
                cell.multifieldValue = lib.MBCreate(items)
            else:
                cell.integerValue = _integer(env, value)
            _put(fact, name, cell)
        if not (pointer := lib.FBAssert(fact)):
            return 0
        lib.RetainFact(pointer)
        number: int = lib.FactIndex(pointer)
        self._held[number] = pointer
        return number

    def retract(self, number: int) -> None:
        """One that is held."""
        lib.Retract(pointer := self._held.pop(number))
        lib.ReleaseFact(pointer)

    def hold(self, fact: Address) -> None:
        if fact not in self._held:
            lib.RetainFact(fact.pointer)
            self._held[int(fact)] = fact.pointer

    def release(self, *numbers: int) -> None:
        """A fact that is held after it is retracted slows every firing."""
        for number in numbers:
            if pointer := self._held.pop(number, None):
                lib.ReleaseFact(pointer)

    def held(self, number: int) -> Address | None:
        """None if it has been retracted."""
        pointer = self._held[number]
        return address_of(pointer) if lib.FactExistp(pointer) else None

    def facts(self, after: Address | None = None) -> Iterator[Address]:
        """Oldest first."""
        pointer = ffi.NULL if after is None else after.pointer
        while pointer := lib.GetNextFact(self._env, pointer):
            yield address_of(pointer)

    def facts_but(self, templates: Iterable[str]) -> Iterator[Address]:
        """Those of all other templates, in a time that does not depend on the rest."""
        template = ffi.NULL
        while template := lib.GetNextDeftemplate(self._env, template):
            if text_of(lib.DeftemplateName(template)) not in templates:
                pointer = ffi.NULL
                while pointer := lib.GetNextFactInTemplate(template, pointer):
                    yield address_of(pointer)

    def record(self, fact: Address) -> FactRecord:
        """An ordered fact's slots are named by their positions."""
        template, value = lib.FactDeftemplate(fact.pointer), self._value
        slots: dict[str, object] = {}
        if lib.ImpliedDeftemplate(template):
            lib.GetFactSlot(fact.pointer, ffi.NULL, value)
            slots.update({str(at): item for at, item in enumerate(read(value))})
        else:
            lib.FactSlotNames(fact.pointer, value)
            for name in read(value):
                lib.GetFactSlot(fact.pointer, name.encode(), value)
                slots[str(name)] = read(value)
        return FactRecord(int(fact), text_of(lib.DeftemplateName(template)), slots)


def _destroy(
    env: Any, line: Line, held: dict[int, Any], string: Any, items: Any, fact: Any
) -> None:
    for pointer in held.values():
        lib.ReleaseFact(pointer)
    lib.SBDispose(string)
    lib.MBDispose(items)
    lib.FBDispose(fact)
    # CLIPS complains on standard output if it is destroyed with retracted facts still to free.
    lib.Clear(env)
    lib.Eval(env, b"0", ffi.NULL)
    lib.DestroyEnvironment(env)
    line.close()
