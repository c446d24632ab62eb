"""What a statement means, and the checking of certificates. This package alone is trusted.

It imports the standard library, FLINT and NumPy. It checks and never solves: whatever must be
found, such as an optimal plan, is handed to it and tested. To read it, start with `statement`,
`domains` and `atoms` for the meaning, then `number` and `truth` for the arithmetic, then `witness`.
"""
