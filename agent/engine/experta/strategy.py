"""Conflict resolution: experta's depth strategy, with every tie broken.

experta breaks ties differently from run to run. Here the higher salience goes first, then the
newer facts, then the rule's name, and then the values of its variables.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable
from operator import attrgetter

from experta import Fact, Rule, watchers
from experta.abstract import Strategy
from experta.activation import Activation
from experta.agenda import Agenda

_KEY = attrgetter("key")


def agenda_key(rule: Rule, fact_ids: Iterable[int]) -> tuple[int, list[int], int]:
    """Return the key of an activation of this branch of a rule. The greatest key fires first."""
    return rule.salience, sorted(fact_ids, reverse=True), rule.rank


class OrderedStrategy(Strategy):
    """Keeps the agenda sorted, with the activation that fires next at the end."""

    def update_agenda(
        self, agenda: Agenda, added: Collection[Activation], removed: Collection[Activation]
    ) -> None:
        if watchers.ACTIVATIONS.level:  # The base class only adds log lines.
            super().update_agenda(agenda, added, removed)
        else:
            self._update_agenda(agenda, added, removed)

    def _update_agenda(
        self, agenda: Agenda, added: Iterable[Activation], removed: Iterable[Activation]
    ) -> None:
        waiting = agenda.activations
        if removed and waiting:
            remove_from(waiting, removed)
        for activation in added:
            key = activation.key
            if not waiting or key > waiting[-1].key:  # Most new activations fire next.
                waiting.append(activation)
                continue
            index = bisect_right(waiting, key, key=_KEY)
            while index and waiting[index - 1].key == key:
                if _bindings(waiting[index - 1]) >= _bindings(activation):
                    break
                index -= 1
            waiting.insert(index, activation)


def remove_from(waiting: list[Activation], removed: Iterable[Activation]) -> None:
    """Remove these activations from a sorted agenda, if they are in it."""
    for activation in removed:
        key = activation.key
        if not waiting or key > waiting[-1].key:  # This one has just fired.
            continue
        index = bisect_left(waiting, key, key=_KEY)
        while index < len(waiting) and waiting[index].key == key:
            if waiting[index] is activation or waiting[index] == activation:
                del waiting[index]
                break
            index += 1


def _bindings(activation: Activation) -> list[tuple[str, str]]:
    return sorted(
        (name, f"{value.__factid__:020}" if isinstance(value, Fact) else repr(value))
        for name, value in activation.context.items()
        if not name.startswith("__")
    )
