# ruff: noqa: RUF100, I001
from agent.play.analysis.flags import assumptions as assumptions  # noqa: F401, E402  # FORWARD
