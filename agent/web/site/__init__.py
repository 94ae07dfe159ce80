"""The workbench as static files. `build` writes them, and `runtime` runs in the browser."""
