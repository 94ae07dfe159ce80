"""Write the workbench as static files, for any web host."""

from argparse import Namespace

from agent.cli import arguments
from agent.cli.output import DONE, complain, show
from agent.engine.worker import SubprocessRules
from agent.errors import RuleError
from agent.installing import command_line

LOADING_SECONDS = 10

EXAMPLES = """
minesweeper site public
minesweeper site public --rules my.py --pyodide node_modules/pyodide
"""


def configure(parser: arguments.Parser) -> None:
    add = parser.add_argument
    add("folder", metavar="DIR", help="the folder to write the files in")
    add("--rules", metavar="FILE.py", help="the rules that play at first, and are in the editor")
    add(
        "--pyodide",
        metavar="PATH",
        help="copy Pyodide from this folder, so that the site needs no other host",
    )
    add("--force", action="store_true", help="overwrite files that already exist")


def run(args: Namespace) -> int:
    from agent.web.site.build import write_site  # The other commands do not need its imports.

    size = write_site(args.folder, args.rules, args.pyodide, args.force)
    show(f"The site is in {args.folder} ({size / 1e6:.1f} MB). Copy that folder to any web host.")
    if args.pyodide is None:
        show("Visitors get Pyodide from jsDelivr. To put it in the site too, use --pyodide.")
    host = command_line(["python", "-m", "http.server", "-b", "127.0.0.1", "-d", args.folder])
    show(f"To try it here, run: {host}")
    if args.rules:
        try:
            SubprocessRules.of(args.rules, LOADING_SECONDS).close()
        except RuleError as error:  # This is only a warning: mending the file may be the exercise.
            complain(f"the site opens with an error in its rules: {error}")
    return DONE
