from agent.views import NUMBERS as NUMBERS  # noqa: F401, E402, RUF100  # FORWARD
