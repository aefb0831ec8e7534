"""The compiled search: a hypertagger and a beam search, scored from the input's MRS graph."""
