"""The file formats. `registry` finds them, `reading` loads a file, and `writing` saves one."""
