"""Learning the quick check's paths from the unifications that it failed to prevent."""

from collections import Counter
from collections.abc import Iterable

from ebl_nlg.structures.paths import PathSet
from ebl_nlg.structures.unifier import FeaturePath, Unifier

MAX_PATHS = 72
_MAX_PATH_LENGTH = 16
_PATHS_PER_REVISION = 3
_FAILURES_PER_REVISION = 200
_MIN_FAILURES_PER_PATH = 5


class QuickCheck:
    """An adaptive set of quick-check paths. The check saves work and changes no result.

    `paths` is replaced and never mutated, so a type vector stays valid for its `PathSet`.
    """

    def __init__(self, unifier: Unifier, paths: Iterable[FeaturePath]) -> None:
        self._unifier = unifier
        self._failure_counts: Counter[FeaturePath] = Counter()
        self.failure_count = 0
        self.paths = self.initial_paths = PathSet(unifier.signature, dict.fromkeys(paths))

    def record_failure(self) -> None:
        """Count the path of the unifier's last failure."""
        self._failure_counts[self._unifier.get_last_failure()[0]] += 1
        self.failure_count += 1

    def revise_if_due(self) -> None:
        """Revise `paths` if enough failures were recorded. Call this only between searches."""
        if self.failure_count > _FAILURES_PER_REVISION:
            self.revise(_MIN_FAILURES_PER_PATH)

    def revise(self, min_count: int) -> None:
        """Add the most frequent failure paths that have at least `min_count` failures."""
        current_paths = self.paths.paths
        frequent_paths = [
            path
            for path, count in self._failure_counts.most_common()
            if count >= min_count and path not in current_paths and len(path) <= _MAX_PATH_LENGTH
        ]
        if frequent_paths and len(current_paths) < MAX_PATHS:
            self.paths = PathSet(
                self._unifier.signature, [*current_paths, *frequent_paths[:_PATHS_PER_REVISION]]
            )
        self._failure_counts.clear()
        self.failure_count = 0
