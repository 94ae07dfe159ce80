"""Writes the workbench as static files, which any host can serve from any path."""

import io
import json
import re
from collections.abc import Iterator
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from agent.bundled import TESTCASES
from agent.engine.options import RuleFile
from agent.errors import BadInput
from agent.files import make_directory, read_bytes, refuse_overwrite, write_bytes
from agent.web.site import editor_text

PYODIDE_VERSION = "314.0.8"  # The tests use the same version, from package.json.
PYODIDE_ADDRESS = f"https://cdn.jsdelivr.net/pyodide/v{PYODIDE_VERSION}/full/"

_AGENT = Path(__file__).parents[2]
_SKELETON = _AGENT / "check/skeletons/minesweeper.py"
_PYODIDE_SCRIPTS = ("pyodide", "pyodide.asm")
_PYODIDE_DATA = ("pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json")
_PYODIDE_BYTES = 12_260_000  # the size of the data files, for the progress bar
_LIBRARIES = ("charset_normalizer", "experta", "frozendict", "pygments", "schema")
_NOT_NEEDED = re.compile(
    r"__pycache__|\.(so|pyd)$|^agent/(bench|classroom|cli|course|web/static)/"
    r"|^agent/(check|formats/picture)/(?!(__init__|result)\.py)"
    r"|^pygments/(formatters/|styles/|lexers/(?!(__init__|_mapping|python)\.py))"
)

# A static host cannot send the server's headers, so the policy goes into the page.
_POLICY = """<meta http-equiv="Content-Security-Policy"
    content="default-src 'self'; img-src 'self' blob:; base-uri 'none'">"""
# A browser runs no modules in a page that it opens as a file. The scripts remove this notice.
_NOTICE = """<p id="no-host">If this page stays empty, check that it comes from a web server.
    To try it on your computer, run <code>python -m http.server</code> in its folder.</p>"""


def write_site(folder: str, rules: str | None, pyodide: str | None, force: bool) -> int:
    """Write the site, and return its size in bytes. Nothing is written if an input is bad."""
    files = dict(_pyodide_files(pyodide)) if pyodide is not None else {}
    name, text = _rule_file(str(_SKELETON) if rules is None else rules)
    files["python.zip"] = _python_zip()
    address, suffix = (PYODIDE_ADDRESS, ".mjs") if pyodide is None else ("pyodide/", ".js")
    settings = {
        "pyodide": address,
        "scripts": [address + script + suffix for script in _PYODIDE_SCRIPTS],
        "bytes": _PYODIDE_BYTES + len(files["python.zip"]),
        "rules": {"name": name, "text": text, "inUse": rules is not None},
    }
    files["site.json"] = json.dumps(settings).encode()
    files[".nojekyll"] = b""  # This tells GitHub Pages to serve the files as they are.
    files |= {f"static/{p.name}": p.read_bytes() for p in (_AGENT / "web/static").iterdir()}
    files.pop("static/replies.d.ts")
    files = {"index.html": _for_the_site(files.pop("static/index.html")), **files}
    for name in () if force else files:
        refuse_overwrite(Path(folder, name))
    for name, data in files.items():
        make_directory(str(Path(folder, name).parent))
        write_bytes(Path(folder, name), data, force=True)
    return sum(map(len, files.values()))


def _rule_file(path: str) -> RuleFile:
    if Path(path).suffix.lower() != ".py":
        cause = "the site runs only rule files that end in .py"
        raise BadInput.at(path, None, f"{cause}. For a Jess file, use `minesweeper serve --rules`")
    return Path(path).name, editor_text(read_bytes(path), path)


def _for_the_site(page: bytes) -> bytes:
    text = page.decode().replace("<html ", "<html data-site ", 1)
    text = text.replace("<title>", f"{_POLICY}\n  <title>", 1)
    return text.replace("</body>", f"  {_NOTICE}\n</body>", 1).encode()


def _pyodide_files(folder: str) -> Iterator[tuple[str, bytes]]:
    """Yield Pyodide's files. Its scripts end in .js here, because some hosts do not know .mjs."""
    for name in (*(f"{script}.mjs" for script in _PYODIDE_SCRIPTS), *_PYODIDE_DATA):
        if not Path(folder, name).is_file():
            raise BadInput(
                f"{Path(folder)} is not a Pyodide folder, because it has no {name}. Run `npm "
                f"install pyodide@{PYODIDE_VERSION}`, and then use --pyodide node_modules/pyodide"
            )
        yield f"pyodide/{name.replace('.mjs', '.js')}", Path(folder, name).read_bytes()


def _python_zip() -> bytes:
    """Return the installed program and its libraries. The same files give the same bytes."""
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, path in sorted(_python_files()):
            if path.is_file() and not _NOT_NEEDED.search(name):
                archive.writestr(ZipInfo(name), path.read_bytes(), ZIP_DEFLATED)
    return buffer.getvalue()


def _python_files() -> Iterator[tuple[str, Path]]:
    roots = [TESTCASES]
    for module in ("agent", "rules", *_LIBRARIES):
        spec = find_spec(module)
        assert spec and spec.origin
        roots.append(Path(spec.origin).parent if spec.parent else Path(spec.origin))
    for root in roots:
        for path in (root, *root.rglob("*")):
            yield path.relative_to(root.parent).as_posix(), path
    for library in _LIBRARIES:  # A library's licence and credits go wherever it is copied.
        for file in metadata.files(library) or ():
            if re.search(r"-info/(METADATA|.*(LICEN|AUTHORS|COPYING))", file.as_posix()):
                yield file.as_posix(), Path(str(file.locate()))
