"""One game with the engine at hand. The commands and the workbench are thin over this."""

from collections.abc import Iterator
from functools import cached_property

from agent.engine.api import Engine
from agent.engine.dump import activation_line, fact_line
from agent.engine.loader import Rules
from agent.engine.options import Setup
from agent.engine.trace import Trace
from agent.game.blame import Loss
from agent.game.firing import Firing
from agent.game.minefield import Minefield, playable
from agent.game.position import Position, Square
from agent.game.record import Record, Turn
from agent.game.referee import Referee, Starts
from agent.play.aside import all_combinations
from agent.play.hints import Advice, advice, unplayed
from agent.play.sync import EngineSync
from agent.play.trust import Doubt, Trust
from rules.odds.counting import DEFAULT_BUDGET


class Session:
    """A minefield in play. The player and the rules may take turns in any order."""

    def __init__(
        self,
        minefield: Minefield,
        *,
        rules: Rules = None,
        guess: bool = False,
        combinations: bool = True,
        start: Starts = None,
        matcher: str = "indexed",
        budget: int = DEFAULT_BUDGET,
        course: bool = False,
    ) -> None:
        setup = Setup.of(rules, guess, combinations, matcher, budget, course)
        self._begin(setup, Referee(playable(minefield), start), listen=True)

    @classmethod
    def using(
        cls, setup: Setup, field: Minefield | Referee, start: Starts = None, listen: bool = False
    ) -> "Session":
        """A session on rules that are loaded already.

        `listen` records what rules in this process print, by standing in for `sys.stdout`.
        """
        session = cls.__new__(cls)
        referee = field if isinstance(field, Referee) else Referee(playable(field), start)
        session._begin(setup, referee, listen)
        return session

    def _begin(self, setup: Setup, referee: Referee, listen: bool) -> None:
        self.referee = referee
        self.record = Record(referee)
        self.trace = Trace(setup.watch)
        self._listen = listen
        self._take_up(setup)

    def _take_up(self, setup: Setup) -> None:
        self.setup, self.referee.course = setup, setup.course
        self._follower = EngineSync(self.record, setup, self.trace, self._listen)
        self._scout: EngineSync | None = None

    def configure(self, setup: Setup) -> None:
        """Go on with other rules, in a fresh engine."""
        self.record.restart()
        self._take_up(setup)

    @property
    def position(self) -> Position:
        return self.referee.position()

    @property
    def minefield(self) -> Minefield:
        """The game as it stands, to save."""
        return self.record.minefield()

    @property
    def start(self) -> Square | None:
        """The first square that the referee opened, if it opened any."""
        return self.referee.opened

    @property
    def starts(self) -> tuple[Square, ...]:
        return self.referee.starts

    @property
    def outcome(self) -> str | None:
        """Either "solved" or "lost", or None while the game goes on."""
        return self.record.outcome

    @property
    def loss(self) -> Loss | None:
        return self.record.loss

    @property
    def turns(self) -> list[Turn]:
        return self.record.turns

    @property
    def undone(self) -> list[Turn]:
        return self.record.undone

    @property
    def firings(self) -> list[Firing]:
        return [turn.firing for turn in self.turns if turn.firing]

    @property
    def engine(self) -> Engine:
        """To read, and only until the game next changes."""
        return self._follower.engine()

    def facts(self) -> list[str]:
        """Working memory, a line a fact."""
        return [fact_line(record) for record in self.engine.facts()]

    def agenda(self) -> list[str]:
        """The waiting activations, the next one first."""
        return [activation_line(waiting) for waiting in self.engine.agenda()]

    def step(self) -> Firing | None:
        """Fire one rule and play its moves. None if the game is over or the rules stall."""
        if self.record.outcome or not (turn := self._follower.step()):
            return None
        return turn.firing

    def run(self) -> Iterator[Firing]:
        """Fire rules, one for each item taken, until the game is over or they stall."""
        while firing := self.step():
            yield firing

    def try_all_combinations(self) -> Firing | None:
        """Fire the built-in `combinations` rule now, whatever else is waiting."""
        if self.outcome or not (fired := all_combinations(self.setup, self.position)):
            return None
        return self.record.play(fired.rule, fired.facts, fired.draft, (), aside=True).firing

    def hint(self) -> Firing | None:
        """The next firing that would make a move, a guess if need be, without playing it.

        It rests on no flag that the numbers do not prove, and points out a wrong one first.
        """
        found = self.advice()
        return found.firing if found else None

    def advice(self) -> Advice | None:
        """The hint, with what it builds on and the flags that it doubts."""
        if self.outcome:
            return None
        return advice(self.record, self.setup, self._lookout(), self._trust)

    def doubt(self) -> Doubt | None:
        """The unproven flags that the next `step` would move on, if there are any."""
        if self.outcome or not self._trust.suspects():
            return None
        coming = unplayed(self.record, self._lookout().look_ahead(1), self.referee.status)
        return self._trust.doubt(coming[0]) if coming else None

    def reveal(self, row: int, col: int) -> None:
        """Reveal a hidden square. On a number with all its flags, reveal those around it."""
        self.record.reveal(row, col)

    def flag(self, row: int, col: int) -> None:
        """Flag a hidden square, or lift its flag."""
        self.record.flag(row, col)

    def undo(self) -> bool:
        """Take back the last move or firing. False if there is none."""
        return self.record.undo()

    def redo(self) -> bool:
        """Play again what `undo` took back. False if there is none."""
        return self.record.redo()

    def go_to(self, turns: int) -> None:
        """Undo or redo until the game has so many turns."""
        self.record.go_to(turns)

    @cached_property
    def _trust(self) -> Trust:
        return Trust(self.record, self.setup.budget)

    def _lookout(self) -> EngineSync:
        """A trace must show only what is played, so then a second engine looks ahead."""
        if not self._follower.traced:
            return self._follower
        self._scout = self._scout or EngineSync(self.record, self.setup, None, listen=False)
        return self._scout
