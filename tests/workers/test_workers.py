import os
import signal
import subprocess
import sys
import time
from itertools import count, islice

import pytest

from agent import BadInput, load
from agent.workers import Worker, WorkerEnded, map_in_order
from tests.support.fields import ROOT

# It has no `__main__` guard, and workers must not need one.
SCRIPT = """
import sys, time
from agent.workers import map_in_order

try:
    print("starting", flush=True)
    list(map_in_order(time.sleep, [60] * 4, 2))
except KeyboardInterrupt:
    sys.exit(130)
"""


def slow_if_even(number):
    time.sleep(0.02 * (number % 2 == 0))
    return number, os.getpid()


def test_results_keep_their_order_and_items_are_read_lazily():
    source = count()
    results = map_in_order(slow_if_even, source, 2)
    numbers, pids = zip(*islice(results, 30))
    results.close()
    assert numbers == tuple(range(30)) and next(source) <= 30 + 8
    assert len(set(pids) - {os.getpid()}) == 2
    assert list(map_in_order(abs, [], 2)) == []


def test_an_error_comes_at_its_place_and_a_crash_is_a_message():
    results = map_in_order(load, [ROOT / "testcases/1-subset.mine", "missing.mine"], 2)
    assert next(results).mine_ids
    with pytest.raises(BadInput, match=r"missing\.mine"):
        next(results)
    with pytest.raises(WorkerEnded, match="exit status 7"):
        list(map_in_order(os._exit, [7], 2))


def test_a_worker_serves_many_calls_and_ends_when_time_runs_out():
    worker = Worker()
    assert worker.call(os.getpid) == worker.call(os.getpid) != os.getpid()
    with pytest.raises(WorkerEnded) as error:
        worker.call(time.sleep, 60, timeout=0.1)
    assert error.value.how == "timeout" and not worker.alive


@pytest.mark.skipif(os.name == "nt", reason="signals a process group")
@pytest.mark.parametrize("delay", [0.1, 2])
def test_ctrl_c_prints_nothing_and_leaves_no_worker(write, delay):
    process = subprocess.Popen(
        [sys.executable, write("script.py", SCRIPT)],
        env={**os.environ, "PYTHONPATH": str(ROOT)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )
    assert process.stdout.readline() == b"starting\n"
    time.sleep(delay)
    process.send_signal(signal.SIGSTOP)  # This gives the workers time to complain.
    os.killpg(process.pid, signal.SIGINT)
    time.sleep(0.5)
    process.send_signal(signal.SIGCONT)
    # The pipes close only when every worker has ended.
    assert (process.communicate(timeout=50), process.returncode) == ((b"", b""), 130)


def test_a_worker_has_the_public_names_though_it_imports_them_late():
    ask = "[name for name in ('solve', 'check', 'Position') if callable(getattr(agent, name))]"
    worker = Worker()
    assert worker.call(eval, "'agent.formats' in __import__('sys').modules") is False
    assert len(worker.call(eval, ask.replace("agent", "__import__('agent')"))) == 3
    worker.close()
