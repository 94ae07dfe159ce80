import socket

import pytest

from agent import Minefield, Position
from agent.web.server import create_app, listen
from agent.web.workbench import Workbench
from tests.support import brute
from tests.support.fields import CLP, case, case_path


def connect(board=None):
    client = create_app(Workbench(None, "indexed", 10**6, ("f", board or case(6)))).test_client()
    return client, f"/api/games/{client.post('/api/games').json['key']}"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "127.0.0.1:8481", "Origin": "http://127.0.0.1:8481"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "localhost.other.example:8481"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://localhost:9"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
def test_a_foreign_host_or_origin_is_refused(headers, status):
    client, game = connect()
    assert client.get(f"{game}/save", headers=headers).status_code == status
    assert client.post(f"{game}/step", headers=headers).status_code == status


def test_it_listens_on_loopback_and_a_port_in_use_is_a_message(run):
    server = listen(Workbench(None, "indexed", 10**6, None), 0)
    assert server.socket.getsockname()[0] == "127.0.0.1"
    server.server_close()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ran = run("serve", "--no-browser", "--port", taken.getsockname()[1])
    assert ran.status == 2 and "already in use" in ran.err and "--port" in ran.err


def test_no_request_names_a_path_or_brings_rules():
    client, game = connect()
    for name in (str(case_path(1)), "../testcases/1-subset.mine"):
        assert client.post(f"{game}/case", query_string={"name": name}).status_code == 400
        assert (
            client.post(f"{game}/open", query_string={"name": name}, data=name).status_code == 400
        )
    assert client.post(f"{game}/open?name=a.clp", data=CLP.read_text()).status_code == 400
    assert client.post(f"{game}/reload", query_string={"rules": str(CLP)}).status_code == 400
    assert client.get("/static/../server.py").status_code == 404
    assert client.get(f"{game}/state").json["name"] == "f"


def test_all_that_the_page_is_told_is_the_same_wherever_the_hidden_mines_are():
    position = Position.from_rows(["1HHH", "HHHH"], 2)
    told, saved = set(), set()
    for mines in brute.layouts(position):
        client, game = connect(Minefield(position, mines))
        replies = [client.post(f"{game}/{a}") for a in ("flag?row=0&col=3", "hint", "undo", "step")]
        views = ("state", "history", "facts", "agenda", "odds", "facts?download=true")
        replies += [client.get(f"{game}/{view}") for view in views]
        assert {reply.status_code for reply in replies} == {200}
        told.add(tuple(reply.data for reply in replies))
        saved.add(client.get(f"{game}/save").data)
    assert (len(told), len(saved)) == (1, 12)


def test_a_bad_request_is_a_message():
    client, game = connect()
    for action in (
        "reveal?row=-1&col=0",
        "reveal?row=99&col=0",
        "flag",
        "rule?name=x",
        "new?rows=1e9",
    ):
        assert client.post(f"{game}/{action}").status_code == 400
    assert client.post(f"{game}/dance").status_code == 404
    assert client.get("/api/games/other/state").status_code == 404
    assert "4 MB" in client.post(f"{game}/open", data=b"H" * (4 * 2**20 + 1)).json["error"]
