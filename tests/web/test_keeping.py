"""Games outlast the server."""

from agent.web import workbench


def test_a_restart_brings_back_every_board_with_its_turns(connect, tmp_path):
    client = connect(folder=tmp_path)
    client.act("open", "3x1x?\nH1H\n# cut left", name="part")
    client.act("case", name="expert-1.mine")
    client.act("rule", name="combinations", on=False)
    client.act("flag", row=0, col=0)
    client.act("flag", row=0, col=0)
    for action in ("step", "step", "step", "undo"):
        client.act(action)
    again = connect(folder=tmp_path, key=client.key)
    for view in ("state", "history", "facts", "agenda"):
        assert again.get(view) == client.get(view)
    assert again.act("step") == client.act("step")
    again.act("goto", turn=0)
    assert again.act("undo")["cut"] == ["left"]


def test_a_saved_lost_game_reopens_as_lost(client):
    client.act("case", name="1-subset.mine")
    lost = client.act("reveal", row=0, col=0)
    reopened = client.act("open", client.get("save"))
    assert reopened["outcome"] == "lost" and reopened["loss"]["square"] == lost["loss"]["square"]
    assert client.get("history")["entries"]


def test_a_damaged_file_is_left_alone_and_a_folder_that_cannot_be_written_is_told(
    connect, tmp_path, write
):
    key = connect(folder=tmp_path).key
    (path,) = tmp_path.glob("*.json")
    path.write_text("{")
    assert "no longer has" in connect(folder=tmp_path, key=key).get("state")["text"]
    assert path.read_text() == "{"
    assert "cannot be saved" in connect(folder=write("file", "")).act("step")["unkept"]


def test_only_old_games_are_cleared_from_the_folder(tmp_path, write, monkeypatch):
    monkeypatch.setattr(workbench, "MOST_KEPT", 2)
    for name in ("notes.json", "tab-1.json", *(f"tab-{n:024x}.json" for n in range(3))):
        write(name, "{}")
    workbench.Store(tmp_path)
    assert len(list(tmp_path.glob("tab-000*"))) == 2 and len(list(tmp_path.iterdir())) == 4


def test_a_tab_that_was_put_to_sleep_or_dropped_goes_on(connect, tmp_path, monkeypatch):
    client = connect(folder=tmp_path)
    client.act("case", name="4-overlap.mine")
    expected = [client.act("step")["firing"] for _ in range(3)]
    client.act("goto", turn=1)
    for most, firing in zip((50, 1), expected[1:]):
        monkeypatch.setattr(workbench, "MOST_TABS", most)
        client.http.post("/api/games")
        assert client.act("step")["firing"] == firing
