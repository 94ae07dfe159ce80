# ruff: noqa: RUF100, I001
from agent.play.generate import NEEDS as NEEDS  # noqa: F401, E402  # FORWARD
