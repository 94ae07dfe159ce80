import os
import re
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from tests.support.fields import ROOT

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        except Error:
            if os.environ.get("CI"):
                raise
            pytest.skip("no Chromium: install it, or run `playwright install chromium`")
        yield browser
        browser.close()


@pytest.fixture(scope="module")
def serve():
    """Starts `minesweeper serve` on a free port, and returns its address."""
    servers = []

    def serve(*arguments):
        line = [sys.executable, "-m", "agent", "serve", "--port", "0", "--no-browser", *arguments]
        servers.append(subprocess.Popen(line, cwd=ROOT, stdout=subprocess.PIPE, text=True))
        return re.search(r"http\S+", servers[-1].stdout.readline())[0]

    yield serve
    for server in servers:
        server.kill()
        server.communicate()


@pytest.fixture(scope="module")
def address(serve):
    return serve()


class Bench:
    """The page, as a user works it. Each action waits until the page is at rest."""

    def __init__(self, page):
        self.page = page

    def rest(self):
        self.page.wait_for_selector("body[aria-busy=false]")

    def go(self, address):
        self.page.goto(address)
        self.rest()

    def press(self, name, role="button"):
        self.page.get_by_role(role, name=name, exact=True).click()
        self.rest()

    def case(self, name):
        self.page.get_by_label("Test cases").select_option(name)
        self.rest()

    def click(self, square, button="left"):
        self.page.click(f"#s{square}", button=button)
        self.rest()

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.rest()

    def text(self, selector):
        return self.page.inner_text(selector)

    def labels(self):
        """What a screen reader says of each square, without its place."""
        labels = self.page.eval_on_selector_all(
            "[role=gridcell]", "all => all.map(c => c.ariaLabel)"
        )
        return [label.partition(") ")[2] for label in labels]

    def board(self):
        symbols = {"hidden": "H", "flag": "F", "mine": "m", "the mine that was hit": "X"}
        return "".join(symbols.get(word := label.split(",")[0], word) for label in self.labels())

    def download(self, name):
        with self.page.expect_download() as started:
            self.press(name)
        return started.value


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
