"""Reads a Jess file and the files that it includes, and writes forms as text again.

Each form and atom remembers its file and line, so that a message can name them.
"""

import json
import os
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeAlias

from agent.bundled import bundled, locate
from agent.errors import BadInput, RuleError, place_of
from agent.files import decode, read_bytes

_TOKEN = re.compile(
    r"""(?P<skip>\s+|;[^\n]*|/\*.*?\*/)
      | (?P<atom>"(?:\\.|[^"\\])*"|[&|~{}]|\?[^\s()&|~{}";<]+(?=<-)|[^\s()&|~{}";]+)
      | (?P<other>.)""",
    re.VERBOSE | re.DOTALL,
)
_IGNORED = re.compile(r"^(\$?\?\*)?MAIN::|^(-?\d+)L$")  # the module prefix, and the L of a long
_CODE = re.compile(r"\)[ \t]*(;.*)?\n|\n\s*(\(|=>)")  # how a line of code ends or begins
_UNCLOSED = "syntax error: a string is never closed", 'add a " at its end'
_DEEPEST = 100


class Location(NamedTuple):
    file: str = ""
    line: int = 0

    def error(self, cause: str, suggestion: str = "") -> RuleError:
        return RuleError(f"{cause}; {suggestion}" if suggestion else cause).within(place_of(*self))


class Atom(str):
    at = Location()
    glued = False  # True if no space comes before it


class Form(list["Form | str"]):
    at = Location()
    glued = False

    @property
    def head(self) -> str:
        return self[0] if self and isinstance(self[0], str) else ""

    @property
    def name(self) -> str:
        """The second item, which is the name of a construct."""
        return self[1] if len(self) > 1 and isinstance(self[1], str) else ""

    @property
    def forms(self) -> list["Form"]:
        return [item for item in self if isinstance(item, Form)]

    def like(self, *items: "Item") -> "Form":
        """Return a new form with this one's file and line."""
        form = Form(items)
        form.at = self.at
        return form

    def walk(self) -> Iterator["Form"]:
        yield self
        for form in self.forms:
            yield from form.walk()

    def atoms(self) -> list[str]:
        """Return the atoms at any depth, in order."""
        return [a for item in self for a in (item.atoms() if isinstance(item, Form) else [item])]


Item: TypeAlias = Form | str


def head_of(item: Item) -> str:
    return item.head if isinstance(item, Form) else ""


def place(item: Item) -> Location:
    return getattr(item, "at", Location())


def variable(item: Item) -> str:
    """Return `?x` for the local variable `?x` or `$?x`, and "" for any other item."""
    name = item.removeprefix("$") if isinstance(item, str) else ""
    return name if len(name) > 1 and name[0] == "?" and name[1] != "*" else ""


def quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def unquoted(atom: str) -> str:
    return re.sub(r"\\(.)", r"\1", atom[1:-1], flags=re.DOTALL) if atom[0] == '"' else str(atom)


def parse(text: str, file: str) -> list[Form]:
    stack, at, glued = [Form()], Location(file, 1), False
    tokens = list(_TOKEN.finditer(text))
    unclosed = _unclosed_string(tokens)
    for token in tokens:
        if token is unclosed:
            raise at.error(*_UNCLOSED)
        if token["atom"]:
            if len(stack) == 1:
                cause = f"syntax error: {token[0][:30]} is outside any ( )"
                raise at.error(cause, "if it is a comment, put a semicolon before it")
            stack[-1].append(atom := Atom(_IGNORED.sub(r"\1\2", token[0]) or token[0]))
            atom.at, atom.glued = at, glued
        elif token["other"] == "(":
            if len(stack) > _DEEPEST:
                raise at.error(f"the brackets are nested more than {_DEEPEST} deep")
            stack[-1].append(form := Form())
            stack.append(form)
            form.at, form.glued = at, glued
        elif token["other"]:
            if len(stack) == 1:
                raise at.error(
                    "syntax error: this ) closes nothing", "count the brackets before it"
                )
            stack.pop()
        glued = not token["skip"]
        if "\n" in token[0]:
            at = Location(file, at.line + token[0].count("\n"))
    if len(stack) > 1:
        for token in tokens:  # After a missing quote, a ; in the next string starts a comment.
            if re.fullmatch(r';[^"]*"[^"]*\)\s*', token[0]):
                raise Location(file, text.count("\n", 0, token.start()) + 1).error(*_UNCLOSED)
        raise stack[1].at.error("syntax error: this ( is never closed", "add the missing )")
    return stack[0].forms


def _unclosed_string(tokens: list[re.Match[str]]) -> re.Match[str] | None:
    """Return the token that opens a string whose closing quote is missing.

    Such a string swallows the code up to the quote that opens the next string. So the quote that
    is left over at the end of the file is the faulty one only if no string looks like that.
    """
    left_over = next((token for token in tokens if token["other"] == '"'), None)
    for token in tokens:
        if token[0].startswith('"') and _CODE.search(token[0]) and token[0][-2].isspace():
            word_follows = token.string[token.end() : token.end() + 1].isalpha()
            if left_over or word_follows:
                return token
    return left_over


def written(*items: Item) -> str:
    """Return the items as the user wrote them, on one line and without comments."""
    return "".join(
        " " * (index > 0 and not getattr(item, "glued", False))
        + (f"({written(*item)})" if isinstance(item, Form) else item)
        for index, item in enumerate(items)
    )


def unparse(forms: Iterable[Item]) -> tuple[str, list[Location]]:
    """Return the text for CLIPS, and the location that each of its lines came from."""
    pieces: list[str] = []
    places = [Location()]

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


# A bundle is the text of a rule file, followed by the files that it includes. It names them by
# their paths from the rule file's folder, so it is the same on any machine.

JESS_INCLUDING = ("batch", "require", "require*")
# The last three are left to CLIPS if they are inside another form, or if the name is computed.
INCLUDING = (*JESS_INCLUDING, "batch*", "load", "load*")
BUNDLED = "the bundled "  # begins the name of an included file that ships with the package
_SEPARATOR = "\0"  # no text file contains it
_MOST_FILES = 1000

Read = Callable[[str], str]  # returns the text at such a path, or raises BadInput


def bundle(name: str, text: str) -> str:
    """Return the bundle for a rule file, reading the included files from disk."""
    return taken_in(name, text, partial(_from_disk, name))[0]


def taken_in(name: str, text: str, read: Read) -> tuple[str, list[str]]:
    """Return the bundle for a rule file, and the paths of the included files."""
    if not any(word in text for word in INCLUDING):
        return text, []
    reader = _Reader(name, read)
    list(reader.forms(text))
    return text + (_SEPARATOR + json.dumps(reader.texts)) * reader.asked, list(reader.texts)


def read_forms(name: str, text: str) -> list[Form]:
    """Return the top-level forms of a text or a bundle, with each `batch` replaced by its file."""
    text, _, bundled = text.partition(_SEPARATOR)
    read = partial(_from_bundle, json.loads(bundled)) if bundled else partial(_from_disk, name)
    return list(_Reader(name, read).forms(text))


def _from_disk(name: str, path: str) -> str:
    beside = Path(locate(name)).parent / path  # If it is not there, look where Jess does.
    file = str((beside if beside.exists() else Path(path)).absolute())
    return decode(read_bytes(file), file)


def _from_bundle(texts: dict[str, str], path: str) -> str:
    if path not in texts:
        raise BadInput("no such file")
    return texts[path]


class _Reader:
    def __init__(self, name: str, read: Read) -> None:
        self.texts: dict[str, str] = {}
        self.asked = False  # True once any file is looked for, even if it is not found
        self._name, self._folder, self._read = name, Path(name).parent, read
        self._open = [Path(name).name]
        self._taken = self._open[:]

    def forms(self, text: str) -> Iterator[Form]:
        forms = parse(text, self._shown(text))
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
                raise form.at.error(f"{path} includes itself", f"remove this {form.head}")
            if len(self._taken) > _MOST_FILES or len(self._open) > _DEEPEST:
                raise form.at.error(f"this {form.head} includes too many files")
            self._taken.append(path)
            self._open.append(path)
            yield from self.forms(self.texts[path])
            self._open.pop()

    def _shown(self, text: str) -> str:
        """Return the name that messages give to the file which is being read."""
        if len(self._open) == 1:
            return self._name
        file = bundled(path := self._open[-1])
        is_bundled = file and os.path.isfile(file) and text == decode(read_bytes(file), file)
        return BUNDLED + path if is_bundled else str(self._folder / path)

    def _find(self, form: Form) -> str | None:
        """Read the file that a form names.

        Look beside that form's file, then beside the rule file, then among the bundled files.
        """
        self.asked, last = True, form[-1]
        if len(form) < 2 or isinstance(last, Form) or last.startswith("?"):
            advice = f'write it as ({form.head} "helpers.clp")'
            raise form.at.error(f"{form.head} needs a fixed file name here", advice)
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
        if (file := bundled(path)) and os.path.isfile(file):
            self.texts[path] = decode(read_bytes(file), file)
            return path
        if form.head == "require*":  # Its file is optional.
            return None
        raise form.at.error(cause, "put it in the same folder as this file")
