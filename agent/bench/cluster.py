"""Play batches of games on a Dask cluster. If a worker is lost, Dask plays its games again."""

import logging
import sys
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from hashlib import sha256
from itertools import islice
from pathlib import Path
from socket import gethostname
from threading import Lock, Thread
from typing import Any

from agent.bench import GameResult, Trial, play_games
from agent.bench.bots import stop_bots
from agent.errors import BadInput, MinesweeperError, needing_extra

_CONNECT_SECONDS = 10
_MOST_WAITING = 2000  # The scheduler is given this many batches at a time.

# A game is timed by its process's clock, so each process must play one game at a time.
_one_at_a_time = Lock()
_ended_runs: set[str] = set()


def _fingerprint() -> str:
    """Return a hash of the code that this process runs, whatever its line endings are."""
    root, digest = Path(__file__).parents[2], sha256()
    files = [path for package in ("agent", "rules") for path in (root / package).rglob("*.*")]
    for name in sorted(
        p.relative_to(root).as_posix() for p in files if p.suffix in (".py", ".clp")
    ):
        digest.update(name.encode() + (root / name).read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:12]


CODE = _fingerprint()


def _play(code: str, trial: Trial, seeds: Sequence[int]) -> list[GameResult]:
    if code != CODE:
        raise BadInput(
            f"the code of a Dask worker on {gethostname()} differs from this machine's ({CODE}, "
            f"not {code}). Install the same minesweeper-agent everywhere, and restart the workers"
        )
    with _one_at_a_time:
        return [] if trial.bot and trial.bot.run in _ended_runs else play_games(trial, seeds)


def _end_run(run: str) -> None:
    """Stop a run's bot on this worker, after any batch that it is still playing."""

    def stop() -> None:
        with _one_at_a_time:
            stop_bots(run)

    _ended_runs.add(run)
    (stopping := Thread(target=stop, daemon=True)).start()
    stopping.join(1)  # The worker answers nothing else while this waits.


def play_on_cluster(
    address: str, trial: Trial, batches: Iterable[Sequence[int]]
) -> Iterator[list[GameResult]]:
    with needing_extra("dask", "--scheduler"):
        import distributed

    with _connected(distributed, address) as client:
        if not client.nthreads():
            start = f"minesweeper-dask worker {address}"
            if "127.0.0.1" in address or "localhost" in address:
                start += " --host 127.0.0.1"  # Otherwise it takes code from the whole network.
            print(f"Waiting for a worker. To start one, run: {start}", file=sys.stderr)
        futures = (client.submit(_play, CODE, trial, batch, pure=False) for batch in batches)
        try:
            done = distributed.as_completed(list(islice(futures, _MOST_WAITING)), loop=client.loop)
            for future in done:
                yield future.result()
                done.update(list(islice(futures, 1)))
        except MinesweeperError:
            raise
        except (Exception, CancelledError) as error:
            if client.status != "running" or isinstance(error, (CancelledError, OSError)):
                raise MinesweeperError(f"lost the connection to Dask at {address}") from None
            raise MinesweeperError(
                f"the cluster at {address} failed ({type(error).__name__}: {error}). The "
                "scheduler and each worker need this version of minesweeper-agent installed"
            ) from None
        finally:
            if trial.bot and client.status == "running":
                with suppress(Exception, CancelledError):
                    client.run(_end_run, trial.bot.run, callback_timeout=_CONNECT_SECONDS)


@contextmanager
def _connected(distributed: Any, address: str) -> Iterator[Any]:
    """Connect with Dask's logs silenced, as they would bury our message under tracebacks."""
    logs = [logging.getLogger(name) for name in ("distributed", "tornado", "asyncio")]
    logs += [logging.getLogger(f"distributed.{name}") for name in ("client", "core", "comm")]
    levels = [log.level for log in logs]
    try:
        for log in logs:
            log.setLevel(logging.CRITICAL + 1)
        try:
            client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise BadInput(f"no Dask scheduler answers at {address}: {error}") from None
        try:
            yield client
        finally:
            with suppress(Exception, CancelledError):
                client.close(timeout=_CONNECT_SECONDS)
    finally:
        for log, level in zip(logs, levels):
            log.setLevel(level)
