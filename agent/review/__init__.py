"""Reviews a played game: the verdict on each click, and the figures that players compare.

`judge` judges the clicks, `moments` finds the pauses and the wrong flags, `words` writes the
sentences, and `plan` sums up many games.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import NamedTuple

from agent.game.minefield import Minefield, mine_counts
from agent.game.replay import Replay
from agent.play.session import Session
from agent.review import moments, words
from agent.review.judge import GUESSES, NEEDLESS, UNJUDGED, JudgedClick, judge
from agent.review.moments import Pause, WrongFlag
from rules.kit.words import count
from rules.odds.counting import DEFAULT_BUDGET

__all__ = ["Review", "review", "words"]


class Score(NamedTuple):
    """The figures of a game. `bbbv`, or 3BV, is the fewest left clicks that clear the field.

    `solved` is how much of the 3BV was done, and `earned` how much of that the player did.
    """

    bbbv: int
    solved: int
    earned: int
    clicks: int
    seconds: float | None

    @property
    def speed(self) -> float | None:
        return self.earned / self.seconds if self.seconds else None

    @property
    def efficiency(self) -> float | None:
        return self.earned / self.clicks if self.clicks else None


def _figures(score: Score) -> str:
    done = f"{score.solved:,} of " if score.solved < score.bbbv else ""
    parts = [f"3BV {done}{score.bbbv:,}"]
    if score.seconds is not None:
        parts.insert(0, f"Time {score.seconds:,.2f} s")
    if score.speed is not None:
        parts.append(f"{score.speed:.2f} 3BV per second")
    if score.efficiency is not None:
        parts.append(f"efficiency {score.efficiency:.0%} ({count(score.clicks, 'click')})")
    return f"{', '.join(parts)}."


def score(game: Replay) -> Score:
    status, units = game.status, _units(game.given)
    own = {s for turn in game.turns if turn.click for s, new in turn.changes.items() if new >= 0}
    solved = [unit for unit in units if all(status[square] >= 0 for square in unit)]
    earned = sum(not own.isdisjoint(unit) for unit in solved)
    return Score(len(units), len(solved), earned, game.spent, game.seconds)


def _units(minefield: Minefield) -> list[list[int]]:
    """Return what each click of the 3BV reveals: the 0s of an opening, or a number on its own."""
    position, mines = minefield.position, minefield.mine_ids
    counts, around = mine_counts(position.rows, position.cols, mines), position.grid.neighbours
    safe = [square for square in range(len(counts)) if square not in mines]
    zeros = {square for square in safe if not counts[square]}
    units = [[square] for square in safe if counts[square] and zeros.isdisjoint(around[square])]
    while zeros:
        opening = [zeros.pop()]
        for square in opening:
            opening += zeros.intersection(around[square])
            zeros.difference_update(around[square])
        units.append(opening)
    return units


@dataclass(frozen=True)
class Review:
    game: Replay
    clicks: list[JudgedClick]
    budget: int

    @cached_property
    def outcome(self) -> str:
        return self.game.result

    @cached_property
    def score(self) -> Score:
        return score(self.game)

    @cached_property
    def verdict(self) -> str:
        return words.verdict(self.game, self.outcome, self.clicks, self.fatal)

    @cached_property
    def pauses(self) -> list[Pause]:
        return moments.longest_pauses(self.game, self.budget)

    @cached_property
    def wrong_flags(self) -> list[WrongFlag]:
        return moments.wrong_flags(self.game, self.budget)

    @property
    def faults(self) -> list[JudgedClick]:
        return [click for click in self.clicks if click.fault]

    def mistakes(self) -> list[Minefield]:
        """Return each position in which the player erred, with the flags that were proven."""
        views = {click.step: click.view for click in self.faults}
        return [
            Minefield(view.position, self.game.given.mine_ids).with_comments(f"click {step + 1}")
            for step, view in views.items()
            if view
        ]

    @property
    def fatal(self) -> JudgedClick | None:
        """The click that lost the game. If a chord hit several mines, it is the likeliest one."""
        hits = [click for click in self.clicks if click.hit]
        return max(hits, key=lambda click: click.risk or 0, default=None)

    @property
    def exact(self) -> bool:
        return all(click.risk is not None for click in self.clicks)

    @property
    def cautions(self) -> list[str]:
        if self.exact:
            return list(self.game.cautions)
        return [*self.game.cautions, words.over_budget(self.clicks, self.budget)]

    def survival(self, *kinds: str) -> float | None:
        """Return the chance of surviving every guess of these kinds, or None if it is not known."""
        chances = [click.survival for click in self.clicks if click.kind in (*kinds, UNJUDGED)]
        known = [chance for chance in chances if chance is not None]
        return prod(known, start=1.0) if len(known) == len(chances) else None

    @property
    def summary(self) -> list[str]:
        luck = words.survival(self.clicks, self.survival(*GUESSES))
        return list(filter(None, [words.kinds(self.clicks), luck, _figures(self.score)]))

    @property
    def missed(self) -> Counter[str]:
        """How often each technique would have prevented a mistake. A chord counts once."""
        steps = {click.step: click.missed.technique for click in self.faults if click.missed}
        return Counter(steps.values())

    def why(self, moment: JudgedClick | Pause | WrongFlag, proofs: bool = True) -> str:
        """Describe a click, a pause or a wrong flag. Leave out the `proofs` if they are drawn."""
        if isinstance(moment, JudgedClick):
            return words.why(self.game, moment, proofs)
        if isinstance(moment, Pause):
            said = words.pause(self.game, moment)
        else:
            said = words.wrong_flag(self.game, moment)
        return f"{said} {moment.lesson.why}" if proofs and moment.lesson else said

    def seconds_at(self, step: int) -> float | None:
        click = self.game.turns[step].click
        return None if not click or click.seconds is None else round(click.seconds, 3)

    def to_json(self) -> dict[str, object]:
        position, score = self.game.given.position, self.score
        return {
            "rows": position.rows,
            "cols": position.cols,
            "mines": position.mines,
            "outcome": self.outcome,
            "verdict": self.verdict,
            "player": self.game.player,
            "mode": self.game.mode,
            "notes": self.cautions,
            "exact": self.exact,
            "survival": self.survival(*GUESSES),
            "survival_needless": self.survival(NEEDLESS),
            "missed": dict(self.missed.most_common()),
            "seconds": None if score.seconds is None else round(score.seconds, 3),
            "bbbv": score.bbbv,
            "bbbv_solved": score.solved,
            "bbbv_per_second": score.speed,
            "efficiency": score.efficiency,
            "clicks": list(map(self._click_json, self.clicks)),
            "pauses": [
                self._moment_json(pause) | {"length": round(pause.length, 3)}
                for pause in self.pauses
            ],
            "wrong_flags": [
                self._moment_json(flag) | {"lifted": flag.lifted} for flag in self.wrong_flags
            ],
        }

    def _moment_json(self, moment: Pause | WrongFlag) -> dict[str, object]:
        row, col = self.game.given.position.grid.pair(moment.square)
        return {
            "row": row,
            "col": col,
            "seconds": self.seconds_at(moment.step),
            "why": self.why(moment),
            "lesson": moment.lesson and moment.lesson.to_json(),
        }

    def _click_json(self, click: JudgedClick) -> dict[str, object]:
        pair, made = self.game.given.position.grid.pair, self.game.turns[click.step].click
        assert made
        row, col = pair(click.square)
        record = {
            "row": row,
            "col": col,
            "kind": click.kind,
            "fault": click.fault,
            "verdict": click.verdict,
            "risk": click.risk,
            "best": None if click.best is None else pair(click.best),
            "better": None if click.better is None else pair(click.better),
            "why": self.why(click),
            "seconds": self.seconds_at(click.step),
            "chord": (made.row, made.col) if made.action == "chord" else None,
            "hit": click.hit,
        }
        lessons = {"missed": click.missed, "refuted": click.refuted}
        return record | {key: each.to_json() for key, each in lessons.items() if each}


def review(game: Replay, budget: int = DEFAULT_BUDGET) -> Review:
    return Review(game, list(judge(game, budget)), budget)


def player_revealed(session: Session) -> bool:
    """Return whether the player made a click that can be judged."""
    return any(turn.action in ("reveal", "chord") for turn in session.turns)


def recorded(session: Session) -> Replay:
    """Return a session's game as a replay. The moves that were undone are left out."""
    game = Replay(Minefield(session.game.position_after(0), session.minefield.mine_ids))
    for turn in session.turns:
        if turn.changes or turn.loss:
            game.add_turn(turn.click, turn.aimed, turn.changes)
    game.count_clicks(game.clicks)
    if by_rules := len(game.turns) - game.spent:
        game.cautions = (
            f"The rules took {count(by_rules, 'turn')}. Only your own clicks are judged.",
        )
    if session.loss and not game.turns[-1].aimed:
        game.lost_by = session.loss.cause
    return game
