"""Raw float solvers. They check little and certify nothing: `otcheck.transport` is the way in."""
