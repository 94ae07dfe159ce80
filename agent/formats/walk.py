"""Which files of a directory are boards."""

from pathlib import Path

from agent.errors import BadInput
from agent.formats.options import ReadOptions
from agent.formats.reading import read_path
from agent.formats.registry import readable
from agent.game.minefield import Minefield

# These are taken to be about the fields rather than fields.
_ABOUT = {".md", ".rst", ".jsonl", ".py", ".pyc", ".clp", ".html"}


def walk(directory: str) -> tuple[list[str], list[str]]:
    """The paths below it to read, and those skipped. Hidden files are neither.

    Some files, such as pictures, often lie beside the fields that they show. They are read only
    if there is nothing else. JSON may be anything, so it is also read only if it is a minefield.
    """
    paths = sorted(path for path in Path(directory).rglob("*") if not path.is_dir())
    names = {path: path.relative_to(directory) for path in paths}
    shown = [path for path in paths if not any(part.startswith(".") for part in names[path].parts)]
    aside = {suffix for each in readable().values() if each.aside for suffix in each.extensions}
    taken, spare = list[Path](), list[Path]()
    for path in shown:
        suffix = path.suffix.lower()
        if suffix in _ABOUT or path.stem.upper() in ("README", "LICENSE"):
            continue
        if suffix != ".json":
            (spare if suffix in aside else taken).append(path)
        elif (kinds := _kinds(path)) is not None:
            (taken if kinds == {Minefield} else spare).append(path)
    chosen = set(taken or spare)
    return (
        [names[path].as_posix() for path in shown if path in chosen],
        [names[path].as_posix() for path in shown if path not in chosen],
    )


def _kinds(path: Path) -> set[type] | None:
    try:
        return {type(board) for board in read_path(str(path), ReadOptions()).boards}
    except BadInput:
        return None
