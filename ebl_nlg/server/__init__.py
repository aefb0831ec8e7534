"""`ebl-nlg serve`: the DELPH-IN Web API and the browser workbench.

The server process validates requests and never uses a grammar. Each operation runs in a worker
process, since a grammar has one arena and the kernel holds the global interpreter lock.
"""
