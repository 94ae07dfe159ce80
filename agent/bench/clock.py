"""The clocks that time each firing of a game."""

import sys
from collections.abc import Callable
from math import inf
from time import perf_counter, process_time

_SHORT = 2e-4  # seconds; a process that is set aside for another one waits longer than this


def processor_clock() -> Callable[[], float]:
    """Return a clock of processor time that is cheap enough to read after every firing.

    Asking the system for that time would add 3% to a game. So over a short gap, in which the
    process can hardly have been idle, it follows the wall clock instead.
    """
    last = idle = -inf

    def clock() -> float:
        nonlocal last, idle
        if (now := perf_counter()) - last > _SHORT:
            idle = now - process_time()
        last = now
        return now - idle

    return clock


def rule_file_clock() -> Callable[[], float]:
    """Return a clock of processor time that also runs while this thread waits for something.

    A busy machine does not speed it up, as it would a wall clock. Windows does not say whether a
    thread has waited, so there it is a wall clock.
    """
    if sys.platform == "win32":
        return perf_counter
    import resource

    who = getattr(resource, "RUSAGE_THREAD", resource.RUSAGE_SELF)
    waited = 0.0
    worked, wall, waits = process_time(), perf_counter(), resource.getrusage(who).ru_nvcsw

    def clock() -> float:
        nonlocal waited, worked, wall, waits
        worked_now, wall_now = process_time(), perf_counter()
        if (idle := (wall_now - wall) - (worked_now - worked)) > 1e-5:
            before, waits = waits, resource.getrusage(who).ru_nvcsw  # voluntary context switches
            waited += idle if waits != before else 0
        worked, wall = worked_now, wall_now
        return worked + waited

    return clock
