"""The tools with which theories print proofs. Nothing here is trusted: Coq checks the output.

Read `ring` (polynomials, and the normaliser that decides them), `rewriting` (from any term to a
polynomial) and `prover` (from facts to propositions).
"""
