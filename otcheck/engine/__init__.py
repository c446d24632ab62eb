"""From a statement to a verdict: search, simplification, certification, proofs and probes."""
