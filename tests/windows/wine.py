"""A pytest plug-in that skips the tests which Wine cannot run."""

from inspect import getsource

import pytest


def pytest_collection_modifyitems(items):
    for item in items:
        if {"browser", "bench"}.intersection(item.fixturenames):
            item.add_marker(pytest.mark.skip(reason="no browser under Wine"))
        if item.path.name == "test_bench.py" and "--scheduler" in getsource(item.function):
            # Dask reads the clock until it gets equal readings. Wine's clock is too fine for that.
            item.add_marker(pytest.mark.skip(reason="Dask does not start under Wine"))
