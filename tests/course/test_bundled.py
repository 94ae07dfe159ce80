"""A path in `testcases/` or `rules/` that does not exist means the bundled file."""

import zipfile

import pytest

import agent
from agent.check.submissions import gather
from agent.engine.loader import compile_rules, load_rules
from tests.support.fields import ROOT, case

EXTENDS = ROOT / "tests/debug/files/extends-shipped.clp"


@pytest.mark.parametrize(
    "line",
    [
        "solve testcases/1-subset.mine --rules rules/minesweeper.clp",
        "solve ./testcases/1-subset.mine --rules rules/subset.py --engine off",
        "facts testcases/1-subset.mine",
        "analyse testcases/1-subset.mine",
        "convert testcases/1-subset.mine copy.mine",
    ],
)
def test_commands_find_the_bundled_files(run, line):
    ran = run(*line.split())
    assert ran.status != 2, ran.err


def test_the_folder_is_found_too(run):
    names = [each["file"] for each in run("solve", "testcases/", "--json").records]
    assert names == sorted(path.name for path in (ROOT / "testcases").glob("*.mine"))


def test_the_users_own_file_comes_first(run, write):
    write("testcases/1-subset.mine", (ROOT / "testcases/7-chain.mine").read_bytes())
    assert agent.load("testcases/1-subset.mine") == case(7)
    assert agent.load_all("testcases/2-complement.mine") == [case(2)]
    write("rules/minesweeper.clp", "(defrule own (Remaining) =>)")
    rules = load_rules(write("a.clp", EXTENDS.read_bytes()))
    assert "own" in rules.descriptions and not rules.inherited


@pytest.mark.parametrize(
    "path", ["testcases/none.mine", "testcases/../README.md", "agent/py.typed"]
)
def test_nothing_else_is_found(run, path):
    assert run("solve", path).err.startswith(f"minesweeper: {path}: no such file")


def test_batch_finds_the_shipped_rules_and_one_can_be_replaced(run, write):
    assert run("solve", "--rules", EXTENDS, "testcases/6-combinations.mine")[::2] == (0, "")
    mine = write("a.clp", EXTENDS.read_text() + "(defrule all-safe (Remaining) =>)")
    assert {"all-mines", "all-safe", "x"} & load_rules(mine).inherited == {"all-mines"}
    ran = run("why-not", "all-mines", "testcases/1-subset.mine", "--rules", mine)
    assert ran.out.startswith("all-mines in the bundled rules/") and "warning" not in ran.err


def test_batch_finds_them_from_inside_an_archive(run):
    with zipfile.ZipFile("class.zip", "w") as archive:
        archive.write(EXTENDS, "ann/a.clp")
    (submission,) = gather("class.zip", []).submissions
    (file,) = submission.files
    assert "all-safe" in compile_rules(file.source, file.text).inherited
