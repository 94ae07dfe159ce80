"""Makes experta importable on Python 3.10 and later. Import this before experta.

experta needs frozendict 1.2, which uses `collections.Mapping`. Python 3.10 removed that name, so
it is put back during the import. experta also adds a handler to the root logger, which would
change the logging of the user's program, so the handler is removed again.
"""

import collections
import collections.abc
import importlib
import logging


def _import_experta() -> None:
    root = logging.getLogger()
    handlers = root.handlers[:]
    is_missing = not hasattr(collections, "Mapping")
    if is_missing:
        vars(collections)["Mapping"] = collections.abc.Mapping
    try:
        importlib.import_module("experta")
    finally:
        if is_missing:
            del vars(collections)["Mapping"]
        for handler in root.handlers[:]:
            if handler not in handlers:
                root.removeHandler(handler)


_import_experta()
