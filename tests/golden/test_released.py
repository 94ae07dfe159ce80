"""What release b623b4d printed still comes out, and what it stored still opens."""

import json
import shutil
from pathlib import Path

import pytest

from agent.check.marking import Scheme
from agent.web.server import create_app
from agent.web.workbench import Workbench
from tests.golden.observe import cases

HERE = Path(__file__).parent
RELEASED = json.loads((HERE / "released.json").read_text())
CASES = dict(cases())


def without_new_keys(now, released):
    """Later releases may add keys to JSON, at any depth."""
    if isinstance(now, dict) and isinstance(released, dict):
        return {key: without_new_keys(now[key], released[key]) for key in released if key in now}
    if isinstance(now, list) and isinstance(released, list) and len(now) == len(released):
        return list(map(without_new_keys, now, released))
    return now


@pytest.mark.parametrize("name", RELEASED)
def test_the_output_is_the_same_as_in_the_release(name):
    function, *arguments = CASES[name]
    assert without_new_keys(function(*arguments), RELEASED[name]) == RELEASED[name]


@pytest.mark.parametrize("number", [1, 2])
def test_a_journal_gives_its_totals(run, write, number):
    stored = (HERE / f"journal-format-{number}.jsonl").read_text()
    out = write("old.jsonl", stored)
    (totals,) = run("bench", "--preset=beginner", "--games=12", "--out", out, "--json").records
    assert (totals["games"], totals["policy"]) == (12, number)
    assert totals["wins"] == stored.count('"won": true')
    assert out.read_text() == stored


def test_a_marking_scheme_is_read_with_all_its_values():
    scheme = Scheme.read(str(HERE / "scheme.toml"))
    assert scheme.most.to_json() == {"helpers": 4, "tests": 12, "performance": 3, "total": 19}
    assert (scheme.unsound, scheme.only_where_needed) == (1.5, True)
    assert (scheme.full, scheme.none, scheme.grace) == (2.5, 40, 0.01)


def test_a_kept_tab_opens_with_every_board_and_turn(tmp_path):
    key = "0" * 24
    shutil.copy(HERE / "tab-version-1.json", tmp_path / f"tab-{key}.json")
    workbench = Workbench(None, "indexed", 10**6, None, tmp_path)
    client = create_app(workbench).test_client()

    def send(action, **query):
        return client.post(f"/api/games/{key}/{action}", query_string=query).json

    try:
        state = client.get(f"/api/games/{key}/state").json
        assert (state["board"], state["firing"]["step"]) == ("1F2113FH02FH", 6)
        assert "combinations" in workbench.tab(key).to_json()["disabled"]
        assert send("redo")["outcome"] is None
        assert send("redo")["outcome"] == "solved"
        assert send("goto", turn=1)["firing"]["rule"] == "chain-start"
        assert send("step")["firing"]["rule"] == "chain-safe"
        send("goto", turn=0)
        assert send("undo")["outcome"] == "lost"
        send("undo")
        assert send("undo")["cut"] == ["left"]
    finally:
        workbench.close()
