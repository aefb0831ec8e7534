import subprocess
import sys

import pytest

from ebl_nlg import Generator, files, load_grammar
from ebl_nlg.grammar import cache
from ebl_nlg.grammar.snapshots import open_grammar, save_snapshot
from tests.toys import build_intransitive_mrs, write_toy

ENTRY = 'owl := noun & [ ORTH < "{}" >, KEY.PRED "_owl_n_1" ].'


def generate_owl(grammar):
    return Generator(grammar).generate(build_intransitive_mrs("owl")).strings


def write_linked_grammar(directory, include):
    """Write a grammar with the link `toy/words`, and the link's two targets. Return the config."""
    config = write_toy(directory / "toy", lexicon=f':include "{include}".')
    for word in ("old", "new"):
        (directory / word / "words").mkdir(parents=True)
        for name in ("owl.tdl", "words/owl.tdl"):
            (directory / word / name).write_text(ENTRY.format(word))
    (directory / "toy/words").symlink_to(directory / "old/words")
    return config


@pytest.mark.parametrize("include", ["words/owl", "words/../owl"])
def test_image_follows_a_retargeted_directory_link(tmp_path, include):
    config = write_linked_grammar(tmp_path, include)
    assert generate_owl(load_grammar(config)) == ["Old slept"]
    save_snapshot(load_grammar(config), tmp_path / "toy.dat")
    (tmp_path / "toy/words").unlink()
    (tmp_path / "toy/words").symlink_to(tmp_path / "new/words")
    assert generate_owl(load_grammar(config)) == ["New slept"]
    assert generate_owl(open_grammar(tmp_path / "toy.dat")) == ["Old slept"]


def test_fingerprint_changes_when_two_files_swap_contents(toy):
    first, second, includes = "a := *top*.", "b := *top*.", ':include "x". :include "y".'
    original = toy(types=includes, x=first, y=second)
    assert original.fingerprint != toy(types=includes, x=second, y=first).fingerprint


def test_code_digest_covers_new_and_nested_packages(tmp_path):
    def compute_digest(name, edited_file=None):
        for package in ("", "new", "new/nested", "excluded"):
            (tmp_path / name / package).mkdir()
            (tmp_path / name / package / "__init__.py").touch()
        if edited_file:
            (tmp_path / name / edited_file).write_text("x = 1")
        return files.compute_code_digest(tmp_path / name, frozenset({"excluded"}))

    baseline = compute_digest("a")
    assert compute_digest("b", "excluded/module.py") == baseline
    nested = compute_digest("c", "new/nested/module.py")
    assert len({baseline, nested, compute_digest("d", "new/module.py")}) == 3


@pytest.mark.parametrize(
    ("module", "excluded_packages"),
    [
        ("ebl_nlg.grammar.compiler", cache.IMAGE_INDEPENDENT_PACKAGES),
        ("ebl_nlg.ebl.application.store", cache.TEMPLATE_INDEPENDENT_PACKAGES),
    ],
)
def test_cached_results_import_no_package_outside_their_key(module, excluded_packages):
    script = f"import sys, {module}; print(*sys.modules)"
    directory = files.PACKAGE_DIRECTORY.parent
    modules = subprocess.check_output([sys.executable, "-c", script], cwd=directory, text=True)
    assert module in modules.split()
    assert not {f"ebl_nlg.{name}" for name in excluded_packages} & set(modules.split())
