"""Proofs as theorems that Coq checks. Nothing here decides a verdict.

A reader of an exported theorem trusts Coq and the definitions in `coq/`. Whoever does not read it
also trusts the statement printer: `terms`, `printing`, `meaning`, `hypotheses`, `members`, `form`,
the atoms in `theories` with their `points`, and for the author's names `glossary`,
`readable`, `names` and `theorem_files`.

A method's printer (`indices`, `lines`, `reals`, `loops`, `inner`) plugs in through `method` and
`methods`, and a theory through `theory` and `theories`. `exporting` puts it all into a folder.
"""
