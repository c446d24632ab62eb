"""Writing a statement: expressions, their functions, tracing and typesetting."""
