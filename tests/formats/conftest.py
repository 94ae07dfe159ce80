import pytest

from agent.formats import native
from agent.formats.reading import read
from agent.formats.registry import ReadOptions


@pytest.fixture
def reads():
    """The boards of some text in one line, as `.mine` has them, and the notes in another."""

    def reads(text, name="f", **options):
        data = text.encode() if isinstance(text, str) else text
        reading = read(data, name, ReadOptions.of(**options))
        lines = native.write(reading.boards).decode().split("\n")
        boards = " ".join(line for line in lines if line and not line.startswith("#"))
        return boards, " ".join(map(str, reading.notes))

    return reads
