import itertools
import os
import shutil
import signal
import tempfile
import threading
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from ebl_nlg.grammar.grammar import load_grammar
from tests.toys import write_toy

SHARED_DIRECTORY = Path(__file__).resolve().parents[2] / "shared" / "data"

settings.register_profile(
    "quick",
    max_examples=60,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")


# A background job inherits SIG_IGN for SIGINT, and would pass it on to the commands under test.
if threading.current_thread() is threading.main_thread():
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_configure(config):
    """Keep the tests out of the user's cache. Parallel workers inherit the same directory."""
    if not os.environ.get("EBL_NLG_CACHE"):
        directory = os.environ["EBL_NLG_CACHE"] = tempfile.mkdtemp(prefix="ebl-nlg-tests-")
        config.add_cleanup(lambda: shutil.rmtree(directory, ignore_errors=True))


@pytest.fixture(scope="session")
def shared():
    """Return the directory of third-party grammars and corpora, a sibling of the checkout."""
    if not SHARED_DIRECTORY.is_dir():
        fail_or_skip = pytest.fail if os.environ.get("CI") else pytest.skip
        fail_or_skip(f"needs the grammars and corpora in {SHARED_DIRECTORY}")
    return SHARED_DIRECTORY


@pytest.fixture(scope="session")
def zhong(shared):
    """Return a grammar with a lexical rule that feeds itself, and particles that stack."""
    return load_grammar(shared / "grammars" / "zhong" / "cmn" / "zhs")


@pytest.fixture
def toy(tmp_path):
    """Return a function that loads a copy of the toy grammar, with `write_toy`'s additions."""
    directories = (tmp_path / f"toy{index}" for index in itertools.count())
    return lambda **additions: load_grammar(write_toy(next(directories), **additions))
