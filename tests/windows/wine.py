"""A pytest plug-in that skips the tests which Wine cannot run."""

import pytest

_NEED_DASK = {
    "test_a_cluster_that_loses_a_worker_gives_the_same_games",
    "test_a_bad_scheduler_address_is_a_message",
}


def pytest_collection_modifyitems(items):
    for item in items:
        if {"browser", "bench"}.intersection(item.fixturenames):
            item.add_marker(pytest.mark.skip(reason="no browser under Wine"))
        if item.name in _NEED_DASK:
            # Dask reads the clock until it gets equal readings. Wine's clock is too fine for that.
            item.add_marker(pytest.mark.skip(reason="Dask does not start under Wine"))
