"""Writes the two folders of a kit. Their text is in `templates/`."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from random import Random

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from agent.bundled import TESTCASES
from agent.check import SKELETONS
from agent.check.marking import Scheme
from agent.course import LANGUAGES
from agent.course.fields import CONCEPTS, concept_fields, expert_fields
from agent.course.wheel import is_script, own_wheel, zipped
from agent.files import make_directory, refuse_overwrite, write_bytes
from agent.formats import native
from agent.formats.reading import load
from agent.game.minefield import Minefield, position_of
from agent.views.terminal import draw

_TEMPLATES = Path(__file__).with_name("templates")
_PRACTICE_PUZZLES, _EXAM_PUZZLES = 2, 3  # for each concept
_EXAM_EXPERT_FIELDS = 6

Files = dict[str, bytes]  # by their paths inside a folder


def write_kit(directory: str, language: str, seed: int, force: bool) -> None:
    """Write `student/` and `teacher/`. The seed decides only the secret fields."""
    folders = [Path(directory, name) for name in ("student", "teacher")]
    for folder in () if force else folders:
        refuse_overwrite(folder)
    make_directory(directory)
    kit = _Kit(language, seed)
    for folder, files in zip(folders, (kit.student(), kit.teacher())):
        for name, data in files.items():
            make_directory(str((path := folder / name).parent))
            write_bytes(path, data, force)
            if is_script(data):
                path.chmod(0o755)


class _Kit:
    def __init__(self, language: str, seed: int) -> None:
        self._seed, self._rule_file = seed, f"minesweeper.{language}"
        self._skeleton = (SKELETONS / self._rule_file).read_text(encoding="utf-8")
        self._cases = [TESTCASES / f"{concept.name}.mine" for concept in CONCEPTS]
        wheel, packed = own_wheel()
        self._templates = Environment(
            loader=FileSystemLoader(_TEMPLATES),
            undefined=StrictUndefined,
            trim_blocks=True,
            keep_trailing_newline=True,
        )
        self._templates.globals.update(
            jess=language == "clp",
            language=LANGUAGES[language],
            suffix=language,
            skeleton=self._skeleton,
            wheel=wheel,
            install=f'"./{wheel}{"[clips]" * (language == "clp")}"',
            scheme=Scheme.read(str(_TEMPLATES / "scheme.toml")),
            boards=[draw(position_of(load(case))).plain for case in self._cases],
        )
        self._in_both = {wheel: packed, "scheme.toml": self._filled("scheme.toml")}

    def _filled(self, template: str, **values: object) -> bytes:
        return self._templates.get_template(template).render(values).encode()

    def student(self) -> Files:
        return {
            **self._in_both,
            "HANDOUT.md": self._filled("handout.md"),
            "README.md": self._filled("write-up.md"),
            self._rule_file: self._skeleton.encode(),
            "minesweeper.ipynb": _notebook(self._filled("notebook.md").decode()),
            **{f"testcases/{case.name}": case.read_bytes() for case in self._cases},
            **_saved("puzzles", concept_fields(_PRACTICE_PUZZLES, Random("practice"))),
        }

    def teacher(self) -> Files:
        random = Random(self._seed)
        autograder = {
            **self._in_both,
            **{script: self._filled(script) for script in ("setup.sh", "run_autograder")},
            **_saved("exam", concept_fields(_EXAM_PUZZLES, random)),
            **_saved("exam", expert_fields(_EXAM_EXPERT_FIELDS, random)),
        }
        return {
            **autograder,
            "autograder.zip": zipped(autograder),
            "README.md": self._filled("teacher.md", seed=self._seed),
        }


def _saved(folder: str, fields: Iterable[tuple[str, Minefield]]) -> Files:
    return {f"{folder}/{name}": native.write([field]) for name, field in fields}


def _notebook(markdown: str) -> bytes:
    """Return a Jupyter notebook in which each fenced block of the text is a cell of code."""
    cells: list[dict[str, object]] = []
    for at, part in enumerate(re.split(r"^```\n", markdown, flags=re.MULTILINE)):
        code: dict[str, object] = {"cell_type": "code", "execution_count": None, "outputs": []}
        kind = code if at % 2 else {"cell_type": "markdown"}
        if source := part.strip().splitlines(keepends=True):
            cells.append({**kind, "id": f"cell-{at}", "metadata": {}, "source": source})
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    whole = {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(whole, indent=1).encode()
