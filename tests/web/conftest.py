import os
import re
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from agent.web.server import create_app
from agent.web.workbench import Workbench
from tests.support.fields import ROOT
from tests.web.bench import Bench

expect.set_options(timeout=30_000)

# With only one tab awake, a new tab takes over the process of an older one and starts none.
THRIFTY = "import agent.cli, agent.web.workbench as w; w.Workbench.most_awake = 1; agent.cli.main()"


class Client:
    """One tab's requests, with no browser. A refusal is returned like any other answer."""

    def __init__(self, workbench, key=None):
        self.http = create_app(workbench).test_client()
        self.key = key or self.http.post("/api/games").json["key"]
        self.url = f"/api/games/{self.key}"

    def send(self, method, name, params, data=None):
        query = {k: str(v).lower() if isinstance(v, bool) else v for k, v in params.items()}
        body = {"json": data} if isinstance(data, dict) else {"data": data}
        return self.http.open(f"{self.url}/{name}", method=method, query_string=query, **body)

    def act(self, action, /, data=None, **params):
        """`data` is a file's content, or a draft."""
        return self.send("POST", action, params, data).json

    def get(self, view, /, **params):
        response = self.send("GET", view, params)
        return response.json if response.is_json else response.data


@pytest.fixture(scope="session")
def connect():
    """Gives a client of a workbench with these rules. Without any, all share one."""
    workbenches = {}

    def connect(rules=None, folder=None, key=None, budget=None):
        which = object() if rules or folder or budget else None
        if which not in workbenches:
            workbenches[which] = Workbench(
                rules and str(rules), "indexed", budget or 10**6, None, folder
            )
            workbenches[which].most_awake = 1
        return Client(workbenches[which], key)

    yield connect
    for workbench in workbenches.values():
        workbench.close()


@pytest.fixture
def client(connect):
    return connect()


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        # The headless shell opens a tab several times as fast as the whole browser does.
        program = shutil.which("chromium-headless-shell") or shutil.which("chromium")
        try:
            browser = playwright.chromium.launch(executable_path=program)
        except Error:
            if os.environ.get("CI"):
                raise
            pytest.skip("no Chromium: install it, or run `playwright install chromium`")
        yield browser
        browser.close()


@pytest.fixture(scope="session")
def serve(tmp_path_factory):
    """Starts `minesweeper serve` on a free port, and returns its address."""
    servers, folder = [], tmp_path_factory.mktemp("games")

    def serve(*arguments, start=("-m", "agent")):
        line = [sys.executable, *start, "serve", "--port", "0", "--no-browser"]
        line += map(str, ["--keep", folder, *arguments])
        servers.append(subprocess.Popen(line, cwd=ROOT, stdout=subprocess.PIPE, text=True))
        return re.search(r"http\S+", servers[-1].stdout.readline())[0]

    serve.started = servers
    yield serve
    for server in servers:
        server.kill()
        server.communicate()


@pytest.fixture(scope="session")
def address(serve):
    return serve(start=("-c", THRIFTY))


@pytest.fixture
def open_tab(browser, address):
    """Opens a tab. The test fails on any script error, or any request to another address."""
    context, faults = browser.new_context(viewport={"width": 1280, "height": 720}), []
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("request", lambda r: "//127.0.0.1:" in r.url or faults.append(r.url))

    def open_tab(at=address):
        bench = Bench(context.new_page())
        bench.go(at)
        return bench

    yield open_tab
    context.close()
    assert faults == []


@pytest.fixture
def bench(open_tab):
    return open_tab()
