"""Proofs in a few real variables, as Coq's tactics."""
