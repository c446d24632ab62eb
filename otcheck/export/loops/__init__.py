"""Proofs for every horizon, as inductions on the natural numbers."""
