"""One game and its engine. The terminal, the page and the API all play through a `Session`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from dataclasses import dataclass, field, replace
from functools import cached_property
from io import StringIO
from itertools import islice
from typing import Any, Literal, get_args

from agent.debug.breakpoints import Breakpoints, break_at_rule, break_at_square
from agent.debug.lint import with_warnings
from agent.debug.trace import Event, Trace
from agent.debug.why_not import Verdict, past_of, rule_named, run_watching, why_not
from agent.engine.api import Engine
from agent.engine.dump import activation_line, fact_line
from agent.engine.options import Options
from agent.engine.worker import Interrupted
from agent.errors import BadInput, Impossible, RuleError
from agent.game.firing import Firing
from agent.game.game import Game, Loss, Starts, Turn
from agent.game.minefield import Minefield, playable
from agent.game.position import Position, Square, square_id
from agent.play.hints import Advice, advice
from agent.play.stalls import Stop, stall_cause
from agent.play.sync import EngineSync, all_combinations
from agent.play.trust import Doubt, Trust
from rules.kit.words import count

Mode = Literal["step", "run", "combinations"]

_WHY_NOT_FIRINGS = 30  # how far why-not plays a copy of the game


@dataclass
class _Progress:
    """What `advance` remembers between calls. It holds only while `last` is the latest turn."""

    last: Turn | None
    stop: Stop | None = None
    accepted: set[int] = field(default_factory=set)  # the flags that the player said to trust
    passed: set[str] = field(default_factory=set)  # the breakpoints reported since `last`


class Session:
    """A minefield in play. The player and the rules may take turns in any order."""

    def __init__(self, minefield: Minefield, *, start: Starts = None, **options: Any) -> None:
        """The `options` are the keywords of `Options.of`, as listed in docs/api.md."""
        chosen = with_warnings(Options.of(**options))
        self._begin(chosen, Game(playable(minefield), start), listen=True)

    @classmethod
    def using(
        cls, options: Options, game: Minefield | Game, start: Starts = None, listen: bool = False
    ) -> "Session":
        """Return a session with these options.

        With `listen`, what rules in this process print is also kept on their firings.
        """
        session = cls.__new__(cls)
        session._begin(
            options, game if isinstance(game, Game) else Game(playable(game), start), listen
        )
        return session

    def _begin(self, options: Options, game: Game, listen: bool) -> None:
        self.game = game
        self.trace = Trace(options.watch)
        self.breakpoints = Breakpoints()
        self._progress = _Progress(None)
        self._listen = listen
        self._use_options(options)

    def _use_options(self, options: Options) -> None:
        self.options, self.game.course = options, options.course
        self._sync = EngineSync(self.game, options, self.trace, self._listen)
        self._untraced: EngineSync | None = None

    def configure(self, options: Options) -> None:
        """Continue the game with other options, in a fresh engine."""
        self.game.restart()
        self._use_options(options)

    @property
    def position(self) -> Position:
        return self.game.position()

    @property
    def minefield(self) -> Minefield:
        """The game as it stands now, in a form that can be saved."""
        return self.game.minefield()

    @property
    def start(self) -> Square | None:
        """The first square that the game opened, if it opened any."""
        return self.game.opened

    @property
    def starts(self) -> tuple[Square, ...]:
        return self.game.starts

    @property
    def outcome(self) -> str | None:
        """Either "solved" or "lost", or None while the game goes on."""
        return self.game.outcome

    @property
    def loss(self) -> Loss | None:
        return self.game.loss

    @property
    def turns(self) -> list[Turn]:
        return self.game.turns

    @property
    def undone(self) -> list[Turn]:
        return self.game.undone

    @property
    def firings(self) -> list[Firing]:
        return [turn.firing for turn in self.turns if turn.firing]

    @property
    def engine(self) -> Engine:
        """The engine, for reading only. It is valid until the game next changes."""
        return self._sync.engine()

    def facts(self) -> list[str]:
        """Return working memory, with one line for each fact."""
        return [fact_line(record) for record in self.engine.facts()]

    def agenda(self) -> list[str]:
        """Return one line for each waiting activation, in the order that they would fire."""
        return [activation_line(waiting) for waiting in self.engine.agenda()]

    def advance(
        self, mode: Mode = "run", *, until: Square | None = None, anyway: bool = False
    ) -> Iterator[Firing]:
        """Let the rules play, and yield each firing as it is made. Afterwards, see `stop`.

        "step" fires one rule, "combinations" fires that rule out of turn, and "run" goes on to
        the end. Each stops before a move that depends on a flag in doubt; `anyway` accepts the
        flags that the last stop named. A run also stops before the square `until` changes, and
        once at each breakpoint.
        """
        if mode not in get_args(Mode):
            raise BadInput(f"the mode must be step, run or combinations, not {mode!r}")
        target = None if until is None else self._changeable(until)
        progress = self._current()
        if anyway and progress.stop and progress.stop.doubt:
            progress.accepted.update(progress.stop.doubt.flags)
        progress.stop = None
        return self._advance(mode, target)

    @property
    def stop(self) -> Stop | None:
        """Why `advance` stopped here. It is None if the game is over or could simply go on."""
        return self._current().stop

    def set_breakpoint(self, at: str | Square) -> None:
        """Make a run stop before a rule fires, or before a square changes."""
        if isinstance(at, str):
            self.breakpoints.rules.add(rule_named(at, self.options.rules))
        else:
            self.breakpoints.squares.add(self._changeable(at))

    def step(self) -> Firing | None:
        """Fire one rule, trusting every flag. Return None if the game is over or stalled."""
        if self.game.outcome or not (turn := self._sync.step()):
            return None
        return turn.firing

    def run(self) -> Iterator[Firing]:
        """Yield the result of each `step`, until the game is over or the rules stall."""
        while firing := self.step():
            yield firing

    def finish(self, after_each: Callable[[], object] = tuple) -> None:
        """Do what `run` does, but call a function after each firing instead of yielding it."""
        while not self.outcome and self._sync.step(after_each):
            after_each()

    def try_all_combinations(self) -> Firing | None:
        """Fire the built-in `combinations` rule now, trusting every flag."""
        if self.outcome or not (fired := all_combinations(self.options, self.position)):
            return None
        return self.game.play(fired, aside=True).firing

    def hint(self) -> Firing | None:
        """Return the next firing that would make a move or a guess, without playing it.

        It trusts no flag that is in doubt. If a flag is provably wrong, it points that out.
        """
        found = self.advice()
        return found.firing if found else None

    def advice(self) -> Advice | None:
        """Return the hint, with the derivations that it builds on and the flags in doubt."""
        if self.outcome:
            return None
        return advice(self.game, self.options, self._for_looking_ahead(), self._trust)

    def doubt(self) -> Doubt | None:
        """Return the flags in doubt that the next `step` depends on, unless they are accepted."""
        accepted = self._current().accepted
        if self.outcome or self._trust.suspects() <= accepted:
            return None
        coming = self._for_looking_ahead().look_ahead(1)
        return self._trust.doubt(coming[0], accepted) if coming else None

    def why_not(self, name: str, place: Square | None = None) -> Verdict:
        """Say why a rule is not the next to fire, anywhere or on one square.

        A rule that never fires may be blocked now only because its facts do not exist at this
        moment. Then the answer is about the moment at which it gets furthest, since the
        condition that fails there is the one at fault.
        """
        rule = rule_named(name, self.options.rules)
        square = None if place is None else square_id(place, self.game.grid)
        past = past_of(self, rule)
        now = why_not(self.engine, self.options, rule, square, past)
        if now.state != "blocked" or square is not None or past.firings:
            return now
        starts = {"from here": self.minefield, "from the start": self.before_firings()}
        for origin, minefield in starts.items():
            if found := self._furthest(rule, minefield, now.blocked_by or 0):
                firings, then = found
                line = now.conditions[now.blocked_by or 0].line
                why = (
                    f"Right now the rule is blocked at line {line}, but it gets further after "
                    f"{count(firings, 'firing')} {origin}. This is about that moment. {then.why}"
                )
                return replace(then, why=why, facts=())
        return now

    def _furthest(
        self, rule: str, minefield: Minefield, blocked_by: int
    ) -> tuple[int, Verdict] | None:
        """Play a copy, and say when the rule gets furthest past that condition without firing."""

        def copy() -> Session:
            session = Session.using(self.options, minefield)
            session.trace.sink = lambda event: None
            return session

        with redirect_stdout(StringIO() if self._listen else sys.stdout):
            try:
                past = run_watching(copy(), rule, _WHY_NOT_FIRINGS)
            except (Impossible, RuleError) as error:
                if isinstance(error, Interrupted) and error.how == "stopped":
                    raise
                return None  # A wrong flag or another rule spoils the copy, but not the answer.
            if past.firings or past.passed_over or max(past.blocks, default=0) <= blocked_by:
                return None
            session = copy()
            list(islice(session.run(), past.nearest))
            verdict = why_not(session.engine, self.options, rule, None, past_of(session, rule))
        return past.nearest, verdict

    def before_firings(self) -> Minefield:
        """Return the game as it was before the first firing, after the player's opening moves."""
        turns = self.turns
        first = next((at for at, turn in enumerate(turns) if turn.firing or turn.loss), len(turns))
        return replace(self.minefield, position=self.game.position_after(first), lost_at=None)

    def reveal(self, row: int, col: int) -> None:
        """Reveal a hidden square. On a number with all its flags, reveal its neighbours."""
        self.game.reveal(row, col)

    def flag(self, row: int, col: int) -> None:
        """Flag a hidden square, or lift its flag."""
        self.game.flag(row, col)

    def undo(self) -> bool:
        """Take back the last move or firing. Return False if there is none."""
        return self.game.pop()

    def redo(self) -> bool:
        """Play again what `undo` took back. Return False if there is none."""
        return self.game.redo()

    def go_to(self, turns: int) -> None:
        """Undo or redo until the game has this many turns."""
        self.game.go_to(turns)

    def _current(self) -> _Progress:
        """Return what `advance` remembers. Any other change to the game makes it forget."""
        last = self.turns[-1] if self.turns else None
        if self._progress.last is not last:
            self._progress = _Progress(last)
        return self._progress

    def _changeable(self, place: Square) -> int:
        square = square_id(place, self.game.grid)
        if self.game.status[square] >= 0:
            raise BadInput(f"{place} is already revealed, so it cannot change")
        return square

    def _advance(self, mode: Mode, until: int | None) -> Iterator[Firing]:
        while not self.outcome:
            progress = self._current()
            try:
                result = self._fire_or_stop(mode, until)
            except Impossible:
                if not (conflict := self._conflict()):
                    raise
                result = conflict
            progress.last = self.turns[-1] if self.turns else None
            self._progress = progress
            if isinstance(result, Stop):
                progress.stop = result
                if result.kind == "breakpoint":
                    progress.passed.add(result.cause)
                return
            progress.passed.clear()
            yield result
            if mode != "run":
                return

    def _fire_or_stop(self, mode: Mode, until: int | None) -> Firing | Stop:
        """Make the next firing, or return the reason not to make it."""
        if mode == "combinations":
            return self._combinations_or_stop()
        rules, asks = self.breakpoints.rules, self.options.rules.asks
        if mode == "run" and (rules or asks):
            message = break_at_rule(self.engine, rules, asks)
            if message and message not in self._current().passed:
                return Stop("breakpoint", message)
        if doubt := self.doubt():
            return Stop("doubt", doubt.text, doubt=doubt)
        if mode == "run" and (self.breakpoints.squares or until is not None):
            return self._step_unless_it_changes(until) or self._stalled()
        return self.step() or self._stalled()

    def _combinations_or_stop(self) -> Firing | Stop:
        if not (fired := all_combinations(self.options, self.position)):
            return self._stalled()
        coming = fired.preview(self.game.steps + 1, self.game.status)
        if doubt := self._trust.doubt(coming, self._current().accepted):
            return Stop("doubt", doubt.text, doubt=doubt)
        return self.game.play(fired, aside=True).firing or self._stalled()

    def _step_unless_it_changes(self, until: int | None) -> Firing | Stop | None:
        """Make a step, and take it back if it changes `until` or a square with a breakpoint.

        Only playing a firing shows what it changes, because a 0 opens the squares around it.
        Its trace is held back until it is known that the firing stays.
        """
        passed, held = self._current().passed, list[Event]()
        sink, self.trace.sink = self.trace.sink, held.append
        try:
            if not (firing := self.step()):
                return None
            changed = {*self.turns[-1].changes, *firing.squares}
            for square in sorted(changed & {*self.breakpoints.squares, until}):
                message = break_at_square(firing, square)
                if square == until or message not in passed:
                    self.undo()
                    self.engine.upcoming()  # The engine may restart, which is not traced either.
                    held.clear()
                    return Stop("breakpoint", message)
            return firing
        finally:
            self.trace.sink = sink
            for event in held:
                sink(event)

    def _stalled(self) -> Stop:
        stop = stall_cause(self)
        return (stop.kind == "conflict" and self._conflict()) or stop

    def _conflict(self) -> Stop | None:
        doubt = self._trust.conflict()
        return doubt and Stop("conflict", doubt.text, doubt=doubt)

    @cached_property
    def _trust(self) -> Trust:
        return Trust(self.game, self.options.budget)

    def _for_looking_ahead(self) -> EngineSync:
        """Return an engine that may fire ahead. A traced one may not, as it would report that."""
        if not self._sync.traced:
            return self._sync
        self._untraced = self._untraced or EngineSync(
            self.game, self.options, None, keep_printed=False
        )
        return self._untraced
