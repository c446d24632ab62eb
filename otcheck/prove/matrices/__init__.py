"""Goals about matrices, for every order. Nothing here is trusted.

A product of matrices is a term of index notation like any other, so traces, quadratic forms and
`einsum` need no language of their own.

- `rewriting` puts equals for equals inside terms, up to `symmetry`, and `completion` adds the
  equations that overlapping rules imply. `networks` cuts terms into vectors and matrices.
- `folding` has the short equations of roots and inverses, such as √A √A = A. They settle
  identities. `shortcuts` adds those that remove a symbol altogether.
- `forms` lists the matrices that are known to be semidefinite, from the `bounds` on eigenvalues.
  `gram` writes a goal as a sum of their quadratic forms, and `cauchy_schwarz` compares two.
- `unfolding` writes a goal in bases of eigenvectors, where `transfer` moves a function of one
  matrix to the basis of another. `summands` then leaves a goal about numbers.
- `eigenvalues` and `determinants` have the goals about those.
"""
