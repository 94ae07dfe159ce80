"""Plays batches of games on a Dask cluster. Dask reruns what a lost worker held."""

import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from threading import Lock

from agent.bench.games import Game, Trial, play_games
from agent.errors import BadInput, MinesweeperError

_CONNECT_SECONDS = 10

# experta's rules remember the engine that last used them, so a process runs one at a time.
_one_at_a_time = Lock()


def _play(trial: Trial, seeds: Sequence[int]) -> list[Game]:
    with _one_at_a_time:
        return play_games(trial, seeds)


def play_on_cluster(
    address: str, trial: Trial, batches: Sequence[Sequence[int]]
) -> Iterator[list[Game]]:
    try:
        import distributed
    except ModuleNotFoundError:
        advice = "pip install 'minesweeper-agent[dask]'"
        raise BadInput(f"--scheduler needs Dask; install it with: {advice}") from None
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BadInput(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        if not client.nthreads():
            print(f"Waiting for a worker: run `dask worker {address}`", file=sys.stderr)
        futures = [client.submit(_play, trial, batch, pure=False) for batch in batches]
        try:
            for future in distributed.as_completed(futures, loop=client.loop):
                yield future.result()
        except MinesweeperError:
            raise
        except (Exception, CancelledError) as error:
            raise MinesweeperError(
                f"the cluster at {address} failed ({type(error).__name__}: {error}); the "
                "scheduler and each worker need this version of minesweeper-agent installed"
            ) from None
