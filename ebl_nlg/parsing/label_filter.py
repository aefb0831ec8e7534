"""Filter node labels without unification, by a quick check on the paths that they constrain."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ebl_nlg.structures.paths import PathSet
from ebl_nlg.structures.unifier import FeaturePath, Unifier

_MAX_PATHS = 200
_MAX_PATH_LENGTH = 16
_MAX_CACHED_VECTORS = 10_000


class LabelFilter:
    """Compares the substructure at `path` of each of `labels` with a substructure of a sign."""

    def __init__(self, unifier: Unifier, labels: Sequence[bytes], path: FeaturePath | None) -> None:
        self._unifier = unifier
        path_counts = Counter(
            subpath
            for label in labels
            for subpath in self._find_constrained_paths(self._load_substructure(label, path), ())
        )
        self._paths = PathSet(
            unifier.signature, [subpath for subpath, _ in path_counts.most_common(_MAX_PATHS)]
        )
        self._vectors = [self._compute_vector(label, path) for label in labels]
        self._candidate_cache: dict[bytes, list[int]] = {}

    def filter_candidates(self, sign: bytes, path: FeaturePath | None) -> list[int]:
        """Return the indices of the labels that may unify with the value of `sign` at `path`."""
        types = self._compute_vector(sign, path)
        if types is None:
            return []
        if types not in self._candidate_cache:
            if len(self._candidate_cache) > _MAX_CACHED_VECTORS:
                self._candidate_cache.clear()
            self._candidate_cache[types] = [
                label_index
                for label_index, label_vector in enumerate(self._vectors)
                if label_vector is not None and self._paths.are_compatible(label_vector, types)
            ]
        return self._candidate_cache[types]

    def _load_substructure(self, structure: bytes, path: FeaturePath | None) -> int:
        self._unifier.clear()
        return self._unifier.find_path(self._unifier.load(structure), path)

    def _compute_vector(self, structure: bytes, path: FeaturePath | None) -> bytes | None:
        position = self._load_substructure(structure, path)
        return self._paths.read_arena_types(self._unifier, position) if position >= 0 else None

    def _find_constrained_paths(self, position: int, path: FeaturePath) -> Iterator[FeaturePath]:
        unifier = self._unifier
        for feature, value in unifier.list_arcs(position) if position >= 0 else ():
            if unifier.get_type(value) != unifier.signature.get_introduction(feature)[1]:
                yield (*path, feature)
            if len(path) + 1 < _MAX_PATH_LENGTH:
                yield from self._find_constrained_paths(value, (*path, feature))
