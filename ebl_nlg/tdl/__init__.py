"""Parsing TDL and `config.tdl` into definitions, each with its file and line."""
