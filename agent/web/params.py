"""Reads the current request. It may have come through the server or from the site's worker."""

from collections.abc import Mapping
from contextvars import ContextVar
from typing import NamedTuple

from agent.errors import BadInput

Json = dict[str, object]


class Request(NamedTuple):
    method: str
    args: Mapping[str, str]
    body: bytes
    mimetype: str


class File(NamedTuple):
    """A reply for the user to download. `notes` are for the page to show."""

    data: bytes
    mimetype: str
    notes: tuple[str, ...] = ()


current_request = ContextVar[Request]("request")
request = current_request.get


def text(name: str, default: str = "") -> str:
    return request().args.get(name, default)


def flag(name: str) -> bool:
    return text(name) == "true"


def optional(name: str) -> int | None:
    return _whole(name, text(name)) if text(name) else None


def number(name: str) -> int:
    if (given := optional(name)) is None:
        raise BadInput(f"the request has no value for {name}")
    return given


def square() -> tuple[int, int]:
    return number("row"), number("col")


def numbers(name: str) -> list[int]:
    """Return the numbers in a list that is separated by commas."""
    return [_whole(name, given) for given in text(name).split(",") if given]


def _whole(name: str, given: str) -> int:
    if not (given.isascii() and given.isdigit() and len(given) < 19):
        raise BadInput(f"{name} must be a whole number, not {given[:30]!r}")
    return int(given)
