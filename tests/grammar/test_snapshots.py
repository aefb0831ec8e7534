import json
import shutil
import zlib
from pathlib import Path

import pytest

from ebl_nlg import EblError, Generator, files, load_grammar
from ebl_nlg.grammar.snapshots import open_grammar, save_snapshot
from tests.toys import build_transitive_mrs, write_toy


@pytest.fixture
def snapshot_paths(tmp_path):
    """Return the paths of a grammar's config and of its snapshot."""
    config, path = write_toy(tmp_path / "toy"), tmp_path / "toy.dat"
    save_snapshot(load_grammar(config), path)
    return config, path


def generate_strings(path):
    return Generator(open_grammar(path)).generate(build_transitive_mrs(), None).strings


def test_a_snapshot_uses_the_grammars_own_files_while_they_are_unchanged(snapshot_paths):
    config, path = snapshot_paths
    assert open_grammar(path).config.path == str(config)


def test_a_snapshot_is_unaffected_when_the_grammar_is_edited_or_deleted(snapshot_paths):
    config, path = snapshot_paths
    lexicon = config.with_name("lexicon.tdl")
    lexicon.write_text(lexicon.read_text().replace('"fox"', '"cub"'))
    assert (generate_strings(config), generate_strings(path)) == (["Cub saw hen"], ["Fox saw hen"])
    shutil.rmtree(config.parent)
    assert generate_strings(path) == ["Fox saw hen"]


def test_an_edit_to_a_file_included_by_absolute_path_is_reported(tmp_path):
    extra = tmp_path / "extra.tdl"
    extra.write_text("; nothing yet")
    config = write_toy(tmp_path / "toy", types=f':include "{extra}".')
    save_snapshot(load_grammar(config), tmp_path / "toy.dat")
    extra.write_text("novelty := *top*.")
    with pytest.raises(EblError, match="has changed; compile it again"):
        open_grammar(tmp_path / "toy.dat")


def test_a_snapshot_never_replaces_a_file_of_its_grammar(snapshot_paths):
    config, _ = snapshot_paths
    with pytest.raises(EblError, match="not overwritten"):
        save_snapshot(load_grammar(config), config.with_name("irregs.tab"))


def test_a_snapshot_writes_nothing_outside_its_cache_directory(tmp_path):
    name = f"/{'../' * 30}{tmp_path}/escaped"
    header = {"config": name, "fingerprint": "", "files": [[name, 1, ""]]}
    payload = json.dumps(header).encode() + b"\n" + zlib.compress(b"x")
    files.write_versioned(tmp_path / "odd.dat", "grammar", 1, payload)
    with pytest.raises(EblError, match="not a compiled grammar"):
        open_grammar(tmp_path / "odd.dat")
    assert not (tmp_path / "escaped").exists()


def test_truncated_and_foreign_files_are_rejected_with_the_cause(snapshot_paths):
    _, path = snapshot_paths
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(EblError, match="truncated"):
        open_grammar(path)
    path.write_bytes(bytes(64))
    with pytest.raises(EblError, match="if it is ACE's image, compile the grammar again"):
        open_grammar(path)


def test_a_snapshot_of_format_1_still_opens():
    assert generate_strings(Path(__file__).with_name("format-1.grammar")) == ["Fox saw hen"]
