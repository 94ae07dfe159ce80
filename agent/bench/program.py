"""Talk with another program, a line for a line, within a time limit.

The program and every process that it starts end when it is closed, or when this process ends.
"""

import os
import select
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from threading import Timer
from time import perf_counter

from agent import workers

_LONGEST_LINE = 2**23  # This is room for a list of every square of the largest board.
_START_SECONDS = 10  # A program has at least this long to start and read its first line.
_POLL_SECONDS = 0.25  # A waiting parent checks this often whether the program has ended.
_GRACE_SECONDS = 0.5  # A program whose input is closed has this long to end by itself.


class NoAnswer(Exception):
    """The program gave no proper line, and has been ended. The message says what it did."""

    seconds = 0.0  # how long the answer was waited for


class DidNotStart(NoAnswer):
    """The program ended without reading anything."""


class Program:
    """A running program. Its standard error is ours. Raise OSError if it cannot be started."""

    def __init__(self, words: Sequence[str], folder: str | None) -> None:
        self.closed = False
        self._unread = bytearray()
        # The program's end of its input is kept until it has read something, to see when it does.
        self._its_input: int | None
        self._its_input, self._input = os.pipe()
        self._output, its_output = os.pipe()
        try:
            self._tree = _ProcessTree(words, folder, self._its_input, its_output)
        except OSError:
            for pipe in (self._its_input, self._input, self._output):
                os.close(pipe)
            raise
        finally:
            os.close(its_output)
        if sys.platform != "win32":
            os.set_blocking(self._input, False)

    def ask(self, line: bytes, limit: float) -> tuple[bytes, float]:
        """Send a line. Return the next line that is not blank, and the seconds that it took.

        The time that the program needs to start is not counted.
        """
        seconds = 0.0
        try:
            if self._its_input is None and _is_readable(self._output):
                self._unread += os.read(self._output, 2**16)
            if self._unread.strip():
                raise NoAnswer("answered one position with more than one line")
            if self._its_input is not None:
                line = self._wait_for_start(self._its_input, line, max(limit, _START_SECONDS))
            began = perf_counter()
            try:
                with self._tree.ending_after(limit):
                    answer = self._exchange(line, began + limit)
            except (OSError, EOFError):
                answer = None
            if (seconds := perf_counter() - began) >= limit:
                raise NoAnswer(f"did not answer within {limit:g} s")
            if answer is None:
                raise NoAnswer(f"{self._ending()} before it answered")
        except BaseException as error:
            self.close(at_once=True)
            if isinstance(error, NoAnswer):
                error.seconds = seconds
            raise
        return answer, seconds

    def close(self, at_once: bool = False) -> None:
        if self.closed:
            return
        self.closed = True
        try:
            os.close(self._input)
            with suppress(subprocess.TimeoutExpired):
                self._tree.process.wait(0 if at_once else _GRACE_SECONDS)
        finally:
            self._tree.close()
            os.close(self._output)
            if self._its_input is not None:
                os.close(self._its_input)

    def _wait_for_start(self, its_input: int, line: bytes, limit: float) -> bytes:
        """Send the start of the first line, and wait until it is read. Return the rest."""
        start, deadline = line[:4000], perf_counter() + limit  # Any pipe holds this much.
        os.write(self._input, start)
        while _is_readable(its_input):
            if _is_readable(self._output, 0.001):
                self._unread += os.read(self._output, 2**16)
                if not self._unread and _is_readable(its_input):
                    raise DidNotStart(f"{self._ending()} before it read a position")
                break
            if perf_counter() > deadline:
                raise NoAnswer(f"did not read its first position within {limit:g} s")
        os.close(its_input)
        self._its_input = None
        if sys.platform == "win32":
            with self._tree.ending_after(limit), suppress(OSError):
                os.fsync(self._input)  # On a pipe, this waits until all has been read.
            if perf_counter() > deadline:
                raise NoAnswer(f"did not read its first position within {limit:g} s")
        return line[len(start) :]

    def _exchange(self, line: bytes, deadline: float) -> bytes:
        while line:
            try:
                line = line[os.write(self._input, line) :]
            except BlockingIOError:
                self._wait([], [self._input], deadline)
        while True:
            while (end := self._unread.find(b"\n") + 1) > 0:
                answer = bytes(self._unread[:end]).strip()
                del self._unread[:end]
                if answer:
                    return answer
            if len(self._unread) > _LONGEST_LINE:
                raise NoAnswer("wrote a line that does not end")
            self._wait([self._output], [], deadline)
            if not (more := os.read(self._output, 2**16)):
                raise EOFError
            self._unread += more

    def _wait(self, to_read: list[int], to_write: list[int], deadline: float) -> None:
        """Wait until a pipe is ready. Windows cannot do so, and relies on `ending_after`."""
        while sys.platform != "win32":
            if (left := deadline - perf_counter()) <= 0:
                raise TimeoutError
            if any(select.select(to_read, to_write, [], min(left, _POLL_SECONDS))):
                return
            if self._tree.process.poll() is not None:  # A child of it still holds the pipe.
                raise EOFError

    def _ending(self) -> str:
        try:
            status = self._tree.process.wait(_GRACE_SECONDS)
        except subprocess.TimeoutExpired:
            return "closed its input or its output"
        return f"ended with {workers.status_in_words(status)}"


def _is_readable(pipe: int, wait: float = 0) -> bool:
    """Return whether a read would return at once. On Windows, which cannot tell, return False."""
    return sys.platform != "win32" and bool(select.select([pipe], [], [], wait)[0])


if sys.platform == "win32":
    import ctypes

    class _ProcessTree:
        """A process and all that it starts, in a job object."""

        def __init__(self, words: Sequence[str], folder: str | None, *pipes: int) -> None:
            apart = subprocess.CREATE_NEW_PROCESS_GROUP  # Ctrl-C then reaches only the parent.
            self.process = subprocess.Popen(
                words, stdin=pipes[0], stdout=pipes[1], cwd=folder, creationflags=apart
            )
            self._job = workers.new_job()
            workers.join_job(self._job, self.process)

        @contextmanager
        def ending_after(self, seconds: float) -> Iterator[None]:
            """Kill the processes if the block takes this long, which ends any read or write."""
            timer = Timer(seconds + 0.02, self._kill)  # The timer's clock is a coarse one.
            timer.start()
            try:
                yield
            finally:
                timer.cancel()
                timer.join()

        def _kill(self) -> None:
            ctypes.windll.kernel32.TerminateJobObject(self._job, 1)
            self.process.kill()

        def close(self) -> None:
            self._kill()
            self.process.wait()
            ctypes.windll.kernel32.CloseHandle(self._job)

else:

    class _ProcessTree:
        """A process and all that it starts, in a process group that Ctrl-C does not reach.

        A shell waits beside it on a pipe. The pipe closes when this process ends, even if it is
        killed, and the shell then kills the group.
        """

        def __init__(self, words: Sequence[str], folder: str | None, *pipes: int) -> None:
            self.process = subprocess.Popen(
                words, stdin=pipes[0], stdout=pipes[1], cwd=folder, start_new_session=True
            )
            self._guard = subprocess.Popen(
                ["/bin/sh", "-c", f"read line; kill -9 -{self.process.pid} 2>/dev/null"],
                stdin=subprocess.PIPE,
                start_new_session=True,
            )

        def ending_after(self, seconds: float) -> AbstractContextManager[None]:
            return nullcontext()  # Here, every wait has a deadline of its own.

        def close(self) -> None:
            self._guard.communicate()
            self.process.kill()
            self.process.wait()
