"""The reader, on pictures of known games."""

import struct
import zlib
from dataclasses import replace
from io import BytesIO
from itertools import cycle
from pathlib import Path
from random import Random

import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps

from agent import load
from agent.errors import BadInput
from agent.formats.picture.groups import PlacedGrid, find_groups
from agent.formats.picture.reader import read_picture
from tests.pictures.drawing import CORNER, SKINS, board, desktop, game, saved, window
from tests.pictures.skins import STYLES, Skin, screenshot

SAMPLES = Path(__file__).with_name("samples")
SMALL = game(3)
EVERY_DIGIT = game(5, 16, 16, 45, high=(4, 5, 6, 7, 8))
WIDE = game(8, 11, 14, 26)


def read(image, **options):
    position, notes = read_picture(image if isinstance(image, bytes) else saved(image), **options)
    return position, "\n".join(map(str, notes))


def misread(position, rows):
    """The squares that are neither right nor in doubt."""
    assert (position.rows, position.cols) == (len(rows), len(rows[0]))
    pairs = enumerate(zip("".join(position.to_rows()), "".join(rows)))
    return [square for square, (a, b) in pairs if a != b and square not in position.doubt]


def assert_exact(position, rows, cut=()):
    assert (position.to_rows(), position.doubt, position.cut) == (rows, set(), set(cut))


def changed(rows, row, col, symbol):
    return [
        line[:col] + symbol + line[col + 1 :] if r == row else line for r, line in enumerate(rows)
    ]


def find(rows, symbol):
    return divmod("".join(rows).index(symbol), len(rows[0]))


@pytest.mark.parametrize("skin", SKINS)
@pytest.mark.parametrize("options", [{"kind": "JPEG", "quality": 80}, {"scale": 0.8}], ids=str)
def test_every_symbol_is_read_in_every_skin(skin, options):
    assert set("".join(EVERY_DIGIT)) == set("012345678HF")
    assert_exact(read(saved(window(EVERY_DIGIT, skin, 28), **options))[0], EVERY_DIGIT)


@pytest.mark.parametrize("name", sorted(path.stem for path in SAMPLES.glob("*.png")))
@pytest.mark.parametrize("kind", ["PNG", "JPEG"])
def test_glossy_seamless_oblong_and_chequered_skins(name, kind):
    position, _ = read(saved(Image.open(SAMPLES / f"{name}.png").convert("RGB"), kind, quality=80))
    assert position == load(SAMPLES / f"{name}.mine")


@pytest.mark.parametrize("seed", range(12))
def test_a_skin_that_is_made_up(seed):
    shot = screenshot(seed + 20, style=STYLES[seed % len(STYLES)])
    assert_exact(read(shot.data)[0], shot.rows, shot.cut)


def test_webp():
    assert_exact(read(saved(window(SMALL), "WEBP", 1.37))[0], SMALL)


@pytest.mark.parametrize("size", [12, 16, 45, 110])
def test_any_zoom(size):
    assert_exact(read(window(SMALL, size=size))[0], SMALL)


def test_a_small_board_on_a_busy_desktop():
    position, _ = read(desktop(window(SMALL, size=16)))
    assert_exact(position, SMALL)
    lines = position.backdrop.xs, position.backdrop.ys
    for found, start in zip(lines, (260 + CORNER[0], 190 + CORNER[1])):
        assert found == pytest.approx([start + 16 * n for n in range(10)], abs=1)


def test_of_two_boards_the_fuller_is_read_and_that_is_said():
    position, notes = read(desktop(window(SMALL, size=20), window(EVERY_DIGIT, "night", 24)))
    assert_exact(position, EVERY_DIGIT)
    assert "there are 2 boards" in notes


def test_squares_that_differ_by_a_pixel():
    rows = game(2, 16, 30, 99)
    even = board(rows, "tinted", 26)
    image = Image.new("RGB", (even.width + 60, even.height + 40), SKINS["tinted"].page)
    for col in range(30):
        column = even.crop((26 * col, 0, 26 * col + 26, even.height))
        image.paste(
            column.resize((26 + (col < 14), even.height)), (20 + 26 * col + min(col, 14), 20)
        )
    assert_exact(read(image)[0], rows)


@pytest.mark.parametrize("seed", range(5, 11))
def test_a_poor_picture_is_never_wrong_in_silence(seed):
    random = Random(seed)
    rows = game(seed, 12, 12, 30, high=random.sample([5, 6, 7, 8], 2))
    image = window(rows, random.choice(list(SKINS)), 20)
    data = saved(image, "JPEG", random.uniform(0.42, 0.7), quality=random.randint(35, 70))
    try:
        position, _ = read(data)
    except BadInput as error:
        assert "no Minesweeper board" in str(error)
    else:
        assert misread(position, rows) == []


@pytest.mark.parametrize(("skin", "spare"), [*zip([*SKINS, *SKINS], cycle([0, 7, 15]))])
def test_a_board_that_runs_off_the_picture_has_cut_edges(skin, spare):
    image = window(EVERY_DIGIT, skin)
    box = (CORNER[0] + 3 * 24 - spare, 0, image.width, CORNER[1] + 12 * 24 + spare)
    position, notes = read(image.crop(box))
    assert_exact(position, [row[3:] for row in EVERY_DIGIT[:12]], ["left", "bottom"])
    assert position.mines is None
    assert "cut off at the bottom and left" in notes


def test_a_board_under_another_window_has_a_cut_edge():
    image = window(EVERY_DIGIT)
    ImageDraw.Draw(image).rectangle((CORNER[0] + 72, CORNER[1] + 240, 999, 999), "#333")
    position, _ = read(image)
    assert "bottom" in position.cut or position.doubt
    assert misread(position, EVERY_DIGIT[: position.rows]) == []


def test_a_tight_crop_is_whole_only_at_a_usual_size_or_on_the_users_word():
    position, notes = read(board(SMALL))
    assert_exact(position, SMALL)
    advice = "taken to end there. If the board is cut off, add --cut top,right,bottom,left"
    assert advice in notes.replace('"', "")  # On Windows, the list is in quotes.
    assert_exact(read(board(WIDE))[0], WIDE, ["top", "right", "bottom", "left"])
    assert_exact(read(board(WIDE), cut=frozenset())[0], WIDE)


@pytest.mark.parametrize(
    ("rows", "given", "total", "said"),
    [
        (SMALL, None, 10, "took it to have 10 mines"),
        (game(1, 8, 8, 10), None, 10, "took it to have 10 mines"),
        (game(1, 30, 16, 99), None, 99, "took it to have 99 mines"),
        (game(1, 8, 10, 10), None, 10, "took it to have 10 mines"),
        (game(1, 14, 18, 40), None, 40, "took it to have 40 mines"),
        (game(1, 20, 24, 99), None, 99, "took it to have 99 mines"),
        (SMALL, 12, 12, ""),
        (WIDE, None, None, "not known. To give the total, add --mines N."),
        (game(4, 9, 9, 24, high=(7, 8)), None, None, "the usual 10 does not fit"),
    ],
)
def test_the_total(rows, given, total, said):
    position, notes = read(window(rows), mines=given)
    assert position.mines == total
    assert said in notes if said else "mines" not in notes


def test_wrong_flags_are_read_as_they_stand():
    rows = [row.replace("H", "F") for row in SMALL]
    assert_exact(read(window(rows))[0], rows)


def test_a_question_mark_is_a_hidden_square():
    assert_exact(read(window(changed(SMALL, *find(SMALL, "H"), "?")))[0], SMALL)


@pytest.mark.parametrize("skin", ["classic", "tinted"])
def test_open_blanks_stay_open_when_flags_meet_nearly_every_number(skin):
    rows = ["00000000", "01110000", "01?10000", "01110111", "000001F1", "11101221", "1F101F10"]
    assert_exact(read(window(rows, skin))[0], [row.replace("?", "H") for row in rows])


@pytest.mark.parametrize("skin", SKINS)
def test_a_new_game(skin):
    assert_exact(read(window(["H" * 9] * 9, skin))[0], ["H" * 9] * 9)


def test_a_number_that_no_layout_fits_is_in_doubt():
    row, col = find(SMALL, "1")
    position, notes = read(window(changed(SMALL, row, col, "8")))
    assert position.grid.id(row, col) in position.doubt
    assert f"({row}, {col})" in notes


def test_a_blank_square_among_hidden_ones_is_in_doubt():
    rows = ["0001HHHH", "0001HHHH", "1111HHHH", *["HHHHHHHH"] * 5]
    assert read(window(changed(rows, 5, 5, "0")))[0].doubt == {45}


@pytest.mark.parametrize("ink", ["#f2f2f2", "#e0e0e0"])
def test_a_number_too_pale_to_read_is_not_a_0(ink):
    rows = ["HHHHH100", "HFFFH100", "HF8FH100", "HFFFH111", *["HHHHHHHH"] * 3]
    skin = replace(SKINS["tinted"], tints=(), inks=["#303438"] * 7 + [ink])
    assert misread(read(window(rows, skin))[0], rows) == []


FINISHED = ["1*101*10", "11101221", "000001*1", "01110111", "01*10000", "01110000"]


@pytest.mark.parametrize("skin", ["classic", "slate"])
@pytest.mark.parametrize(
    ("mine", "symbol", "said"), [("*", "H", "lost"), ("F", "F", "won"), ("H", "H", "won")]
)
def test_a_finished_game_is_read_and_said_to_be_over(skin, mine, symbol, said):
    position, notes = read(window([row.replace("*", mine) for row in FINISHED], skin))
    assert_exact(position, [row.replace("*", symbol) for row in FINISHED])
    assert f"this game is over, and was {said}" in notes


def test_a_game_in_play_is_not_said_to_be_over():
    assert "over" not in read(window(SMALL))[1]


def test_rows_of_zeros_that_look_like_the_background_are_mentioned():
    skin = Skin(0, style="seamless")
    skin.dashed, skin.chequer = False, 0
    rows = ["0000000", "1110111", "HH101HH", "HH212HH", "HHHHHHH"]
    position, notes = read(ImageOps.expand(skin.board(rows, 40), 90, skin.page))
    assert_exact(position, rows[1:])
    assert "any rows of 0s at the top were left out" in notes


def framed(skin, rows, size=30):
    return ImageOps.expand(skin.board(rows, size), 40, skin.page)


@pytest.mark.parametrize("aspect", [0.75, 1.35])
def test_oblong_tiles_are_found_by_their_lines_when_no_digits_are_side_by_side(aspect):
    skin = Skin(2, style="ruled")
    skin.aspect = aspect
    rows = changed(changed(["H" * 9] * 9, 2, 2, "1"), 6, 5, "2")
    assert_exact(read(framed(skin, rows))[0], rows)


def test_a_pale_flag_on_a_glossy_tile_is_not_a_hidden_square():
    skin = Skin(2, style="glossy")
    skin.shine = 90
    skin.marks["F"].putalpha(skin.marks["F"].getchannel("A").point(lambda alpha: alpha // 2))
    assert misread(read(framed(skin, WIDE))[0], WIDE) == []


def test_a_flag_that_looks_like_a_1_is_told_by_its_tile():
    skin = Skin(1, style="ruled")
    skin.flagged, skin.marks["F"] = (250, 200, 0), skin.written("1", (90, 0, 0))
    assert misread(read(framed(skin, WIDE))[0], WIDE) == []


def test_hidden_tiles_may_have_the_tint_of_a_number():
    skin = replace(SKINS["tinted"], hidden=SKINS["tinted"].tints[1], shown="#fff", line="#777")
    assert misread(read(window(WIDE, skin))[0], WIDE) == []


def test_a_bar_in_the_colour_of_a_hidden_tile_is_not_a_row():
    skin, rows = Skin(3, style="chequered"), ["H" * 8] * 3 + ["1111HHHH", *["0001HHHH"] * 3]
    image = framed(skin, rows)
    ImageDraw.Draw(image).rectangle((0, 0, image.width, 39), skin.hidden)
    assert_exact(read(image)[0], rows)


def test_the_hidden_squares_of_a_seamless_skin_are_one_group():
    skin = Skin(4, style="seamless")
    skin.gap, skin.radius, skin.aspect = 7, 20, 1
    rows = ["HHHHHH10", "HHHHHH10", "HHHH2110", "HHHH1000", "HHHH1000"]
    found = find_groups(saved(framed(skin, rows)), PlacedGrid([42, 38, 279, 191], 5, 8))
    hidden = [square for square, symbol in enumerate("".join(rows)) if symbol == "H"]
    assert hidden in [group["squares"] for group in found["groups"]]


def test_flags_of_a_shape_that_is_not_known_are_found_where_the_numbers_need_mines():
    skin = Skin(1, style="ruled")
    skin.marks["F"] = skin.written("X", (200, 0, 0))
    rows = game(3, 12, 12, 24, flags=1)
    assert_exact(read(framed(skin, rows))[0], rows)


@pytest.mark.parametrize("skin", ["classic", "tinted"])
@pytest.mark.parametrize("symbol", "H02")
def test_the_pointer_is_not_read_as_anything(skin, symbol):
    row, col = find(EVERY_DIGIT, symbol)
    image = window(EVERY_DIGIT, skin)
    x, y = CORNER[0] + 24 * col + 8, CORNER[1] + 24 * row + 4
    arrow = [(0, 0), (0, 17), (4, 13), (7, 20), (10, 19), (7, 12), (12, 12)]
    ImageDraw.Draw(image).polygon([(x + a, y + b) for a, b in arrow], "black", "white")
    assert misread(read(image)[0], EVERY_DIGIT) == []


def ruled(size, label=lambda row, col: "", fill=lambda row, col: "white"):
    image = Image.new("RGB", (size * 36 + 60, size * 36 + 60), "white")
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(24)
    for row in range(size):
        for col in range(size):
            x, y = 30 + 36 * col, 30 + 36 * row
            pen.rectangle((x, y, x + 36, y + 36), fill(row, col), "black")
            pen.text((x + 18, y + 18), label(row, col), "black", font, "mm")
    return image


NO_BOARD = {
    "one pixel": lambda: Image.new("RGB", (1, 1)),
    "a strip": lambda: Image.new("RGB", (900, 24), "grey"),
    "noise": lambda: Image.frombytes("L", (400, 300), Random(1).randbytes(120_000)),
    "a desktop": desktop,
    "squared paper": lambda: ruled(16),
    "a chessboard": lambda: ruled(8, fill=lambda r, c: ["#eed", "#795"][(r + c) % 2]),
    "a crossword": lambda: ruled(9, fill=lambda r, c: "black" if r * c % 5 == 3 else "white"),
    "a sudoku": lambda: ruled(9, lambda r, c: str((3 * r + r // 3 + c) % 9 + 1) * (r * c % 3 == 1)),
    "a table": lambda: ruled(9, lambda r, c: str((r + c) % 3 + 1)),
    "a calendar": lambda: ruled(7, lambda r, c: str(7 * r + c)),
    "letters": lambda: ruled(6, lambda r, c: "AKMXW"[(r + 2 * c) % 5]),
}
CAUSES = {
    "one pixel": "no lines or digits that make a grid",
    "squared paper": "a grid of 16 x 16, but no square has a number",
    "a table": "no layout of mines fits its numbers",
    "letters": "most of its marks are not digits",
}


@pytest.mark.parametrize("name", NO_BOARD)
def test_a_picture_with_no_board_is_refused(name):
    with pytest.raises(BadInput, match="no Minesweeper board was found") as refusal:
        read(NO_BOARD[name]())
    assert CAUSES.get(name, "") in str(refusal.value)
    assert "sharper" not in str(refusal.value)


def test_only_a_blurred_picture_is_called_blurred():
    with pytest.raises(BadInput, match="is blurred"):
        read(window(SMALL, size=30).filter(ImageFilter.GaussianBlur(4.5)))


def test_a_skin_whose_hidden_and_open_tiles_are_alike_is_refused():
    with pytest.raises(BadInput, match="hidden squares cannot be told from its open ones"):
        read(window(SMALL, replace(SKINS["slate"], hidden=SKINS["slate"].shown)))


@pytest.mark.parametrize("side", [7000, 60_000])
def test_a_huge_picture_is_refused_from_its_header(side):
    data = saved(Image.new("RGB", (8, 8)))
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    with pytest.raises(BadInput, match="over the limit of 40 million pixels"):
        read(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP"])
@pytest.mark.parametrize("share", [0.002, 0.5])
def test_a_file_cut_short_is_refused(kind, share):
    data = saved(window(SMALL), kind)
    with pytest.raises(BadInput, match="damaged or cut short"):
        read(data[: int(len(data) * share)])


@pytest.mark.parametrize("mode", ["P", "L", "RGBA", "CMYK", "I;16"])
def test_any_kind_of_pixel(mode):
    image = window(SMALL)
    if mode == "I;16":
        image = image.convert("L").convert("I").point(lambda value: value * 257)
    image = image.quantize() if mode == "P" else image.convert(mode)
    file = BytesIO()
    image.save(file, "JPEG" if mode == "CMYK" else "PNG")
    assert_exact(read(file.getvalue())[0], SMALL)


def test_a_picture_with_a_faulty_exif_tag():
    assert read((SAMPLES / "odd-exif.jpg").read_bytes())[0] == load(SAMPLES / "lawn-easy.mine")


def test_a_picture_stored_on_its_side_is_turned_upright():
    exif = Image.Exif()
    exif[0x0112] = 6
    upright = window(WIDE)
    position, _ = read(saved(upright.rotate(90, expand=True), "JPEG", exif=exif, quality=90))
    assert_exact(position, WIDE)
    assert Image.open(BytesIO(position.backdrop.data)).size == upright.size
