"""A game that someone played: its minefield, and what they did on it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from agent.game.game import Click
from agent.game.minefield import Minefield


@dataclass(frozen=True)
class PlayedGame:
    """`minefield` is as it stood before the first click. `details` is whatever else was kept.

    `saved` is where the game stands, if the file is one to go on from and not a replay.
    """

    minefield: Minefield
    clicks: tuple[Click, ...]
    player: str = ""
    mode: str = ""
    details: Mapping[str, object] = field(default_factory=dict)
    saved: Minefield | None = None
