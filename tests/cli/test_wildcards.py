"""Wildcards work in a shell that does not expand them."""

import pytest

from tests.support.fields import case_path


@pytest.fixture(autouse=True)
def fields(write):
    for name in ("b.mine", "a.mine", "set [1]/c.mine"):
        write(name, case_path(1).read_bytes())


def solved(run, *patterns):
    records = run("solve", *patterns, "--json").records
    return [record["file"].replace("\\", "/") for record in records]


def test_a_pattern_stands_for_its_files_in_order(run):
    assert solved(run, "*.mine", "set [1]/?.mine") == ["a.mine", "b.mine", "set [1]/c.mine"]
    assert solved(run, "testcases/1-*") == ["testcases/1-subset.mine"]


def test_a_command_for_one_file_needs_one_match(run):
    assert run("facts", "a.*") == run("facts", "a.mine")
    ran = run("convert", "*.mine", "out.mine")
    assert ran.status == 2 and "*.mine matches 2 files" in ran.err
    assert "*.mine matches 2 files" in run("check", "*.mine").err


def test_a_pattern_without_a_match_says_so_and_the_rest_is_done(run):
    ran = run("solve", "*.mbf", "a.mine")
    assert ran.status == 2 and "*.mbf: no file matches this pattern" in ran.out + ran.err
    assert "solved" in ran.out


def test_other_values_are_left_alone(run):
    assert "'*'" in run("solve", "a.mine", "--symbols", "*").err
