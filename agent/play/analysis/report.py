# ruff: noqa: RUF100, I001
from agent.play.analysis import resting_on as resting_on  # noqa: F401, E402  # FORWARD
from agent.play.analysis import why_no_odds as why_no_odds  # noqa: F401, E402  # FORWARD
