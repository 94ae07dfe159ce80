"""Runs the jobs of one tab, so that the page can watch them and stop them."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from threading import Lock, Thread
from time import monotonic
from typing import Any, TypeVar

from agent.engine.worker import Child, SubprocessRules
from agent.errors import MinesweeperError
from agent.workers import Worker, WorkerEnded

Out = TypeVar("Out")

_idle_workers: deque[Worker] = deque(maxlen=2)  # A worker that is dropped ends its process.


class Stopped(MinesweeperError):
    """The user pressed Stop."""


class Work:
    """Runs a tab's jobs one at a time, each in a thread, so that the page can watch and stop them.

    `rules` are the tab's own. `lock` is held while a job runs.
    """

    new_child = Child

    def __init__(self, rules: SubprocessRules) -> None:
        self.lock = Lock()
        self.rules = rules
        self._child: SubprocessRules | Worker | None = None
        self._stopping = False
        self._began = monotonic()
        self._report: tuple[str, int | None, int | None] = ("", None, None)

    def begin(self, job: Callable[[], Out]) -> Future[Out]:
        """Start a job. It runs when the jobs before it have finished."""
        future: Future[Out] = Future()

        def run() -> None:
            try:
                with self.lock:
                    self._stopping, self._began = False, monotonic()
                    self.report("")
                    result = job()
                future.set_result(result)
            except BaseException as error:
                future.set_exception(error)

        Thread(target=run, daemon=True).start()
        return future

    def report(self, doing: str, done: int | None = None, total: int | None = None) -> None:
        """Record what is being done, for the page to show. Raise Stopped if Stop was pressed."""
        self._report = doing, done, total
        if self._stopping:
            raise Stopped("Stopped.")

    def progress(self) -> dict[str, object]:
        """Return what the job is doing. Any thread may call this."""
        if self._stopping:  # Stop may have been pressed between two calls to a child process.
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
        """Stop the job that is running. Any thread may call this."""
        if self.lock.locked():
            self._stopping = True
            (self._child or self.rules).stop()

    def waiting_on(self, child: SubprocessRules | Worker, call: Callable[[], Out]) -> Out:
        """Return `call()`. While it runs, Stop ends `child` instead of the tab's rules."""
        self._child = child
        try:
            return call()
        finally:
            self._child = None

    def in_worker(self, doing: str, function: Callable[..., Out], *arguments: Any) -> Out:
        """Return `function(*arguments)`, computed in a worker process that Stop can end."""
        self.report(doing)
        try:
            worker = _idle_workers.pop()
        except IndexError:
            worker = Worker(quiet=True)
        try:
            return self.waiting_on(worker, lambda: worker.call(function, *arguments))
        except WorkerEnded as error:
            if error.how == "stopped":
                raise Stopped("Stopped.") from None
            raise MinesweeperError(f"{doing} failed. The computer may be out of memory.") from None
        finally:
            if worker.alive:
                _idle_workers.append(worker)
