"""Rademacher complexity, risk bounds, the LALOT learner, its measures and its data files."""
