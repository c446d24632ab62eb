"""Finding proofs. Nothing here is trusted."""
