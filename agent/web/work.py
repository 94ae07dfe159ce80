"""A tab's work: one job at a time, in a thread of its own, which the page can watch and stop."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from threading import Lock, Thread
from time import monotonic
from typing import Any, TypeVar

from agent.engine.apart import ApartRules, Interrupted
from agent.engine.api import RuleSet
from agent.errors import MinesweeperError

Out = TypeVar("Out")

_idle_workers: deque[ApartRules] = deque(maxlen=2)  # one that is dropped ends its process


class Stopped(MinesweeperError):
    """The user pressed Stop."""


class Work:
    """`rules` are the tab's own, and `turn` is held for as long as a job runs."""

    def __init__(self, rules: ApartRules) -> None:
        self.turn = Lock()
        self.rules = rules
        self._guest: ApartRules | None = None
        self._stopping = False
        self._began = monotonic()
        self._report: tuple[str, int | None, int | None] = ("", None, None)

    def begin(self, job: Callable[[], Out]) -> Future[Out]:
        """It waits for the jobs before it."""
        future: Future[Out] = Future()

        def run() -> None:
            try:
                with self.turn:
                    self._stopping, self._began = False, monotonic()
                    self.report("")
                    result = job()
                future.set_result(result)
            except BaseException as error:
                future.set_exception(error)

        Thread(target=run, daemon=True).start()
        return future

    def report(self, doing: str, done: int | None = None, total: int | None = None) -> None:
        """Say what is being done. Raises Stopped if it is no longer wanted."""
        self._report = doing, done, total
        if self._stopping:
            raise Stopped("Stopped.")

    def progress(self) -> dict[str, object]:
        """From any thread."""
        if self._stopping:  # it may have come between two calls on a child
            self.stop()
        doing, done, total = self._report
        rule = self.rules.firing
        words = [doing, rule and f"{'r' if doing else 'R'}ule {rule} is firing"]
        return {
            "doing": ": ".join(filter(None, words)) or "Working",
            "done": done,
            "total": total,
            "seconds": int(monotonic() - self._began),
        }

    def stop(self) -> None:
        """From any thread."""
        if self.turn.locked():
            self._stopping = True
            (self._guest or self.rules).stop()

    def waiting_on(self, child: ApartRules, call: Callable[[], Out]) -> Out:
        """`call()`, during which it is `child` that Stop ends."""
        self._guest = child
        try:
            return call()
        finally:
            self._guest = None

    def apart(self, doing: str, function: Callable[..., Out], *arguments: Any) -> Out:
        """`function(*arguments)`, in a process that runs no user's rule. All of it must pickle."""
        self.report(doing)
        try:
            worker = _idle_workers.pop()
        except IndexError:
            worker = ApartRules(None, wait=False)
        try:
            result: Out = self.waiting_on(worker, lambda: worker.call(_run, function, arguments))
        except Interrupted as error:
            if error.how == "stopped":
                raise Stopped("Stopped.") from None
            raise MinesweeperError(f"{doing} failed, perhaps for lack of memory.") from None
        finally:
            _idle_workers.append(worker)
        return result


def _run(_: RuleSet, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    return function(*arguments)
