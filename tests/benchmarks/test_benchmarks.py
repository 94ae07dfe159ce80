"""The benchmarks still run. Nothing here looks at a time."""

import os

import pytest

from agent import new, save
from tests.benchmarks import growth, guessing, making, proofs, release, scaling, speed
from tests.support.fields import ROOT


@pytest.mark.skipif(os.name == "nt", reason="measures memory with os.wait4")
def test_each_benchmark_prints_its_table(capsys, tmp_path):
    save(new(9, 9, 10, seed=1, no_guess=True), tmp_path / "a.mine")
    speed.main([str(tmp_path)])
    making.main(2)
    scaling.main([(8, 15, 2), (16, 30, 1)], rounds=1)
    guessing.main(3)
    proofs.main(12)
    growth.main(100)
    release.race(ROOT, 1, 1)
    out = capsys.readouterr().out
    for row in (
        "stock",
        "CLIPS",
        "ms-toollib",
        "accepts 2 of 2",
        "     480",
        "+ endgame",
        "median",
        "bench, first game",
        "speed-up",
    ):
        assert row in out
