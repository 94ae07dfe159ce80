"""Draws games in skins that are made up from a seed. It shares nothing with the reader.

A skin combines a style of tile, colours, a font, and shapes for the flag and the mine. Beside
the symbols of a position, it draws `*` for a mine, `?` for a question mark, and `x` for a mark
that means nothing.
"""

import colorsys
import re
from functools import cache
from io import BytesIO
from itertools import pairwise
from math import cos, pi, sin
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFilter, ImageFont, ImageOps

from tests.pictures.drawing import BARS, BRIGHT, PASTEL, game, saved

STYLES = ("bevelled", "spaced", "ruled", "glossy", "chequered", "seamless")
SIDE = 96  # Tiles and marks are drawn at this size, and then scaled.
UNUSUAL_FONTS = re.compile("Italic|Ita|Oblique|Thin|Hairline|ExtraLight|D050|Symbols|Math")

# Digits as strokes, which commas separate. A point is x then y, from 0 to 9, or m for the middle.
STROKES = {
    "1": [
        "12 50 59, 09 99",
        "11 50 59, 09 99",
        "13 50 59, 09 99",
        "02 70 79",
        "01 50 70 79",
        "m0 m9",
        "40 49, 50 59",
    ],
    "2": [
        "02 11 30 60 81 92 93 75 18 09 99",
        "01 30 60 81 83 65 09 99",
        "02 01 20 70 91 93 74 26 07 09 99",
        "00 80 91 93 84 15 06 09 99",
    ],
    "3": [
        "01 30 60 81 83 54 34, 54 85 96 97 88 69 29 08",
        "00 80 91 93 7m 3m, 7m 96 98 89 09",
        "02 11 30 60 81 83 54 44, 54 85 96 97 88 69 39 18 07",
        "00 90 44 64 96 97 88 69 29 08",
    ],
    "4": [
        "79 70 60 06 96",
        "79 70 60 07 97",
        "30 04 94, 70 79",
        "30 05 95, 70 79",
        "40 06 96, 73 79",
        "00 05 95, 90 99",
    ],
    "5": [
        "80 10 14 43 63 84 96 97 88 69 29 08",
        "80 10 14 33 63 84 96 97 88 69 39 18 07",
        "80 20 15 24 43 63 84 96 97 88 69 39 18 07",
        "90 00 0m 7m 96 98 89 09",
        "90 00 04 84 95 98 89 19 08 07",
        "80 20 04 54 85 96 97 88 69 39 18 07",
    ],
    "6": [
        "80 40 21 03 06 18 39 69 88 97 95 74 44 15",
        "80 10 01 08 19 89 98 96 7m 0m",
        "91 80 10 01 08 19 89 98 95 84 04",
        "91 70 40 11 04 06 18 39 69 88 96 84 63 43 05",
        "60 32 05 07 18 39 69 88 97 95 64 34 05",
    ],
    "7": ["00 90 91 39", "00 90 92 57 59", "00 90 92 49", "00 90 63 46 39", "02 00 90 49"],
    "8": [
        "30 60 81 83 64 34 13 11 30, 34 15 06 07 18 39 69 88 97 96 85 64",
        "10 80 91 98 89 19 08 01 10, 0m 9m",
        "10 80 91 93 7m 2m 03 01 10, 2m 06 08 19 89 98 96 7m",
        "30 60 81 83 6m 3m 13 11 30, 3m 06 08 29 79 98 96 6m",
    ],
}


def fonts_in(folder):
    """The upright fonts below a folder."""
    paths = sorted(Path(folder).rglob("*.[ot]tf"), key=lambda path: path.name)
    return [str(path) for path in paths if not UNUSUAL_FONTS.search(path.name)]


@cache
def font(file, size):
    return ImageFont.truetype(file, size) if file else ImageFont.load_default(size)


@cache
def letter(text, file, weight):
    """The mask of some text, as wide as its ink and as high as a digit."""
    mask = Image.new("L", (200, 140))
    ImageDraw.Draw(mask).text((20, 10), text, 255, font(file, 90), stroke_width=weight)
    return mask.crop(mask.getbbox())


def stroked(digit, random, nib, is_square):
    """The mask of a digit that is drawn with a pen. `nib` is half its width and its height."""
    mask = Image.new("L", (150, 150))
    pen = ImageDraw.Draw(mask)
    places = {"m": 75, **{str(n): 30 + 10 * n + random.uniform(-3, 3) for n in range(10)}}
    for stroke in random.choice(STROKES[digit]).split(", "):
        for start, end in pairwise([places[x], places[y]] for x, y in stroke.split()):
            dots = np.linspace(start, end, 14)
            for box in np.hstack([dots - nib, dots + nib]).tolist():
                (pen.rectangle if is_square else pen.ellipse)(box, 255)
    return mask.crop(mask.getbbox())


def brightness(colour):
    return 0.299 * colour[0] + 0.587 * colour[1] + 0.114 * colour[2]


def lighter(colour, amount):
    return tuple(min(max(round(each + amount), 0), 255) for each in colour)


class Skin:
    def __init__(self, seed, fonts=("",), style=None):
        self.random = random = Random(seed)
        self.style = style or random.choice(STYLES)
        self._choose_tiles(random)
        self._choose_marks(random, fonts)

    def colour(self, unlike=(), by=0, light=(0.08, 0.97), grey=0.35):
        """A colour whose brightness differs from that of some others by at least `by`."""
        random = self.random
        while True:
            strength = random.uniform(0, 0.12) if random.random() < grey else random.uniform(0.2, 1)
            parts = colorsys.hls_to_rgb(random.random(), random.uniform(*light), strength)
            colour = tuple(round(255 * each) for each in parts)
            if all(abs(brightness(colour) - brightness(other)) >= by for other in unlike):
                return colour
            by -= 0.2

    def _choose_tiles(self, random):
        self.dark = random.random() < 0.4
        self.shown = self.colour(light=(0.08, 0.28) if self.dark else (0.68, 0.96), grey=0.6)
        self.hidden = self.colour([self.shown], 28, (0.2, 0.85))
        if self.style == "bevelled":
            self.shown = lighter(self.shown, 25 if self.dark else -25)
            self.hidden = random.choice([self.hidden, self.shown, lighter(self.shown, 12)])
        self.page = self.colour([self.shown, self.hidden], 16, grey=0.7)
        self.line = self.colour([self.shown, self.hidden], 22, grey=0.7)
        if self.style == "bevelled":
            self.line = lighter(self.shown, -random.uniform(28, 70))
            self.page = random.choice([self.page, self.hidden])
        elif self.style == "seamless":
            self.page = self.shown
            self.line = lighter(self.shown, random.uniform(25, 70) * (1 if self.dark else -1))
        elif self.style == "spaced":
            self.line = self.page
        self.flagged = self.hidden
        if random.random() < (0.7 if self.style == "seamless" else 0.12):
            self.flagged = self.colour([self.shown], 30)
        self.gap, self.bevel = random.uniform(2, 7), random.uniform(6, 14)
        self.radius = random.choice([0, random.uniform(4, 22)])
        self.relief, self.shine = random.uniform(35, 75), random.uniform(25, 90)
        self.gleam = [random.uniform(*each) for each in ((-20, 14), (-20, 14), (45, 95), (30, 60))]
        self.chequer = random.uniform(4, 11) * (self.style == "chequered")
        self.dashed = random.random() < 0.5
        if self.style == "seamless":
            self.gap *= random.random() < 0.6
            self.chequer = random.choice([0, 4]) * (not self.dashed)
        self.fringe = self.style == "chequered" and random.random() < 0.6
        self.tinted = self.style == "spaced" and random.random() < 0.25
        self.fade = random.uniform(0.1, 0.35) * (self.style == "glossy")
        self.facets = [self._facet(random) for _ in range(random.choice([0, 0, 0, 2, 5]))]
        self.facets *= self.style not in ("seamless", "chequered")
        self.aspect = random.uniform(0.72, 1.4) if random.random() < 0.25 else 1

    def _facet(self, random):
        """A faint streak or corner on a hidden tile: its points, its tint and its width."""
        near, far = random.uniform(8, 26), random.uniform(70, 88)
        corners = [(near, near), (far, near), (far, far), (near, far)] * 2
        first, anywhere = random.randrange(4), [random.uniform(5, 90) for _ in range(4)]
        points = random.choice([corners[first : first + random.randint(2, 3)], anywhere])
        strength = 12 if points is anywhere else 45
        tint = random.choice([(0, 0, 0), (255, 255, 255)])
        return points, (*tint, round(strength * random.uniform(0.4, 1.3))), random.randint(3, 16)

    def _choose_marks(self, random, fonts):
        self.font, self.weight = random.choice(fonts), random.choice([0, 0, 0, 1, 2, 4])
        self.blocky = random.random() < (0.25 if self.style == "bevelled" else 0.03)
        self.nib = random.random() < 0.25 and (random.uniform(7, 20), random.uniform(5, 11))
        self.square_nib, self.outlined = random.random() < 0.5, random.random() < 0.08
        self.pixels = random.randint(9, 13) if random.random() < 0.08 else 0
        self.height = random.uniform(0.55, 0.7) if self.blocky else random.uniform(0.33, 0.78)
        self.stretch = random.choice([1, random.uniform(0.8, 1.4)])
        self.offset = random.uniform(-3, 3), random.uniform(-4, 4)
        self.shadow = random.random() < 0.12
        usual = [ImageColor.getrgb(each) for each in (PASTEL if self.dark else BRIGHT)]
        own = [self.colour([self.shown], 65, grey=0.1) for _ in range(8)]
        inks = random.choice([usual, own, [self.colour([self.shown], 110, grey=0.8)] * 8])
        clear = [abs(brightness(ink) - brightness(self.shown)) > 45 for ink in inks]
        self.inks = [ink if is_clear else other for ink, other, is_clear in zip(inks, own, clear)]
        self.marks = {"F": self._flag(random), "*": self._mine(random)}
        if random.random() < 0.03:  # In some fonts, a 1 is a plain stroke.
            self.marks["1"] = self.written("l", self.inks[0])

    def _flag(self, random):
        plain = self.colour([self.flagged], 50, grey=0.8)
        red = (random.randint(190, 255), random.randint(0, 70), random.randint(0, 60))
        is_clear = max(abs(a - b) for a, b in zip(red, self.flagged)) > 110
        cloth = random.choice([red if is_clear else plain, plain, self.colour([self.flagged], 50)])
        pole = random.choice([cloth, plain])
        image = Image.new("RGBA", (160, 101))
        pen, x = ImageDraw.Draw(image), 60
        wide, deep, thick = random.uniform(36, 85), random.uniform(40, 68), random.uniform(2, 6)
        wave, notch = random.choice([0, random.uniform(3, 8)]), random.choice([0, 0, 0.25])
        ripple = [(x + wide * n / 8, 8 - wave * sin(n * pi / 4)) for n in range(9)]
        hem = [(a, b + deep - 8) for a, b in ripple[::-1]]
        step = deep / 5
        pen.polygon(
            random.choice(
                [
                    [(x, 0), (x + wide, deep * random.uniform(0.35, 0.75)), (x, deep)],
                    [(x, 0), (x + wide, deep / 2), (x, deep)],
                    [*ripple, (x + wide * (1 - notch), deep / 2 + 4), *hem],
                    [
                        *[(x, 0), (x + 0.6 * wide, 0), (x + 0.63 * wide, step), (x + wide, step)],
                        *[(x + wide, deep + step), (x + wide / 2, deep + step)],
                        *[(x + 0.47 * wide, deep), (x, deep)],
                    ],
                ]
            ),
            cloth,
        )
        pen.rectangle((x - thick, random.choice([0, 0, deep]), x + thick, 100), pole)
        foot, rise = random.uniform(14, 50), random.uniform(8, 30)
        base = random.choice(["", "", "bar", "steps", "mound"])
        if base == "mound":
            pen.polygon([(x - foot, 100), (x, 95 - rise), (x + foot, 100)], pole)
        elif base:
            pen.rectangle((x - foot, 100 - rise * 0.6, x + foot, 100), pole)
        if base == "steps":
            pen.rectangle((x - foot / 2, 100 - rise, x + foot / 2, 100), pole)
        if random.random() < (0.6 if base else 0.1):
            image = ImageOps.mirror(image)
        if random.random() < 0.2:
            image = image.rotate(random.uniform(-20, 20), expand=True)
        return self._placed(image.crop(image.getbbox()), random.uniform(0.36, 0.78))

    def _mine(self, random):
        image, ink = Image.new("RGBA", (101, 101)), self.colour([self.shown], 70, grey=0.8)
        pen, body = ImageDraw.Draw(image), random.uniform(28, 42)
        spikes, thick = random.choice([0, 1, 6, 8, 8, 8, 8, 12]), random.randint(5, 16)
        for n in range(spikes):
            angle, reach = 2 * pi * n / spikes - (spikes == 1), 50 - n % 2 * random.choice([0, 6])
            pen.line((50, 50, 50 + reach * cos(angle), 50 + reach * sin(angle)), ink, thick)
        pen.ellipse((50 - body, 50 - body, 50 + body, 50 + body), ink)
        if random.random() < 0.6:
            pen.ellipse((34, 34, 48, 48), lighter(ink, 200))
        if random.random() < 0.15:  # A wrong flag is often shown as a mine that is crossed out.
            pen.line((0, 0, 100, 100), "red", 9)
            pen.line((0, 100, 100, 0), "red", 9)
        return self._placed(image.crop(image.getbbox()), random.uniform(0.45, 0.82))

    def _nonsense(self):
        random, ink = self.random, self.colour([self.shown], 60)
        if random.random() < 0.4:
            text = random.choice([*"09ACEHKMNRUVWXYacehkmnuvwx+#%&", "12", "27", "31", "ab", "on"])
            return self.written(text, ink)
        image = Image.new("RGBA", (SIDE, SIDE))
        pen, kind = ImageDraw.Draw(image), random.randrange(4)
        x, y, size = random.uniform(10, 60), random.uniform(0, 50), random.uniform(2, 6)
        if kind == 0:
            arrow = [(0, 0), (0, 17), (4, 13), (7, 20), (10, 19), (7, 12), (12, 12)]
            colours = random.sample(["black", "white"], 2)
            pen.polygon([(x + a * size, y + b * size) for a, b in arrow], *colours, 3)
        elif kind == 1:  # This is the edge of something that covers the square.
            x, y = random.choice([(x + 15, -40), (-40, y + 25), (x, y)])
            pen.rounded_rectangle((x, y, 200, 200), random.choice([0, 40]), ink)
            image = image.rotate(90 * random.randrange(4))
        for _ in range(random.randint(2, 5) * (kind > 1)):
            x, y, *end = (random.uniform(12, 84) for _ in range(4))
            if kind == 2:
                pen.ellipse((x - 8, y - 8, x + 8, y + 8), ink)
            else:
                pen.line((x, y, *end), ink, round(2 * size))
        return image

    def written(self, text, ink):
        if self.blocky and text in BARS:
            mask = Image.new("L", (100, 100))
            for left, top, right, bottom in (map(int, bar) for bar in BARS[text].split()):
                box = 10 * left, 10 * top, 10 * right + 9, 10 * bottom + 9
                ImageDraw.Draw(mask).rectangle(box, 255)
        else:
            mask = letter(text, self.font, self.weight)
            if self.nib and text in STROKES:
                mask = stroked(text, self.random, self.nib, self.square_nib)
                mask = mask if self.square_nib else mask.resize((mask.width * 3 // 4, mask.height))
            if self.pixels:
                small = round(self.pixels * mask.width / mask.height) or 1, self.pixels
                coarse = mask.resize(small, Image.Resampling.BOX).point(lambda v: 255 * (v > 80))
                mask = coarse.resize(mask.size, Image.Resampling.NEAREST)
        image = Image.new("RGBA", (mask.width + 4, mask.height + 4), (*ink, 0))
        if self.shadow:
            image.paste((0, 0, 0, 130), (4, 4), mask)
        image.paste((*ink, 255), (0, 0) if self.shadow else (2, 2), mask)
        return self._placed(image, self.height * 1.05, self.stretch)

    def _placed(self, mark, height, stretch=1):
        """A mark in the middle of a clear square."""
        width = min(height * stretch * mark.width / mark.height, 0.78)
        mark = mark.resize((max(round(SIDE * width), 1), round(SIDE * height)))
        image = Image.new("RGBA", (SIDE, SIDE))
        corner = [round((SIDE - size) / 2 + move) for size, move in zip(mark.size, self.offset)]
        image.paste(mark, corner)
        if self.outlined:
            edge = Image.new("RGBA", image.size, "#eee" if self.dark else "#222")
            edge.putalpha(image.getchannel("A").filter(ImageFilter.BoxBlur(1.5)))
            image = Image.alpha_composite(Image.alpha_composite(edge, edge), image)
        return image

    def mark(self, symbol):
        if symbol == "x":
            return self._nonsense()
        if symbol not in self.marks:
            ink = self.colour([self.hidden], 70) if symbol == "?" else self.inks[int(symbol) - 1]
            self.marks[symbol] = self.written(symbol, ink)
        return self.marks[symbol]

    def tile(self, symbol, odd, beside):
        """`beside` says which of the four neighbours are hidden: left, top, right and bottom."""
        closed, last = symbol in "HF?", SIDE - 1
        face = self.flagged if symbol == "F" else self.hidden if closed else self.shown
        if self.tinted and symbol in "12345678":
            face = tuple(round(0.85 * a + 0.15 * b) for a, b in zip(face, self.inks[-int(symbol)]))
        if not (closed and self.style == "seamless"):
            face = lighter(face, self.chequer * odd)
        image = Image.new("RGB", (SIDE, SIDE), face)
        pen, gap = ImageDraw.Draw(image), self.gap
        if self.style == "bevelled" and closed:
            pen.rectangle((0, 0, last, last), lighter(face, -self.relief))
            pen.polygon([(0, 0), (last, 0), (0, last)], lighter(face, self.relief))
            pen.rectangle((self.bevel, self.bevel, last - self.bevel, last - self.bevel), face)
        elif self.style == "spaced" or (self.style == "seamless" and closed):
            joined = beside if self.style == "seamless" and symbol != "F" else [False] * 4
            left, top, right, bottom = (-30 if each else gap for each in joined)
            pen.rectangle((0, 0, last, last), self.page)
            pen.rounded_rectangle((left, top, last - right, last - bottom), self.radius, face)
        elif self.style == "seamless" and self.dashed:
            pen.rectangle((18, 0, last - 18, 1), self.line)
            pen.rectangle((0, 18, 1, last - 18), self.line)
        elif self.fringe and not closed:
            strips = (0, 0, 7, last), (0, 0, last, 7), (88, 0, last, last), (0, 88, last, last)
            for strip in (strip for strip, hidden in zip(strips, beside) if hidden):
                pen.rectangle(strip, lighter(self.hidden, -30))
        elif self.style in ("bevelled", "ruled", "glossy"):
            if self.style == "glossy" and closed:
                gleam = Image.linear_gradient("L").resize((SIDE, SIDE)).point(lambda v: 90 - v / 3)
                ImageDraw.Draw(gleam).ellipse(self.gleam, 220)
                gleam = gleam.filter(ImageFilter.BoxBlur(self.bevel - 4))
                image.paste(lighter(face, self.shine), mask=gleam)
            pen.rectangle((0, 0, last, gap), self.line)
            pen.rectangle((0, 0, gap, last), self.line)
        for facet in self.facets * closed:
            ImageDraw.Draw(image, "RGBA").line(*facet)
        return image

    def board(self, rows, size):
        """The squares alone. `size` is the shorter side of each."""
        width, height = round(size * max(self.aspect, 1)), round(size / min(self.aspect, 1))
        image, tiles = Image.new("RGB", (len(rows[0]) * width, len(rows) * height)), {}
        symbols = {(r, c): symbol for r, row in enumerate(rows) for c, symbol in enumerate(row)}
        for (r, c), symbol in symbols.items():
            around = [(r, c - 1), (r - 1, c), (r, c + 1), (r + 1, c)]
            matters = self.fringe or (self.style == "seamless" and symbol in "H?")
            beside = tuple(matters and symbols.get(each, "0") in "H?" for each in around)
            key = symbol, bool(self.chequer) and (r + c) % 2, beside
            if key not in tiles or symbol == "x":
                tiles[key] = self.tile(*key).resize((width, height), Image.Resampling.BOX)
                if symbol not in "H0":
                    mark = self.mark(symbol).resize((size, size), Image.Resampling.BOX)
                    tiles[key].paste(mark, ((width - size) // 2, (height - size) // 2), mark)
            image.paste(tiles[key], (c * width, r * height))
        if self.fade:
            ramp = np.add.outer(*(np.linspace(0, 0.5, each) for each in image.size[::-1]))
            image.paste("#001", mask=Image.fromarray((255 * self.fade * ramp).astype(np.uint8)))
        return image


class Screenshot(NamedTuple):
    data: bytes
    rows: list  # the squares that are wholly in view
    cut: frozenset
    kinds: list


def screenshot(seed, fonts=("",), style=None):
    """A game in a window or on a phone. Some are scaled, cut off, or saved as JPEG."""
    skin = Skin(seed, fonts, style)
    random = skin.random
    shape = random.choice([(9, 9), (8, 10), (16, 16), None, None])
    height, width = shape or (random.randint(7, 18), random.randint(7, 20))
    rows = game(seed, height, width, round(height * width * random.uniform(0.12, 0.2)))
    zoomed = random.random() < 0.2
    size = random.randint(56, 90) if zoomed else random.randint(round(10 / skin.height) + 2, 44)
    squares = skin.board(rows, size)
    across, down = squares.width / width, squares.height / height
    left, top = round(size * random.uniform(0.3, 2.5)), round(size * random.uniform(2, 3.5))
    whole = squares.width + 2 * left, squares.height + top + round(size * random.uniform(0.4, 3))
    image = Image.new("RGB", whole, skin.page)
    pen, bar = ImageDraw.Draw(image), skin.colour()
    pen.rectangle((0, 0, image.width, top - size * random.choice([0, 0.4, 0.9])), bar)
    words = f"Mines {random.randrange(99)}     Time 0{random.randrange(9)}:{seed % 50 + 10}"
    pen.text((left, size / 3), words, skin.colour([bar], 90), font(skin.font, size * 2 // 3))
    image.paste(squares, (left, top))

    cut = random.sample(["top", "right", "bottom", "left"], random.randint(1, 3))
    cut = frozenset(cut if random.random() < (0.7 if zoomed else 0.12) else ())
    lost = {edge: random.randint(1, 2) * (edge in cut) for edge in sorted(cut)}
    part = {edge: count - random.uniform(0.25, 0.75) for edge, count in lost.items()}
    image = image.crop(
        (
            left + across * part["left"] if "left" in cut else 0,
            top + down * part["top"] if "top" in cut else 0,
            left + across * (width - part["right"]) if "right" in cut else image.width,
            top + down * (height - part["bottom"]) if "bottom" in cut else image.height,
        )
    )
    rows = rows[lost.get("top", 0) : height - lost.get("bottom", 0)]
    rows = [row[lost.get("left", 0) : width - lost.get("right", 0)] for row in rows]
    scale, jpeg = random.choice([1, random.uniform(0.85, 1.3)]), random.random() < 0.35
    options = {"kind": "JPEG", "quality": random.randint(75, 92)} if jpeg else {"compress_level": 1}
    kinds = {"oblong": skin.aspect != 1, "dark": skin.dark, "zoomed": zoomed, "cut": cut}
    kinds = [skin.style, *(kind for kind, holds in {**kinds, "JPEG": jpeg}.items() if holds)]
    return Screenshot(saved(image, scale=scale, **options), rows, cut, kinds)


def opened(data):
    return Image.open(BytesIO(data)).convert("RGB")
