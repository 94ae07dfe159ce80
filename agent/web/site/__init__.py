"""The workbench as static files. `build` writes them, and `runtime` runs in the browser."""

import re

from agent.files import decode_python

_CODING = re.compile(r"\A((?:.*\n)??[ \t]*#.*?coding[:=] *)[-\w.]+")


def editor_text(data: bytes, name: str) -> str:
    """Return a rule file's text. The editor saves it as UTF-8, so any coding line must agree."""
    return _CODING.sub(r"\1utf-8", decode_python(data, name))
