import pytest

from ebl_nlg.chart.limits import ResourceLimiter
from ebl_nlg.generation.realiser import Realiser
from ebl_nlg.grammar.grammar import load_grammar
from ebl_nlg.semantics.formats import to_mrs
from tests.reference_answers import filter_by_status, get_erg_config, read_set


@pytest.mark.parametrize(
    ("status", "roots", "min_share", "max_share"),
    [
        ("none", (), 0.7, 1),
        ("ok", (), 0, 0.01),
        ("none", ("root_gen_nofocus", "root_frag"), 0, 0.1),
    ],
)
def test_fragments_lack_a_supplier_unless_a_root_accepts_them(
    shared, tmp_path, status, roots, min_share, max_share
):
    realiser = Realiser(load_grammar(get_erg_config(shared)), roots)
    rows = filter_by_status(read_set("vm31", shared, tmp_path, 10), status)
    tasks = (realiser.start_task(to_mrs(row["mrs"]), ResourceLimiter()) for row in rows)
    assert min_share <= sum(task.lacks_root_supplier() for task in tasks) / len(rows) <= max_share
