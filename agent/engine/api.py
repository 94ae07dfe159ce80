"""What a session and the debugger need from a rule engine, whether experta or CLIPS.

Everything that an engine returns can be pickled, because it may run in another process.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Literal, NamedTuple, Protocol

from agent.game.firing import Firing
from rules.kit.board import Board

WATCHABLE = ("rules", "facts", "activations")


class FactRecord(NamedTuple):
    """A fact as dumps show it. Slots of the built-in templates have their Jess names."""

    fact: int
    template: str
    slots: dict[str, object]


class Activation(NamedTuple):
    """An activation on the agenda."""

    salience: int
    rule: str
    facts: tuple[int, ...]


class FactChange(NamedTuple):
    asserted: bool  # or else retracted
    record: FactRecord


class MatchingCost(NamedTuple):
    """What an engine has spent so far on matching one rule."""

    rule: str
    seconds: float | None  # CLIPS does not time its joins
    tried: int | None  # the combinations of facts that its joins tried; stock Rete does not count
    unlinked: int  # how many sets of its patterns have no index between them


class Asked(NamedTuple):
    """What a rule file has asked of the debugger, by `watch` and `set-break`."""

    watch: frozenset[str] = frozenset()  # of WATCHABLE
    breaks: frozenset[str] = frozenset()  # names of rules


def did_you_mean(word: str, known: Collection[str]) -> str:
    """Return "did you mean X?", or "" if no name is close. Case, - and _ are ignored."""

    def bare(name: str) -> str:
        return name.lower().replace("_", "").replace("-", "")

    names = {bare(name): name for name in sorted(known, reverse=True)}
    close = get_close_matches(bare(word), names, 1, 0.7)
    return f"did you mean {names[close[0]]}?" if close else ""


Phase = Literal["start", "update", "match", "fire"]


class Listener:
    """Watches an engine at work. The trace and the profile are listeners."""

    def attached(self, engine: "Engine") -> None:
        """This engine has just started, and the calls that follow are about it."""

    def before(self, phase: Phase) -> None:
        """The engine is about to start, update its facts, match, or run an action."""

    def will_fire(self, activation: Activation) -> None:
        """This is the activation whose action is about to run."""

    def after(self, phase: Phase, firing: Firing | None = None) -> None:
        """The phase has ended without an error."""


class Engine(ABC):
    """A running engine. A back end supplies the abstract methods."""

    board: Board
    listeners: tuple[Listener, ...] = ()
    _last_agenda: Sequence[Activation] = ()

    @staticmethod
    def started(
        rules: "RuleSet",
        board: Board,
        disabled: Collection[str],
        matcher: str,
        listeners: tuple[Listener, ...],
    ) -> "Engine":
        if not listeners:
            return rules.start(board, disabled, matcher)
        with _phase(listeners, "start"):
            engine = rules.start(board, disabled, matcher)
        engine.listeners += listeners
        for listener in listeners:
            listener.attached(engine)
        return engine

    def tell(self, changes: Mapping[int, int]) -> None:
        """Bring the board and the facts up to date with these new statuses."""
        if not self.listeners:
            return self._tell(changes)
        with _phase(self.listeners, "update"):
            return self._tell(changes)

    def upcoming(self) -> Activation | None:
        """Return the activation that `fire` would take."""
        if not self.listeners:
            return self._upcoming()
        with _phase(self.listeners, "match"):
            return self._upcoming()

    def fire(self) -> Firing | None:
        """Fire the first activation, if there is one."""
        if not self.listeners:
            return self._fire()
        if (activation := self.upcoming()) is None:
            return None
        for listener in self.listeners:
            listener.before("fire")
            listener.will_fire(activation)
        firing = self._fire()
        for listener in reversed(self.listeners):
            listener.after("fire", firing)
        return firing

    @property
    def alive(self) -> bool:
        """False once the process that the engine ran in has ended."""
        return True

    @abstractmethod
    def _tell(self, changes: Mapping[int, int]) -> None: ...

    @abstractmethod
    def _upcoming(self) -> Activation | None: ...

    @abstractmethod
    def _fire(self) -> Firing | None: ...

    @property
    @abstractmethod
    def halted(self) -> bool:
        """True from a rule's `halt` until the next `tell`."""

    @abstractmethod
    def facts(self) -> list[FactRecord]: ...

    @abstractmethod
    def agenda(self) -> list[Activation]:
        """Return the activations, with the next to fire first."""

    def agenda_changes(self) -> tuple[Sequence[Activation], Sequence[Activation]]:
        """Return the activations that have gone and come since the last call. Some may be both."""
        before, self._last_agenda = self._last_agenda, self.agenda()
        return before, self._last_agenda

    @abstractmethod
    def fact_changes(self) -> list[FactChange]:
        """Return the changes since the last call. The first call gives every fact as asserted."""

    @abstractmethod
    def asked(self) -> Asked:
        """Return what the rule file asks of the debugger now. An action may change that."""


@contextmanager
def _phase(listeners: tuple[Listener, ...], phase: Phase) -> Iterator[None]:
    for listener in listeners:
        listener.before(phase)
    yield
    for listener in reversed(listeners):
        listener.after(phase)


class RuleSet(Protocol):
    source: str  # its file, as messages name it
    descriptions: dict[str, str]  # by rule name, highest salience first

    @property
    def asks(self) -> bool:
        """True if it may call `watch` or `set-break`. Otherwise `asked` is never needed."""

    def start(self, board: Board, disabled: Collection[str], matcher: str) -> Engine: ...
