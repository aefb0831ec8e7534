"""A real scheduler and real workers, each in its own process, all on loopback."""

import contextlib
import itertools
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

from ebl_nlg import Batch, EblError, Item, Workers, load_grammar, train
from ebl_nlg.commands.main import group
from ebl_nlg.errors import Location
from tests.toys import (
    ADVERBS,
    build_adverb_mrs,
    build_intransitive_mrs,
    build_transitive_mrs,
    write_toy,
)

distributed = pytest.importorskip("distributed")

LOOPBACK_OPTIONS = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
PROJECT_PATH = {"PYTHONPATH": str(Path(__file__).parents[2])}
# The command line, with timeouts that keep the tests short.
COMMAND_SCRIPT = """
from ebl_nlg.commands.main import main
from ebl_nlg.parallel import cluster
cluster._NO_WORKER_TIMEOUT = cluster._HEALTH_CHECK_INTERVAL = 0.2
main()
"""


@contextlib.contextmanager
def run_python(source, arguments, environment=None, **options):
    command = [sys.executable, "-c", source, *map(str, arguments)]
    environment = os.environ | PROJECT_PATH | (environment or {})
    with subprocess.Popen(command, env=environment, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def run_dask(program, arguments, directory, *, has_package):
    source = "" if has_package else "import sys; sys.modules['ebl_nlg'] = None\n"
    source += f"from distributed.cli.{program} import main; main()"
    environment = {"EBL_NLG_CACHE": str(directory), "DASK_TEMPORARY_DIRECTORY": str(directory)}
    return run_python(source, [*arguments, *LOOPBACK_OPTIONS], environment)


@contextlib.contextmanager
def run_scheduler(directory):
    """Yield the process and the address of a scheduler that cannot import ebl-nlg."""
    path = directory / "scheduler.json"
    arguments = ["--port", 0, "--scheduler-file", path]
    with run_dask("dask_scheduler", arguments, directory, has_package=False) as process:
        while not (path.exists() and path.read_text().rstrip().endswith("}")):
            assert process.poll() is None
            time.sleep(0.05)
        yield process, json.loads(path.read_text())["address"]


def run_worker(address, directory, *, has_package=True):
    return run_dask("dask_worker", [address, "--no-nanny"], directory, has_package=has_package)


def wait_for_workers(address, worker_count):
    with distributed.Client(address, set_as_default=False) as client:
        client.wait_for_workers(worker_count, timeout=60)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with run_scheduler(tmp_path_factory.mktemp("scheduler")) as (_, address):
        yield address


def run_generate(directory, address, *inputs):
    arguments = ["generate", *inputs, "-g", write_toy(directory / "toy"), "--scheduler", address]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return run_python(COMMAND_SCRIPT, arguments, text=True, **pipes)


def assert_generates_one_item(command):
    print(build_intransitive_mrs(), file=command.stdin, flush=True)
    assert command.stdout.readline() == "Hen slept\n"


def assert_next_item_fails(command, expected_message):
    _, stderr = command.communicate(f"{build_intransitive_mrs()}\n", timeout=60)
    [line] = stderr.splitlines()
    assert line.startswith(expected_message)
    assert command.returncode == 2


def test_scheduler_without_workers_is_rejected(toy, address):
    with pytest.raises(EblError, match="no workers"):
        list(Batch(toy(), None, Workers(scheduler=address)).generate([]))


def test_no_item_is_lost_when_a_worker_is_killed_and_workers_need_no_files(tmp_path, address):
    grammar = load_grammar(write_toy(tmp_path / "toy", **ADVERBS))
    shutil.rmtree(tmp_path / "toy")
    inputs = itertools.cycle(
        [
            build_intransitive_mrs(),
            build_transitive_mrs(),
            build_intransitive_mrs("owl"),
            build_adverb_mrs(4),
        ]
    )
    items = [Item(n, Location("in.mrs", n), next(inputs)) for n in range(1200)]
    with run_worker(address, tmp_path / "a") as first_worker, run_worker(address, tmp_path / "b"):
        wait_for_workers(address, 2)
        workers = Workers(scheduler=address)
        subgrammar = train(grammar, items[:2] * 20, workers=workers)
        assert subgrammar.templates == train(grammar, items[:2] * 20).templates
        actual = []
        for item, result in Batch(grammar, subgrammar, workers).generate(items, None):
            actual.append((item.id, result.strings))
            if len(actual) == 100:
                first_worker.kill()
    expected = Batch(grammar, subgrammar).generate(items, None)
    assert actual == [(item.id, result.strings) for item, result in expected]


def test_parse_and_profile_run_on_a_cluster(tmp_path, monkeypatch, address):
    monkeypatch.chdir(tmp_path)
    train(
        load_grammar(write_toy(tmp_path / "toy")),
        [Item(1, Location("in"), build_intransitive_mrs())],
    ).save("s")

    def get_output(line):
        return CliRunner().invoke(group, line.split(), catch_exceptions=False).stdout

    with run_worker(address, tmp_path / "a"):
        wait_for_workers(address, 1)
        Path("in.txt").write_text("Kim slept\nhens saw Kim\n")
        Path("in.mrs").write_text(f"{build_intransitive_mrs('fox')}\n{build_transitive_mrs()}\n")
        options = f"-s s --scheduler {address}"
        assert get_output(f"parse in.txt {options}") == get_output("parse in.txt -s s") != ""
        assert "Hit rate: 50.0%" in get_output(f"profile in.mrs {options}")


def test_worker_without_the_package_gives_one_error_line(tmp_path, address):
    with run_worker(address, tmp_path, has_package=False):
        wait_for_workers(address, 1)
        with run_generate(tmp_path, address) as command:
            assert_next_item_fails(command, "the cluster's workers need the same ebl-nlg")


def test_loss_of_the_last_worker_gives_one_error_line(tmp_path, address):
    with run_worker(address, tmp_path) as worker:
        wait_for_workers(address, 1)
        with run_generate(tmp_path, address) as command:
            assert_generates_one_item(command)
            worker.kill()
            assert_next_item_fails(command, f"the last worker of the scheduler at {address} stop")


def test_loss_of_the_last_worker_during_a_batch_gives_one_error_line(tmp_path, address):
    (tmp_path / "in.mrs").write_text(f"{build_intransitive_mrs()}\n" * 20_000)
    with run_worker(address, tmp_path) as worker:
        wait_for_workers(address, 1)
        with run_generate(tmp_path, address, tmp_path / "in.mrs") as command:
            assert {command.stdout.readline() for _ in range(200)} == {"Hen slept\n"}
            worker.kill()
            assert_next_item_fails(command, "the last worker")


def test_loss_of_the_scheduler_gives_one_error_line(tmp_path):
    with run_scheduler(tmp_path) as (scheduler, address), run_worker(address, tmp_path):
        wait_for_workers(address, 1)
        with run_generate(tmp_path, address) as command:
            assert_generates_one_item(command)
            scheduler.kill()
            assert_next_item_fails(command, f"the connection to the scheduler at {address} was")
