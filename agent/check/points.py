from agent.check.marking import Scheme as Scheme  # noqa: F401, E402, RUF100  # FORWARD
