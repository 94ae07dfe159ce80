"""The workbench's server. The page in `static/` only draws; every move is made on a `Session`.

`server` receives the requests, and `workbench` holds a `tab` for each browser tab. `playing`,
`boards`, `debug`, `odds` and `review` answer the requests of the page's panels.
"""
