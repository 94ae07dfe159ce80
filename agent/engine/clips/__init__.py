"""Runs Jess rule files on CLIPS.

`syntax` reads a file, `program` indexes and checks it, and `translate` rewrites it for CLIPS.
`machine` wraps CLIPS's C functions, `host` answers the calls that CLIPS makes to Python, and
`engine` plays a game with all of these.
"""
