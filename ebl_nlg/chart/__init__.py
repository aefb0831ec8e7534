"""The chart engine shared by generation and parsing: edges, agenda, packing and unpacking."""
