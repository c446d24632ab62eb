"""Finds derivations in index notation, for `kernel.indices` to replay."""
