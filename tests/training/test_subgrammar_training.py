import pytest

from ebl_nlg import train
from tests.toys import build_intransitive_mrs


def list_item_names(subgrammar):
    return {use.item for template in subgrammar.templates for use in template.uses}


@pytest.mark.parametrize("path", [".", "../news/", "../news"])
def test_use_is_named_after_profile_directory(toy, tmp_path, monkeypatch, path):
    grammar, profile = toy(), tmp_path / "news"
    profile.mkdir()
    (profile / "relations").write_text("item:\n  i-id :integer :key\n  i-input :string\n")
    (profile / "item").write_text("7@Kim slept\n")
    monkeypatch.chdir(profile)
    assert list_item_names(train(grammar, path)) == {"news:7"}


def test_use_is_named_after_file_even_if_it_is_called_item(toy, tmp_path):
    (tmp_path / "item").write_text(build_intransitive_mrs())
    assert list_item_names(train(toy(), tmp_path / "item")) == {"item:1"}
