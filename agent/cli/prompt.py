"""Reads the commands that a player types."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module

from agent.cli.output import show


def commands() -> Iterator[str]:
    """Prompt for one line after another, until the player quits or the input ends."""
    if sys.stdin.isatty():
        with suppress(ImportError):
            import_module("readline")  # Importing it gives input() a history.
    while True:
        try:
            line = input("> ").strip()
        except EOFError:
            show()
            return
        if not sys.stdin.isatty():
            show(line)
        if line.lower() in ("quit", "q", "exit"):
            return
        yield line


def first_word(text: str) -> tuple[str, str]:
    """Split a text into its first word and the rest."""
    word, rest, *_ = *text.split(maxsplit=1), "", ""
    return word, rest
