"""The site in an ordinary Firefox, which Playwright cannot drive. Marionette is Mozilla's own."""

import shutil
import socket

import pytest

from agent import load
from tests.web.conftest import lacking

marionette = pytest.importorskip("marionette_driver.marionette")
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
KEYS = str.maketrans("\t\n", "\ue004\ue007")  # Tab and Enter, as WebDriver sends them
PREFS = {
    "network.dns.disabled": True,  # The browser can reach no other host.
    # The rest only save time: no spare process, no animation and no second compiler.
    "dom.ipc.processPrelaunch.enabled": False,
    "layout.frame_rate": 10,
    "javascript.options.wasm_optimizingjit": False,
}


@pytest.fixture
def firefox(tmp_path):
    if not FIREFOX:
        lacking("no Firefox: install firefox-esr")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    prefs = {**PREFS, "browser.download.folderList": 2, "browser.download.dir": str(tmp_path)}
    options = {"prefs": prefs, "headless": True, "workspace": str(tmp_path), "port": port}
    firefox = marionette.Marionette(bin=FIREFOX, gecko_log=str(tmp_path / "log"), **options)
    firefox.start_session()
    yield firefox
    firefox.quit(in_app=False)
    firefox.cleanup()


def test_firefox_runs_the_site(firefox, site, tmp_path):
    from marionette_driver import Wait

    def find(selector):
        return firefox.find_element("css selector", selector)

    def until(condition):
        Wait(firefox, timeout=60).until(lambda _: condition())

    def press(selector):
        until(lambda: find("body").get_attribute("aria-busy") == "false")
        find(selector).click()

    firefox.set_window_rect(width=1280, height=800)
    firefox.navigate(site)
    press("option[value='1-subset.mine']")
    press("#step")
    until(lambda: find("#card-title").text.startswith("1. subset"))
    assert find("#s1").get_attribute("aria-label").startswith("(0, 1) 1")
    press("[data-opens=save]")
    press("#save-dialog .primary")
    saved = tmp_path / "1-subset.mine"
    until(lambda: saved.exists() and saved.stat().st_size)
    assert load(saved).position.to_rows() == ["H1HH", "1111"]

    press("#uses [value=rules]")
    firefox.find_element("xpath", "//*[@role='tab'][.='Code']").click()
    until(lambda: find(".code-area textarea").get_property("value"))
    find(".code-area textarea").send_keys(
        "\t@Rule(salience=1)\ndef mine(self):\nself.flag_square(0)".translate(KEYS)
    )
    press(".code .primary")
    press("#step")
    until(lambda: find("#card-title").text.startswith("2. mine"))
