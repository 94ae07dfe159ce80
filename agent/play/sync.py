"""Keeps an engine in step with the record of a game.

An engine cannot go back, but its state depends only on where it started and on the turns
since. So to go back is to start again and repeat them. That is put off for as long as can
be: after an undo or a hint the engine stays ahead, and what it fired is served again.
"""

import sys
from bisect import bisect_right
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from agent.engine.apart import ApartEngine, ApartRules, Interrupted, on_engine
from agent.engine.api import Engine, Fired
from agent.engine.foresight import foresee, foresee_guess, moves
from agent.engine.loader import builtin_rules
from agent.engine.options import Setup, impossible
from agent.engine.trace import Trace
from agent.errors import RuleError
from agent.game.record import Record, Turn
from agent.play.aside import patience
from agent.play.printing import listening
from rules.kit.survey import Contradiction


class EngineSync:
    """With `listen`, what rules in this process print is kept in the record too."""

    def __init__(self, record: Record, setup: Setup, trace: Trace | None, listen: bool) -> None:
        self._record, self._setup, self._trace = record, setup, trace
        self._apart = isinstance(setup.rules, ApartRules)
        self._may_print = not self._apart and setup.rules is not builtin_rules()
        self._listens = listen and self._may_print
        self._engine: Engine | None = None
        self._outer: Engine  # the same, or a trace around it
        self._start = 0  # the count of turns at which it was started
        self._path: list[Turn] = []  # the turns that it has been through, from the first
        self._ahead: deque[Fired] = deque()  # what it has fired since, for a hint
        self._version = -1  # of the record, when the two last stood at the same place
        self._idle, self._patience = 0, patience(len(record.referee.status))

    @property
    def traced(self) -> bool:
        wanted = self._trace is not None and (self._trace.kinds or self._setup.rules.asks)
        return bool(wanted) or (self._engine is not None and self._outer is not self._engine)

    def engine(self) -> Engine:
        """As it is, or was, after the turns of the record."""
        record = self._record
        if self._version != record.version or (self._apart and not self._alive()):
            self._align(exactly=True)
            self._version = record.version
        if self._trace and (self._trace.kinds or self._setup.rules.asks):
            with self._guarded():
                self._outer = self._trace.follow(
                    self._outer, self._setup.rules, lambda: record.steps
                )
        return self._outer

    def step(self) -> Turn | None:
        """Fire one rule, and play it."""
        record = self._record
        if self._version != record.version and (turn := self._serve()):
            return turn
        engine = self.engine()
        try:
            if not (fired := self._fire(engine, aloud=True) if self._listens else engine.fire()):
                return None
            turn = record.play(fired.rule, fired.facts, fired.draft, fired.derived, fired.printed)
            self._path.append(turn)
            self._version = record.version
            if turn.changes:
                self._idle = 0
                engine.tell(turn.changes)
                return turn
        except BaseException as error:
            raise self._dropped(error) from error.__cause__
        self._idle += fired.asserted
        if self._idle > self._patience:
            self._idle = 0
            raise self._endless(fired)
        return turn

    def look_ahead(self, most: int | None = None) -> list[Fired]:
        """What `step` would fire: up to the first firing that moves, a stall or `most` firings."""
        limit = most or self._patience
        engine, coming = self._align(exactly=False), list[Fired]()
        for turn in self._beyond():
            if not turn.firing or turn.aside:
                engine, coming = self._align(exactly=True), []
                break
            coming.append(_as_fired(turn))
            if turn.firing.squares or len(coming) == limit:
                return coming
        with self._guarded():
            if (foreseen := on_engine(engine, foresee, limit - len(coming))) is not None:
                return coming + foreseen
            ahead, self._version = self._ahead, -1
            while not (ahead and moves(ahead[-1], engine.board)):
                if len(coming) + len(ahead) >= limit:
                    if most:
                        break
                    raise self._endless(ahead[-1])
                if not (fired := self._fire(engine, aloud=False)):
                    break
                ahead.append(fired)
        return [*coming, *ahead][:limit]

    def guess(self) -> Fired | None:
        """Once `look_ahead` has found a stall: a guess, if one can be had from this engine."""
        assert self._engine
        with self._guarded():
            return on_engine(self._engine, foresee_guess)

    def _fire(self, engine: Engine, aloud: bool) -> Fired | None:
        if not self._may_print:
            return engine.fire()
        with listening(aloud) as heard:
            fired = engine.fire()
        return fired and fired._replace(printed=heard.text)

    def _serve(self) -> Turn | None:
        """Play the next firing from those that the engine has made already, if it is one."""
        if self.traced:
            return None
        self._idle = 0
        engine, record, at = self._align(exactly=False), self._record, len(self._record.turns)
        known = next(self._beyond(), None)
        if known and known.firing and not known.aside:
            fired = _as_fired(known)
        elif not known and self._ahead:
            fired = self._ahead.popleft()
        else:
            return None
        if self._may_print:
            sys.stdout.write(fired.printed)
        turn = record.play(fired.rule, fired.facts, fired.draft, fired.derived, fired.printed)
        self._path[at : at + 1] = [turn]
        if not known and turn.changes:
            with self._guarded():
                engine.tell(turn.changes)
        return turn

    def _beyond(self) -> Iterator[Turn]:
        """The turns that the engine has been through, and the record has taken back."""
        return (self._path[at] for at in range(len(self._record.turns), len(self._path)))

    def _alive(self) -> bool:
        return not isinstance(self._engine, ApartEngine) or self._engine.alive

    def _align(self, exactly: bool) -> Engine:
        """Put the engine on the record's line of play: at its end, or if not `exactly`, past it."""
        record, turns = self._record, self._record.turns
        start = record.restarts[bisect_right(record.restarts, len(turns)) - 1]
        # A turn always has the same turns before it, so one comparison covers them all.
        shared = min(len(turns), len(self._path))
        on_line = not shared or turns[shared - 1] is self._path[shared - 1]
        engine = self._engine
        usable = engine and on_line and start == self._start and self._alive()
        if engine and usable and self._catch_up(engine):
            past = self._ahead or len(self._path) > len(turns)
            if not (exactly and past):
                return engine
        engine = self._begin(start)
        if self._catch_up(engine):
            return engine
        record.restart()  # the rules have changed, or do not repeat themselves
        return self._begin(len(turns))

    def _begin(self, start: int) -> Engine:
        self._engine, self._version = None, -1
        self._start, self._path = start, self._record.turns[:start]
        self._ahead.clear()
        engine = self._engine = self._outer = self._setup.start(self._record.position_after(start))
        return engine

    def _catch_up(self, engine: Engine) -> bool:
        """Take it through the turns that it lacks. False if it does not fire as they did."""
        for turn in self._record.turns[len(self._path) :]:
            try:
                if not self._repeat(engine, turn):
                    return False
            except Interrupted as error:
                self._record.restart()  # or else the same rule would hang at every attempt
                raise self._dropped(error) from None
            except (RuleError, Contradiction):
                self._engine = None
                return False
            except BaseException:
                self._engine = None
                raise
            self._path.append(turn)
        return True

    def _repeat(self, engine: Engine, turn: Turn) -> bool:
        if (firing := turn.firing) and not turn.aside:
            if self._outer is not engine:
                return False  # a trace would take the past for news
            fired = self._ahead.popleft() if self._ahead else self._fire(engine, aloud=False)
            if not fired or (fired.rule, fired.facts) != (firing.rule, firing.facts):
                return False
        if turn.changes:
            if self._ahead:
                return False
            self._outer.tell(turn.changes)
        return True

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            raise self._dropped(error) from error.__cause__

    def _dropped(self, error: BaseException) -> BaseException:
        """An engine that failed halfway is never used again. The game is kept."""
        self._engine, self._version = None, -1
        if isinstance(error, Contradiction):
            return impossible(error, self._record.referee.grid)
        return error

    def _endless(self, fired: Fired) -> RuleError:
        return RuleError(
            f"{self._setup.rules.source}: rule {fired.rule} fires for ever: "
            f"{self._patience:,} firings in a row changed facts but made no move"
        )


def _as_fired(turn: Turn) -> Fired:
    firing = turn.firing
    assert firing
    return Fired(firing.rule, firing.facts, firing.draft, firing.derived, False, turn.printed)
