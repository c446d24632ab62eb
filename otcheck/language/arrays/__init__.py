"""The arithmetics in which an expression is evaluated: floats, rigorous numbers and sympy."""
