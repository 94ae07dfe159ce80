import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from agent.web.server import create_app
from agent.web.site.build import write_site
from agent.web.workbench import Workbench
from tests.support.fields import ROOT
from tests.web.bench import Bench
from tests.web.sites import BORROW_WORKER, KEEP_WORKER, LOADING_MS, ONLY_LOOPBACK, PYODIDE, hosting

expect.set_options(timeout=30_000)

VIEWPORT = {"width": 1280, "height": 720}
# In these files, a test that takes `bench` runs against the server and against the site.
BOTH_WAYS = ("test_playing", "test_proofs", "test_debug", "test_practice", "test_review")
# With only one tab awake, a new tab takes over the process of an older one and starts none.
THRIFTY = "import agent.cli, agent.web.workbench as w; w.Workbench.most_awake = 1; agent.cli.main()"


def pytest_generate_tests(metafunc):
    if "bench" in metafunc.fixturenames and metafunc.definition.path.stem in BOTH_WAYS:
        metafunc.parametrize("bench", ["serve", "site"], indirect=True)


def lacking(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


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
            browser = playwright.chromium.launch(executable_path=program, args=[ONLY_LOOPBACK])
        except Error:
            lacking("no Chromium: install it, or run `playwright install chromium`")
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


@pytest.fixture(scope="session")
def site_folder(tmp_path_factory):
    if not PYODIDE.is_dir():
        lacking("no Pyodide: install Node.js and npm, and run `npm ci`")
    folder = tmp_path_factory.mktemp("host") / "course/week 1"
    write_site(str(folder), None, str(PYODIDE), force=False)
    return folder


@pytest.fixture(scope="session")
def site(site_folder):
    """The address of the static site."""
    with hosting(site_folder.parents[1]) as address:
        yield f"{address}course/week%201/"


@pytest.fixture(scope="package")
def site_keeper(browser, site):
    """A page that keeps Python loaded for the other pages of its context."""
    page = browser.new_context(viewport=VIEWPORT).new_page()
    page.goto(f"{site}site.json")
    page.evaluate(KEEP_WORKER)
    page.context.set_default_timeout(LOADING_MS)
    page.context.add_init_script(BORROW_WORKER)
    return page


@contextmanager
def watching(context):
    """Fails the test on any script error, or any request to another host."""
    faults = []
    listeners = {
        "weberror": lambda error: faults.append(error.error),
        "request": lambda request: "//127.0.0.1:" in request.url or faults.append(request.url),
    }
    for event, listener in listeners.items():
        context.on(event, listener)
    yield
    for event, listener in listeners.items():
        context.remove_listener(event, listener)
    assert faults == []


@pytest.fixture
def open_tab(browser, request):
    """Opens a tab, by default on a server that all tests share."""

    def open_tab(at=None):
        bench = Bench(context.new_page())
        bench.go(at or request.getfixturevalue("address"))
        return bench

    with browser.new_context(viewport=VIEWPORT) as context, watching(context):
        yield open_tab


@pytest.fixture
def visitor(browser):
    """An empty tab, for a test that lets the site load Python for itself."""
    with browser.new_context(viewport=VIEWPORT) as context, watching(context):
        context.set_default_timeout(LOADING_MS)
        yield Bench(context.new_page())


@pytest.fixture
def site_bench(site_keeper, site):
    """A new tab of the site, which does not have to wait for Python to load."""
    with watching(site_keeper.context), site_keeper.context.new_page() as page:
        bench = Bench(page)
        bench.go(site)
        yield bench
    site_keeper.evaluate("localStorage.clear()")


@pytest.fixture
def bench(request):
    if getattr(request, "param", "serve") == "site":
        return request.getfixturevalue("site_bench")
    return request.getfixturevalue("open_tab")()
