"""Writes commands for the user to run, such as the one that adds an extra to this install."""

import re
import shlex
import sys
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

PACKAGE = "minesweeper-agent"


def command_line(words: Iterable[str]) -> str:
    """Join the words with the quotes that this system's shell needs."""
    if sys.platform != "win32":
        return shlex.join(words)
    return " ".join(word if re.fullmatch(r"[\w./\\:=+-]+", word) else f'"{word}"' for word in words)


def install_command(extra: str, again: bool = False) -> str:
    """Return the command that adds an extra to the running install, or installs it `again`.

    It names the extra's libraries, because our own package is on no index, and the folder that
    it came from may be gone.
    """
    home = Path(sys.prefix)
    if (home / "pipx_metadata.json").exists() and home.parent.name == "venvs":
        # `pipx inject --force` would leave the libraries' own dependencies as they are.
        start = ["pipx", "runpip", home.name, "install"] if again else ["pipx", "inject", home.name]
        force = "--force-reinstall"
    elif find_spec("pip"):
        start, force = [sys.executable, "-m", "pip", "install"], "--force-reinstall"
    else:  # uv makes its environments without pip.
        start, force = ["uv", "pip", "install", "--python", sys.executable], "--reinstall"
    return command_line([*start, *[force] * again, *_requirements(extra)])


def _requirements(extra: str) -> list[str]:
    from importlib.metadata import PackageNotFoundError, requires

    try:
        lines = [line.partition(";") for line in requires(PACKAGE) or ()]
    except PackageNotFoundError:  # This is a checkout that was never installed.
        lines = []
    found = [name.strip() for name, _, marker in lines if re.search(f"extra == .{extra}.$", marker)]
    return found or ["--editable", f"{Path(__file__).parents[1]}[{extra}]"]
