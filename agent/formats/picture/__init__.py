"""Reads a position from a screenshot. The submodules need NumPy, so they are imported late.

`search` tries the grids that `lattice` and `digits` find, each as far as `extent` says it goes.
`tiles` measures the squares, and `squares` names them with the help of `network`, `blanks` and
`logic`. `reader` writes the notes for the user, and `groups` lets the user name the squares.
"""

import re

from agent.errors import BadInput, needing_extra
from agent.formats.registry import Format, Input, Reading

_SIGNATURE = re.compile(rb"\x89PNG\r\n\x1a\n|\xff\xd8\xff|RIFF.{4}WEBP", re.DOTALL)


def _read(file: Input) -> Reading:
    if not _SIGNATURE.match(file.data):
        raise file.error("this is not a PNG, JPEG or WebP picture")
    with needing_extra("pictures", "reading a picture"):
        from agent.formats.picture.reader import read_picture
    try:
        position, notes = read_picture(file.data, file.options.mines, file.options.cut)
    except BadInput as error:
        raise error.within(file.name) from None
    return Reading([position], [note._replace(place=file.name) for note in notes])


PICTURE = Format(
    "picture",
    "a screenshot of a game",
    (".png", ".jpg", ".jpeg", ".webp"),
    lambda file: bool(_SIGNATURE.match(file.data)),
    _read,
    rank=5,
    limit=50_000_000,
    aside=True,
)
