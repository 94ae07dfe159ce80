import signal
import sys
import time
from hashlib import sha256
from pathlib import Path
from random import Random
from statistics import mean, pstdev

import pytest

from agent import solve
from agent.bench import Trial, clock, wilson_interval
from agent.game.minefield import Size
from rules.guess import POLICY
from tests.cli.benching import NOTES_ITS_PROCESS, SMALL, ends, games, start, wait_for_games
from tests.support.fields import CLP


def test_deals_follow_the_contract():
    squares = [(row, col) for row in range(16) for col in range(30)]
    for first, opened, spared in (
        ("corner", (0, 0), 0),
        ("opening", (3, 3), 1),
        ("2,17", (2, 17), 0),
        ("opening:15,2", (15, 2), 1),
    ):
        free = [s for s in squares if max(abs(s[0] - opened[0]), abs(s[1] - opened[1])) > spared]
        dealt = Trial(Size(16, 30, 99), first).deal(7)
        assert (dealt.mine_squares, dealt.start) == (sorted(Random(7).sample(free, 99)), opened)


def test_any_square_can_be_the_first(run):
    (record,) = run(*SMALL, "--games", 2, "--first", "opening:(3, 3)", "--out", "log").records
    assert record["first"] == "opening:3,3"
    assert "holds 2 of" in run(*SMALL, "--games", 3, "--first", "opening", "--out", "log").err
    for first, cause in (("8,0", "off the board"), ("centre", "opening:2,2"), ("opening:", "2,2")):
        ran = run(*SMALL, "--first", first)
        assert ran.status == 2 and cause in ran.err


def test_the_interval_is_wilsons():
    assert wilson_interval(40, 100) == pytest.approx((0.3094, 0.4980), abs=1e-4)
    assert wilson_interval(0, 10) == pytest.approx((0, 0.2775), abs=1e-4)


def test_results_do_not_depend_on_the_workers(run):
    (alone,) = run(*SMALL, "--games", 45, "--seed", 3, "--out", "one").records
    (shared,) = run(*SMALL, "--games", 45, "--seed", 3, "--out", "two", "--jobs", 2).records
    assert games("one") == games("two") and [game[0] for game in games("one")] == [*range(3, 48)]
    assert alone["wins"] == shared["wins"] == sum(game[1] for game in games("one"))
    assert alone["interval"][0] < alone["win_rate"] == alone["wins"] / 45 < alone["interval"][1]
    assert alone["seconds_per_game"] > 0
    assert "Won " in run("bench", "--preset", "beginner", "--games", 5, "--rules", CLP).out


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_an_interrupted_run_keeps_its_games_and_resumes(run, tmp_path):
    out = tmp_path / "games.jsonl"
    process = start("agent", *SMALL, "--games", 100_000, "--jobs", 2, "--out", out)
    wait_for_games(out, process)
    process.send_signal(signal.SIGINT)
    _, errors = process.communicate(timeout=60)
    assert process.returncode == 130 and "To resume" in errors and "Traceback" not in errors
    kept = out.read_text()
    out.write_text(kept + '{"format": 2, "ro')
    wanted = kept.count("\n") + 15
    assert "Resuming" in run(*SMALL, "--games", wanted, "--out", out).err
    run(*SMALL, "--games", wanted, "--out", "whole")
    assert out.read_text().startswith(kept) and games(out) == games("whole")


def test_workers_end_with_a_run_that_is_killed(tmp_path):
    out = tmp_path / "games.jsonl"
    process = start("agent", *SMALL, "--games", 100_000, "--jobs", 2, "--out", out)
    wait_for_games(out, process)
    process.kill()
    assert process.communicate(timeout=60)[0] == ""  # the pipes close only when all have gone


def test_a_file_of_something_else_is_left_alone(run, write):
    run(*SMALL, "--games", 2, "--out", "corner")
    write("notes", "my notes")
    for name, cause in (
        ("corner", "with first corner, but this run has first opening"),
        ("notes", "not a game"),
    ):
        before = Path(name).read_text()
        ran = run(*SMALL, "--games", 2, "--first", "opening", "--out", name)
        assert ran.status == 2 and f"{name}, line 1" in ran.err and cause in ran.err
        assert Path(name).read_text() == before


def test_an_opening_needs_room(run):
    assert (
        "off the board" in run("bench", "--rows=3", "--cols=3", "--mines=1", "--first=opening").err
    )


@pytest.fixture
def cluster(tmp_path):
    """Yields the address of a scheduler, and its process followed by those of two workers."""
    note = tmp_path / "scheduler.json"
    local = "--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"
    processes = [
        start("distributed.cli.dask_scheduler", *local, "--port=0", f"--scheduler-file={note}")
    ]
    try:
        worker = "distributed.cli.dask_worker", *local, "--no-nanny", "--nthreads=2"
        processes += [start(*worker, f"--scheduler-file={note}") for _ in range(2)]
        from distributed import Client

        with Client(scheduler_file=str(note), timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            address = client.scheduler.address
        yield address, *processes
    finally:
        for process in processes:
            process.kill()
            process.communicate()


def test_a_cluster(run, write, tmp_path, monkeypatch, cluster):
    """These cases share one cluster, because it is slow to start."""
    address, scheduler, worker, _ = cluster
    there = *SMALL, "--scheduler", address

    # A worker with other code is refused.
    with monkeypatch.context() as patch:
        patch.setattr("agent.bench.cluster.CODE", "edited")
        ran = run(*there, "--games", 5)
    assert ran.status == 2 and "differs" in ran.err and ran.out == ""

    # Each worker starts a bot once, and stops it at the end.
    write("bot.py", NOTES_ITS_PROCESS)
    bot = "--bot", "bot.py:play", "--games", 40
    run(*there, *bot, "--out", "bot-there")
    started = Path("pids").read_text().split()
    assert 1 <= len(started) <= 2 and all(map(ends, started))
    run(*SMALL, *bot, "--out", "bot-here")
    assert games("bot-there") == games("bot-here")

    # The games of a worker that dies are played again. If the scheduler dies, the games are kept.
    out, wanted = tmp_path / "cluster.jsonl", 200
    process = start("agent", *there, "--games", 6000, "--out", out)
    try:
        wait_for_games(out, process)
        worker.kill()
        assert out.read_text().count("\n") < wanted
        while sum(game[0] < wanted for game in games(out)) < wanted:
            assert process.poll() is None
            time.sleep(0.05)
        scheduler.kill()
        _, errors = process.communicate(timeout=120)
    finally:
        process.kill()
    (line,) = [line for line in errors.splitlines() if not line.startswith("Activation")]
    assert process.returncode == 2 and "lost the connection" in line and "To resume" in line
    run(*SMALL, "--games", wanted, "--out", "local")
    assert games(out)[:wanted] == games("local")


def test_a_bad_scheduler_address_is_a_message(run):
    ran = run(*SMALL, "--scheduler", "nonsense://127.0.0.1:1")
    assert ran.status == 2 and "no Dask scheduler answers" in ran.err


RELEASED = Path(__file__).parents[1] / "golden" / "journal-format-1.jsonl"


def test_a_released_journal_gives_its_totals_and_is_not_continued(run, write):
    out, beginner = write("old.jsonl", RELEASED.read_bytes()), ("bench", "--preset=beginner")
    ran = run(*beginner, "--games", 12, "--out", out, "--json")
    (record,) = ran.records
    assert (record["games"], record["policy"]) == (12, 1) and "policy 1" in ran.err
    assert record["wins"] == RELEASED.read_text().count('"won": true') > 0
    ran = run(*beginner, "--games", 13, "--out", out)
    assert ran.status == 2 and "policy 1" in ran.err and "--seed 0 --games 12" in ran.err
    assert out.read_bytes() == RELEASED.read_bytes()
    assert [path.name for path in out.parent.iterdir()] == ["old.jsonl"]


def test_the_policy_is_renumbered_when_the_guesses_change():
    results = [solve(Trial(Size(16, 30, 99), "corner").deal(s), guess=True) for s in range(40)]
    guesses = [square for r in results for f in r.fired if f.guesses for square in f.squares]
    assert (POLICY, sha256(repr(guesses).encode()).hexdigest()[:8]) == (2, "95b5bff5")


def test_a_journal_in_use_is_refused(run, tmp_path):
    out = tmp_path / "games.jsonl"
    process = start("agent", *SMALL, "--games", 10_000_000, "--out", out)
    try:
        wait_for_games(out, process)
        ran = run(*SMALL, "--games", 5, "--out", out)
    finally:
        process.kill()
        process.communicate()
    assert ran.status == 2 and "another run" in ran.err
    assert run(*SMALL, "--games", 5, "--out", out).status == 0


def test_against_pairs_the_games(run):
    from agent.bench import safest

    (record,) = run(*SMALL, "--games", 60, "--against", "safest", "--out", "ours").records
    run(*SMALL, "--games", 60, "--rules", safest.__file__, "--out", "theirs")
    gains = [ours[1] - theirs[1] for ours, theirs in zip(games("ours"), games("theirs"))]
    against, half = record["against"], 1.96 * pstdev(gains) / 60**0.5
    assert against["wins"] == sum(game[1] for game in games("theirs")) and half > 0
    assert against["difference"] == pytest.approx(mean(gains))
    assert against["interval"] == pytest.approx([mean(gains) - half, mean(gains) + half], abs=1e-4)
    assert "Difference: +0.00%" in run("bench", "--games", 3, "--against", "built-in").out
    assert "built-in or safest" in run("bench", "--against", "safe").err


def test_the_cheap_clock_counts_work_and_not_waiting(monkeypatch):
    wall, worked = iter([10, 10.0001, 13, 13.0001]), iter([1, 1.5])
    monkeypatch.setattr(clock, "perf_counter", wall.__next__)
    monkeypatch.setattr(clock, "process_time", worked.__next__)
    read = clock.processor_clock()
    assert [read() for _ in range(4)] == pytest.approx([1, 1.0001, 1.5, 1.5001])
