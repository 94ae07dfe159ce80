"""Write a minefield or position in another format."""

import sys
from argparse import Namespace

from agent.cli import arguments, inputs
from agent.cli.output import DONE, remark
from agent.errors import BadInput, Remedy
from agent.files import STANDARD_STREAM, write_bytes
from agent.formats.registry import writable
from agent.formats.writing import encode, format_of, warnings
from rules.kit.words import listing

EXAMPLES = """
minesweeper convert game.mine game.mbf
minesweeper convert game.mine - --to grid
"""


def configure(parser: arguments.Parser) -> None:
    parser.add_argument(
        "source", metavar="IN", help="a file, a Tatham game ID, a link, or - for standard input"
    )
    parser.add_argument("target", metavar="OUT", help="a file, or - for standard output")
    parser.add_argument(
        "--to",
        choices=list(writable()),
        help="the format to write (default: chosen by the extension of OUT)",
    )
    arguments.add_force(parser)
    inputs.add_reading(parser)


def run(args: Namespace) -> int:
    to_stream = args.target == STANDARD_STREAM
    target = args.to or ("mine" if to_stream else format_of(args.target))
    if target is None:
        cause = f"the extension does not name a format. The formats are {', '.join(writable())}"
        raise BadInput.at(args.target, None, cause, Remedy("to", "FORMAT", "To choose one"))
    reading = inputs.reading(args.source, args)
    boards = reading.boards
    with inputs.naming(args.source):
        data, lost = encode(boards, target)
    if to_stream:
        sys.stdout.buffer.write(data)
    else:
        write_bytes(args.target, data, args.force)
    if lost := lost + ["the clicks"] * bool(reading.games):
        remark(f"The {target} format cannot hold {listing(lost)}.")
    for warning in warnings(boards, target):
        remark(warning)
    return DONE
