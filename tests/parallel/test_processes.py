"""The mapped functions are from the standard library, so that any worker can import them."""

import contextlib
import functools
import itertools
import multiprocessing
import operator
import os
import signal
import subprocess
import sys
import time
from multiprocessing.connection import wait
from pathlib import Path

import pytest

from ebl_nlg.errors import EblError, InputError
from ebl_nlg.parallel import Workers, map_ordered

TWO_WORKERS = Workers(2)

# `sum` over a `range` never releases the GIL, like a long call into the compiled kernel.
GIL_HOLDING_SCRIPT = """
import os
from ebl_nlg.parallel import Workers, map_ordered

def hold_gil(item):
    os.write(1, b"started\\n")
    return sum(range(10**10))

def build_function():
    return hold_gil

if __name__ == "__main__":
    list(map_ordered(build_function, [1, 2], Workers(2)))
"""


def build_setup(function):
    return functools.partial(functools.partial, function)


def start_script(directory, source):
    """Run `source` with `directory`/temporary as its temporary directory."""
    (directory / "script.py").write_text(source)
    (directory / "temporary").mkdir()
    paths = {"PYTHONPATH": str(Path(__file__).parents[2]), "TMPDIR": str(directory / "temporary")}
    return subprocess.Popen(
        [sys.executable, directory / "script.py"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=os.environ | paths,
    )


def test_results_are_in_input_order_when_some_items_are_slow():
    tasks = [functools.partial(time.sleep, 0.2), *(functools.partial(abs, n) for n in range(3000))]
    assert list(map_ordered(build_setup(operator.call), tasks, TWO_WORKERS)) == [None, *range(3000)]


def test_read_ahead_is_bounded_and_closing_terminates_workers():
    integers, unrelated_children = itertools.count(), set(multiprocessing.active_children())
    with contextlib.closing(map_ordered(build_setup(abs), integers, TWO_WORKERS)) as results:
        assert list(itertools.islice(results, 50_000)) == list(range(50_000))
        time.sleep(0.3)
        assert next(integers) < 80_000
        workers = set(multiprocessing.active_children()) - unrelated_children
    assert workers
    assert all(wait([worker.sentinel], timeout=10) for worker in workers)


def test_read_error_is_raised_after_preceding_results():
    def read_items():
        yield from (-1, -2)
        raise InputError("unreadable")

    results = map_ordered(build_setup(abs), read_items(), TWO_WORKERS)
    assert [next(results), next(results)] == [1, 2]
    with pytest.raises(InputError, match="unreadable"):
        next(results)


def test_worker_death_raises_error():
    with pytest.raises(EblError, match="died"):
        list(map_ordered(build_setup(os._exit), [1], TWO_WORKERS))


def test_timeout_error_of_mapped_function_propagates():
    with pytest.raises(TimeoutError):
        list(map_ordered(build_setup(exec), ["raise TimeoutError"], TWO_WORKERS))


def test_zero_jobs_means_one_per_core_and_negative_jobs_is_rejected():
    assert Workers(0).jobs == os.process_cpu_count()
    with pytest.raises(EblError, match=r"at least 1.*got -1"):
        Workers(-1)


def test_script_without_main_guard_fails_and_leaves_no_temporary_file(tmp_path):
    source = (
        "from functools import partial\n"
        "from ebl_nlg.parallel import Workers, map_ordered\n"
        "list(map_ordered(partial(partial, max, bytes(2**20)), [b''], Workers(2)))\n"
    )
    _, stderr = start_script(tmp_path, source).communicate(timeout=60)
    assert b"start workers only under" in stderr
    assert not list((tmp_path / "temporary").iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a worker needs the GIL to exit")
@pytest.mark.parametrize("signal_name", ["SIGKILL", "SIGTERM", "SIGINT"])
def test_busy_workers_exit_with_parent(tmp_path, signal_name):
    parent = start_script(tmp_path, GIL_HOLDING_SCRIPT)
    assert [parent.stdout.readline(), parent.stdout.readline()] == [b"started\n"] * 2
    parent.send_signal(signal.Signals[signal_name])
    parent.communicate(timeout=10)  # The workers hold the same pipes open until they exit.
    assert parent.returncode == -signal.Signals[signal_name]
    assert not list((tmp_path / "temporary").iterdir())
