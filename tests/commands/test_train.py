import pytest

from ebl_nlg import load_subgrammar
from ebl_nlg.files import get_bundled_directory
from tests.commands.executable import parse_records, run_command, write_lines
from tests.toys import build_intransitive_mrs, build_transitive_mrs


def get_whole_template_counts(path):
    return [
        template.count for template in load_subgrammar(path).templates if template.kind == "whole"
    ]


def test_the_output_is_named_after_the_first_corpus(project):
    (project / "data").mkdir()
    write_lines("data/more.v2.mrs", build_transitive_mrs(), build_intransitive_mrs("fox"))
    assert "3 of 3 items" in run_command("train data/more.v2.mrs corpus.mrs -g toy").stdout
    assert get_whole_template_counts("more.v2.ebl") == [2, 1]


def test_skipped_items_are_reported_with_location_and_reason(project):
    write_lines("in.mrs", build_intransitive_mrs("owl"), "[ TOP: h0", build_transitive_mrs())
    process = run_command("train in.mrs -g toy --json")
    [record] = parse_records(process)
    assert (record["items"], record["learned"], record["output"]) == (3, 1, "in.ebl")
    assert [item["location"] for item in record["skipped"]] == ["in.mrs:1", "in.mrs:2"]
    assert process.stderr.startswith("in.mrs:1: skipped: ")
    assert "_owl_n_1" in process.stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train bad.mrs -o toy.ebl", "every item was skipped"),
        ("train corpus.mrs -o corpus.mrs", "not a subgrammar"),
        ("train corpus.mrs -o absent/a.ebl", "no such directory"),
        ("train corpus.mrs --upper-bounds nuon", "noun"),
        ("train corpus.mrs --chunk-filters two-daugters", "two-daughters"),
        ("train -", "needs -o"),
        ("train corpus.mrs --choices mistyped", "no such file"),
    ],
)
def test_failed_training_changes_no_file(project, line, message):
    write_lines("bad.mrs", build_intransitive_mrs("owl"))
    expected_files = {path: path.read_bytes() for path in project.glob("*.*")}
    assert message in run_command(f"{line} -g toy", status=2).stderr
    assert {path: path.read_bytes() for path in project.glob("*.*")} == expected_files


def test_incremental_training_equals_training_in_one_run(project):
    write_lines("more.mrs", build_transitive_mrs(), build_intransitive_mrs("fox"))
    run_command("train more.mrs --add-to toy.ebl")
    run_command("train corpus.mrs more.mrs -g toy -o once.ebl")
    assert (project / "toy.ebl").read_bytes() == (project / "once.ebl").read_bytes()


def test_parallel_training_equals_serial_training(project):
    write_lines(
        "c.mrs", (get_bundled_directory("corpora") / "corpus.mrs").read_text(encoding="utf-8")
    )
    run_command("train c.mrs")
    run_command("train c.mrs -j 2 -o two.ebl")
    assert (project / "c.ebl").read_bytes() == (project / "two.ebl").read_bytes()


def test_templates_are_listed_shown_merged_and_pruned(project):
    write_lines("more.mrs", build_transitive_mrs(), build_intransitive_mrs("fox"))
    run_command("train more.mrs -g toy")
    run_command("templates merge toy.ebl more.ebl -o both.ebl")
    common, rare = parse_records(run_command("templates both.ebl --kind whole --json"))
    assert (common["count"], common["example"], rare["count"]) == (2, "Hen slept", 1)
    assert f"{rare['name']}  whole" in run_command("templates list both.ebl").stdout
    output = run_command(f"templates show both.ebl {common['name']}").stdout
    assert "subject-head\n    singular-noun\n      noun, such as hen" in output
    assert "more.mrs:2  Fox slept" in output
    run_command("templates prune both.ebl --min-count 2 -o a.ebl")
    run_command(f"templates prune both.ebl --name {common['name']} -o b.ebl")
    assert (get_whole_template_counts("a.ebl"), get_whole_template_counts("b.ebl")) == ([2], [1])
    assert "no template named w0" in run_command("templates show both.ebl w0", status=2).stderr
