"""Validation of the arguments that several API classes share."""

from collections.abc import Sequence

from ebl_nlg.errors import EblError

type Names = Sequence[str] | str

MAX_RESULTS = 2**31 - 1  # The kernel's counts are 32-bit integers.


def parse_names(names: Names) -> tuple[str, ...]:
    """Return the names in `names`, splitting each string at whitespace and commas."""
    texts = [names] if isinstance(names, str) else names
    return tuple(name for text in texts for name in text.replace(",", " ").split())


def validate_limits(**limits: float) -> None:
    """Raise `EblError` if a value in `limits` is zero, negative or NaN."""
    for name, value in limits.items():
        if not value > 0:
            raise EblError(f"{name} must be above 0, got {value!r}")


def validate_count(n: int | None, result_name: str) -> int | None:
    """Return `n` capped at `MAX_RESULTS`, or None for None. Raise `EblError` if `n` < 1."""
    if n is not None and n < 1:
        raise EblError(f"n must be at least 1, or None for all {result_name}, got {n}")
    return n and min(n, MAX_RESULTS)


def validate_choice(name: str, value: str, choices: Sequence[str]) -> None:
    """Raise `EblError` if `value`, the argument `name`, is not one of `choices`."""
    if value not in choices:
        raise EblError(f"'{value}' is not a {name}; choose from {', '.join(choices)}")
