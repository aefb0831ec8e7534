import pytest

from ebl_nlg import load_grammar, train
from tests.commands.executable import write_lines
from tests.toys import ADVERBS, build_intransitive_mrs, write_toy


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Change to a directory with the grammar `toy` and `toy.ebl`, trained on "Hen slept"."""
    monkeypatch.chdir(tmp_path)
    write_lines("corpus.mrs", build_intransitive_mrs())
    train(load_grammar(write_toy(tmp_path / "toy", **ADVERBS)), ["corpus.mrs"]).save("toy.ebl")
    return tmp_path
