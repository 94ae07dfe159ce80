"""Runs the commands whose output must not change, and returns what they print.

`released.json` holds the results of release b623b4d. To add a case, run this module against that
release: `python -m tests.golden.observe > tests/golden/released.json`.
"""

import io
import json
from contextlib import redirect_stderr, redirect_stdout
from hashlib import sha256
from pathlib import Path

import agent
from agent.cli import main

ROOT = Path(__file__).parents[2]
LANGUAGES = {"python": [], "jess": ["--rules", ROOT / "rules" / "minesweeper.clp"]}
SMALL = sorted((ROOT / "testcases").glob("[1-7]-*.mine"))
BUNDLED = ["beginner-1", "intermediate-1", "expert-1", "expert-dense", "shape-walled-in"]

# These keys must stay, but their values may change: words, times, proofs and the choice of guess.
FREE = {"why", "reason", "text", "cause", "seconds", "file", "proof", "best", "candidates"}


def printed(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        main([str(argument) for argument in arguments])
    return out.getvalue(), err.getvalue()


def digest(lines):
    assert lines
    return f"{len(lines)} lines, {sha256(repr(lines).encode()).hexdigest()[:16]}"


def firings(path, *flags):
    """Each firing's rule and facts, in order, and each fact that comes or goes."""
    trace = printed("solve", path, "--watch", "rules,facts", *flags)[1]
    return digest(
        [line for line in trace.splitlines() if line.startswith(("FIRE", " ==>", " <=="))]
    )


def firings_of_seed(seed, needs):
    """The same for a dealt field, untraced: a trace makes the engine build every fact."""
    session = agent.Session(agent.new(16, 30, 99, seed=seed, no_guess=True, needs=needs))
    return digest([(firing.rule, firing.facts) for firing in session.run()] + session.facts())


def dump(path, *flags):
    lines = printed("facts", path, "--agenda", *flags)[0].splitlines()
    return digest([line for line in lines if "f-" in line or line.startswith("{")])


def without_free_values(value):
    if isinstance(value, dict):
        return {k: None if k in FREE else without_free_values(v) for k, v in value.items()}
    return list(map(without_free_values, value)) if isinstance(value, list) else value


def as_json(command, path, *flags):
    found = without_free_values(json.loads(printed(command, *flags, path, "--json")[0]))
    for key in ("moves", "reasons"):  # within one firing, the order follows the proofs
        if isinstance(found.get(key), list):
            found[key].sort(key=lambda each: (each.get("step"), each.get("row"), each.get("col")))
    return found


def cases():
    """Each case's name, with the function and arguments that give its result."""
    for language, rules in LANGUAGES.items():
        for path in [*SMALL, *(ROOT / "testcases" / f"{name}.mine" for name in BUNDLED)]:
            yield f"firings {language} {path.stem}", (firings, path, *rules)
        for path in SMALL:
            for flags in ([], ["--after", 2], ["--course"], ["--json"]):
                name = " ".join(map(str, ["facts", language, path.stem, *flags]))
                yield name, (dump, path, *flags, *rules)
    for seed, needs in enumerate([None] * 8 + ["mine-count", "chain", "combinations"] * 2):
        yield f"firings of seed {seed}", (firings_of_seed, seed, needs)
    for path in SMALL:
        for command in ("solve", "analyse"):
            yield f"{command} --json {path.stem}", (as_json, command, path)


if __name__ == "__main__":
    lines = [f"{json.dumps(name)}: {json.dumps(run(*given))}" for name, (run, *given) in cases()]
    print("{\n" + ",\n".join(lines) + "\n}")
