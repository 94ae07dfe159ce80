"""Checks a rule file in its own process, so that a hang or a crash costs only that file.

This is no sandbox: the file runs with the user's rights.
"""

import multiprocessing
import os
import signal
from collections.abc import Sequence
from multiprocessing.connection import Connection

from agent.check.fields import Field
from agent.check.report import Report, check_rules
from agent.errors import MinesweeperError, RuleError
from agent.workers import follow_parent

_START_SECONDS = 60  # for Python to start and import the package
_GRACE_SECONDS = 2


def check_apart(rule_file: str, fields: Sequence[Field], timeout: float) -> Report:
    """Raises RuleError if the file fails, crashes, or spends `timeout` seconds on one field."""
    context = multiprocessing.get_context("spawn")
    here, there = context.Pipe(duplex=False)
    process = context.Process(target=_work, args=(rule_file, fields, timeout, there), daemon=True)
    process.start()
    there.close()
    doing, patience = "starting", float(_START_SECONDS)
    try:
        while here.poll(patience):
            message = here.recv()
            if isinstance(message, Report):
                return message
            if isinstance(message, MinesweeperError):
                raise RuleError(f"{message} (while {doing})" if "loading" not in doing else message)
            doing, patience = message, timeout + _GRACE_SECONDS
        raise RuleError(f"{rule_file}: {_too_slow(timeout)} (while {doing})")
    except EOFError:
        process.join()
        cause = f"it crashed Python, with exit status {process.exitcode}"
        raise RuleError(f"{rule_file}: {cause} (while {doing})") from None
    finally:
        process.kill()
        process.join()
        here.close()


def _too_slow(timeout: float) -> str:
    return f"no end after {timeout:g} s; --timeout allows longer"


def _work(rule_file: str, fields: Sequence[Field], timeout: float, parent: Connection) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # what rules print would bury the report
    follow_parent()

    def ring(*_: object) -> None:
        raise SystemExit(_too_slow(timeout))  # raised inside the rule, so it has a line

    def begin(doing: str) -> None:
        parent.send(doing)
        if hasattr(signal, "setitimer") and not rule_file.lower().endswith(".clp"):
            signal.signal(signal.SIGALRM, ring)
            signal.setitimer(signal.ITIMER_REAL, timeout)

    try:
        parent.send(check_rules(rule_file, fields, begin))
    except MinesweeperError as error:
        parent.send(RuleError(str(error).replace("SystemExit: no end", "no end")))
    except SystemExit as error:
        parent.send(RuleError(f"{rule_file}: {error}"))
