"""The training phase of EBL (Neumann 1997): from corpus items to templates."""
