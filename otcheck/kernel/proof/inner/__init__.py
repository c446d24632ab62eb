"""The rule for inner minima and maxima, which leaves goals that have none.

A problem is first shown to attain a finite value. Only then does it give way to an optimal point,
which is a new variable, and no feasible point does better.

`formulas` has terms with bound variables, and `problems` reads a problem's parts. `existence` says
when an optimum is known to exist without being named. `rule` has the steps of a proof, and its
check. `sizes` keeps the scope to the sizes at which the statement has its shapes.
"""
