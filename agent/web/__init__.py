"""The workbench. The page in `static/` only draws; every move is made here, on a Session."""
