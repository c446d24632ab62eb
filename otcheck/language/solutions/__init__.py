"""The float and the rigorous values of a transport atom.

In both, a problem is undefined unless its marginals are laws and its other inputs finite.
"""
