"""How many screenshots are read exactly, as they are, as JPEG and scaled.

python -m tests.benchmarks.pictures FOLDER

Each NAME.png in the folder has its position beside it, as NAME.mine. Rows of the table are by
the first word of NAME.
"""

import sys
import time
from collections import Counter, defaultdict
from pathlib import Path
from statistics import median

from PIL import Image

from agent import load
from agent.errors import BadInput
from agent.formats.picture.reader import read_picture
from tests.pictures.drawing import saved

VERSIONS = {
    "as it is": [{}],
    "JPEG 80": [{"kind": "JPEG", "quality": 80}],
    "scaled": [{"scale": scale, "compress_level": 1} for scale in (0.6, 0.75, 0.9, 1.25, 1.5, 2)],
}


def verdict(data, truth):
    try:
        position, _ = read_picture(data)
    except BadInput:
        return "refused"
    if (position.rows, position.cols) != (truth.rows, truth.cols):
        return "part" if position.cut else "WRONG"
    differ = {n for n, (a, b) in enumerate(zip(position.status, truth.status)) if a != b}
    if differ - position.doubt:
        return "WRONG"
    return "doubt" if position.doubt or position.cut != truth.cut else "exact"


def main(folder):
    verdicts, seconds = defaultdict(Counter), []
    for path in sorted(Path(folder).glob("*.png")):
        image, truth = Image.open(path).convert("RGB"), load(path.with_suffix(".mine"))
        for version, ways in VERSIONS.items():
            for options in ways:
                data, start = saved(image, **options), time.process_time()
                verdicts[path.stem.split("-")[0], version][verdict(data, truth)] += 1
                if truth.cols == 30 and not options:
                    seconds.append(time.process_time() - start)
    for (program, version), counts in verdicts.items():
        print(f"{program:12}{version:10}", *(f"{n} {name}" for name, n in counts.most_common()))
    if seconds:
        print(f"An expert board: {median(seconds):.2f} s of processor time at the median")


if __name__ == "__main__":
    main(sys.argv[1])
