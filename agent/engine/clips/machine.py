"""One CLIPS engine, through the C functions that clipspy exposes.

clipspy's own classes are not used, for three reasons. They never release a fact that they have
handled. They never free an engine that calls back into its owner. And they lose a Ctrl-C that
arrives during a callback.
"""

import sys
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from math import inf
from typing import Any

from clips import _clips

from agent.engine.api import Activation, FactRecord

ffi, lib = _clips.ffi, _clips.lib

_FLOAT, _INTEGER, _SYMBOL, _STRING, _MULTIFIELD, _, _FACT = range(7)


class Symbol(str):
    """A CLIPS symbol. A plain `str` is a CLIPS string."""


class Address(int):
    """The address of a fact, as its number. `pointer` is valid only until CLIPS next runs."""

    pointer: Any

    def __str__(self) -> str:
        return f"<Fact-{int(self)}>"

    __repr__ = __str__


def address_of(pointer: Any) -> Address:
    address = Address(lib.FactIndex(pointer))
    address.pointer = pointer
    return address


def text_of(chars: Any) -> str:
    return str(ffi.string(chars), "utf-8", "replace")


def read(value: Any, begin: int = 0, length: int | None = None) -> Any:
    """Return a CLIPS value as a Python value. `begin` and `length` choose part of a list."""
    kind = value.header.type
    if kind == _INTEGER:
        return value.integerValue.contents
    if kind == _MULTIFIELD:
        first = value.multifieldValue.contents + begin
        length = value.multifieldValue.length if length is None else length
        return tuple([read(first + at) for at in range(length)])
    if kind == _FLOAT:
        return value.floatValue.contents
    if kind in (_SYMBOL, _STRING):
        text = text_of(value.lexemeValue.contents)
        return Symbol(text) if kind == _SYMBOL else text
    return address_of(value.factValue) if kind == _FACT else None


def made_from(env: Any, value: object) -> Any:
    """Return a Python value as a CLIPS value."""
    if isinstance(value, Address):
        return value.pointer
    if isinstance(value, (tuple, list)):
        builder, cell = lib.CreateMultifieldBuilder(env, len(value)), ffi.new("CLIPSValue *")
        for item in value:
            cell.value = made_from(env, item)
            lib.MBAppend(builder, cell)
        made = lib.MBCreate(builder)
        lib.MBDispose(builder)
        return made
    if isinstance(value, (int, float)):
        return (lib.CreateInteger if isinstance(value, int) else lib.CreateFloat)(env, value)
    create = lib.CreateString if type(value) is str else lib.CreateSymbol
    return create(env, b"nil" if value is None else str(value).encode())


_ANY = 2**16 - 1
_PRINTED = {b"stdout": "stdout", b"WSTDOUT": "stdout", b"WSTDERR": "stderr"}
_ERROR_ROUTERS = (b"stderr", b"stdwrn")
ROUTER = b"host"
_thread = threading.local()


@cache
def _stack_room() -> int:
    """Return how many bytes of stack a recursion may use, in any thread."""
    size = 2**20
    if sys.platform != "win32":
        import resource

        limit = resource.getrlimit(resource.RLIMIT_STACK)[0]
        size = 2**21 if limit == resource.RLIM_INFINITY else min(limit, 2**23)
    return size * 7 // 8


class Callbacks:
    """Receives what CLIPS prints, and its calls to Python.

    An exception cannot pass through C, so it halts CLIPS and is kept in `raised`. This object has
    no reference to its machine, so that the machine is freed as soon as nobody uses it.
    """

    def __init__(self, env: Any, functions: Iterable[str]) -> None:
        self.host: Callable[[str, list[Any]], object] = lambda name, arguments: None
        self.raised: BaseException | None = None
        self.errors: list[str] = []  # pieces of CLIPS's error messages
        self.warnings: list[str] = []  # These name the functions that an error halted.
        self.quiet = False
        self._env, self._context = env, ffi.new("UDFContext *", {"environment": env})
        self._kept: list[Any] = []  # C objects that must live while CLIPS points to them
        query = self._callback("RouterQueryFunction *", self._query)
        write = self._callback("RouterWriteFunction *", self._write)
        lib.AddRouter(env, ROUTER, 50, query, write, *[ffi.NULL] * 4)
        for name in functions:
            self._kept.append(chars := ffi.new("char[]", name.encode()))
            call = self._callback("UserDefinedFunction *", self._relay(name))
            lib.AddUDF(env, chars, ffi.NULL, 0, _ANY, ffi.NULL, call, chars, ffi.NULL)

    def _callback(self, kind: str, function: Callable[..., object]) -> Any:
        self._kept.append(ffi.callback(kind, function, onerror=self._halt))
        return self._kept[-1]

    def _halt(self, kind: object, error: BaseException, traceback: object) -> None:
        if self.raised is None or not isinstance(error, Exception):
            self.raised = error
        lib.UDFThrowError(self._context)

    def _query(self, env: Any, name: Any, context: Any) -> bool:
        router = ffi.string(name)
        return router in _PRINTED or router in _ERROR_ROUTERS

    def _write(self, env: Any, name: Any, message: Any, context: Any) -> None:
        router = ffi.string(name)
        if router in _ERROR_ROUTERS:
            (self.errors if router == b"stderr" else self.warnings).append(text_of(message))
        elif not self.quiet:
            getattr(sys, _PRINTED[router]).write(text_of(message))

    def _relay(self, name: str) -> Callable[[Any, Any, Any], None]:
        def call(env: Any, context: Any, result: Any) -> None:
            here = int(ffi.cast("uintptr_t", context))  # an address on C's stack
            top = _thread.top = max(getattr(_thread, "top", 0), here)
            if top - here > _stack_room():
                raise ValueError("the calls go too deep; check that this recursion has an end")
            arguments, value = [], ffi.new("UDFValue *")
            while lib.UDFHasNextArgument(context):
                if not lib.UDFNextArgument(context, _ANY, value):
                    return
                arguments.append(read(value, value.begin, value.range))
            if self.raised:
                lib.UDFThrowError(context)
                return
            answer = self.host(name, arguments)
            result.value = made_from(env, answer)
            if isinstance(answer, (tuple, list)):
                result.begin, result.range = 0, len(answer)

        return call

    def close(self) -> None:
        self._kept.clear()


@lru_cache(maxsize=4096)  # Fact numbers begin again in each game, so small games repeat these.
def _activation(text: bytes) -> Activation:
    front, _, basis = str(text, "utf-8", "replace").rpartition(":")
    salience, rule = front.split(None, 1)
    facts = [int(fact[2:]) for fact in basis.strip().split(",") if fact.startswith("f-")]
    return Activation(int(salience), rule, tuple(facts))


_put = lib.FBPutSlot


class _Integers(dict[Any, Any]):
    """Each integer as a CLIPS value, made once. CLIPS does not free what is in `keeper`."""

    def __init__(self, env: Any) -> None:
        self._env, self.keeper = env, lib.CreateMultifieldBuilder(env, 8)

    def __missing__(self, number: int) -> Any:
        cell = ffi.new("CLIPSValue *")
        cell.integerValue = lib.CreateInteger(self._env, number)
        lib.MBAppend(self.keeper, cell)
        self[number] = cell
        return cell


class Machine:
    """Facts are known by their numbers. An error in CLIPS is left in `callbacks`."""

    def __init__(self, functions: Iterable[str]) -> None:
        env = self._env = lib.CreateEnvironment()
        self.callbacks = Callbacks(env, functions)
        self._value = ffi.new("CLIPSValue *")
        self._string = lib.CreateStringBuilder(env, 0)
        self._items = lib.CreateMultifieldBuilder(env, 8)
        self._fact, self._template = lib.CreateFactBuilder(env, ffi.NULL), b""
        self._held: dict[int, Any] = {}  # the facts that CLIPS must not free yet
        self._integers = _Integers(env)
        builders = self._string, self._fact, self._items, self._integers.keeper
        weakref.finalize(self, _destroy, env, self.callbacks, self._held, *builders).atexit = False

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

    def undefine(self, rule: str) -> None:
        if found := lib.FindDefrule(self._env, rule.encode()):
            lib.Undefrule(found, self._env)

    def activations(self, most: float = inf) -> list[Activation]:
        """Return the activations, the next to fire first."""
        found, env, string, activation = list[Activation](), self._env, self._string, ffi.NULL
        while len(found) < most and (activation := lib.GetNextActivation(env, activation)):
            lib.SBReset(string)
            try:  # With the router on, CLIPS would offer each piece of this text to Python.
                lib.DeactivateRouter(env, ROUTER)
                lib.ActivationPPForm(activation, string)  # Only this gives its facts.
            finally:
                lib.ActivateRouter(env, ROUTER)
            found.append(_activation(ffi.string(string.contents)))
        return found

    def add(self, template: bytes, slots: Iterable[tuple[bytes, int | tuple[int, ...]]]) -> int:
        """Assert a fact and hold it. Return its number, or 0 if that fails."""
        fact, items, integers = self._fact, self._items, self._integers
        if template != self._template:
            lib.FBSetDeftemplate(fact, template)
            self._template = template
        for name, value in slots:
            if type(value) is not tuple:
                _put(fact, name, integers[value])
            elif value:  # A list is empty by default.
                for item in value:
                    lib.MBAppend(items, integers[item])
                self._value.multifieldValue = lib.MBCreate(items)
                _put(fact, name, self._value)
        if not (pointer := lib.FBAssert(fact)):
            return 0
        lib.RetainFact(pointer)
        number: int = lib.FactIndex(pointer)
        self._held[number] = pointer
        return number

    def retract(self, number: int) -> None:
        """Retract a fact that is held."""
        lib.Retract(pointer := self._held.pop(number))
        lib.ReleaseFact(pointer)

    def hold(self, fact: Address) -> None:
        if fact not in self._held:
            lib.RetainFact(fact.pointer)
            self._held[int(fact)] = fact.pointer

    def release(self, *numbers: int) -> None:
        """Stop holding these facts. One that is held after it is retracted slows every firing."""
        for number in numbers:
            if pointer := self._held.pop(number, None):
                lib.ReleaseFact(pointer)

    def held(self, number: int) -> Address | None:
        """Return a fact that is held, or None if it has been retracted."""
        pointer = self._held[number]
        return address_of(pointer) if lib.FactExistp(pointer) else None

    def facts(self, after: Address | None = None) -> Iterator[Address]:
        """Yield the facts, oldest first."""
        pointer = ffi.NULL if after is None else after.pointer
        while pointer := lib.GetNextFact(self._env, pointer):
            yield address_of(pointer)

    def facts_but(self, templates: Iterable[str]) -> Iterator[Address]:
        """Yield the facts of all other templates, without visiting the facts of these."""
        template = ffi.NULL
        while template := lib.GetNextDeftemplate(self._env, template):
            if text_of(lib.DeftemplateName(template)) not in templates:
                pointer = ffi.NULL
                while pointer := lib.GetNextFactInTemplate(template, pointer):
                    yield address_of(pointer)

    def record(self, fact: Address) -> FactRecord:
        """Return a fact's slots. Those of an ordered fact are named by their positions."""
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
    env: Any, callbacks: Callbacks, held: dict[int, Any], string: Any, fact: Any, *lists: Any
) -> None:
    for pointer in held.values():
        lib.ReleaseFact(pointer)
    lib.SBDispose(string)
    for items in lists:
        lib.MBDispose(items)
    lib.FBDispose(fact)
    # CLIPS complains on standard output if it is destroyed with retracted facts still to free.
    lib.Clear(env)
    lib.Eval(env, b"0", ffi.NULL)
    lib.DestroyEnvironment(env)
    callbacks.close()
