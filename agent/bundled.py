"""The test cases and rule files that ship with the package."""

import os
from pathlib import Path, PurePath

ROOT = Path(__file__).resolve().parent.parent
TESTCASES = ROOT / "testcases"


def testcases() -> list[Path]:
    return sorted(TESTCASES.glob("*.mine"))


def bundled(path: str) -> str | None:
    """Return the bundled file or folder that a path in `testcases/` or `rules/` names, if any."""
    parts = PurePath(path).parts
    if parts[:1] in (("testcases",), ("rules",)) and ".." not in parts:
        return str(ROOT / path) if os.path.exists(ROOT / path) else None
    return None


def locate(path: str) -> str:
    """Return where to read a path. The user's own file comes before a bundled one."""
    return path if os.path.lexists(path) else bundled(path) or path
