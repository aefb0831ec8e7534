"""Transfer through `ebl-nlg-ace`, and the pipeline that it is part of."""

import itertools
import re

import pytest
from delphin import ace

from tests.toys import build_mrs
from tests.transfer_toys import DOG, RUN, build_renaming_rule, write_transfer_toy
from tests.translation import (
    find_differences,
    get_configs,
    read_rows_by_pair,
    run_stage,
    unpack_translation,
    write_dictionary,
)

RULES = build_renaming_rule("dog", "cat", "optional-rule"), build_renaming_rule("run", "fly")


def test_pydelphin_transfers_with_a_compiled_grammar(executable, tmp_path):
    image, mrs = tmp_path / "toy.dat", build_mrs(RUN, DOG)
    ace.compile(write_transfer_toy(tmp_path / "toy", *RULES), image, executable=executable)
    with ace.ACETransferer(image, executable=executable) as transferer:
        failure, success = map(transferer.interact, (mrs.replace("sg", "dual"), mrs))
    assert failure["results"] == []
    assert "'dual' is not a value" in failure["ERRORS"][0]
    predicates = [{ep.predicate for ep in result.mrs().rels} for result in success.results()]
    assert predicates == [{"dog", "fly"}, {"cat", "fly"}]


def test_transfer_config_selects_rules(run_ace, tmp_path):
    config = write_transfer_toy(tmp_path, *RULES, selection="rule1")
    flags = f"--transfer-config {tmp_path / 'selection.tdl'}"
    process = run_ace(flags, build_mrs(RUN, DOG), grammar=config)
    result, blank_line = process.stdout.splitlines()
    assert result.startswith("[ LTOP: h0 INDEX: e1 ")
    assert ('"fly"<-1:-1>' in result, blank_line) == (True, "")
    assert "NOTE: 1 transfer results\n" in process.stderr


@pytest.mark.parametrize("pair", [("eng", "sje"), ("eng", "mcb")], ids="-".join)
def test_pipeline_gives_the_mrss_and_strings_of_ace(executable, shared, tmp_path_factory, pair):
    directory = unpack_translation(shared, tmp_path_factory.getbasetemp())
    commands = [[executable, "-g", config] for config in get_configs(directory, *pair)]
    rows = read_rows_by_pair(directory)[pair]
    assert len(rows) == 26
    assert find_differences(commands, rows) == []


def test_dictionary_gives_each_combination_of_translations(executable, shared, tmp_path):
    config, _, inputs = write_dictionary(unpack_translation(shared, tmp_path), 100, copy_count=1)
    outputs = run_stage([executable, "-g", config], "transfer", [[mrs] for mrs in inputs])
    assert max(map(len, outputs)) >= 4
    for mrs, results in zip(inputs, outputs, strict=True):
        translations = [
            [f"{target}{index}_{part}" for target in ("t" if int(index) % 5 else "tu")]
            for index, part in re.findall(r'"_s(\d+)_([nv])', mrs)
        ]
        actual = [sorted(re.findall(r'"_([stu]\d+_[nv])', result)) for result in results]
        assert sorted(actual) == sorted(map(sorted, itertools.product(*translations)))
