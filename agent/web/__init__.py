"""The workbench's server. The page in `static/` only draws; every move is made on a `Session`.

`server` receives the requests, and `workbench` holds a `tab` for each browser tab. In the static
site, `site/` takes their place. Both pass each request to `requests`, which lists the modules that
answer them.
"""
