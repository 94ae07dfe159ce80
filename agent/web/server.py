"""The web server and its routes. It listens on loopback, and answers only its own page.

No request carries a path or any code. If a request has `Prefer: respond-async` and is slow, the
reply is 202 with its progress and a job for the page to poll. That way a stuck tab holds none of
the few connections that a browser allows.
"""

import errno
import logging
import secrets
import socket
from concurrent.futures import Future, wait

from flask import Blueprint, Flask, Response, abort, jsonify, request
from waitress.server import BaseWSGIServer, create_server
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from agent.errors import BadInput, MinesweeperError
from agent.formats.registry import largest_file
from agent.web import boards
from agent.web.params import Json, Request
from agent.web.requests import Reply, answer
from agent.web.tab import Tab
from agent.web.workbench import Workbench

_LOOPBACK = "127.0.0.1"
_THREADS = 16
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob:; frame-ancestors 'none'; base-uri 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_PATIENCE_SECONDS = 0.4  # after this long, a request is answered with its progress


def create_app(workbench: Workbench) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = largest_file()
    app.register_blueprint(routes(workbench), url_prefix="/api")
    app.add_url_rule("/", "page", lambda: app.send_static_file("index.html"))
    app.before_request(_refuse_strangers)
    app.after_request(_add_headers)
    app.register_error_handler(MinesweeperError, Reply.refusing)
    app.register_error_handler(HTTPException, _http_error)
    return app


def listen(workbench: Workbench, port: int) -> tuple[BaseWSGIServer, str]:
    """Return a server that is bound to the port, and its address."""
    logging.getLogger("waitress").setLevel(logging.ERROR)
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0].lower()
        if error.errno == errno.EADDRINUSE:  # Windows has other words for it.
            cause = "address already in use"
        raise BadInput(f"cannot listen on port {port}: {cause}. Try another --port") from None
    most = 2 * largest_file()  # Waitress counts chunk headers too, so Flask sets the real limit.
    app = create_app(workbench)
    server = create_server(app, sockets=[listener], threads=_THREADS, max_request_body_size=most)
    assert isinstance(server, BaseWSGIServer)
    return server, f"http://{_LOOPBACK}:{listener.getsockname()[1]}/"


def _refuse_strangers() -> None:
    """Refuse requests from another site's page, which may use this address or its own name."""
    host = request.headers.get("Host", "")
    name, _, port = host.partition(":")
    if name.lower() not in (_LOOPBACK, "localhost") or not (port or "0").isdigit():
        abort(403, "the workbench answers only at 127.0.0.1 and localhost")
    foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    if request.headers.get("Origin") not in (None, f"http://{host}") or (
        foreign and request.path != "/"
    ):
        abort(403, "the workbench answers only its own page")


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    if request.path.endswith(".js") and response.status_code == 200:
        response.mimetype = "text/javascript"  # Windows may be set up to say text/plain.
    return response


def _http_error(error: HTTPException) -> tuple[Response, int]:
    too_large = f"the file is over the limit of {largest_file() // 10**6} MB"
    text = too_large if isinstance(error, RequestEntityTooLarge) else error.description
    return jsonify(text=text), error.code or 500


def routes(workbench: Workbench) -> Blueprint:
    api = Blueprint("api", __name__)
    jobs: dict[str, tuple[str, Future[Reply]]] = {}  # each tab's latest slow job

    def tab_of(key: str) -> Tab:
        return workbench.tab(key) or abort(404, "the server no longer has this game")

    @api.get("/choices")
    def offer() -> Json:
        return boards.choices()

    @api.post("/games")
    def add_tab() -> Json:
        return {"key": workbench.add_tab(workbench.tab(request.args.get("like", "")))}

    @api.get("/games/<key>")
    def find_tab(key: str) -> Json:
        rulebook = workbench.rulebook
        version = None if rulebook.is_stale else rulebook.version
        return {**tab_of(key).work.progress(), "ruleVersion": version}

    @api.get("/games/<key>/jobs/<job>")
    def await_job(key: str, job: str) -> Reply:
        latest, future = jobs.get(key) or abort(410)
        if job != latest:
            abort(410, "this request was replaced by a later one")
        if not wait([future], _PATIENCE_SECONDS).done:
            return Reply.of({"job": job, **tab_of(key).work.progress()}, 202)
        jobs.pop(key, None)
        return future.result()

    @api.post("/games/<key>/stop")
    def stop(key: str) -> Json:
        tab_of(key).work.stop()
        return {}

    @api.route("/games/<key>/<name>", methods=["GET", "POST"])
    def ask(key: str, name: str) -> Reply:
        tab = tab_of(key)
        given = Request(request.method, request.args, request.get_data(), request.mimetype)
        future = tab.work.begin(lambda: answer(tab, name, given, lambda: workbench.keep(key, tab)))
        if "respond-async" not in request.headers.get("Prefer", ""):
            return future.result()
        jobs[key] = secrets.token_hex(6), future
        return await_job(key, jobs[key][0])

    return api
