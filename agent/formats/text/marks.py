"""Takes chat markup, emoji, brackets and autocorrection off a line, and keeps its spacing."""

import re

EMPTY = "␣"  # a blank that was written as a cell, such as [ ]

_CHARACTERS: dict[int, str | None] = {
    **dict.fromkeys(map(ord, "`\u20e3\u200d")),  # the second makes a keycap of a digit
    **dict.fromkeys(map(ord, "│┃║¦┆┊"), "|"),
    **dict.fromkeys(map(ord, "\u201c\u201d\u201e\u2018\u2019"), '"'),
    **dict.fromkeys(map(ord, "\u2010\u2011\u2012\u2013"), "-"),
    **{ord(circled): str(number) for number, circled in enumerate("⓪①②③④⑤⑥⑦⑧")},
    0xA0: " ",
    0x2026: "...",
    0x2025: "..",
}
_NUMBERS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight"]
_NAMES = {
    **{name: str(number) for number, name in enumerate(_NUMBERS)},
    **{"bomb": "💣", "boom": "💥", "collision": "💥", "x": "❌", "o": "⭕"},
    **{"triangular_flag_on_post": "🚩", "triangular_flag": "🚩", "flag": "🚩"},
    **{"flag_black": "🏴", "black_flag": "🏴", "flag_white": "🏳", "white_flag": "🏳"},
    **{"question": "❓", "grey_question": "❔"},
    **{"white_large_square": "⬜", "black_large_square": "⬛", "blue_square": "🟦"},
    **{"white_medium_square": "◻", "black_medium_square": "◼", "green_square": "🟩"},
    **{"white_square_button": "🔳", "black_square_button": "🔲", "brown_square": "🟫"},
}
_NAMED = re.compile(r":([A-Za-z_]+):")
_ESCAPED = re.compile(r"\\([-*_#.!|~+])")
_SPOILER = re.compile(r">!(.{1,40}?)!<|\[spoiler\](.{1,40}?)\[/spoiler\]")
_BARRED = re.compile(r"\|\|([^|]{1,40})\|\|")
_TAG = re.compile(r"\[/?code\]|</?(?:pre|code)>|<br ?/?>")
_BOXED = re.compile(r"\[ ?(-1|[^\[\]]) ?\]|\( ?(-1|[^()]) ?\)")
_LISTED = re.compile(r"\s*[\[{(]+([^\[\]{}()]*)[\]})]+\s*[,;]?\s*")
_WORDS = {"true": "True", "false": "False", "null": EMPTY, "none": EMPTY, "nan": EMPTY}
_WORD = re.compile(rf"\b(?:{'|'.join(_WORDS)})\b", re.IGNORECASE)
_DECIMAL_COMMAS = re.compile(r"(?:(?:-?\d,0+|[^,;]*);)+(?:-?\d,0+|[^,;]*)")
_MARKED = re.compile(r"[^-0-9 ,.*?#xXHF\t]")


def unmarked(text: str) -> str:
    if not _MARKED.search(text):
        return text
    text = _TAG.sub("", _ESCAPED.sub(r"\1", text.translate(_CHARACTERS)))
    text = _NAMED.sub(lambda found: _NAMES.get(found[1].lower(), found[0]), text)
    text = _SPOILER.sub(_inside, text)
    if "||" in text and "|" not in (opened := _BARRED.sub(_inside, text)):
        text = opened
    text = _BOXED.sub(_inside, text)
    if listed := _LISTED.fullmatch(text):
        text = listed[1]
    if ",0" in text and _DECIMAL_COMMAS.fullmatch(text):
        text = re.sub(",0+", "", text)
    return _WORD.sub(lambda found: _WORDS[found[0].lower()], text)


def _inside(found: re.Match[str]) -> str:
    return found[found.lastindex or 0].strip() or EMPTY
