"""Splits Python source into the coloured pieces that the site's editor draws."""

from pygments.lexers.python import PythonLexer
from pygments.token import Comment, Keyword, Name, Number, Operator, String

_CLASSES = {
    "comment": (Comment,),
    "string": (String,),
    "number": (Number,),
    "keyword": (Keyword, Operator.Word),
    "name": (Name.Function, Name.Class, Name.Decorator),
}


def highlighted(text: str) -> list[list[tuple[str, str]]]:
    """Return the pieces of each line. A piece is a CSS class, which may be empty, and its text."""
    lines: list[list[tuple[str, str]]] = [[]]
    for _, token, value in PythonLexer().get_tokens_unprocessed(text):
        name = next((n for n, kinds in _CLASSES.items() if any(token in k for k in kinds)), "")
        first, *rest = value.split("\n")
        lines[-1].append((name, first))
        lines += [[(name, part)] for part in rest]
    return lines
