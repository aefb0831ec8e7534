import sys

import pytest

from tests.commands.executable import parse_records, run_command, write_lines
from tests.toys import build_adverb_mrs, build_intransitive_mrs, build_transitive_mrs

# Implements the part of ACE's protocol that `profile` uses, and accepts only quoted predicates.
MOCK_ACE = f"""#!{sys.executable}
import sys
if "-G" in sys.argv:
    sys.exit(open(sys.argv[-1], "w").close())
for line in sys.stdin:
    if "_owl_" in line:
        sys.exit(1)
    print("A string" * ('[ "_sleep_v_1" ' in line))
    print("NOTE: tsdb parse: (:tcpu . 1)", flush=True)
"""


@pytest.fixture
def inputs(project):
    write_lines(
        "in.mrs",
        build_intransitive_mrs("fox"),
        build_intransitive_mrs("owl"),
        "[ TOP:",
        build_transitive_mrs(),
        build_adverb_mrs(3),
    )


def test_times_by_route_phase_and_size_sum_to_total(inputs):
    process = run_command("profile in.mrs -s toy.ebl --json")
    [report] = parse_records(process)
    assert (report["items"], report["hits"], report["hit_rate"]) == (4, 1, 0.25)
    assert report["realised"] == {"ebl": 3, "chart": 3}
    assert report["on_hits"]["ebl_ms"] == report["rows"][0]["ebl"]["ms"] > 0
    total = pytest.approx(report["total"]["ebl_ms"])
    assert sum(report["by_phase"].values()) == total
    for groups in (report["by_route"], report["by_size"]):
        assert sum(times["ebl_ms"] for times in groups.values()) == total
    assert {size: times["items"] for size, times in report["by_size"].items()} == {
        "1-4": 3,
        "5-8": 1,
    }
    assert process.stderr.startswith("in.mrs:3: ")


def test_warm_pass_is_reported_apart_from_first_pass(inputs):
    [report] = parse_records(run_command("profile in.mrs -s toy.ebl --json"))
    warm_ms = sum(row["ebl"]["warm_ms"] for row in report["rows"])
    assert report["warm"]["ebl_ms"] == pytest.approx(warm_ms)
    assert report["warm"]["ebl_ms"] != report["total"]["ebl_ms"]
    assert "warm pass" in run_command("profile in.mrs -s toy.ebl").stdout


def test_hit_rate_increases_with_training_size(project):
    write_lines("c.mrs", *(build_adverb_mrs(count) for count in range(4)))
    run_command("train c.mrs -g toy")
    [report] = parse_records(run_command("profile c.mrs -s c.ebl --json -j 2 --steps 3"))
    stages = [(stage["trained_on"], stage["hit_rate"]) for stage in report["by_training"]]
    assert stages == [(1, 0.25), (2, 0.5), (4, 1.0)]


def test_text_report_has_hit_rate_and_chart_baseline(inputs):
    text = run_command("profile in.mrs -s toy.ebl").stdout
    for part in ("Hit rate: 25.0%", "on hits", "total", "chart ms", "terminal matching", "█"):
        assert part in text
    assert "ACE" not in text


@pytest.mark.skipif(sys.platform == "win32", reason="needs an executable script")
def test_ace_receives_quoted_predicates_and_is_restarted_after_exit(inputs, project):
    write_lines("ace", MOCK_ACE)
    (project / "ace").chmod(0o755)
    [report] = parse_records(run_command("profile in.mrs -s toy.ebl --json --ace ./ace"))
    assert [row["ace"]["status"] for row in report["rows"]] == ["ok", "error", "none", "ok"]
    assert report["total"]["ace_ms"] > 0


def test_missing_ace_and_empty_input_are_rejected(inputs):
    assert (
        "cannot run ACE" in run_command("profile in.mrs -s toy.ebl --ace ./absent", status=2).stderr
    )
    assert "no items" in run_command("profile -s toy.ebl", status=2).stderr


def test_parallel_report_equals_serial_report_except_for_times(inputs):
    def get_report_without_times(jobs):
        [report] = parse_records(run_command(f"profile in.mrs -s toy.ebl --json -j {jobs}"))
        times = {"ms": 0, "warm_ms": 0, "phases": {}}
        timings = [row[name] for row in report["rows"] for name in ("ebl", "chart")]
        return [timing | times for timing in timings], report["errors"]

    assert get_report_without_times(1) == get_report_without_times(2)
