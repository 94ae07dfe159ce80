"""Answers the page's requests about a tab. The server and the site both come through here."""

import json
from collections.abc import Callable
from typing import NamedTuple

from agent.engine.worker import FiringError
from agent.errors import Impossible, MinesweeperError
from agent.web import boards, debug, odds, picture, playing, practice, replays, review
from agent.web.params import File, Json, Request, current_request
from agent.web.tab import Tab


def full_state(tab: Tab) -> Json:
    return {
        **playing.tab_state(tab),
        "ruleVersion": tab.rulebook.version,
        "ruleFallback": tab.rulebook.fallback,
        "rules": debug.rules_state(tab),
        "debug": debug.debug_state(tab),
        **replays.review_state(tab),
    }


# An action may change the tab, and its result is added to the state. A view only looks.
ACTIONS: dict[str, Callable[[Tab], Json | None]] = {
    **playing.ACTIONS,
    **boards.ACTIONS,
    **debug.ACTIONS,
    **replays.ACTIONS,
}
VIEWS: dict[str, Callable[[Tab], Json | File]] = {
    "state": full_state,
    **playing.VIEWS,
    **boards.VIEWS,
    **debug.VIEWS,
    **odds.VIEWS,
    **picture.VIEWS,
    **review.VIEWS,
    **practice.VIEWS,
}


class Reply(NamedTuple):
    """The parts of an HTTP response."""

    body: bytes
    status: int
    headers: dict[str, str]

    @classmethod
    def of(cls, value: Json | File, status: int = 200) -> "Reply":
        if not isinstance(value, File):
            return cls(json.dumps(value).encode(), status, {"Content-Type": "application/json"})
        headers = {"Content-Type": value.mimetype, "X-Notes": json.dumps(value.notes)}
        return cls(value.data, status, headers)

    @classmethod
    def refusing(cls, error: MinesweeperError) -> "Reply":
        squares = error.squares if isinstance(error, Impossible) else None
        rule, printed = (error.rule, error.printed) if isinstance(error, FiringError) else ("", "")
        about = {"squares": squares, "rule": rule, "printed": printed}
        return cls.of({**error.note.to_json(), **about}, 400)


def answer(tab: Tab, name: str, request: Request, keep: Callable[[], str | None]) -> Reply:
    """Run an action or a view. A view is posted to when it needs a draft or a file.

    `keep` stores the tab after an action. It returns the reason if it could not.
    """
    is_action = request.method == "POST" and name in ACTIONS
    if not is_action and name not in VIEWS:
        return Reply.of({"text": "the workbench does not know this request"}, 404)
    current_request.set(request)
    try:
        tab.follow_rulebook()
        if not is_action:
            return Reply.of(VIEWS[name](tab))
        try:
            extra = ACTIONS[name](tab) or {}
        finally:
            unkept = keep()
        return Reply.of({**full_state(tab), "unkept": unkept, **extra})
    except MinesweeperError as error:
        return Reply.refusing(error)
