"""Pass a game between `check` and the process of the rules, in as few messages as possible.

A message costs more than a firing. So the rules go on by themselves for as long as they need no
news of the mines: while they only assert facts, or place flags that one or two numbers force.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import permutations
from typing import Any, cast

from agent.check.probes import Metered
from agent.engine.api import Engine
from agent.engine.options import Options, impossible
from agent.engine.worker import Host, SubprocessRules, portable_slots
from agent.game.firing import Firing
from agent.game.game import Game
from agent.game.minefield import Minefield
from agent.game.position import Position
from agent.play.sync import endless, most_idle
from rules.kit.board import TOTAL, Board, Clue
from rules.kit.facts import FLAGGED_MINE, UNKNOWN
from rules.kit.geometry import Grid, Neighbours
from rules.kit.hooks import Conclusion, Derived
from rules.kit.layouts import Contradiction

_MOST_FIRINGS = 200  # in one message
_KEY = -1  # of the engine in the child

Packed = tuple[Any, ...]  # Plain tuples pickle many times faster than objects.
Reply = tuple[list[Packed], bool, float]  # the firings, whether the rules stalled, and the seconds

_new = tuple.__new__


class Relay:
    """One game, played by rules that `metered` has loaded. If `timed`, it counts `seconds`."""

    def __init__(self, options: Options, minefield: Minefield, timed: bool = False) -> None:
        self.game = Game(minefield)
        self.game.course = options.course
        self.seconds = 0.0
        self._options, self._timed = options, timed

    def firings(self) -> Iterator[Firing]:
        """Yield each firing. Play it in `game` before you take the next."""
        game, options = self.game, self._options
        rules, grid = cast(SubprocessRules, options.rules), game.grid
        seen = grid.rows, grid.cols, game.mines, tuple(game.status)
        how = options.budget, game.course, options.disabled, self._timed
        request: tuple[Any, ...] = _begin, seen, *how
        idle, most, stalled = 0, most_idle(len(game.status)), False
        while not (stalled or game.outcome):
            try:
                packed, stalled, seconds = rules.on_host(*request, not rules.has_hung)
            except Contradiction as error:
                raise impossible(error, grid) from None
            self.seconds += seconds
            for each in packed:
                yield (firing := _unpack(each, grid))
                idle = 0 if firing.squares else idle + firing.changed_facts
                if idle > most:
                    raise endless(rules, firing, most)
                request = _go_on, dict(game.turns[-1].changes)

    def play_to_end(self) -> float:
        """Play without looking at the moves, and return the seconds."""
        for firing in self.firings():
            self.game.play(firing)
        return self.seconds


def settled_by(
    numbers: Iterable[int], status: Sequence[int], around: Neighbours
) -> dict[int, bool]:
    """Return the unknowns that these numbers settle, alone or as a pair, with True for a mine.

    The child calls it too. So it is not in `agent.proofs`, where a call would count as borrowing.
    """
    settled, clues = {}, []
    for number in numbers:
        if number != TOTAL and (missing := status[number]) >= 0:
            unknowns = set()
            for square in around[number]:
                if status[square] == UNKNOWN:
                    unknowns.add(square)
                elif status[square] == FLAGGED_MINE:
                    missing -= 1
            if missing in (0, len(unknowns)):
                settled.update(dict.fromkeys(unknowns, missing > 0))
            clues.append((unknowns, missing))
    if len(clues) == 2:
        for (a, a_needs), (b, b_needs) in permutations(clues):
            if b_needs - a_needs == len(b - a):
                settled |= dict.fromkeys(b - a, True) | dict.fromkeys(a - b, False)
    return settled


def _unpack(packed: Packed, grid: Grid) -> Firing:
    rule, facts, premises, borrowed, changed_facts, conclusions, derived = packed
    firing = Firing(rule, facts, premises, grid)
    firing.borrowed, firing.changed_facts = borrowed, changed_facts
    for mines, safe, clues, *rest in conclusions:
        firing.conclusions.append(_new(Conclusion, (mines, safe, _clues(clues), *rest)))
    if derived:
        firing.derived = tuple([_new(Derived, (*fact, _clues(clues))) for *fact, clues in derived])
    return firing


def _clues(packed: list[Packed]) -> tuple[Clue, ...]:
    return tuple([_new(Clue, each) for each in packed])


# The child's side.


def _pack(firing: Firing) -> Packed:
    conclusions = [(*c[:2], [*map(tuple, c.clues)], *c[3:]) for c in firing.conclusions]
    derived = [
        (fact, template, portable_slots(slots), [*map(tuple, clues)])
        for fact, template, slots, clues in firing.derived
    ]
    head = firing.rule, firing.facts, firing.premises, firing.borrowed, firing.changed_facts
    return *head, conclusions, derived


def _begin(
    host: Host,
    seen: Packed,
    budget: int,
    course: bool,
    disabled: Collection[str],
    timed: bool,
    ahead: bool,
) -> Reply:
    rules = cast(Metered, host.rules)
    host.engines.clear()
    board = Board.of(Position(*seen), budget, course)
    rules.timed = timed
    rules.start_clock()
    engine = host.engines[_KEY] = rules.start(board, disabled, "indexed")
    return _fire(host, engine, ahead)


def _go_on(host: Host, changes: Mapping[int, int], ahead: bool) -> Reply:
    engine = host.engines[_KEY]
    cast(Metered, host.rules).start_clock()
    if changes:
        engine.tell(changes)
    return _fire(host, engine, ahead)


def _fire(host: Host, engine: Engine, ahead: bool) -> Reply:
    """Fire until the rules stall, or until the parent must say what the last firing changed."""
    rules, board, firings = cast(Metered, host.rules), engine.board, list[Firing]()
    while firing := host.fire_logged(engine):
        host.log.start_firing("")
        firings.append(rules.note_borrowing(firing))
        flags = _forced_flags(firing, board) if firing.conclusions else {}
        if flags is None or not ahead or len(firings) == _MOST_FIRINGS:
            break
        if flags:
            engine.tell(flags)
    seconds = rules.read_clock()
    return list(map(_pack, firings)), firing is None, seconds


def _forced_flags(firing: Firing, board: Board) -> dict[int, int] | None:
    """Return what the firing will change, or None if that depends on the mines or ends the game."""
    status = board.status
    for each in firing.conclusions:
        if each.safe and any(status[square] < 0 for square in each.safe):
            return None
    flags = dict.fromkeys(firing.targets(status), FLAGGED_MINE)
    forced = settled_by(firing.premises, status, board.neighbours)
    return flags if all(map(forced.get, flags)) and len(flags) < board.unknowns_left else None
