from agent.cli.output import replay as replay  # noqa: F401, E402, RUF100  # FORWARD
from agent.cli.output import show_firing as show_firing  # noqa: F401, E402, RUF100  # FORWARD
from agent.cli.output import show_firings as show_firings  # noqa: F401, E402, RUF100  # FORWARD
