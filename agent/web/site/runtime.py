"""What the site's Web Worker runs in place of the server: one tab, with no process or thread.

The page stops a job by ending the worker. So the worker tells the page beforehand all that it
will need: the tab after each action, the rule that is firing, and what that rule has printed.
"""

import base64
import json
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import parse_qsl

from agent.engine import worker
from agent.errors import MinesweeperError
from agent.web import boards
from agent.web.params import Json, Request
from agent.web.requests import Reply, answer
from agent.web.rulebook import Rulebook
from agent.web.site import editor_text
from agent.web.tab import Tab
from agent.web.work import Work
from rules.odds.counting import DEFAULT_BUDGET

Out = TypeVar("Out")


def tell_page(**message: object) -> None:
    """Post a message to site.js. Pyodide turns the keywords into an object."""
    import_module("js").postMessage(**message)


class _PageLog(worker.CrashLog):
    """Gives the page a copy of the log, because only the page outlives the worker."""

    def __init__(self) -> None:
        self._map: Any = bytearray(self._TRACEBACK)
        self._told = 0

    def start_firing(self, rule: str) -> None:
        super().start_firing(rule)
        self._told = 0
        tell_page(rule=rule, printed="")

    def add_printed(self, text: str) -> None:
        super().add_printed(text)
        if self.rule and (part := text[: worker.MOST_PRINTED - self._told]):
            self._told += len(part)
            tell_page(more=part)

    def take(self) -> tuple[str, str]:
        if self.rule:
            tell_page(rule="", printed="")
        return super().take()


class _InlineChild(worker.Child):
    """Runs the rules in this process."""

    alive = True

    def __init__(self) -> None:
        self.log = _PageLog()

    def open(self, source: str) -> None:
        self._host = worker.Host(self.log, source)

    def serve(self, request: worker.Request, timeout: float) -> worker.Outcome:
        try:
            return self._host.serve(*request)
        finally:
            sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__

    def stop(self) -> None:
        """There is no process to end."""

    close = stop


class _InlineWork(Work):
    new_child = _InlineChild

    def report(self, doing: str, done: int | None = None, total: int | None = None) -> None:
        if self._report != (doing, done, total):
            tell_page(doing=doing, done=done, total=total)
        super().report(doing, done, total)

    def in_worker(self, doing: str, function: Callable[..., Out], *arguments: Any) -> Out:
        self.report(doing)
        return function(*arguments)


class Site:
    """Answers the page's requests. `_rules` is the text of the rule file, if one is in use."""

    def respond(self, method: str, name: str, query: str, body: bytes, mimetype: str) -> Reply:
        request = Request(method, dict(parse_qsl(query, keep_blank_values=True)), body, mimetype)
        match name:
            case "start":
                return Reply.of(self._start(**json.loads(body)))
            case "choices":
                return Reply.of(boards.choices())
            case "highlight":
                from agent.web.site.highlight import highlighted  # Only the editor needs Pygments.

                return Reply.of({"lines": highlighted(body.decode())})
            case "rule-text":
                return _decoded(body, request.args["name"])
        self._tab.work.report("")
        if name == "use-rules":
            return self._use_rules(request)
        return answer(self._tab, name, request, self._keep)

    def _start(self, file: str, rules: str | None, kept: str | None) -> Json:
        """Open the tab that was kept, or a new one. `file` is the name of the rule file."""
        self._file, self._rules = file, rules
        tell_page(opening=True)
        tell_page(doing=f"Loading {file}")
        rulebook = Rulebook(self._saved(rules), "indexed", DEFAULT_BUDGET, False, _InlineWork)
        tab = _unpacked(kept, rulebook) if kept else None
        self._tab = tab or Tab.dealt(rulebook)
        self._keep()
        return {"isLost": bool(kept and not tab)}

    def _use_rules(self, request: Request) -> Reply:
        """Load the editor's text, or the built-in rules. The state has the error, if any."""
        rules = None if "builtIn" in request.args else request.body.decode()
        with suppress(MinesweeperError):
            self._tab.rulebook.load(self._saved(rules), self._tab.work)
            self._rules = rules
        reply = answer(self._tab, "state", request, self._keep)
        self._keep()
        return reply

    def _saved(self, rules: str | None) -> str | None:
        """Save the rules in the worker's own file system, and return their path."""
        if rules is None:
            return None
        Path(self._file).write_text(rules, encoding="utf-8")
        return self._file

    def _keep(self) -> None:
        packed = zlib.compress(json.dumps(self._tab.to_json()).encode(), 1)
        tell_page(kept=base64.b64encode(packed).decode(), rules=self._rules)


def _decoded(data: bytes, name: str) -> Reply:
    """Return the text of a rule file that the user opens in the editor."""
    try:
        return Reply.of({"text": editor_text(data, name)})
    except MinesweeperError as error:
        return Reply.refusing(error)


def _unpacked(kept: str, rulebook: Rulebook) -> Tab | None:
    try:
        return Tab.from_json(json.loads(zlib.decompress(base64.b64decode(kept))), rulebook)
    except (zlib.error, ValueError, LookupError, TypeError, MinesweeperError):
        return None
