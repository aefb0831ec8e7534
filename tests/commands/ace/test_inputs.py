"""YY tokens, token structures and `--maxent`."""

import re

from delphin import ace

from tests.parsing_toys import TOKENS
from tests.toys import build_intransitive_mrs, write_toy

YY_LINE = '(1, 0, 1, <0:4>, 1, "hens", 0, "null", "NNS" 0.500000) (2, 1, 2, 1, "slept", 0, "null")'


def test_yy_input_is_reported_before_and_after_token_mapping(executable, tmp_path):
    with ace.ACEParser(write_toy(tmp_path, **TOKENS), ["-y"], executable=executable) as parser:
        failure, response = map(parser.interact, ("hens slept", YY_LINE))
    assert "expected a YY token" in failure["error"]
    assert response.tokens("initial").tokens[0].pos == [("NNS", 0.5)]
    forms_by_id = {token.id: token.form for token in response.tokens("internal").tokens}
    for leaf in response.result(0).derivation().terminals():
        [token] = leaf.tokens
        assert forms_by_id[token.id] == leaf.form
        assert re.fullmatch(rf"token \[ \+FORM \W+{leaf.form}\W+ \+CAPITAL - \]", token.tfs)


def test_generated_derivation_has_token_structures(run_ace, tmp_path):
    grammar = write_toy(tmp_path, **TOKENS)
    process = run_ace("-e --show-realization-trees", build_intransitive_mrs(), grammar=grammar)
    assert '("slept" -1 "token [ +FORM string +CAPITAL bool ]")' in process.stdout


def test_maxent_flag_replaces_the_model(run_ace, tmp_path):
    model = tmp_path / "model.mem"
    for word in ("dozed", "napped"):
        model.write_text(f'(0) [1 (0) intransitive "{word}"] 2.0\n', encoding="utf-8")
        assert (
            run_ace(f"-1e --maxent {model}", build_intransitive_mrs()).stdout == f"Hen {word}\n\n"
        )
    model.write_text("no features", encoding="utf-8")
    process = run_ace(f"--maxent {model}", "hens slept")
    assert (process.returncode, process.stdout) == (2, "")
    assert "model.mem:1: the model has no feature" in process.stderr
