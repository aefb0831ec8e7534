"""Recompiling the grammar when one of its files is saved."""

import asyncio
import os
from collections.abc import Callable, Iterable
from typing import Any

from ebl_nlg.errors import EblError, Location
from ebl_nlg.server.pool import WorkerPool

type _FileStates = dict[str, tuple[int, int, int] | None]

_POLL_SECONDS = 0.1


class GrammarReloader:
    """Gives `pool` each revision that compiles, and tells `report` of each attempt."""

    def __init__(self, pool: WorkerPool, report: Callable[[str], None]) -> None:
        self._pool, self._report = pool, report
        self._revision_count = 1
        self._changed_files: list[str] = []
        self._error: EblError | None = None
        self._is_compiling = False

    def get_status(self) -> dict[str, Any]:
        revision, error = self._pool.revision, self._error
        location = error and (error.location or Location(""))._asdict()
        return {
            "grammar": revision.config_path,
            "version": revision.version,
            "revision": self._revision_count,
            "changed_files": self._changed_files,
            "warnings": revision.warnings,
            "is_compiling": self._is_compiling,
            "error": error and location and {"message": error.message, **location},
        }

    async def watch_files(self) -> None:
        """A file that has no recorded state counts as changed, so no edit is missed."""
        states: _FileStates = {}
        while True:
            current_states = _read_file_states(self._list_watched_files())
            if current_states != states:
                states = current_states
                await self._reload_grammar()
            await asyncio.sleep(_POLL_SECONDS)

    def _list_watched_files(self) -> list[str]:
        """After an error, its file may be new, and a missing file may appear in any directory."""
        revision = self._pool.revision
        paths = [*revision.sources, *revision.absent_files]
        if self._error is not None:
            paths += [self._error.location.file] if self._error.location else []
            paths += sorted(set(map(os.path.dirname, paths)))
        return paths

    async def _reload_grammar(self) -> None:
        previous, previous_error = self._pool.revision, self._error
        self._is_compiling = True
        try:
            revision = await self._pool.compile_grammar()
        except EblError as error:
            self._error = error
            if str(error) != str(previous_error):
                self._report(f"{error}\nThe last valid grammar is still being served.")
            return
        finally:
            self._is_compiling = False
        self._error = None
        changes = revision.sources.items() ^ previous.sources.items()
        if changes:
            self._pool.revision = revision
            self._revision_count += 1
            self._changed_files = sorted({path for path, _ in changes})
        if changes or previous_error:
            self._report(f"Reloaded {revision.config_path}")


def _read_file_states(paths: Iterable[str]) -> _FileStates:
    states: _FileStates = {}
    for path in paths:
        try:
            status = os.stat(path)
            states[path] = status.st_mtime_ns, status.st_size, status.st_ino
        except OSError:
            states[path] = None
    return states
