"""Reads and writes the parenthesised forms of a rule file. Each knows where it was written."""

import json
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeAlias

from agent.errors import BadInput, RuleError, place_of
from agent.files import decode, read_bytes

_TOKEN = re.compile(
    r"""(?P<skip>\s+|;[^\n]*|/\*.*?\*/)
      | (?P<atom>"(?:\\.|[^"\\])*"|[&|~{}]|\?[^\s()&|~{}";<]+(?=<-)|[^\s()&|~{}";]+)
      | (?P<other>.)""",
    re.VERBOSE | re.DOTALL,
)
_NOISE = re.compile(r"^(\$?\?\*)?MAIN::|^(-?\d+)L$")  # the one module, and the mark of a long
_DEEPEST = 100


class Place(NamedTuple):
    file: str = ""
    line: int = 0

    def error(self, cause: str, suggestion: str = "") -> RuleError:
        return RuleError(f"{cause}; {suggestion}" if suggestion else cause).within(place_of(*self))


class Atom(str):
    at = Place()
    glued = False  # to what comes before it


class Form(list["Form | str"]):
    at = Place()
    glued = False

    @property
    def head(self) -> str:
        return self[0] if self and isinstance(self[0], str) else ""

    @property
    def name(self) -> str:
        """Of a construct."""
        return self[1] if len(self) > 1 and isinstance(self[1], str) else ""

    @property
    def forms(self) -> list["Form"]:
        return [item for item in self if isinstance(item, Form)]

    def like(self, *items: "Item") -> "Form":
        """A new form in the same place."""
        form = Form(items)
        form.at = self.at
        return form

    def walk(self) -> Iterator["Form"]:
        yield self
        for form in self.forms:
            yield from form.walk()

    def atoms(self) -> list[str]:
        """At any depth, in order."""
        return [a for item in self for a in (item.atoms() if isinstance(item, Form) else [item])]


Item: TypeAlias = Form | str


def head_of(item: Item) -> str:
    return item.head if isinstance(item, Form) else ""


def place(item: Item) -> Place:
    return getattr(item, "at", Place())


def variable(item: Item) -> str:
    """The name of a local variable, as `?x` even if it is written `$?x`; or else empty."""
    name = item.removeprefix("$") if isinstance(item, str) else ""
    return name if len(name) > 1 and name[0] == "?" and name[1] != "*" else ""


def quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def unquoted(atom: str) -> str:
    return re.sub(r"\\(.)", r"\1", atom[1:-1], flags=re.DOTALL) if atom[0] == '"' else str(atom)


def parse(text: str, file: str) -> list[Form]:
    stack, at, glued = [Form()], Place(file, 1), False
    for token in _TOKEN.finditer(text):
        if token["atom"]:
            if len(stack) == 1:
                raise at.error(f"syntax error: {token[0][:30]} is outside any ( )")
            stack[-1].append(atom := Atom(_NOISE.sub(r"\1\2", token[0]) or token[0]))
            atom.at, atom.glued = at, glued
        elif token["other"] == "(":
            if len(stack) > _DEEPEST:
                raise at.error(f"forms are nested over {_DEEPEST} deep")
            stack[-1].append(form := Form())
            stack.append(form)
            form.at, form.glued = at, glued
        elif token["other"] == '"':
            raise at.error("syntax error: a string is never closed")
        elif token["other"]:
            if len(stack) == 1:
                raise at.error("syntax error: this ) closes nothing")
            stack.pop()
        glued = not token["skip"]
        if "\n" in token[0]:
            at = Place(file, at.line + token[0].count("\n"))
    if len(stack) > 1:
        raise stack[1].at.error("syntax error: this ( is never closed")
    return stack[0].forms


def written(*items: Item) -> str:
    """As the user wrote them, on one line and without comments."""
    return "".join(
        " " * (index > 0 and not getattr(item, "glued", False))
        + (f"({written(*item)})" if isinstance(item, Form) else item)
        for index, item in enumerate(items)
    )


def unparse(forms: Iterable[Item]) -> tuple[str, list[Place]]:
    """The text for CLIPS, and the place that each of its lines came from."""
    pieces: list[str] = []
    places = [Place()]

    def write(item: Item) -> None:
        if place(item).line and place(item) != places[-1]:
            pieces.append("\n")
            places.append(place(item))
        if isinstance(item, str):
            pieces.append(item)
            places.extend(places[-1:] * item.count("\n"))
        else:
            pieces.append("(")
            for inner in item:
                write(inner)
            pieces.append(")")

    for form in forms:
        write(form)
    return " ".join(pieces), places


JESS_INCLUDING = ("batch", "require", "require*")
# Inside another form, or of a computed name, these are left to CLIPS.
INCLUDING = (*JESS_INCLUDING, "batch*", "load", "load*")
_SEPARATOR = "\0"  # which no text file holds
_MOST, _DEEPEST = 1000, 100

Read = Callable[[str], str]  # the text at such a path; raises BadInput


def bundle(name: str, text: str) -> str:
    """The text, followed by any files that it takes in."""
    return taken_in(name, text, partial(_from_disk, name))[0]


def taken_in(name: str, text: str, read: Read) -> tuple[str, list[str]]:
    """The bundle, and the paths of the files in it."""
    if not any(word in text for word in INCLUDING):
        return text, []
    reader = _Reader(name, read)
    list(reader.forms(text))
    return text + (_SEPARATOR + json.dumps(reader.texts)) * reader.asked, list(reader.texts)


def read_forms(name: str, text: str) -> list[Form]:
    """The top-level forms of a text or a bundle, with each file in the place of its `batch`."""
    text, _, bundled = text.partition(_SEPARATOR)
    read = partial(_from_bundle, json.loads(bundled)) if bundled else partial(_from_disk, name)
    return list(_Reader(name, read).forms(text))


def _from_disk(name: str, path: str) -> str:
    beside = Path(name).parent / path  # or else where Jess looks: in the current folder
    file = str((beside if beside.exists() else Path(path)).absolute())
    return decode(read_bytes(file), file)


def _from_bundle(texts: dict[str, str], path: str) -> str:
    if path not in texts:
        raise BadInput("no such file")
    return texts[path]


class _Reader:
    def __init__(self, name: str, read: Read) -> None:
        self.texts: dict[str, str] = {}
        self.asked = False  # for any file, even one that need not be there
        self._name, self._folder, self._read = name, Path(name).parent, read
        self._open = [Path(name).name]
        self._taken = self._open[:]

    def forms(self, text: str) -> Iterator[Form]:
        shown = str(self._folder / self._open[-1]) if len(self._open) > 1 else self._name
        forms = parse(text, shown)
        own = {form.name for form in forms if form.head == "deffunction"}
        for form in forms:
            computed = not form or isinstance(form[-1], Form) or form[-1].startswith("?")
            if form.head not in (JESS_INCLUDING if computed else INCLUDING) or form.head in own:
                yield form
                continue
            path = self._find(form)
            if path is None or (form.head.startswith("require") and path in self._taken):
                continue
            if path in self._open:
                raise form.at.error(f"{path} takes itself in, through this {form.head}")
            if len(self._taken) > _MOST or len(self._open) > _DEEPEST:
                raise form.at.error(f"too many files are taken in by {form.head}")
            self._taken.append(path)
            self._open.append(path)
            yield from self.forms(self.texts[path])
            self._open.pop()

    def _find(self, form: Form) -> str | None:
        """Beside the file that names it, or else beside the rule file."""
        self.asked, last = True, form[-1]
        if len(form) < 2 or isinstance(last, Form) or last.startswith("?"):
            raise form.at.error(f"not covered: a {form.head} of anything but a file's name")
        name = unquoted(last).replace("\\", "/")
        if form.head.startswith("require") and len(form) == 2:
            name += ".clp"
        near = posixpath.join(posixpath.dirname(self._open[-1]), name)
        for path in map(posixpath.normpath, (near, name)):
            try:
                if path not in self._taken:
                    self.texts[path] = self._read(path)
                return path
            except BadInput as error:
                cause = f"cannot {form.head} {self._folder / path}: {error.note.cause}"
        if form.head == "require*":  # which asks for a file only if it is there
            return None
        raise form.at.error(cause, "it is looked for beside this file")
