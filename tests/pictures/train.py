"""Trains the network that names the marks, and writes agent/formats/picture/network.npz.

pip install torch
python -m tests.pictures.train FOLDER_OF_FONTS

docs/pictures.md names the fonts. No test or benchmark draws the skins that are used here.
"""

import sys

import numpy as np
import torch
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageOps
from torch import nn

from agent.formats.picture import network
from agent.formats.picture.tiles import cut
from tests.pictures.drawing import saved
from tests.pictures.skins import Skin, fonts_in, opened

SKINS, EPOCHS, BATCH = 5500, 5, 128
SYMBOLS = "HH00" + "1123455678" + "FF?*xx"
COLS = 5
MARK_OF = {"H": network.BLANK, "0": network.BLANK, "?": network.QUERY, "x": network.OTHER}


def examples(seed, fonts):
    """The squares of one skin, spoilt as real pictures are, and the mark of each."""
    skin = Skin(f"training {seed}", fonts)
    random = skin.random
    symbols = [*random.sample(SYMBOLS, len(SYMBOLS)), *"HHH00"]
    rows = [symbols[start : start + COLS] for start in range(0, len(symbols), COLS)]
    size = round(random.choice([random.uniform(6, 12), random.uniform(10, 22)]) / skin.height)
    board = skin.board(rows, size)
    if random.random() < 0.25:  # Some tiles have a texture.
        grain = np.random.default_rng(seed).normal(128, random.uniform(2, 9), (20, 25))
        texture = Image.fromarray(grain.astype(np.uint8)).resize(board.size).convert("RGB")
        board = ImageChops.add(board, texture, offset=-128)
    if random.random() < 0.25:  # Some have a shadow, or a smudge near one side.
        pen = ImageDraw.Draw(board, "RGBA")
        for _ in range(20):
            x, y = board.width / COLS * random.randint(0, COLS), random.uniform(0, board.height)
            wide, high = size * random.uniform(0.08, 0.28), size * random.uniform(0.1, 0.5)
            pen.ellipse((x - wide, y - high, x + wide, y + high), (0, 0, 0, random.randint(20, 70)))
    image = ImageOps.expand(board, 8, skin.page)
    if random.random() < 0.25:
        image = image.filter(ImageFilter.GaussianBlur(size * skin.height * random.uniform(0, 0.07)))
    if random.random() < 0.5:
        image = opened(saved(image, "JPEG", quality=random.randint(45, 92)))
    lines = []
    for length, count in (board.width, COLS), (board.height, len(rows)):
        moves = random.gauss(0, 0.035) + np.array([random.gauss(0, 0.02) for _ in range(count + 1)])
        lines.append(8 + (np.arange(count + 1) + moves) * length / count)
    xs, ys = lines
    # The last row is cut in the wrong places, to teach that a line between squares is not a 1.
    astride = cut(image, xs[:-1] + random.uniform(0.25, 0.75) * board.width / COLS, ys[-2:])
    squares = np.concatenate([*cut(image, xs, ys[:-1]), astride[0, [0, 3]]])
    marks = [network.MARKS.index(MARK_OF.get(each, each)) for each in symbols[: len(squares)]]
    return network.normalised(squares).astype(np.float16), marks


def bent(squares):
    """The squares with their rows and columns of pixels spaced a little unevenly."""
    even = torch.arange(network.SIDE)
    for axis in (1, 2):
        shift, size, bend = torch.randn(3) * 0.7
        angles = even * torch.pi / network.SIDE
        places = even + shift + size * angles.cos() + bend * angles.sin()
        squares = squares.index_select(axis, places.round().long().clamp(0, network.SIDE - 1))
    return squares


def train(squares, marks):
    torch.manual_seed(0)
    shapes = [(3, 24, 4, 2, 1), (24, 48, 3, 2, 1), (48, 64, 3, 2, 1), (64, 96, 4)]
    blocks = [(nn.Conv2d(*shape), nn.BatchNorm2d(shape[1]), nn.ReLU()) for shape in shapes]
    last = nn.Conv2d(96, len(network.MARKS), 1)
    model = nn.Sequential(*(layer for block in blocks for layer in block), last, nn.Flatten())
    model = model.to(memory_format=torch.channels_last)
    steps = len(marks) // BATCH
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.008, EPOCHS * steps)
    for epoch in range(EPOCHS):
        right = 0
        for batch in torch.randperm(steps * BATCH).view(steps, BATCH):
            moved = bent(squares[batch])
            with torch.autocast("cpu", torch.bfloat16):
                scores = model(moved.float().permute(0, 3, 1, 2))
            optimiser.zero_grad()
            nn.functional.cross_entropy(scores.float(), marks[batch]).backward()
            optimiser.step()
            schedule.step()
            right += int((scores.argmax(1) == marks[batch]).sum())
        print(f"Epoch {epoch + 1}: {right / steps / BATCH:.2%} right", flush=True)
    model.eval()
    return [*(nn.utils.fuse_conv_bn_eval(conv, norm) for conv, norm, _ in blocks), last]


def main(folder):
    fonts = ["", *fonts_in(folder)]
    squares, marks = zip(*(examples(seed, fonts) for seed in range(SKINS)))
    layers = train(torch.from_numpy(np.concatenate(squares)), torch.tensor(marks).ravel())
    arrays = [part for each in layers for part in (each.weight.permute(2, 3, 1, 0), each.bias)]
    np.savez_compressed(network.WEIGHTS, *(each.detach().half().numpy() for each in arrays))


if __name__ == "__main__":
    main(sys.argv[1])
