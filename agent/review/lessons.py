# ruff: noqa: RUF100, I001
from agent.review.judge import Lesson as Lesson  # noqa: F401, E402  # FORWARD
from agent.review.judge import LessonFinder as Tutor  # noqa: F401, E402  # FORWARD
