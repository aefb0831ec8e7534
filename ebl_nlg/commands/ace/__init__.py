"""The `ebl-nlg-ace` command, which implements ACE's flags, plain output and tsdb protocol."""
