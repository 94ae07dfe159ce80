"""Keeps an engine in step with a game, through undo, redo and hints.

An engine cannot go back, but its state depends only on where it started and on the turns
since. So to go back is to start a new engine and repeat the turns. That is put off for as long
as possible: after an undo or a hint the engine stays ahead of the game, and the firings that
it has already made are played again from memory.
"""

import io
import sys
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

from agent.debug.trace import Trace
from agent.engine.api import Engine, RuleSet
from agent.engine.options import Options, impossible
from agent.engine.worker import MOST_PRINTED, Interrupted, SubprocessRules, on_rules
from agent.errors import RuleError
from agent.game.firing import Firing
from agent.game.game import Game, Turn
from agent.game.position import Position
from rules.combinations import Combinations
from rules.kit.board import TOTAL
from rules.kit.layouts import Contradiction


class EngineSync:
    """With `keep_printed`, what rules in this process print is also kept on their firings."""

    def __init__(
        self, game: Game, options: Options, trace: Trace | None, keep_printed: bool
    ) -> None:
        self._game, self._options, self._trace = game, options, trace
        self._rules = options.rules
        self._prints_here = _prints_here(options)
        self._keeps_printed = keep_printed and self._prints_here
        self._engine: Engine | None = None
        self._start = 0  # how many turns the game had when the engine started
        self._path: list[Turn] = []  # all the turns that the engine has been through
        self._ahead: deque[Firing] = deque()  # what it has fired since then, for a hint
        self._version = -1  # the game's version when the two last stood at the same place
        self._idle, self._most_idle = 0, most_idle(len(game.status))

    @property
    def traced(self) -> bool:
        if (trace := self._trace) is None:
            return False
        following = self._engine is not None and trace in self._engine.listeners
        return bool(trace.kinds or self._rules.asks or following)

    def engine(self) -> Engine:
        """Return the engine as it stands after exactly the game's turns."""
        game, engine = self._game, self._engine
        if engine is None or self._version != game.version or not engine.alive:
            engine = self._align(exactly=True)
            self._version = game.version
        if self._trace and (self._trace.kinds or self._rules.asks):
            with self._dropping_on_error():
                self._trace.follow(engine, self._rules, lambda: game.steps)
        return engine

    def step(self, between: Callable[[], object] | None = None) -> Turn | None:
        """Fire one rule, play its moves, and update the facts.

        If there is a function to call `between` steps, it may take more than one, which is quicker
        than a call for each. It returns the last turn, or None if the rules have stalled.
        """
        game = self._game
        if self._version != game.version and (turn := self._play_remembered()):
            return turn
        engine, path, keeps_printed = self.engine(), self._path, self._keeps_printed
        between = None if self.traced else between
        may_ask = not self._options.built_in  # A user's action may call `watch`.
        try:
            while firing := _fire_capturing(engine, echo=True) if keeps_printed else engine.fire():
                path.append(turn := game.play(firing))
                self._version = game.version
                if changes := turn.changes:
                    self._idle = 0
                    engine.tell(changes)
                else:
                    self._idle += firing.changed_facts
                    if self._idle > self._most_idle:
                        break
                if not between or turn.loss or not game.safe_left or (may_ask and self._rules.asks):
                    return turn
                between()
            else:
                return None
        except BaseException as error:
            raise self._drop_engine(error) from error.__cause__
        self._idle = 0
        raise endless(self._rules, firing, self._most_idle)

    def look_ahead(self, most: int | None = None) -> list[Firing]:
        """Fire what `step` would, up to the first move, a stall or `most` firings. Play none."""
        limit = most or self._most_idle
        engine, coming = self._align(exactly=False), list[Firing]()
        for turn in self._taken_back():
            if not turn.firing or turn.aside:
                engine, coming = self._align(exactly=True), []
                break
            coming.append(turn.firing)
            if turn.firing.squares or len(coming) == limit:
                return self._previews(coming)
        with self._dropping_on_error():
            ahead, self._version = self._ahead, -1
            while not (ahead and ahead[-1].targets(engine.board.status)):
                if len(coming) + len(ahead) >= limit:
                    if most:
                        break
                    raise endless(self._rules, ahead[-1], self._most_idle)
                if (firing := self._fire_quietly(engine)) is None:
                    break
                ahead.append(firing)
        return self._previews([*coming, *ahead][:limit])

    def _previews(self, firings: list[Firing]) -> list[Firing]:
        game = self._game
        return [
            each.preview(step, game.status) for step, each in enumerate(firings, game.steps + 1)
        ]

    def _fire_quietly(self, engine: Engine) -> Firing | None:
        return _fire_capturing(engine, echo=False) if self._prints_here else engine.fire()

    def _play_remembered(self) -> Turn | None:
        """Play the next firing, if the engine has made it already."""
        if self.traced:
            return None
        self._idle = 0
        engine, game, at = self._align(exactly=False), self._game, len(self._game.turns)
        known = next(self._taken_back(), None)
        if known and known.firing and not known.aside:
            (firing,) = self._previews([known.firing])
        elif not known and self._ahead:
            firing = self._ahead.popleft()
        else:
            return None
        if self._prints_here:
            sys.stdout.write(firing.printed)
        self._path[at : at + 1] = [turn := game.play(firing)]
        if not known and turn.changes:
            with self._dropping_on_error():
                engine.tell(turn.changes)
        return turn

    def _taken_back(self) -> Iterator[Turn]:
        """Yield the turns that the engine has been through and the game has undone."""
        return (self._path[at] for at in range(len(self._game.turns), len(self._path)))

    def _align(self, exactly: bool) -> Engine:
        """Put the engine on the game's line of play: at its end or, unless `exactly`, past it."""
        game, turns = self._game, self._game.turns
        start = game.restarts[bisect_right(game.restarts, len(turns)) - 1]
        # A turn always has the same turns before it, so one comparison covers them all.
        shared = min(len(turns), len(self._path))
        on_line = not shared or turns[shared - 1] is self._path[shared - 1]
        engine = self._engine
        if engine and on_line and start == self._start and engine.alive and self._catch_up(engine):
            past = self._ahead or len(self._path) > len(turns)
            if not (exactly and past):
                return engine
        engine = self._start_engine(start)
        if self._catch_up(engine):
            return engine
        game.restart()  # The rules have changed, or they do not fire the same way twice.
        return self._start_engine(len(turns))

    def _start_engine(self, start: int) -> Engine:
        self._engine, self._version = None, -1
        self._start, self._path = start, self._game.turns[:start]
        self._ahead.clear()
        self._engine = self._options.start(self._game.position_after(start))
        return self._engine

    def _catch_up(self, engine: Engine) -> bool:
        """Take the engine through the turns that it lacks. Return False if it fires otherwise."""
        for turn in self._game.turns[len(self._path) :]:
            try:
                if not self._repeat(engine, turn):
                    return False
            except Interrupted as error:
                self._game.restart()  # Otherwise the same rule would hang at every attempt.
                raise self._drop_engine(error) from None
            except (RuleError, Contradiction):
                self._engine = None
                return False
            except BaseException:
                self._engine = None
                raise
            self._path.append(turn)
        return True

    def _repeat(self, engine: Engine, turn: Turn) -> bool:
        if (played := turn.firing) and not turn.aside:
            if self._trace in engine.listeners:
                return False  # The trace would report an old firing as a new one.
            firing = self._ahead.popleft() if self._ahead else self._fire_quietly(engine)
            if not firing or (firing.rule, firing.facts) != (played.rule, played.facts):
                return False
        if turn.changes:
            if self._ahead and not self._overtaken(turn):
                return False
            self._ahead.clear()
            engine.tell(turn.changes)
        return True

    def _overtaken(self, turn: Turn) -> bool:
        """Say whether this turn leaves no trace of the firings that were made for a hint.

        That is so if they asserted nothing, and the turn retracts a fact that each one matched,
        as it does when the player follows the hint. A user's action may keep other state.
        """
        around = self._game.grid.neighbours
        touched = {other for square in turn.changes for other in around[square]} | {TOTAL}
        return self._options.built_in and all(
            not firing.changed_facts and not touched.isdisjoint(firing.premises)
            for firing in self._ahead
        )

    @contextmanager
    def _dropping_on_error(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            raise self._drop_engine(error) from error.__cause__

    def _drop_engine(self, error: BaseException) -> BaseException:
        """Forget an engine that failed halfway, keep the game, and return the error to raise."""
        self._engine, self._version = None, -1
        return impossible(error, self._game.grid) if isinstance(error, Contradiction) else error


def fire_aside(
    options: Options, position: Position, by: Collection[str] | None = None
) -> list[Firing]:
    """Fire rules in a separate engine, up to the first move or the first move `by` these rules.

    Return the firings, or an empty list if no such move comes.
    """
    firings: list[Firing] = []
    with redirect_stdout(io.StringIO() if _prints_here(options) else sys.stdout):
        engine = options.start(position)
        try:
            while len(firings) < most_idle(len(position.status)) and (firing := engine.fire()):
                firings.append(firing)
                if (by is None or firing.rule in by) and firing.targets(position.status):
                    return firings
        except Contradiction as error:
            raise impossible(error, position.grid) from None
    return []


def all_combinations(options: Options, position: Position) -> Firing | None:
    """Fire the built-in `combinations` rule. It runs where the rules do, so Stop can end it."""
    only = Options(matcher=options.matcher, budget=options.budget).only(Combinations.rule_names)
    try:
        return on_rules(options.rules, _fire_once, only, position)
    except Contradiction as error:
        raise impossible(error, position.grid) from None


def _fire_once(_: RuleSet, options: Options, position: Position) -> Firing | None:
    return options.start(position).fire()


def most_idle(squares: int) -> int:
    """Return how many firings in a row may make no move before the rules count as looping."""
    return 20_000 + 20 * squares


def endless(rules: RuleSet, last: Firing, most: int) -> RuleError:
    return RuleError(
        f"{rules.source}: rule {last.rule} fires for ever: "
        f"{most:,} firings in a row changed facts but made no move"
    )


def _prints_here(options: Options) -> bool:
    return not options.built_in and not isinstance(options.rules, SubprocessRules)


class _Capture:
    """Stands in for standard output, and keeps the start of what is written to it."""

    def __init__(self, echo: bool) -> None:
        self.text = ""
        self._out = sys.stdout if echo else io.StringIO()

    def write(self, text: str) -> int:
        self.text += text[: MOST_PRINTED - len(self.text)]
        return self._out.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._out, name)


def _fire_capturing(engine: Engine, echo: bool) -> Firing | None:
    capture: Any = _Capture(echo)
    with redirect_stdout(capture):
        firing = engine.fire()
    if firing:
        firing.printed = capture.text
    return firing
