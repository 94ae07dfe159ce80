"""Plays games with a mouse, and writes them as replays. It shares no code with the product."""

import struct
from random import Random
from types import SimpleNamespace

from tests.support.brute import around

HIDDEN = -4
AVF_CODES = {"mv": 1, "lc": 3, "lr": 5, "rc": 9, "sc": 11, "rr": 17, "mc": 33, "mr": 65}
CODES = ("mv", "lc", "lr", "rc", "rr", "mc", "mr", "pf", "cc", "l", "r", "m")


class Recorder:
    """`reveals` has, for each click that opened something, the board before and its squares."""

    def __init__(self, rows, cols, mines):
        self.rows, self.cols, self.mines = rows, cols, frozenset(mines)
        self.shown, self.flags, self.events, self.reveals = {}, set(), [], []
        self.outcome, self.waits = "unfinished", {}

    @classmethod
    def of(cls, board):
        """From rows of `*` and `0`, with spaces between."""
        rows = board.split()
        mines = [square for square, symbol in enumerate("".join(rows)) if symbol == "*"]
        return cls(len(rows), len(rows[0]), mines)

    def near(self, square):
        return around(self.rows, self.cols, square)

    def hidden(self):
        return [square for square in range(self.rows * self.cols) if square not in self.shown]

    def position(self):
        status = tuple(self.shown.get(square, HIDDEN) for square in range(self.rows * self.cols))
        return SimpleNamespace(rows=self.rows, cols=self.cols, mines=len(self.mines), status=status)

    def mouse(self, buttons, square):
        """A square of None is off the board."""
        place = (self.rows, self.cols) if square is None else divmod(square, self.cols)
        self.events += [(what, *place) for what in buttons.split()]
        return self

    def wait(self, seconds):
        """Only a `.rawvf` records it."""
        self.waits[len(self.events)] = seconds
        return self

    def click(self, *squares, pressed_on=None):
        for square in squares:
            self.mouse("lc", square if pressed_on is None else pressed_on).mouse("mv lr", square)
            if square is not None:
                self.reveal([square])
        return self

    def flag(self, *squares):
        for square in squares:
            self.flags ^= {square} - set(self.shown)
            self.mouse("rc rr", square)
        return self

    def chord(self, square, buttons="mc mr"):
        if self.shown.get(square) == len(self.flags.intersection(self.near(square))):
            self.reveal(self.near(square))
        return self.mouse(buttons, square)

    def reveal(self, squares):
        aimed = [s for s in squares if s not in self.shown and s not in self.flags]
        if aimed:
            self.reveals.append((self.position(), aimed))
        for square in aimed:
            self._open(square)
        if self.mines.intersection(aimed):
            self.outcome = "lost"
        elif len(self.hidden()) == len(self.mines):
            self.outcome = "won"

    def _open(self, square):
        if square not in self.shown and square not in self.flags and square not in self.mines:
            self.shown[square] = len(self.mines.intersection(self.near(square)))
            for other in () if self.shown[square] else self.near(square):
                self._open(other)

    def rawvf(self, size=16, cells_from=None, **header):
        """An event comes every 0.1 s. `cells_from` numbers a column and row before the pixels."""
        fields = {"RawVF_Version": "Rev6", "Width": self.cols, "Height": self.rows}
        fields |= {"Mines": len(self.mines)} | ({"SquareSize": size} if size != 16 else {}) | header
        lines = [f"{key}: {value}" for key, value in fields.items()] + ["Board:"]
        for start in range(0, self.rows * self.cols, self.cols):
            lines.append("".join("0*"[start + col in self.mines] for col in range(self.cols)))
        waited = 0
        for tick, (what, row, col) in enumerate(self.events):
            waited += self.waits.get(tick, 0)
            cell = "" if cells_from is None else f"{col + cells_from} {row + cells_from} "
            x, y = col * size + tick % size, row * size + 7 * tick % size
            lines.append(f"{tick / 10 + waited:.2f} {what} {cell}({x} {y})")
        return "\n".join(lines) + "\n"

    def evf(self, player="", mode=0):
        """Version 3."""
        won, squares = self.outcome == "won", self.rows * self.cols
        size = struct.pack(">BBHBHH", self.rows, self.cols, len(self.mines), 16, mode, 1)
        data = bytes([3, 0x80 * won, 0x80]) + size + (100 * len(self.events)).to_bytes(3, "big")
        data += "\0".join(["test", player, "", "", "1", "2", "", "", ""]).encode()
        length = (squares + 7) // 8
        data += sum(1 << 8 * length - 1 - mine for mine in self.mines).to_bytes(length, "big")
        for tick, (what, row, col) in enumerate(self.events):
            code = CODES.index(what) + 1
            data += struct.pack(">IHH", code << 24 | 100 * tick, 16 * col, 16 * row)
        return data + b"\xff"

    def rmv(self, marks=False, version=2):
        """It begins with a release, and each click is followed by an event on the board."""
        x, y = (12, 56) if version == 1 else (0, 0)
        events = b""
        for tick, (what, row, col) in enumerate(self.events[2:], start=2):
            code = CODES.index(what) + 1
            events += struct.pack(">IxHH", code << 24 | 100 * tick, x + 16 * col, y + 16 * row)
            events += bytes([9, 16, 15])
        events += bytes([{"lost": 15, "won": 16, "unfinished": 17}[self.outcome], 0, 0, 1])
        board = struct.pack(">4xBBH", self.cols, self.rows, len(self.mines))
        board += bytes(n for mine in self.mines for n in divmod(mine, self.cols)[::-1])
        parts = [b"test", b"\0\1\3Ada", board, b"", bytes([marks, 0, 0, 3])]
        if version == 1:
            start, parts = b"*rmv\0\1", [b"\n#\n", *parts]
        else:
            start, parts = b"*rmv\0\2\1\5", [*parts[:-1], parts[-1] + b"\1\0\x10", b"\0\0"]
        sizes = struct.pack(">4x6HIH", *map(len, parts), len(events), 0)
        return start + sizes + b"".join(parts) + events

    def avf(self, marks=False, score=b"B1"):
        data = bytes([52, 0, 0, 0, 0, 6, self.cols - 1, self.rows - 1, 0, len(self.mines)])
        data += bytes(n + 1 for mine in self.mines for n in divmod(mine, self.cols))
        summary = b"[3|W8H8M9|1.1.2020.10:00:00:0000|1.10:00:09:0000|%bT10.00]" % score
        data += bytes(20) + bytes([17 if marks else 127, len(summary)]) + summary
        for tick, (what, row, col) in enumerate(self.events):
            code = AVF_CODES[what]
            x, y = divmod(16 * col, 256), divmod(16 * row, 256)
            data += bytes([code, x[0], tick // 10 + 1, x[1], tick % 10 * 10, y[0], 0, y[1]])
        data += bytes(8) + b"cs=" + b"x" * 16 + b"\rRealTime: 9.00\rSkin: 3.1\rAda\r"
        return data + b"Minesweeper Arbiter 0.52.3. Copyright 2005-2006"


def evfs(*games):
    """A set of games, each with a name and a checksum of two bytes."""
    files = [game.evf() for game in games]
    return b"\0\0\2" + b"".join(b"a\0" + len(f).to_bytes(4, "big") + f + b"cs" for f in files)


CHORDS = ("mc mr", "lc rc lr rr", "lc rc rr lr", "rc lc lr rr", "rc lc rr lr")


def seeded_game(seed):
    """A player who peeks, errs, chords, slides off squares and may walk away."""
    random = Random(seed)
    rows, cols = random.choice([(1, 12), (2, 7), (3, 5), (4, 4), (5, 3), (3, 6)])
    game = Recorder(rows, cols, random.sample(range(rows * cols), random.randint(2, 4)))
    for _ in range(random.choice([6, 60, 60])):
        safe = [square for square in game.hidden() if square not in game.mines]
        numbers = [square for square, shown in game.shown.items() if shown]
        anywhere, roll = random.randrange(rows * cols), random.random()
        if game.outcome != "unfinished":
            break
        if roll < 0.35:
            game.click(random.choice(safe), pressed_on=random.choice([None, anywhere]))
        elif roll < 0.42:
            game.click(anywhere)
        elif roll < 0.47:
            game.click(None, pressed_on=anywhere)
        elif roll < 0.7:
            game.flag(random.choice([anywhere, *sorted(game.mines)]))
        elif numbers:
            game.chord(random.choice(numbers), random.choice(CHORDS))
    return game
