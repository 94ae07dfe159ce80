"""The kit of an assignment: a folder to hand out, and a folder to mark it with."""

LANGUAGES = {"clp": "Jess", "py": "Python"}  # by the suffix of their rule files
