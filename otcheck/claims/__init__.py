"""Claims and suites: declaring, loading and running them."""
