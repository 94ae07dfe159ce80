"""How many screenshots are read exactly.

python -m tests.benchmarks.pictures FOLDER
python -m tests.benchmarks.pictures --drawn 200 --seed 700000 --fonts FOLDER_OF_FONTS

Each picture in a folder has its position beside it, as NAME.mine. It is read as it is, as JPEG
and scaled, and rows of the table are by the first word of NAME. With --drawn, each picture has a
skin of its own, and rows are by the kind of skin.
"""

import argparse
import time
from collections import Counter, defaultdict
from pathlib import Path
from statistics import median

from agent import Position, load
from agent.errors import BadInput
from agent.formats.picture.reader import read_picture
from tests.pictures.drawing import saved
from tests.pictures.skins import fonts_in, opened, screenshot


def verdict(data, truth):
    """WRONG means in silence: no doubt, cut edge or note tells the user of the mistake."""
    try:
        position, notes = read_picture(data)
    except BadInput:
        return "refused"
    if (position.rows, position.cols) != (truth.rows, truth.cols):
        is_said = position.cut > truth.cut or any("left out" in note.cause for note in notes)
        return "part" if is_said and is_part(position, truth) else "WRONG"
    if not is_part(position, truth) or truth.cut - position.cut:
        return "WRONG"
    return "doubt" if position.doubt or position.cut != truth.cut else "exact"


def is_part(position, truth):
    """Whether the squares that were read stand just so somewhere in the true position."""
    rows, seen = truth.to_rows(), "".join(position.to_rows())
    for top in range(truth.rows - position.rows + 1):
        for left in range(truth.cols - position.cols + 1):
            part = "".join(row[left : left + position.cols] for row in rows[top:][: position.rows])
            if all(a == b or n in position.doubt for n, (a, b) in enumerate(zip(seen, part))):
                return True
    return False


def real(folder, scales):
    for path in sorted(Path(folder).iterdir()):
        if path.suffix in (".png", ".jpg") and path.with_suffix(".mine").exists():
            data, truth = path.read_bytes(), load(path.with_suffix(".mine"))
            versions = [("as it is", data), ("JPEG 80", saved(opened(data), "JPEG", quality=80))]
            versions += [("scaled", saved(opened(data), scale=n, compress_level=1)) for n in scales]
            for version, each in versions:
                rows = [f"{name} {version}" for name in (path.stem.split("-")[0], "all")]
                yield f"{path.name} {version}", rows, each, truth


def drawn(seeds, fonts):
    for seed in seeds:
        shot = screenshot(seed, fonts)
        truth = Position.from_rows(shot.rows, cut=shot.cut)
        yield f"seed {seed}", [*shot.kinds, "all"], shot.data, truth


def main(arguments=None):
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", nargs="?")
    parser.add_argument("--scales", type=float, nargs="*", default=[0.75, 1.5])
    parser.add_argument("--drawn", type=int, default=200)
    parser.add_argument("--seed", type=int, default=700_000)
    parser.add_argument("--fonts", type=fonts_in, default=[""])
    args = parser.parse_args(arguments)
    seeds = range(args.seed, args.seed + args.drawn)
    pictures = real(args.folder, args.scales) if args.folder else drawn(seeds, args.fonts)
    verdicts, seconds = defaultdict(Counter), []
    for name, rows, data, truth in pictures:
        start = time.process_time()
        if (found := verdict(data, truth)) != "exact":
            print(f"{name}: {found}")
        seconds.append(time.process_time() - start)
        for row in rows:
            verdicts[row][found] += 1
    for row, counts in sorted(verdicts.items()):
        print(f"{row:22}", *(f"{n} {name}" for name, n in counts.most_common()))
    print(f"A picture takes {median(seconds):.2f} s of processor time at the median")


if __name__ == "__main__":
    main()
