from random import Random

import pytest

from agent.check.exam import Question
from agent.check.helpers import Helper
from agent.check.marking import FieldScore, Scheme
from agent.check.report import Answer, Report
from agent.errors import BadInput

NONE = frozenset()
QUESTION = Question("a", None, "subset")


def points(scheme, seconds, unsound=0, verdicts=("own", "own")):
    """The shipped rules take a second on each field. None is a stall."""
    scores = [
        FieldScore(QUESTION, Answer("stalled", 0, NONE, NONE), "stalled")
        if each is None
        else scheme.earned(QUESTION, Answer("solved", each, NONE, NONE), 1)
        for each in seconds
    ]
    helpers = [Helper("", "", verdict, "") for verdict in verdicts]
    return scheme.points(Report(helpers=helpers, counterexamples=[None] * unsound), scores)


def test_points_follow_the_stated_rule():
    scheme = Scheme.read()
    assert points(scheme, [0.1, 2]).to_json() == {
        "helpers": 5,
        "performance": 5,
        "tests": 10,
        "total": 20,
    }
    assert points(scheme, [10, 10]) == (5, 2.5, 10)  # halfway from 2 to 50, by the logarithm
    assert points(scheme, [1, 60, None, None], verdicts=("own", "wrong")) == (2.5, 1.2, 5)
    assert [points(scheme, [1], unsound=n).tests for n in (1, 2, 6)] == [8, 6, 0]


def test_stalling_never_pays():
    scheme, random = Scheme.read(), Random(0)
    for _ in range(200):
        others = [random.choice([None, random.uniform(0, 80)]) for _ in range(4)]
        stalls, crawls = points(scheme, [None, *others]), points(scheme, [1000, *others])
        assert crawls.performance >= stalls.performance and crawls.total > stalls.total


def test_a_scheme_changes_only_what_it_names(write):
    scheme = Scheme.read(str(write("s.toml", "\ufeff[tests]\npoints = 40\nunsound = 0.5")))
    assert points(scheme, [1], unsound=1) == (5, 5, 39.5)
    scheme = Scheme.read(str(write("s.toml", "[tests]\nallow = ['chain']")), ["subset"])
    assert scheme.allow == ("chain", "subset")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[test]\npoints = 1", r"did you mean tests\?"),
        ("[tests]\npoint = 1", r"did you mean points\?"),
        ("tests = 1", r"write \[tests\]"),
        ("[tests]\npoints = -1", "0 or more"),
        ("[tests]\npoints = nan", "0 or more"),
        ("[tests]\npoints = true", "0 or more"),
        ("[tests]\nonly_where_needed = 1", "true or false"),
        ('[tests]\nallow = "chain"', "a list of names"),
        ('[tests]\nallow = ["combination"]', r"did you mean combinations\?"),
        ("[performance]\nfull = 50", "`none` must be above `full`"),
        ("[tests]\npoints: 1", "line 2"),
    ],
)
def test_a_mistake_in_a_scheme_is_named(write, text, said):
    with pytest.raises(BadInput, match=rf"s\.toml: .*{said}"):
        Scheme.read(str(write("s.toml", text)))
