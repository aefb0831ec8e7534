"""The configuration that selects where a batch runs."""

import os

import attrs

from ebl_nlg.errors import EblError


def _resolve_job_count(jobs: int) -> int:
    if jobs < 0:
        raise EblError(f"jobs must be at least 1, or 0 for one job per core, got {jobs}")
    return jobs or os.process_cpu_count() or 1


@attrs.frozen
class Workers:
    """Run in `jobs` processes, or on the Dask scheduler at the address `scheduler`.

    `jobs=0` means one process for each core that this process may use.
    """

    jobs: int = attrs.field(default=1, converter=_resolve_job_count)
    scheduler: str | None = None

    @property
    def is_this_process(self) -> bool:
        return self.jobs == 1 and self.scheduler is None
