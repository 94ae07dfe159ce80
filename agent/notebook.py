"""Makes Jupyter and Colab draw boards, games, proofs and answers, and show errors plainly."""

import re
from collections.abc import Callable, Iterator, Sequence
from html import escape
from itertools import islice
from typing import Any

from agent.errors import MinesweeperError
from agent.game.firing import Firing, chains
from agent.game.game import Turn, replay
from agent.game.minefield import Minefield, Puzzle, position_of
from agent.game.position import Position
from agent.play.session import Session
from agent.play.solving import Result
from agent.play.why_not import WhyNot
from agent.views.svg import board_svg, proof_svg
from rules.kit.words import count

_MOST_DRAWN = 12  # firings of one game, and proofs of one firing


def _paragraph(bold: str, text: str) -> str:
    marked_up = re.sub("`([^`]+)`", r"<code>\1</code>", escape(text))
    return f"<p><b>{escape(bold)}</b> {marked_up}</p>"


def _board(board: Puzzle) -> str:
    position = position_of(board)
    total = "" if position.mines is None else f"<p>{count(position.mines, 'mine')} in all.</p>"
    return board_svg(position) + total


def _firing(firing: Firing) -> str:
    return _paragraph(f"{firing.step}. {firing.rule}:", firing.why)


def _firings(last: Position, turns: Sequence[Turn]) -> Iterator[str]:
    """Draw the firings, each after those that asserted its facts. `last` is the final board."""
    firings = [turn.firing for turn in turns if turn.firing]
    shown = [at for at, firing in enumerate(firings) if not firing.is_derivation]
    if len(shown) > _MOST_DRAWN:
        yield f"<p>Of {len(shown):,} firings, these are the last and those on most numbers.</p>"
        hardest = sorted(shown[:-1], key=lambda at: -len(firings[at].premises))
        shown = [*hardest[: _MOST_DRAWN - 1], shown[-1]]
    led_to = chains(firings)
    befores = (before for turn, before in replay(last, turns) if turn.firing)
    for at, (firing, before) in enumerate(zip(firings, befores)):
        if at in shown:
            links = (firings[link] for link in led_to.get(at, ()))
            yield from (_firing(link) for link in links if link.is_derivation)
            yield _firing(firing)
            yield from (proof_svg(before, proof) for proof in islice(firing.reasons, _MOST_DRAWN))


def _result(result: Result) -> str:
    outcome = _paragraph(f"{result.outcome.capitalize()}.", result.reason)
    return "".join([*_firings(result.position, result.turns), outcome, _board(result.position)])


def _session(session: Session) -> str:
    outcome = _paragraph(f"{(session.outcome or 'in play').capitalize()}.", "")
    position = session.position
    return "".join([*_firings(position, session.turns[-1:]), outcome, _board(position)])


def _why_not(answer: WhyNot) -> str:
    verdict, position = answer.verdict, answer.position
    rows = [
        f"<tr><td>{'blocked' * (at == verdict.blocked_by)}</td><td>{line or '-'}</td>"
        f'<td>{matches:,}</td><td style="text-align: left"><code>{escape(text)}</code></td></tr>'
        for at, (text, line, matches) in enumerate(verdict.conditions)
    ]
    head = "<tr><th></th><th>line</th><th>matches</th><th>condition</th></tr>"
    why = answer.why
    if answer.earlier is not None:
        why += f" To ask at an earlier point of the game, add after={answer.earlier}."
    table = f"{_paragraph(answer.heading, '')}<table>{head}{''.join(rows)}</table>"
    return table + _paragraph("", why) + board_svg(position, used=verdict.marked(position.grid))


def _as_method(draw: Callable[[Any], str]) -> Callable[[Any], str]:
    """Keep a notebook from reading the text between two `$` of a Jess rule as mathematics."""
    return lambda self: f'<div class="tex2jax_ignore mathjax_ignore">{draw(self)}</div>'


def add_displays() -> None:
    """Add the methods that notebooks look for. Most of these classes cannot import the views."""
    drawers: dict[Any, Callable[[Any], str]] = {
        Position: _board,
        Minefield: _board,
        Firing: _firing,
        Result: _result,
        Session: _session,
        WhyNot: _why_not,
    }
    for kind, draw in drawers.items():
        kind._repr_html_ = _as_method(draw)
    errors: Any = MinesweeperError
    errors._render_traceback_ = lambda self: [f"{type(self).__name__}: {self}"]
