"""The request with which a user places a grid on a picture, and gets its groups of squares."""

from collections.abc import Callable

from agent.errors import needing_extra
from agent.web import params
from agent.web.params import Json
from agent.web.tab import Tab


def _groups(tab: Tab) -> Json:
    """`box` is the grid's left, top, right and bottom, in pixels. Without it, a grid is sought."""
    with needing_extra("pictures", "reading a picture"):
        from agent.formats.picture.groups import PlacedGrid, find_groups
    tab.work.report("Comparing the squares")
    box = params.numbers("box")
    placed = PlacedGrid(box, params.number("rows"), params.number("cols")) if box else None
    return find_groups(params.request().body, placed)


VIEWS: dict[str, Callable[[Tab], Json]] = {"groups": _groups}
