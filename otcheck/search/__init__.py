"""Floats: evaluation, sampling, climbs, simplification and probes. Nothing here is trusted."""
