"""Proofs as theorems that Coq checks. Nothing here decides a verdict."""
