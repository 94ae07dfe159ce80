"""Loads a file of experta rules."""

import re
import sys
import weakref
from contextlib import ExitStack
from itertools import count
from types import ModuleType

from experta import KnowledgeEngine

from agent.engine.experta.compat import recording_watches
from agent.engine.experta.faults import fault
from agent.engine.experta.rule_set import ExpertaRules
from agent.engine.experta.written import Sources
from agent.errors import RuleError

_numbers = count()


def python_rules(name: str, text: str) -> ExpertaRules:
    """The rules of the one engine class that the file defines and does not subclass."""
    module = ModuleType(f"_rule_file_{next(_numbers)}")
    module.__file__ = name
    sys.modules[module.__name__] = module  # dataclasses and pickle look a class's module up
    watches = set[str]() if re.search(r"\b(un)?watch\s*(\(|as\b)", text) else None
    with ExitStack() as on_failure:
        on_failure.callback(sys.modules.pop, module.__name__, None)
        with recording_watches(watches):
            _run(module, name, text)
        rules = ExpertaRules(_engine_class(module, name), name, Sources(name, text), watches)
        weakref.finalize(rules, on_failure.pop_all().close)
    return rules


def _run(module: ModuleType, name: str, text: str) -> None:
    try:
        exec(compile(text, name, "exec"), vars(module))
    except SyntaxError as error:
        if error.lineno is None:  # experta raises it too
            raise fault(name, error) from error
        raise RuleError(f"{name}, line {error.lineno}: syntax error: {error.msg}") from None
    except (Exception, SystemExit) as error:
        raise fault(name, error, text=text) from error


def _engine_class(module: ModuleType, name: str) -> type[KnowledgeEngine]:
    defined = [
        value
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, KnowledgeEngine)
        if value.__module__ == module.__name__
    ]
    final = {a for a in defined if not any(b is not a and issubclass(b, a) for b in defined)}
    if not final:
        raise RuleError(f"{name}: no rules found; put them in a subclass of rules.Agent")
    if len(final) > 1:
        names = ", ".join(sorted(engine.__name__ for engine in final))
        raise RuleError(f"{name}: which rule set is meant? Add `class All({names}): pass`")
    return final.pop()
