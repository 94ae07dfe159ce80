"""Turns what a rule concluded into proofs that a person can check. No move waits for a proof.

A *clue* is a revealed number, or the total of mines. `prover` finds a few clues that force a
square, and picks the plainest of the `arguments` that works for them. An argument is a list of
`steps`. `wording` writes them as sentences, `patterns` names them, and `drawing` says what to
draw on the board.
"""

from agent.proofs.drawing import Drawing
from agent.proofs.patterns import PATTERNS, Pattern
from agent.proofs.prover import Proof, prove
from agent.proofs.wording import ProofWriter

__all__ = ["PATTERNS", "Drawing", "Pattern", "Proof", "ProofWriter", "prove"]
