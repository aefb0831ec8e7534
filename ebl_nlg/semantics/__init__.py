"""Reading, writing, extracting, rewriting and comparing MRSs."""
