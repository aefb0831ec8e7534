# cython: boundscheck=False, infer_types=True
"""Reading the lists and difference lists in a unifier's arena."""

import cython
from cython.cimports.ebl_nlg.structures.cells import NOTHING
from cython.cimports.ebl_nlg.structures.unifier import Unifier

from ebl_nlg.structures.unifier import FeaturePath

_MAX_LENGTH = cython.declare(cython.int, 4096)  # A list can be cyclic or have a recursive type.


class ListReader:
    def __init__(self, unifier: Unifier) -> None:
        self.unifier = unifier
        feature_ids = unifier.signature.feature_ids
        self.first_feature, self.rest_feature, self.list_feature, self.last_feature = [
            feature_ids.get(name, NOTHING) for name in ("FIRST", "REST", "LIST", "LAST")
        ]

    def read_items(self, position: cython.int, end: cython.int = NOTHING) -> list[int]:
        """Return the positions of the instantiated items of the list at `position`, up to `end`."""
        items: list[int] = []
        while position != NOTHING and len(items) < _MAX_LENGTH:
            if self.unifier.get_node_id(position) == self.unifier.get_node_id(end):
                break
            item = self._get_existing_value(position, self.first_feature)
            if item == NOTHING:
                break
            items.append(item)
            position = self._get_existing_value(position, self.rest_feature)
        return items

    def read_wrapped_items(self, position: cython.int) -> list[int]:
        """Return the item positions of a difference list, an append list or a plain list."""
        list_position = self._get_existing_value(position, self.list_feature)
        if list_position == NOTHING:
            return self.read_items(position)
        return self.read_items(list_position, self._get_existing_value(position, self.last_feature))

    def read_all_items(self, position: cython.int) -> list[int]:
        """As `read_wrapped_items`, but include any items after the LAST of a difference list.

        A grammar that appends lists wrongly can leave some there, and ACE puts them in the MRS.
        """
        list_position = self._get_existing_value(position, self.list_feature)
        return self.read_items(position if list_position == NOTHING else list_position)

    def get_wrapper_path(self, path: FeaturePath) -> FeaturePath:
        """Return `path` without a final LIST: only the wrapper records where its list ends."""
        return path[:-1] if path and path[-1] == self.list_feature else path

    def _get_existing_value(self, position: cython.int, feature: cython.int) -> cython.int:
        """Return the value of `feature`, or NOTHING if the type at `position` lacks it."""
        if not self.unifier.signature.has_feature(self.unifier.get_type(position), feature):
            return NOTHING
        return self.unifier.get_value(position, feature)
