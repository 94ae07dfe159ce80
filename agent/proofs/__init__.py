"""Turns what a rule concluded into proofs that a person can check. No move waits for a proof.

A *clue* is a revealed number, or the total of mines. `prover` finds a few clues that force a
square, and picks the simplest of the `arguments` that works for them. An argument is a list of
`steps`, which `wording` writes as sentences.
"""

from agent.proofs.prover import Proof, prove
from agent.proofs.wording import ProofWriter

__all__ = ["Proof", "ProofWriter", "prove"]
