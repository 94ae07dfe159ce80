"""The `minesweeper-dask` command. It is Dask's own command, run inside this install.

pipx and uv put only a package's own commands on the path, so `dask` itself is not there.
"""

from agent.cli.output import BAD_INPUT, complain
from agent.errors import MissingExtra, needing_extra


def main() -> int:
    try:
        with needing_extra("dask", "this command"):
            import distributed  # noqa: F401
            from dask.cli import run_cli
    except MissingExtra as error:
        complain(error)
        return BAD_INPUT
    run_cli()
    return 0
