import json
import socket
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from agent import Minefield, Position
from agent.formats import native
from agent.formats.registry import largest_file
from agent.web.server import listen
from agent.web.workbench import Workbench
from tests.support import brute
from tests.support.fields import CLP, case_path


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
def test_a_foreign_host_or_origin_is_refused(client, headers, status):
    client, game = client.http, client.url
    assert client.get(f"{game}/save", headers=headers).status_code == status
    assert client.post(f"{game}/step", headers=headers).status_code == status


def test_it_listens_on_loopback_and_a_port_in_use_is_a_message(run):
    server, _ = listen(Workbench(None, "indexed", 10**6, None), 0)
    assert server.socket.getsockname()[0] == "127.0.0.1"
    server.close()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ran = run("serve", "--keep", ".", "--no-browser", "--port", taken.getsockname()[1])
    assert ran.status == 2 and "already in use" in ran.err and "--port" in ran.err


def test_no_request_names_a_path_or_brings_rules(client):
    client, game = client.http, client.url
    for name in (str(case_path(1)), "../testcases/1-subset.mine"):
        assert client.post(f"{game}/case", query_string={"name": name}).status_code == 400
        assert (
            client.post(f"{game}/open", query_string={"name": name}, data=name).status_code == 400
        )
    assert client.post(f"{game}/open?name=a.clp", data=CLP.read_text()).status_code == 400
    assert client.post(f"{game}/reload", query_string={"rules": str(CLP)}).status_code == 400
    for of_the_site in ("use-rules", "rule-text", "start"):
        assert client.post(f"{game}/{of_the_site}", data="print(1)").status_code == 404
    assert client.get("/static/../server.py").status_code == 404
    assert client.get(f"{game}/state").json["name"] == "Beginner"


def test_all_that_the_page_is_told_is_the_same_wherever_the_hidden_mines_are(client):
    position = Position.from_rows(["1HHH", "HHHH"], 2)
    told, saved = set(), set()
    for mines in brute.layouts(position):
        client.act("open", native.write([Minefield(position, mines)]))
        replies = [client.act("flag", row=0, col=3), *map(client.act, ("hint", "undo", "step"))]
        replies += map(client.get, ("state", "history", "facts", "agenda", "odds", "draft"))
        assert not any("text" in reply for reply in replies)
        told.add(repr([{**reply, "sheet": None, "sheets": None} for reply in replies]))
        saved.add(client.get("save"))
    assert (len(told), len(saved)) == (1, 12)


def test_a_bad_request_is_a_message(client):
    client, game = client.http, client.url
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
    assert "MB" in client.post(f"{game}/open", data=b"H" * (largest_file() + 1)).json["text"]


def test_an_upload_in_chunks_is_refused_when_it_is_too_large_and_whole_when_not(address):
    def post(path, chunks=None):
        connection = HTTPConnection(urlsplit(address).netloc)
        connection.request("POST", path, chunks)
        with closing(connection), connection.getresponse() as response:
            return response.status, json.load(response)

    url = f"/api/games/{post('/api/games')[1]['key']}/open"
    board = [b"3x1x1\n", b"1m", b"H\n"]
    assert post(url, iter(board))[1]["board"] == "1HH"
    status, answer = post(url, iter([*board, b"\n" * largest_file()]))
    assert status == 413 and "over the limit" in answer["text"]
