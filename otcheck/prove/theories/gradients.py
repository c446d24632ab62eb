"""Gradients. The kernel works each one out, so no symbol of theirs reaches a goal."""

from otcheck.prove.theories.guide import Guide

GUIDE = Guide()
