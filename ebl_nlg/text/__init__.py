"""Unicode normalisation, letter case and Perl regular expressions, as grammars use them."""
