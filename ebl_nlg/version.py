"""The release, for the package's metadata and for `--version`."""

VERSION = "0.1.0"
