import json
import subprocess

import pytest
from delphin import derivation, itsdb

from ebl_nlg import load_subgrammar
from tests.commands.executable import parse_records, run_command, start_command, write_lines
from tests.toys import build_adverb_mrs, build_intransitive_mrs, build_transitive_mrs

BATCH = (
    build_intransitive_mrs("fox"),
    build_intransitive_mrs("foxx"),
    build_intransitive_mrs()[:-1],
    build_intransitive_mrs("hen", "dual"),
    build_transitive_mrs(),
)


def test_each_input_gets_one_line_and_invalid_input_does_not_abort_batch(project):
    write_lines("in.mrs", *BATCH)
    process = run_command("generate -s toy.ebl in.mrs", status=1)
    assert process.stdout == "Fox slept\n\n\n\nFox saw hen\n"
    diagnostics = process.stderr.splitlines()
    assert [diagnostic[:9] for diagnostic in diagnostics] == ["in.mrs:2:", "in.mrs:3:", "in.mrs:4:"]
    assert "_fox_n_1" in diagnostics[0]


def test_json_has_the_fixed_keys(project):
    process = run_command("generate -s toy.ebl --json", *BATCH, status=1)
    records = parse_records(process)
    assert [record["status"] for record in records] == ["ok", "none", "error", "error", "ok"]
    assert records[0] | {"ms": 0} == {
        "id": 1,
        "status": "ok",
        "route": "template",
        "complete": False,
        "strings": ["Fox slept"],
        "ms": 0,
    }
    assert all(record.keys() >= records[0].keys() for record in records)
    assert "'dual' is not a value" in records[3]["error"]
    assert process.stderr == ""


def test_json_lines_keep_their_ids(project):
    lines = [
        json.dumps({"id": name, "mrs": build_intransitive_mrs(), "other": 1}) for name in ("a", 7)
    ]
    assert [
        record["id"] for record in parse_records(run_command("generate -g toy --json", *lines))
    ] == [
        "a",
        7,
    ]


def test_several_strings_end_with_an_empty_line(project):
    process = run_command(
        "generate -g toy --all",
        build_intransitive_mrs("hen", ""),
        build_intransitive_mrs("owl"),
        build_transitive_mrs(),
        status=1,
    )
    lines = process.stdout.splitlines()
    assert (sorted(lines[:2]), lines[2:]) == (
        ["Hen slept", "Hens slept"],
        ["", "", "Fox saw hen", ""],
    )


def test_memory_limit_is_reported_with_partial_results(project):
    line = "generate -g toy --all --json --megabytes 8"
    [record] = parse_records(run_command(line, build_adverb_mrs(9), status=1))
    assert (record["status"], record["complete"], bool(record["strings"])) == ("limit", False, True)
    assert "memory limit of 8 MB" in record["reason"]


@pytest.mark.parametrize("jobs", [1, 2])
def test_each_result_is_flushed_before_next_input_is_read(project, jobs):
    with start_command(f"generate -s toy.ebl -j {jobs}") as process:
        for word in ("hen", "fox", "goose"):
            print(build_intransitive_mrs(word), file=process.stdin, flush=True)
            assert process.stdout.readline() == f"{word.title()} slept\n"
    assert process.returncode == 0


def test_parallel_output_equals_serial_output(project):
    write_lines("in.mrs", *BATCH * 200)
    line = "generate -s toy.ebl in.mrs corpus.mrs -n 2 --templates --derivations"
    serial, parallel = run_command(line, status=1), run_command(f"{line} -j 2", status=1)
    assert (serial.stdout, serial.stderr) == (parallel.stdout, parallel.stderr)


def test_derivations_and_templates_are_shown(project):
    [record] = parse_records(
        run_command(
            "generate -s toy.ebl --json --derivations --templates", build_intransitive_mrs("fox")
        )
    )
    tree = derivation.from_string(record["derivations"][0])
    assert [(node.entity, node.start, node.end) for node in tree.preterminals()] == [
        ("fox", 0, 1),
        ("slept", 1, 2),
    ]
    assert record["templates"] == [[load_subgrammar("toy.ebl").templates[0].name]]


def test_chart_fallback_is_saved_only_with_learn_option(project):
    initial_bytes = (project / "toy.ebl").read_bytes()
    run_command("generate -s toy.ebl", build_transitive_mrs())
    assert (project / "toy.ebl").read_bytes() == initial_bytes
    records = parse_records(
        run_command(
            "generate -s toy.ebl --learn --json",
            build_transitive_mrs(),
            build_transitive_mrs("hen", "fox"),
        )
    )
    assert [record["route"] == "template" for record in records] == [False, True]
    process = run_command(
        "generate -s toy.ebl --mode template",
        build_transitive_mrs("hen", "hen"),
        build_intransitive_mrs(),
    )
    assert process.stdout == "Hen saw hen\nHen slept\n"


def test_results_can_be_written_as_a_profile(project):
    run_command(
        "generate -g toy --all --profile out",
        build_intransitive_mrs("goose", "pl"),
        build_intransitive_mrs("owl"),
        status=1,
    )
    suite = itsdb.TestSuite("out")
    assert [row["readings"] for row in suite["parse"]] == [1, 0]
    assert [row["surface"] for row in suite["result"]] == ["Geese slept"]
    assert run_command("generate -g toy out", status=1).stdout == "Geese slept\n\n"
    assert (
        "not an empty directory"
        in run_command("generate -g toy --profile out", build_intransitive_mrs(), status=2).stderr
    )


def test_warnings_and_unused_templates_are_reported_briefly(project):
    rules = project / "toy" / "rules.tdl"
    rules.write_text(rules.read_text().replace("subject-head", "clause"))
    with (project / "toy" / "types.tdl").open("a") as types:
        types.write("v := category.\n" * 10)
    process = run_command("generate -s toy.ebl corpus.mrs")
    assert process.stdout == "Hen slept\n"
    assert "7 more warnings" in process.stderr
    assert "is unused: " in process.stderr.splitlines()[-1]
    assert run_command("generate -s toy.ebl corpus.mrs -v").stderr.count("redefined") == 10


def test_subgrammar_with_missing_grammar_requires_grammar_option(project):
    (project / "toy").rename("moved")
    assert "-g" in run_command("generate -s toy.ebl corpus.mrs", status=2).stderr
    assert run_command("generate -s toy.ebl corpus.mrs -g moved").stdout == "Hen slept\n"


@pytest.mark.parametrize("jobs", [1, 2])
def test_first_ten_failures_are_explained_for_any_job_count(project, jobs):
    invalid_role_mrs = build_intransitive_mrs().replace("ARG1", "ARG7")
    records = parse_records(
        run_command(
            f"generate -g toy --json -j {jobs}",
            *[invalid_role_mrs, build_intransitive_mrs()] * 40,
            status=1,
        )
    )
    explained_ids = [
        record["id"] for record in records if "no role ARG7" in record.get("reason", "")
    ]
    assert explained_ids == list(range(1, 20, 2))


def test_earlier_results_are_flushed_during_slow_input(project):
    write_lines(
        "in.mrs", build_intransitive_mrs(), build_intransitive_mrs("fox"), build_adverb_mrs(28)
    )
    with start_command("generate -g toy in.mrs --timeout 20") as process:
        assert [process.stdout.readline() for _ in range(2)] == ["Hen slept\n", "Fox slept\n"]
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.3)
        process.kill()
