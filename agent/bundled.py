"""The test cases that ship with the package."""

from pathlib import Path

TESTCASES = Path(__file__).resolve().parent.parent / "testcases"


def testcases() -> list[Path]:
    return sorted(TESTCASES.glob("*.mine"))
