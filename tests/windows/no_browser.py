"""A pytest plug-in for Wine, where there is no browser for Windows."""

import pytest


def pytest_collection_modifyitems(items):
    for item in items:
        if {"browser", "bench"}.intersection(item.fixturenames):
            item.add_marker(pytest.mark.skip(reason="no browser under Wine"))
