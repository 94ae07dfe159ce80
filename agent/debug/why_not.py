"""Explains why a rule does not fire."""

import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from agent.debug import nearest
from agent.debug.experta_probe import ExpertaProbe
from agent.debug.nearest import MatchCount, Matching, Miss, Probe
from agent.engine.api import Activation, Engine, FactRecord, RuleSet, did_you_mean
from agent.engine.experta.engine import ExpertaEngine
from agent.engine.options import Options
from agent.engine.worker import on_engine
from agent.errors import BadInput, MinesweeperError
from agent.game.facts import fact_text, squares_in
from agent.game.firing import Firing
from rules.kit.facts import Group, MineSquare
from rules.kit.geometry import Grid
from rules.kit.words import count, listing, places

_MOST_READ = 200_000  # activations that `run_watching` reads from the agenda, in all
_MOST_MATCHED = 30  # firings before which `run_watching` matches the rule's conditions


class Playable(Protocol):
    """A game that the rules can play, such as a `Session`."""

    @property
    def engine(self) -> Engine: ...

    @property
    def outcome(self) -> str | None: ...

    @property
    def firings(self) -> Sequence[Firing]: ...

    def step(self) -> Firing | None: ...


class Past(NamedTuple):
    """What one rule has done in the game so far."""

    firings: Sequence[Firing] = ()  # of that rule
    outcome: str | None = None  # of the game
    passed_over: tuple[int, str] | None = None  # a step at which it matched, and what fired
    blocks: Sequence[int] = ()  # the index of the condition that stopped it, after 0, 1... firings

    @property
    def nearest(self) -> int:
        """The number of firings after which the rule came nearest to firing."""
        if self.passed_over:
            return self.passed_over[0] - 1
        if self.firings:
            return self.firings[0].step - 1
        return self.blocks.index(max(self.blocks)) if self.blocks else 0


@dataclass(frozen=True)
class Verdict:
    """The answer to why-not. docs/debugging.md explains its fields."""

    rule: str
    file: str
    state: str  # blocked, off, fired, outranked, halted, over or next
    activations: int
    conditions: tuple[MatchCount, ...]
    miss: Miss | None
    facts: tuple[FactRecord, ...]  # of the nearest miss, or else of a whole match
    why: str

    @property
    def blocked_by(self) -> int | None:
        return _first_empty(self.conditions)

    def marked(self, grid: Grid) -> list[int]:
        """Return the squares to mark on the board: its own, or else those that its facts list."""
        return self.squares or [s for fact in self.facts for s in squares_in(fact.slots, grid)]

    @property
    def squares(self) -> list[int]:
        """The ids of the squares among its facts."""
        ids = map(_square_of, self.facts)
        return [square for square in dict.fromkeys(ids) if square is not None]

    def to_json(self, grid: Grid) -> dict[str, object]:
        miss = self.miss and {
            "text": self.miss.part,
            "line": self.miss.line,
            "values": dict(self.miss.values),
            "squares": list(map(grid.pair, self.squares)),
            "facts": list(self.miss.facts),
        }
        return {
            "rule": self.rule,
            "file": self.file,
            "state": self.state,
            "activations": self.activations,
            "conditions": [condition._asdict() for condition in self.conditions],
            "blocked_by": self.blocked_by,
            "miss": miss,
            "why": self.why,
        }


def rule_named(name: str, rules: RuleSet) -> str:
    """Return the name of the rule that a user means. `all_safe` means `all-safe`."""
    known = rules.descriptions
    for spelling in (name, name.replace("_", "-"), name.removeprefix("MAIN::")):
        if spelling in known:
            return spelling
    advice = did_you_mean(name, known) or f"the rules are {', '.join(known)}"
    raise BadInput(f"there is no rule named {name} in {rules.source}; {advice}")


def past_of(game: Playable, rule: str) -> Past:
    return Past([firing for firing in game.firings if firing.rule == rule], game.outcome)


def run_watching(game: Playable, rule: str, firings: int | None = None) -> Past:
    """Play this many firings, or until the rules stop, and note how far the rule gets."""
    most_matched = min(_MOST_MATCHED, _MOST_READ // len(game.engine.board.status))
    passed_over, blocks, fired, read = None, list[int](), False, 0
    for step in range(sys.maxsize if firings is None else firings):
        watching = not (fired or passed_over or game.outcome) and read < _MOST_READ
        agenda = game.engine.agenda() if watching else []
        waits, read = any(each.rule == rule for each in agenda), read + len(agenda)
        if watching and not waits and step == len(blocks) < most_matched:
            with suppress(MinesweeperError):
                blocks.append(on_engine(game.engine, _first_blocked, rule) or 0)
        if not (firing := game.step()):
            break
        fired = fired or firing.rule == rule
        if waits and not fired:
            passed_over = firing.step, firing.rule
    return past_of(game, rule)._replace(passed_over=passed_over, blocks=blocks)


def why_not(engine: Engine, options: Options, rule: str, square: int | None, past: Past) -> Verdict:
    """Say why the rule does not fire now. The engine is not changed, and may be in any process.

    With a square, a match counts only if it holds that square's fact, or a fact that lists the
    square, as a number lists its unknowns.
    """
    grid, facts = engine.board.grid, {record.fact: record for record in engine.facts()}
    about = None
    if square is not None:
        about = {number for number, fact in facts.items() if _is_about(fact, square, grid)}
    conditions, complete, miss, file = on_engine(engine, matching, rule, about)
    agenda, whole = engine.agenda(), set(map(_key, complete))
    own = [a for a in agenda if a.rule == rule and (about is None or _key(a.facts) in whole)]
    shown = miss.facts if miss else own[0].facts if own else complete[0] if complete else ()
    records = tuple(facts[number] for number in dict.fromkeys(shown) if number and number in facts)
    subject, is_off = _name_facts(records, grid), rule in options.disabled
    if miss:
        if len(set(shown)) < len(shown):
            subject += " (the same fact in two conditions)"
        where = "" if square is None else f" on {grid.pair(square)}"
        state, why = "off" if is_off else "blocked", _explain_miss(conditions, miss, subject, where)
        if is_off:
            why = f"{rule} is switched off, and it would not match if it were on. {why}"
    else:
        others = f", and in {count(len(complete) - 1, 'other way')}" if complete[1:] else ""
        state, cause = _explain_wait(engine, own, agenda, is_off, past)
        why = f"{rule} matches {subject or 'without any fact'}{others}. {cause}"
        if all(len(set(match)) < len(match) for match in complete):
            why += " In every match, two patterns hold the same fact."
    why = " ".join([why, *_explain_past(past, conditions, square is not None)])
    file = file or options.rules.source
    return Verdict(rule, file, state, len(own), conditions, miss, records, why)


def matching(engine: Engine, rule: str, about: Collection[int] | None = None) -> Matching:
    """Return how far a rule's conditions get. It must run in the engine's own process."""
    with closing(_probe(engine, rule)) as probe:
        facts = {record.fact: record for record in engine.facts()}
        return nearest.match(probe, facts, about, engine.board.grid)


def _first_blocked(engine: Engine, rule: str) -> int | None:
    with closing(_probe(engine, rule)) as probe:
        return nearest.first_blocked(probe)


def _probe(engine: Engine, rule: str) -> Probe:
    if isinstance(engine, ExpertaEngine):
        return ExpertaProbe(engine, rule)
    from agent.debug.clips_probe import ClipsProbe  # These two need the clips extra.
    from agent.engine.clips.engine import ClipsEngine

    assert isinstance(engine, ClipsEngine)
    return ClipsProbe(engine, rule)


def _first_empty(conditions: Sequence[MatchCount]) -> int | None:
    return next((index for index, each in enumerate(conditions) if not each.matches), None)


def _key(facts: Iterable[int]) -> frozenset[int]:
    return frozenset(facts) - {0}  # experta adds f-0 to some activations, though no pattern has it


def _square_of(fact: FactRecord) -> int | None:
    square = fact.slots.get("id") if fact.template == MineSquare.__name__ else None
    return square if isinstance(square, int) else None


def _is_about(fact: FactRecord, square: int, grid: Grid) -> bool:
    return square == _square_of(fact) or square in squares_in(fact.slots, grid)


def _name_facts(facts: Sequence[FactRecord], grid: Grid) -> str:
    def name(fact: FactRecord) -> str:
        if (square := _square_of(fact)) is not None:
            return f"square {square} at {grid.pair(square)}"
        if fact.template == Group.__name__ and (squares := squares_in(fact.slots, grid)):
            return f"the group on {places(squares, grid)}"
        return f"f-{fact.fact} {fact_text(fact.template, fact.slots)}"

    return listing(list(map(name, facts)), len(facts)) if facts else ""


def _explain_miss(conditions: Sequence[MatchCount], miss: Miss, subject: str, where: str) -> str:
    line = next(condition.line for condition in conditions if not condition.matches)
    why = f"No match{where} gets past {f'line {line}' if line else 'its conditions'}."
    values = ", ".join(f"`{name}` is {value}" for name, value in miss.values)
    cause = ", and ".join(filter(None, [values, miss.remark]))
    fails = f"`{miss.part}`{f' on line {miss.line}' if miss.line not in (0, line) else ''} fails"
    if subject:
        return f"{why} The nearest miss is {subject}: {f'{cause}, so ' if cause else ''}{fails}."
    return f"{why} {fails}{f' because {cause}' if cause else ''}."


def _explain_wait(
    engine: Engine, own: Sequence[Activation], agenda: Sequence[Activation], off: bool, past: Past
) -> tuple[str, str]:
    """Return the state of a rule that matches, and a sentence that explains it."""
    if off:
        return "off", "It could fire, but is switched off."
    if not own:
        return "fired", "It has fired already, and a rule fires only once on the same facts."
    if past.outcome:
        return "over", f"It does not fire because the game is {past.outcome}."
    if engine.halted:
        return "halted", "It does not fire because a rule has called halt."
    first, mine = agenda[0], own[0]
    if first == mine:
        return "next", "It fires next."
    cause = f"its salience is {first.salience} and this rule's is {mine.salience}"
    if first.salience == mine.salience:
        cause = "it has the same salience and the engine breaks the tie for it"
    ahead = count(agenda.index(mine), "activation")
    return "outranked", f"It waits behind {ahead}. {first.rule} fires next, because {cause}."


def _explain_past(past: Past, conditions: Sequence[MatchCount], narrowed: bool) -> Iterator[str]:
    blocked_by = _first_empty(conditions)
    if past.outcome and blocked_by is not None:
        yield f"The game is {past.outcome}."
    if firings := past.firings:
        idle = not any(firing.squares or firing.derived for firing in firings)
        times = f"{count(len(firings), 'time')}{' and made no move' if idle else ''}"
        yield f"It has fired {times}, most recently as firing {firings[-1].step}."
    elif blocked_by is None or narrowed:
        return
    elif past.passed_over:
        step, other = past.passed_over
        yield f"It did match before firing {step}, but was outranked by {other} and never fired."
    elif (furthest := max(past.blocks, default=0)) > blocked_by:
        when = f"after {count(past.nearest, 'firing')}" if past.nearest else "at the start"
        yield f"It got further {when}, as far as line {conditions[furthest].line}."
