"""`play` on a directory of puzzles: it asks for one move in each."""

from argparse import ArgumentTypeError, Namespace
from collections.abc import Iterator

from agent.cli import arguments, inputs
from agent.cli.output import BAD_INPUT, DONE, complain, show
from agent.cli.prompt import commands, first_word
from agent.errors import BadInput
from agent.game.position import Position
from agent.play.lessons import Lesson
from agent.play.practice import Answer, Exercise
from agent.views.terminal import draw, draw_proof
from rules.kit.words import count

_HELP = "Type `reveal ROW COL` (r), `flag ROW COL` (f), `skip` to see the answer, or `quit`."


def practise(args: Namespace) -> int:
    boards = [
        each for source in inputs.sources([args.path]) for each in inputs.boards(source, args)
    ]
    status, lines, answers = DONE, commands(), list[bool]()
    for number, (label, board) in enumerate(boards, start=1):
        try:
            if isinstance(board, BadInput):
                raise board
            with inputs.naming(label):
                exercise = Exercise(board, args.budget)
        except BadInput as error:
            complain(error)
            status = BAD_INPUT
            continue
        show((f"Puzzle {number} of {len(boards)}", "bold"), f": {label}")
        show(draw(exercise.position))
        show(exercise.question, "" if answers else f"\n{_HELP}")
        if not (answer := _ask(exercise, lines)):
            break
        answers.append(answer.right)
        show((answer.text, "bold green" if answer.right else "bold red"))
        if not answer.right:
            show_lesson(exercise.position, answer.lesson)
        show()
    if answers:
        show(f"You got {sum(answers)} of {count(len(answers), 'puzzle')} right.")
    return status


def _ask(exercise: Exercise, lines: Iterator[str]) -> Answer | None:
    """Read commands until one is an answer. Return None if the player quits."""
    for line in lines:
        word, rest = first_word(line.lower())
        try:
            if word in ("reveal", "r", "flag", "f"):
                return exercise.answer(arguments.square(rest), flag=word.startswith("f"))
            if word in ("skip", "hint", "h"):
                return exercise.solution()
            show(_HELP)
        except (BadInput, ArgumentTypeError) as error:
            complain(error)
    return None


def show_lesson(position: Position, *lessons: Lesson | None) -> None:
    """Draw each proof of these lessons once, in order."""
    reasons = {reason.why: reason for each in lessons if each for reason in each.reasons}
    for reason in reasons.values():
        show(draw_proof(position, reason.proof))
