"""Packs the running copy of this program as a wheel, so that a kit needs no checkout or index."""

import io
from base64 import urlsafe_b64encode
from collections.abc import Mapping
from hashlib import sha256
from importlib.metadata import distribution
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from agent.bundled import ROOT

_PACKAGES = ("agent", "rules", "testcases")
_WHEEL = b"Wheel-Version: 1.0\nGenerator: minesweeper\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def own_wheel() -> tuple[str, bytes]:
    """Return the wheel's file name and content."""
    installed = distribution("minesweeper-agent")
    stem = f"minesweeper_agent-{installed.version}"
    files = {
        path.relative_to(ROOT).as_posix(): path.read_bytes()
        for package in _PACKAGES
        for path in sorted((ROOT / package).rglob("*"))
        if path.is_file() and path.suffix != ".pyc"
    }
    for name in ("METADATA", "entry_points.txt"):
        files[f"{stem}.dist-info/{name}"] = (installed.read_text(name) or "").encode()
    files[f"{stem}.dist-info/WHEEL"] = _WHEEL
    record = f"{stem}.dist-info/RECORD"
    lines = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in files.items()]
    files[record] = "".join([*lines, f"{record},,\n"]).encode()
    return f"{stem}-py3-none-any.whl", zipped(files)


def _digest(data: bytes) -> str:
    return urlsafe_b64encode(sha256(data).digest()).decode().rstrip("=")


def is_script(data: bytes) -> bool:
    return data.startswith(b"#!")


def zipped(files: Mapping[str, bytes]) -> bytes:
    """Return a .zip of these files, in which the scripts are executable."""
    with ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            entry = ZipInfo(name)
            entry.create_system = 3  # Unix, or else the mode is ignored
            entry.external_attr = (0o100755 if is_script(data) else 0o100644) << 16
            archive.writestr(entry, data, ZIP_DEFLATED)
    return packed.getvalue()
