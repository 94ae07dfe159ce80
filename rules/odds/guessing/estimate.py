# ruff: noqa: RUF100, I001
from rules.odds.view import estimated_risks as estimated_risks  # noqa: F401, E402  # FORWARD
