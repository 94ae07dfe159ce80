"""Checks proofs from their JSON alone. The checker shares no code with the product."""

import json
import re
from copy import copy
from string import ascii_lowercase, ascii_uppercase

from agent import Session, solve
from tests.support.brute import around

HIDDEN, FLAG, SAFE = -4, -2, -3
STRAIGHT_OR_BENT = "1-2-1", "1-2-2-1", "1-3-1 corner", "2-2-2 corner"


class Checker:
    """`status` is kept as moves are made: FLAG and SAFE stand for what has been concluded."""

    def __init__(self, position):
        self.rows, self.cols, self.mines = position.rows, position.cols, position.mines
        self.status, self.last_steps = list(position.status), None

    def ids(self, squares):
        return [row * self.cols + col for row, col in squares]

    def can_hold(self, numbers, total, squares, fits, suppose=()):
        """Whether some layout of these numbers puts a count on `squares` that `fits`."""
        status, rules = self.status, []
        for number in self.ids(numbers):
            assert status[number] >= 0
            near = around(self.rows, self.cols, number)
            left = status[number] - sum(status[other] == FLAG for other in near)
            rules.append([[other for other in near if status[other] == HIDDEN], left])
        rules += [[self.ids(case["squares"]), case["least"]] for case in suppose]
        order = list(dict.fromkeys(square for near, _ in rules for square in near))
        counted = set(self.ids(squares))
        flagged = sum(status[square] == FLAG for square in counted)
        free = sum(status[square] == HIDDEN for square in counted.difference(order))
        mines = self.mines - status.count(FLAG) if total else None
        elsewhere = status.count(HIDDEN) - len(order) - free if total else None
        over = {s: [i for i, (near, _) in enumerate(rules) if s in near] for s in order}
        if any(not near and left for near, left in rules):
            return False
        failed = set()

        def search(at, needs, room, placed, held):
            if at == len(order):
                extras = range(free + 1)
                if total:
                    extras = [n for n in extras if 0 <= mines - placed - n <= elsewhere]
                return any(fits(flagged + held + extra) for extra in extras)
            if (state := (at, needs, placed, held)) in failed:
                return False
            failed.add(state)
            mine_on = over[order[at]]
            room = tuple(n - (i in mine_on) for i, n in enumerate(room))
            for mine in (0, 1):
                after = tuple(n - mine * (i in mine_on) for i, n in enumerate(needs))
                if all(0 <= after[i] <= room[i] for i in mine_on) and search(
                    at + 1, after, room, placed + mine, held + mine * (order[at] in counted)
                ):
                    return True
            return False

        needs, room = (tuple(each) for each in zip(*[(n, len(near)) for near, n in rules], (0, 0)))
        return search(0, needs, room, 0, 0)

    def forces(self, numbers, total, square, mine):
        return not self.can_hold(numbers, total, [square], lambda held: held != mine)

    def check(self, entry, mine, patterns=True):
        """One move of `solve --json`, or one of the `reasons` of `analyse --json`."""
        square, proof = [entry["row"], entry["col"]], entry["proof"]
        numbers, total, last = proof["numbers"], proof["total"], proof["steps"][-1]
        assert self.status[self.ids([square])[0]] == HIDDEN
        assert self.can_hold(numbers, total, [], lambda _: True)
        assert self.forces(numbers, total, square, mine), entry
        for step in proof["steps"] + proof["boxes"]:
            outside = lambda held: not step["least"] <= held <= step["most"]  # noqa: B023, E731
            assert not self.can_hold(
                numbers, total, step["squares"], outside, step.get("suppose", ())
            ), step
        assert square in last["squares"] and "suppose" not in last
        assert last["least"] == last["most"] == mine * len(last["squares"])
        named = re.findall(r"[Tt]he (\d) at \((\d+), (\d+)\)", entry["why"])
        named = [[int(n), int(row), int(col)] for n, row, col in dict.fromkeys(named)]
        assert named == [[self.status[self.ids([at])[0]], *at] for at in numbers], entry
        assert not re.search(r"and [\d,]+ more", entry["why"])
        self.check_caption(proof)
        # The proof's other squares come next, and the numbers then need less than it says.
        if patterns and proof["steps"] != self.last_steps:
            self.check_pattern(proof, square, mine)
        self.last_steps = proof["steps"]
        # Two lists run together where a square follows the one that "and" closed a list with.
        assert not re.search(r"and (the \d at )?\(\d+, \d+\)[,;]? \(", entry["why"]), entry

    def check_caption(self, proof):
        caption, boxes = proof["caption"], [box["name"] for box in proof["boxes"]]
        assert caption and not re.search(r"[(){}]", caption)
        if len(proof["numbers"]) == 2 and not proof["total"] and caption.startswith("A "):
            assert len(caption.split()) <= 20, caption
        assert boxes[:26] == list(ascii_lowercase[: len(boxes)])
        assert set(re.findall(r"\b[A-Z]\b", caption)) <= set(
            ascii_uppercase[: len(proof["numbers"])]
        )
        assert set(re.findall(r"\b[b-z]\b", caption)) == set(boxes[1:26]), caption
        assert (proof["pattern"] is None) == (len(proof["numbers"]) == 1 and not proof["total"])

    def needs(self, row, col):
        """What a number still needs, and its hidden neighbours. Both are None for no number."""
        if not (0 <= row < self.rows and 0 <= col < self.cols):
            return None, None
        if (shown := self.status[row * self.cols + col]) < 0:
            return None, None
        near = around(self.rows, self.cols, row * self.cols + col)
        hidden = {divmod(square, self.cols) for square in near if self.status[square] == HIDDEN}
        return shown - sum(self.status[square] == FLAG for square in near), hidden

    def check_pattern(self, proof, square, mine):
        """The named shape is on the board, holds the proof's numbers, and forces the move."""
        name, numbers = proof["pattern"], [tuple(number) for number in proof["numbers"]]
        cases = any("suppose" in step for step in proof["steps"]) or "budget" in proof["caption"]
        assert (name == "cases") == cases
        assert (name == "mine count") == (proof["total"] and not cases)
        if name in (None, "cases", "mine count"):
            return
        needs, hidden = zip(*sorted((self.needs(*at) for at in numbers), key=lambda each: each[0]))
        if name in ("chain", "box logic"):
            assert len(numbers) > 2
        elif name in STRAIGHT_OR_BENT:
            assert any(
                set(numbers) <= set(shape) and self.forces(shape, False, square, mine)
                for shape in self.shapes(name, numbers[0])
            ), proof
        elif name == "1>2<1":
            assert needs == (1, 1, 2) and hidden[0] | hidden[1] < hidden[2], proof
        elif name in ("hole", "triangle"):
            (row, col), (other_row, other_col) = numbers
            assert abs(row - other_row) + abs(col - other_col) == 1
            shared = sorted(hidden[0] & hidden[1])
            assert len(shared) == (2 if name == "hole" else 3)
            if name == "hole":
                middle = tuple(sum(each) / 2 for each in zip(*shared))
                assert middle in numbers and set(shared) in hidden
        else:
            assert name == "{}-{}".format(*needs) and len(numbers) == 2, proof

    def shapes(self, name, number):
        """Yield each way that the numbers of a pattern lie on the board, through this number."""
        wanted = [int(digit) for digit in name if digit.isdigit()]
        for down, right in (0, 1), (1, 0), (0, -1), (-1, 0):
            places = [(down * n, right * n) for n in range(len(wanted))]
            if "corner" in name:
                places = [(down, right), (0, 0), (right, -down)]
            for row, col in places:
                shape = [(number[0] + r - row, number[1] + c - col) for r, c in places]
                if [self.needs(*at)[0] for at in shape] == wanted:
                    yield shape

    def can_drop_a_number(self, entry, mine):
        square, proof = [entry["row"], entry["col"]], entry["proof"]
        numbers, total = proof["numbers"], proof["total"]
        fewer = [([n for n in numbers if n != gone], total) for gone in numbers]
        return any(self.forces(*each, square, mine) for each in fewer + [(numbers, False)] * total)

    def play(self, square, mine, mine_ids):
        pending = [square]
        while pending:
            near = around(self.rows, self.cols, square := pending.pop())
            self.status[square] = FLAG if mine else len(mine_ids.intersection(near))
            if self.status[square] == 0:
                pending += [other for other in near if self.status[other] < 0]


def as_json(result):
    return json.loads(json.dumps(result.to_json()))


def check_game(minefield, **options):
    """Check each proof of a game, and return the first move of each firing that was certain."""
    checker, firsts, step = Checker(Session(minefield).position), [], 0
    result = solve(minefield, **options)
    for move in as_json(result)["moves"]:
        mine = move["action"] == "flag"
        if move["step"] != step:
            listed = copy(checker)  # it learns only of the firing's moves, and of no flood
            listed.status = checker.status[:]
        if move["certain"]:
            listed.check(move, mine)
            if move["step"] != step:
                is_hard = move["rule"].startswith(("chain", "combinations"))
                assert not (is_hard and checker.can_drop_a_number(move, mine)), move
                firsts.append(move)
        else:
            assert "proof" not in move
        (square,), step = checker.ids([(move["row"], move["col"])]), move["step"]
        listed.status[square] = FLAG if mine else SAFE
        if mine == (square in minefield.mine_ids):
            checker.play(square, mine, minefield.mine_ids)
    assert tuple(checker.status) == result.position.status
    return firsts
