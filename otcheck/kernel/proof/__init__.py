"""Everything on which a `proved` rests, besides the meaning of a statement in `kernel.meaning`.

`check` is the way in. It reads a proof's lemmas, and hands each certificate to its method: `reals`
for a few real variables, `lines` for a statement that follows from others, `exhaustion` for
finitely many cases, `loops` for every horizon, `inner` for minima and maxima, and the modules below
for index notation, which covers every size.

Read those in this order. Each imports only from the ones before it.

1. The language. `naming` says what an index is. `terms` has polynomials with sums, and their normal
   form. `symbols` names what is not a polynomial. `work` limits the cost of a check.
2. The axioms. `theory` says what a theory is, and `theories` has one file for each: its symbols,
   their facts, its rules, and its atoms. To translate an atom it uses `translator`, which rests on
   the axes that `shapes` finds.
3. What must be shown. `translation` writes a statement's steps as polynomials, and `goals` lists
   the relations that make the statement defined and true, with what may be assumed for each.
4. The logic. `rules` derives facts from facts.
5. The replay. `certificate` reads a stored derivation, and holds it against the goals.

To believe a proof, check that each rewriting in `terms` keeps a value, that each fact and schema in
`theories` is true, that each atom is translated to its value, and that `rules` is sound. Every test
that can reject a certificate is a call of `require`. docs/index-notation.md has the argument.
"""
