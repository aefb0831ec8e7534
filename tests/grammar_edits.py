"""Applying the `edits` of a shared test case to a copy of a grammar."""


def apply_edits(directory, edits):
    """Each edit has `file`, and any of `write`, `prepend`, `append` and `replace` with `with`."""
    for edit in edits:
        path = directory / edit["file"]
        text = edit["write"] if "write" in edit else path.read_text("utf-8")
        if "replace" in edit:
            assert edit["replace"] in text
            text = text.replace(edit["replace"], edit["with"])
        path.parent.chmod(0o755)  # The copy of a read-only directory is read-only.
        path.write_text(edit.get("prepend", "") + text + edit.get("append", ""), "utf-8")
