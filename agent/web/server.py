"""Listens on loopback, and answers only its own page."""

import logging
import os
import secrets
import socket
from collections.abc import Callable
from concurrent.futures import Future, wait

from flask import Blueprint, Flask, Response, abort, copy_current_request_context, jsonify, request
from waitress.server import BaseWSGIServer, create_server
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from agent.errors import BadInput, Impossible, MinesweeperError
from agent.formats.registry import largest_file
from agent.web import boards, debug, odds, params, playing, review
from agent.web.params import Json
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


def create_app(workbench: Workbench) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = largest_file()
    app.register_blueprint(routes(workbench), url_prefix="/api")
    app.add_url_rule("/", "page", lambda: app.send_static_file("index.html"))
    app.before_request(_refuse_strangers)
    app.after_request(_add_headers)
    app.register_error_handler(MinesweeperError, _users_error)
    app.register_error_handler(HTTPException, _http_error)
    return app


def listen(workbench: Workbench, port: int) -> tuple[BaseWSGIServer, str]:
    """The server, and its address."""
    logging.getLogger("waitress").setLevel(logging.ERROR)
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise BadInput(f"cannot listen on port {port}: {cause}; try another --port") from None
    most = 2 * largest_file()  # waitress counts the framing of chunks too; Flask has the limit
    app = create_app(workbench)
    server = create_server(app, sockets=[listener], threads=_THREADS, max_request_body_size=most)
    assert isinstance(server, BaseWSGIServer)
    return server, f"http://{_LOOPBACK}:{listener.getsockname()[1]}/"


def _refuse_strangers() -> None:
    """Another site's page can send requests here, by this address or by a name of its own."""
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
        response.mimetype = "text/javascript"  # some Windows registries say text/plain
    return response


def _users_error(error: MinesweeperError) -> tuple[Response, int]:
    squares = error.squares if isinstance(error, Impossible) else None
    return jsonify(**error.note.to_json(), squares=squares), 400


def _http_error(error: HTTPException) -> tuple[Response, int]:
    too_large = f"the file is over the limit of {largest_file() // 10**6} MB"
    text = too_large if isinstance(error, RequestEntityTooLarge) else error.description
    return jsonify(text=text), error.code or 500


_PATIENCE_SECONDS = 0.4

Answer = Json | Response | tuple[Json, int]


def routes(workbench: Workbench) -> Blueprint:
    api = Blueprint("api", __name__)
    jobs: dict[str, tuple[str, Future[Json | Response]]] = {}  # the latest slow one of each tab

    def tab_of(key: str) -> Tab:
        return workbench.tab(key) or abort(404, "the server no longer has this game")

    def serve(key: str, job: Callable[[Tab], Json | Response]) -> Answer:
        tab = tab_of(key)
        request.get_data()  # the job may outlive the connection

        def run() -> Json | Response:
            tab.follow_rulebook()
            return job(tab)

        future = tab.work.begin(copy_current_request_context(run))
        if "respond-async" not in request.headers.get("Prefer", ""):
            return future.result()
        jobs[key] = secrets.token_hex(6), future
        return await_job(key, jobs[key][0])

    @api.get("/choices")
    def offer() -> Json:
        return {**boards.choices(), "scripts": ["debug.js", "picture.js", "review.js"]}

    @api.post("/games")
    def add_tab() -> Json:
        return {"key": workbench.add_tab(workbench.tab(params.text("like")))}

    @api.get("/games/<key>")
    def find_tab(key: str) -> Json:
        return tab_of(key).work.progress()

    @api.get("/games/<key>/jobs/<job>")
    def await_job(key: str, job: str) -> Answer:
        latest, future = jobs.get(key) or abort(410)
        if job != latest:
            abort(410, "a later request has taken this one's place")
        if not wait([future], _PATIENCE_SECONDS).done:
            return {"job": job, **tab_of(key).work.progress()}, 202
        jobs.pop(key, None)
        return future.result()

    @api.post("/games/<key>/stop")
    def stop(key: str) -> Json:
        tab_of(key).work.stop()
        return {}

    @api.route("/games/<key>/<name>", methods=["GET", "POST"])
    def ask(key: str, name: str) -> Answer:
        """A view may be posted to, with a draft or a file to look at."""
        if request.method == "GET" or name not in _ACTIONS:
            return serve(key, _VIEWS.get(name) or abort(404))

        def act(tab: Tab) -> Json:
            try:
                extra = _ACTIONS[name](tab) or {}
            finally:
                workbench.keep(key, tab)
            fault = workbench.store and workbench.store.fault
            return {**_full_state(tab), "unkept": fault, **extra}

        return serve(key, act)

    return api


def _full_state(tab: Tab) -> Json:
    return {
        **playing.tab_state(tab),
        "rules": debug.rules_state(tab),
        "debug": debug.debug_state(tab),
        "review": review.review_source(tab),
    }


# An action may change the tab, and its result is added to the state. A view only looks.
_ACTIONS: dict[str, Callable[[Tab], Json | None]] = {
    **playing.ACTIONS,
    **boards.ACTIONS,
    **debug.ACTIONS,
    **review.ACTIONS,
}
_VIEWS: dict[str, Callable[[Tab], Json | Response]] = {
    "state": _full_state,
    **playing.VIEWS,
    **boards.VIEWS,
    **debug.VIEWS,
    **odds.VIEWS,
    **review.VIEWS,
}
