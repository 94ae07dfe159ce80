"""Run functions in child processes: one at a time with `Worker`, or many with `map_in_order`.

A worker is a new Python interpreter. It is not a fork, which would copy the hidden mines, and it
does not import the parent's main script, so that script needs no `__main__` guard.
"""

import os
import pickle
import select
import signal
import struct
import subprocess
import sys
import traceback
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import cache
from itertools import chain, islice
from math import inf
from multiprocessing import connection
from threading import Thread
from time import monotonic
from types import FunctionType
from typing import Any, Literal, TypeVar

from agent._startup import WORKER_OPTION
from agent.errors import MinesweeperError

Item = TypeVar("Item")
Out = TypeVar("Out")
Ending = Literal["stopped", "timeout", "crashed"]

START_SECONDS = 120  # A busy machine may need this long to start Python and import the package.
_POLL_SECONDS = 0.25  # A waiting parent checks this often whether it has been told to stop.
_GRACE_SECONDS = 1  # A worker that is told to end has this long to write its traceback.
_MOST_ON_WINDOWS = 61  # Windows cannot wait for more pipes at once.
_AHEAD = 4  # Each worker of `map_in_order` may be this many items ahead of the reader.
_HEAD = 8  # A message begins with its length, in this many bytes.
_SERVE = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import serve; serve()"


class WorkerEnded(MinesweeperError):
    """The worker's process ended before it answered. `status` is its exit status, in words."""

    how: Ending = "stopped"
    status = ""


_Reply = tuple[Any, Exception | None]  # a value, or an error


def _result(reply: _Reply) -> Any:
    value, error = reply
    if error:
        raise error
    return value


class Worker:
    """A child process that calls functions for its parent, and ends when the parent ends.

    A function must be importable, and its arguments and result must pickle. What it prints goes
    to standard error, or nowhere if `quiet`. Any thread may call `stop` and `close`, but only
    one thread at a time may call the other methods.
    """

    def __init__(self, quiet: bool = False) -> None:
        self._pipe, childs_end = connection.Pipe()
        with childs_end:
            self._process = _start_process(childs_end.fileno(), quiet)
        self._poll = _poller(self._pipe)
        self._stopped = False
        self._kill = weakref.finalize(self, _kill, self._process)

    @property
    def alive(self) -> bool:
        return not self._stopped and self._process.poll() is None

    def call(self, function: Callable[..., Out], *arguments: Any, timeout: float = inf) -> Out:
        """Return `function(*arguments)`, or raise what it raises.

        Raise WorkerEnded if the process crashes, is stopped or needs more than `timeout` seconds.
        """
        try:
            self._send(function, *arguments)
            reply = self._receive(monotonic() + timeout)
        except KeyboardInterrupt:  # The late reply would be mistaken for that of the next call.
            self.close()
            raise
        result: Out = _result(reply)
        return result

    def stop(self) -> None:
        """Tell the process to end. A call that is under way raises WorkerEnded."""
        self._stopped = True
        self._process.terminate()

    def close(self) -> None:
        """Kill the process, and wait until it has gone."""
        self._stopped = True
        self._kill()

    def _send(self, function: Callable[..., Any], *arguments: Any) -> None:
        request = pickle.dumps((packed(function), arguments))
        try:
            _write(self._pipe, request)
        except OSError:  # The process has ended, and `_receive` will say how.
            return

    def _receive(self, deadline: float = inf) -> _Reply:
        how: Ending = "timeout"
        try:
            while not self._stopped and (left := deadline - monotonic()) > 0:
                if self._poll(min(left, _POLL_SECONDS)):
                    reply: _Reply = pickle.loads(_read(self._pipe))
                    return reply
            self._process.terminate()
        except (EOFError, OSError):
            how = "crashed"
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE_SECONDS)
        status = status_in_words(self._process.returncode)
        error = WorkerEnded(f"a worker process ended with {status} before its work was done")
        error.how, error.status = "stopped" if self._stopped else how, status
        self.close()
        raise error


def map_in_order(
    function: Callable[[Item], Out], items: Iterable[Item], jobs: int
) -> Iterator[Out]:
    """Do what `map` does, in up to `jobs` workers. Items are read only shortly before their use."""
    if jobs == 1:
        yield from map(function, items)
        return
    if sys.platform == "win32":
        jobs = min(jobs, _MOST_ON_WINDOWS)
    rest = iter(items)
    first = list(islice(rest, jobs))
    numbered = enumerate(chain(first, rest))
    with ExitStack() as stack:
        idle = deque(Worker() for _ in first)
        for worker in idle:
            stack.callback(worker.close)
        busy: dict[Any, tuple[int, Worker]] = {}  # by the worker's pipe
        replies: dict[int, _Reply] = {}
        due = 0
        while True:
            room = min(len(idle), _AHEAD * jobs - len(busy) - len(replies))
            for number, item in islice(numbered, room):
                worker = idle.popleft()
                worker._send(function, item)
                busy[worker._pipe] = number, worker
            if due in replies:
                yield _result(replies.pop(due))
                due += 1
            elif busy:
                for pipe in connection.wait(list(busy)):
                    number, worker = busy.pop(pipe)
                    replies[number] = worker._receive()
                    idle.append(worker)
            else:
                return


def _start_process(handle: int, quiet: bool) -> subprocess.Popen[bytes]:
    """Start a worker in a process group of its own, so that Ctrl-C reaches only the parent."""
    options: dict[str, Any]
    if sys.platform == "win32":
        os.set_handle_inheritable(handle, True)
        startup = subprocess.STARTUPINFO(lpAttributeList={"handle_list": [handle]})
        options = {"startupinfo": startup, "creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    else:
        options = {"pass_fds": [handle], "start_new_session": True}
    process = subprocess.Popen(
        [sys.executable, "-X", WORKER_OPTION, "-c", _SERVE, str(handle), *map(str, sys.path)],
        stdin=subprocess.PIPE,  # Nothing is written to it. It closes when the parent ends.
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL if quiet else None,
        **options,
    )
    if sys.platform == "win32":
        join_job(_workers_job(), process)
    return process


if sys.platform == "win32":
    import ctypes

    _EXTENDED_LIMITS, _KILL_ON_CLOSE = 9, 0x2000

    def new_job() -> ctypes.c_void_p:
        """Return a job object. Windows kills its processes when it is closed, or when we end."""
        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateJobObjectW.restype = ctypes.c_void_p
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
        # This is a JOBOBJECT_EXTENDED_LIMIT_INFORMATION in which only LimitFlags is set.
        limits = struct.pack("qqINNINII6Q4N", 0, 0, _KILL_ON_CLOSE, *[0] * 16)
        kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, limits, len(limits))
        return job

    def join_job(job: ctypes.c_void_p, process: subprocess.Popen[bytes]) -> None:
        handle = ctypes.c_void_p(vars(process)["_handle"])
        ctypes.windll.kernel32.AssignProcessToJobObject(job, handle)

    _workers_job = cache(new_job)


def _kill(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    process.communicate()


def packed(function: Callable[..., Any]) -> object:
    """Return a function in the form that is quickest to send. Pickle would look it up each time."""
    return _dump_once(function) if type(function) is FunctionType else function


def unpacked(function: Any) -> Any:
    return _load_once(function) if type(function) is bytes else function


_dump_once, _load_once = cache(pickle.dumps), cache(pickle.loads)


def _write(pipe: Any, message: bytes) -> None:
    """Send a message for `_read`. The two take fewer steps than the pipe's own methods."""
    if sys.platform == "win32":
        return pipe.send_bytes(message)
    data = len(message).to_bytes(_HEAD, "big") + message
    sent = os.write(pipe.fileno(), data)
    while sent < len(data):
        sent += os.write(pipe.fileno(), memoryview(data)[sent:])


def _read(pipe: Any) -> bytes:
    """Return the message in the pipe. There is never a second, since each awaits an answer."""
    if sys.platform == "win32":
        return pipe.recv_bytes()
    data = bytearray()
    while chunk := os.read(pipe.fileno(), 2**16):
        data += chunk
        if len(data) == _HEAD + int.from_bytes(data[:_HEAD], "big"):
            return bytes(data[_HEAD:])
    raise EOFError


def _poller(pipe: Any) -> Callable[[float], object]:
    """Return a faster `pipe.poll`. The original builds a new selector on every call."""
    if sys.platform == "win32":
        return pipe.poll
    poll = select.poll()
    poll.register(pipe, select.POLLIN)
    return lambda seconds: poll.poll(1000 * seconds)


def status_in_words(code: int | None) -> str:
    if code and -code in list(signal.Signals):
        return f"signal {signal.Signals(-code).name}"
    return f"exit status {code}"


def serve() -> None:
    """Answer the parent's requests until it ends. This is the main function of a worker."""
    if sys.platform == "win32":
        parent = connection.PipeConnection(int(sys.argv[1]))
    else:
        parent = connection.Connection(int(sys.argv[1]))
        os.set_inheritable(parent.fileno(), False)
    del sys.argv[1:]
    _end_with_parent()
    sys.stdout = sys.stderr
    with suppress(EOFError, OSError):
        while True:
            _write(parent, _answer(_read(parent)))
    os._exit(0)


def _answer(request: bytes) -> bytes:
    try:
        function, arguments = pickle.loads(request)
        return pickle.dumps((unpacked(function)(*arguments), None))
    except Exception as error:
        if not isinstance(error, MinesweeperError):  # It is a bug, and a pickle has no traceback.
            traceback.print_exc()
        return pickle.dumps((None, error))
    finally:
        if sys.__stderr__:  # The parent may kill this process at any time after the reply.
            sys.__stderr__.flush()


def _end_with_parent() -> None:
    """Make this process end when its standard input closes, even if the parent was killed."""
    lifeline = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    if sys.platform == "win32":  # The parent's job object does it.
        return
    if sys.platform == "linux":  # SIGIO also ends a process whose C code holds Python's lock.
        import fcntl

        signal.signal(signal.SIGIO, signal.SIG_DFL)
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)

    def watch() -> None:
        os.read(lifeline, 1)
        os._exit(1)

    Thread(target=watch, daemon=True).start()
