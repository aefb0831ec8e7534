from unittest.mock import Mock

import pytest

from ebl_nlg.grammar.diagnostics import CompoundGrammarError
from ebl_nlg.text import suggestions


@pytest.mark.parametrize("file", ["types", "lexicon"])
def test_many_unknown_types_are_all_reported_with_few_searches(toy, monkeypatch, file):
    search = Mock(wraps=suggestions.find_similar_names)
    monkeypatch.setattr(suggestions, "find_similar_names", search)
    with pytest.raises(CompoundGrammarError, match="Nearest: transitive") as raised:
        toy(**{file: "\n".join(f"a{index} := transitive{index}." for index in range(200))})
    assert len(raised.value.diagnostics) == 200
    assert 0 < search.call_count <= 40
