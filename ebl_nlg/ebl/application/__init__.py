"""The application phase of EBL (Neumann 1997), and the order of the search stages."""
