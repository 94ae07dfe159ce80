"""Follow a wrong move back through the facts that it rested on, to the rule that is at fault."""

from collections.abc import Collection
from typing import NamedTuple

from agent.game.facts import fact_text
from agent.game.firing import Firing
from rules.kit.hooks import Derived
from rules.kit.words import count


class Derivation(NamedTuple):
    """A fact that a rule asserted."""

    rule: str
    fact: Derived
    parents: tuple[int, ...]  # the indexes of the derivations whose facts the rule matched
    team: frozenset[str]  # this rule, and all the rules behind those facts


class Blame(NamedTuple):
    """Who is behind one wrong move."""

    rule: str  # the first rule to assert a false Group, or else the rule that moved
    derived_by: tuple[str, ...]  # the rules that asserted the move's facts, earliest first
    suspects: frozenset[str]  # One of these rules has the mistake.
    doubted: frozenset[str]  # the suspects whose facts do not seem to be true
    facts: tuple[str, ...]  # a sentence on each fact that led to the mistake


class Derivations:
    """The facts that the rules have asserted in one game."""

    def __init__(self) -> None:
        self._all: list[Derivation] = []
        self._latest: dict[int, int] = {}  # by fact number. A modified fact keeps its number.

    def team(self, firing: Firing) -> frozenset[str]:
        """Return the firing's rule, and all the rules behind the facts that it matched."""
        team = frozenset([firing.rule])
        for at in self.parents(firing) if self._all else ():
            team |= self._all[at].team
        return team

    def add(self, firing: Firing) -> None:
        parents, team = self.parents(firing), self.team(firing)
        for fact in firing.derived:
            self._latest[fact.fact] = len(self._all)
            self._all.append(Derivation(firing.rule, fact, parents, team))

    def blame(self, firing: Firing, mines: Collection[int]) -> Blame:
        """Return the blame for a firing whose move loses if the mines lie on these squares.

        A Group can be tested against the mines. The meaning of a fact of the student's own design
        can only be guessed, so the rule that asserted it stays a suspect.
        """
        chain = self._behind(self.parents(firing))
        derived_by = tuple(dict.fromkeys(each.rule for each in chain))
        rule, last = firing.rule, []
        for each in chain:
            if (held := _mines_against(each.fact, mines)) is not None:
                false = f"That is false: here those squares hold {count(held, 'mine')}."
                rule, chain, last = each.rule, self._behind(each.parents), [f"{_say(each)} {false}"]
                break
        claims = [each for each in chain if _is_own_claim(each.fact)]
        suspects = frozenset([rule, *(each.rule for each in claims)])
        doubted = frozenset(each.rule for each in claims if not _seems_true(each.fact, mines))
        return Blame(rule, derived_by, suspects, doubted, (*map(_say, chain), *last))

    def parents(self, firing: Firing) -> tuple[int, ...]:
        return tuple([self._latest[fact] for fact in firing.facts if fact in self._latest])

    def _behind(self, parents: Collection[int]) -> list[Derivation]:
        """Return these derivations and all that they rest on, earliest first."""
        found, pending = set[int](), [*parents]
        while pending:
            if (at := pending.pop()) not in found:
                found.add(at)
                pending += self._all[at].parents
        return [self._all[at] for at in sorted(found)]


def _say(derivation: Derivation) -> str:
    fact = derivation.fact
    return f"{derivation.rule} asserted {fact_text(fact.template, fact.slots)}."


def _group(fact: Derived) -> tuple[Collection[object], int, int] | None:
    match fact.template, fact.slots:
        case "Group", {"squares": [*squares], "least": int(least), "most": int(most)}:
            return squares, least, most
    return None


def _mines_against(fact: Derived, mines: Collection[int]) -> int | None:
    """If the fact is a false Group, return the number of mines that its squares really hold."""
    if not (group := _group(fact)):
        return None
    squares, least, most = group
    held = sum(mine in squares for mine in mines)
    return None if least <= held <= most else held


def _seems_true(fact: Derived, mines: Collection[int]) -> bool:
    """True if the fact has one list, and a number that equals the mines on those squares."""
    lists = [value for value in fact.slots.values() if isinstance(value, tuple)]
    numbers = [value for value in fact.slots.values() if type(value) is int]
    return len(lists) == 1 and sum(mine in lists[0] for mine in mines) in numbers


def _is_own_claim(fact: Derived) -> bool:
    """True if the fact is no Group, and may say something about squares, unlike (phase start)."""
    lists = (value for value in fact.slots.values() if isinstance(value, tuple))
    has_ids = any(type(item) is int for items in lists for item in items)
    return not _group(fact) and (bool(fact.clues) or has_ids)
