from agent.formats.registry import ReadOptions as ReadOptions  # FORWARD
from agent.formats.registry import parse_symbols as meanings  # noqa: F401  # FORWARD
