"""Make a Python function a bot's program: python function_host.py FILE FUNCTION

It first answers "ready" to a line. After that it reads positions and writes moves, as any bot's
program does. If the function cannot be loaded, or fails, the answer is {"error": CAUSE}.

It imports nothing of ours. So it starts quickly, and the bot's folder may have its own `agent.py`.
"""

import json
import os
import sys
from collections.abc import Callable, Iterator, Set
from traceback import walk_tb
from types import ModuleType
from typing import Any


def main(name: str, function_name: str) -> None:
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # What the bot prints must not be taken for a move.
    sys.stdout = sys.stderr
    path = os.path.abspath(name)
    sys.argv, sys.path[0] = [name], os.path.dirname(path)
    function = None
    for line in requests:
        try:
            if function is None:
                function, answer = _load(path, function_name), '"ready"'
            else:
                request = json.loads(line)
                answer = _encode(function(request["board"], request["mines"]))
        except BaseException as error:
            answer = json.dumps({"error": _describe(error, name, path)})
        answers.write(f"{answer}\n".encode())
        answers.flush()


class _NoFunction(Exception):
    pass


def _load(path: str, name: str) -> Callable[[list[str], int], object]:
    module = ModuleType(os.path.splitext(os.path.basename(path))[0])
    module.__file__ = path
    sys.modules.setdefault(module.__name__, module)  # dataclasses and pickle look for it there.
    with open(path, "rb") as file:
        exec(compile(file.read(), path, "exec"), vars(module))
    function: Callable[[list[str], int], object] | None = getattr(module, name, None)
    if not callable(function):
        own = [
            key
            for key, value in vars(module).items()
            if callable(value) and getattr(value, "__module__", "") == module.__name__
        ]
        known = f". It has {', '.join(own)}" if own else ""
        raise _NoFunction(f"there is no function {name}{known}")
    return function


def _plain(value: Any) -> object:
    """Turn a value that JSON lacks, such as a NumPy integer or a set, into one that it has."""
    if hasattr(value, "tolist"):
        return value.tolist()
    return list(value) if isinstance(value, (Set, Iterator)) else repr(value)


_encode = json.JSONEncoder(default=_plain).encode


def _describe(error: BaseException, name: str, path: str) -> str:
    frames = walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == path]
    cause = f"{type(error).__name__}: {error}" if str(error) else type(error).__name__
    if isinstance(error, _NoFunction):
        cause = str(error)
    elif isinstance(error, SyntaxError) and error.filename == path:
        lines, cause = [error.lineno or 1], f"syntax error: {error.msg}"
    return f"{name}, line {lines[-1]}: {cause}" if lines else f"{name}: {cause}"


if __name__ == "__main__":
    main(*sys.argv[1:])
