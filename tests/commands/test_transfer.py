import re

from tests.commands.executable import parse_records, run_command
from tests.toys import build_intransitive_mrs, build_mrs
from tests.transfer_toys import DOG, RUN, build_renaming_rule, write_transfer_toy

MRS = build_mrs(RUN, DOG)
DOG_OR_CAT = build_renaming_rule("dog", "cat", "optional-rule")


def test_each_input_gets_its_results_and_an_empty_line(tmp_path):
    config = write_transfer_toy(tmp_path, DOG_OR_CAT)
    process = run_command(f"transfer -g {config}", MRS, MRS.replace("sg", "dual"), MRS, status=1)
    nouns = ["".join(re.findall("dog|cat", line)) for line in process.stdout.splitlines()]
    assert nouns == ["dog", "cat", "", "", "dog", "cat", ""]
    assert ":2: x3: 'dual' is not a value of NUM" in process.stderr


def test_json_reports_a_truncated_result(tmp_path):
    config = write_transfer_toy(tmp_path, DOG_OR_CAT)
    process = run_command(f"transfer -g {config} --json --max-results 1", MRS, status=1)
    [record] = parse_records(process)
    assert (record["status"], record["complete"], len(record["mrses"])) == ("limit", False, 1)
    assert "'rule0' exceeds the limit of 1 " in record["reason"]


def test_generate_can_disable_the_subsumption_test(project):
    mrs = build_intransitive_mrs()[:-1] + "ICONS: < e2 topic x3 > ]"
    assert run_command("generate -g toy", mrs, status=1).stdout == "\n"
    assert run_command("generate -g toy --disable-subsumption-test", mrs).stdout == "Hen slept\n"
