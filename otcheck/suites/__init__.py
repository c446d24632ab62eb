"""The catalogues of claims that ship with otcheck. Each package has a `suite`."""
