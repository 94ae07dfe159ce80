# ruff: noqa: RUF100, I001
from agent.play.generate import new as new  # noqa: F401, E402  # FORWARD
from agent.play.generate import random_seed as random_seed  # noqa: F401, E402  # FORWARD
