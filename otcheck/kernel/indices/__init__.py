"""Proofs for every size: a statement in index notation, and the rules that derive it.

`terms` is the algebra, `symbols` names what is not a polynomial, and `facts` lists what is known of
those. `translation` turns a statement into goals, `rules` derives facts from facts, and
`certificate` replays a stored derivation. docs/proving.md gives the argument as a whole.
"""
