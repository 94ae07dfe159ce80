"""All the requests that the page can make about a tab, and the state that it is sent."""

from collections.abc import Callable

from flask import Response

from agent.web import boards, debug, odds, playing, review
from agent.web.params import Json
from agent.web.tab import Tab


def full_state(tab: Tab) -> Json:
    return {
        **playing.tab_state(tab),
        "rules": debug.rules_state(tab),
        "debug": debug.debug_state(tab),
        "review": review.review_source(tab),
    }


# An action may change the tab, and its result is added to the state. A view only looks.
ACTIONS: dict[str, Callable[[Tab], Json | None]] = {
    **playing.ACTIONS,
    **boards.ACTIONS,
    **debug.ACTIONS,
    **review.ACTIONS,
}
VIEWS: dict[str, Callable[[Tab], Json | Response]] = {
    "state": full_state,
    **playing.VIEWS,
    **boards.VIEWS,
    **debug.VIEWS,
    **odds.VIEWS,
    **review.VIEWS,
}
