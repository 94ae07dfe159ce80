"""Reads and writes files: limits their size, decodes their text, and saves them safely."""

import os
import re
import secrets
import sys
from importlib.util import decode_source
from math import inf
from pathlib import Path

from agent.bundled import locate
from agent.errors import BadInput, Remedy

MAX_BYTES = 4 * 1024 * 1024
STANDARD_STREAM = "-"

_USUAL = ["utf_8", "cp1252", "latin_1"]
_ENCODINGS = [*_USUAL, "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x1f]")
_CODING_LINE = re.compile(rb"(?:.*\n)?[ \t]*#.*coding[:=] *(?!(?i:utf|ascii))\w")
_DOS_END_OF_FILE = "\x1a"


def check_length(length: int, name: str, limit: int = MAX_BYTES) -> None:
    if length > limit:
        raise BadInput.at(name, None, f"the file is over the limit of {limit // 10**6} MB")


def read_start(name: str, length: int) -> bytes:
    """Return the first `length` bytes of a file, or all of a shorter file."""
    try:
        if name == STANDARD_STREAM:
            return sys.stdin.buffer.read(length)
        with open(locate(name), "rb") as file:
            return file.read(length)
    except (OSError, ValueError) as error:
        # For these two, Windows gives causes that would mislead.
        if os.path.isdir(locate(name)):
            raise BadInput.at(name, None, "is a directory") from None
        if "*" in name and not os.path.exists(name):
            raise BadInput.at(name, None, "no file matches this pattern") from None
        raise BadInput.at(name, None, _cause(error)) from None


def read_bytes(name: str) -> bytes:
    data = read_start(name, MAX_BYTES + 1)
    check_length(len(data), name)
    return data


def decode(data: bytes, name: str) -> str:
    """Return the text in a file, with "\\n" for every line end. Raise BadInput if it is binary."""
    from charset_normalizer import from_bytes  # It is slow to import, and a new game needs none.

    # The library judges text by how much it looks like prose, and a board does not. So no
    # decoding is rejected for its looks, and the usual encodings go before the library's choice.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=inf, preemptive_behaviour=False)
    for match in sorted(matches, key=lambda m: [e not in m.could_be_from_charset for e in _USUAL]):
        text = str(match).rstrip(_DOS_END_OF_FILE)
        if not _CONTROL_CHARACTER.search(text):
            return text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")
    raise BadInput.at(name, None, "the file is binary, not text")


def decode_python(data: bytes, name: str) -> str:
    """Return the text of a Python file. If it names its encoding, decode it as Python does."""
    if not _CODING_LINE.match(data):
        return decode(data, name)
    try:
        return decode_source(data)
    except (SyntaxError, ValueError, LookupError):
        cause = "the file is not in the encoding that its `coding` line names. Save it as UTF-8"
        raise BadInput.at(name, None, cause) from None


def refuse_overwrite(name: str | os.PathLike[str]) -> None:
    if os.path.lexists(name):
        force = Remedy("force", None, "To overwrite it")
        raise BadInput.at(os.fspath(name), None, "the file already exists", force)


def write_bytes(name: str | os.PathLike[str], data: bytes, force: bool) -> None:
    """Write the whole file or none of it."""
    if not force:
        refuse_overwrite(name)
    path = Path(os.path.realpath(name))
    temporary = path.parent / f".{secrets.token_hex(6)}.tmp"
    try:
        if path.exists() and not path.is_file():  # a device or a pipe must not be replaced
            path.write_bytes(data)
            return
        try:
            temporary.write_bytes(data)
            if path.exists():
                temporary.chmod(path.stat().st_mode)
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)
    except (OSError, ValueError) as error:
        raise cannot_write(os.fspath(name), error) from None


def cannot_write(name: str, error: Exception) -> BadInput:
    return BadInput.at(name, None, f"cannot write the file: {_cause(error)}")


def make_directory(name: str) -> Path:
    try:
        Path(name).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput.at(name, None, f"cannot use it as a directory: {_cause(error)}") from None
    return Path(name)


def _cause(error: Exception) -> str:
    return str(getattr(error, "strerror", None) or error).lower()
