"""Rational and ball arithmetic. Takes float solutions as hints and trusts none."""
