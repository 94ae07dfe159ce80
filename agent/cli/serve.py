"""Open the workbench in a browser."""

import signal
import sys
from argparse import Namespace
from contextlib import closing, suppress
from pathlib import Path
from threading import Thread, current_thread, main_thread

from agent.cli import arguments, inputs
from agent.cli.output import DONE, complain, show
from agent.files import make_directory

EXAMPLES = """
minesweeper serve
minesweeper serve game.mine --rules my.py
"""

DEFAULT_PORT = 8481


def configure(parser: arguments.Parser) -> None:
    add = parser.add_argument
    add("path", nargs="?", metavar="PATH", help="the minefield or position that a new tab opens")
    add(
        "--port",
        type=arguments.whole(0, 65535),
        default=DEFAULT_PORT,
        metavar="N",
        help="the port to listen on (default %(default)s); 0 takes any free port",
    )
    add("--no-browser", action="store_true", help="print the address, and do not open a browser")
    add("--keep", metavar="DIR", help="keep the games in this folder, instead of your state folder")
    arguments.add_engine(parser)
    inputs.add_reading(parser)


def run(args: Namespace) -> int:
    import webbrowser

    from platformdirs import user_state_path

    # These imports are here so that the other commands never load Flask.
    from agent.web.server import listen
    from agent.web.workbench import Workbench

    first = None
    if args.path:
        first = Path(args.path).name, inputs.one_board(args.path, args, partial=True)
    folder = make_directory(args.keep) if args.keep else user_state_path("minesweeper-agent", False)
    workbench = Workbench(args.rules, args.matcher, args.budget, first, folder, args.course)
    with closing(workbench):
        server, address = listen(workbench, args.port)
        if current_thread() is main_thread():  # SIGTERM then saves the games, as Ctrl-C does.
            signal.signal(signal.SIGTERM, signal.default_int_handler)
        show(f"The workbench is at {address} (Ctrl-C stops it)")
        sys.stdout.flush()
        if error := workbench.rulebook.error:
            complain(error)
        if not args.no_browser:
            Thread(target=webbrowser.open, args=[address], daemon=True).start()
        with suppress(KeyboardInterrupt):
            server.run()
    return DONE
