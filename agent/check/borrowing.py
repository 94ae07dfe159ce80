"""Sees when a rule file uses the built-in solver, by whatever road it gets there.

Every road ends in the action of a built-in rule, or in a function of the counter, the guesser
or the prover. In the process that runs the file, each of those is wrapped to say that it ran.
"""

import sys
from collections.abc import Callable, Iterator
from functools import wraps
from importlib import import_module
from inspect import isfunction
from pkgutil import walk_packages
from typing import Any

from experta import Rule

from rules import TECHNIQUES
from rules.kit.base import rule_name
from rules.kit.hooks import Hooks
from rules.kit.layouts import odds_of

_SOLVER = ("rules.odds", "rules.kit.layouts", "agent.proofs")
_KNOWN_AS = {odds_of.__qualname__: "odds"}

# What holds a function, the attribute that it is, and its name in a report.
Door = tuple[Any, str, str]


class Tripwires:
    """Make one at most in a process: it changes the `rules` package for good."""

    def __init__(self) -> None:
        self._tripped: dict[str, None] = {}
        self._inside = False
        wired: dict[int, Callable[..., Any]] = {}
        doors = [door for name in TECHNIQUES for door in _doors_of(name)] + list(_solver_doors())
        for holder, attribute, name in doors:
            function = getattr(holder, attribute)
            wired[id(function)] = self._wire(function, name)
            setattr(holder, attribute, wired[id(function)])
        for name, module in list(sys.modules.items()):
            if name.partition(".")[0] in ("agent", "rules"):  # those that imported one by name
                held = vars(module)
                held.update({k: wired[id(v)] for k, v in held.items() if id(v) in wired})

    def take(self) -> tuple[str, ...]:
        """The names of those that were called from outside the solver, since the last time."""
        tripped, self._tripped = tuple(self._tripped), {}
        return tripped

    def _wire(self, function: Callable[..., Any], name: str) -> Callable[..., Any]:
        @wraps(function)
        def wired(*arguments: Any, **named: Any) -> Any:
            if self._inside:
                return function(*arguments, **named)
            self._tripped[name], self._inside = None, True
            try:
                return function(*arguments, **named)
            finally:
                self._inside = False

        return wired


def names_of(technique: str) -> set[str]:
    """The built-in rules and functions that are this technique."""
    return {name for _, _, name in _doors_of(technique)}


def _doors_of(technique: str) -> Iterator[Door]:
    """What acts for it. What its patterns call runs for rules that never fire, and is left."""
    rules = TECHNIQUES[technique]
    for attribute, member in vars(rules).items():
        if isinstance(member, Rule):
            yield member, "_wrapped", rule_name(member)
        elif isfunction(member):
            yield rules, attribute, _name(member)
    module = sys.modules[rules.__module__]
    for attribute, member in _own(module):
        if isfunction(member) and Hooks in member.__annotations__.values():
            yield module, attribute, _name(member)


def _solver_doors() -> Iterator[Door]:
    for top in map(import_module, _SOLVER):
        below = walk_packages(getattr(top, "__path__", []), f"{top.__name__}.")
        for module in (top, *(import_module(each.name) for each in below)):
            for attribute, member in _own(module):
                if isfunction(member):
                    yield module, attribute, _name(member)
                elif isinstance(member, type):
                    for name, method in vars(member).items():
                        if isfunction(method) and not name.startswith("_"):
                            yield member, name, _name(method)


def _own(module: Any) -> Iterator[tuple[str, Any]]:
    for attribute, member in vars(module).items():
        if getattr(member, "__module__", None) == module.__name__ and attribute[0] != "_":
            yield attribute, member


def _name(function: Callable[..., Any]) -> str:
    name = function.__qualname__
    return _KNOWN_AS.get(name) or name.replace("._", ".").replace("_", "-")
