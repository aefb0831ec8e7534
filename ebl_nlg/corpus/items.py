"""One input or training example."""

from typing import Any

import attrs

from ebl_nlg.errors import Location


@attrs.frozen
class Item:
    """An MRS, a sentence or both; or, with `error`, the location of unreadable input.

    `id` is the JSON `id`, a profile's `i-id`, or else the position in the file, from 1. `mrs` is
    not yet decoded: see `to_mrs`. `context` holds earlier turns, oldest first, and `derivation`
    the tree that the source gives for this MRS, as UDF text. `fields` has the (column, value)
    pairs of the row that a profile's `item` table has for it.
    """

    id: int | float | str
    location: Location
    mrs: str | dict[str, Any] | None = None
    text: str | None = None
    context: tuple[str, ...] = ()
    derivation: str | None = None
    error: str | None = None
    fields: tuple[tuple[str, str], ...] = ()
