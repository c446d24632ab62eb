"""The printer of proofs in index notation: `script` has the steps, and `instances` the lemmas."""
