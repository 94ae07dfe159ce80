"""Tests a rule file for soundness and strength.

`audit` holds each move against exact counting, `shrink` cuts a losing field down,
`report` runs both over many fields, and `isolation` does so in a process of its own.
"""
