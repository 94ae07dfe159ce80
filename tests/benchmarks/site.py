"""How soon the site shows a board on loopback, how long a step takes, and what it downloads.

python -m tests.benchmarks.site
"""

import gzip
import shutil
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil
from playwright.sync_api import sync_playwright

from agent.web.site.build import write_site
from tests.web.bench import Bench
from tests.web.sites import ONLY_LOOPBACK, PYODIDE, hosting

VISITS, STEPS = 3, 200
# The time from the request for the page until it has a board and is ready for a move.
TIME_BOARD = """async () => {
  const ready = "body[aria-busy=false] [role=gridcell]";
  while (!document.querySelector(ready)) await new Promise((r) => setTimeout(r, 20));
  return performance.now();
}"""
# The time from pressing Step until the page has drawn the firing and its list, and is idle.
TIME_STEPS = """async (steps) => {
  const times = [];
  while (times.length < steps && !document.getElementById("step").disabled) {
    const began = performance.now();
    document.getElementById("step").click();
    await new Promise((resolve) => {
      const isIdle = () => document.body.ariaBusy === "false" && resolve(observer.disconnect());
      const observer = new MutationObserver(isIdle);
      observer.observe(document.body, { attributes: true });
    });
    times.push(performance.now() - began);
  }
  return times;
}"""


def processor_time():
    """The seconds that the browser's running processes have used, on all cores."""
    return sum(sum(each.cpu_times()[:2]) for each in psutil.Process().children(recursive=True))


def main():
    with TemporaryDirectory() as folder, hosting(folder) as address, sync_playwright() as tools:
        size = write_site(folder, None, str(PYODIDE), force=False)
        files = [path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()]
        packed = sum(len(gzip.compress(data, 6)) for data in files)
        print(f"Download: {size / 1e6:.1f} MB, or {packed / 1e6:.1f} MB with gzip")
        program = shutil.which("chromium-headless-shell") or shutil.which("chromium")
        browser = tools.chromium.launch(executable_path=program, args=[ONLY_LOOPBACK])
        for _ in range(VISITS):
            page = browser.new_page()  # Each page has an empty cache.
            before = processor_time()
            page.goto(address)
            seconds, used = page.evaluate(TIME_BOARD) / 1000, processor_time() - before
            print(f"First board: {seconds:.1f} s, with {used:.1f} s of processor time")
        Bench(page).rest()
        Bench(page).case("expert-1")
        times = sorted(page.evaluate(TIME_STEPS, STEPS))
        slow = times[len(times) * 95 // 100]
        print(f"Step on expert: median {median(times):.0f} ms, 95% within {slow:.0f} ms")


if __name__ == "__main__":
    main()
