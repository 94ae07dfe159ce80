# ruff: noqa: RUF100
"""Turns a conclusion into proofs that a person can check. No move ever waits for one.

`prover` finds the fewest clues that force a square, and argues from them in the plainest way
that works: a chain of `bounds`, a sum of `boxes`, or `cases`. `wording` says the `steps`.
"""

from agent.proofs.prover import Proof, prove
from agent.proofs.wording import ProofWriter

__all__ = ["Proof", "ProofWriter", "prove"]


from agent.proofs import ProofWriter as Voice  # noqa: F401, E402  # FORWARD
