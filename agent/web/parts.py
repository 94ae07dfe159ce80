"""What a part of the workbench is. Any module in this package with a `PART` is in use."""

import importlib
import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache

from flask import Response

from agent import web as package
from agent.formats.registry import Reading
from agent.web.tab import Tab

Json = dict[str, object]


@dataclass(frozen=True)
class Part:
    """The names of `actions` and `views` are shared by all parts. They read from `asked`.

    An action may change the tab, and what it returns is added to the state sent back. A view
    only looks. `state` goes with every state, under the part's name. `opened` hears of a file
    that has become the tab's board. `pause` is asked between firings while the engine runs,
    and stops it with a sentence. `script` is a module in `static/`, built on `page.js`.
    """

    name: str
    script: str = ""
    actions: Mapping[str, Callable[[Tab], Json | None]] = field(default_factory=dict)
    views: Mapping[str, Callable[[Tab], Json | Response]] = field(default_factory=dict)
    state: Callable[[Tab], object] | None = None
    opened: Callable[[Tab, Reading], None] = lambda tab, reading: None


@cache
def parts() -> tuple[Part, ...]:
    modules = pkgutil.iter_modules(package.__path__, f"{package.__name__}.")
    found = [getattr(importlib.import_module(module.name), "PART", None) for module in modules]
    return tuple(part for part in found if part)
