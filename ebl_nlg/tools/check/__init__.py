"""Static checks that report all the errors and warnings of a grammar in one run."""
