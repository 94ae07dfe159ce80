"""Says why a rule is not the one that fires."""

import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from agent.debug.names import rule_named
from agent.engine.api import Activation, Condition, Engine, FactRecord, Miss
from agent.engine.options import Options
from agent.errors import MinesweeperError
from agent.game.firing import Firing
from agent.play.session import Session
from rules.kit.facts import Group, MineSquare
from rules.kit.geometry import Grid
from rules.kit.words import count, listing, places

_MOST_READ = 200_000  # activations, over all the firings before which the agenda is read
_MOST_MATCHED = 30  # firings before which the rule is matched condition by condition


class Past(NamedTuple):
    """What is known of the game so far."""

    firings: Sequence[Firing] = ()  # of the rule
    outcome: str | None = None
    passed_over: tuple[int, str] | None = None  # a step at which it waited, and what fired
    blocks: Sequence[int] = ()  # the condition that stopped it, after 0, 1, 2... firings

    @property
    def nearest(self) -> int:
        """After how many firings it came nearest to firing."""
        if self.firings or self.passed_over:
            return (self.passed_over or [self.firings[0].step])[0] - 1
        return self.blocks.index(max(self.blocks)) if self.blocks else 0


@dataclass(frozen=True)
class Verdict:
    """`facts` are those of the nearest miss, or else of a whole match."""

    rule: str
    file: str
    state: str  # blocked, off, fired, outranked, halted, over or next
    activations: int
    conditions: tuple[Condition, ...]
    miss: Miss | None
    facts: tuple[FactRecord, ...]
    why: str

    @property
    def blocked_by(self) -> int | None:
        return _first_empty(self.conditions)

    @property
    def squares(self) -> list[int]:
        """Those that its `MineSquare` facts stand for."""
        ids = [fact.slots["id"] for fact in self.facts if fact.template == MineSquare.__name__]
        return [square for square in dict.fromkeys(ids) if isinstance(square, int)]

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


def run_watching(session: Session, rule: str, firings: int | None = None) -> Past:
    """Fire so many rules, or all that will, and see how near this one comes to firing."""
    most_matched = min(_MOST_MATCHED, _MOST_READ // len(session.game.status))
    passed_over, blocks, fired, read = None, list[int](), False, 0
    for step in range(sys.maxsize if firings is None else firings):
        follow = not (fired or passed_over or session.outcome) and read < _MOST_READ
        agenda = session.engine.agenda() if follow else []
        waits, read = any(each.rule == rule for each in agenda), read + len(agenda)
        if follow and not waits and step == len(blocks) < most_matched:
            with suppress(MinesweeperError):
                blocks.append(_first_empty(session.engine.matching(rule).conditions) or 0)
        if not (firing := session.step()):
            break
        fired = fired or firing.rule == rule
        if waits and not fired:
            passed_over = firing.step, firing.rule
    return past_of(session, rule)._replace(passed_over=passed_over, blocks=blocks)


def _first_empty(conditions: Sequence[Condition]) -> int | None:
    return next((index for index, each in enumerate(conditions) if not each.matches), None)


def past_of(session: Session, rule: str) -> Past:
    return Past([firing for firing in session.firings if firing.rule == rule], session.outcome)


def why_not_now(session: Session, name: str, square: int | None = None) -> Verdict:
    rule = rule_named(name, session.setup.rules)
    return why_not(session.engine, session.setup, rule, square, past_of(session, rule))


def why_not(engine: Engine, setup: Options, rule: str, square: int | None, past: Past) -> Verdict:
    """With a square, only matches count that hold its fact, or one that has it as an unknown."""
    grid, facts = engine.board.grid, {record.fact: record for record in engine.facts()}
    about = None if square is None else {n for n, fact in facts.items() if _is_about(fact, square)}
    conditions, complete, miss, file = engine.matching(rule, about)
    agenda, whole = engine.agenda(), set(map(_key, complete))
    own = [w for w in agenda if w.rule == rule and (about is None or _key(w.facts) in whole)]
    shown = miss.facts if miss else own[0].facts if own else complete[0] if complete else ()
    records = tuple(facts[number] for number in dict.fromkeys(shown) if number and number in facts)
    subject, where = _naming(records, grid), "" if square is None else f" on {grid.pair(square)}"
    if miss and len(set(shown)) < len(shown):
        subject += " (one fact, in two conditions)"
    if not complete:
        state, why = "blocked", _blocked(conditions, miss, subject, where)
    else:
        matches = f"{rule} matches {subject or 'with no fact'}{_others(len(complete) - 1)}"
        state, cause = _standing(engine, own, agenda, rule in setup.disabled, past)
        why = f"{matches}, {cause}."
        if all(len(set(match)) < len(match) for match in complete):
            why += " In each match, two patterns have the same fact."
    if rule in setup.disabled and not complete:
        state, why = "off", f"{rule} is switched off, and would not match anyway. {why}"
    why = " ".join([why, *_history(past, conditions, square is not None)])
    return Verdict(
        rule, file or setup.rules.source, state, len(own), conditions, miss, records, why
    )


def _key(facts: Iterable[int]) -> frozenset[int]:
    return frozenset(facts) - {0}  # the initial fact, which stands in for no pattern


def unknowns_of(fact: FactRecord) -> list[int]:
    slot = {MineSquare.__name__: "surroundingUnknowns", Group.__name__: "squares"}
    squares = fact.slots.get(slot.get(fact.template, ""))
    return [each for each in squares if type(each) is int] if isinstance(squares, tuple) else []


def _is_about(fact: FactRecord, square: int) -> bool:
    is_it = fact.template == MineSquare.__name__ and fact.slots["id"] == square
    return is_it or square in unknowns_of(fact)


def _naming(facts: Sequence[FactRecord], grid: Grid) -> str:
    def name(fact: FactRecord) -> str:
        if fact.template == MineSquare.__name__ and isinstance(square := fact.slots["id"], int):
            return f"square {square} at {grid.pair(square)}"
        if squares := unknowns_of(fact):
            return f"the group on {places(squares, grid)}"
        return f"f-{fact.fact} ({fact.template})"

    return listing(list(map(name, facts)), len(facts)) if facts else ""


def _others(number: int) -> str:
    return f", and in {count(number, 'other way')}" if number else ""


def _blocked(conditions: Sequence[Condition], miss: Miss | None, subject: str, where: str) -> str:
    line = next((condition.line for condition in conditions if not condition.matches), 0)
    why = f"No match{where} gets past {f'line {line}' if line else 'its conditions'}."
    if not miss:
        return why
    values = ", ".join(f"`{name}` is {value}" for name, value in miss.values)
    cause = "; ".join(filter(None, [values, miss.remark]))
    fails = f"`{miss.part}`{f' on line {miss.line}' if miss.line not in (0, line) else ''} fails"
    if subject:
        return f"{why} The nearest miss is {subject}: {f'{cause}, so ' if cause else ''}{fails}."
    return f"{why} {fails}{f': {cause}' if cause else ''}."


def _standing(
    engine: Engine, own: Sequence[Activation], agenda: Sequence[Activation], off: bool, past: Past
) -> tuple[str, str]:
    """The state of a rule that matches, and the rest of a sentence that says so."""
    if off:
        return "off", "but is switched off"
    if not own:
        return "fired", "but has fired already: a rule fires once on the same facts"
    if past.outcome:
        return "over", f"but the game is {past.outcome}"
    if engine.halted:
        return "halted", "but a rule has called halt"
    first, mine = agenda[0], own[0]
    if first == mine:
        return "next", "and fires next"
    ahead = f"it waits behind {count(agenda.index(mine), 'activation')}"
    cause = f"salience {first.salience} against its {mine.salience}"
    if first.salience == mine.salience:
        cause = "the same salience, but comes first among equals"
    return "outranked", f"but is outranked: {ahead}, and {first.rule}, the next, has {cause}"


def _history(past: Past, conditions: Sequence[Condition], narrowed: bool) -> Iterable[str]:
    blocked_by = _first_empty(conditions)
    if past.outcome and blocked_by is not None:
        yield f"The game is {past.outcome}."
    if firings := past.firings:
        idle = not any(firing.squares or firing.derived for firing in firings)
        times = f"{count(len(firings), 'time')}{' and made no move' if idle else ''}"
        yield f"It has fired {times}; the last was firing {firings[-1].step}."
    elif blocked_by is None or narrowed:
        return
    elif past.passed_over:
        step, other = past.passed_over
        yield f"It did match before firing {step}, but was outranked by {other}, and never fired."
    elif (furthest := max(past.blocks, default=0)) > blocked_by:
        when = f"after {count(past.nearest, 'firing')}" if past.nearest else "at the start"
        yield f"It got further {when}, as far as line {conditions[furthest].line}."
