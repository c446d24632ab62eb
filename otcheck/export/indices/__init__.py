"""The printer of proofs in index notation. Nothing here is trusted, since Coq checks its output.

Read `ring` (polynomials, and the normaliser that decides them), `prover` (from any term to a
polynomial, and from facts to propositions), `instances` (lemmas) and `script` (the steps).
"""
