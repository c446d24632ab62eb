"""The search for proofs by the kernel's rule for inner problems.

`method` is the way in, and `finder` chooses the steps. `guesses` proposes their points, with help
from `stationary`. `leaves` has the goals that are left, which go to the other provers.
"""
