"""Builds the static site, and serves it from a sub-path as a plain web host would."""

from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from tests.support.fields import ROOT

PYODIDE = ROOT / "node_modules/pyodide"
LOADING_MS = 120_000  # A busy machine may need this long to start Python in the browser.
# The browser can reach no other host.
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"

# Python takes seconds to load. So one page keeps a real worker, and the pages of many tests
# reach it through a stand-in. Each of them starts a tab of its own in that worker.
KEEP_WORKER = """() => {
  const channel = new BroadcastChannel("worker");
  let worker, client;
  channel.onmessage = ({ data }) => {
    client = data.client;
    worker ??= new Worker("static/worker.js", { type: "module" });
    worker.onmessage ??= ({ data }) => channel.postMessage({ client, message: data });
    if (data.message) return worker.postMessage(data.message);
    worker.terminate();
    worker = null;
  };
  window.channel = channel;
}"""
BORROW_WORKER = """window.Worker = class {
  channel = new BroadcastChannel("worker");
  client = Math.random();
  constructor() {
    this.channel.onmessage = ({ data }) =>
      data.client === this.client && this.onmessage?.({ data: data.message });
  }
  postMessage(message) { this.channel.postMessage({ client: this.client, message }); }
  terminate() { this.postMessage(null); }
}"""


class _Handler(SimpleHTTPRequestHandler):
    def end_headers(self):
        self.send_header("Access-Control-Allow-Origin", "*")
        super().end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def hosting(folder):
    """Serves a folder on loopback, and gives its address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, directory=folder)) as server:
        Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()
