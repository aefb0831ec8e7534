"""The Python names that a released manual shows, which every later release must keep."""

import inspect
import pkgutil

import pytest

import ebl_nlg

# For each dotted name: the parameters of a function, or the parameters and members of a class.
DOCUMENTED_NAMES = {
    "Batch": "grammar subgrammar workers generate map",
    "Batch.generate": "items n",
    "Browser": "grammar timeout lookup similar structure",
    "Browser.lookup": "query examples",
    "Browser.structure": "name path",
    "EblError": "message location",
    "Explainer": "generator timeout explain",
    "Explainer.explain": "mrs expect",
    "Explanation": "status findings fix near_misses text lines as_record",
    "Generator": (
        "grammar subgrammar mode roots timeout megabytes invent_words matching learn ranker "
        "shortcuts unused_templates"
    ),
    "Generator.generate": "mrs n meanings context",
    "Grammar": "fingerprint",
    "Item": "id location mrs text context derivation error",
    "Paraphraser": "parser generator readings",
    "Paraphraser.paraphrase": "text n",
    "ParseResult": "readings status complete route uncovered limit error ms reason",
    "Parser": "grammar subgrammar roots timeout megabytes labels",
    "Parser.parse": "text n",
    "Reading": "mrs derivation root score spans tree simplemrs udf to_delphin",
    "Result": (
        "status route complete strings ms reason notes derivations templates meanings scores phases"
    ),
    "Subgrammar": "templates grammar_path upper_bounds parse_counts save merged",
    "Subgrammar.pruned": "min_count names",
    "Template": "name count kind tree uses",
    "Trainer": "grammar base add subgrammar",
    "TriggerProposer": "grammar proposals",
    "Workers": "jobs scheduler",
    "check_grammar": "config",
    "compare_runs": "old new",
    "load_grammar": "config",
    "load_ranker": "path",
    "load_subgrammar": "path",
    "read_items": "source",
    "read_run": "source",
    "run_of": "batch items",
    "train": "grammar corpora base workers",
    "train_ranker": "grammar corpora subgrammar extra settings workers",
    "chart.options.Shortcuts": "",
    "ranking.Candidate": "",
    "ranking.Comparison": "",
    "ranking.Example": "",
    "ranking.NeuralSettings": "patience",
    "ranking.PAPER": "",
    "ranking.Ranker": "rank save load",
    "ranking.RankerSettings": "",
    "ranking.evaluate": "",
    "ranking.train_ranker": "",
}


@pytest.mark.parametrize("name", DOCUMENTED_NAMES)
def test_documented_name_imports_with_its_parameters_and_members(name):
    public_object = pkgutil.resolve_name(f"ebl_nlg.{name}")
    actual = set(dir(public_object))
    if callable(public_object):
        actual.update(inspect.signature(public_object).parameters)
    assert set(DOCUMENTED_NAMES[name].split()) - actual == set()


def test_documented_instance_attributes_exist():
    grammar = ebl_nlg.load_grammar()
    assert not grammar.warnings
    assert not ebl_nlg.Trainer(grammar).skipped
    generator = ebl_nlg.Generator(grammar)
    reading = ebl_nlg.Parser(grammar).parse("Kim arrived.").readings[0]
    derivation = generator.generate(reading.mrs).derivations[0]
    leaves = [node for node in derivation.nodes() if not node.daughters]
    assert derivation.words == (("Kim",), ("arrived",), (".",))
    assert [leaf.sign.name for leaf in leaves] == ["kim_name", "arrive_v", "period"]
