"""The same random actions give the same game and the same stops in the API, `play` and the page."""

from collections import Counter
from contextlib import closing
from itertools import pairwise
from random import Random
from typing import NamedTuple

import pytest

from agent import BadInput, Session, load, new, save
from agent.web.server import create_app
from agent.web.workbench import Workbench
from rules import FLAGGED_MINE, UNKNOWN

RULES = ("all-mines", "all-safe", "subset-safe", "subset-mines")
WEIGHTS = {"flag": 5, "reveal": 1, "step": 4, "run": 3, "combinations": 1, "until": 2}
WEIGHTS |= {"break": 1, "hint": 1}


class Action(NamedTuple):
    """One action, and the board and the stop that the API gave after it."""

    name: str
    argument: object
    anyway: bool
    board: str
    outcome: str | None
    stop: object


def choose(random, session):
    name = random.choices(list(WEIGHTS), WEIGHTS.values())[0]
    status, grid = session.position.status, session.position.grid
    hidden = [square for square, shown in enumerate(status) if shown == UNKNOWN]
    flags = [square for square, shown in enumerate(status) if shown == FLAGGED_MINE]
    frontier = [s for s in hidden if any(status[other] > 0 for other in grid.neighbours[s])]
    squares = {
        "flag": frontier + flags[:2],
        "reveal": [square for square in hidden if square not in session.minefield.mine_ids],
        "until": hidden,
    }
    if name in squares:
        return (name, grid.pair(random.choice(squares[name]))) if squares[name] else ("step", None)
    return name, random.choice(RULES) if name == "break" else None


def through_the_api(minefield, random):
    session, actions = Session(minefield), []
    while not session.outcome and len(actions) < 20:
        stop = actions and actions[-1].stop
        anyway = bool(stop and stop.kind == "doubt" and random.random() < 0.5)
        name, argument = actions[-1][:2] if anyway else choose(random, session)
        stop = None
        if name in ("flag", "reveal"):
            getattr(session, name)(*argument)
        elif name == "break":
            session.set_breakpoint(argument)
        elif name == "hint":
            session.hint()
        else:
            mode = "run" if name == "until" else name
            list(session.advance(mode, until=argument, anyway=anyway))
            stop = session.stop
        board = "".join(session.position.to_rows())
        actions.append(Action(name, argument, anyway, board, session.outcome, stop))
    return actions, session


def check_play(run, actions, firings):
    """A trace leaves out what was fired out of turn, and so must `firings`."""
    lines = []
    for number, action in enumerate(actions):
        words = " ".join(map(str, action.argument)) if type(action.argument) is tuple else None
        command = f"{action.name} {words or action.argument or ''}"
        command = "anyway" if action.anyway else "engine on" if action.name == "run" else command
        lines += [command, "engine off" if action.name == "run" else "", f"save {number}.mine"]
    ran = run("play", "field.mine", "--watch", "rules", stdin="\n".join(lines))
    assert [line.split()[2] for line in ran.err.splitlines()] == [each.rule for each in firings]
    for number, (action, said) in enumerate(zip(actions, ran.out.split("\n> ")[1::3])):
        assert "".join(load(f"{number}.mine").position.to_rows()) == action.board
        assert ("Lost." in said) == (action.outcome == "lost")
        if action.stop:
            assert action.stop.cause in said
        elif action.name != "hint":
            assert not any(words in said for words in ("Stopped at", "lift a flag", "stalled"))


def check_page(minefield, actions, firings):
    with closing(Workbench(None, "indexed", 3_000_000, ("field", minefield))) as workbench:
        http = create_app(workbench).test_client()
        url = f"/api/games/{http.post('/api/games').json['key']}"

        def post(name, **query):
            return http.post(f"{url}/{name}", query_string={"derivations": "true", **query}).json

        def stop_of(state):
            doubt = state.get("doubt") if "hint" not in state else None
            return doubt["text"] if doubt else state.get("paused") or state.get("stalled")

        for action in actions:
            query = {"anyway": str(action.anyway).lower()}
            if action.name == "run":
                state = post("step", running="true", **query)
                while not (state["outcome"] or stop_of(state)):
                    state = post("step", running="true")
            elif action.name == "break":
                state = post("debug-break", rule=action.argument, on="true")
            else:
                query |= dict(zip(("row", "col"), action.argument or ()))
                state = post("debug-run" if action.name == "until" else action.name, **query)
            assert (state["board"], state["outcome"]) == (action.board, action.outcome)
            assert stop_of(state) == (action.stop and action.stop.cause)
        assert +Counter({rule["name"]: rule["fired"] for rule in state["rules"]}) == Counter(
            firing.rule for firing in firings
        )


def game(seed):
    minefield = new(7, 7, 9, seed=seed, no_guess=seed % 3 > 0)
    return minefield, *through_the_api(minefield, Random(seed))


SEEDS = range(16)


@pytest.mark.parametrize("seed", SEEDS)
def test_every_way_in_gives_the_same_game_and_the_same_stops(run, seed):
    minefield, actions, session = game(seed)
    save(minefield, "field.mine")
    check_play(run, actions, [t.firing for t in session.turns if t.firing and not t.aside])
    check_page(minefield, actions, session.firings)


def test_those_games_meet_every_kind_of_stop_and_lose_only_with_consent():
    kinds = set()
    for seed in SEEDS:
        _, actions, session = game(seed)
        kinds |= {action.stop.kind for action in actions if action.stop} | {session.outcome}
        if session.loss:
            accepted = [one.stop.doubt for one, two in pairwise(actions) if two.anyway]
            assert set(session.loss.flags) <= {flag for doubt in accepted for flag in doubt.flags}
    assert kinds >= {"breakpoint", "doubt", "conflict", "stalled", "lost", "solved"}


def test_advance_refuses_a_bad_request_at_once():
    session = Session(new(7, 7, 9, seed=1))
    with pytest.raises(BadInput, match="mode must be"):
        session.advance("walk")
    with pytest.raises(BadInput, match="already revealed"):
        session.advance(until=(3, 3))
