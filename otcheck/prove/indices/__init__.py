"""Finds derivations in index notation, for `kernel.proof` to replay."""
