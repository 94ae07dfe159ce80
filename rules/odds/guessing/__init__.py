# ruff: noqa: RUF100, I001
from rules.odds.guesser import Choice as Choice  # noqa: F401, E402  # FORWARD
from rules.odds.guesser import Idea as Idea  # noqa: F401, E402  # FORWARD
from rules.odds.guesser import Policy as Policy  # noqa: F401, E402  # FORWARD
from rules.odds.guesser import choose as choose  # noqa: F401, E402  # FORWARD
