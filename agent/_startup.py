"""What must happen before the rest of the program is imported.

`import agent` has to import our `rules` package at once, because that makes experta importable
for the caller too. It takes a noticeable time, and the command's `main` is not running yet. So
this module answers Ctrl-C until then, but only when the process is the `minesweeper` command.
"""

import gc
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from importlib.util import find_spec
from typing import NoReturn

BAD_INPUT, INTERRUPTED = 2, 130

# A process of our own looks for garbage after this many new objects. With Python's default of 700,
# a long game or a check spends a fifth of its time on that.
_GARBAGE_THRESHOLD = 20_000
WORKER_OPTION = "minesweeper-worker"  # Python is started with -X and this, to make a worker.

is_lean = WORKER_OPTION in sys._xoptions  # True while `import agent` leaves out the public names


@contextmanager
def raising_keyboard_interrupt() -> Iterator[None]:
    """Let Ctrl-C raise KeyboardInterrupt as usual, so that a running command can tidy up."""
    if signal.getsignal(signal.SIGINT) is not _on_ctrl_c:
        yield
        return
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, _on_ctrl_c)


def _is_command() -> bool:
    """Return whether Python was started as `minesweeper` or as `python -m agent`."""
    program = "".join(sys.orig_argv[-len(sys.argv) :][:1])
    if sys.argv[:1] == ["-m"]:  # Python sets this while it imports the module's package.
        return program in ("agent", "-magent")
    is_script = sys.argv[:1] == [program]
    return is_script and os.path.basename(program) in ("minesweeper", "minesweeper.exe")


def _on_ctrl_c(*_: object) -> None:
    # An exception would not do: during an import, Python may print it and carry on.
    _exit_now("interrupted", INTERRUPTED)


def _exit_now(message: str, status: int) -> NoReturn:
    with suppress(OSError):
        os.write(2, os.fsencode(f"minesweeper: {message}\n"))
    os._exit(status)


def _import_rules() -> None:
    spec = None if "rules" in sys.modules else find_spec("rules")
    file = spec and spec.origin
    if file and not os.path.isdir(os.path.join(os.path.dirname(file), "kit")):
        message = (
            f"{file} hides this program's own package `rules`. Rename it, or use the "
            "`minesweeper` command, which does not import from the current folder."
        )
        if _is_command():
            _exit_now(message, BAD_INPUT)
        raise ImportError(message)
    import_module("rules")


if is_lean or _is_command():
    gc.set_threshold(_GARBAGE_THRESHOLD)
# A background job is started with Ctrl-C ignored, and it must stay so.
if _is_command() and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
    signal.signal(signal.SIGINT, _on_ctrl_c)
_import_rules()
