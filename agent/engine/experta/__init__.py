"""The back end for Python rules, which run on experta. Start reading in `engine.py`."""
