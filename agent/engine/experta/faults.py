"""Turns an exception in a user's rules into an error that names the line and a likely fix."""

import builtins
import re
import traceback
from types import FrameType

from experta import Fact

import rules
from agent.engine.api import did_you_mean
from agent.errors import RuleError, place_of

_KEYWORD = re.compile(r"unexpected keyword argument '(\w+)'")


def fault(source: str, error: BaseException, rule: str = "", text: str = "") -> RuleError:
    """Return the error for an exception, placed at the last line of the file `source` that ran.

    `text` is the content of that file, if the exception came while it was being loaded.
    """
    frames = traceback.walk_tb(error.__traceback__)
    own = [(frame, line) for frame, line in frames if frame.f_code.co_filename == source]
    frame, line = own[-1] if own else (None, None)
    if line and (keyword := _KEYWORD.search(str(error))):  # Python names the call's first line.
        lines = enumerate(text.split("\n")[line - 1 :], line)
        line = next((n for n, each in lines if re.search(rf"\b{keyword[1]}\s*=", each)), line)
    cause = f"{type(error).__name__}: {error}" if str(error) else type(error).__name__
    if suggestion := _suggestion(error, frame):
        cause = f"{cause}; {suggestion}"
    return RuleError(f"{place_of(source, line)}: {f'in rule {rule}: ' if rule else ''}{cause}")


def _suggestion(error: BaseException, frame: FrameType | None) -> str:
    if frame is None or "Did you mean" in str(error):
        return ""
    if isinstance(error, NameError) and error.name:
        if error.name in rules.__all__:
            return f"add `from rules import {error.name}`"
        return did_you_mean(error.name, {*frame.f_locals, *frame.f_globals, *vars(builtins)})
    if isinstance(error, AttributeError) and error.name:
        if isinstance(error.obj, Fact) and error.name in error.obj:
            return f'write ["{error.name}"] to read a slot'
        return did_you_mean(error.name, [name for name in dir(error.obj) if name[0] != "_"])
    if isinstance(error, KeyError) and error.args and isinstance(error.args[0], str):
        facts = [value for value in frame.f_locals.values() if isinstance(value, Fact)]
        return did_you_mean(error.args[0], {str(slot) for fact in facts for slot in fact})
    if keyword := _KEYWORD.search(str(error)):
        known = ("salience", "safe", "mines", "why", "certain", "numbers", "total")
        return did_you_mean(keyword[1], set(known) - {keyword[1]})
    return ""
