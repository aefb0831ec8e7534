"""Type hierarchies and typed feature structures: the compiled kernel."""
