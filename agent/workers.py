"""Runs a function over many items in local processes."""

import multiprocessing
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import islice
from threading import Thread
from typing import TypeVar

from agent.errors import MinesweeperError

Item = TypeVar("Item")
Out = TypeVar("Out")


def map_in_order(
    function: Callable[[Item], Out], items: Iterable[Item], jobs: int
) -> Iterator[Out]:
    """Like `map`. Items are taken only as workers near the need for them."""
    if jobs == 1:
        yield from map(function, items)
        return
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _begin)
    source = iter(items)
    pending: deque[Future[Out]] = deque()
    try:
        pending.extend(pool.submit(function, item) for item in islice(source, 4 * jobs))
        while pending:
            yield pending[0].result()
            pending.popleft()
            pending.extend(pool.submit(function, item) for item in islice(source, 1))
    except BrokenProcessPool:
        raise MinesweeperError("a worker process died, so the run stopped") from None
    finally:
        if pending:  # do not wait for work that nobody will read
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
        pool.shutdown()


def follow_parent() -> None:
    """In a worker: leave Ctrl-C to the parent, and end when it does, even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    Thread(target=watch, daemon=True).start()


def _begin() -> None:
    follow_parent()
    sys.stdout = sys.stderr  # what rules print must not cut into the parent's results
