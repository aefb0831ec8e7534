"""Recognising the DELPH-IN formats that cannot be read, so that an error can name them."""

import re

_SIGNATURES = frozendict(
    {
        "EDS": r"(?:#\S*\s+)?\{\s*[a-z_]\w*:(?:\s|\Z)|<eds[\s>]",
        "PENMAN": r"\(\s*[\w-]+\s+/\s",
        "Indexed MRS": r"<\s*h\d+\s*,",
        "Prolog MRS": r"psoa\(",
    }
)


def describe_unsupported_format(value: object) -> str | None:
    """Return an error message if `value` (text or decoded JSON) is in an unsupported format."""
    name = None
    if isinstance(value, dict) and isinstance(value.get("nodes"), dict):
        name = "EDS JSON"
    elif isinstance(value, str):
        text = value.lstrip()
        name = next((name for name, start in _SIGNATURES.items() if re.match(start, text)), None)
    return name and f"the input is {name}, which is not supported; use SimpleMRS, MRX or MRS JSON"
