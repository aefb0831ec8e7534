import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.commands.executable import run_command
from tests.server.processes import append_text, start_server, wait_until
from tests.toys import write_toy

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


@pytest.fixture
def config(tmp_path):
    return write_toy(tmp_path / "toy")


def get_parse_status(server, text="hen slept", **parameters):
    return server.client.get("parse", params={"input": text, **parameters}).json()["status"]


def get_grammar_status(server):
    return server.client.get("workbench/status").json()


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_stuck_requests_block_no_other_and_are_stopped(config):
    with start_server("-g", config, "--timeout", 1) as server, ThreadPoolExecutor(3) as executor:
        workers = server.process.children()
        wait_until(lambda: not get_grammar_status(server)["is_compiling"])
        for worker in workers:
            worker.suspend()
        futures = [executor.submit(server.client.get, "parse?input=hen+slept") for _ in range(3)]
        completed = wait_until(lambda: [future for future in futures if future.done()])
        assert [future.result().json()["status"] for future in completed] == ["ok"]
        responses = [future.result() for future in futures if future not in completed]
        assert [response.status_code for response in responses] == [503, 503]
        assert "time limit of 1 s" in responses[0].json()["error"]
        wait_until(lambda: not any(map(is_running, workers)))
        assert get_parse_status(server) == "ok"


def test_search_limits_are_reported(config):
    with start_server("-g", config, "--megabytes", 0.001) as server:
        assert "memory limit" in server.client.get("parse?input=hen+slept").json()["reason"]
        response = server.client.get("parse?input=hen+slept&timeout=1e-9").json()
        assert (response["status"], "time limit" in response["reason"]) == ("limit", True)


def test_last_good_grammar_outlives_an_error_and_its_workers(config):
    lexicon_path = config.parent / "lexicon.tdl"
    original = lexicon_path.read_text(encoding="utf-8")
    with start_server("-g", config) as server:
        append_text(lexicon_path, "broken := & .\n")
        error = wait_until(lambda: get_grammar_status(server)["error"])
        assert (error["file"], error["line"]) == (str(lexicon_path), original.count("\n") + 1)
        for worker in server.process.children():
            worker.kill()
        wait_until(lambda: get_parse_status(server) == "ok")

        lexicon_path.write_text(original.replace('"hen"', '"duck"'), encoding="utf-8")
        wait_until(lambda: get_parse_status(server, "duck slept") == "ok")
        status = get_grammar_status(server)
        assert (status["error"], status["changed_files"]) == (None, [str(lexicon_path)])
        assert get_parse_status(server) == "none"


@pytest.mark.parametrize("signal_name", ["SIGINT", "SIGKILL"])
def test_workers_exit_with_the_server(config, signal_name):
    with start_server("-g", config) as server:
        workers = server.process.children()
        assert len(workers) == 2
        server.process.send_signal(signal.Signals[signal_name])
        assert server.process.wait(60) in (130, -signal.SIGKILL)
        wait_until(lambda: not any(map(is_running, workers)))


def test_port_in_use_is_a_clear_error(server):
    port = server.client.base_url.port
    assert f"port {port}" in run_command(f"serve --port {port}", status=2).stderr
