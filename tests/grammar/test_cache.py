import mmap
import os
import subprocess
import sys
import weakref
from pathlib import Path

import pytest

import ebl_nlg
from ebl_nlg.errors import GrammarError
from ebl_nlg.files import image
from ebl_nlg.grammar import cache, compiler
from ebl_nlg.grammar.grammar import load_grammar
from tests.toys import write_toy


@pytest.fixture
def cache_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("EBL_NLG_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def config(tmp_path, cache_directory):
    return write_toy(tmp_path / "toy")


@pytest.fixture
def completed_stages(monkeypatch):
    """Return the list of the compilation stages that have run."""
    stages = []

    def record_calls(name):
        original = getattr(compiler, name)
        monkeypatch.setattr(compiler, name, lambda *args: stages.append(name) or original(*args))

    record_calls("expand_types")
    record_calls("compile_lexicon")
    return stages


def edit_file(path, old, new):
    """Replace `old` with `new` in `path`, preserving its modification time."""
    before = path.stat()
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def load_hen_orthography(config):
    return load_grammar(config).lexicon.find_entry("hen").words[0]


def test_an_unchanged_grammar_is_compiled_once(config, completed_stages):
    load_hen_orthography(config)
    (config.parent / "types.tdl").touch()
    assert load_hen_orthography(config) == "hen"
    assert completed_stages == ["expand_types", "compile_lexicon"]


def test_an_edit_to_the_lexicon_compiles_only_the_lexicon(config, completed_stages):
    load_hen_orthography(config)
    completed_stages.clear()
    edit_file(config.parent / "lexicon.tdl", '"hen"', '"pen"')
    assert load_hen_orthography(config) == "pen"
    assert completed_stages == ["compile_lexicon"]


def test_an_edit_to_the_types_rebuilds_the_entries(config):
    load_hen_orthography(config)
    edit_file(config.parent / "types.tdl", '"named"', '"title"')
    assert load_grammar(config).lexicon.find_entry("kim").relations[0][0] == "title"


@pytest.mark.parametrize("name", ["config.tdl", "semi.vpm", "irregs.tab", "fixup.mtr", "rules.tdl"])
def test_an_edit_to_any_source_file_invalidates_the_image(config, completed_stages, name):
    load_hen_orthography(config)
    completed_stages.clear()
    with (config.parent / name).open("a") as stream:
        stream.write("; An edit.\n")
    load_hen_orthography(config)
    assert "compile_lexicon" in completed_stages


def test_creating_an_optional_file_invalidates_the_image(tmp_path, cache_directory):
    config = write_toy(tmp_path / "toy", config="version := version.lsp.")
    assert "no such file" in load_grammar(config).warnings[0]
    (config.parent / "version.lsp").write_text('(version "Toy 2")')
    assert (load_grammar(config).version, load_grammar(config).warnings) == ("Toy 2", [])


def test_an_invalid_grammar_does_not_load_from_its_stale_image(config):
    load_hen_orthography(config)
    (config.parent / "rules.tdl").write_text("broken := absent.")
    with pytest.raises(GrammarError, match="rules"):
        load_hen_orthography(config)


def test_warnings_are_cached(tmp_path, cache_directory):
    config = write_toy(tmp_path / "toy", types="v := category.")
    assert load_grammar(config).warnings == load_grammar(config).warnings != []


def test_a_different_code_digest_invalidates_the_image(config, completed_stages, monkeypatch):
    load_hen_orthography(config)
    monkeypatch.setattr(cache, "compute_code_digest", lambda: "another release")
    load_hen_orthography(config)
    assert completed_stages.count("expand_types") == 2


def build_bit_flipper(offset):
    return lambda data: data[:offset] + bytes([data[offset] ^ 1]) + data[offset + 1 :]


@pytest.mark.parametrize(
    "corrupt",
    [
        *(lambda data, size=size: data[:size] for size in (0, 10, 100, -1)),
        *map(build_bit_flipper, (0, 1, 3, 7, 8, 20, 2000, -50)),
        lambda data: bytes(len(data)),
        lambda data: b"not an image at all, but long enough",
    ],
)
def test_a_corrupt_image_is_rebuilt(config, cache_directory, corrupt, completed_stages):
    load_hen_orthography(config)
    [image] = cache_directory.glob("*.image")
    corrupt_data = corrupt(image.read_bytes())
    image.unlink()
    image.write_bytes(corrupt_data)
    assert load_hen_orthography(config) == "hen"
    assert completed_stages.count("expand_types") == 2
    assert image.read_bytes() != corrupt_data


def test_an_image_with_another_key_is_rejected(config, cache_directory, tmp_path):
    other = write_toy(tmp_path / "other")
    edit_file(other.parent / "lexicon.tdl", '"hen"', '"pen"')
    load_hen_orthography(other)
    [other_image] = cache_directory.glob("*.image")
    load_hen_orthography(config)
    [expected_image] = set(cache_directory.glob("*.image")) - {other_image}
    other_image.replace(expected_image)
    assert load_hen_orthography(config) == "hen"


def test_a_stale_image_is_unmapped_before_it_is_replaced(config, monkeypatch):
    """Windows cannot replace a mapped file, so the grammar would be compiled on every run."""
    load_hen_orthography(config)
    edit_file(config.parent / "lexicon.tdl", '"hen"', '"pen"')
    mappings, still_mapped = [], []

    class TrackedMmap(mmap.mmap):
        def __init__(self, *_, **__):
            mappings.append(weakref.ref(self))

    monkeypatch.setattr(mmap, "mmap", TrackedMmap)
    monkeypatch.setattr(
        image, "write_atomically", lambda *_, **__: still_mapped.append(mappings[0]())
    )
    assert load_hen_orthography(config) == "pen"
    assert still_mapped == [None]


def test_a_loaded_grammar_stays_valid_after_its_image_is_replaced(config):
    load_hen_orthography(config)
    mapped = load_grammar(config)
    edit_file(config.parent / "lexicon.tdl", '"hen"', '"pen"')
    assert (load_hen_orthography(config), mapped.lexicon.find_entry("hen").words[0]) == (
        "pen",
        "hen",
    )


def test_a_grammar_loads_with_an_unwritable_cache(config, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("EBL_NLG_CACHE", str(tmp_path / "file" / "cache"))
    assert load_hen_orthography(config) == load_hen_orthography(config) == "hen"


def test_nothing_is_written_beside_the_grammar(config):
    before = sorted(config.parent.iterdir())
    load_hen_orthography(config)
    assert sorted(config.parent.iterdir()) == before


def test_concurrent_processes_leave_one_valid_image(config, cache_directory, completed_stages):
    script = f"""
from ebl_nlg.grammar.grammar import load_grammar
assert load_grammar({str(config)!r}).lexicon.find_entry("hen")"""
    checkout = Path(ebl_nlg.__file__).parent.parent
    processes = [subprocess.Popen([sys.executable, "-c", script], cwd=checkout) for _ in range(4)]
    assert [process.wait() for process in processes] == [0] * 4
    assert load_hen_orthography(config) == "hen"
    assert completed_stages == []
    assert len(list(cache_directory.glob("*.image"))) == 1
    assert not list(cache_directory.rglob("*.tmp"))
